/* A zone graph that `keeps_all_states`, read backwards; and lists of zones, which belong to the graph. */
#ifndef REFINE_ZONES_SPACE_H
#define REFINE_ZONES_SPACE_H
#include "refine/zones/graph.h"

/* Zones of one size, which may overlap. */
struct zone_list {
    struct zone_list *next;
    int64_t zone[];
};

/* A list for each place. */
typedef struct zone_list **zone_set;

struct zone_space {
    struct zone_graph *graph;
    zone_set all; /* every reachable state, and perhaps more */
    /* The edges into place i are entering[first[i]] up to entering[first[i + 1]]. */
    size_t *first;
    struct entering {
        const struct place *source;
        const struct timed_edge *edge;
    } * entering;
    struct zone_list *unused[MOST_CLOCKS + 2]; /* by size */
    uint64_t work, most_work;
};

/* The obstacle, compared by address, once the work has passed its limit. */
extern const char TOO_MANY_ZONES[];

/* `limit` is an effort as the graph counts it, or 0 for none. With `roughly`, `all` has the hull of a place's
 * zones where they are many; and otherwise just the graph's states. */
struct zone_space *zone_space_new(struct zone_graph *graph, uint64_t limit, bool roughly);
/* In operations on single zones. */
void zone_space_spend(struct zone_space *space, uint64_t work);

void zone_list_add(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size);
/* The same, but keeps no zone that another includes. */
void zone_list_include(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size);
struct zone_list *zone_list_copy(struct zone_space *space, const struct zone_list *list, size_t size);
/* Returns whether the list had any of the zone's states. It uses the graph's last scratch zone. */
bool zone_list_subtract(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size);

/* Into `before`, the states from which the edge leads into `zone`, or anywhere if that is NULL. */
bool zone_before_edge(int64_t *before, struct entering entering, const int64_t *zone);
/* The same for a tock within one of the place's delays. */
bool zone_before_tock(int64_t *before, const struct place *place, size_t delay, const int64_t *zone);
#endif
