/* The members of a set of products. */
#ifndef LANGUAGES_FMC_CHOICES_H
#define LANGUAGES_FMC_CHOICES_H
#include "languages/fmc/system.h"
#include "languages/game/bdd.h"

/* Exact up to 2^53. */
double fmc_count_products(const struct fmc_system *system, const struct bdd_table *table, bdd products);
/* Each as a NULL-ended list of its options, in the order of the file. The smallest come first. The names
 * belong to the syntax. */
GPtrArray *fmc_list_products(const struct fmc_system *system, const struct bdd_table *table, bdd products);
#endif
