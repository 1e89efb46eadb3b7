/* A path through a graph from node 0, built piece by piece. Each piece is one that the evaluator has shown to
 * exist, so these functions fail only if the budget ends or the path grows too long to show. */
#ifndef CCTL2CSPT_DIRECT_TRAIL_H
#define CCTL2CSPT_DIRECT_TRAIL_H
#include "cctl2cspt/direct/paths.h"

enum { TRAIL_LONGEST_WAIT = 200000 };

struct trail {
    struct paths *paths;
    GArray *edges;         /* of struct lts_edge */
    size_t loop_start;     /* or COUNTEREXAMPLE_NO_LOOP */
    uint64_t time, events; /* the tocks, and the other visible events, so far */
};

void trail_init(struct trail *trail, struct paths *paths);
void trail_clear(struct trail *trail);
/* Where it stands after so many edges. */
uint32_t trail_node(const struct trail *trail, size_t edges);
uint32_t trail_end(const struct trail *trail);
void trail_take(struct trail *trail, struct lts_edge edge);
/* On to the state, if it ends at an event's position. */
void trail_settle(struct trail *trail);

/* Through `through` (NULL for all) into `targets`, in the fewest steps, or first of all in the least time. */
bool trail_reach(struct trail *trail, const struct nodes *through, const struct nodes *targets,
                 enum edge_filter filter, bool soonest);
/* The path of paths_waiting. */
bool trail_wait(struct trail *trail, const struct nodes *through, const struct nodes *targets,
                uint64_t tocks);
/* Through `within` to a cycle of that kind, and once round it. */
bool trail_loop(struct trail *trail, const struct nodes *within, enum cycle_kind kind, bool soonest);
/* Whether its loop stands for a machine that does nothing more. */
bool trail_has_stopped(const struct trail *trail);

/* The run of the original process. In `findings`, `steps` counts edges before, and steps of the run after.
 * NULL if the machine fails. */
struct counterexample *trail_run(const struct trail *trail, GArray *findings);
#endif
