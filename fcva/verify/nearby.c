#include "fcva/verify/nearby.h"

#include "fcva/verify/contracts.h"
#include "fcva/verify/safety.h"
#include "refine/compose/confine.h"
#include "refine/compose/receptive.h"

/* A neighbourhood gets this fraction of a round's states. A close one spans so many shared events at most. */
enum { NEIGHBOURHOOD_FRACTION = 4, CLOSE_DISTANCE = 2 };
/* Where neighbourhoods prove nothing, as around a hub, a sweep soon gives up. */
enum { MOST_MISSES_IN_A_ROW = 4 };

static bool lies_within(const struct element *monitor, const struct event_set *events)
{
    return monitor->alphabet->count > 0 && event_set_is_subset(monitor->alphabet, events);
}

/* Adds the monitors of the proved claims that speak only of the scope's events. */
static void add_proved_claims(const struct verification *verification, GPtrArray *scope)
{
    g_autofree struct event_set *events = ensemble_scope_events(scope);
    for (size_t i = 0; i < verification->entry_count; i++) {
        const struct entry *entry = &verification->entries[i];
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

/* Clears the attempt. NULL unless it passed. */
static json_t *obligation_if_passed(const struct verification *verification, struct attempt *attempt)
{
    json_t *obligation = attempt->verdict == VERDICT_PASS ? attempt_obligation(verification, attempt) : NULL;
    attempt_clear(attempt);
    return obligation;
}

/* The obligation that proves the question on a neighbourhood smaller than its groups, or NULL. */
static json_t *prove_around(struct verification *verification, const struct question *question, size_t limit,
                            enum reach reach)
{
    g_autoptr(GPtrArray) groups = ensemble_around(verification->ensemble, question->events, UINT_MAX);
    for (unsigned distance = 0; budget_is_open(verification->search.budget); distance += 1 + distance / 4) {
        g_autoptr(GPtrArray) scope = ensemble_around(verification->ensemble, question->events, distance);
        if (scope->len == groups->len ||
            (reach == REACH_CLOSE && (distance > CLOSE_DISTANCE || 2 * scope->len > groups->len)))
            break;
        add_proved_claims(verification, scope);
        if (has_only_buffers(scope))
            continue;
        struct attempt attempt = attempt_probe(verification, "traces", safety_search, question, scope,
                                               limit / NEIGHBOURHOOD_FRACTION);
        /* A sender can bound what is too large without it. */
        bool widen = attempt.verdict == VERDICT_FAIL ||
                     (attempt.too_large && distance < (reach == REACH_CLOSE ? 1 : CLOSE_DISTANCE));
        json_t *obligation = obligation_if_passed(verification, &attempt);
        if (!widen)
            return obligation;
    }
    return NULL;
}

/* The bounds are proved element by element. NULL unless all are. */
static json_t *prove_bounds(struct verification *verification, const struct question *question, size_t limit,
                            enum reach reach)
{
    const struct ensemble *ensemble = verification->ensemble;
    g_autoptr(json_t) obligations = json_array();
    for (size_t i = 0; i < verification->architecture->component_count; i++) {
        g_autofree struct event_set *own =
            event_set_intersection(ensemble_element(ensemble, i)->alphabet, question->events);
        struct question part = {.kind = QUESTION_BOUNDS, .events = own};
        if (own->count == 0)
            continue;
        json_t *obligation = prove_around(verification, &part, limit, reach);
        if (obligation == NULL && reach == REACH_ANY && ensemble->groups->len > 1) {
            struct attempt attempt = attempt_probe(verification, "traces", safety_search, &part,
                                                   ensemble->groups->pdata[ensemble->group_of[i]], limit);
            obligation = obligation_if_passed(verification, &attempt);
        }
        if (obligation == NULL)
            return NULL;
        json_array_append_new(obligations, obligation);
    }
    return json_array_size(obligations) == 0 ? NULL : g_steal_pointer(&obligations);
}

json_t *nearby_prove(struct verification *verification, const struct question *question, size_t limit,
                     enum reach reach)
{
    if (question->kind == QUESTION_BOUNDS)
        return prove_bounds(verification, question, limit, reach);
    json_t *obligation = question->sees_others ? NULL : prove_around(verification, question, limit, reach);
    return obligation == NULL ? NULL : json_pack("[o]", obligation);
}

static bool settle_closely(struct verification *verification, struct inquiry *inquiry, size_t limit)
{
    inquiry->obligations = nearby_prove(verification, &inquiry->question, limit, REACH_CLOSE);
    if (inquiry->obligations == NULL)
        return false;
    inquiry->verdict = VERDICT_PASS;
    inquiry->method = METHOD_REDUCED;
    return true;
}

/* Returns whether it proved any. */
static bool sweep_claims(struct verification *verification, size_t limit, bool forwards)
{
    size_t count = verification->entry_count, misses = 0;
    bool proved = false;
    for (size_t i = 0; i < count && misses < MOST_MISSES_IN_A_ROW; i++) {
        struct entry *entry = &verification->entries[forwards ? i : count - 1 - i];
        /* A guarantee that holds alone only waits for its assumptions. */
        if (entry->claim->owner != OWNER_COMPONENT || !entry_can_be_lemma(entry) || entry->traces_hold ||
            entry->local.obligation != NULL || entry->on_traces.verdict != VERDICT_UNKNOWN)
            continue;
        entry->traces_hold = settle_closely(verification, &entry->on_traces, limit);
        misses = entry->traces_hold ? 0 : misses + 1;
        proved |= entry->traces_hold;
        if (entry->traces_hold)
            contracts_derive(verification);
    }
    return proved;
}

void nearby_sweep(struct verification *verification, size_t limit)
{
    /* Passes alternate in direction, so that a chain of contracts settles at once whichever way it runs. */
    sweep_claims(verification, limit, true);
    for (bool forwards = false; sweep_claims(verification, limit, forwards);)
        forwards = !forwards;
    if (verification->bounds.verdict == VERDICT_UNKNOWN)
        settle_closely(verification, &verification->bounds, limit);
}

static bool is_known(const struct verification *verification, const struct element *element)
{
    const struct entry *entry = g_hash_table_lookup(verification->monitored, element);
    return entry != NULL && !entry_is_environment(entry);
}

/* The element that reads from a buffer, or else the element itself. */
static struct element *reader_of(const struct verification *verification, struct element *element)
{
    const struct event_set *outputs = element->kind == ELEMENT_BUFFER
                                          ? verification->architecture->components[element->index].outputs
                                          : NULL;
    struct holders holders = outputs != NULL && outputs->count > 0
                                 ? sharing_holders(&verification->ensemble->sharing, outputs->items[0])
                                 : (struct holders){0};
    for (uint32_t i = 0; i < holders.count; i++) {
        if (ensemble_element(verification->ensemble, holders.items[i])->kind == ELEMENT_COMPONENT)
            return ensemble_element(verification->ensemble, holders.items[i]);
    }
    return element;
}

static struct part *confine_members(struct verification *verification, const struct attempt *attempt,
                                    const GPtrArray *members)
{
    g_autofree struct event_set *events = ensemble_scope_events(members);
    g_autofree struct event_set *kept = ensemble_boundary(verification->ensemble, members);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < attempt->scope->len; i++) {
        if (is_known(verification, attempt->scope->pdata[i]) && lies_within(attempt->scope->pdata[i], events))
            g_ptr_array_add(known, attempt->scope->pdata[i]);
    }
    return confine(&(struct confinement){members, known, attempt->question->events, kept, attempt->limit},
                   verification->search.budget);
}

/* The scope is a group and proved claims, and the question's events are impossible. */
static void confined_parts_are_receptive(struct verification *verification, struct attempt *attempt)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_free);
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    const GPtrArray *scope = attempt->scope;
    for (guint i = 0; i < scope->len && !is_known(verification, scope->pdata[i]); i++)
        g_ptr_array_add(readers, reader_of(verification, scope->pdata[i]));
    for (guint i = 0; i < readers->len; i++) {
        if (readers->pdata[i] != scope->pdata[i])
            continue;
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        for (guint k = 0; k < readers->len; k++) {
            if (readers->pdata[k] == scope->pdata[i])
                g_ptr_array_add(members, scope->pdata[k]);
        }
        struct part *part = confine_members(verification, attempt, members);
        if (part == NULL)
            return;
        g_ptr_array_add(parts, part);
    }
    if (receptive_timelock_free(parts, verification->search.budget))
        attempt_pass_by_receptiveness(attempt, parts);
}

json_t *nearby_prove_time_goes_on(struct verification *verification, const GPtrArray *group, size_t limit)
{
    struct question question = {QUESTION_TIMELOCK, .events = verification->bounds.verdict == VERDICT_PASS
                                                                 ? verification->bound_events
                                                                 : NULL};
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_extend(scope, (GPtrArray *)group, NULL, NULL);
    add_proved_claims(verification, scope);
    struct attempt attempt = attempt_probe(verification, "confined", confined_parts_are_receptive, &question,
                                           scope, limit / NEIGHBOURHOOD_FRACTION);
    return obligation_if_passed(verification, &attempt);
}
