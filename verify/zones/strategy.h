/* Deciding the goals of a verification on zones, whose cost does not grow with the constants. */
#ifndef VERIFY_ZONES_STRATEGY_H
#define VERIFY_ZONES_STRATEGY_H
#include "verify/attempt.h"

/* For a verifier whose system has been assembled. */
struct zoning *zoning_new(const struct verifier *verifier);
void zoning_free(struct zoning *zoning);

/* Whether the constants met so far, and those of `formula` (which may be NULL), are so large that zones go
 * first, and optional searches on ticks are not worth making. */
bool zones_go_first(const struct verifier *verifier, const struct formula *formula);
/* Gives zones their turn in the inquiry's present round, which has `limit` states: either before the
 * strategies on ticks, or after them. The first returns whether those should sit this round out. */
bool zones_try_first(struct verifier *verifier, struct inquiry *inquiry, size_t limit);
void zones_try_afterwards(struct verifier *verifier, struct inquiry *inquiry, size_t limit);

/* As survey_finds and survey_run_to_event. */
enum verdict zones_find(struct verifier *verifier, const struct event_set *events);
struct run *zones_run_to_event(struct verifier *verifier, const struct event_set *events);
/* A short search for the verdict of an existential formula about `events`, in a system that is free of
 * timelock. A pass has its run, without an explanation. */
enum verdict zones_find_witness(struct verifier *verifier, const struct formula *formula,
                                const struct event_set *events, struct run **run);
#endif
