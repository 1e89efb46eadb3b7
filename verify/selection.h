/* Which claims the option `only` needs. */
#ifndef VERIFY_SELECTION_H
#define VERIFY_SELECTION_H
#include "verify/verifier.h"

/* Removes from `claims` (of struct claim) all that the option `only` does not need, and sets `is_alone` if
 * that names a component. False after an error. */
bool selection_apply(struct verifier *verifier, GPtrArray *claims);
#endif
