/* A cheap proof that the taus seen so far form no cycle. On a cycle, every bit that changes both rises and
 * falls. So a tau that changes a bit which only ever rises, or only ever falls, is on none; and without those
 * taus the same may hold for another bit. This needs only the distinct changes that taus make, of which a
 * network has few. Pipelines, counters and work that runs to an end usually pass. Failing shows nothing. */
#ifndef REFINE_SEARCH_TAU_ORDER_H
#define REFINE_SEARCH_TAU_ORDER_H
#include "cspt/base/budget.h"
#include "cspt/machine/machine.h"

/* For states of `words` words. Borrows `budget`; once that has ended, the proof fails. */
struct tau_order *tau_order_new(size_t words, struct budget *budget);
void tau_order_free(struct tau_order *order);
void tau_order_watch(struct tau_order *order, const uint64_t *states, size_t count,
                     const struct steps *steps);
/* About all that `count` orders have seen together. Once this is false they stop watching. */
bool tau_order_excludes_cycles(struct tau_order *const *orders, size_t count);
#endif
