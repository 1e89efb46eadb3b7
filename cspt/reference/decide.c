/* Deciding a property straight from its definition, by visiting every pair of a state of the implementation
 * and the subset that the specification can be in after the same trace. */
#include "cspt/reference/interpreter.h"

struct pair {
    const struct process *state;
    struct subset *subset; /* NULL if the property has no use for one */
};

struct decision {
    struct interpreter *interpreter;
    const struct assertion *assertion;
    size_t limit;
    GArray *pairs;
    GHashTable *seen;
};

static void visit(struct decision *decision, struct pair pair)
{
    if (g_hash_table_add(decision->seen, g_bytes_new(&pair, sizeof pair)))
        g_array_append_val(decision->pairs, pair);
}

static bool diverges(struct interpreter *interpreter, const struct process *state)
{
    return state_can(interpreter, state, EVENT_TAU) && subset_of(interpreter, state)->diverges;
}

static bool refines_here(struct decision *decision, struct pair pair, const struct event_set *initials)
{
    for (size_t i = 0; i < initials->count; i++)
        if (subset_after(decision->interpreter, pair.subset, initials->items[i])->states->len == 0)
            return false;
    enum semantic_model model = decision->assertion->model;
    if (model == MODEL_TRACES || event_set_has(initials, EVENT_TAU))
        return true;
    for (size_t i = 0; model_sees_revivals(model) && i < initials->count; i++)
        if (subset_after_refusal(decision->interpreter, pair.subset, initials, initials->items[i])
                ->states->len == 0)
            return false;
    return subset_can_offer_only(decision->interpreter, pair.subset, initials);
}

static bool is_deterministic_here(struct decision *decision, struct pair pair,
                                  const struct event_set *initials)
{
    for (size_t i = 0; !event_set_has(initials, EVENT_TAU) && i < pair.subset->states->len; i++) {
        g_autofree struct event_set *other =
            state_initials(decision->interpreter, pair.subset->states->pdata[i]);
        for (size_t j = 0; j < other->count; j++)
            if (other->items[j] != EVENT_TAU && !event_set_has(initials, other->items[j]))
                return false;
    }
    return true;
}

static enum verdict verdict_of(bool holds)
{
    return holds ? VERDICT_PASS : VERDICT_FAIL;
}

static enum verdict judge(struct decision *decision, struct pair pair)
{
    enum property property = decision->assertion->property;
    if (property == PROPERTY_TIMED_DEADLOCK_FREE || property == PROPERTY_TIMELOCK_FREE)
        return can_progress(decision->interpreter, pair.state, property, decision->limit);
    bool sees_divergence =
        property == PROPERTY_DIVERGENCE_FREE || model_sees_divergence(decision->assertion->model);
    if (sees_divergence && diverges(decision->interpreter, pair.state))
        return VERDICT_FAIL;
    g_autofree struct event_set *initials = state_initials(decision->interpreter, pair.state);
    if (property == PROPERTY_REFINEMENT)
        return verdict_of(refines_here(decision, pair, initials));
    if (property == PROPERTY_DETERMINISTIC)
        return verdict_of(is_deterministic_here(decision, pair, initials));
    return verdict_of(property != PROPERTY_DEADLOCK_FREE || initials->count > 0);
}

static enum verdict search(struct decision *decision)
{
    struct interpreter *interpreter = decision->interpreter;
    const struct assertion *assertion = decision->assertion;
    bool refinement = assertion->property == PROPERTY_REFINEMENT;
    struct pair start = {state_of(interpreter, assertion->implementation), NULL};
    if (refinement || assertion->property == PROPERTY_DETERMINISTIC)
        start.subset = subset_of(interpreter, refinement ? assertion->specification : start.state);
    visit(decision, start);
    for (size_t i = 0; i < decision->pairs->len; i++) {
        struct pair pair = g_array_index(decision->pairs, struct pair, i);
        if (refinement && model_sees_divergence(assertion->model) && pair.subset->diverges)
            continue;
        enum verdict verdict =
            i < decision->limit && !interpreter->failed ? judge(decision, pair) : VERDICT_UNKNOWN;
        if (verdict != VERDICT_PASS)
            return verdict;
        g_autoptr(GArray) steps = state_steps(interpreter, pair.state);
        for (size_t j = 0; j < steps->len; j++) {
            struct reference_step step = g_array_index(steps, struct reference_step, j);
            visit(decision, (struct pair){step.target,
                                          pair.subset == NULL
                                              ? NULL
                                              : subset_after_step(interpreter, pair.subset, assertion->model,
                                                                  pair.state, step.step.event)});
        }
    }
    return VERDICT_PASS;
}

static bool has_trace(struct interpreter *interpreter, const struct assertion *assertion)
{
    struct subset *subset = subset_of(interpreter, assertion->implementation);
    for (size_t i = 0; i < assertion->trace_length; i++) {
        if (assertion->model == MODEL_FAILURES_DIVERGENCES && subset->diverges)
            return false;
        for (size_t j = 0; assertion->model != MODEL_TRACES && j < subset->states->len; j++)
            if (!state_can(interpreter, subset->states->pdata[j], EVENT_TAU) &&
                !state_can(interpreter, subset->states->pdata[j], assertion->trace[i]))
                return false;
        subset = subset_after(interpreter, subset, assertion->trace[i]);
    }
    return subset->states->len > 0;
}

enum verdict reference_decide(struct script *script, const struct assertion *assertion, size_t state_limit,
                              struct diagnostics *diagnostics)
{
    struct interpreter *interpreter = interpreter_new(script, diagnostics);
    interpreter->subset_limit = state_limit;
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    enum verdict verdict = assertion->property == PROPERTY_HAS_TRACE
                               ? verdict_of(has_trace(interpreter, assertion))
                               : search(&(struct decision){interpreter, assertion, state_limit, pairs, seen});
    if (interpreter->failed)
        verdict = VERDICT_UNKNOWN;
    interpreter_free(interpreter);
    return verdict;
}
