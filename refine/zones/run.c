/* The zones along the path are worked out again, exactly, and with one more clock that is never reset. Then
 * one valuation is chosen in the last, and followed backwards. */
#include "refine/zones/run.h"

#include "refine/zones/walk.h"

/* A node of the path. */
struct leg {
    const struct zone_node *node;
    int64_t *arrival; /* the zone before time passes */
    int64_t *values;  /* what the run arrives with */
    int64_t wait;
};

static size_t size_of(const struct leg *leg)
{
    return leg->node->place->size + 1;
}

/* The zone after time has passed, where the guard holds. */
static int64_t *departure(const struct leg *leg, const struct timed_edge *edge, int64_t *zone)
{
    zone_copy(zone, leg->arrival, size_of(leg));
    if (leg->node->delay != NO_DELAY)
        zone_add_future(zone, size_of(leg), leg->node->place->delays[leg->node->delay]);
    bool enabled = edge == NULL || zone_restrict(zone, size_of(leg), edge->guard);
    g_assert(enabled);
    return zone;
}

static void find_sources(const struct leg *leg, clock_source *sources)
{
    const struct timed_edge *edge = leg->node->edge;
    for (size_t i = 0; i + 1 < size_of(leg); i++)
        sources[i] = edge == NULL ? i : edge->sources[i];
    sources[size_of(leg) - 1] = size_of(leg - 1) - 1;
}

static void find_arrival(struct zone_graph *graph, struct leg *leg)
{
    const struct zone_node *node = leg->node;
    leg->arrival = zone_graph_allocate(graph, zone_bytes(size_of(leg)));
    leg->values = zone_graph_allocate(graph, size_of(leg) * sizeof *leg->values);
    if (node->parent == NULL)
        return;
    clock_source sources[MOST_CLOCKS + 2];
    find_sources(leg, sources);
    zone_after_copies(leg->arrival, size_of(leg), departure(leg - 1, node->edge, graph->scratch[0]),
                      size_of(leg - 1), sources);
    bool possible = node->delay == NO_DELAY ||
                    zone_restrict(leg->arrival, size_of(leg), node->place->delays[node->delay]);
    g_assert(possible);
    if (leg->arrival[size_of(leg) - 1] < -4 * LARGEST_CONSTANT)
        timed_give_up(graph->automaton, "a run lasts for 2^58 units");
}

static void fix_clock(int64_t *zone, size_t size, size_t clock, int64_t value)
{
    bool possible =
        zone_constrain(zone, size, clock, 0, value) && zone_constrain(zone, size, 0, clock, -value);
    g_assert(possible);
}

/* The leg ends in `zone`, as early as it can. The greatest values then stand for the earliest resets. */
static void choose(struct leg *leg, int64_t *zone)
{
    size_t size = size_of(leg);
    fix_clock(zone, size, size - 1, -zone[size - 1]);
    leg->wait = leg->node->delay == NO_DELAY ? 0 : NO_BOUND;
    for (size_t i = 1; i < size; i++)
        leg->wait = MIN(leg->wait, zone[i * size] + leg->arrival[i]);
    for (size_t i = 1; i < size; i++)
        leg->values[i] = zone[i * size] - leg->wait;
}

static void choose_before(struct zone_graph *graph, struct leg *leg)
{
    int64_t *zone = departure(leg - 1, leg->node->edge, graph->scratch[0]);
    clock_source sources[MOST_CLOCKS + 2];
    find_sources(leg, sources);
    for (size_t i = 1; i < size_of(leg); i++)
        fix_clock(zone, size_of(leg - 1), sources[i] & SOURCE_CLOCK, leg->values[i]);
    choose(leg - 1, zone);
}

static bool choose_end(struct zone_graph *graph, struct leg *leg, const struct zone_list *ends,
                       const struct timed_edge *edge)
{
    size_t size = size_of(leg);
    int64_t *best = departure(leg, edge, graph->scratch[0]), *zone = graph->scratch[1],
            *end = graph->scratch[2];
    bool found = ends == NULL;
    for (; ends != NULL; ends = ends->next) {
        if (zone_before_copies(ends->zone, size - 1, end, size, graph->automaton->identity) &&
            zone_intersect(departure(leg, edge, zone), end, size) &&
            (!found || zone[size - 1] > best[size - 1])) {
            zone_copy(best, zone, size);
            found = true;
        }
    }
    if (found)
        choose(leg, best);
    return found;
}

bool zone_graph_run(struct zone_graph *graph, const struct zone_node *node, const struct zone_list *ends,
                    const struct timed_edge *edge, struct counterexample *run)
{
    size_t count = 0;
    for (const struct zone_node *on = node; on != NULL; on = on->parent)
        count++;
    struct leg *legs = zone_graph_allocate(graph, count * sizeof *legs);
    for (size_t i = count; i-- > 0; node = node->parent)
        legs[i].node = node;
    for (size_t i = 0; i < count; i++)
        find_arrival(graph, &legs[i]);
    if (!choose_end(graph, &legs[count - 1], ends, edge))
        return false;
    for (size_t i = count; i-- > 1;)
        choose_before(graph, &legs[i]);
    struct zone_walk walk = zone_walk_start(graph, run);
    for (size_t i = 0; i < count; i++) {
        if (legs[i].node->edge != NULL)
            zone_walk_take(&walk, legs[i].node->edge);
        zone_walk_wait(&walk, legs[i].wait);
    }
    if (edge != NULL)
        zone_walk_take(&walk, edge);
    return true;
}
