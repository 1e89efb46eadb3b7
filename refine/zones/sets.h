/* Sets of the states of a zone space, and the backward search on them. Sets never change, and last as long as
 * the graph. Each is exact on the states that can be reached, and means nothing on the others; so a graph
 * whose zones have been joined gives the same answers. */
#ifndef REFINE_ZONES_SETS_H
#define REFINE_ZONES_SETS_H
#include "refine/zones/space.h"

/* Empty, for the caller to fill in. */
zone_set zone_set_new(struct zone_space *space);
zone_set zone_set_not(struct zone_space *space, zone_set set);
zone_set zone_set_and(struct zone_space *space, zone_set first, zone_set second);
zone_set zone_set_or(struct zone_space *space, zone_set first, zone_set second);
bool zone_set_includes(struct zone_space *space, zone_set outer, zone_set inner);
bool zone_set_has(zone_set set, const struct place *place, const int64_t *values);

/* These two are for spaces in which the last clock of every place is a spare one, which no guard reads. The
 * first keeps the states in which that lies in a range. The second has those that would be in the set if it
 * had this value. */
zone_set zone_set_within(struct zone_space *space, zone_set set, int64_t low, int64_t high);
zone_set zone_set_at(struct zone_space *space, zone_set set, int64_t value);

/* The states from which an edge on one of `events` (tau may be among them; NULL for any), or a tock, leads
 * into the set. */
zone_set zone_set_before_events(struct zone_space *space, zone_set set, const struct event_set *events);
zone_set zone_set_before_tock(struct zone_space *space, zone_set set);

/* Paths that lead to `goal`, and are in `hold` until then. */
struct zone_paths {
    zone_set hold, goal;
    bool no_tock, no_event; /* steps that they may not take */
};

/* How the states of a zone come nearer to the goal. */
struct zone_lead {
    const struct place *place;
    const int64_t *zone;           /* NULL for all the states of the place */
    const struct timed_edge *edge; /* by this edge, */
    const int64_t *awaited;        /* or by waiting for this zone; with neither they are at the goal */
    const struct zone_lead *older; /* of the same place, and no farther from the goal */
    struct zone_lead *next;
};

struct zone_reach {
    struct zone_paths paths;
    zone_set left;                  /* the states of `hold` that have no such path */
    const struct zone_lead **leads; /* the newest of each place */
};

struct zone_reach zone_reach(struct zone_space *space, struct zone_paths paths);
/* The states that have such a path. */
zone_set zone_reach_states(struct zone_space *space, struct zone_reach reach);

static inline zone_set zone_set_until(struct zone_space *space, zone_set hold, zone_set goal)
{
    return zone_reach_states(space, zone_reach(space, (struct zone_paths){hold, .goal = goal}));
}
#endif
