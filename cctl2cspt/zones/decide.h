/* Any formula, and delays, on zones. */
#ifndef CCTL2CSPT_ZONES_DECIDE_H
#define CCTL2CSPT_ZONES_DECIDE_H
#include "cctl2cspt/formula.h"
#include "refine/zones/zones.h"

/* A formula; or else the least or greatest delay from one to another. */
struct zone_query {
    const struct formula *formula;
    const struct formula *from, *to;
    bool greatest;
};

/* For the process that `question.start` gives, which must be free of timelock; the property is ignored.
 * Verdict, delay and run are as in cctl2cspt/decide.h, and a delay without a run is vacuous. */
struct zone_answer decide_on_zones(struct timed_automaton *automaton, struct zone_question question,
                                   struct zone_query query, const struct search_options *options,
                                   struct diagnostics *diagnostics);

/* The largest finite bound in a formula, which may be NULL. */
int64_t formula_largest_bound(const struct formula *formula);
#endif
