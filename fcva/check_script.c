#include "fcva/check_script.h"

#include "fcva/output/describe.h"
#include "fcva/output/fields.h"
#include "refine/assertion.h"

struct decision check_script_assertion(struct script *script, size_t index,
                                       const struct search_options *options, struct diagnostics *diagnostics)
{
    const struct assertion *assertion = script_assertion(script, index);
    bool evaluated = script_evaluate_assertion(script, index, diagnostics);
    if (evaluated && assertion->property == PROPERTY_FORMULA)
        return decide_assertion(script, assertion, options, diagnostics);
    struct decision decision = decision_new();
    struct search_options searching = *options;
    searching.patience = SEARCH_USUAL_PATIENCE;
    if (evaluated)
        decision.result = check_assertion(script, assertion, &searching, diagnostics);
    else
        decision.result.reason = g_strdup(budget_is_open(options->budget) ? "it could not be evaluated"
                                                                          : budget_reason(options->budget));
    if (decision.result.counterexample != NULL && model_sees_all_refusals(assertion->model))
        g_ptr_array_add(
            decision.notes,
            g_strdup("In this model, the specification must also have refused whatever the process "
                     "refused before each event of the trace."));
    return decision;
}

static void append_sentences(json_t *object, const char *key, const GPtrArray *sentences)
{
    for (size_t i = 0; sentences != NULL && i < sentences->len; i++)
        field_append(object, key, text_value(sentences->pdata[i]));
}

json_t *check_describe(const struct model *model, const char *name, const struct decision *decision,
                       bool negated)
{
    const struct check_result *result = &decision->result;
    enum verdict verdict = result->verdict;
    if (negated && verdict != VERDICT_UNKNOWN)
        verdict = verdict == VERDICT_PASS ? VERDICT_FAIL : VERDICT_PASS;
    json_t *described =
        json_pack("{s:o, s:s, s:I, s:I, s:I}", "name", text_value(name), "verdict", verdict_name(verdict),
                  "states", (json_int_t)result->reached.states, "transitions",
                  (json_int_t)result->reached.transitions, "depth", (json_int_t)result->reached.depth);
    if (verdict == VERDICT_UNKNOWN && result->reason != NULL)
        json_object_set_new(described, "reason", text_value(result->reason));
    if (result->by_zones)
        json_object_set_new(described, "by", json_string("zones"));
    for (size_t i = 0; result->rank_states != NULL && i < result->rank_states->len; i++)
        field_append(described, "rank_states",
                     json_integer((json_int_t)g_array_index(result->rank_states, uint64_t, i)));
    if (decision->vacuous && !negated)
        json_object_set_new(described, "vacuous", json_true());
    if (negated && verdict == VERDICT_FAIL)
        field_append(described, "notes", json_string("What follows 'not' holds."));
    append_sentences(described, "notes", decision->notes);
    if (result->counterexample != NULL) {
        json_t *run = describe_counterexample(model, result->counterexample, result->replayed);
        append_sentences(run, "explanation", decision->explanation);
        json_object_set_new(described, result->verdict == VERDICT_FAIL ? "counterexample" : "witness", run);
    }
    return described;
}
