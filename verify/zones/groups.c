/* Each component starts as a group of its own, and is searched with the events that it shares withheld. If
 * all the groups that hold such an event can offer it, they become one. Once that is so of no event, none can
 * be the first to happen, and so none ever does.
 *
 * A group that still lacks some input may offer what it never would with it, as a watchdog barks without its
 * heartbeat. So the outputs of the groups that lack none go first. */
#include "verify/zones/groups.h"

struct grouping {
    const struct verifier *verifier;
    struct zone_groups *groups;
    struct event_set **ignored; /* by element: for a listener, the events that it takes without moving */
    guint count;
    guint *leader;             /* by element: the first of its group */
    struct event_set **offers; /* by leader: what the group can do; NULL until it has been searched */
};

static void unite(struct grouping *grouping, guint first, guint second)
{
    guint kept = MIN(grouping->leader[first], grouping->leader[second]),
          gone = MAX(grouping->leader[first], grouping->leader[second]);
    if (kept == gone)
        return;
    g_clear_pointer(&grouping->offers[kept], g_free);
    g_clear_pointer(&grouping->offers[gone], g_free);
    for (guint i = gone; i < grouping->count; i++)
        if (grouping->leader[i] == gone)
            grouping->leader[i] = kept;
}

static struct holders holders_of(const struct grouping *grouping, event_id event)
{
    return sharing_holders(&grouping->groups->sharing, event);
}

static void unite_holders(struct grouping *grouping, event_id event)
{
    struct holders holders = holders_of(grouping, event);
    for (uint32_t i = 1; i < holders.count; i++)
        unite(grouping, holders.items[0], holders.items[i]);
}

/* A component that is no listener. */
static guint first_member(const struct grouping *grouping)
{
    guint index = 0;
    while (grouping->ignored[index] != NULL)
        index++;
    return index;
}

/* An assumption stays with all that it speaks of, and one that speaks only of time with the first component.
 */
static void unite_assumptions(struct grouping *grouping)
{
    for (guint i = grouping->verifier->architecture->component_count; i < grouping->count; i++) {
        const struct event_set *alphabet = topology_element(grouping->verifier->topology, i)->alphabet;
        for (size_t k = 0; k < alphabet->count; k++)
            unite_holders(grouping, alphabet->items[k]);
        if (grouping->leader[i] >= grouping->verifier->architecture->component_count)
            unite(grouping, first_member(grouping), i);
    }
}

static GPtrArray *scope_of(const struct grouping *grouping, guint leader)
{
    GPtrArray *scope = g_ptr_array_new();
    for (guint i = leader; i < grouping->count; i++)
        if (grouping->leader[i] == leader)
            g_ptr_array_add(scope, topology_element(grouping->verifier->topology, i));
    return scope;
}

static bool search_groups(struct grouping *grouping, struct zone_searcher *searcher, size_t limit,
                          bool *too_large)
{
    for (guint i = 0; i < grouping->count; i++) {
        if (grouping->leader[i] != i || grouping->offers[i] != NULL || grouping->ignored[i] != NULL)
            continue;
        g_autoptr(GPtrArray) scope = scope_of(grouping, i);
        if (scope->len + grouping->groups->listeners->len == grouping->count)
            return false;
        g_autofree struct event_set *shared = zone_groups_withheld(grouping->groups, scope);
        struct zone_answer answer = zone_searcher_ask(
            searcher, (struct zone_task){&(struct goal){.kind = GOAL_BOUNDS}, scope, shared, limit}, NULL);
        grouping->offers[i] = g_steal_pointer(&answer.enabled);
        *too_large = answer.too_large;
        zone_answer_clear(&answer);
        if (grouping->offers[i] == NULL)
            return false;
    }
    return true;
}

/* Whether it lies between groups that can all offer it. */
static bool may_cross(const struct grouping *grouping, event_id event)
{
    struct holders holders = holders_of(grouping, event);
    bool between = false;
    for (uint32_t i = 0; i < holders.count; i++) {
        guint leader = grouping->leader[holders.items[i]];
        between |= leader != grouping->leader[holders.items[0]];
        if (!event_set_has(grouping->offers[leader], event))
            return false;
    }
    return between;
}

static bool is_output_of(const struct verifier *verifier, size_t element, event_id event)
{
    const struct architecture *architecture = verifier->architecture;
    return element < architecture->component_count &&
           event_set_has(architecture->components[element].outputs, event);
}

/* The leader of the group that outputs the event, or else of its first holder. */
static guint sender_of(const struct grouping *grouping, event_id event)
{
    struct holders holders = holders_of(grouping, event);
    for (uint32_t i = 0; i < holders.count; i++)
        if (is_output_of(grouping->verifier, holders.items[i], event))
            return grouping->leader[holders.items[i]];
    return grouping->leader[holders.items[0]];
}

/* Flags the groups that can take the event from another. Returns whether any is new. */
static bool flag_receivers(const struct grouping *grouping, event_id event, bool *lacks_input)
{
    struct holders holders = holders_of(grouping, event);
    guint sender = sender_of(grouping, event);
    bool changed = false;
    for (uint32_t i = 0; i < holders.count; i++) {
        guint leader = grouping->leader[holders.items[i]];
        if (leader != sender && !lacks_input[leader] && event_set_has(grouping->offers[leader], event))
            changed = lacks_input[leader] = true;
    }
    return changed;
}

/* A group lacks input if an event can cross into it, or if it waits for one from a group that lacks input. */
static bool *find_lacking(const struct grouping *grouping, const GArray *crossing)
{
    const struct event_set *events = grouping->verifier->events;
    bool *lacks_input = g_new0(bool, grouping->count);
    for (guint i = 0; i < crossing->len; i++)
        flag_receivers(grouping, g_array_index(crossing, event_id, i), lacks_input);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < events->count; i++)
            if (holders_of(grouping, events->items[i]).count > 1 &&
                lacks_input[sender_of(grouping, events->items[i])])
                changed |= flag_receivers(grouping, events->items[i], lacks_input);
    }
    return lacks_input;
}

/* False if no event can cross. */
static bool unite_across(struct grouping *grouping)
{
    const struct event_set *events = grouping->verifier->events;
    g_autoptr(GArray) crossing = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < events->count; i++)
        if (may_cross(grouping, events->items[i]))
            g_array_append_val(crossing, events->items[i]);
    g_autofree bool *lacks_input = find_lacking(grouping, crossing);
    guint ready = 0;
    event_id *all = (event_id *)crossing->data;
    for (guint i = 0; i < crossing->len; i++)
        if (!lacks_input[sender_of(grouping, all[i])])
            all[ready++] = all[i];
    /* In a cycle, any event will do. */
    for (guint i = 0; i < MIN(MAX(ready, 1), crossing->len); i++)
        unite_holders(grouping, all[i]);
    return crossing->len > 0;
}

static bool is_sent(const struct verifier *verifier, event_id event)
{
    struct holders holders = sharing_holders(&verifier->topology->sharing, event);
    bool sent = false;
    for (uint32_t i = 0; i < holders.count; i++)
        sent |= is_output_of(verifier, holders.items[i], event);
    return sent;
}

static bool is_assumed_about(const struct verifier *verifier, const struct event_set *events)
{
    for (size_t i = 0; i < events->count; i++) {
        struct holders holders = sharing_holders(&verifier->topology->sharing, events->items[i]);
        if (holders.items[holders.count - 1] >= verifier->architecture->component_count)
            return true;
    }
    return false;
}

/* What it takes without moving, or NULL if it is no listener. */
static struct event_set *ignored_by(const struct verifier *verifier, struct zone_searcher *searcher,
                                    const struct component *component)
{
    if (component->outputs->count > 0 || is_assumed_about(verifier, component->alphabet))
        return NULL;
    g_autofree struct event_set *offered = NULL;
    struct event_set *ignored = zone_searcher_idle_events(searcher, component, &offered);
    bool listens = ignored != NULL && ignored->count > 0;
    for (size_t i = 0; listens && i < offered->count; i++)
        listens =
            event_set_has(component->alphabet, offered->items[i]) && is_sent(verifier, offered->items[i]);
    if (!listens)
        g_clear_pointer(&ignored, g_free);
    return ignored;
}

static void find_listeners(struct grouping *grouping, struct zone_searcher *searcher)
{
    const struct verifier *verifier = grouping->verifier;
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, grouping->count);
    g_autofree struct event_set *none = event_set_new(NULL, 0);
    for (guint i = 0; i < grouping->count; i++) {
        struct element *element = topology_element(verifier->topology, i);
        if (i < verifier->architecture->component_count)
            grouping->ignored[i] = ignored_by(verifier, searcher, &verifier->architecture->components[i]);
        if (grouping->ignored[i] != NULL)
            g_ptr_array_add(grouping->groups->listeners, element);
        alphabets[i] = grouping->ignored[i] != NULL ? none : element->alphabet;
    }
    grouping->groups->sharing = sharing_new(alphabets, grouping->count);
}

static bool stirs(const struct grouping *grouping, const struct event_set *offers)
{
    const GPtrArray *listeners = grouping->groups->listeners;
    for (guint i = 0; i < listeners->len; i++) {
        const struct element *listener = listeners->pdata[i];
        g_autofree struct event_set *heard = event_set_intersection(offers, listener->alphabet);
        if (!event_set_is_subset(heard, grouping->ignored[listener->index]))
            return true;
    }
    return false;
}

static void list_groups(const struct grouping *grouping)
{
    for (guint i = 0; i < grouping->count; i++) {
        if (grouping->leader[i] != i || grouping->ignored[i] != NULL)
            continue;
        GPtrArray *scope = scope_of(grouping, i);
        g_ptr_array_add(grouping->groups->scopes, scope);
        if (stirs(grouping, grouping->offers[i]))
            g_ptr_array_add(grouping->groups->stirring, scope);
    }
}

struct zone_groups *zone_groups_find(const struct verifier *verifier, struct zone_searcher *searcher,
                                     size_t limit, bool *too_large)
{
    guint count = verifier->topology->elements->len;
    struct zone_groups *groups = g_new(struct zone_groups, 1);
    *groups =
        (struct zone_groups){verifier, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                             g_ptr_array_new(), .stirring = g_ptr_array_new()};
    struct grouping grouping = {verifier,
                                groups,
                                g_new0(struct event_set *, count),
                                count,
                                g_new(guint, count),
                                g_new0(struct event_set *, count)};
    for (guint i = 0; i < count; i++)
        grouping.leader[i] = i;
    find_listeners(&grouping, searcher);
    unite_assumptions(&grouping);
    bool searched = *too_large = false;
    do
        searched = search_groups(&grouping, searcher, limit, too_large);
    while (searched && unite_across(&grouping));
    if (searched)
        list_groups(&grouping);
    else
        g_clear_pointer(&groups, zone_groups_free);
    for (guint i = 0; i < count; i++) {
        g_free(grouping.offers[i]);
        g_free(grouping.ignored[i]);
    }
    g_free(grouping.leader);
    g_free(grouping.offers);
    g_free(grouping.ignored);
    return groups;
}

void zone_groups_free(struct zone_groups *groups)
{
    g_ptr_array_unref(groups->scopes);
    g_ptr_array_unref(groups->listeners);
    g_ptr_array_unref(groups->stirring);
    sharing_clear(&groups->sharing);
    g_free(groups);
}

struct event_set *zone_groups_withheld(const struct zone_groups *groups, const GPtrArray *scope)
{
    g_autoptr(GHashTable) inside = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < scope->len; i++)
        g_hash_table_add(inside, scope->pdata[i]);
    struct event_set *events = topology_scope_events(scope);
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++) {
        struct holders holders = sharing_holders(&groups->sharing, events->items[i]);
        bool shared = false;
        for (uint32_t k = 0; k < holders.count; k++)
            shared |= !g_hash_table_contains(inside,
                                             topology_element(groups->verifier->topology, holders.items[k]));
        if (shared)
            events->items[count++] = events->items[i];
    }
    events->count = count;
    return events;
}

/* Of some scopes, in the topology's order. */
static GPtrArray *union_of(const struct zone_groups *groups, const GPtrArray *scopes)
{
    const GPtrArray *elements = groups->verifier->topology->elements;
    g_autoptr(GHashTable) inside = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < scopes->len; i++) {
        const GPtrArray *scope = scopes->pdata[i];
        for (guint k = 0; k < scope->len; k++)
            g_hash_table_add(inside, scope->pdata[k]);
    }
    GPtrArray *all = g_ptr_array_new();
    for (guint i = 0; i < elements->len; i++)
        if (g_hash_table_contains(inside, elements->pdata[i]))
            g_ptr_array_add(all, elements->pdata[i]);
    return all;
}

GPtrArray *zone_groups_around(const struct zone_groups *groups, const struct event_set *events)
{
    for (size_t i = 0; groups->stirring->len > 0 && i < events->count; i++)
        if (sharing_holders(&groups->sharing, events->items[i]).count == 0)
            return NULL;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = groups->scopes->len; i-- > 0;) {
        g_autofree struct event_set *own = topology_scope_events(groups->scopes->pdata[i]),
                                    *common = event_set_intersection(own, events);
        if (common->count > 0 || (i == 0 && chosen->len == 0))
            g_ptr_array_add(chosen, groups->scopes->pdata[i]);
    }
    return union_of(groups, chosen);
}

GPtrArray *zone_groups_stirred(const struct zone_groups *groups, const GPtrArray *other)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_copy(groups->stirring, NULL, NULL);
    g_ptr_array_add(chosen, groups->listeners);
    g_ptr_array_add(chosen, (void *)other);
    return union_of(groups, chosen);
}
