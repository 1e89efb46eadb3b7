/* From what is known to verdicts, proofs and side conditions. */
#ifndef VERIFY_RESULTS_H
#define VERIFY_RESULTS_H
#include "verify/verifier.h"

/* Completes each entry's result, and adds the remaining side conditions. */
void results_conclude(struct verifier *verifier);
#endif
