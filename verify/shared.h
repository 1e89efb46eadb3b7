/* Searches that several goals share. Each group has two graphs, which are explored when first needed:
 *
 * - Its survey shows every event that a claim, a bound or a probe mentions, but explores independent steps in
 *   one order. It answers for the bounds, timelock, deadlock, vacuity, witnesses and findings.
 * - Its ordered graph keeps the order of all events that the claims about traces mention, and each of their
 *   monitors is then run over it.
 *
 * They show more than any one goal needs, so they may be too large where that goal's own product is not. They
 * are used only to prove; a failure is left to the goal's own search. */
#ifndef VERIFY_SHARED_H
#define VERIFY_SHARED_H
#include "verify/attempt.h"

/* Call it when the topology is there. */
struct shared *shared_new(const struct verifier *verifier);
void shared_free(struct shared *shared);

/* For GOAL_TRACES and GOAL_BOUNDS. */
strategy_function shared_prove_safety;
/* The obligation that the group's survey shows the goal, or NULL. For GOAL_DEADLOCK that is that the group
 * never falls quiet. */
struct obligation *shared_prove_progress(struct verifier *verifier, const struct goal *goal, guint group,
                                         size_t limit);

/* The group's survey as the side conditions have left it, or NULL unless it is complete. */
const struct product *shared_survey(struct verifier *verifier, guint group);
/* The lts_skeleton of that survey, which must be complete. NULL once the budget has ended. */
const struct lts *shared_skeleton(struct verifier *verifier, guint group);
/* How many states it has within a round's limit, or 0 unless it is complete. */
size_t shared_survey_size(struct verifier *verifier, guint group, size_t limit);
/* The one group that has all of `events`, or G_MAXUINT. */
guint shared_group_of(const struct verifier *verifier, const struct event_set *events);
#endif
