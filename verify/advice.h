/* What is worth saying beside a verdict: whether a pass is vacuous, a run that exercises it, the bound that
 * would hold, and the assumption that a contract lacks. The effort is limited, and no verdict depends on it.
 */
#ifndef VERIFY_ADVICE_H
#define VERIFY_ADVICE_H
#include "verify/verifier.h"

/* Adds to the results, which must have their verdicts. */
void advice_add(struct verifier *verifier);
#endif
