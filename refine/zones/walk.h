/* A run in the making, at one state of a zone graph. */
#ifndef REFINE_ZONES_WALK_H
#define REFINE_ZONES_WALK_H
#include "refine/zones/sets.h"

struct zone_walk {
    struct zone_graph *graph;
    const struct place *place;
    int64_t values[MOST_CLOCKS + 1];
    bool timed_out[MOST_CLOCKS + 1]; /* by clock: its folded timeout is in the run */
    int64_t time;
    struct counterexample *run;
};

/* `run` must be set before the first step. */
struct zone_walk zone_walk_start(struct zone_graph *graph, struct counterexample *run);
/* These add the folded timeouts that fall due, also in a wait of 0. The caller knows that the step is
 * possible.
 */
void zone_walk_wait(struct zone_walk *walk, int64_t tocks);
void zone_walk_take(struct zone_walk *walk, const struct timed_edge *edge);

static inline bool zone_walk_is_in(const struct zone_walk *walk, zone_set set)
{
    return zone_set_has(set, walk->place, walk->values);
}

/* Takes an edge on one of `events` (NULL for any) that leads into the set. False if there is none. */
bool zone_walk_step_into(struct zone_walk *walk, const struct event_set *events, zone_set set);
/* From a state that has such a path, goes to the goal. */
void zone_walk_follow(struct zone_walk *walk, struct zone_space *space, struct zone_reach reach);
bool zone_walk_is_long(const struct zone_walk *walk);
/* Calls `turn` until a state comes back, and gives the run that loop. False if none has after `most` turns,
 * or once the run is long. */
bool zone_walk_loop(struct zone_walk *walk, void (*turn)(struct zone_walk *walk, void *context),
                    void *context, size_t most);
#endif
