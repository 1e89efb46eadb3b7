/* A set of products, put into words. */
#ifndef LANGUAGES_FMC_CONDITION_H
#define LANGUAGES_FMC_CONDITION_H
#include "languages/fmc/system.h"
#include "languages/game/bdd.h"

/* A short condition on the options, such as `card and not soup`, that is true of `yes` and false of `no`.
 * These two are disjoint and not empty. Free with g_free. */
char *fmc_tell_apart(const struct fmc_system *system, struct bdd_table *table, bdd yes, bdd no);
#endif
