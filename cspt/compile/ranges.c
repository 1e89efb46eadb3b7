#include "cspt/compile/ranges.h"

#include <glib.h>
#include <string.h>

static struct ranges *empty_with_room(size_t room)
{
    struct ranges *set = g_malloc(sizeof *set + room * sizeof(event_id));
    set->count = 0;
    return set;
}

static struct ranges *trimmed(struct ranges *set)
{
    return g_realloc(set, sizeof *set + set->count * sizeof(event_id));
}

/* `low` is at or above every bound so far. */
static void append(struct ranges *set, event_id low, event_id high)
{
    if (set->count > 0 && set->bounds[set->count - 1] == low)
        set->count--;
    else
        set->bounds[set->count++] = low;
    set->bounds[set->count++] = high;
}

struct ranges *ranges_between(event_id low, event_id high)
{
    struct ranges *set = empty_with_room(2);
    if (low < high)
        append(set, low, high);
    return set;
}

struct ranges *ranges_from_set(const struct event_set *events)
{
    struct ranges *set = empty_with_room(2 * events->count);
    for (size_t i = 0; i < events->count; i++)
        append(set, events->items[i], events->items[i] + 1);
    return trimmed(set);
}

struct ranges *ranges_from_events(const event_id *events, size_t count)
{
    g_autofree struct event_set *sorted = event_set_new(events, count);
    return ranges_from_set(sorted);
}

struct ranges *ranges_copy(const struct ranges *set)
{
    return g_memdup2(set, sizeof *set + set->count * sizeof(event_id));
}

struct ranges *ranges_combine(const struct ranges *first, enum ranges_operation operation,
                              const struct ranges *second)
{
    struct ranges *set = empty_with_room(first->count + second->count);
    size_t i = 0, j = 0;
    while (i < first->count || j < second->count) {
        bool from_first = j == second->count || (i < first->count && first->bounds[i] <= second->bounds[j]);
        event_id bound = from_first ? first->bounds[i++] : second->bounds[j];
        j += j < second->count && second->bounds[j] == bound;
        size_t inside = (operation >> (2 * (i % 2) + j % 2)) & 1;
        if (inside != set->count % 2)
            set->bounds[set->count++] = bound;
    }
    return trimmed(set);
}

void ranges_update(struct ranges **set, enum ranges_operation operation, const struct ranges *other)
{
    struct ranges *result = ranges_combine(*set, operation, other);
    g_free(*set);
    *set = result;
}

struct ranges *ranges_unite(struct ranges **sets, size_t count)
{
    if (count <= 1)
        return count == 1 ? sets[0] : empty_with_room(0);
    g_autofree struct ranges *left = ranges_unite(sets, count / 2);
    g_autofree struct ranges *right = ranges_unite(sets + count / 2, count - count / 2);
    return ranges_combine(left, RANGES_OR, right);
}

size_t ranges_bounds_up_to(const struct ranges *set, event_id event)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->bounds[middle] <= event)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ranges_equal(const struct ranges *first, const struct ranges *second)
{
    return first->count == second->count &&
           memcmp(first->bounds, second->bounds, first->count * sizeof(event_id)) == 0;
}
