/* The zone graph of a timed automaton, explored breadth first and in instalments. Its functions run inside
 * timed_try, but for those that make and free it. */
#ifndef REFINE_ZONES_GRAPH_H
#define REFINE_ZONES_GRAPH_H
#include "refine/check.h"
#include "refine/zones/zone.h"

struct zone_rules {
    /* Every reachable state must lie in a stored zone, as questions about what stays reachable need.
     * Otherwise it is enough that a stored state simulates it. */
    bool keeps_all_states;
    /* If not 0, a location keeps only this many zones apart. It joins later ones into hulls, whose bounds
     * move by ever greater leaps once they have moved about this often. So the graph gains states that cannot
     * be reached. */
    size_t most_zones;
    const struct event_set *forbidden; /* the search stops at these, as at the broken location; or NULL */
    const struct event_set *withheld;  /* these are noted where they are enabled, but not taken; or NULL */
};

/* A location that has been reached. */
struct place {
    struct location *location;
    uint32_t number, size; /* among the places; and of its zones */
    struct clock_use *uses;
    /* Time leads from a state to a later one exactly if one of these boxes has both, or by several such legs.
     */
    const struct box **delays;
    uint32_t delay_count;

    /* The rest belongs to store.c and hull.c. */
    uint32_t stored, listed;
    struct zone_node *first;
    struct hull *hulls;
};

enum { NO_DELAY = -1 };
struct zone_node {
    struct place *place;
    const struct zone_node *parent;
    const struct timed_edge *edge; /* from the parent; NULL if only time has passed */
    struct zone_node *next;
    int32_t delay; /* the box in which time has passed since */
    bool covered, expanded;
    int64_t zone[];
};

struct zone_graph {
    struct timed_automaton *automaton;
    struct zone_rules rules;
    struct budget *budget;
    struct arena arena;

    struct place **places, **place_of; /* by their own numbers, and by those of locations */
    size_t place_count, known_locations;
    struct zone_node **nodes;
    size_t node_count, expanded_count;
    struct progress reached;       /* `states` leaves out the nodes that later ones have covered */
    uint64_t comparisons, entries; /* of zones; and in those stored */
    uint64_t earlier_work;         /* of the automaton, when the graph was made */
    size_t most_stored;            /* at any one place */
    bool joined;                   /* most_zones has had an effect */
    bool *occurs;                  /* by event: whether it was seen enabled */
    size_t event_count;

    /* The edge to the broken location or on a forbidden event that has stopped the search, and its source. */
    const struct zone_node *last_node;
    const struct timed_edge *last_edge;
    bool following; /* it gave up, if at all, on the target of an edge that is enabled */

    struct numbering *buckets;
    struct zone_node **bucket_lists;
    int64_t scratch[3][LARGEST_ZONE];
};

struct zone_graph *zone_graph_new(struct timed_automaton *automaton, struct zone_rules rules);
void zone_graph_free(struct zone_graph *graph);

/* Goes on from where it was, or else starts at `start` with all clocks zero. It stops once it is complete,
 * has its last edge, or its effort has passed `limit`. `options` is only for reports of progress. */
void zone_graph_explore(struct zone_graph *graph, struct location *start, uint64_t limit,
                        const struct search_options *options);

static inline bool zone_graph_is_complete(const struct zone_graph *graph)
{
    return graph->last_edge == NULL && graph->expanded_count == graph->node_count;
}

/* In units of about what a node with a few clocks costs. */
static inline uint64_t zone_graph_effort(const struct zone_graph *graph)
{
    return graph->node_count + graph->comparisons / 128 + graph->entries / 256 +
           (graph->automaton->subset_work - graph->earlier_work) / 512;
}

/* NULL if it has not been reached. */
static inline struct place *zone_graph_place(const struct zone_graph *graph, const struct location *location)
{
    return location != NULL && location->number < graph->known_locations ? graph->place_of[location->number]
                                                                         : NULL;
}

/* The place that the search has taken the edge to, or may have; or NULL. */
static inline const struct place *zone_graph_target(const struct zone_graph *graph,
                                                    const struct timed_edge *edge)
{
    const struct event_set *withheld = graph->rules.withheld;
    return withheld != NULL && event_set_has(withheld, edge->event) ? NULL
                                                                    : zone_graph_place(graph, edge->target);
}

/* Zeroed, and freed with the graph. */
void *zone_graph_allocate(struct zone_graph *graph, size_t bytes);
/* Adds a node like `origin` with this zone to the queue. */
struct zone_node *zone_graph_add(struct zone_graph *graph, const struct zone_node *origin,
                                 const int64_t *zone);
/* For a node that another now covers. */
void zone_graph_retire(struct zone_graph *graph, struct zone_node *node);
#endif
