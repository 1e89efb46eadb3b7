#include "fcva/verify/results.h"

#include <inttypes.h>

#include "cctl2cspt/decide.h"
#include "fcva/output/describe.h"
#include "fcva/verify/assembly.h"
#include "fcva/verify/contracts.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/obligation.h"

static const char *const method_names[] = {"compositional", "reduced-system", "whole-system"};

/* What has been shown of a claim, before the side conditions have their say. */
struct conclusion {
    enum verdict verdict;
    enum method method;
    const struct inquiry *inquiry; /* that it comes from, or NULL */
    json_t *proof;
};

static json_t *proof_new(const char *rule, const char *text)
{
    return json_pack("{s:s, s:s, s:[], s:[], s:[]}", "rule", rule, "text", text, "obligations", "claims",
                     "side_conditions");
}

static void rest_on(struct verification *verification, json_t *proof, json_t *obligation)
{
    obligation_record(verification, obligation);
    field_append(proof, "obligations", json_incref(json_object_get(obligation, "id")));
    FOR_ITEMS (name, obligation, "assuming") {
        bool listed = false;
        FOR_ITEMS (other, proof, "claims")
            listed |= json_equal(name, other);
        if (!listed)
            field_append(proof, "claims", json_incref(name));
    }
}

static json_t *proof_of_inquiry(struct verification *verification, const struct inquiry *inquiry)
{
    enum question_kind kind = inquiry->question.kind;
    bool whole = inquiry->method == METHOD_WHOLE;
    json_t *proof = NULL;
    if (inquiry->verdict == VERDICT_FAIL)
        proof = proof_new("counterexample", "A run of the assembled system shows the failure.");
    else if (whole)
        proof = proof_new("system", "The product of all components was explored.");
    else if (kind == QUESTION_TIMELOCK)
        proof = proof_new("groups",
                          "Time can go on in each group of connected components, and so in all together.");
    else if (kind == QUESTION_DEADLOCK)
        proof =
            proof_new("groups", "The components named can always go on, and the others do not stop time.");
    else
        proof = proof_new("system", "The components that matter were minimised and composed.");
    for (size_t i = 0; i < json_array_size(inquiry->obligations); i++)
        rest_on(verification, proof, json_array_get(inquiry->obligations, i));
    if (kind == QUESTION_DEADLOCK && !whole && verification->timelock.verdict == VERDICT_PASS)
        field_append(proof, "side_conditions", json_string("timelock-free"));
    return proof;
}

static struct conclusion from_inquiry(struct verification *verification, const struct inquiry *inquiry)
{
    return (struct conclusion){
        inquiry->verdict, verification->composing ? inquiry->method : METHOD_WHOLE, inquiry,
        inquiry->verdict == VERDICT_UNKNOWN ? NULL : proof_of_inquiry(verification, inquiry)};
}

static struct conclusion from_component(struct verification *verification, const struct entry *entry)
{
    json_t *proof = NULL;
    if (entry->circular)
        proof = proof_new("circular",
                          "The component keeps to it for one step longer than its assumptions hold, "
                          "and those follow from guarantees; so by induction neither is ever broken.");
    else if (entry->local.uses->len > 0)
        proof = proof_new("assume-guarantee",
                          "It holds of the component under assumptions that hold in the system.");
    else
        proof =
            proof_new("projection", "It holds of the component alone, and so on every run of the system.");
    rest_on(verification, proof, entry->circular ? entry->local.strict_obligation : entry->local.obligation);
    return (struct conclusion){VERDICT_PASS, METHOD_COMPOSITIONAL, NULL, proof};
}

static struct conclusion from_premises(struct verification *verification, const struct entry *entry)
{
    struct conclusion conclusion = {
        VERDICT_PASS, METHOD_COMPOSITIONAL, NULL,
        proof_new("contracts", "Every trace that breaks it breaks a claim that is proved or assumed.")};
    rest_on(verification, conclusion.proof, entry->implication);
    for (guint i = 0; i < entry->premises->len; i++) {
        const struct entry *premise = entry->premises->pdata[i];
        if (!premise->derived)
            conclusion.method = MAX(conclusion.method, premise->on_traces.method);
    }
    return conclusion;
}

/* Whether the traces have the last word. A monitor may demand more than its formula, and then a run that
 * breaks it counts only if the direct checker has no answer and the run breaks the formula as well. */
static bool traces_decide(const struct verification *verification, const struct entry *entry)
{
    if (entry->fragment != FRAGMENT_SUFFICIENT)
        return entry->fragment == FRAGMENT_EXACT;
    if (entry->on_traces.verdict == VERDICT_UNKNOWN || entry->on_meaning.verdict != VERDICT_UNKNOWN)
        return entry->on_traces.verdict == VERDICT_UNKNOWN;
    struct counterexample *found = describe_read_counterexample(verification->script, entry->on_traces.run);
    bool refutes =
        found != NULL && trace_refutes(entry->claim->formula, found->run, verification->search.budget);
    g_clear_pointer(&found, counterexample_free);
    return refutes;
}

static struct conclusion conclude_formula(struct verification *verification, const struct entry *entry)
{
    if (entry->traces_hold) {
        struct conclusion conclusion = !entry->derived ? from_inquiry(verification, &entry->on_traces)
                                       : entry->premises != NULL ? from_premises(verification, entry)
                                                                 : from_component(verification, entry);
        json_object_set_new(conclusion.proof, "traces", json_true());
        return conclusion;
    }
    if (!entry->local.by_traces && contracts_carry_over(entry))
        return from_component(verification, entry);
    if (entry->crowds_monitor && entry->on_meaning.verdict != VERDICT_UNKNOWN)
        return from_inquiry(verification, &entry->on_meaning);
    return from_inquiry(verification,
                        traces_decide(verification, entry) ? &entry->on_traces : &entry->on_meaning);
}

static struct conclusion conclude(struct verification *verification, const struct entry *entry)
{
    if (entry_is_about_bounds(entry))
        return from_inquiry(verification, &verification->bounds);
    if (entry->claim->kind == CLAIM_TIMELOCK_FREE)
        return from_inquiry(verification, &verification->timelock);
    if (entry->claim->kind == CLAIM_FORMULA)
        return conclude_formula(verification, entry);
    return from_inquiry(verification, &entry->on_meaning);
}

static char *why_undecided(const struct verification *verification, const struct inquiry *inquiry)
{
    const char *limit = budget_reason(verification->search.budget);
    if (limit == NULL && inquiry->reason != NULL)
        return g_strdup(inquiry->reason);
    if (limit == NULL)
        limit = budget_is_open(verification->budget) ? "the system is too large"
                                                     : budget_reason(verification->budget);
    return inquiry->states == 0 ? g_strdup(limit)
                                : g_strdup_printf("%s, after %" PRIu64 " states", limit, inquiry->states);
}

/* Why a side condition keeps a result from being a pass, or NULL. */
static char *unmet(const struct verification *verification, const struct inquiry *condition)
{
    bool bounds = condition == &verification->bounds;
    if (condition->verdict == VERDICT_PASS)
        return NULL;
    if (condition->verdict == VERDICT_FAIL)
        return g_strdup(
            bounds ? "a queue can overflow or a variable leave its range, and the model says nothing of "
                     "what follows (see bounds-respected)"
                   : "time can stop in the system, and what holds only because of that is no evidence "
                     "(see timelock-free)");
    g_autofree char *why = why_undecided(verification, condition);
    return g_strdup_printf("the side condition %s is not established: %s",
                           bounds ? "bounds-respected" : "timelock-free", why);
}

static bool is_about_progress(const struct claim *claim)
{
    return claim->kind == CLAIM_DEADLOCK_FREE || claim->kind == CLAIM_TIMELOCK_FREE;
}

/* An assumption that the checks left out and that might change this verdict, or NULL. Leaving one out adds
 * runs, which only a pass of a universal claim survives; progress may lie on just the finite runs that it
 * rules out. */
static const struct entry *missed_assumption(const struct verification *verification,
                                             const struct entry *entry, enum verdict verdict)
{
    const struct claim *claim = entry->claim;
    if (verdict != VERDICT_PASS)
        return verification->unusable_assumption;
    if (is_about_progress(claim))
        return verification->unusable_restriction;
    bool universal = entry_is_about_bounds(entry) || (claim->formula != NULL && claim->formula->universal);
    return universal ? NULL : verification->unusable_assumption;
}

/* Why the conclusion is not the verdict, or NULL. */
static char *objection(const struct verification *verification, const struct entry *entry,
                       const struct conclusion *conclusion)
{
    char *reason = NULL;
    if (conclusion->verdict != VERDICT_FAIL && !entry_is_about_bounds(entry)) {
        reason = unmet(verification, &verification->bounds);
        if (reason == NULL && !is_about_progress(entry->claim))
            reason = unmet(verification, &verification->timelock);
    }
    if (reason == NULL && conclusion->verdict == VERDICT_UNKNOWN)
        reason = why_undecided(verification, conclusion->inquiry);
    const struct entry *missed = missed_assumption(verification, entry, conclusion->verdict);
    if (reason == NULL && missed != NULL)
        reason =
            g_strdup_printf("without the assumption %s the answer is '%s', but that assumption has no exact "
                            "specification process and cannot restrict a check",
                            missed->claim->name, verdict_name(conclusion->verdict));
    return reason;
}

static char *owner_name(const struct verification *verification, const struct claim *claim)
{
    const struct architecture *architecture = verification->architecture;
    if (claim->owner == OWNER_SYSTEM)
        return g_strdup("system");
    return claim->owner == OWNER_SUBSYSTEM
               ? g_strdup(architecture->subsystems[claim->owner_index].name.full)
               : model_component_name(verification->model,
                                      architecture->components[claim->owner_index].name.full);
}

static json_t *describe_process(const struct verification *verification, const struct entry *entry)
{
    const struct translation *translation = entry->translation;
    json_t *process = json_pack("{s:s, s:s, s:s, s:b, s:b, s:b}", "specification", translation->specification,
                                "monitor", translation->monitor, "lenient", translation->lenient, "exact",
                                entry->fragment == FRAGMENT_EXACT, "broken_at_start",
                                translation->broken_at_start, "sees_others", entry->sees_others);
    if (entry->claim->owner != OWNER_COMPONENT)
        json_object_set_new(
            process, "alphabet",
            describe_events(&(struct model){.script = verification->script}, entry->alphabet));
    return process;
}

static json_t *describe_claim(const struct verification *verification, const struct entry *entry)
{
    const struct claim *claim = entry->claim;
    json_t *result =
        json_pack("{s:o, s:s, s:o, s:o, s:o}", "name", text_value(claim->name), "kind",
                  claim_role_name(claim->role), "owner", text_value_take(owner_name(verification, claim)),
                  "formula", text_value(claim->written), "place", describe_place(claim->span));
    if (claim->description != NULL)
        json_object_set_new(result, "text", text_value(claim->description));
    if (claim->expansion != NULL)
        json_object_set_new(result, "expansion", text_value(claim->expansion));
    if (claim->formula != NULL)
        json_object_set_new(result, "universal", json_boolean(claim->formula->universal));
    if (entry->translation != NULL && verification->generated != NULL)
        json_object_set_new(result, "process", describe_process(verification, entry));
    return result;
}

/* The sums over the proof's obligations, or else how far the search got. */
static void describe_effort(const struct verification *verification, json_t *result,
                            const struct conclusion *conclusion)
{
    json_int_t states = 0, transitions = 0;
    bool reused = field_has(conclusion->proof, "obligations");
    FOR_ITEMS (id, conclusion->proof, "obligations") {
        const json_t *obligation = field_item(verification->report, "obligations", json_integer_value(id));
        states += field_number(obligation, "states");
        transitions += field_number(obligation, "transitions");
        reused &= field_has(obligation, "reused");
    }
    if (conclusion->proof == NULL)
        states = (json_int_t)conclusion->inquiry->states;
    json_object_update_new(result,
                           json_pack("{s:s, s:I, s:I, s:b}", "method", method_names[conclusion->method],
                                     "states", states, "transitions", transitions, "reused", reused));
}

static void describe_answer(const struct verification *verification, const struct entry *entry,
                            const struct conclusion *conclusion)
{
    const struct inquiry *inquiry = conclusion->inquiry;
    if (inquiry != NULL && inquiry->run != NULL)
        json_object_set(entry->result, conclusion->verdict == VERDICT_FAIL ? "counterexample" : "witness",
                        inquiry->run);
    if (entry->claim->role != CLAIM_QUERY || inquiry == NULL)
        return;
    if (inquiry->run == NULL) {
        json_object_set_new(entry->result, "vacuous", json_true());
        result_add_note(entry->result,
                        g_strdup("Its trigger never occurs, so there is no delay to measure."));
    }
    bool infinite = inquiry->delay == DELAY_INFINITE;
    json_object_set_new(entry->result, "value",
                        infinite ? json_string("inf") : json_integer((json_int_t)inquiry->delay));
    json_object_set_new(entry->result, "value_text",
                        infinite
                            ? json_string("inf")
                            : text_value_take(model_time_text(verification->model, (int64_t)inquiry->delay)));
}

static void conclude_entry(struct verification *verification, struct entry *entry)
{
    json_t *result = entry->result;
    struct conclusion conclusion = conclude(verification, entry);
    char *reason = objection(verification, entry, &conclusion);
    json_object_set_new(result, "verdict",
                        json_string(verdict_name(reason != NULL ? VERDICT_UNKNOWN : conclusion.verdict)));
    describe_effort(verification, result, &conclusion);
    if (reason != NULL)
        json_object_set_new(result, "reason", text_value_take(reason));
    else
        describe_answer(verification, entry, &conclusion);

    if (conclusion.verdict == VERDICT_PASS && !entry_is_about_bounds(entry)) {
        if (entry->claim->formula != NULL || entry->claim->role == CLAIM_QUERY)
            field_append(conclusion.proof, "side_conditions", json_string("timelock-free"));
        if (verification->bound_events != NULL)
            field_append(conclusion.proof, "side_conditions", json_string("bounds-respected"));
    }
    if (conclusion.proof == NULL || (conclusion.verdict == VERDICT_FAIL && field_has(result, "reason"))) {
        json_decref(conclusion.proof);
        conclusion.proof = proof_new("none", "Nothing has been shown.");
    }
    json_object_set_new(result, "proof", conclusion.proof);
}

static void add_assumptions_condition(struct verification *verification)
{
    g_autoptr(json_t) failed = json_array(), open = json_array();
    for (size_t i = 0; i < verification->entry_count; i++) {
        const struct entry *entry = &verification->entries[i];
        if (entry->claim->role == CLAIM_ASSUME && !entry_is_environment(entry) &&
            !field_is(entry->result, "verdict", "pass"))
            json_array_append(field_is(entry->result, "verdict", "fail") ? failed : open,
                              json_object_get(entry->result, "name"));
    }
    enum verdict holds = json_array_size(failed) > 0 ? VERDICT_FAIL
                         : json_array_size(open) > 0 ? VERDICT_UNKNOWN
                                                     : VERDICT_PASS;
    g_autofree char *names = texts_joined(holds == VERDICT_FAIL ? failed : open, ", ");
    assembly_add_condition(
        verification, "assumptions-discharged", holds,
        holds == VERDICT_PASS
            ? g_strdup("Every assumption of a component holds in the system.")
            : g_strdup_printf("%s in the system: %s. No guarantee rests on an assumption that can be broken.",
                              holds == VERDICT_FAIL ? "False" : "Not established", names));
}

static void add_inquiry_condition(struct verification *verification, const struct inquiry *inquiry,
                                  const char *name, const char *holding, const char *broken)
{
    enum verdict holds = inquiry->verdict;
    char *detail = holds == VERDICT_UNKNOWN ? why_undecided(verification, inquiry)
                                            : g_strdup(holds == VERDICT_PASS ? holding : broken);
    json_t *condition = assembly_add_condition(verification, name, holds, detail);
    if (holds != VERDICT_UNKNOWN)
        json_object_set_new(condition, "proof", proof_of_inquiry(verification, inquiry));
    if (holds == VERDICT_FAIL)
        json_object_set(condition, "counterexample", inquiry->run);
}

void results_conclude(struct verification *verification)
{
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        json_t *result = describe_claim(verification, entry);
        json_object_update_new(result, entry->result);
        entry->result = result;
        field_append(verification->report, "results", json_incref(result));
        if (!entry_is_environment(entry)) {
            conclude_entry(verification, entry);
            continue;
        }
        json_object_set_new(result, "verdict", json_string("assumed"));
        json_object_set_new(result, "proof",
                            proof_new("assumed", "It is about the environment, and is trusted."));
        if (entry->element == NULL)
            result_add_note(result,
                            g_strdup("It has no exact specification process, so no check makes use of it."));
    }
    assembly_add_condition(
        verification, "alphabets-respected", verification->ensemble != NULL ? VERDICT_PASS : VERDICT_UNKNOWN,
        g_strdup("Each contract mentions only its component's events, and no component offered "
                 "any other in the states that were explored."));
    add_assumptions_condition(verification);
    add_inquiry_condition(verification, &verification->timelock, "timelock-free",
                          "From every state that the system reaches, time can go on for ever.",
                          "The system can reach a state from which time never passes.");
    if (verification->model->import != NULL)
        add_inquiry_condition(verification, &verification->bounds, "bounds-respected",
                              "No queue overflows, and no variable leaves its range.",
                              "A queue can overflow, or a variable leave its range.");
}

void results_describe_architecture(struct verification *verification)
{
    const struct model *model = verification->model;
    const struct architecture *architecture = verification->architecture;
    for (size_t i = 0; i < architecture->component_count; i++) {
        const struct component *component = &architecture->components[i];
        field_append(verification->report, "components",
                     json_pack("{s:o, s:o, s:o, s:o, s:o}", "name",
                               text_value_take(model_component_name(model, component->name.full)),
                               "component", text_value(component->name.full), "inputs",
                               describe_events(model, component->inputs), "outputs",
                               describe_events(model, component->outputs), "labels",
                               describe_events(model, component->labels)));
    }
    for (size_t i = 0; i < architecture->subsystem_count; i++) {
        const struct subsystem *subsystem = &architecture->subsystems[i];
        json_t *described = json_pack("{s:o, s:[]}", "name", text_value(subsystem->name.full), "members");
        for (size_t k = 0; k < subsystem->member_count; k++) {
            const json_t *member = field_item(verification->report, "components", subsystem->members[k]);
            field_append(described, "members", json_incref(json_object_get(member, "name")));
        }
        field_append(verification->report, "subsystems", described);
    }
}
