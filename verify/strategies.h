/* The ways to settle a goal, and the order in which they are tried. */
#ifndef VERIFY_STRATEGIES_H
#define VERIFY_STRATEGIES_H
#include "verify/verifier.h"

/* Does the rounds up to `round` that are still to do, unless there is a verdict. */
void inquiry_pursue(struct verifier *verifier, struct inquiry *inquiry, unsigned round);
/* Whether no later round would change it. */
bool inquiry_is_over(const struct inquiry *inquiry);
#endif
