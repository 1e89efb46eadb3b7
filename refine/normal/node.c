#include "refine/normal/node.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STACK_BYTES = 1024 };

/* Lists are a count followed by that many items. */
static bool all_marked(const uint32_t *list, const bool *marks)
{
    for (uint32_t i = 1; i <= list[0]; i++)
        if (!marks[list[i]])
            return false;
    return true;
}

static int compare_lists(const void *first, const void *second)
{
    const uint32_t *one = *(const uint32_t *const *)first, *other = *(const uint32_t *const *)second;
    for (uint32_t i = 0; i <= one[0]; i++)
        if (one[i] != other[i])
            return one[i] < other[i] ? -1 : 1;
    return 0;
}

static int compare_first_items(const void *first, const void *second)
{
    const uint32_t *one = *(const uint32_t *const *)first, *other = *(const uint32_t *const *)second;
    return one[1] != other[1] ? (one[1] < other[1] ? -1 : 1) : compare_lists(first, second);
}

static bool list_is_within(const uint32_t *part, const uint32_t *whole)
{
    uint32_t found = 0;
    for (uint32_t i = 1; i <= whole[0] && found < part[0] && whole[i] <= part[found + 1]; i++)
        found += whole[i] == part[found + 1];
    return found == part[0];
}

/* Moves the minimal ones of `*count` lists to the front. False once the budget has ended. */
static bool keep_minimal(const uint32_t **lists, size_t *count, struct budget *budget)
{
    size_t kept = 0, smaller = 0;
    const uint32_t *previous = NULL;
    if (*count > 1)
        qsort(lists, *count, sizeof *lists, compare_lists);
    for (size_t i = 0; i < *count; i++) {
        const uint32_t *list = lists[i];
        bool covered = previous != NULL && compare_lists(&previous, &list) == 0;
        if (previous != NULL && previous[0] < list[0])
            smaller = kept;
        previous = list;
        for (size_t other = 0; other < smaller && !covered; other++)
            covered = list_is_within(lists[other], list);
        if (!covered)
            lists[kept++] = list;
        if (i % 1024 == 1023 && !budget_is_open(budget))
            return false;
    }
    *count = kept;
    return true;
}

static void add_event(struct normal_node *node, event_id event)
{
    node->slots[node_slot(node, event)].event = event;
}

/* `data[0]` stays 0, as the end of the lists of every event that begins none. */
static void add_acceptances(struct normal_node *node, uint32_t *data, const uint32_t **lists, size_t count)
{
    size_t length = 0;
    if (count > 1)
        qsort(lists, count, sizeof *lists, compare_first_items);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || lists[i][1] != lists[i - 1][1])
            node->slots[node_slot(node, lists[i][1])].acceptances = ++length;
        data[length++] = lists[i][0];
        for (uint32_t item = 1; item <= lists[i][0]; item++)
            data[length++] = node_slot(node, lists[i][item]);
    }
}

/* `events` is a list too. */
static struct normal_node *lay_out(const uint32_t *events, const uint32_t **lists, size_t count,
                                   struct arena *arena, struct budget *budget)
{
    bool may_refuse_all = count > 0 && lists[0][0] == 0;
    size_t slot_count = (size_t)1 << g_bit_storage(events[0] + events[0] / 2 + 1), length = 1;
    for (size_t i = 0; i < count && !may_refuse_all; i++)
        length += 2 + lists[i][0];
    size_t bytes =
        sizeof(struct normal_node) + slot_count * sizeof(struct node_edge) + length * sizeof(uint32_t);
    struct normal_node *node =
        arena_allocate(arena, budget, MAX(slot_count, length) < UINT32_MAX ? bytes : SIZE_MAX / 2);
    if (node == NULL)
        return NULL;
    uint32_t *data = (void *)(node->slots + slot_count);
    *node = (struct normal_node){.mask = slot_count - 1, .may_refuse_all = may_refuse_all, .data = data};
    for (size_t slot = 0; slot < slot_count; slot++)
        node->slots[slot] = (struct node_edge){NODE_NO_EVENT, NODE_NONE, 0};
    add_event(node, EVENT_TAU);
    for (uint32_t i = 1; i <= events[0]; i++)
        add_event(node, events[i]);
    if (!may_refuse_all)
        add_acceptances(node, data, lists, count);
    return node;
}

struct normal_node *node_new(const struct moves *moves, const struct offers *offers, struct arena *arena,
                             struct budget *budget)
{
    size_t count = offers == NULL ? 1 : offers->count;
    size_t bytes = count * sizeof(uint32_t *) + (1 + moves->count) * sizeof(uint32_t);
    const uint32_t **lists = bytes <= MOST_STACK_BYTES ? g_alloca(bytes) : budget_allocate(budget, 1, bytes);
    if (lists == NULL)
        return NULL;
    uint32_t *events = (void *)(lists + count);
    events[0] = 0;
    for (size_t i = 0; i < moves->count; i++)
        if (i == 0 || moves->events[i] != moves->events[i - 1])
            events[++events[0]] = moves->events[i];
    const uint32_t *list = offers == NULL ? events : offers->lists;
    for (size_t i = 0; i < count; i++, list += 1 + list[0])
        lists[i] = list;
    struct normal_node *node =
        keep_minimal(lists, &count, budget) ? lay_out(events, lists, count, arena, budget) : NULL;
    if (bytes > MOST_STACK_BYTES)
        budget_release(lists);
    return node;
}

bool node_accepts(const struct normal_node *node, const uint32_t *slots, size_t count, bool *marks)
{
    bool accepted = node->may_refuse_all;
    for (size_t i = 0; i < count; i++)
        marks[slots[i]] = true;
    for (size_t i = 0; i < count && !accepted; i++)
        for (const uint32_t *list = node->data + node->slots[slots[i]].acceptances; list[0] != 0 && !accepted;
             list += 1 + list[0])
            accepted = all_marked(list, marks);
    for (size_t i = 0; i < count; i++)
        marks[slots[i]] = false;
    return accepted;
}

static int compare_sets(const void *first, const void *second)
{
    const struct event_set *one = *(struct event_set *const *)first,
                           *other = *(struct event_set *const *)second;
    if (one->count != other->count)
        return one->count < other->count ? -1 : 1;
    for (size_t i = 0; i < one->count; i++)
        if (one->items[i] != other->items[i])
            return one->items[i] < other->items[i] ? -1 : 1;
    return 0;
}

void node_acceptances(const struct normal_node *node, GPtrArray *sets)
{
    if (node->may_refuse_all)
        g_ptr_array_add(sets, event_set_new(NULL, 0));
    for (size_t slot = 0; slot <= node->mask; slot++) {
        for (const uint32_t *list = node->data + node->slots[slot].acceptances; list[0] != 0;
             list += 1 + list[0]) {
            g_autofree event_id *events = g_new(event_id, list[0]);
            for (uint32_t i = 0; i < list[0]; i++)
                events[i] = node->slots[list[1 + i]].event;
            g_ptr_array_add(sets, event_set_new(events, list[0]));
        }
    }
    g_ptr_array_sort(sets, compare_sets);
}
