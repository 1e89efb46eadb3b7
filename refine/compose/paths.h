/* Reachability in an explicit transition system. What these return is freed with budget_release, and is NULL
 * once the budget has ended. */
#ifndef REFINE_COMPOSE_PATHS_H
#define REFINE_COMPOSE_PATHS_H
#include "cspt/machine/lts.h"

/* A flag for each state: whether it has an edge whose event is one of `events`. */
bool *paths_offering(const struct lts *lts, const struct event_set *events, struct budget *budget);

/* Spreads `flags` to every state that reaches a flagged one, on edges with events from `through` (NULL for
 * any). `reverse` is what lts_reverse made of the system. False once the budget has ended. */
bool paths_spread_back(const struct lts *reverse, const struct event_set *through, bool *flags,
                       struct budget *budget);

/* A flag for each state: whether none of `events` can occur from it on. `reverse` is as above. */
bool *paths_hopeless(const struct lts *lts, const struct lts *reverse, const struct event_set *events,
                     struct budget *budget);

/* The edges (struct lts_edge) of a path from the initial state to a flagged one, with the fewest tocks. NULL
 * also if there is none. Free with g_array_unref. */
GArray *paths_earliest(const struct lts *lts, const bool *flags, struct budget *budget);
/* The same up to and including an edge on one of `events`. */
GArray *paths_earliest_event(const struct lts *lts, const struct event_set *events, struct budget *budget);

size_t paths_duration(const GArray *path);
#endif
