/* An assertion of a timed script on zones. */
#ifndef REFINE_ZONES_ASSERTION_H
#define REFINE_ZONES_ASSERTION_H
#include "refine/zones/zones.h"

/* Whether zones can decide assertions of its kind. */
bool zones_suit_assertion(const struct assertion *assertion);
/* As zones_decide. In failures and divergences, a counterexample is none if the specification diverges on its
 * trace, which only its replay shows. */
struct zone_answer zones_decide_assertion(struct timed_automaton *automaton,
                                          const struct assertion *assertion, size_t only_abstraction,
                                          const struct search_options *options,
                                          struct diagnostics *diagnostics);
/* Adds to a refusal that has been replayed what is on offer at its end, and what the specification needs. */
void zones_describe_refusal(struct script *script, const struct assertion *assertion,
                            struct check_result *result);
#endif
