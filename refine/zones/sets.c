/* A place whose list is the very list of space->all has all its states in the set, which spares most work. */
#include "refine/zones/sets.h"

zone_set zone_set_new(struct zone_space *space)
{
    zone_space_spend(space, space->graph->place_count / 8);
    return zone_graph_allocate(space->graph, space->graph->place_count * sizeof(struct zone_list *));
}

static size_t size_at(const struct zone_space *space, size_t place)
{
    return space->graph->places[place]->size;
}

/* A new list of what `outer` has beyond `inner`. */
static struct zone_list *difference(struct zone_space *space, const struct zone_list *outer,
                                    const struct zone_list *inner, size_t size)
{
    struct zone_list *rest = zone_list_copy(space, outer, size);
    for (; inner != NULL && rest != NULL; inner = inner->next)
        zone_list_subtract(space, &rest, inner->zone, size);
    return rest;
}

zone_set zone_set_not(struct zone_space *space, zone_set set)
{
    zone_set result = zone_set_new(space);
    for (size_t i = 0; i < space->graph->place_count; i++)
        if (set[i] != space->all[i])
            result[i] =
                set[i] == NULL ? space->all[i] : difference(space, space->all[i], set[i], size_at(space, i));
    return result;
}

zone_set zone_set_and(struct zone_space *space, zone_set first, zone_set second)
{
    zone_set result = zone_set_new(space);
    int64_t *both = space->graph->scratch[0];
    for (size_t i = 0; i < space->graph->place_count; i++) {
        size_t size = size_at(space, i);
        if (first[i] == space->all[i] || second[i] == space->all[i]) {
            result[i] = first[i] == space->all[i] ? second[i] : first[i];
            continue;
        }
        for (const struct zone_list *one = first[i]; one != NULL; one = one->next) {
            for (const struct zone_list *other = second[i]; other != NULL; other = other->next) {
                zone_space_spend(space, 1);
                if (zone_intersect(zone_copy(both, one->zone, size), other->zone, size))
                    zone_list_include(space, &result[i], both, size);
            }
        }
    }
    return result;
}

zone_set zone_set_or(struct zone_space *space, zone_set first, zone_set second)
{
    zone_set result = zone_set_new(space);
    for (size_t i = 0; i < space->graph->place_count; i++) {
        if (first[i] == NULL || second[i] == space->all[i]) {
            result[i] = second[i];
        } else if (second[i] == NULL || first[i] == space->all[i]) {
            result[i] = first[i];
        } else {
            result[i] = zone_list_copy(space, first[i], size_at(space, i));
            for (const struct zone_list *item = second[i]; item != NULL; item = item->next)
                zone_list_include(space, &result[i], item->zone, size_at(space, i));
        }
    }
    return result;
}

bool zone_set_includes(struct zone_space *space, zone_set outer, zone_set inner)
{
    zone_set beyond = zone_set_and(space, inner, zone_set_not(space, outer));
    for (size_t i = 0; i < space->graph->place_count; i++)
        if (beyond[i] != NULL)
            return false;
    return true;
}

bool zone_set_has(zone_set set, const struct place *place, const int64_t *values)
{
    for (const struct zone_list *item = set[place->number]; item != NULL; item = item->next)
        if (zone_has(item->zone, place->size, values))
            return true;
    return false;
}

static void free_last_clock(int64_t *zone, size_t size)
{
    for (size_t i = 0; i + 1 < size; i++) {
        zone[(size - 1) * size + i] = NO_BOUND;
        zone[i * size + size - 1] = zone[i * size];
    }
}

static zone_set with_spare_clock(struct zone_space *space, zone_set set, int64_t low, int64_t high,
                                 bool frees)
{
    zone_set result = zone_set_new(space);
    int64_t *zone = space->graph->scratch[0];
    for (size_t i = 0; i < space->graph->place_count; i++) {
        size_t size = size_at(space, i);
        result[i] = frees && set[i] == space->all[i] ? set[i] : NULL;
        for (const struct zone_list *item = result[i] != NULL ? NULL : set[i]; item != NULL;
             item = item->next) {
            if (!zone_constrain(zone_copy(zone, item->zone, size), size, 0, size - 1, -low) ||
                !zone_constrain(zone, size, size - 1, 0, high))
                continue;
            if (frees)
                free_last_clock(zone, size);
            zone_list_include(space, &result[i], zone, size);
        }
    }
    return result;
}

zone_set zone_set_within(struct zone_space *space, zone_set set, int64_t low, int64_t high)
{
    return with_spare_clock(space, set, low, high, false);
}

zone_set zone_set_at(struct zone_space *space, zone_set set, int64_t value)
{
    return with_spare_clock(space, set, value, value, true);
}

zone_set zone_set_before_events(struct zone_space *space, zone_set set, const struct event_set *events)
{
    zone_set result = zone_set_new(space);
    int64_t *before = space->graph->scratch[0];
    for (size_t i = 0; i < space->graph->place_count; i++) {
        bool whole = set[i] == space->all[i];
        for (const struct entering *entering = space->entering + space->first[i];
             entering < space->entering + space->first[i + 1]; entering++) {
            struct zone_list **list = &result[entering->source->number];
            if ((events != NULL && !event_set_has(events, entering->edge->event)) ||
                *list == space->all[entering->source->number])
                continue;
            for (const struct zone_list *item = set[i]; item != NULL; item = whole ? NULL : item->next) {
                if (whole && entering->edge->guard->count == 0)
                    *list = space->all[entering->source->number];
                else if (zone_before_edge(before, *entering, whole ? NULL : item->zone))
                    zone_list_include(space, list, before, entering->source->size);
            }
        }
    }
    return result;
}

zone_set zone_set_before_tock(struct zone_space *space, zone_set set)
{
    zone_set result = zone_set_new(space);
    int64_t *before = space->graph->scratch[0];
    for (size_t i = 0; i < space->graph->place_count; i++) {
        const struct place *place = space->graph->places[i];
        bool whole = set[i] == space->all[i];
        for (const struct zone_list *item = set[i]; item != NULL; item = whole ? NULL : item->next)
            for (size_t k = 0; k < place->delay_count; k++)
                if (zone_before_tock(before, place, k, whole ? NULL : item->zone))
                    zone_list_include(space, &result[i], before, place->size);
    }
    return result;
}
