/* Delays, on a graph with nothing open. */
#ifndef CCTL2CSPT_DIRECT_DELAY_H
#define CCTL2CSPT_DIRECT_DELAY_H
#include "cctl2cspt/direct/evaluate.h"

/* Fills in the decision's delay, with its run and words. False if the machine fails. */
bool delay_measure(struct evaluator *evaluator, const struct formula *from, const struct formula *to,
                   bool greatest, struct decision *decision);

/* Whether a conjunct of the formula is a bounded response, `AG (trigger -> AF[a,b] response)` or one like it.
 */
bool delay_has_response(const struct formula *formula);
/* A sentence on the bound that would hold for the first such conjunct that fails, or NULL. */
char *delay_advice(struct evaluator *evaluator, const struct formula *formula);
#endif
