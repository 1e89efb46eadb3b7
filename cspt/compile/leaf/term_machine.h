/* A term as a machine whose states are the addresses of terms. It is slow, and serves as the origin of a
 * leaf. A state whose evaluation fails has one step, on its fault. One thread at a time may use it. */
#ifndef CSPT_COMPILE_LEAF_TERM_MACHINE_H
#define CSPT_COMPILE_LEAF_TERM_MACHINE_H
#include "cspt/compile/faults.h"
#include "cspt/compile/origin.h"
#include "cspt/compile/ranges.h"
#include "cspt/script.h"

/* `term` need not be unfolded. NULL once the budget has ended. */
struct origin *term_machine_new(struct script *script, const struct process *term, struct faults *faults,
                                struct budget *budget);
/* From now on leaves out steps on events outside `wanted`, which holds tau, tick and timeout, and fails,
 * with the budget open, on a state that has more than `widest` steps. Other origins are left as they are. */
void term_machine_focus(struct origin *origin, const struct ranges *wanted, size_t widest);
/* How many operators have been looked into so far: the cost of nested terms. 0 for other origins. */
size_t term_machine_operators(const struct origin *origin);
#endif
