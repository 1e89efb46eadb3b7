/* The order of an audit: the files, the obligations, and then what is concluded from them. */
#include "fcva/audit/audit.h"

#include "fcva/audit/auditor.h"
#include "fcva/report/stored.h"

void audit_note(struct auditor *auditor, enum status_of_check status, const char *subject, const char *format,
                ...)
{
    static const char *const names[] = {"broken", "unchecked", "holds"};
    va_list arguments;
    va_start(arguments, format);
    char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(auditor->checks,
                          json_pack("{s:o, s:s, s:o}", "subject", text_value(subject), "status",
                                    names[status], "detail", text_value_take(detail)));
}

/* Where the report has left a certificate out, the audit tries to make one, so that a false pass cannot hide
 * behind an omission. */
static struct certificate_outcome check_task(struct auditor *auditor, const struct task *task,
                                             const json_t *entry, struct certifier *certifier)
{
    if (task->kind == TASK_MALFORMED)
        return (struct certificate_outcome){CHECK_BROKEN,
                                            g_strdup("it is out of place, or is not about this model")};
    if (entry == NULL)
        return (struct certificate_outcome){
            CHECK_BROKEN, g_strdup("the report neither has a certificate for it nor says why not")};
    if (!field_has(entry, "path"))
        return certificate_make(certifier, task, NULL);
    size_t length = 0;
    g_autofree char *text = audit_read(auditor, field_text(entry, "path"), &length);
    g_autoptr(json_t) certificate = text == NULL ? NULL : json_loadb(text, length, 0, NULL);
    return certificate_check(certifier, task, certificate);
}

static void audit_obligations(struct auditor *auditor)
{
    g_autofree const json_t **entries = g_new0(const json_t *, auditor->tasks->len + 1);
    FOR_ITEMS (entry, auditor->report, "certificates") {
        size_t index = field_number(entry, "obligation");
        if (index < auditor->tasks->len && g_array_index(auditor->tasks, struct task, index).passed)
            entries[index] = entry;
        else
            audit_note(auditor, CHECK_BROKEN, "certificates",
                       "one is for obligation %zu, which the report lacks or has not passed", index);
    }
    struct certifier *certifier = certifier_new(auditor->basis, WORK_OF_AUDIT);
    for (size_t i = 0; i < auditor->tasks->len; i++) {
        struct task *task = &g_array_index(auditor->tasks, struct task, i);
        if (!task->passed && task->kind != TASK_MALFORMED)
            continue;
        struct certificate_outcome outcome = check_task(auditor, task, entries[i], certifier);
        g_autofree char *subject = g_strdup_printf(
            "obligation %zu, %s", i, field_text(field_item(auditor->report, "obligations", i), "text"));
        audit_note(auditor, task->status = outcome.status, subject, "%s", outcome.detail);
        g_free(outcome.detail);
    }
    certifier_free(certifier);
}

static void audit_verdict(struct auditor *auditor, const struct statement *statement, const json_t *result)
{
    const struct claim *claim = statement->claim;
    g_autofree char *subject = g_strdup_printf("%s: %s", claim->name, field_text(result, "verdict"));
    bool environment = statement_is_of_environment(statement);
    if (environment != field_is(result, "verdict", "assumed")) {
        audit_note(auditor, CHECK_BROKEN, subject,
                   "exactly the assumptions about the environment are assumed");
    } else if (field_is(result, "verdict", "pass") && !field_has(result, "counterexample")) {
        enum status_of_check worth = derive_pass(auditor, statement, result);
        audit_note(auditor, worth, subject, "%s", derivation_text(worth));
    } else if (field_is(result, "verdict", "fail") && auditor->basis->has_unused_assumption) {
        audit_note(auditor, CHECK_BROKEN, subject,
                   "no run is known to keep an assumption that has no monitor");
    } else if (field_is(result, "verdict", "fail")) {
        audit_failure(auditor, statement, subject, json_object_get(result, "counterexample"));
    } else if (!environment && (!field_is(result, "verdict", "unknown") || !field_has(result, "reason") ||
                                field_has(result, "counterexample"))) {
        audit_note(auditor, CHECK_BROKEN, subject, "the verdict does not agree with the rest of the result");
    } else if (!environment) {
        audit_note(auditor, CHECK_UNCHECKED, subject, "it claims nothing; it was not tried again");
    }
}

/* `field` has a verdict about the component alone, and `run` the counterexample if that is a failure. */
static void audit_local_verdict(struct auditor *auditor, const struct statement *statement,
                                const json_t *result, const char *field, const json_t *run)
{
    bool failures = g_str_equal(field, "local_failures");
    g_autofree char *subject = g_strdup_printf("%s alone%s: %s", statement->claim->name,
                                               failures ? ", in failures" : "", field_text(result, field));
    if (field_has(result, field) && statement->claim->role != CLAIM_GUARANTEE) {
        audit_note(auditor, CHECK_BROKEN, subject, "only a guarantee is checked alone");
    } else if (field_is(result, field, "pass")) {
        enum status_of_check worth = derive_local_pass(auditor, statement, failures);
        audit_note(auditor, worth, subject, "%s", derivation_text(worth));
    } else if (field_is(result, field, "fail")) {
        audit_local_failure(auditor, statement, subject, run);
    }
}

static void audit_results(struct auditor *auditor)
{
    FOR_ITEMS (result, auditor->report, "results") {
        const struct statement *statement = &auditor->basis->statements[result_index];
        const json_t *local = json_object_get(result, "local_counterexample"),
                     *stuck = json_object_get(result, "stuck_counterexample");
        audit_verdict(auditor, statement, result);
        audit_local_verdict(auditor, statement, result, "local", local);
        audit_local_verdict(auditor, statement, result, "local_failures", stuck != NULL ? stuck : local);
        g_autofree char *subject = g_strdup_printf("%s: witness", statement->claim->name);
        if (field_has(result, "witness"))
            audit_run(auditor, subject, json_object_get(result, "witness"));
    }
    FOR_ITEMS (finding, auditor->report, "findings") {
        g_autofree char *subject =
            g_strdup_printf("finding %zu, %s", finding_index + 1, field_text(finding, "kind"));
        if (field_has(finding, "counterexample"))
            audit_run(auditor, subject, json_object_get(finding, "counterexample"));
    }
}

static void audit_evidence(struct auditor *auditor)
{
    g_autoptr(GArray) tasks = auditor->tasks = tasks_read(auditor->basis, auditor->report);
    g_autofree enum status_of_check *traces = auditor->traces =
        g_new0(enum status_of_check, auditor->basis->statement_count);
    audit_obligations(auditor);
    derive_premises(auditor);
    audit_side_conditions(auditor);
    audit_results(auditor);
}

/* Takes `path`, which may be NULL. */
static struct source *read_source(char *path)
{
    struct diagnostics *ignored = diagnostics_new();
    struct source *source = path == NULL ? NULL : source_read(path, NO_SPAN, ignored);
    diagnostics_free(ignored);
    g_free(path);
    return source;
}

static void audit_against_inputs(struct auditor *auditor, struct budget *budget)
{
    const json_t *options = json_object_get(auditor->report, "options");
    g_autofree const char **settings = g_new0(const char *, field_count(options, "set") + 1);
    FOR_ITEMS (setting, options, "set")
        settings[setting_index] = text_of(setting);
    audit_origin(auditor, settings, budget);
    bool imported = field_has(auditor->report, "model");
    struct basis_texts texts = {
        read_source(imported ? audit_path(auditor, MODEL_IMPORTED_PATH) : audit_input_path(auditor, "model")),
        read_source(audit_path(auditor, SPECIFICATIONS_PATH))};
    struct basis *basis = basis_new(texts, auditor->report, settings, budget);
    auditor->basis = basis;
    if (basis != NULL && !imported)
        audit_sources(auditor, &basis->model, CHECK_BROKEN);
    if (basis != NULL)
        audit_evidence(auditor);
    else if (budget_is_open(budget))
        audit_note_difference(auditor, "the model and its specifications",
                              "they cannot be loaded, or lack what the results speak of");
    basis_free(basis);
}

json_t *audit_folder(const char *folder, const json_t *report, struct budget *budget)
{
    struct auditor auditor = {.folder = folder, .report = report, .checks = json_array()};
    audit_hashes(&auditor);
    audit_views(&auditor);
    g_autofree char *recall = stored_recall(folder, report);
    if (recall != NULL)
        audit_note(&auditor, CHECK_UNCHECKED, "the passes must be run again", "%s", recall);
    if (field_has(report, "any") && !field_has(report, "obligations"))
        audit_note(
            &auditor, CHECK_UNCHECKED, "all results",
            "a report for any number of replicas has no obligations; verify and audit the sizes that matter");
    else
        audit_against_inputs(&auditor, budget);
    audit_note(&auditor, CHECK_UNCHECKED, "drawings",
               "those of the model and of the argument in report.html");
    audit_note(&auditor, CHECK_UNCHECKED, "remarks",
               "vacuity, notes, the wording of proofs, the times and states shown beside a run, counts of "
               "states, failed obligations, and whether any finding is missing");
    return auditor.checks;
}
