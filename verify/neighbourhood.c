#include "verify/neighbourhood.h"

#include "refine/compose/confine.h"
#include "refine/compose/receptive.h"
#include "verify/contracts.h"
#include "verify/safety.h"
#include "verify/shared.h"

/* A neighbourhood gets this fraction of a round's states. A close one spans so many shared events at most. */
enum { NEIGHBOURHOOD_FRACTION = 4, CLOSE_DISTANCE = 2 };
/* Where neighbourhoods prove nothing, as around a hub, a sweep soon gives up. */
enum { MOST_MISSES_IN_A_ROW = 4 };

/* A close neighbourhood is a small part of its groups, and worth trying before them. */
enum reach { REACH_CLOSE, REACH_ANY };

static bool lies_within(const struct element *monitor, const struct event_set *events)
{
    return monitor->alphabet->count > 0 && event_set_is_subset(monitor->alphabet, events);
}

/* Adds the monitors of the proved claims that speak only of the scope's events. */
static void add_proved_claims(const struct verifier *verifier, GPtrArray *scope)
{
    g_autofree struct event_set *events = topology_scope_events(scope);
    for (size_t i = 0; i < verifier->entry_count; i++) {
        const struct entry *entry = &verifier->entries[i];
        if (entry->traces_hold && entry_can_be_lemma(entry) && !entry_is_environment(entry) &&
            lies_within(entry->element, events))
            g_ptr_array_add(scope, entry->element);
    }
}

static bool has_only_buffers(const GPtrArray *scope)
{
    for (guint i = 0; i < scope->len; i++) {
        if (((const struct element *)scope->pdata[i])->kind != ELEMENT_BUFFER)
            return false;
    }
    return true;
}

/* Whether a buffer of the scope has several inputs from outside it. Those can arrive in any order, so a queue
 * then has exponentially many states. */
static bool has_open_buffer(const struct verifier *verifier, const GPtrArray *scope)
{
    g_autofree struct event_set *boundary = topology_boundary(verifier->topology, scope);
    for (guint i = 0; i < scope->len; i++) {
        const struct element *element = scope->pdata[i];
        g_autofree struct event_set *open =
            element->kind != ELEMENT_BUFFER
                ? NULL
                : event_set_intersection(boundary, verifier->architecture->components[element->index].inputs);
        if (open != NULL && open->count > 1)
            return true;
    }
    return false;
}

/* Such a neighbourhood seldom proves anything, and is not tried if its whole group is small. */
static bool is_worth_trying(struct verifier *verifier, const GPtrArray *scope, size_t limit)
{
    guint group = verifier->topology->group_of[((const struct element *)scope->pdata[0])->index];
    return !has_open_buffer(verifier, scope) || shared_survey_size(verifier, group, limit) == 0;
}

/* The obligation that proves the goal on a neighbourhood smaller than its groups, or NULL. */
static struct obligation *prove_around(struct verifier *verifier, const struct goal *goal, size_t limit,
                                       enum reach reach)
{
    g_autoptr(GPtrArray) groups = topology_around(verifier->topology, goal->events, UINT_MAX);
    for (unsigned distance = 0; budget_is_open(verifier->search.budget); distance += 1 + distance / 4) {
        g_autoptr(GPtrArray) scope = topology_around(verifier->topology, goal->events, distance);
        if (scope->len == groups->len ||
            (reach == REACH_CLOSE && (distance > CLOSE_DISTANCE || 2 * scope->len > groups->len)))
            break;
        if (reach == REACH_CLOSE && scope->len > 0 && !is_worth_trying(verifier, scope, limit))
            continue;
        add_proved_claims(verifier, scope);
        if (has_only_buffers(scope))
            continue;
        struct attempt attempt =
            attempt_probe(verifier, "traces", safety_search,
                          (struct attempt){goal, scope, .limit = limit / NEIGHBOURHOOD_FRACTION});
        /* A sender can bound what is too large without it. */
        bool widen = attempt.check.verdict == VERDICT_FAIL ||
                     (attempt.too_large && distance < (reach == REACH_CLOSE ? 1 : CLOSE_DISTANCE));
        struct obligation *obligation = attempt_obligation_if_passed(verifier, &attempt);
        if (!widen)
            return obligation;
    }
    return NULL;
}

/* The bounds are proved element by element. Returns whether all are. */
static bool prove_bounds(struct verifier *verifier, struct inquiry *inquiry, size_t limit, enum reach reach)
{
    const struct goal *goal = &inquiry->goal;
    const struct topology *topology = verifier->topology;
    for (size_t i = 0; i < verifier->architecture->component_count; i++) {
        g_autofree struct event_set *own =
            event_set_intersection(topology_element(topology, i)->alphabet, goal->events);
        struct goal part = {.kind = GOAL_BOUNDS, .events = own};
        if (own->count == 0)
            continue;
        struct obligation *obligation = prove_around(verifier, &part, limit, reach);
        if (obligation == NULL && reach == REACH_ANY && topology->groups->len > 1) {
            struct attempt attempt = attempt_probe(
                verifier, "traces", safety_search,
                (struct attempt){&part, topology->groups->pdata[topology->group_of[i]], .limit = limit});
            obligation = attempt_obligation_if_passed(verifier, &attempt);
        }
        if (!inquiry_rest_on(inquiry, obligation))
            return false;
    }
    return inquiry->obligations != NULL;
}

static bool prove(struct verifier *verifier, struct inquiry *inquiry, size_t limit, enum reach reach)
{
    const struct goal *goal = &inquiry->goal;
    bool proved =
        goal->kind == GOAL_BOUNDS
            ? prove_bounds(verifier, inquiry, limit, reach)
            : !goal->sees_others && inquiry_rest_on(inquiry, prove_around(verifier, goal, limit, reach));
    return inquiry_pass_if(inquiry, proved, METHOD_REDUCED);
}

void neighbourhood_prove_safety(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    prove(verifier, inquiry, limit, REACH_ANY);
}

/* Returns whether it proved any. */
static bool sweep_claims(struct verifier *verifier, size_t limit, bool forwards)
{
    size_t count = verifier->entry_count, misses = 0;
    bool proved = false;
    for (size_t i = 0; i < count && misses < MOST_MISSES_IN_A_ROW; i++) {
        struct entry *entry = &verifier->entries[forwards ? i : count - 1 - i];
        /* A guarantee that holds alone only waits for its assumptions. */
        if (entry->claim->owner != OWNER_COMPONENT || !entry_can_be_lemma(entry) || entry->traces_hold ||
            entry->local.obligation != NULL || entry->on_traces.verdict != VERDICT_UNKNOWN)
            continue;
        entry->traces_hold = prove(verifier, &entry->on_traces, limit, REACH_CLOSE);
        misses = entry->traces_hold ? 0 : misses + 1;
        proved |= entry->traces_hold;
        if (entry->traces_hold)
            contracts_derive(verifier);
    }
    return proved;
}

void neighbourhood_sweep(struct verifier *verifier, size_t limit)
{
    /* Passes alternate in direction, so that a chain of contracts settles at once whichever way it runs. */
    sweep_claims(verifier, limit, true);
    for (bool forwards = false; sweep_claims(verifier, limit, forwards);)
        forwards = !forwards;
    if (verifier->bounds.verdict == VERDICT_UNKNOWN)
        prove(verifier, &verifier->bounds, limit, REACH_CLOSE);
}

static bool is_known(const struct verifier *verifier, const struct element *element)
{
    const struct entry *entry = g_hash_table_lookup(verifier->monitored, element);
    return entry != NULL && !entry_is_environment(entry);
}

struct element *neighbourhood_reader_of(const struct verifier *verifier, struct element *element)
{
    const struct event_set *outputs =
        element->kind == ELEMENT_BUFFER ? verifier->architecture->components[element->index].outputs : NULL;
    struct holders holders = outputs != NULL && outputs->count > 0
                                 ? sharing_holders(&verifier->topology->sharing, outputs->items[0])
                                 : (struct holders){0};
    for (uint32_t i = 0; i < holders.count; i++) {
        if (topology_element(verifier->topology, holders.items[i])->kind == ELEMENT_COMPONENT)
            return topology_element(verifier->topology, holders.items[i]);
    }
    return element;
}

static struct part *confine_members(struct verifier *verifier, const struct attempt *attempt,
                                    const GPtrArray *members)
{
    g_autofree struct event_set *events = topology_scope_events(members);
    g_autofree struct event_set *kept = topology_boundary(verifier->topology, members);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < attempt->scope->len; i++) {
        if (is_known(verifier, attempt->scope->pdata[i]) && lies_within(attempt->scope->pdata[i], events))
            g_ptr_array_add(known, attempt->scope->pdata[i]);
    }
    return confine(&(struct confinement){members, known, attempt->goal->events, kept, attempt->limit},
                   verifier->search.budget);
}

/* The scope is a group and proved claims, and the goal's events are impossible. */
static void confined_parts_are_receptive(struct verifier *verifier, struct attempt *attempt)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_free);
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    const GPtrArray *scope = attempt->scope;
    for (guint i = 0; i < scope->len && !is_known(verifier, scope->pdata[i]); i++)
        g_ptr_array_add(readers, neighbourhood_reader_of(verifier, scope->pdata[i]));
    for (guint i = 0; i < readers->len; i++) {
        if (readers->pdata[i] != scope->pdata[i])
            continue;
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        for (guint k = 0; k < readers->len; k++) {
            if (readers->pdata[k] == scope->pdata[i])
                g_ptr_array_add(members, scope->pdata[k]);
        }
        struct part *part = confine_members(verifier, attempt, members);
        if (part == NULL)
            return;
        g_ptr_array_add(parts, part);
    }
    if (receptive_timelock_free(parts, verifier->search.budget))
        attempt_pass_by_receptiveness(attempt, parts);
}

struct obligation *neighbourhood_prove_time_goes_on(struct verifier *verifier, const GPtrArray *group,
                                                    const GPtrArray *lemmas, size_t limit)
{
    struct goal goal = {GOAL_TIMELOCK,
                        .events = verifier->bounds.verdict == VERDICT_PASS ? verifier->system->faults : NULL};
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_extend(scope, (GPtrArray *)group, NULL, NULL);
    add_proved_claims(verifier, scope);
    if (lemmas != NULL)
        g_ptr_array_extend(scope, (GPtrArray *)lemmas, NULL, NULL);
    struct attempt attempt =
        attempt_probe(verifier, "confined", confined_parts_are_receptive,
                      (struct attempt){&goal, scope, .limit = limit / NEIGHBOURHOOD_FRACTION});
    return attempt_obligation_if_passed(verifier, &attempt);
}
