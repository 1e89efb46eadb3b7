/* A backward search from the goal, which takes what it reaches out of the graph's states. Most places soon
 * have none left, and then stand for all valuations, so that little more than guards is ever computed with.
 */
#include "refine/zones/trap.h"

struct trap_search {
    struct zone_space *space;
    struct progress_goal goal;
    struct zone_list **left;  /* by place: not yet known to reach the goal */
    struct zone_list **found; /* by place: known to, and not yet searched from */
    /* The places that have no states left go first. */
    uint32_t *cleared, *pending;
    size_t cleared_count, next_pending, pending_count;
};

static void add_found(struct trap_search *search, const struct place *place, const int64_t *zone)
{
    uint32_t number = place->number;
    if (!zone_list_subtract(search->space, &search->left[number], zone, place->size))
        return;
    if (search->left[number] == NULL) {
        search->cleared[search->cleared_count++] = number;
        return;
    }
    if (search->found[number] == NULL)
        search
            ->pending[(search->next_pending + search->pending_count++) % search->space->graph->place_count] =
            number;
    zone_list_add(search->space, &search->found[number], zone, place->size);
}

static void add_box(struct trap_search *search, const struct place *place, const struct box *box,
                    int64_t margin)
{
    int64_t *zone = search->space->graph->scratch[0];
    zone_everything(zone, place->size);
    bool some = zone_restrict(zone, place->size, box);
    for (size_t i = 0; some && i < box->count; i++)
        if (box->ranges[i].high != NO_BOUND)
            some = zone_constrain(zone, place->size, box->ranges[i].clock, 0, box->ranges[i].high - margin);
    if (some)
        add_found(search, place, zone);
}

static bool is_progress(const struct trap_search *search, event_id event)
{
    const struct event_set *withheld = search->space->graph->rules.withheld;
    if (event <= EVENT_TOCK || search->goal.tock || (withheld != NULL && event_set_has(withheld, event)))
        return event == EVENT_TICK;
    return search->goal.events == NULL || event_set_has(search->goal.events, event);
}

static void add_goals(struct trap_search *search, const struct place *place)
{
    const struct location *location = place->location;
    if (search->left[place->number] == NULL)
        search->cleared[search->cleared_count++] = place->number;
    if (location == search->space->graph->automaton->terminated)
        add_box(search, place, &BOX_EVERYTHING, 0);
    for (size_t i = 0; search->goal.tock && i < place->delay_count; i++)
        add_box(search, place, place->delays[i], 1);
    for (size_t i = 0; i < location->edge_count && search->left[place->number] != NULL; i++)
        if (is_progress(search, location->edges[i].event))
            add_box(search, place, location->edges[i].guard, 0);
}

/* `zone` is NULL for all valuations. */
static void search_edges_into(struct trap_search *search, uint32_t number, const int64_t *zone)
{
    struct zone_space *space = search->space;
    int64_t *before = space->graph->scratch[0];
    for (size_t i = space->first[number]; i < space->first[number + 1]; i++)
        if (search->left[space->entering[i].source->number] != NULL &&
            zone_before_edge(before, space->entering[i], zone))
            add_found(search, space->entering[i].source, before);
}

static void search_from(struct trap_search *search, const struct place *place)
{
    struct zone_list *found = g_steal_pointer(&search->found[place->number]);
    int64_t *past = search->space->graph->scratch[1];
    for (const struct zone_list *item = found; item != NULL && search->left[place->number] != NULL;
         item = item->next) {
        for (size_t i = 0; !search->goal.tock && i < place->delay_count; i++) {
            if (zone_restrict(zone_copy(past, item->zone, place->size), place->size, place->delays[i])) {
                zone_add_past(past, place->size, place->delays[i]);
                add_found(search, place, past);
            }
        }
        if (search->left[place->number] != NULL)
            search_edges_into(search, place->number, item->zone);
    }
    zone_list_clear(search->space, &found, place->size);
}

/* A node that is not yet expanded may overlap others, so it has to be searched from in any case. */
static void add_frontier(struct trap_search *search)
{
    const struct zone_graph *graph = search->space->graph;
    for (size_t i = graph->expanded_count; i < graph->node_count; i++) {
        const struct zone_node *node = graph->nodes[i];
        struct zone_list **left = &search->left[node->place->number];
        if (node->covered || *left == NULL)
            continue;
        zone_list_add(search->space, left, node->zone, node->place->size);
        add_found(search, node->place, node->zone);
    }
}

struct zone_list **zone_graph_traps(struct zone_graph *graph, struct progress_goal goal)
{
    g_assert(graph->rules.keeps_all_states && graph->last_edge == NULL);
    size_t count = graph->place_count;
    struct trap_search search = {zone_space_new(graph), goal,
                                 .found = zone_graph_allocate(graph, count * sizeof *search.found),
                                 .cleared = zone_graph_allocate(graph, count * sizeof *search.cleared),
                                 .pending = zone_graph_allocate(graph, count * sizeof *search.pending)};
    search.left = zone_space_states(search.space);
    for (size_t i = 0; i < count; i++)
        add_goals(&search, graph->places[i]);
    add_frontier(&search);
    while (search.cleared_count > 0 || search.pending_count > 0) {
        if (search.cleared_count > 0) {
            search_edges_into(&search, search.cleared[--search.cleared_count], NULL);
            continue;
        }
        uint32_t number = search.pending[search.next_pending++ % count];
        search.pending_count--;
        search_from(&search, graph->places[number]);
    }
    return search.left;
}
