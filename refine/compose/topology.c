#include "refine/compose/topology.h"

static void add_holders(const struct topology *topology, const struct event_set *events, GHashTable *met,
                        GPtrArray *scope)
{
    for (size_t i = 0; i < events->count; i++) {
        struct holders holders = sharing_holders(&topology->sharing, events->items[i]);
        for (uint32_t k = 0; k < holders.count; k++) {
            struct element *element = topology_element(topology, holders.items[k]);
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

GPtrArray *topology_around(const struct topology *topology, const struct event_set *events, unsigned distance)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    GPtrArray *scope = g_ptr_array_new();
    add_holders(topology, events, met, scope);
    for (guint next = 0; distance > 0 && next < scope->len; distance--) {
        for (guint end = scope->len; next < end; next++)
            add_holders(topology, ((struct element *)scope->pdata[next])->alphabet, met, scope);
    }
    g_ptr_array_sort(scope, compare_places);
    return scope;
}

struct event_set *topology_scope_events(const GPtrArray *scope)
{
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, scope->len + 1);
    for (guint i = 0; i < scope->len; i++)
        alphabets[i] = ((const struct element *)scope->pdata[i])->alphabet;
    return sharing_union(alphabets, scope->len);
}

struct event_set *topology_unshared(const struct topology *topology, const struct element *element)
{
    struct event_set *own = event_set_new(element->alphabet->items, element->alphabet->count);
    own->count = 0;
    for (size_t i = 0; i < element->alphabet->count; i++) {
        if (sharing_holders(&topology->sharing, element->alphabet->items[i]).count == 1)
            own->items[own->count++] = element->alphabet->items[i];
    }
    return own;
}

struct event_set *topology_boundary(const struct topology *topology, const GPtrArray *scope)
{
    struct event_set *events = topology_scope_events(scope);
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++) {
        struct holders holders = sharing_holders(&topology->sharing, events->items[i]);
        bool outside = false;
        for (uint32_t k = 0; k < holders.count && !outside; k++)
            outside =
                !g_ptr_array_find((GPtrArray *)scope, topology_element(topology, holders.items[k]), NULL);
        if (outside)
            events->items[count++] = events->items[i];
    }
    events->count = count;
    return events;
}

static void find_groups(struct topology *topology)
{
    guint count = topology->elements->len;
    for (guint i = 0; i < count; i++)
        topology->group_of[i] = UINT32_MAX;
    for (guint i = 0; i < count; i++) {
        if (topology->group_of[i] != UINT32_MAX)
            continue;
        GPtrArray *group = topology_around(topology, topology_element(topology, i)->alphabet, UINT_MAX);
        if (group->len == 0)
            g_ptr_array_add(group, topology_element(topology, i));
        for (guint k = 0; k < group->len; k++)
            topology->group_of[((struct element *)group->pdata[k])->index] = topology->groups->len;
        g_ptr_array_add(topology->groups, group);
    }
}

struct topology *topology_new(GPtrArray *elements)
{
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, elements->len + 1);
    for (guint i = 0; i < elements->len; i++) {
        struct element *element = elements->pdata[i];
        element->index = i;
        alphabets[i] = element->alphabet;
    }
    struct topology *topology = g_new(struct topology, 1);
    *topology = (struct topology){.elements = elements,
                                  .sharing = sharing_new(alphabets, elements->len),
                                  .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                                  .group_of = g_new(uint32_t, elements->len + 1)};
    find_groups(topology);
    return topology;
}

void topology_free(struct topology *topology)
{
    if (topology == NULL)
        return;
    g_ptr_array_unref(topology->groups);
    g_ptr_array_unref(topology->elements);
    sharing_clear(&topology->sharing);
    g_free(topology->group_of);
    g_free(topology);
}
