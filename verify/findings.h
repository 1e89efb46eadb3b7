/* Warnings about a system with probes that need no requirement: dropped messages, states that are never
 * reached, transitions that never fire, and capsules that get stuck while others go on. */
#ifndef VERIFY_FINDINGS_H
#define VERIFY_FINDINGS_H
#include "verify/verifier.h"

/* Adds them to the verification, once the side conditions are settled. */
void findings_add(struct verifier *verifier);
#endif
