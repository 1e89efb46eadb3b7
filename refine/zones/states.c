#include "refine/zones/states.h"

enum { WORK_BETWEEN_LOOKS = 4096 };

/* The place that the search has taken the edge to, or may have; or NULL. */
static const struct place *target_of(const struct zone_graph *graph, const struct timed_edge *edge)
{
    const struct event_set *withheld = graph->rules.withheld;
    return withheld != NULL && event_set_has(withheld, edge->event) ? NULL
                                                                    : zone_graph_place(graph, edge->target);
}

/* The first pass counts the edges into each place, and the second files them. */
static void pass_over_edges(struct zone_space *space)
{
    const struct zone_graph *graph = space->graph;
    for (size_t i = 0; i < graph->place_count; i++) {
        const struct location *location = graph->places[i]->location;
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct place *target = target_of(graph, &location->edges[k]);
            if (target != NULL && space->entering == NULL)
                space->first[target->number]++;
            else if (target != NULL)
                space->entering[--space->first[target->number]] =
                    (struct entering){graph->places[i], &location->edges[k]};
        }
    }
}

struct zone_space *zone_space_new(struct zone_graph *graph)
{
    struct zone_space *space = zone_graph_allocate(graph, sizeof *space);
    space->graph = graph;
    space->first = zone_graph_allocate(graph, (graph->place_count + 1) * sizeof *space->first);
    pass_over_edges(space);
    for (size_t i = 1; i <= graph->place_count; i++)
        space->first[i] += space->first[i - 1];
    space->entering = zone_graph_allocate(graph, space->first[graph->place_count] * sizeof *space->entering);
    pass_over_edges(space);
    return space;
}

static void spend(struct zone_space *space)
{
    if (++space->work % WORK_BETWEEN_LOOKS == 0 && !budget_is_open(space->graph->budget))
        timed_give_up(space->graph->automaton, NULL);
}

void zone_list_add(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size)
{
    spend(space);
    struct zone_list *item = space->unused[size];
    if (item != NULL)
        space->unused[size] = item->next;
    else
        item = zone_graph_allocate(space->graph, sizeof *item + zone_bytes(size));
    zone_copy(item->zone, zone, size);
    item->next = *list;
    *list = item;
}

static void drop_first(struct zone_space *space, struct zone_list **list, size_t size)
{
    struct zone_list *item = *list;
    *list = item->next;
    item->next = space->unused[size];
    space->unused[size] = item;
}

void zone_list_clear(struct zone_space *space, struct zone_list **list, size_t size)
{
    while (*list != NULL)
        drop_first(space, list, size);
}

static bool are_disjoint(const int64_t *first, const int64_t *second, size_t size)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            if (first[i * size + j] + second[j * size + i] < 0)
                return true;
    int64_t both[size * size];
    return !zone_intersect(zone_copy(both, first, size), second, size);
}

/* Adds to `pieces` what lies beyond one bound of the hole, and leaves `zone` within it. */
static void cut(struct zone_space *space, struct zone_list **pieces, int64_t *zone, const int64_t *hole,
                size_t size, size_t i, size_t j)
{
    int64_t bound = hole[i * size + j];
    if (zone[i * size + j] <= bound)
        return;
    zone_list_add(space, pieces, zone, size);
    zone_constrain((*pieces)->zone, size, j, i, -bound - 1);
    zone_constrain(zone, size, i, j, bound);
}

bool zone_list_subtract(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size)
{
    struct zone_list *pieces = NULL;
    bool met = false;
    while (*list != NULL) {
        int64_t *item = (*list)->zone;
        spend(space);
        if (are_disjoint(item, zone, size)) {
            list = &(*list)->next;
            continue;
        }
        /* The bounds of single clocks go first, since they often imply the others. */
        for (size_t i = 1; i < size; i++) {
            cut(space, &pieces, item, zone, size, i, 0);
            cut(space, &pieces, item, zone, size, 0, i);
        }
        for (size_t i = 1; i < size; i++)
            for (size_t j = 1; j < size; j++)
                cut(space, &pieces, item, zone, size, i, j);
        drop_first(space, list, size);
        met = true;
    }
    *list = pieces;
    return met;
}

struct zone_list **zone_space_states(struct zone_space *space)
{
    struct zone_graph *graph = space->graph;
    struct zone_list **states = zone_graph_allocate(graph, graph->place_count * sizeof *states);
    for (size_t i = 0; i < graph->expanded_count; i++) {
        const struct zone_node *node = graph->nodes[i];
        if (!node->covered)
            zone_list_add(space, &states[node->place->number], node->zone, node->place->size);
    }
    return states;
}

bool zone_before_edge(int64_t *before, struct entering entering, const int64_t *zone)
{
    const struct timed_edge *edge = entering.edge;
    size_t size = entering.source->size;
    if (zone == NULL)
        zone_everything(before, size);
    else if (!zone_before_copies(zone, edge->target->clock_count + 1, before, size, edge->sources))
        return false;
    return zone_restrict(before, size, edge->guard);
}
