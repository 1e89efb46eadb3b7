/* The positions of a run as locations. A watcher keeps the values of the fluents, and holds the process for a
 * moment at each event that the formulas mention. It also has the spare clock of refine/zones/sets.h. */
#ifndef CCTL2CSPT_ZONES_POSITIONS_H
#define CCTL2CSPT_ZONES_POSITIONS_H
#include "cctl2cspt/formula.h"
#include "cspt/compile/timed/automaton.h"

/* Borrows the formulas. `second` may be NULL. */
struct positions *positions_new(const struct formula *first, const struct formula *second);
void positions_free(struct positions *positions);

/* The first position of `process`. The locations that follow are of no use once `positions` is freed. */
struct location *positions_start(struct timed_automaton *automaton, struct positions *positions,
                                 struct location *process);
/* EVENT_TAU at a state position. */
event_id position_event(const struct location *position);
bool position_satisfies(const struct location *position, const struct formula *propositional);
#endif
