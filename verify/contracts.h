/* Assume and guarantee: which claims imply which, and what follows from that without going in a circle. */
#ifndef VERIFY_CONTRACTS_H
#define VERIFY_CONTRACTS_H
#include "verify/verifier.h"

/* After the local checks: looks for premises of the components' assumptions, derives what follows, and then
 * looks among what is proved for premises of the requirements. */
void contracts_reason(struct verifier *verifier);

/* Sets `traces_hold` wherever it follows from the entries that already have it. */
void contracts_derive(struct verifier *verifier);
/* Whether a guarantee passed alone, and all that it used there is proved. */
bool contracts_carry_over(const struct entry *guarantee);
#endif
