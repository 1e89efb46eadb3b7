/* How much of a hub has been explored. Alone, a hub takes any message at any time, and so has its states once
 * for each reading of its timers. So at first it only lets time pass. Where the system is seen to give it a
 * message, it takes messages until the next tock; and where the system is then seen to let time pass, it does
 * that again. */
#ifndef REFINE_CROWD_EXTENT_H
#define REFINE_CROWD_EXTENT_H
#include "refine/crowd/roster.h"

/* Its states are numbered from 0, the initial one, and keep their numbers as it grows. */
struct extent;

/* Borrows its arguments. */
struct extent *extent_new(const struct roster *roster, struct automaton *automaton, struct budget *budget);
void extent_free(struct extent *extent);

/* Explores what has been asked for. An edge that is held back is a loop in the result. NULL past a limit on
 * its states and edges, if the automaton fails, or once the budget has ended. */
struct lts *extent_explore(struct extent *extent, size_t limit);
bool extent_holds_back(const struct extent *extent, uint32_t state, event_id event);
/* Asks for the state's edges on such an action. */
void extent_open(struct extent *extent, uint32_t state, uint32_t action);
/* Asks for every edge from now on. */
void extent_open_all(struct extent *extent);

/* The number of a state of the automaton that has been met. */
uint32_t extent_number(const struct extent *extent, uint32_t state);
#endif
