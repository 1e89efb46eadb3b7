/* Each component starts as a group of its own, and is searched with the events that it shares withheld. If
 * all the groups that hold such an event can offer it, they become one. Once that is so of no event, none can
 * be the first to happen, and so none ever does.
 *
 * A group that still lacks some input may offer what it never would with it, as a watchdog barks without its
 * heartbeat. So the outputs of the groups that lack none go first. */
#include "verify/zones/groups.h"

struct grouping {
    const struct verifier *verifier;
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
    return sharing_holders(&grouping->verifier->topology->sharing, event);
}

static void unite_holders(struct grouping *grouping, event_id event)
{
    struct holders holders = holders_of(grouping, event);
    for (uint32_t i = 1; i < holders.count; i++)
        unite(grouping, holders.items[0], holders.items[i]);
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
            unite(grouping, 0, i);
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
    const struct verifier *verifier = grouping->verifier;
    for (guint i = 0; i < grouping->count; i++) {
        if (grouping->leader[i] != i || grouping->offers[i] != NULL)
            continue;
        g_autoptr(GPtrArray) scope = scope_of(grouping, i);
        if (scope->len == grouping->count)
            return false;
        g_autofree struct event_set *shared = topology_boundary(verifier->topology, scope);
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

/* The leader of the group that outputs the event, or else of its first holder. */
static guint sender_of(const struct grouping *grouping, event_id event)
{
    struct holders holders = holders_of(grouping, event);
    for (uint32_t i = 0; i < holders.count; i++)
        if (event_set_has(grouping->verifier->architecture->components[holders.items[i]].outputs, event))
            return grouping->leader[holders.items[i]];
    return grouping->leader[holders.items[0]];
}

/* False if no event can cross. */
static bool unite_across(struct grouping *grouping)
{
    const struct event_set *events = grouping->verifier->events;
    g_autoptr(GArray) crossing = g_array_new(FALSE, FALSE, sizeof(event_id));
    g_autofree bool *lacks_input = g_new0(bool, grouping->count);
    for (size_t i = 0; i < events->count; i++) {
        if (!may_cross(grouping, events->items[i]))
            continue;
        g_array_append_val(crossing, events->items[i]);
        struct holders holders = holders_of(grouping, events->items[i]);
        guint sender = sender_of(grouping, events->items[i]);
        for (uint32_t k = 0; k < holders.count; k++)
            lacks_input[grouping->leader[holders.items[k]]] |= grouping->leader[holders.items[k]] != sender;
    }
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

GPtrArray *zone_groups_find(const struct verifier *verifier, struct zone_searcher *searcher, size_t limit,
                            bool *too_large)
{
    guint count = verifier->topology->elements->len;
    struct grouping grouping = {verifier, count, g_new(guint, count), g_new0(struct event_set *, count)};
    for (guint i = 0; i < count; i++)
        grouping.leader[i] = i;
    unite_assumptions(&grouping);
    bool searched = *too_large = false;
    do
        searched = search_groups(&grouping, searcher, limit, too_large);
    while (searched && unite_across(&grouping));
    GPtrArray *groups = searched ? g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref) : NULL;
    for (guint i = 0; i < count; i++) {
        if (searched && grouping.leader[i] == i)
            g_ptr_array_add(groups, scope_of(&grouping, i));
        g_free(grouping.offers[i]);
    }
    g_free(grouping.leader);
    g_free(grouping.offers);
    return groups;
}

GPtrArray *zone_groups_around(const struct verifier *verifier, const GPtrArray *groups,
                              const struct event_set *events)
{
    g_autoptr(GHashTable) inside = g_hash_table_new(NULL, NULL);
    for (guint i = groups->len; i-- > 0;) {
        const GPtrArray *group = groups->pdata[i];
        g_autofree struct event_set *own = topology_scope_events(group),
                                    *common = event_set_intersection(own, events);
        bool included = common->count > 0 || (i == 0 && g_hash_table_size(inside) == 0);
        for (guint k = 0; included && k < group->len; k++)
            g_hash_table_add(inside, group->pdata[k]);
    }
    GPtrArray *scope = g_ptr_array_new();
    for (guint i = 0; i < verifier->topology->elements->len; i++)
        if (g_hash_table_contains(inside, topology_element(verifier->topology, i)))
            g_ptr_array_add(scope, topology_element(verifier->topology, i));
    return scope;
}

struct timed_step {
    int64_t time;
    struct run_step step;
};

/* Returns how long the run takes. */
static int64_t add_timed_steps(GArray *steps, const struct counterexample *run)
{
    int64_t time = 0;
    for (guint i = 0; i < run->run->len; i++) {
        struct timed_step timed = {time, g_array_index(run->run, struct run_step, i)};
        if (timed.step.event == EVENT_TOCK)
            time += counterexample_wait(run, i);
        else
            g_array_append_val(steps, timed);
    }
    return time;
}

static int by_time(const void *first, const void *second)
{
    int64_t left = ((const struct timed_step *)first)->time,
            right = ((const struct timed_step *)second)->time;
    return (left > right) - (left < right);
}

/* Adds a run of the group that refutes `goal`. */
static bool add_run_of_group(const struct verifier *verifier, struct zone_searcher *searcher,
                             const GPtrArray *group, const struct goal *goal, size_t limit, GArray *steps)
{
    g_autofree struct event_set *shared = topology_boundary(verifier->topology, group);
    struct zone_task task = {goal, group, shared, limit};
    struct zone_answer answer = zone_searcher_ask(searcher, task, NULL);
    bool found = answer.result.verdict == VERDICT_FAIL &&
                 zone_task_confirm(verifier, task, answer.result.counterexample, &answer.result.replayed);
    if (found)
        add_timed_steps(steps, answer.result.counterexample);
    zone_answer_clear(&answer);
    return found;
}

struct counterexample *zone_groups_extend(const struct verifier *verifier, struct zone_searcher *searcher,
                                          const GPtrArray *groups, const GPtrArray *scope,
                                          const struct counterexample *run, size_t limit)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct timed_step));
    int64_t end = add_timed_steps(steps, run), time = 0;
    struct formula_pool *pool = verifier->claims->pool;
    /* AF[0,end-1] false breaks at the tock that reaches the end. */
    struct formula lasting = {FORMULA_EVENTUALLY, .all = true, .high = MAX(end, 1) - 1,
                              .right = formula_connect(pool, FORMULA_FALSE, NULL, NULL)};
    struct goal goal = {GOAL_TRACES, .formula = formula_new(pool, lasting)};
    for (guint i = 0; end > 0 && i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        if (!g_ptr_array_find((GPtrArray *)scope, group->pdata[0], NULL) &&
            !add_run_of_group(verifier, searcher, group, &goal, limit, steps))
            return NULL;
    }
    /* The sort is stable, and the other groups have no step at the very end. */
    g_array_sort(steps, by_time);
    struct counterexample *whole = counterexample_new(run->kind);
    for (guint i = 0; i <= steps->len; i++) {
        int64_t next = i < steps->len ? g_array_index(steps, struct timed_step, i).time : end;
        counterexample_add(whole, (struct run_step){EVENT_TOCK, EVENT_TOCK}, next - time);
        if (i < steps->len)
            counterexample_add(whole, g_array_index(steps, struct timed_step, i).step, 1);
        time = next;
    }
    counterexample_spell_out(whole);
    return whole;
}
