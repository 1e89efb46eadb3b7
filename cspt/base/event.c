#include "cspt/base/event.h"

#include <glib.h>
#include <stdlib.h>

int event_compare(const void *first, const void *second)
{
    event_id a = *(const event_id *)first, b = *(const event_id *)second;
    return (a > b) - (a < b);
}

static struct event_set *empty_with_room(size_t room)
{
    struct event_set *set = g_malloc(sizeof *set + room * sizeof(event_id));
    set->count = 0;
    return set;
}

struct event_set *event_set_new(const event_id *items, size_t count)
{
    struct event_set *set = empty_with_room(count);
    for (size_t i = 0; i < count; i++)
        set->items[i] = items[i];
    qsort(set->items, count, sizeof(event_id), event_compare);
    for (size_t i = 0; i < count; i++)
        if (set->count == 0 || set->items[set->count - 1] != set->items[i])
            set->items[set->count++] = set->items[i];
    return set;
}

struct event_set *event_set_union(const struct event_set *first, const struct event_set *second)
{
    struct event_set *set = empty_with_room(first->count + second->count);
    size_t i = 0, j = 0;
    while (i < first->count || j < second->count) {
        bool from_first = j == second->count || (i < first->count && first->items[i] <= second->items[j]);
        event_id event = from_first ? first->items[i++] : second->items[j];
        j += j < second->count && second->items[j] == event;
        set->items[set->count++] = event;
    }
    return set;
}

static struct event_set *filter(const struct event_set *items, const struct event_set *by, bool members)
{
    struct event_set *set = empty_with_room(items->count);
    for (size_t i = 0; i < items->count; i++)
        if (event_set_has(by, items->items[i]) == members)
            set->items[set->count++] = items->items[i];
    return set;
}

struct event_set *event_set_intersection(const struct event_set *first, const struct event_set *second)
{
    return first->count <= second->count ? filter(first, second, true) : filter(second, first, true);
}

struct event_set *event_set_difference(const struct event_set *first, const struct event_set *second)
{
    return filter(first, second, false);
}

bool event_set_has(const struct event_set *set, event_id event)
{
    return bsearch(&event, set->items, set->count, sizeof event, event_compare) != NULL;
}

bool event_set_is_subset(const struct event_set *part, const struct event_set *whole)
{
    for (size_t i = 0; i < part->count; i++)
        if (!event_set_has(whole, part->items[i]))
            return false;
    return true;
}
