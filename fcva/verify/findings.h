/* Warnings about an imported model that need no requirement: dropped messages, states that are never reached,
 * transitions that never fire, and capsules that get stuck while others go on. */
#ifndef FCVA_VERIFY_FINDINGS_H
#define FCVA_VERIFY_FINDINGS_H
#include "fcva/verify/verification.h"

/* Adds them to the report, once the side conditions are settled. */
void findings_add(struct verification *verification);
#endif
