/* The coarsest strong or branching bisimulation of an explicit machine. */
#ifndef REFINE_REDUCE_PARTITION_H
#define REFINE_REDUCE_PARTITION_H
#include "cspt/machine/lts.h"

/* Writes each state's block, a number below the count of states, to `blocks`. With `branching`, every tau
 * must lead to a lower number (see tau_loops.h). What a tick leads to never shares a block with other states,
 * so a quotient still tells termination from deadlock by the state. False once the budget has ended. */
bool partition_states(const struct lts *lts, bool branching, struct budget *budget, uint32_t *blocks);
#endif
