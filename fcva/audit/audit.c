/* The order of an audit: the files, the obligations, and then what is concluded from them. */
#include "fcva/audit/audit.h"

#include "fcva/audit/auditor.h"
#include "fcva/audit/checker/stored.h"
#include "fcva/audit/formulas.h"
#include "fcva/audit/lemmas.h"
#include "fcva/audit/pairs.h"
#include "fcva/report/stored.h"

/* `opened` has the certificates of format 2, by path. */
static struct certificate_outcome check_by_file(struct auditor *auditor, struct task *task,
                                                const json_t *entry, GHashTable *opened)
{
    const char *path = field_text(entry, "path");
    struct certificate *certificate = g_hash_table_lookup(opened, path);
    if (certificate == NULL) {
        g_autoptr(json_t) content = audit_read_json(auditor, path);
        if (field_number(content, "format") == 1)
            return pairs_check(auditor->basis, task, content);
        if (field_number(content, "format") > CERTIFICATE_FORMAT)
            return (struct certificate_outcome){
                audit_worth_of_difference(auditor),
                g_strdup("its certificate is in the format of a later release")};
        if (field_number(content, "format") != CERTIFICATE_FORMAT)
            return (struct certificate_outcome){CHECK_BROKEN, g_strdup("its certificate cannot be read")};
        certificate = certificate_open(auditor->basis, g_steal_pointer(&content));
        g_hash_table_insert(opened, (void *)path, certificate);
    }
    return certificate_judge(certificate, (size_t)field_number(entry, "node"), task);
}

static struct certificate_outcome check_task(struct auditor *auditor, struct task *task, const json_t *entry,
                                             GHashTable *opened)
{
    if (task->kind == TASK_MALFORMED)
        return (struct certificate_outcome){CHECK_BROKEN,
                                            g_strdup("it is out of place, or is not about this model")};
    if (entry == NULL)
        return (struct certificate_outcome){
            task->passed ? CHECK_BROKEN : CHECK_UNCHECKED,
            g_strdup("the report neither has a certificate for it nor says why not")};
    if (!field_has(entry, "path"))
        return (struct certificate_outcome){CHECK_UNCHECKED, g_strdup(field_text(entry, "omitted"))};
    return check_by_file(auditor, task, entry, opened);
}

static void audit_obligations(struct auditor *auditor)
{
    g_autofree const json_t **entries = g_new0(const json_t *, auditor->tasks->len + 1);
    FOR_ITEMS (entry, auditor->report, "certificates") {
        size_t index = field_number(entry, "obligation");
        if (index < auditor->tasks->len)
            entries[index] = entry;
        else
            audit_note(auditor, CHECK_BROKEN, "certificates",
                       "one is for obligation %zu, which the report lacks", index);
    }
    g_autoptr(GHashTable) opened =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)certificate_free);
    for (size_t i = 0; i < auditor->tasks->len; i++) {
        struct task *task = &g_array_index(auditor->tasks, struct task, i);
        if (!task->needs_certificate && task->kind != TASK_MALFORMED)
            continue;
        struct certificate_outcome outcome = check_task(auditor, task, entries[i], opened);
        g_autofree char *subject =
            g_strdup_printf("obligation %zu, %s", i, field_text(task->described, "text"));
        audit_note(auditor, task->status = outcome.status, subject, "%s", outcome.detail);
        task->detail =
            field_text(json_array_get(auditor->checks, json_array_size(auditor->checks) - 1), "detail");
        g_free(outcome.detail);
    }
}

/* The page shows the report's own mark, so that must not promise more than the audit finds. */
static void count_verdict(struct auditor *auditor, const json_t *result, const json_t *check)
{
    bool holds = field_is(check, "status", "holds");
    auditor->confirmed +=
        holds && result_is_decided(result) && !(auditor->recalled && field_is(result, "verdict", "pass"));
    if (field_has(result, "confirmed") && field_is(check, "status", "unchecked") &&
        budget_is_open(script_budget(auditor->basis->script)))
        audit_note_difference(auditor, field_text(result, "name"),
                              "the report marks it as confirmed, and it is not");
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
        count_verdict(auditor, result, audit_verdict(auditor, result_index));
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
    g_autoptr(json_t) formulas = audit_read_json(auditor, FORMULAS_PATH);
    struct basis_texts texts = {
        read_source(imported ? audit_path(auditor, MODEL_IMPORTED_PATH) : audit_input_path(auditor, "model")),
        read_source(audit_path(auditor, SPECIFICATIONS_PATH)), formulas};
    struct basis *basis = basis_new(texts, auditor->report, settings, budget);
    if (basis != NULL && field_has(auditor->report, "inferred")) {
        audit_lemmas(auditor, basis);
        if (!basis_add_lemmas(basis, read_source(audit_path(auditor, LEMMAS_PATH)), auditor->report))
            g_clear_pointer(&basis, basis_free);
    }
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
    auditor.recalled = recall != NULL;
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
               "states, and whether any finding is missing");
    size_t total = 0;
    FOR_ITEMS (result, report, "results")
        total += result_is_decided(result);
    return json_pack("{s:{s:I, s:I}, s:o}", "verdicts", "confirmed", (json_int_t)auditor.confirmed, "total",
                     (json_int_t)total, "checks", auditor.checks);
}
