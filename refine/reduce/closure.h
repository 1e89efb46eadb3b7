/* The states that taus lead to from a set of states. */
#ifndef REFINE_REDUCE_CLOSURE_H
#define REFINE_REDUCE_CLOSURE_H
#include "cspt/machine/lts.h"

struct closure {
    const struct lts *lts;
    uint32_t *states; /* the members, in the order found */
    uint32_t count;
    bool *has;
};

/* Starts empty. False if the budget has ended; release it either way. */
bool closure_start(struct closure *closure, const struct lts *lts, struct budget *budget);
void closure_release(struct closure *closure);
void closure_clear(struct closure *closure);
/* Adds the state and all that its taus reach. */
void closure_add(struct closure *closure, uint32_t state);
#endif
