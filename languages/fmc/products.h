/* The valid products of a family, as a set of choices of options. A choice leaves out every option that would
 * add no step, so each product is there once. */
#ifndef LANGUAGES_FMC_PRODUCTS_H
#define LANGUAGES_FMC_PRODUCTS_H
#include "languages/fmc/system.h"
#include "languages/game/bdd.h"

/* Explores the whole family. False after an error, beyond `state_limit` states if that is not 0, or once the
 * budget has ended. */
bool fmc_valid_products(struct fmc_system *system, struct bdd_table *table, size_t state_limit,
                        struct budget *budget, bdd *products);
#endif
