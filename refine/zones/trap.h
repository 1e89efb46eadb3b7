/* The states from which progress can no longer be made, in a graph that `keeps_all_states`. */
#ifndef REFINE_ZONES_TRAP_H
#define REFINE_ZONES_TRAP_H
#include "refine/zones/states.h"

/* Termination is always progress. */
struct progress_goal {
    bool tock;                      /* if so, nothing else is */
    const struct event_set *events; /* NULL for all visible ones but tock */
};

/* By place. In a graph that is not complete, whatever leads beyond it counts as progress. */
struct zone_list **zone_graph_traps(struct zone_graph *graph, struct progress_goal goal);
#endif
