/* Checking one thing: a claim, or a component alone. */
#ifndef VERIFY_ONLY_H
#define VERIFY_ONLY_H
#include "verify/verifier.h"

/* Removes from `claims` (of struct claim) all that the option `only` does not need, and sets `is_alone` if
 * that names a component. False after an error. */
bool only_select(struct verifier *verifier, GPtrArray *claims);

/* After the local checks: leaves just the guarantees as results, with no verdict on the system. */
void only_conclude_alone(struct verifier *verifier);
#endif
