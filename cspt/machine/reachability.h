/* Reachability in an explicit transition system. An array of flags has one for each state, is freed with
 * budget_release, and is NULL once the budget has ended. */
#ifndef CSPT_MACHINE_REACHABILITY_H
#define CSPT_MACHINE_REACHABILITY_H
#include "cspt/machine/lts.h"

/* Flags the states that have an edge on one of `events`. */
bool *lts_offering(const struct lts *lts, const struct event_set *events, struct budget *budget);

/* Flags also every state that reaches a flagged one, on edges with events from `through` (NULL for any).
 * False once the budget has ended. */
bool lts_close_backwards(const struct lts *lts, const struct event_set *through, bool *flags,
                         struct budget *budget);

/* Flags the states from which none of `events` can occur any more. */
bool *lts_never_reaching(const struct lts *lts, const struct event_set *events, struct budget *budget);
/* Whether from every state, edges on `through` (NULL for any) lead to one of `events`. False also once the
 * budget has ended. */
bool lts_always_reaches(const struct lts *lts, const struct event_set *through,
                        const struct event_set *events, struct budget *budget);

/* The edges (struct lts_edge) of a path from the initial state to a flagged one, with the fewest tocks. NULL
 * also if there is none. Free with g_array_unref. */
GArray *lts_earliest_path(const struct lts *lts, const bool *flags, struct budget *budget);
/* The same up to and including an edge on one of `events`. */
GArray *lts_earliest_event(const struct lts *lts, const struct event_set *events, struct budget *budget);
/* How many tocks such a path has. */
size_t lts_path_duration(const GArray *path);

/* The same states with few edges: the first of each state, and those of one path to each event that occurs.
 * The system must be numbered breadth first, and those paths are then shortest. */
struct lts *lts_skeleton(const struct lts *lts, struct budget *budget);
#endif
