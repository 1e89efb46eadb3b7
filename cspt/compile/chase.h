/* `chase` over a network: a state that has taus keeps the first of them, and nothing else but its faults. */
#ifndef CSPT_COMPILE_CHASE_H
#define CSPT_COMPILE_CHASE_H
#include "cspt/compile/origin.h"

/* Takes `inner`, and passes on NULL. */
struct origin *chase_new(struct origin *inner, struct budget *budget);
#endif
