/* Goals proved from contracts that nobody has written. doc/reference/inference.md has the rules. */
#ifndef VERIFY_INFER_INFERENCE_H
#define VERIFY_INFER_INFERENCE_H
#include "verify/attempt.h"

/* For GOAL_TRACES, GOAL_BOUNDS and GOAL_TIMELOCK. The first acts once lemmas have been of use or are asked
 * for, and the second until then. */
strategy_function inference_prove_first, inference_prove_last;

/* Lists every lemma about the pace of a message, if the options ask for them. */
void inference_list_all(struct verifier *verifier);
void inference_clear(struct verifier *verifier);
#endif
