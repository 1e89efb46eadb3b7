/* The zones of each place, of which none covers another as far as it has looked.
 *
 * Timers that drift against each other give a place thousands of zones, each with its own exact differences
 * between their clocks, and so none covering another. Beyond the first few, zones therefore go into buckets
 * by those differences. That may miss a covering, but only finitely often. */
#include "refine/zones/store.h"

#include "cspt/base/numbering.h"
#include "refine/store/hash.h"
#include "refine/zones/hull.h"

enum { LISTED_ZONES = 48 };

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

/* Returns how many it has taken off the list. */
static uint32_t retire_covered(struct zone_graph *graph, struct zone_node **list, const int64_t *zone)
{
    uint32_t count = 0;
    while (*list != NULL) {
        struct zone_node *node = *list;
        const struct place *place = node->place;
        if (graph->rules.keeps_all_states ? zone_includes(zone, node->zone, place->size)
                                          : zone_covers(zone, node->zone, place->size, place->uses)) {
            zone_graph_retire(graph, node);
            *list = node->next;
            count++;
        } else {
            list = &node->next;
        }
    }
    return count;
}

void zone_graph_store(struct zone_graph *graph, const struct zone_node *origin, int64_t *zone)
{
    struct place *place = origin->place;
    const int64_t *needs = zone;
    if (!graph->rules.keeps_all_states && place->stored > 0) {
        zone_needs(graph->scratch[2], zone, place->size, place->uses);
        needs = graph->scratch[2];
    }
    if (is_covered(graph, place->first, needs) || hulls_cover(graph, place, needs))
        return;
    if (graph->rules.keeps_all_states)
        zone_extrapolate(zone, place->size, place->uses);
    bool has_buckets = place->stored > LISTED_ZONES || place->listed == LISTED_ZONES;
    struct zone_node **bucket = has_buckets ? bucket_of(graph, place, exact_differences(place, zone)) : NULL;
    if (bucket != NULL && is_covered(graph, *bucket, needs))
        return;
    if (graph->rules.most_zones > 0 && place->stored >= graph->rules.most_zones) {
        hulls_join(graph, origin, zone);
        return;
    }
    place->listed -= retire_covered(graph, &place->first, zone);
    if (bucket != NULL)
        retire_covered(graph, bucket, zone);
    struct zone_node **list = bucket == NULL || place->listed < LISTED_ZONES ? &place->first : bucket;
    struct zone_node *node = zone_graph_add(graph, origin, zone);
    place->listed += list == &place->first;
    node->next = *list;
    *list = node;
    place->stored++;
    graph->most_stored = MAX(graph->most_stored, place->stored);
}
