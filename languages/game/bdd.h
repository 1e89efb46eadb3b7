/* Sets of products, as reduced ordered binary decision diagrams over the options (Bryant, IEEE Trans.
 * Computers 35(8), 1986). A diagram is a number, and equal sets have equal numbers. Option 0 is tested first.
 * Operations recurse once for each option. One thread at a time may use a table. */
#ifndef LANGUAGES_GAME_BDD_H
#define LANGUAGES_GAME_BDD_H
#include <stdint.h>

#include "cspt/base/budget.h"

typedef uint32_t bdd;
enum { BDD_FALSE, BDD_TRUE };
enum { BDD_MAXIMUM_OPTIONS = 2000 };

struct bdd_node {
    uint32_t option; /* UINT32_MAX in the two constants */
    bdd without, with;
};

struct bdd_table;
/* Borrows `budget`. Once that has ended, results mean nothing. */
struct bdd_table *bdd_table_new(struct budget *budget);
void bdd_table_free(struct bdd_table *table);

/* The products that have the option. */
bdd bdd_option(struct bdd_table *table, uint32_t option);
bdd bdd_choose(struct bdd_table *table, bdd condition, bdd then, bdd otherwise);
struct bdd_node bdd_node(const struct bdd_table *table, bdd set);
/* The set once `option` is fixed. No earlier option may occur in it. */
bdd bdd_given(const struct bdd_table *table, bdd set, uint32_t option, bool present);

static inline bdd bdd_not(struct bdd_table *table, bdd set)
{
    return bdd_choose(table, set, BDD_FALSE, BDD_TRUE);
}

static inline bdd bdd_and(struct bdd_table *table, bdd first, bdd second)
{
    return bdd_choose(table, first, second, BDD_FALSE);
}

static inline bdd bdd_or(struct bdd_table *table, bdd first, bdd second)
{
    return bdd_choose(table, first, BDD_TRUE, second);
}
#endif
