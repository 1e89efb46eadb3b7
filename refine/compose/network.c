#include "refine/compose/network.h"

static void add_holders(const struct network *network, const struct event_set *events, GHashTable *met,
                        GPtrArray *scope)
{
    for (size_t i = 0; i < events->count; i++) {
        struct holders holders = sharing_holders(&network->sharing, events->items[i]);
        for (uint32_t k = 0; k < holders.count; k++) {
            struct element *element = network_element(network, holders.items[k]);
            if (g_hash_table_add(met, element))
                g_ptr_array_add(scope, element);
        }
    }
}

static int compare_places(const void *first, const void *second)
{
    size_t left = (*(struct element *const *)first)->index, right = (*(struct element *const *)second)->index;
    return (left > right) - (left < right);
}

GPtrArray *network_around(const struct network *network, const struct event_set *events, unsigned distance)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    GPtrArray *scope = g_ptr_array_new();
    add_holders(network, events, met, scope);
    for (guint next = 0; distance > 0 && next < scope->len; distance--) {
        for (guint end = scope->len; next < end; next++)
            add_holders(network, ((struct element *)scope->pdata[next])->alphabet, met, scope);
    }
    g_ptr_array_sort(scope, compare_places);
    return scope;
}

struct event_set *network_scope_events(const GPtrArray *scope)
{
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, scope->len + 1);
    for (guint i = 0; i < scope->len; i++)
        alphabets[i] = ((const struct element *)scope->pdata[i])->alphabet;
    return sharing_union(alphabets, scope->len);
}

static void find_groups(struct network *network)
{
    guint count = network->elements->len;
    for (guint i = 0; i < count; i++)
        network->group_of[i] = UINT32_MAX;
    for (guint i = 0; i < count; i++) {
        if (network->group_of[i] != UINT32_MAX)
            continue;
        GPtrArray *group = network_around(network, network_element(network, i)->alphabet, UINT_MAX);
        if (group->len == 0)
            g_ptr_array_add(group, network_element(network, i));
        for (guint k = 0; k < group->len; k++)
            network->group_of[((struct element *)group->pdata[k])->index] = network->groups->len;
        g_ptr_array_add(network->groups, group);
    }
}

struct network *network_new(GPtrArray *elements)
{
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, elements->len + 1);
    for (guint i = 0; i < elements->len; i++) {
        struct element *element = elements->pdata[i];
        element->index = i;
        alphabets[i] = element->alphabet;
    }
    struct network *network = g_new(struct network, 1);
    *network = (struct network){.elements = elements,
                                .sharing = sharing_new(alphabets, elements->len),
                                .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                                .group_of = g_new(uint32_t, elements->len + 1)};
    find_groups(network);
    return network;
}

void network_free(struct network *network)
{
    if (network == NULL)
        return;
    g_ptr_array_unref(network->groups);
    g_ptr_array_unref(network->elements);
    sharing_clear(&network->sharing);
    g_free(network->group_of);
    g_free(network);
}
