/* States that a process had better not reach, in a graph that `keeps_all_states`. */
#ifndef REFINE_ZONES_TRAP_H
#define REFINE_ZONES_TRAP_H
#include "refine/zones/sets.h"

/* Termination is always progress. */
struct progress_goal {
    bool tock;                      /* if so, nothing else is */
    const struct event_set *events; /* NULL for all visible ones but tock */
};

/* Those from which progress can no longer be made. In a graph that is not complete, whatever leads beyond it
 * counts as progress. */
zone_set zone_traps(struct zone_space *space, struct progress_goal goal);
/* Passes or fails a complete graph, by whether internal steps can go on for ever in it. */
void zone_judge_divergence(struct zone_space *space, const void *unused, struct check_result *result);
#endif
