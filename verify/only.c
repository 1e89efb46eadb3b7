#include "verify/only.h"

#include "cspt/machine/reachability.h"
#include "verify/entries.h"
#include "verify/safety.h"
#include "verify/zones/scope.h"
#include "verify/zones/strategy.h"

/* The searches for a component's own faults and timelocks may have as many states as these rounds have. */
enum { FAULT_ROUND = 1, TIME_ROUND = 2 };

static void time_goes_on(struct verifier *verifier, struct attempt *attempt)
{
    struct composition composition = {.search = {ORDERS_FOR_TRACES}, .flat = true};
    if (attempt_compose(verifier, attempt, composition) != GRAPH_COMPLETE)
        return;
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    bool goes_on = lts_always_reaches(attempt->product->graph.lts, NULL, tock, attempt->product->budget);
    if (budget_is_open(attempt->product->budget))
        attempt->check.verdict = goes_on ? VERDICT_PASS : VERDICT_FAIL;
}

static bool suits_zones(const struct verifier *verifier, const GPtrArray *scope)
{
    for (guint i = 0; i < scope->len; i++) {
        const struct entry *assumption = g_hash_table_lookup(verifier->monitored, scope->pdata[i]);
        if (zones_go_first(verifier, assumption != NULL ? assumption->claim->formula : NULL))
            return true;
    }
    return false;
}

static void keeps_side_condition(struct verifier *verifier, struct attempt *attempt)
{
    if (suits_zones(verifier, attempt->scope)) {
        struct zone_searcher *searcher = zone_searcher_new(verifier);
        struct zone_answer answer = zone_searcher_ask(
            searcher, (struct zone_task){attempt->goal, attempt->scope, .limit = attempt->limit}, NULL);
        zone_searcher_free(searcher);
        attempt->check.verdict = answer.result.verdict;
        zone_answer_clear(&answer);
    }
    if (attempt->check.verdict == VERDICT_UNKNOWN)
        (attempt->goal->kind == GOAL_TIMELOCK ? time_goes_on : safety_search)(verifier, attempt);
}

/* About the bounds or timelock. A failure is not replayed, and only says that there is no pass. */
static enum verdict ask_alone(struct verifier *verifier, const GPtrArray *scope, struct goal goal)
{
    size_t limit = round_limit(verifier, goal.kind == GOAL_TIMELOCK ? TIME_ROUND : FAULT_ROUND);
    struct attempt attempt = attempt_probe(verifier, "side condition alone", keeps_side_condition,
                                           (struct attempt){&goal, scope, .limit = limit});
    enum verdict verdict = attempt.check.verdict;
    attempt_clear(&attempt);
    return verdict;
}

/* Why a pass of the component under these assumptions is no evidence, or NULL. After a fault of its own it
 * does nothing more, and where time stops no deadline comes; so it breaks no claim there. */
static const char *doubt_about_pass(struct verifier *verifier, size_t index, const GPtrArray *assumptions)
{
    struct element *element = topology_element(verifier->topology, index);
    const struct event_set *all = verifier->system->faults;
    g_autofree struct event_set *faults = all != NULL ? event_set_intersection(all, element->alphabet) : NULL;
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_add(scope, element);
    for (guint i = 0; i < assumptions->len; i++)
        if (entry_can_restrict(assumptions->pdata[i]))
            g_ptr_array_add(scope, ((const struct entry *)assumptions->pdata[i])->element);
    enum verdict bounds = faults == NULL || faults->count == 0
                              ? VERDICT_PASS
                              : ask_alone(verifier, scope, (struct goal){GOAL_BOUNDS, .events = faults});
    if (bounds != VERDICT_PASS)
        return bounds == VERDICT_FAIL
                   ? "alone, the component can exceed a bound of its own, and the model says "
                     "nothing of what follows; an `assume` may rule that out"
                   : "the component is too large to show that it keeps to its own bounds";
    enum verdict time = ask_alone(verifier, scope, (struct goal){.kind = GOAL_TIMELOCK});
    return time == VERDICT_PASS ? NULL
           : time == VERDICT_FAIL
               ? "time can stop in the component under its assumptions, and what holds only because of that "
                 "is no evidence"
               : "the component is too large to show that it never stops time";
}

/* Why `local` is not the answer, or NULL. An assumption that is left out adds runs, which only a pass of a
 * universal claim survives. */
static const char *doubt_about(struct verifier *verifier, const struct entry *entry,
                               const GPtrArray *assumptions)
{
    enum verdict local = entry->result->local;
    if (local == VERDICT_UNKNOWN)
        return NULL;
    for (guint i = 0; i < assumptions->len; i++)
        if (!entry_can_restrict(assumptions->pdata[i]) &&
            !(local == VERDICT_PASS && entry->claim->formula->universal))
            return "the answer may depend on an assumption that has no exact specification process and "
                   "cannot "
                   "restrict a check";
    return local == VERDICT_PASS ? doubt_about_pass(verifier, entry->claim->owner_index, assumptions) : NULL;
}

static void conclude_guarantee(struct verifier *verifier, const struct entry *entry,
                               const GPtrArray *assumptions)
{
    struct result *result = entry->result;
    const char *doubt = doubt_about(verifier, entry, assumptions);
    result->has_local = result->is_alone = true;
    if (doubt != NULL)
        result_withdraw_local(result, g_strdup(doubt));
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < assumptions->len; i++)
        if (entry_can_restrict(assumptions->pdata[i]))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   ((const struct entry *)assumptions->pdata[i])->claim->name);
    if (names->len > 0)
        result_add_note(result, "This assumes %s, which the system may not keep.", names->str);
}

void only_conclude_alone(struct verifier *verifier)
{
    g_autoptr(GPtrArray) assumptions = entries_by_component(verifier, CLAIM_ASSUME);
    for (const struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++)
        if (entry->claim->role == CLAIM_GUARANTEE)
            conclude_guarantee(verifier, entry, assumptions->pdata[entry->claim->owner_index]);
        else
            entry->result->is_unasked = true;
    g_array_set_size(verifier->verification->side_conditions, 0);
}
