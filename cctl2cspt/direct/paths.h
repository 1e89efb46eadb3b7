/* Questions about the paths of a graph. A path is "through" a set if all its nodes but the last are in it.
 * Once the graph has failed or its budget has ended, the answers mean nothing. */
#ifndef CCTL2CSPT_DIRECT_PATHS_H
#define CCTL2CSPT_DIRECT_PATHS_H
#include "cctl2cspt/direct/graph.h"

/* What the arrays hold lasts until the next question. */
struct paths {
    struct graph *graph;
    uint32_t *distance;
    /* The members of a strongly connected component stand together in `order`, after those of every component
     * that they lead to. A component is known by the index of its first member. */
    uint32_t *component, *order;
    uint32_t *spare; /* three words for each node */
};

/* Makes room for the graph as it is now. False if there is none. */
bool paths_prepare(struct paths *paths);
void paths_clear(struct paths *paths);

enum edge_filter { EDGES_ALL, EDGES_INSTANT, EDGES_INTERNAL };

static inline bool edge_passes(enum edge_filter filter, event_id event)
{
    return filter == EDGES_ALL || (filter == EDGES_INSTANT ? event != EVENT_TOCK : edge_is_internal(event));
}

#define PATHS_NONE UINT32_MAX
#define PATHS_ENDLESS (UINT32_MAX - 1)
#define PATHS_ANY_TIME (UINT32_MAX - 2)

/* The nodes with a path through `through` (NULL for all) into `targets` that takes at most `tocks`. Sets
 * `distance` to the least time, for these nodes alone. */
struct nodes *paths_reaching(struct paths *paths, const struct nodes *through, const struct nodes *targets,
                             enum edge_filter filter, uint64_t tocks);
/* Sets `distance` to the greatest time of such a path: a number, PATHS_ENDLESS, or PATHS_NONE if there is
 * none. */
void paths_longest(struct paths *paths, const struct nodes *through, const struct nodes *targets);
/* The nodes with a path through `through` whose last edge is its `tocks`-th tock and leads into `targets`. */
struct nodes *paths_waiting(struct paths *paths, const struct nodes *through, const struct nodes *targets,
                            uint64_t tocks);

/* Sets `component` and `order` for the nodes in `within`, and returns their number. Others get PATHS_NONE. */
uint32_t paths_components(struct paths *paths, const struct nodes *within, enum edge_filter filter);

enum cycle_kind { CYCLE_ANY, CYCLE_WITH_TOCK, CYCLE_INSTANT };
/* The nodes on such a cycle inside `within`. Sets `component`. */
struct nodes *paths_cycles(struct paths *paths, const struct nodes *within, enum cycle_kind kind);

/* The nodes with a path through `through` into `targets`, or to such a cycle inside `through`. Not for
 * CYCLE_INSTANT. */
struct nodes *paths_lasting(struct paths *paths, const struct nodes *through, const struct nodes *targets,
                            enum cycle_kind kind);

static inline bool edge_makes_cycle(enum cycle_kind kind, event_id event)
{
    return kind == CYCLE_ANY || (kind == CYCLE_WITH_TOCK) == (event == EVENT_TOCK);
}
#endif
