/* An assertion of a timed script on zones. */
#ifndef REFINE_ZONES_ASSERTION_H
#define REFINE_ZONES_ASSERTION_H
#include "refine/zones/zones.h"

/* Whether zones can decide assertions of its kind. */
bool zones_suit_assertion(const struct assertion *assertion);
/* For one that they suit, which it borrows. */
struct zone_question zones_question_for(const struct assertion *assertion);
/* Adds to a refusal that has been replayed what is on offer at its end, and what the specification needs. */
void zones_describe_refusal(struct script *script, const struct assertion *assertion,
                            struct check_result *result);
#endif
