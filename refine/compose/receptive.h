/* Two sufficient rules that look at one part at a time. A part is receptive to an event if from every state
 * it can reach it by taus, and an event is at a part's disposal if all its other holders are receptive to it.
 * doc/proofs/composition.md proves both rules. False means that a rule has shown nothing. */
#ifndef REFINE_COMPOSE_RECEPTIVE_H
#define REFINE_COMPOSE_RECEPTIVE_H
#include "refine/compose/part.h"

/* Whether time can always pass in the product of `parts` (of struct part), because each can get to a tock by
 * events at its disposal, and the work that this causes others dies out. */
bool receptive_timelock_free(const GPtrArray *parts, struct budget *budget);

/* Whether some part, all of whose events are `counted`, can always get by taus and tocks to a mark or to an
 * event at its disposal. If the product is free of timelock, a counted event then stays reachable. */
bool receptive_keeps_going(const GPtrArray *parts, const struct event_set *counted, struct budget *budget);
#endif
