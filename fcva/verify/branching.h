/* Formulas and delays on the reduced system. Groups that a question does not mention are left out, since in a
 * system free of timelock they only let time pass. */
#ifndef FCVA_VERIFY_BRANCHING_H
#define FCVA_VERIFY_BRANCHING_H
#include "fcva/verify/attempt.h"

/* One round of QUESTION_FORMULA or QUESTION_DELAY. */
void branching_decide(struct verification *verification, struct inquiry *inquiry, size_t limit);

/* For an entry that failed, a sentence on the bound that would hold, if that is cheap to find; or NULL. Free
 * with g_free. */
char *branching_advise_bound(struct verification *verification, const struct entry *entry);
#endif
