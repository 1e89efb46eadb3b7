/* One job makes all checks of a guarantee. Its outcome is JSON, so that it can be cached and sent to other
 * ranks: "local" and "failures" are the checks under all assumptions, "uses" lists the assumptions that a
 * pass needs, "needed" is the check under just those, and "strict" the one that outlasts them by a step. */
#include "fcva/verify/local.h"

#include <stdlib.h>
#include <string.h>

#include "cctl2cspt/decide.h"
#include "cspt/compile/compile.h"
#include "cspt/process/process.h"
#include "cspt/reference/reference.h"
#include "fcva/verify/cache.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/evidence.h"
#include "fcva/verify/fingerprint.h"
#include "fcva/verify/obligation.h"
#include "fcva/verify/rig.h"
#include "refine/cluster/cluster.h"

/* A component may be infinite alone and finite in the system, which is then asked instead. */
enum { WRITTEN_LIMIT = 2000000, IMPORTED_LIMIT = 200000 };
/* Trying to do without an assumption is worth this many times the check with it, and then some. */
enum { SPARING_FACTOR = 16, SPARING_MARGIN = 5000, MOST_SPARED_SINGLY = 8 };

struct job {
    const struct verification *verification;
    struct entry *entry;
    GPtrArray *assumptions; /* of struct entry: those that restrict */
    char *key;
    const struct job *twin; /* an earlier job with the same key, whose outcome this one takes */
    struct rig *rig;        /* while it runs, if it can use one */
    json_t *outcome;
};

static const struct component *component_of(const struct job *job)
{
    return &job->verification->architecture->components[job->entry->claim->owner_index];
}

static const struct process *restricted(const struct job *job, const GPtrArray *assumptions, bool lenient)
{
    const struct component *component = component_of(job);
    if (assumptions->len == 0)
        return component->process;
    g_autofree const struct process **operands = g_new(const struct process *, assumptions->len + 1);
    operands[0] = component->process;
    for (guint i = 0; i < assumptions->len; i++) {
        operands[i + 1] = entries_process(job->verification, assumptions->pdata[i],
                                          lenient ? AS_LENIENT_MONITOR : AS_MONITOR);
        if (operands[i + 1] == NULL)
            return NULL;
    }
    g_autofree struct event_set *shared = sharing_union(&component->alphabet, 1);
    sharing_add_event(&shared, EVENT_TOCK);
    return process_parallel(job->verification->script, operands, assumptions->len + 1, shared);
}

static json_t *describe_check(const struct job *job, const struct check_result *result, const char *by,
                              struct diagnostics *errors)
{
    json_t *check =
        json_pack("{s:s, s:s, s:I, s:I}", "verdict", verdict_name(result->verdict), "by", by, "states",
                  (json_int_t)result->reached.states, "transitions", (json_int_t)result->reached.transitions);
    if (diagnostics_error_count(errors) > 0)
        json_object_set_new(check, "reason", text_value(diagnostics_get(errors, 0)->message));
    else if (result->verdict == VERDICT_UNKNOWN && result->reason != NULL)
        json_object_set_new(check, "reason", text_value(result->reason));
    if (result->verdict == VERDICT_FAIL && result->counterexample != NULL)
        json_object_set_new(
            check, "counterexample",
            describe_counterexample(job->verification->model, result->counterexample, result->replayed));
    for (guint i = 0; field_has(check, "counterexample") && i < job->assumptions->len; i++)
        evidence_omit_monitor(json_object_get(check, "counterexample"), job->assumptions->pdata[i]);
    diagnostics_free(errors);
    return check;
}

static struct search_options limited_search(const struct job *job, size_t limit)
{
    struct search_options search = job->verification->search;
    search.cluster = NULL;
    search.state_limit = limit;
    return search;
}

/* The search reads the monitor itself, which is far quicker than its text. The reference interpreter then
 * confirms a failure against the text. */
static struct check_result refine(const struct job *job, struct assertion *assertion, size_t limit,
                                  struct diagnostics *errors)
{
    const struct verification *verification = job->verification;
    struct search_options search = limited_search(job, limit);
    search.budget = budget_share(search.budget, 0, 0);
    struct compile_options options = {.on_demand = true, .budget = search.budget};
    struct check check = {
        .property = PROPERTY_REFINEMENT,
        .model = assertion->model,
        .specification = monitor_as_specification(job->entry->monitor, job->entry->alphabet),
        .implementation = compile_process(verification->script, assertion->implementation, &options, errors)};
    struct check_result result =
        check.implementation == NULL ? (struct check_result){0} : check_machines(&check, &search);
    machine_free(check.specification);
    machine_free(check.implementation);
    budget_free(search.budget);
    if (result.verdict != VERDICT_FAIL)
        return result;
    char *problem = NULL;
    assertion->specification = entries_process(verification, job->entry, AS_SPECIFICATION);
    if (assertion->specification != NULL)
        result.replayed =
            reference_replay(verification->script, assertion, result.counterexample, &problem, errors);
    if (result.replayed != NULL)
        return result;
    check_result_clear(&result);
    return (struct check_result){.reason = problem};
}

static json_t *check_processes(const struct job *job, enum refinement refinement,
                               const GPtrArray *assumptions, size_t limit)
{
    struct diagnostics *errors = diagnostics_new();
    struct assertion assertion = {.property = PROPERTY_REFINEMENT,
                                  .model = refinement == REFINEMENT_FAILURES ? MODEL_FAILURES : MODEL_TRACES,
                                  .implementation =
                                      restricted(job, assumptions, refinement == REFINEMENT_STRICT)};
    struct check_result result = {0};
    if (job->entry->broken_at_start)
        result =
            (struct check_result){VERDICT_FAIL, .counterexample = counterexample_new(COUNTEREXAMPLE_RUN)};
    else if (assertion.implementation != NULL)
        result = refine(job, &assertion, limit, errors);
    json_t *check = describe_check(job, &result, "refinement", errors);
    if (result.verdict == VERDICT_FAIL && result.counterexample->kind != COUNTEREXAMPLE_REFUSAL)
        evidence_explain_trace(job->verification, json_object_get(check, "counterexample"),
                               job->entry->claim->formula, result.counterexample);
    check_result_clear(&result);
    return check;
}

/* Unless `explained`, a failure need not come with a counterexample. */
static json_t *check_refinement(const struct job *job, enum refinement refinement,
                                const GPtrArray *assumptions, size_t limit, bool explained)
{
    if (job->rig == NULL)
        return check_processes(job, refinement, assumptions, limit);
    struct check_result result = rig_check(job->rig, refinement, assumptions, limit);
    if (result.verdict == VERDICT_UNKNOWN && result.reached.states > 0) {
        result.reason = g_strdup_printf("it has more than %zu states", limit);
    } else if (result.verdict != VERDICT_PASS && explained) {
        return check_processes(job, refinement, assumptions, limit);
    }
    json_t *check = describe_check(job, &result, "refinement", diagnostics_new());
    check_result_clear(&result);
    return check;
}

static json_t *check_directly(const struct job *job, const GPtrArray *assumptions, size_t limit)
{
    struct diagnostics *errors = diagnostics_new();
    const struct process *process = restricted(job, assumptions, false);
    if (process == NULL)
        return describe_check(job, &(struct check_result){0}, "direct", errors);
    struct decide_options options = {.search = limited_search(job, limit), .state_limit = limit};
    struct decision decision = decide_formula_of_process(job->verification->script, process,
                                                         job->entry->claim->formula, &options, errors);
    json_t *check = describe_check(job, &decision.result, "direct", errors);
    evidence_explain(json_object_get(check, "counterexample"), decision.explanation);
    decision_clear(&decision);
    return check;
}

static bool passed(const json_t *check)
{
    return field_is(check, "verdict", "pass");
}

/* If the pass in `outcome` also holds under just `fewer`, records that. */
static bool spare(const struct job *job, json_t *outcome, const GPtrArray *fewer, enum refinement refinement)
{
    const json_t *local = json_object_get(outcome, "local");
    size_t limit = SPARING_FACTOR * field_number(local, "states") + SPARING_MARGIN;
    g_autoptr(json_t) check = field_is(local, "by", "direct")
                                  ? check_directly(job, fewer, limit)
                                  : check_refinement(job, refinement, fewer, limit, false);
    if (passed(check))
        json_object_set(outcome, refinement == REFINEMENT_STRICT ? "strict" : "needed", check);
    return passed(check);
}

static void find_what_it_uses(const struct job *job, json_t *outcome)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    json_object_set(outcome, "needed", json_object_get(outcome, "local"));
    if (job->assumptions->len == 0 || spare(job, outcome, uses, REFINEMENT_TRACES))
        return;
    for (guint i = 0; i < job->assumptions->len; i++) {
        if (entry_can_be_lemma(job->assumptions->pdata[i]))
            g_ptr_array_add(uses, job->assumptions->pdata[i]);
    }
    if (uses->len < job->assumptions->len && !spare(job, outcome, uses, REFINEMENT_TRACES)) {
        json_object_del(outcome, "needed");
        return;
    }
    for (guint i = uses->len; job->assumptions->len <= MOST_SPARED_SINGLY && uses->len > 1 && i-- > 0;) {
        void *assumption = g_ptr_array_remove_index(uses, i);
        if (!spare(job, outcome, uses, REFINEMENT_TRACES))
            g_ptr_array_insert(uses, (int)i, assumption);
    }
    for (guint i = 0; i < job->assumptions->len; i++) {
        if (g_ptr_array_find(uses, job->assumptions->pdata[i], NULL))
            field_append(outcome, "uses", json_integer(i));
    }
    if (field_is(json_object_get(outcome, "local"), "by", "refinement"))
        spare(job, outcome, uses, REFINEMENT_STRICT);
}

/* A refinement that the direct checker can stand in for gets only this part of the states. */
enum { CROWDED_SHARE = 16 };

static json_t *run_checks(struct job *job)
{
    const struct verification *verification = job->verification;
    size_t limit = verification->model->import != NULL ? IMPORTED_LIMIT : WRITTEN_LIMIT;
    enum fragment fragment = job->entry->fragment;
    if (verification->search.reduce && entry_can_restrict(job->entry))
        job->rig = rig_new(verification, job->entry);
    json_t *outcome = json_object(), *local = NULL;
    if (fragment != FRAGMENT_NONE)
        local = check_refinement(job, REFINEMENT_TRACES, job->assumptions,
                                 job->entry->crowds_monitor ? limit / CROWDED_SHARE : limit,
                                 fragment == FRAGMENT_EXACT);
    if (passed(local))
        json_object_set_new(outcome, "failures",
                            check_refinement(job, REFINEMENT_FAILURES, job->assumptions, limit, true));
    if (local == NULL || (fragment == FRAGMENT_SUFFICIENT && !passed(local)) ||
        (job->entry->crowds_monitor && field_is(local, "verdict", "unknown"))) {
        json_decref(local);
        local = check_directly(job, job->assumptions, limit);
    }
    json_object_set_new(outcome, "local", local);
    if (passed(local) && job->entry->claim->formula->universal && verification->composing)
        find_what_it_uses(job, outcome);
    g_clear_pointer(&job->rig, rig_free);
    return outcome;
}

/* Such an outcome names no event, and so holds for every job with the same key. */
static bool is_clean(const json_t *outcome)
{
    const json_t *failures = json_object_get(outcome, "failures");
    return passed(json_object_get(outcome, "local")) && (failures == NULL || passed(failures));
}

static GBytes *run_job(size_t index, void *context)
{
    struct job *job = ((GPtrArray *)context)->pdata[index];
    const struct verification *verification = job->verification;
    bool reused = false;
    g_autoptr(json_t) outcome = cache_find(verification->cache, job->key, &reused);
    if (outcome == NULL) {
        outcome = run_checks(job);
        if (is_clean(outcome) && budget_is_open(verification->search.budget))
            cache_store(verification->cache, job->key, outcome);
    }
    json_object_set_new(outcome, "reused", json_boolean(reused));
    char *text = json_dumps(outcome, JSON_COMPACT);
    return g_bytes_new_with_free_func(text, strlen(text), free, text);
}

static void run_jobs(const struct verification *verification, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) texts = cluster_share_jobs(verification->options->search.cluster, jobs->len,
                                                    verification->search.threads, run_job, jobs);
    for (guint i = 0; texts != NULL && i < jobs->len; i++) {
        gsize length = 0;
        const char *text = g_bytes_get_data(texts->pdata[i], &length);
        ((struct job *)jobs->pdata[i])->outcome = json_loadb(text, length, 0, NULL);
    }
}

static struct job *job_new(const struct verification *verification, struct entry *entry,
                           const GPtrArray *assumptions)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.verification = verification, .entry = entry, .assumptions = g_ptr_array_new()};
    const struct element *element = ensemble_element(verification->ensemble, entry->claim->owner_index);
    GChecksum *sum = fingerprint_start(verification, verification->composing ? "contract" : "alone");
    fingerprint_text(sum, g_hash_table_lookup(verification->fingerprints, element));
    fingerprint_formula(sum, entry->claim->formula, element->alphabet);
    for (guint i = 0; i < assumptions->len; i++) {
        struct entry *assumption = assumptions->pdata[i];
        if (entry_can_restrict(assumption)) {
            g_ptr_array_add(job->assumptions, assumption);
            fingerprint_formula(sum, assumption->claim->formula, element->alphabet);
        }
    }
    job->key = fingerprint_finish(sum);
    return job;
}

static void job_free(void *data)
{
    struct job *job = data;
    g_ptr_array_unref(job->assumptions);
    json_decref(job->outcome);
    g_free(job->key);
    g_free(job);
}

/* NULL if the outcome has no such check. */
static json_t *obligation_for(const struct job *job, const char *field, const GPtrArray *assumptions)
{
    const json_t *check = json_object_get(job->outcome, field);
    if (check == NULL)
        return NULL;
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_add(scope, ensemble_element(job->verification->ensemble, job->entry->claim->owner_index));
    for (guint i = 0; i < assumptions->len; i++)
        g_ptr_array_add(scope, ((struct entry *)assumptions->pdata[i])->element);
    const char *kind = g_str_equal(field, "failures")    ? "failures"
                       : field_is(check, "by", "direct") ? "formula"
                                                         : "traces";
    json_t *obligation = obligation_new(job->verification, kind, job->entry, scope, check);
    json_object_set_new(obligation, "reused", json_boolean(field_has(job->outcome, "reused")));
    json_object_set_new(obligation, "strict", json_boolean(g_str_equal(field, "strict")));
    if (job->twin != NULL)
        json_object_set_new(obligation, "same_as", text_value(job->twin->entry->claim->name));
    return obligation;
}

static void describe_outcome(const struct job *job)
{
    json_t *result = job->entry->result;
    const json_t *local = json_object_get(job->outcome, "local");
    const json_t *failures = json_object_get(job->outcome, "failures");
    json_object_set_new(result, "local", json_string(verdict_name(job->entry->local.verdict)));
    if (job->entry->local.verdict == VERDICT_FAIL)
        json_object_set(result, "local_counterexample", json_object_get(local, "counterexample"));
    if (field_has(local, "reason"))
        result_add_note(result, g_strdup_printf("The component could not be checked alone: %s.",
                                                field_text(local, "reason")));
    /* A process that breaks the traces of a specification breaks its failures too. */
    if ((job->entry->fragment == FRAGMENT_EXACT && !passed(local)) || failures != NULL)
        json_object_set(result, "local_failures",
                        json_object_get(failures != NULL ? failures : local, "verdict"));
    if (field_is(failures, "verdict", "fail")) {
        json_object_set(result, "stuck_counterexample", json_object_get(failures, "counterexample"));
        result_add_note(result,
                        g_strdup("Alone, the component can get stuck while it still owes something: the "
                                 "[F= check fails."));
    }
}

static void adopt(struct verification *verification, const struct job *job)
{
    struct local *local = &job->entry->local;
    const json_t *check = json_object_get(job->outcome, "local");
    local->verdict = passed(check)                        ? VERDICT_PASS
                     : field_is(check, "verdict", "fail") ? VERDICT_FAIL
                                                          : VERDICT_UNKNOWN;
    local->by_traces = passed(check) && field_is(check, "by", "refinement");
    local->uses = g_ptr_array_new();
    FOR_ITEMS (index, job->outcome, "uses")
        g_ptr_array_add(local->uses, job->assumptions->pdata[json_integer_value(index)]);
    describe_outcome(job);

    g_autoptr(json_t) under_all = obligation_for(job, "local", job->assumptions);
    g_autoptr(json_t) failures = obligation_for(job, "failures", job->assumptions);
    obligation_record(verification, under_all);
    obligation_record(verification, failures);
    if (json_object_get(job->outcome, "needed") != NULL)
        local->obligation = local->uses->len == job->assumptions->len
                                ? json_incref(under_all)
                                : obligation_for(job, "needed", local->uses);
    local->strict_obligation = obligation_for(job, "strict", local->uses);
}

void local_check_all(struct verification *verification)
{
    g_autoptr(GPtrArray) assumptions = entries_by_component(verification, CLAIM_ASSUME);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free), firsts = g_ptr_array_new(),
                         others = g_ptr_array_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        if (entry->claim->role != CLAIM_GUARANTEE)
            continue;
        struct job *job = job_new(verification, entry, assumptions->pdata[entry->claim->owner_index]);
        g_ptr_array_add(jobs, job);
        job->twin = g_hash_table_lookup(by_key, job->key);
        if (job->twin == NULL) {
            g_hash_table_insert(by_key, job->key, job);
            g_ptr_array_add(firsts, job);
        }
    }
    run_jobs(verification, firsts);
    for (guint i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        if (job->twin == NULL)
            continue;
        /* A counterexample is in its own component's names, so a replica needs its own. */
        if (field_has(json_object_get(job->twin->outcome, "local"), "counterexample") ||
            field_has(json_object_get(job->twin->outcome, "failures"), "counterexample")) {
            job->twin = NULL;
            g_ptr_array_add(others, job);
        } else {
            job->outcome = json_incref(job->twin->outcome);
        }
    }
    run_jobs(verification, others);
    for (guint i = 0; i < jobs->len; i++)
        adopt(verification, jobs->pdata[i]);
}
