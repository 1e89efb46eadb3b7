/* Formulas and delays on the reduced system. Groups that a goal does not mention are left out, since in a
 * system free of timelock they only let time pass. */
#ifndef VERIFY_BRANCHING_H
#define VERIFY_BRANCHING_H
#include "verify/attempt.h"

/* Decides GOAL_FORMULA or GOAL_DELAY exactly. */
strategy_function branching_decide;

/* Whether an existential formula holds on the few runs of the skeleton of a shared survey. Those are real, so
 * it then holds in the system; false shows nothing. If `witness` is given, it receives a run, if there is
 * one. */
bool branching_holds_in_survey(struct verifier *verifier, const struct goal *goal, struct run **witness);

/* For an entry that failed, a sentence on the bound that would hold, if that is cheap to find; or NULL. Free
 * with g_free. */
char *branching_advise_bound(struct verifier *verifier, const struct entry *entry);
#endif
