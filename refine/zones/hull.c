#include "refine/zones/hull.h"

#include "refine/store/hash.h"

/* A bound moves exactly for `most_zones` and SPARE_MOVES times, before it leaps; or PATIENCE_WITH_OTHERS
 * times as often, unless it feeds its own growth. */
enum { SPARE_MOVES = 4, PATIENCE_WITH_OTHERS = 16, LONGEST_CYCLE = 1000 };

struct hull {
    struct hull *next;
    uint64_t kind;
    struct zone_node *node;
    /* They are kept as they were set, since closing them would undo a leap. */
    struct hull_bound {
        int64_t first, now;
        size_t moves;
    } bounds[];
};

bool hulls_cover(struct zone_graph *graph, const struct place *place, const int64_t *needs)
{
    for (const struct hull *hull = place->hulls; hull != NULL; hull = hull->next) {
        graph->comparisons++;
        if (zone_includes(hull->node->zone, needs, place->size))
            return true;
    }
    return false;
}

/* Zones are joined only if they agree on which clocks have just been reset, and on which may be at their
 * deadlines. The hull of "x is due, and y is 0" and "x is small, and y up to 3" would have x due with y at 3.
 */
static uint64_t kind_of(const struct place *place, const int64_t *zone)
{
    uint64_t kind = 0;
    for (size_t i = 1; i < place->size; i++) {
        int64_t high = zone[i * place->size], deadline = place->uses[i].deadline;
        kind = hash_word(kind + (high == 0 ? 1 : deadline > 0 && high >= deadline ? 2 : 3));
    }
    return kind;
}

/* The next value from `value` on at which something may happen to the clock, or is about to. */
static int64_t threshold(const struct clock_use *use, int64_t value)
{
    int64_t best = NO_BOUND, options[] = {use->deadline, use->upper, use->lower};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i] >= value)
            best = MIN(best, options[i] > value ? options[i] - 1 : value);
    return best;
}

/* For a bound on clock i minus clock j that has moved too often: `value`, and as far again as it has come. */
static int64_t leap(const struct clock_use *use, size_t i, size_t j, int64_t first, int64_t value)
{
    if (value > MAX(use->lower, use->upper))
        return NO_BOUND;
    int64_t farther = value + (value - first);
    return MIN(farther, i == 0 ? 0 : j == 0 ? threshold(use, value) : NO_BOUND);
}

/* Flags the clocks that have come round to the place of `origin` without a reset. Only a bound on those can
 * feed its own growth. Any other follows what lies before it, and a leap there would add to the leaps before.
 */
static void find_circulating(struct zone_graph *graph, const struct zone_node *origin, bool *circulates)
{
    size_t size = origin->place->size, running = size - 1;
    clock_source clocks[MOST_CLOCKS + 1];
    memcpy(clocks, graph->automaton->identity, size);
    const struct zone_node *node = origin;
    for (size_t steps = 0; node->parent != NULL && running > 0 && steps < LONGEST_CYCLE; steps++) {
        graph->comparisons++;
        for (size_t i = 1; i < size && node->edge != NULL; i++) {
            running -= clocks[i] != 0 && (node->edge->sources[clocks[i]] & SOURCE_CLOCK) == 0;
            clocks[i] = node->edge->sources[clocks[i]] & SOURCE_CLOCK;
        }
        node = node->parent;
        if (node->place != origin->place)
            continue;
        for (size_t i = 1; i < size; i++)
            circulates[i] = clocks[i] != 0;
        return;
    }
}

/* Makes the hull's bounds include `zone`, and `zone` their closure. */
static void widen(struct zone_graph *graph, struct hull *hull, const struct zone_node *origin, int64_t *zone)
{
    const struct place *place = origin->place;
    size_t size = place->size, patience = graph->rules.most_zones + SPARE_MOVES;
    bool circulates[MOST_CLOCKS + 1] = {0}, has_looked = false;
    for (size_t entry = 0; entry < size * size; entry++) {
        struct hull_bound *bound = &hull->bounds[entry];
        size_t i = entry / size, j = entry % size;
        if (zone[entry] > bound->now && bound->moves++ >= patience) {
            if (!has_looked)
                find_circulating(graph, origin, circulates);
            has_looked = true;
            if (circulates[i] || circulates[j] || bound->moves > patience * PATIENCE_WITH_OTHERS)
                zone[entry] = leap(&place->uses[i], i, j, bound->first, zone[entry]);
        }
        zone[entry] = bound->now = MAX(bound->now, zone[entry]);
    }
    zone_close(zone, size);
}

static struct hull *hull_for(struct zone_graph *graph, struct place *place, const int64_t *zone)
{
    uint64_t kind = kind_of(place, zone);
    struct hull *hull = place->hulls;
    while (hull != NULL && hull->kind != kind)
        hull = hull->next;
    if (hull != NULL)
        return hull;
    size_t entries = place->size * place->size;
    hull = zone_graph_allocate(graph, sizeof *hull + entries * sizeof *hull->bounds);
    hull->kind = kind;
    for (size_t i = 0; i < entries; i++)
        hull->bounds[i] = (struct hull_bound){zone[i], zone[i], 0};
    return hull;
}

void hulls_join(struct zone_graph *graph, const struct zone_node *origin, int64_t *zone)
{
    struct place *place = origin->place;
    struct hull *hull = hull_for(graph, place, zone);
    struct zone_node node = {place, origin->parent, origin->edge, .delay = NO_DELAY}, *old = hull->node;
    graph->joined = true;
    widen(graph, hull, origin, zone);
    if (old != NULL && !old->expanded) {
        *old = node;
        zone_copy(old->zone, zone, place->size);
        return;
    }
    hull->node = zone_graph_add(graph, &node, zone);
    if (old != NULL) {
        zone_graph_retire(graph, old);
    } else {
        hull->next = place->hulls;
        place->hulls = hull;
    }
}
