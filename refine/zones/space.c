#include "refine/zones/space.h"

enum { WORK_BETWEEN_LOOKS = 4096, WORK_PER_EFFORT = 256, MOST_ZONES_BEFORE_HULL = 4 };

const char TOO_MANY_ZONES[] = "there are too many zones";

/* The first pass counts the edges into each place, and the second files them. */
static void pass_over_edges(struct zone_space *space)
{
    const struct zone_graph *graph = space->graph;
    for (size_t i = 0; i < graph->place_count; i++) {
        const struct location *location = graph->places[i]->location;
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct place *target = zone_graph_target(graph, &location->edges[k]);
            if (target != NULL && space->entering == NULL)
                space->first[target->number]++;
            else if (target != NULL)
                space->entering[--space->first[target->number]] =
                    (struct entering){graph->places[i], &location->edges[k]};
        }
    }
}

static void add_states(struct zone_space *space, bool roughly)
{
    struct zone_graph *graph = space->graph;
    space->all = zone_graph_allocate(graph, graph->place_count * sizeof *space->all);
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct zone_node *node = graph->nodes[i];
        const struct place *place = node->place;
        struct zone_list **list = &space->all[place->number];
        if (node->covered)
            continue;
        if (*list == NULL || !roughly || place->stored <= MOST_ZONES_BEFORE_HULL)
            zone_list_add(space, list, node->zone, place->size);
        for (size_t k = 0; k < place->size * place->size; k++)
            (*list)->zone[k] = MAX((*list)->zone[k], node->zone[k]);
    }
}

struct zone_space *zone_space_new(struct zone_graph *graph, uint64_t limit, bool roughly)
{
    struct zone_space *space = zone_graph_allocate(graph, sizeof *space);
    space->graph = graph;
    space->most_work =
        limit == 0 || limit > UINT64_MAX / WORK_PER_EFFORT ? UINT64_MAX : limit * WORK_PER_EFFORT;
    add_states(space, roughly);
    space->first = zone_graph_allocate(graph, (graph->place_count + 1) * sizeof *space->first);
    pass_over_edges(space);
    for (size_t i = 1; i <= graph->place_count; i++)
        space->first[i] += space->first[i - 1];
    space->entering = zone_graph_allocate(graph, space->first[graph->place_count] * sizeof *space->entering);
    pass_over_edges(space);
    return space;
}

void zone_space_spend(struct zone_space *space, uint64_t work)
{
    bool looks = space->work % WORK_BETWEEN_LOOKS + work >= WORK_BETWEEN_LOOKS;
    space->work += work;
    if (looks && !budget_is_open(space->graph->budget))
        timed_give_up(space->graph->automaton, NULL);
    if (space->work > space->most_work)
        timed_give_up(space->graph->automaton, TOO_MANY_ZONES);
}

void zone_list_add(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size)
{
    zone_space_spend(space, 1);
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

void zone_list_include(struct zone_space *space, struct zone_list **list, const int64_t *zone, size_t size)
{
    for (struct zone_list **rest = list; *rest != NULL;) {
        zone_space_spend(space, 1);
        if (zone_includes((*rest)->zone, zone, size))
            return;
        if (zone_includes(zone, (*rest)->zone, size))
            drop_first(space, rest, size);
        else
            rest = &(*rest)->next;
    }
    zone_list_add(space, list, zone, size);
}

struct zone_list *zone_list_copy(struct zone_space *space, const struct zone_list *list, size_t size)
{
    struct zone_list *copy = NULL;
    for (; list != NULL; list = list->next)
        zone_list_add(space, &copy, list->zone, size);
    return copy;
}

static bool are_disjoint(struct zone_space *space, const int64_t *first, const int64_t *second, size_t size)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            if (first[i * size + j] + second[j * size + i] < 0)
                return true;
    return !zone_intersect(zone_copy(space->graph->scratch[2], first, size), second, size);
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
        zone_space_spend(space, 1);
        if (are_disjoint(space, item, zone, size)) {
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

bool zone_before_tock(int64_t *before, const struct place *place, size_t delay, const int64_t *zone)
{
    size_t size = place->size;
    const struct box *box = place->delays[delay];
    if (zone == NULL)
        zone_everything(before, size);
    else
        zone_copy(before, zone, size);
    /* First the states that the tock may lead to, and then each clock one less. */
    for (size_t i = 1; i < size; i++)
        if (!zone_constrain(before, size, 0, i, -1))
            return false;
    for (const struct clock_range *range = box->ranges; range < box->ranges + box->count; range++)
        if (!zone_constrain(before, size, 0, range->clock, -range->low - 1) ||
            !zone_constrain(before, size, range->clock, 0, range->high))
            return false;
    for (size_t i = 1; i < size; i++) {
        before[i]++;
        before[i * size] -= before[i * size] != NO_BOUND;
    }
    return true;
}
