#include "verify/attempt.h"

#include "verify/cache.h"
#include "verify/entries.h"
#include "verify/fingerprint.h"

static char *attempt_key(const struct verifier *verifier, const char *name, const struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    g_autofree struct event_set *own = topology_scope_events(attempt->scope);
    /* Without components, the events that no premise mentions are free, and not impossible. */
    bool open =
        attempt->scope->len == 0 || ((struct element *)attempt->scope->pdata[0])->kind == ELEMENT_MONITOR;
    g_autofree struct event_set *alphabet =
        sharing_union((const struct event_set *[]){own, open ? goal->events : NULL}, 2);
    GChecksum *sum = fingerprint_start(verifier, name);
    digest_number(sum, goal->kind);
    digest_number(sum, goal->sees_others);
    digest_number(sum, attempt->limit);
    digest_number(sum, verifier->can_end);
    fingerprint_scope(sum, verifier, attempt->scope, alphabet);
    fingerprint_events(sum, goal->events, alphabet);
    fingerprint_events(sum, attempt->context, alphabet);
    fingerprint_formula(sum, goal->formula, alphabet);
    for (size_t i = 0; goal->members != NULL && i < goal->members->member_count; i++)
        digest_number(sum, goal->members->members[i]);
    /* Unless all components may terminate, their fingerprints do not tell termination from idling. */
    if (goal->members != NULL && !verifier->can_end && members_can_end(verifier, goal->members))
        fingerprint_script(sum, verifier);
    return fingerprint_finish(sum);
}

static bool recall(struct verifier *verifier, const char *key, bool probing, struct attempt *attempt)
{
    bool reused = false;
    g_autoptr(GBytes) bytes = cache_find(verifier->cache, key, &reused);
    const struct check_summary *known =
        bytes != NULL && g_bytes_get_size(bytes) == sizeof *known ? g_bytes_get_data(bytes, NULL) : NULL;
    if (known == NULL || (known->verdict == VERDICT_FAIL && !probing))
        return false;
    attempt->check = *known;
    attempt->reused = reused;
    attempt->too_large = known->verdict == VERDICT_UNKNOWN;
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

static struct attempt carry_out(struct verifier *verifier, const char *name, attempt_function *function,
                                bool probing, struct attempt attempt)
{
    /* The answer to a query is more than a verdict. */
    g_autofree char *key = attempt.goal->kind == GOAL_DELAY ? NULL : attempt_key(verifier, name, &attempt);
    if (key != NULL && recall(verifier, key, probing, &attempt))
        return attempt;
    attempt.check.by = BY_REDUCTION;
    function(verifier, &attempt);
    enum verdict verdict = attempt.check.verdict;
    g_assert(!attempt.too_large || verdict == VERDICT_UNKNOWN);
    if (verdict != VERDICT_FAIL)
        g_clear_pointer(&attempt.product, product_free);
    bool lasting = attempt.too_large || (verdict == VERDICT_PASS && attempt.run == NULL) ||
                   (verdict == VERDICT_FAIL && probing);
    if (key != NULL && lasting && budget_is_open(verifier->budget) && !has_strayed(attempt.scope))
        cache_store(verifier->cache, key, &attempt.check, sizeof attempt.check);
    return attempt;
}

struct attempt attempt_make(struct verifier *verifier, const char *name, attempt_function *function,
                            struct attempt attempt)
{
    return carry_out(verifier, name, function, false, attempt);
}

struct attempt attempt_probe(struct verifier *verifier, const char *name, attempt_function *function,
                             struct attempt attempt)
{
    return carry_out(verifier, name, function, true, attempt);
}

void attempt_clear(struct attempt *attempt)
{
    g_free(attempt->reason);
    g_clear_pointer(&attempt->path, g_array_unref);
    product_free(attempt->product);
    *attempt = (struct attempt){0};
}

void attempt_note_graph(struct attempt *attempt, const struct state_graph *graph)
{
    attempt->too_large = graph->outcome == GRAPH_TOO_LARGE;
    attempt->check.states = graph->reached.states;
    attempt->check.transitions = graph->reached.transitions;
}

enum graph_outcome attempt_compose(struct verifier *verifier, struct attempt *attempt,
                                   struct composition composition)
{
    if (composition.scope == NULL)
        composition.scope = attempt->scope;
    composition.search.state_limit = attempt->limit;
    composition.search.threads = verifier->search.threads;
    product_free(attempt->product);
    attempt->product = compose(&composition, verifier->search.budget);
    attempt_note_graph(attempt, &attempt->product->graph);
    return attempt->product->graph.outcome;
}

void attempt_pass_by_receptiveness(struct attempt *attempt, const GPtrArray *parts)
{
    attempt->check = (struct check_summary){VERDICT_PASS, .by = BY_RECEPTIVENESS};
    for (guint i = 0; i < parts->len; i++) {
        const struct lts *lts = automaton_lts(((const struct part *)parts->pdata[i])->automaton);
        attempt->check.states += lts == NULL ? 0 : lts->state_count;
        attempt->check.transitions += lts == NULL ? 0 : lts_edge_count(lts);
    }
}

void attempt_take_run(struct attempt *attempt, struct run *run)
{
    attempt->run = run;
    if (run != NULL)
        return;
    attempt->check.verdict = VERDICT_UNKNOWN;
    g_free(attempt->reason);
    attempt->reason = g_strdup("a run was found, but could not be confirmed on the real system");
}

struct obligation *attempt_obligation(const struct verifier *verifier, const struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    struct obligation *obligation =
        verification_add_obligation(verifier->verification, goal->kind, attempt->check);
    obligation->claim = goal->entry != NULL ? goal->entry->claim : NULL;
    obligation->reused = attempt->reused;
    if (goal->kind == GOAL_BOUNDS)
        obligation->events = sharing_union(&goal->events, 1);
    for (guint i = 0; i < attempt->scope->len; i++) {
        const struct element *element = attempt->scope->pdata[i];
        const struct entry *assumed = g_hash_table_lookup(verifier->monitored, element);
        if (assumed != NULL)
            g_ptr_array_add(obligation->assuming, (void *)assumed->claim);
        else
            g_array_append_vals(obligation->components, &element->index, 1);
    }
    return obligation;
}

struct obligation *attempt_obligation_if_passed(const struct verifier *verifier, struct attempt *attempt)
{
    struct obligation *obligation =
        attempt->check.verdict == VERDICT_PASS ? attempt_obligation(verifier, attempt) : NULL;
    attempt_clear(attempt);
    return obligation;
}

static void add_obligation(struct inquiry *inquiry, struct obligation *obligation)
{
    g_assert(inquiry->verdict == VERDICT_UNKNOWN);
    if (inquiry->obligations == NULL)
        inquiry->obligations = g_ptr_array_new();
    g_ptr_array_add(inquiry->obligations, obligation);
}

void attempt_conclude(const struct verifier *verifier, struct attempt *attempt, struct inquiry *inquiry,
                      enum method method)
{
    g_assert(inquiry->obligations == NULL &&
             (attempt->check.verdict != VERDICT_FAIL || attempt->run != NULL));
    inquiry->method = method;
    inquiry->states = MAX(inquiry->states, attempt->check.states);
    if (attempt->check.verdict != VERDICT_UNKNOWN) {
        add_obligation(inquiry, attempt_obligation(verifier, attempt));
        inquiry->verdict = attempt->check.verdict;
        inquiry->run = attempt->run;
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

bool inquiry_rest_on(struct inquiry *inquiry, struct obligation *obligation)
{
    if (obligation == NULL)
        return false;
    g_assert(obligation->check.verdict == VERDICT_PASS);
    add_obligation(inquiry, obligation);
    return true;
}

bool inquiry_pass_if(struct inquiry *inquiry, bool enough, enum method method)
{
    g_assert(!enough || inquiry->obligations != NULL);
    if (enough) {
        inquiry->verdict = VERDICT_PASS;
        inquiry->method = method;
    } else {
        g_clear_pointer(&inquiry->obligations, g_ptr_array_unref);
    }
    return enough;
}

void inquiry_clear(struct inquiry *inquiry)
{
    g_free(inquiry->reason);
    g_clear_pointer(&inquiry->obligations, g_ptr_array_unref);
    *inquiry = (struct inquiry){0};
}
