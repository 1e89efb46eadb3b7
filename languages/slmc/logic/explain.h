/* The reason for an answer: the run, and the splits and names that show it. It walks the model once more,
 * with its own names, and at each choice takes a case that the solved equations vouch for. */
#ifndef LANGUAGES_SLMC_LOGIC_EXPLAIN_H
#define LANGUAGES_SLMC_LOGIC_EXPLAIN_H
#include "languages/slmc/logic/evaluate.h"

/* Of struct explanation_line. The evaluator has found `value` for its check's formula in `state`. */
GArray *spatial_explain(struct spatial_evaluator *evaluator, const struct pi_state *state,
                        const pi_name *environment, bool value);
#endif
