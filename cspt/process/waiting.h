/* Letting much time pass in a state at once. They fail as in cspt/process/process.h. */
#ifndef CSPT_PROCESS_WAITING_H
#define CSPT_PROCESS_WAITING_H
#include "cspt/process/process.h"

#define STEADY_FOR_EVER INT64_MAX
/* For a state that has one step on tock: some n such that the states after 1, 2, ... n + 1 tocks all have
 * steps on the same events, provided that the first of them can let time pass. */
int64_t process_steady_for(struct script *script, const struct process *state);
/* The state after that many tocks, at least 1 and at most n + 1. Not yet unfolded. */
const struct process *process_after_waiting(struct script *script, const struct process *state,
                                            int64_t tocks);
#endif
