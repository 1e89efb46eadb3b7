/* Replaying a report's runs. */
#include "cspt/reference/interpreter.h"
#include "fcva/audit/auditor.h"
#include "fcva/output/describe.h"

/* A run to replay on a scope, and what is claimed of its end. */
struct replay {
    const char *subject;
    const json_t *described;
    struct scope scope; /* which the replay clears */
    struct assertion assertion;
    enum counterexample_kind kind;
    const char *shown;               /* what the run then shows */
    const struct statement *broken;  /* whose specification must lack the trace, or NULL */
    const struct event_set *reached; /* of which one must happen, or NULL */
    bool partly;                     /* the rest of the claim cannot be checked */
};

static bool breaks(const struct basis *basis, const struct statement *statement,
                   const struct counterexample *whole)
{
    const GArray *run = whole->run;
    struct interpreter *interpreter = interpreter_new(basis->script, basis->diagnostics);
    struct subset *subset = subset_of(interpreter, statement->specification);
    for (size_t i = 0; i < run->len; i++) {
        event_id event = g_array_index(run, struct run_step, i).event;
        if (event == EVENT_TOCK || event_set_has(statement->alphabet, event))
            subset = subset_after_all(interpreter, subset, event, counterexample_wait(whole, i));
    }
    bool broken = statement->broken_at_start || (subset->states->len == 0 && !interpreter->failed);
    interpreter_free(interpreter);
    return broken;
}

static bool reaches(const struct event_set *events, const GArray *run)
{
    for (size_t i = 0; i < run->len; i++)
        if (event_set_has(events, g_array_index(run, struct run_step, i).event))
            return true;
    return false;
}

/* The readable "trace" must be the visible steps, by the modeller's names if the step has one. */
static bool has_its_trace(const json_t *described)
{
    size_t length = 0;
    FOR_ITEMS (step, described, "steps") {
        const json_t *about = json_object_get(step, "about");
        const char *name = field_is(step, "kind", "tock")          ? "tock"
                           : field_is(step, "kind", "termination") ? MODEL_TERMINATION_NAME
                           : !field_is(step, "kind", "event")      ? NULL
                           : field_has(about, "name")              ? field_text(about, "name")
                                                                   : field_text(step, "event");
        int64_t count = json_is_true(json_object_get(described, "folded")) ? 1 : field_number(step, "repeat");
        for (int64_t i = 0; name != NULL && i < MAX(1, count); i++)
            if (strcmp(name, text_of(field_item(described, "trace", length++))) != 0)
                return false;
    }
    return length == field_count(described, "trace");
}

/* What is wrong with the run, or NULL. Free with g_free. */
static char *problem_of(const struct basis *basis, struct replay *replay, struct counterexample *run)
{
    if (!has_its_trace(replay->described))
        return g_strdup("its trace is not that of its steps");
    if (replay->broken != NULL && !breaks(basis, replay->broken, run))
        return g_strdup("it does not break the specification");
    if (replay->reached != NULL && !reaches(replay->reached, run->run))
        return g_strdup("it exceeds no bound");
    run->kind = replay->kind;
    struct assembly assembly = {.ending = replay->kind == COUNTEREXAMPLE_DEADLOCK};
    replay->assertion.implementation = scope_process(basis, &replay->scope, assembly);
    char *problem = NULL;
    g_autoptr(GPtrArray) states =
        reference_replay(basis->script, &replay->assertion, run, &problem, basis->diagnostics);
    return states != NULL || problem != NULL ? problem : g_strdup("the model cannot be evaluated along it");
}

static void check(struct auditor *auditor, struct replay replay)
{
    const struct basis *basis = auditor->basis;
    struct counterexample *run =
        replay.described == NULL ? NULL : describe_read_counterexample(basis->script, replay.described);
    g_autofree char *problem =
        run == NULL ? g_strdup("it is missing or cannot be read") : problem_of(basis, &replay, run);
    if (!budget_is_open(script_budget(basis->script)))
        audit_note(auditor, CHECK_UNCHECKED, replay.subject, "%s",
                   budget_reason(script_budget(basis->script)));
    else if (g_strcmp0(problem, REFERENCE_TOO_LARGE) == 0)
        audit_note(auditor, CHECK_UNCHECKED, replay.subject, "the run is real, but %s", problem);
    else if (problem != NULL)
        audit_note(auditor, CHECK_BROKEN, replay.subject, "its run is no evidence: %s", problem);
    else
        audit_note(auditor, replay.partly ? CHECK_UNCHECKED : CHECK_HOLDS, replay.subject,
                   "the run is real%s", replay.shown);
    g_clear_pointer(&run, counterexample_free);
    scope_clear(&replay.scope);
}

static struct replay on_system(const struct auditor *auditor, const char *subject, const json_t *run,
                               const char *shown)
{
    return (struct replay){subject,
                           run,
                           scope_of_system(auditor->basis),
                           {.property = PROPERTY_FORMULA},
                           COUNTEREXAMPLE_RUN,
                           .shown = shown};
}

void audit_run(struct auditor *auditor, const char *subject, const json_t *run)
{
    check(auditor, on_system(auditor, subject, run, ""));
}

void audit_timelock(struct auditor *auditor, const char *subject, const json_t *run)
{
    struct replay replay = on_system(auditor, subject, run, ", and time cannot pass after it");
    replay.assertion.property = PROPERTY_TIMELOCK_FREE;
    replay.kind = COUNTEREXAMPLE_TIMELOCK;
    check(auditor, replay);
}

void audit_excess(struct auditor *auditor, const char *subject, const json_t *run)
{
    struct replay replay = on_system(auditor, subject, run, ", and exceeds a bound");
    replay.reached = auditor->basis->bound_events;
    check(auditor, replay);
}

/* Only an exact specification turns a trace into a refutation. Any other failure is as good as `certified`.
 */
static void check_refutation(struct auditor *auditor, struct replay replay, const struct statement *statement,
                             bool by_trace, enum status_of_check certified)
{
    replay.partly = !by_trace && certified != CHECK_HOLDS;
    replay.broken = by_trace ? statement : NULL;
    replay.shown = by_trace        ? ", and breaks the specification"
                   : replay.partly ? ", but no certificate shows that the claim fails"
                                   : ", and a certificate shows that the claim fails";
    check(auditor, replay);
}

void audit_failure(struct auditor *auditor, const struct statement *statement, const char *subject,
                   const json_t *result)
{
    const struct claim *claim = statement->claim;
    const json_t *run = json_object_get(result, "counterexample");
    if (statement->about_bounds) {
        audit_excess(auditor, subject, run);
    } else if (claim->kind == CLAIM_TIMELOCK_FREE) {
        audit_timelock(auditor, subject, run);
    } else if (claim->kind == CLAIM_DEADLOCK_FREE &&
               (claim->owner == OWNER_SYSTEM || field_is(run, "kind", "deadlock"))) {
        struct replay replay = on_system(auditor, subject, run, ", and only time can pass after it");
        replay.assertion.property = PROPERTY_TIMED_DEADLOCK_FREE;
        replay.kind = COUNTEREXAMPLE_DEADLOCK;
        check(auditor, replay);
    } else {
        check_refutation(auditor, on_system(auditor, subject, run, ""), statement,
                         statement->exact && !failure_needs_certificate(auditor->basis, statement),
                         derive_failure(auditor, statement, result));
    }
}

void audit_local_failure(struct auditor *auditor, const struct statement *statement, const char *subject,
                         const json_t *run)
{
    const struct basis *basis = auditor->basis;
    size_t owner = statement->claim->owner_index;
    struct replay replay = {
        subject, run, scope_empty(), {.property = PROPERTY_FORMULA}, COUNTEREXAMPLE_RUN, .shown = ""};
    g_ptr_array_add(replay.scope.components, (void *)&basis->architecture->components[owner]);
    for (size_t i = 0; i < basis->statement_count; i++) {
        const struct claim *claim = basis->statements[i].claim;
        if (claim->role == CLAIM_ASSUME && claim->owner == OWNER_COMPONENT && claim->owner_index == owner &&
            statement_can_restrict(&basis->statements[i]))
            g_ptr_array_add(replay.scope.assumed, &basis->statements[i]);
    }
    if (statement->specification == NULL ||
        !field_is(run, "kind", counterexample_kind_name(COUNTEREXAMPLE_REFUSAL))) {
        check_refutation(auditor, replay, statement, statement->exact, CHECK_UNCHECKED);
        return;
    }
    replay.assertion = (struct assertion){
        .property = PROPERTY_REFINEMENT, .model = MODEL_FAILURES, .specification = statement->specification};
    replay.kind = COUNTEREXAMPLE_REFUSAL;
    replay.shown = ", and ends refusing more than the specification may";
    check(auditor, replay);
}
