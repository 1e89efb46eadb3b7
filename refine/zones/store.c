/* The zones of each place, of which none covers another as far as it has looked.
 *
 * Timers that drift against each other give a place thousands of zones, each with its own exact differences
 * between their clocks, and so none covering another. Beyond the first few, zones therefore go into buckets
 * by those differences. That may miss a covering, but only finitely often.
 *
 * With `most_zones`, those thousands become one zone instead: their convex hull, widened as in abstract
 * interpretation (Mine, PADO 2001). The hull forgets the phases between periodic timers, and widening stops
 * it from counting a long timer down in steps of a short one. */
#include "cspt/base/numbering.h"
#include "refine/store/hash.h"
#include "refine/zones/graph.h"

enum { LISTED_ZONES = 48, SPARE_MOVES = 4, PATIENCE_WITH_OTHERS = 16, LONGEST_CYCLE = 1000 };
#define LARGEST_ENTRY (4 * LARGEST_CONSTANT)

/* 0 if no two clocks within their bounds differ by an exact amount. */
static uint64_t exact_differences(const struct place *place, const int64_t *zone)
{
    size_t size = place->size;
    uint64_t hash = 0;
    bool bounded[size];
    for (size_t i = 0; i < size; i++) {
        bounded[i] = zone[i * size] <= place->uses[i].upper + 1;
        for (size_t j = 0; j < i && bounded[i]; j++) {
            if (bounded[j] && zone[i * size + j] == -zone[j * size + i]) {
                hash = hash_word(hash_word(hash + i * size + j) ^ (uint64_t)zone[i * size + j]) | 1;
                break;
            }
        }
    }
    return hash;
}

static struct zone_node **bucket_of(struct zone_graph *graph, const struct place *place, uint64_t differences)
{
    uint64_t key[] = {place->number, differences};
    uint32_t count = numbering_count(graph->buckets);
    timed_reserve(graph->automaton, &graph->bucket_lists, count + 1, sizeof *graph->bucket_lists);
    uint32_t number = numbering_add(graph->buckets, key, sizeof key);
    if (number == NUMBERING_NONE)
        timed_give_up(graph->automaton, NULL);
    if (number == count)
        graph->bucket_lists[number] = NULL;
    return &graph->bucket_lists[number];
}

static bool is_covered(struct zone_graph *graph, const struct zone_node *list, const int64_t *needs)
{
    for (; list != NULL; list = list->next) {
        graph->comparisons++;
        if (zone_includes(list->zone, needs, list->place->size))
            return true;
    }
    return false;
}

static void retire(struct zone_graph *graph, struct zone_node *node)
{
    node->covered = true;
    graph->reached.states--;
}

/* Returns how many it has taken off the list. */
static uint32_t retire_covered(struct zone_graph *graph, struct zone_node **list, const int64_t *zone)
{
    uint32_t count = 0;
    while (*list != NULL) {
        struct zone_node *node = *list;
        const struct place *place = node->place;
        if (graph->rules.keeps_all_states ? zone_includes(zone, node->zone, place->size)
                                          : zone_covers(zone, node->zone, place->size, place->uses)) {
            retire(graph, node);
            *list = node->next;
            count++;
        } else {
            list = &node->next;
        }
    }
    return count;
}

static struct zone_node *add_node(struct zone_graph *graph, const struct zone_node *origin,
                                  const int64_t *zone)
{
    size_t size = origin->place->size;
    bool overflows = false;
    for (size_t i = 0; i < size * size; i++)
        overflows |= zone[i] < -LARGEST_ENTRY || (zone[i] > LARGEST_ENTRY && zone[i] != NO_BOUND);
    if (overflows)
        timed_give_up(graph->automaton, "a clock has run for 2^58 units");
    struct zone_node *node = zone_graph_allocate(graph, sizeof *node + zone_bytes(size));
    *node = *origin;
    zone_copy(node->zone, zone, size);
    timed_reserve(graph->automaton, &graph->nodes, graph->node_count + 1, sizeof *graph->nodes);
    graph->reached.states++;
    graph->entries += size * size;
    return graph->nodes[graph->node_count++] = node;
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
static int64_t leap(const struct place *place, size_t i, size_t j, int64_t value)
{
    const struct clock_use *use = &place->uses[i];
    if (value > MAX(use->lower, use->upper))
        return NO_BOUND;
    int64_t farther = value + (value - place->bounds[i * place->size + j].first);
    return MIN(farther, i == 0 ? 0 : j == 0 ? threshold(use, value) : NO_BOUND);
}

/* Flags the clocks that have come round to the place of `origin` without a reset. Only a bound on those can
 * feed its own growth. Any other follows what lies before it, and a leap there would add to the leaps before. */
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

/* Makes `zone` include the hull. The bounds are kept as they were set, since closing them would undo a leap. */
static void widen(struct zone_graph *graph, const struct zone_node *origin, int64_t *zone)
{
    struct place *place = origin->place;
    size_t size = place->size, patience = graph->rules.most_zones + SPARE_MOVES;
    bool is_first = place->bounds == NULL, circulates[MOST_CLOCKS + 1] = {0};
    if (is_first)
        place->bounds = zone_graph_allocate(graph, size * size * sizeof *place->bounds);
    else
        find_circulating(graph, origin, circulates);
    for (size_t i = 0; i < size * size; i++) {
        struct hull_bound *bound = &place->bounds[i];
        bool feeds_itself = circulates[i / size] || circulates[i % size];
        if (is_first)
            *bound = (struct hull_bound){zone[i], zone[i], 0};
        else if (zone[i] > bound->now)
            bound->now = bound->moves++ < patience * (feeds_itself ? 1 : PATIENCE_WITH_OTHERS)
                             ? zone[i]
                             : leap(place, i / size, i % size, zone[i]);
        zone[i] = bound->now;
    }
    zone_close(zone, size);
}

static void join(struct zone_graph *graph, const struct zone_node *origin, int64_t *zone)
{
    struct place *place = origin->place;
    struct zone_node hull = {place, origin->parent, origin->edge, .delay = NO_DELAY};
    graph->joined = true;
    widen(graph, origin, zone);
    if (place->hull != NULL && !place->hull->expanded) {
        *place->hull = hull;
        zone_copy(place->hull->zone, zone, place->size);
        return;
    }
    if (place->hull != NULL)
        retire(graph, place->hull);
    place->hull = add_node(graph, &hull, zone);
}

void zone_graph_store(struct zone_graph *graph, const struct zone_node *origin, int64_t *zone)
{
    struct place *place = origin->place;
    const int64_t *needs = zone;
    if (!graph->rules.keeps_all_states && place->stored > 0) {
        zone_needs(graph->scratch[2], zone, place->size, place->uses);
        needs = graph->scratch[2];
    }
    if (is_covered(graph, place->first, needs) || is_covered(graph, place->hull, needs))
        return;
    if (graph->rules.keeps_all_states)
        zone_extrapolate(zone, place->size, place->uses);
    bool has_buckets = place->stored > LISTED_ZONES || place->listed == LISTED_ZONES;
    struct zone_node **bucket = has_buckets ? bucket_of(graph, place, exact_differences(place, zone)) : NULL;
    if (bucket != NULL && is_covered(graph, *bucket, needs))
        return;
    if (graph->rules.most_zones > 0 && place->stored >= graph->rules.most_zones) {
        join(graph, origin, zone);
        return;
    }
    place->listed -= retire_covered(graph, &place->first, zone);
    if (bucket != NULL)
        retire_covered(graph, bucket, zone);
    struct zone_node **list = place->listed < LISTED_ZONES ? &place->first : bucket;
    struct zone_node *node = add_node(graph, origin, zone);
    place->listed += list == &place->first;
    node->next = *list;
    *list = node;
    place->stored++;
    graph->most_stored = MAX(graph->most_stored, place->stored);
}
