#include "fcva/verify/attempt.h"

#include "fcva/verify/cache.h"
#include "fcva/verify/fingerprint.h"
#include "fcva/verify/obligation.h"
#include "fcva/verify/whole.h"

static char *attempt_key(const struct verification *verification, const char *name,
                         const struct attempt *attempt)
{
    const struct question *question = attempt->question;
    g_autofree struct event_set *own = ensemble_scope_events(attempt->scope);
    /* Without components, the events that no premise mentions are free, and not impossible. */
    bool open =
        attempt->scope->len == 0 || ((struct element *)attempt->scope->pdata[0])->kind == ELEMENT_MONITOR;
    g_autofree struct event_set *alphabet =
        sharing_union((const struct event_set *[]){own, open ? question->events : NULL}, 2);
    GChecksum *sum = fingerprint_start(verification, name);
    fingerprint_number(sum, question->kind);
    fingerprint_number(sum, question->sees_others);
    fingerprint_number(sum, attempt->limit);
    fingerprint_number(sum, verification->can_end);
    fingerprint_scope(sum, verification, attempt->scope, alphabet);
    fingerprint_events(sum, question->events, alphabet);
    fingerprint_formula(sum, question->formula, alphabet);
    for (size_t i = 0; question->members != NULL && i < question->members->member_count; i++)
        fingerprint_number(sum, question->members->members[i]);
    /* Unless all components may terminate, their fingerprints do not tell termination from idling. */
    if (question->members != NULL && !verification->can_end && whole_members_can_end(verification, question))
        fingerprint_text(sum, verification->text_fingerprint);
    return fingerprint_finish(sum);
}

static json_t *summary(const struct attempt *attempt)
{
    return json_pack("{s:s, s:s, s:I, s:I}", "verdict", verdict_name(attempt->verdict), "by", attempt->by,
                     "states", (json_int_t)attempt->reached.states, "transitions",
                     (json_int_t)attempt->reached.transitions);
}

static bool recall(struct verification *verification, const char *key, bool probing, struct attempt *attempt)
{
    bool reused = false;
    g_autoptr(json_t) known = cache_find(verification->cache, key, &reused);
    bool failed = field_is(known, "verdict", "fail");
    if (known == NULL || (failed && !probing))
        return false;
    attempt->reused = reused;
    attempt->too_large = field_is(known, "verdict", "unknown");
    attempt->verdict = field_is(known, "verdict", "pass") ? VERDICT_PASS
                       : failed                           ? VERDICT_FAIL
                                                          : VERDICT_UNKNOWN;
    attempt->by = g_strdup(field_text(known, "by"));
    attempt->reached =
        (struct progress){field_number(known, "states"), field_number(known, "transitions"), 0};
    return true;
}

/* An event outside an alphabet is an error, which a run that reused the result would never meet. */
static bool has_strayed(const GPtrArray *scope)
{
    for (guint i = 0; i < scope->len; i++) {
        if (element_stray_event(scope->pdata[i]) != EVENT_TAU)
            return true;
    }
    return false;
}

static void carry_out(struct verification *verification, const char *name, attempt_function *function,
                      bool probing, struct attempt *attempt)
{
    /* The answer to a query is more than a verdict. */
    g_autofree char *key =
        attempt->question->kind == QUESTION_DELAY ? NULL : attempt_key(verification, name, attempt);
    if (key != NULL && recall(verification, key, probing, attempt))
        return;
    function(verification, attempt);
    if (attempt->by == NULL)
        attempt->by = g_strdup("reduction");
    if (attempt->verdict != VERDICT_FAIL)
        g_clear_pointer(&attempt->product, product_free);
    bool lasting = attempt->too_large || (attempt->verdict == VERDICT_PASS && attempt->run == NULL) ||
                   (attempt->verdict == VERDICT_FAIL && probing);
    if (key != NULL && lasting && budget_is_open(verification->budget) && !has_strayed(attempt->scope)) {
        g_autoptr(json_t) value = summary(attempt);
        cache_store(verification->cache, key, value);
    }
}

struct attempt attempt_make(struct verification *verification, const char *name, attempt_function *function,
                            const struct question *question, const GPtrArray *scope, size_t limit)
{
    struct attempt attempt = {.question = question, .scope = scope, .limit = limit};
    carry_out(verification, name, function, false, &attempt);
    return attempt;
}

struct attempt attempt_probe(struct verification *verification, const char *name, attempt_function *function,
                             const struct question *question, const GPtrArray *scope, size_t limit)
{
    struct attempt attempt = {.question = question, .scope = scope, .limit = limit};
    carry_out(verification, name, function, true, &attempt);
    return attempt;
}

void attempt_clear(struct attempt *attempt)
{
    g_free(attempt->by);
    g_free(attempt->reason);
    json_decref(attempt->run);
    g_clear_pointer(&attempt->path, g_array_unref);
    product_free(attempt->product);
    *attempt = (struct attempt){0};
}

enum graph_outcome attempt_compose(struct verification *verification, struct attempt *attempt,
                                   struct composition composition)
{
    if (composition.scope == NULL)
        composition.scope = attempt->scope;
    composition.search.state_limit = attempt->limit;
    composition.search.threads = verification->search.threads;
    product_free(attempt->product);
    struct product *product = attempt->product = compose(&composition, verification->search.budget);
    attempt->too_large = product->graph.outcome == GRAPH_TOO_LARGE;
    if (product->graph.lts != NULL)
        attempt->reached =
            (struct progress){product->graph.lts->state_count, lts_edge_count(product->graph.lts), 0};
    return product->graph.outcome;
}

void attempt_pass_by_receptiveness(struct attempt *attempt, const GPtrArray *parts)
{
    attempt->verdict = VERDICT_PASS;
    attempt->by = g_strdup("receptiveness");
    for (guint i = 0; i < parts->len; i++) {
        const struct lts *lts = automaton_lts(((const struct part *)parts->pdata[i])->automaton);
        attempt->reached.states += lts == NULL ? 0 : lts->state_count;
        attempt->reached.transitions += lts == NULL ? 0 : lts_edge_count(lts);
    }
}

void attempt_withdraw(struct attempt *attempt)
{
    attempt->verdict = VERDICT_UNKNOWN;
    g_free(attempt->reason);
    attempt->reason = g_strdup("a run was found, but could not be confirmed on the real system");
}

json_t *attempt_obligation(const struct verification *verification, const struct attempt *attempt)
{
    static const char *const kinds[] = {
        [QUESTION_TRACES] = "traces",     [QUESTION_BOUNDS] = "bounds",   [QUESTION_TIMELOCK] = "timelock",
        [QUESTION_DEADLOCK] = "deadlock", [QUESTION_FORMULA] = "formula", [QUESTION_DELAY] = "delay"};
    const struct question *question = attempt->question;
    g_autoptr(json_t) check = summary(attempt);
    json_t *obligation =
        obligation_new(verification, kinds[question->kind], question->entry, attempt->scope, check);
    json_object_set_new(obligation, "reused", json_boolean(attempt->reused));
    for (size_t i = 0; question->kind == QUESTION_BOUNDS && i < question->events->count; i++)
        field_append(obligation, "events",
                     text_value(script_event_name(verification->script, question->events->items[i])));
    return obligation;
}

void attempt_conclude(const struct verification *verification, struct attempt *attempt,
                      struct inquiry *inquiry, enum method method)
{
    inquiry->verdict = attempt->verdict;
    inquiry->method = method;
    inquiry->states = MAX(inquiry->states, attempt->reached.states);
    if (attempt->verdict != VERDICT_UNKNOWN) {
        inquiry->obligations = json_pack("[o]", attempt_obligation(verification, attempt));
        inquiry->run = g_steal_pointer(&attempt->run);
        inquiry->delay = attempt->delay;
    } else if (!attempt->too_large) {
        inquiry->reduced_spent |= method == METHOD_REDUCED;
        if (attempt->reason != NULL) {
            g_free(inquiry->reason);
            inquiry->reason = g_steal_pointer(&attempt->reason);
        }
    }
    attempt_clear(attempt);
}
