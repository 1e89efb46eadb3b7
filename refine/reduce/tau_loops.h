/* The first step of every reduction that abstracts from taus. */
#ifndef REFINE_REDUCE_TAU_LOOPS_H
#define REFINE_REDUCE_TAU_LOOPS_H
#include "cspt/machine/lts.h"

/* In a collapsed system, a state that stood for a tau loop has an edge with this event to state 0. As a
 * visible event, it makes every bisimulation preserve divergence. */
#define EVENT_DIVERGES (UINT32_MAX - 2) /* the two above are taken by partition.c */

/* Merges each strongly connected component of the taus into one state. In the result every tau leads to a
 * lower number, so the initial state is classes[0] and not 0. `classes` has room for each state of `lts`. */
struct lts *tau_loops_collapse(const struct lts *lts, struct budget *budget, uint32_t *classes);
#endif
