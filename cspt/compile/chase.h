/* `chase` over a network. Each step goes on along the first tau of every state that it meets, so the states
 * in between are never stored. It ends at a stable state, at a fault, or where it enters a cycle; a state
 * there that has taus, like the initial one, keeps the first of them and nothing else but its faults. */
#ifndef CSPT_COMPILE_CHASE_H
#define CSPT_COMPILE_CHASE_H
#include "cspt/compile/origin.h"

/* Takes `inner`, and passes on NULL. The result has `settle`, since a partner takes few of its steps. A
 * caller may set that to NULL, and the targets of its steps are then states. */
struct origin *chase_new(struct origin *inner, struct budget *budget);
#endif
