#include "refine/compose/sharing.h"

#include <glib.h>

struct sharing sharing_new(const struct event_set *const *alphabets, size_t count)
{
    event_id lowest = UINT32_MAX, highest = 0;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (alphabets[i]->count == 0)
            continue;
        lowest = MIN(lowest, alphabets[i]->items[0]);
        highest = MAX(highest, alphabets[i]->items[alphabets[i]->count - 1]);
        total += alphabets[i]->count;
    }
    struct sharing sharing = {.lowest = lowest, .range = total == 0 ? 0 : highest - lowest + 1};
    sharing.first = g_new0(uint32_t, sharing.range + 1);
    sharing.holders = g_new(uint32_t, total + 1);
    /* A counting sort: each entry is first the end of its event's holders, and is then counted down. */
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < alphabets[i]->count; k++)
            sharing.first[alphabets[i]->items[k] - lowest]++;
    }
    for (uint32_t index = 0; index < sharing.range; index++)
        sharing.first[index + 1] += sharing.first[index];
    for (size_t i = count; i-- > 0;) {
        for (size_t k = 0; k < alphabets[i]->count; k++)
            sharing.holders[--sharing.first[alphabets[i]->items[k] - lowest]] = i;
    }
    return sharing;
}

void sharing_clear(struct sharing *sharing)
{
    g_free(sharing->first);
    g_free(sharing->holders);
    *sharing = (struct sharing){0};
}

struct event_set *sharing_union(const struct event_set *const *sets, size_t count)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < count; i++) {
        if (sets[i] != NULL)
            g_array_append_vals(events, sets[i]->items, sets[i]->count);
    }
    return event_set_new((const event_id *)events->data, events->len);
}

void sharing_add_event(struct event_set **set, event_id event)
{
    g_autofree struct event_set *old = *set, *one = event_set_new(&event, 1);
    *set = event_set_union(old, one);
}
