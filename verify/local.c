/* One job makes all checks of a guarantee. */
#include "verify/local.h"

#include <string.h>

#include "cctl2cspt/decide.h"
#include "cspt/compile/compile.h"
#include "cspt/process/process.h"
#include "cspt/reference/reference.h"
#include "refine/cluster/cluster.h"
#include "refine/parallel/jobs.h"
#include "verify/attempt.h"
#include "verify/cache.h"
#include "verify/entries.h"
#include "verify/fingerprint.h"
#include "verify/local_product.h"
#include "verify/runs.h"
#include "verify/zones/scope.h"
#include "verify/zones/strategy.h"

/* A component may be infinite alone and finite in the system, which is then asked instead. */
enum { PROCESS_LIMIT = 2000000, REACTIVE_LIMIT = 200000, STATES_PER_ZONE = 4 };
/* Trying to do without an assumption is worth this many times the check with it, and then some. */
enum { SPARING_FACTOR = 16, SPARING_MARGIN = 5000, MOST_SPARED_SINGLY = 8 };

/* Each is BY_NOTHING if it was not made. It has no pointers, and is cached and sent to other ranks as it is.
 */
struct outcome {
    struct check_summary local, failures; /* under all assumptions */
    struct check_summary needed;          /* under just those that the pass uses */
    struct check_summary strict;          /* it outlasts those by a step */
    bool uses[];                          /* by assumption */
};

struct local_check {
    struct check_summary summary;
    char *reason;    /* why it is unknown, or NULL */
    struct run *run; /* why it fails, or NULL */
};

struct job {
    const struct verifier *verifier;
    struct entry *entry;
    GPtrArray *assumptions; /* of struct entry: those that restrict */
    char *key;
    const struct job *twin;        /* an earlier job with the same key, whose outcome this one takes */
    struct local_product *product; /* while it runs, if it can use one */

    struct outcome *outcome;
    size_t outcome_size;
    bool done, reused;
    /* These are neither cached nor sent, so a job that has any is done by each rank for itself. */
    char *reason;
    struct run *local_run, *stuck_run;
};

static const struct component *component_of(const struct job *job)
{
    return &job->verifier->architecture->components[job->entry->claim->owner_index];
}

static const struct process *restricted(const struct job *job, const GPtrArray *assumptions, bool lenient)
{
    const struct component *component = component_of(job);
    if (assumptions->len == 0)
        return component->process;
    g_autofree const struct process **operands = g_new(const struct process *, assumptions->len + 1);
    operands[0] = component->process;
    for (guint i = 0; i < assumptions->len; i++) {
        operands[i + 1] =
            entries_process(job->verifier, assumptions->pdata[i], lenient ? AS_LENIENT_MONITOR : AS_MONITOR);
        if (operands[i + 1] == NULL)
            return NULL;
    }
    g_autofree struct event_set *shared = sharing_union(&component->alphabet, 1);
    sharing_add_event(&shared, EVENT_TOCK);
    return process_parallel(job->verifier->script, operands, assumptions->len + 1, shared);
}

/* Takes the result's run, and `errors`. */
static struct local_check summarise(const struct job *job, struct check_result *result, enum technique by,
                                    struct diagnostics *errors)
{
    struct local_check check = {
        .summary = {result->verdict, by, result->reached.states, result->reached.transitions, 0}};
    if (diagnostics_error_count(errors) > 0)
        check.reason = g_strdup(diagnostics_get(errors, 0)->message);
    else if (result->verdict == VERDICT_UNKNOWN)
        check.reason = g_strdup(result->reason);
    if (result->verdict == VERDICT_FAIL && result->counterexample != NULL)
        check.run =
            verification_add_run(job->verifier->verification, g_steal_pointer(&result->counterexample),
                                 g_steal_pointer(&result->replayed));
    for (guint i = 0; check.run != NULL && i < job->assumptions->len; i++)
        runs_note_monitor(job->verifier, check.run, job->assumptions->pdata[i]);
    diagnostics_free(errors);
    return check;
}

static struct search_options limited_search(const struct job *job, size_t limit)
{
    struct search_options search = job->verifier->search;
    search.cluster = NULL;
    search.state_limit = limit;
    return search;
}

/* The search reads the monitor itself, which is far quicker than its text. The reference interpreter then
 * confirms a failure against the text. */
static struct check_result refine(const struct job *job, struct assertion *assertion, size_t limit,
                                  struct diagnostics *errors)
{
    const struct verifier *verifier = job->verifier;
    struct search_options search = limited_search(job, limit);
    search.budget = budget_share(search.budget, 0, 0);
    struct compile_options options = {.on_demand = true, .budget = search.budget};
    struct check check = {
        .property = PROPERTY_REFINEMENT,
        .model = assertion->model,
        .specification = monitor_as_specification(job->entry->monitor, job->entry->alphabet),
        .implementation = compile_process(verifier->script, assertion->implementation, &options, errors)};
    struct check_result result =
        check.implementation == NULL ? (struct check_result){0} : check_machines(&check, &search);
    machine_free(check.specification);
    machine_free(check.implementation);
    budget_free(search.budget);
    if (result.verdict != VERDICT_FAIL)
        return result;
    char *problem = NULL;
    assertion->specification = entries_process(verifier, job->entry, AS_SPECIFICATION);
    if (assertion->specification != NULL)
        result.replayed =
            reference_replay(verifier->script, assertion, result.counterexample, &problem, errors);
    if (result.replayed != NULL)
        return result;
    check_result_clear(&result);
    return (struct check_result){.reason = problem};
}

static struct local_check check_processes(const struct job *job, enum refinement refinement,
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
    struct local_check check = summarise(job, &result, BY_REFINEMENT, errors);
    if (check.run != NULL && check.run->steps->kind != COUNTEREXAMPLE_REFUSAL)
        runs_explain_trace(job->verifier, check.run, job->entry->claim->formula);
    check_result_clear(&result);
    return check;
}

/* BY_NOTHING if zones cannot be used. They know no lenient monitors. */
static struct local_check check_on_zones(const struct job *job, enum refinement refinement,
                                         const GPtrArray *assumptions, size_t limit)
{
    const struct verifier *verifier = job->verifier;
    const struct entry *entry = job->entry;
    if (refinement == REFINEMENT_STRICT)
        return (struct local_check){.summary.by = BY_ZONES};
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_add(scope, topology_element(verifier->topology, entry->claim->owner_index));
    for (guint i = 0; i < assumptions->len; i++)
        g_ptr_array_add(scope, ((struct entry *)assumptions->pdata[i])->element);
    struct goal goal = {refinement == REFINEMENT_FAILURES ? GOAL_FAILURES : GOAL_TRACES, entry,
                        .formula = entry->claim->formula};
    struct zone_task task = {&goal, scope, .limit = limit / STATES_PER_ZONE + 1};
    struct zone_searcher *searcher = zone_searcher_new(verifier);
    struct zone_answer answer = zone_searcher_ask(searcher, task, NULL);
    zone_searcher_free(searcher);
    struct check_result *result = &answer.result;
    struct local_check check = {0};
    if (result->verdict == VERDICT_FAIL
            ? zone_task_confirm(verifier, task, result->counterexample, &result->replayed)
            : result->verdict == VERDICT_PASS || answer.too_large) {
        check = summarise(job, result, BY_ZONES, diagnostics_new());
        check.summary.abstraction = answer.abstraction;
    }
    if (check.run != NULL && check.run->steps->kind == COUNTEREXAMPLE_REFUSAL)
        check.run->steps->offered = event_set_new(NULL, 0);
    else if (check.run != NULL)
        runs_explain_trace(verifier, check.run, entry->claim->formula);
    zone_answer_clear(&answer);
    return check;
}

/* Unless `explained`, a failure need not come with a counterexample. */
static struct local_check check_refinement(const struct job *job, enum refinement refinement,
                                           const GPtrArray *assumptions, size_t limit, bool explained)
{
    struct local_check on_zones = {0};
    if (zones_go_first(job->verifier, job->entry->claim->formula) &&
        (on_zones = check_on_zones(job, refinement, assumptions, limit)).summary.by != BY_NOTHING)
        return on_zones;
    if (job->product == NULL)
        return check_processes(job, refinement, assumptions, limit);
    struct check_result result = local_product_check(job->product, refinement, assumptions, limit);
    if (result.verdict == VERDICT_UNKNOWN && result.reached.states > 0) {
        result.reason = g_strdup_printf("it has more than %zu states", limit);
    } else if (result.verdict != VERDICT_PASS && explained) {
        return check_processes(job, refinement, assumptions, limit);
    }
    struct local_check check = summarise(job, &result, BY_REFINEMENT, diagnostics_new());
    check_result_clear(&result);
    return check;
}

static struct local_check check_directly(const struct job *job, const GPtrArray *assumptions, size_t limit)
{
    struct diagnostics *errors = diagnostics_new();
    const struct process *process = restricted(job, assumptions, false);
    if (process == NULL)
        return summarise(job, &(struct check_result){0}, BY_DIRECT_CHECK, errors);
    struct decide_options options = {.search = limited_search(job, limit), .state_limit = limit};
    struct decision decision = decide_formula_of_process(job->verifier->script, process,
                                                         job->entry->claim->formula, &options, errors);
    struct local_check check = summarise(job, &decision.result, BY_DIRECT_CHECK, errors);
    run_explain(check.run, decision.explanation);
    decision_clear(&decision);
    return check;
}

static bool passed(struct check_summary check)
{
    return check.verdict == VERDICT_PASS;
}

/* If the pass also holds under just `fewer`, records that. */
static bool spare(const struct job *job, const GPtrArray *fewer, enum refinement refinement)
{
    struct outcome *outcome = job->outcome;
    size_t limit = SPARING_FACTOR * outcome->local.states + SPARING_MARGIN;
    struct local_check check = outcome->local.by == BY_DIRECT_CHECK
                                   ? check_directly(job, fewer, limit)
                                   : check_refinement(job, refinement, fewer, limit, false);
    g_free(check.reason);
    if (passed(check.summary))
        *(refinement == REFINEMENT_STRICT ? &outcome->strict : &outcome->needed) = check.summary;
    return passed(check.summary);
}

static void find_what_it_uses(const struct job *job)
{
    struct outcome *outcome = job->outcome;
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    outcome->needed = outcome->local;
    if (job->assumptions->len == 0 || spare(job, uses, REFINEMENT_TRACES))
        return;
    for (guint i = 0; i < job->assumptions->len; i++) {
        if (entry_can_be_lemma(job->assumptions->pdata[i]))
            g_ptr_array_add(uses, job->assumptions->pdata[i]);
    }
    if (uses->len < job->assumptions->len && !spare(job, uses, REFINEMENT_TRACES)) {
        outcome->needed = (struct check_summary){0};
        return;
    }
    for (guint i = uses->len; job->assumptions->len <= MOST_SPARED_SINGLY && uses->len > 1 && i-- > 0;) {
        void *assumption = g_ptr_array_remove_index(uses, i);
        if (!spare(job, uses, REFINEMENT_TRACES))
            g_ptr_array_insert(uses, (int)i, assumption);
    }
    for (guint i = 0; i < job->assumptions->len; i++)
        outcome->uses[i] = g_ptr_array_find(uses, job->assumptions->pdata[i], NULL);
    if (outcome->local.by == BY_REFINEMENT)
        spare(job, uses, REFINEMENT_STRICT);
}

/* A refinement that the direct checker can stand in for gets only this part of the states. */
enum { CROWDED_SHARE = 16 };

static void run_checks(struct job *job)
{
    const struct verifier *verifier = job->verifier;
    const struct entry *entry = job->entry;
    size_t limit = verifier->system->components[entry->claim->owner_index].kind == COMPONENT_PROCESS
                       ? PROCESS_LIMIT
                       : REACTIVE_LIMIT;
    if (verifier->search.reduce && entry_can_restrict(entry) &&
        !zones_go_first(verifier, entry->claim->formula))
        job->product = local_product_new(verifier, entry);
    struct local_check local = {0};
    if (entry->fragment != FRAGMENT_NONE)
        local = check_refinement(job, REFINEMENT_TRACES, job->assumptions,
                                 entry->crowds_monitor ? limit / CROWDED_SHARE : limit,
                                 entry->fragment == FRAGMENT_EXACT);
    if (passed(local.summary)) {
        struct local_check failures =
            check_refinement(job, REFINEMENT_FAILURES, job->assumptions, limit, true);
        job->outcome->failures = failures.summary;
        job->stuck_run = failures.run;
        g_free(failures.reason);
    } else if (entry->fragment != FRAGMENT_EXACT ||
               (entry->crowds_monitor && local.summary.verdict == VERDICT_UNKNOWN)) {
        g_free(local.reason);
        local = check_directly(job, job->assumptions, limit);
    }
    job->outcome->local = local.summary;
    job->reason = local.reason;
    job->local_run = local.run;
    if (passed(local.summary) && entry->claim->formula->universal && verifier->composing)
        find_what_it_uses(job);
    g_clear_pointer(&job->product, local_product_free);
}

/* Such an outcome comes with no run, and so holds for every job with the same key. */
static bool is_clean(const struct outcome *outcome)
{
    return passed(outcome->local) && (outcome->failures.by == BY_NOTHING || passed(outcome->failures));
}

static void run_job(size_t index, void *jobs)
{
    struct job *job = ((GPtrArray *)jobs)->pdata[index];
    const struct verifier *verifier = job->verifier;
    if (job->done)
        return;
    job->done = true;
    g_autoptr(GBytes) known = cache_find(verifier->cache, job->key, &job->reused);
    if (known != NULL && g_bytes_get_size(known) == job->outcome_size) {
        memcpy(job->outcome, g_bytes_get_data(known, NULL), job->outcome_size);
        return;
    }
    job->reused = false;
    run_checks(job);
    if (is_clean(job->outcome) && budget_is_open(verifier->search.budget))
        cache_store(verifier->cache, job->key, job->outcome, job->outcome_size);
}

/* For the other ranks: a clean outcome and then whether it was reused, or else nothing. */
static GBytes *run_job_for_all(size_t index, void *jobs)
{
    run_job(index, jobs);
    const struct job *job = ((GPtrArray *)jobs)->pdata[index];
    GByteArray *bytes = g_byte_array_new();
    if (is_clean(job->outcome))
        g_byte_array_append(g_byte_array_append(bytes, (const guint8 *)job->outcome, job->outcome_size),
                            &(guint8){job->reused}, 1);
    return g_byte_array_free_to_bytes(bytes);
}

static void run_jobs(const struct verifier *verifier, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) sent = cluster_share_jobs(verifier->options->search.cluster, jobs->len,
                                                   verifier->search.threads, run_job_for_all, jobs);
    for (guint i = 0; sent != NULL && i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        gsize size = 0;
        const guint8 *bytes = g_bytes_get_data(sent->pdata[i], &size);
        if (job->done || size != job->outcome_size + 1)
            continue;
        memcpy(job->outcome, bytes, job->outcome_size);
        job->reused = bytes[job->outcome_size];
        job->done = true;
    }
    jobs_run(jobs->len, verifier->search.threads, run_job, jobs);
}

static struct job *job_new(const struct verifier *verifier, struct entry *entry, const GPtrArray *assumptions)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.verifier = verifier, .entry = entry, .assumptions = g_ptr_array_new()};
    const struct element *element = topology_element(verifier->topology, entry->claim->owner_index);
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_add(scope, (void *)element);
    GChecksum *sum = fingerprint_start(verifier, verifier->composing ? "contract" : "alone");
    fingerprint_scope(sum, verifier, scope, element->alphabet);
    fingerprint_formula(sum, entry->claim->formula, element->alphabet);
    for (guint i = 0; i < assumptions->len; i++) {
        struct entry *assumption = assumptions->pdata[i];
        if (entry_can_restrict(assumption)) {
            g_ptr_array_add(job->assumptions, assumption);
            fingerprint_formula(sum, assumption->claim->formula, element->alphabet);
        }
    }
    job->key = fingerprint_finish(sum);
    job->outcome_size = sizeof *job->outcome + job->assumptions->len * sizeof(bool);
    job->outcome = g_malloc0(job->outcome_size);
    return job;
}

static void job_free(void *data)
{
    struct job *job = data;
    g_ptr_array_unref(job->assumptions);
    g_free(job->outcome);
    g_free(job->reason);
    g_free(job->key);
    g_free(job);
}

/* NULL if the check was not made. */
static struct obligation *obligation_for(const struct job *job, const struct check_summary *check,
                                         const GPtrArray *assumptions)
{
    if (check->by == BY_NOTHING)
        return NULL;
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_add(scope, topology_element(job->verifier->topology, job->entry->claim->owner_index));
    for (guint i = 0; i < assumptions->len; i++)
        g_ptr_array_add(scope, ((struct entry *)assumptions->pdata[i])->element);
    struct goal goal = {check == &job->outcome->failures ? GOAL_FAILURES
                        : check->by == BY_DIRECT_CHECK   ? GOAL_FORMULA
                                                         : GOAL_TRACES,
                        .entry = job->entry};
    struct obligation *obligation = attempt_obligation(
        job->verifier, &(struct attempt){&goal, scope, .check = *check, .reused = job->reused});
    obligation->local = true;
    obligation->strict = check == &job->outcome->strict;
    obligation->same_as = job->twin != NULL ? job->twin->entry->claim : NULL;
    return obligation;
}

static void fill_result(const struct job *job)
{
    struct result *result = job->entry->result;
    const struct outcome *outcome = job->outcome;
    bool has_failures = outcome->failures.by != BY_NOTHING;
    result->has_local = true;
    result->local = outcome->local.verdict;
    result->local_run = job->local_run;
    if (job->reason != NULL)
        result_add_note(result, "The component could not be checked alone: %s.", job->reason);
    /* A process that breaks the traces of a specification breaks its failures too. */
    result->has_local_failures =
        has_failures || (job->entry->fragment == FRAGMENT_EXACT && !passed(outcome->local));
    result->local_failures = has_failures ? outcome->failures.verdict : outcome->local.verdict;
    result->stuck_run = job->stuck_run;
    if (outcome->failures.verdict == VERDICT_FAIL)
        result_add_note(
            result, "Alone, the component can get stuck while it still owes something: the [F= check fails.");
}

static void adopt(struct verifier *verifier, const struct job *job)
{
    struct local *local = &job->entry->local;
    const struct outcome *outcome = job->outcome;
    local->by_traces = passed(outcome->local) && outcome->local.by != BY_DIRECT_CHECK;
    local->uses = g_ptr_array_new();
    for (guint i = 0; i < job->assumptions->len; i++)
        if (outcome->uses[i])
            g_ptr_array_add(local->uses, job->assumptions->pdata[i]);
    fill_result(job);

    struct obligation *under_all = obligation_for(job, &outcome->local, job->assumptions);
    verification_list(verifier->verification, under_all);
    verification_list(verifier->verification, obligation_for(job, &outcome->failures, job->assumptions));
    if (passed(outcome->needed))
        local->obligation = local->uses->len == job->assumptions->len
                                ? under_all
                                : obligation_for(job, &outcome->needed, local->uses);
    local->strict_obligation = obligation_for(job, &outcome->strict, local->uses);
}

void local_check_all(struct verifier *verifier)
{
    g_autoptr(GPtrArray) assumptions = entries_by_component(verifier, CLAIM_ASSUME);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free), firsts = g_ptr_array_new(),
                         others = g_ptr_array_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        if (entry->claim->role != CLAIM_GUARANTEE)
            continue;
        struct job *job = job_new(verifier, entry, assumptions->pdata[entry->claim->owner_index]);
        g_ptr_array_add(jobs, job);
        job->twin = g_hash_table_lookup(by_key, job->key);
        if (job->twin == NULL) {
            g_hash_table_insert(by_key, job->key, job);
            g_ptr_array_add(firsts, job);
        }
    }
    run_jobs(verifier, firsts);
    for (guint i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        if (job->twin == NULL)
            continue;
        /* A counterexample is in its own component's names, so a replica needs its own. */
        if (job->twin->local_run != NULL || job->twin->stuck_run != NULL) {
            job->twin = NULL;
            g_ptr_array_add(others, job);
        } else {
            memcpy(job->outcome, job->twin->outcome, job->outcome_size);
            job->reused = job->twin->reused;
            job->reason = g_strdup(job->twin->reason);
        }
    }
    run_jobs(verifier, others);
    for (guint i = 0; i < jobs->len; i++)
        adopt(verifier, jobs->pdata[i]);
}
