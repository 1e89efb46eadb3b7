/* A cheap proof that the taus seen so far form no cycle. Of the bits that change on a cycle, the highest must
 * both rise and fall, each time as the highest bit that its step changes. So there is no cycle if no bit has
 * done both, and likewise for lowest bits. Pipelines and counters usually pass; failing shows nothing. */
#ifndef REFINE_SEARCH_TAU_ORDER_H
#define REFINE_SEARCH_TAU_ORDER_H
#include "cspt/machine/machine.h"

/* For states of `words` words. Free with g_free. */
struct tau_order *tau_order_new(size_t words);
void tau_order_watch(struct tau_order *order, const uint64_t *states, size_t count,
                     const struct steps *steps);
/* Adds what `other` has seen. */
void tau_order_merge(struct tau_order *order, const struct tau_order *other);
bool tau_order_excludes_cycles(const struct tau_order *order);
#endif
