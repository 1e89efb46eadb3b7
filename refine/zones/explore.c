/* The successors of a node, and the breadth-first search. */
#include "cspt/compile/timed/cases.h"
#include "refine/zones/store.h"

enum { NODES_BETWEEN_LOOKS = 256, NODES_BETWEEN_REPORTS = 1 << 16 };

/* Makes the array at `address`, which has `*count` items, reach `index`, with zeros. */
static void extend(struct zone_graph *graph, void *address, size_t *count, size_t index, size_t size)
{
    if (index < *count)
        return;
    size_t wanted = index + index / 2 + 1;
    timed_reserve(graph->automaton, address, wanted, size);
    memset(*(char **)address + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
}

/* A tock from the edge of a box in which time can pass leads one unit beyond it. */
static void add_delay(struct zone_graph *graph, struct place *place, struct cases *cases)
{
    for (size_t i = 1; i < place->size; i++)
        cases->high[i] += cases->high[i] != NO_BOUND;
    size_t count = place->delay_count++;
    if ((count & (count - 1)) == 0) {
        const struct box **room = zone_graph_allocate(graph, MAX(1, 2 * count) * sizeof *room);
        place->delays = count == 0 ? room : memcpy(room, place->delays, count * sizeof *room);
    }
    place->delays[count] = cases_box(cases);
}

static struct place *add_place(struct zone_graph *graph, struct location *location)
{
    struct timed_automaton *automaton = graph->automaton;
    size_t size = location->clock_count + 1;
    struct place *place = zone_graph_allocate(graph, sizeof *place + size * sizeof *place->uses);
    *place = (struct place){location, graph->place_count, size, .uses = (struct clock_use *)(place + 1)};
    location->kind->describe(automaton, location, place->uses);
    for (size_t i = 1; graph->rules.keeps_all_states && i < size; i++)
        clock_use_both_ways(&place->uses[i]);
    struct cases cases;
    cases_start(&cases, automaton, location->clock_count);
    do {
        if (!location->kind->stops_time(automaton, location, &cases, automaton->identity))
            add_delay(graph, place, &cases);
    } while (cases_next(&cases));
    extend(graph, &graph->place_of, &graph->known_locations, location->number, sizeof *graph->place_of);
    timed_reserve(automaton, &graph->places, graph->place_count + 1, sizeof *graph->places);
    return graph->places[graph->place_count++] = graph->place_of[location->number] = place;
}

/* Time passes at once in a box that has the whole zone. Any other box waits until the node is expanded. */
static void arrive(struct zone_graph *graph, const struct zone_node *parent, const struct timed_edge *edge,
                   struct location *location, int64_t *zone)
{
    struct place *place = zone_graph_place(graph, location);
    if (place == NULL)
        place = add_place(graph, location);
    struct zone_node node = {place, parent, edge, .delay = NO_DELAY};
    for (uint32_t i = 0; i < place->delay_count && node.delay == NO_DELAY; i++) {
        if (zone_is_within(zone, place->size, place->delays[i])) {
            zone_add_future(zone, place->size, place->delays[i]);
            node.delay = (int32_t)i;
        }
    }
    zone_graph_store(graph, &node, zone);
}

static void take_delays(struct zone_graph *graph, const struct zone_node *node)
{
    struct place *place = node->place;
    for (int32_t i = 0; i < (int32_t)place->delay_count; i++) {
        int64_t *zone = graph->scratch[0];
        if (i == node->delay ||
            !zone_restrict(zone_copy(zone, node->zone, place->size), place->size, place->delays[i]))
            continue;
        zone_add_future(zone, place->size, place->delays[i]);
        zone_graph_store(graph, &(struct zone_node){place, node, .delay = i}, zone);
    }
}

static bool is_among(const struct event_set *events, event_id event)
{
    return events != NULL && event_set_has(events, event);
}

static void take_edge(struct zone_graph *graph, const struct zone_node *node, struct timed_edge *edge)
{
    size_t size = node->place->size;
    const int64_t *zone = node->zone;
    if (!zone_may_meet(zone, size, edge->guard))
        return;
    if (!zone_is_within(zone, size, edge->guard)) {
        if (!zone_restrict(zone_copy(graph->scratch[0], zone, size), size, edge->guard))
            return;
        zone = graph->scratch[0];
    }
    extend(graph, &graph->occurs, &graph->event_count, edge->event, sizeof *graph->occurs);
    graph->occurs[edge->event] = true;
    if (is_among(graph->rules.withheld, edge->event))
        return;
    graph->reached.transitions++;
    graph->following = true;
    struct location *target = timed_follow(graph->automaton, node->place->location, edge);
    graph->following = false;
    if (target == graph->automaton->broken || is_among(graph->rules.forbidden, edge->event)) {
        graph->last_node = node;
        graph->last_edge = edge;
        return;
    }
    zone_after_copies(graph->scratch[1], target->clock_count + 1, zone, size, edge->sources);
    arrive(graph, node, edge, target, graph->scratch[1]);
}

static void expand(struct zone_graph *graph, struct zone_node *node)
{
    node->expanded = true;
    take_delays(graph, node);
    struct timed_edges edges = timed_edges_of(graph->automaton, node->place->location);
    for (size_t i = 0; i < edges.count && graph->last_edge == NULL; i++)
        take_edge(graph, node, &edges.at[i]);
}

void zone_graph_explore(struct zone_graph *graph, struct location *start, uint64_t limit,
                        const struct search_options *options)
{
    if (graph->node_count == 0)
        arrive(graph, NULL, NULL, start, memset(graph->scratch[1], 0, zone_bytes(start->clock_count + 1)));
    for (size_t level_end = graph->expanded_count; graph->expanded_count < graph->node_count &&
                                                   graph->last_edge == NULL &&
                                                   zone_graph_effort(graph) <= limit;) {
        if (graph->expanded_count == level_end) {
            level_end = graph->node_count;
            graph->reached.depth++;
        }
        struct zone_node *node = graph->nodes[graph->expanded_count++];
        if (!node->covered)
            expand(graph, node);
        if (graph->expanded_count % NODES_BETWEEN_LOOKS == 0 && !budget_is_open(graph->budget))
            timed_give_up(graph->automaton, NULL);
        if (graph->expanded_count % NODES_BETWEEN_REPORTS == 0 && options->report_progress != NULL)
            options->report_progress(&graph->reached, options->progress_context);
    }
}
