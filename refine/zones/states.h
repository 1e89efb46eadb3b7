/* Sets of the states of a zone graph that `keeps_all_states`: a list of zones for each place. They belong to
 * the graph. What a set says of a state that cannot be reached means nothing. */
#ifndef REFINE_ZONES_STATES_H
#define REFINE_ZONES_STATES_H
#include "refine/zones/graph.h"

/* Zones of one size, which may overlap. */
struct zone_list {
    struct zone_list *next;
    int64_t zone[];
};

/* The graph read backwards, and the memory of lists. */
struct zone_space {
    struct zone_graph *graph;
    /* The edges into place i are entering[first[i]] up to entering[first[i + 1]]. */
    size_t *first;
    struct entering {
        const struct place *source;
        const struct timed_edge *edge;
    } * entering;
    struct zone_list *unused[MOST_CLOCKS + 2]; /* by size */
    uint64_t work;
};

struct zone_space *zone_space_new(struct zone_graph *graph);

void zone_list_add(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size);
void zone_list_clear(struct zone_space *space, struct zone_list **list, size_t size);
/* Returns whether the list had any of the zone's states. */
bool zone_list_subtract(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size);

/* The states of the nodes that have been expanded, by place. */
struct zone_list **zone_space_states(struct zone_space *space);
/* Into `before`, the states from which the edge leads into `zone`, or anywhere if that is NULL. */
bool zone_before_edge(int64_t *before, struct entering entering, const int64_t *zone);
#endif
