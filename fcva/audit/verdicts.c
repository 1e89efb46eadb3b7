/* Confirming the verdicts, once the obligations have been checked. The audit and `verify --report` share
 * this. */
#include "fcva/audit/audit.h"
#include "fcva/audit/auditor.h"

bool result_is_decided(const json_t *result)
{
    return field_is(result, "verdict", "pass") || field_is(result, "verdict", "fail");
}

static const struct task *unchecked_task_of(const struct auditor *auditor, const json_t *owner)
{
    g_autoptr(GPtrArray) cited = tasks_cited(auditor->tasks, owner);
    for (guint i = 0; i < cited->len; i++) {
        const struct task *task = cited->pdata[i];
        if (task != NULL && task->status == CHECK_UNCHECKED && task->detail != NULL)
            return task;
    }
    return NULL;
}

/* Names an obligation that is not checked: the result's own, or else one of a side condition or of a claim
 * that it rests on. */
static char *why_unconfirmed(const struct auditor *auditor, const json_t *result)
{
    const json_t *proof = json_object_get(result, "proof");
    const struct task *task = unchecked_task_of(auditor, result);
    FOR_ITEMS (name, proof, "side_conditions")
        if (task == NULL)
            task = unchecked_task_of(auditor,
                                     field_find(auditor->report, "side_conditions", "name", text_of(name)));
    FOR_ITEMS (name, proof, "claims")
        if (task == NULL)
            task = unchecked_task_of(auditor, field_find(auditor->report, "results", "name", text_of(name)));
    return task == NULL ? NULL
                        : g_strdup_printf("it rests on '%s', which is not confirmed: %s",
                                          field_text(task->described, "text"), task->detail);
}

const json_t *audit_verdict(struct auditor *auditor, size_t index)
{
    const struct statement *statement = &auditor->basis->statements[index];
    const json_t *result = field_item(auditor->report, "results", index);
    g_autofree char *subject =
        g_strdup_printf("%s: %s", statement->claim->name, field_text(result, "verdict"));
    bool environment = statement_is_of_environment(statement);
    if (environment != field_is(result, "verdict", "assumed")) {
        audit_note(auditor, CHECK_BROKEN, subject,
                   "exactly the assumptions about the environment are assumed");
    } else if (environment) {
        return NULL;
    } else if (field_is(result, "verdict", "pass") && !field_has(result, "counterexample")) {
        enum status_of_check worth = derive_pass(auditor, statement, result);
        audit_note(auditor, worth, subject, "%s", derivation_text(worth));
    } else if (field_is(result, "verdict", "fail") && auditor->basis->has_unused_assumption) {
        audit_note(auditor, CHECK_BROKEN, subject,
                   "no run is known to keep an assumption that has no monitor");
    } else if (field_is(result, "verdict", "fail")) {
        audit_failure(auditor, statement, subject, result);
    } else if (!field_is(result, "verdict", "unknown") || !field_has(result, "reason") ||
               field_has(result, "counterexample")) {
        audit_note(auditor, CHECK_BROKEN, subject, "the verdict does not agree with the rest of the result");
    } else {
        audit_note(auditor, CHECK_UNCHECKED, subject, "it claims nothing; it was not tried again");
    }
    json_t *check = json_array_get(auditor->checks, json_array_size(auditor->checks) - 1);
    char *cause = result_is_decided(result) && field_is(check, "status", "unchecked")
                      ? why_unconfirmed(auditor, result)
                      : NULL;
    if (cause != NULL)
        json_object_set_new(check, "detail", text_value_take(cause));
    return check;
}

static void mark(json_t *result, const char *why_not)
{
    if (!result_is_decided(result))
        return;
    json_object_set_new(result, "confirmed", json_boolean(why_not == NULL));
    json_object_del(result, "not_confirmed");
    if (why_not != NULL)
        json_object_set_new(result, "not_confirmed", text_value(why_not));
}

void audit_mark_unconfirmed(json_t *report, const char *reason)
{
    FOR_ITEMS (result, report, "results")
        mark(result, reason);
}

json_t *audit_mark_verdicts(const struct basis *basis, GArray *tasks, json_t *report)
{
    g_autoptr(json_t) checks = json_array();
    g_autofree enum status_of_check *traces = g_new0(enum status_of_check, basis->statement_count + 1);
    struct auditor auditor = {
        .report = report, .checks = checks, .basis = basis, .tasks = tasks, .traces = traces};
    derive_premises(&auditor);
    FOR_ITEMS (result, report, "results") {
        if (field_has(result, "confirmed"))
            continue;
        const json_t *check = audit_verdict(&auditor, result_index);
        if (field_is(check, "status", "broken"))
            return json_deep_copy(check);
        mark(result, field_is(check, "status", "holds") ? NULL : field_text(check, "detail"));
    }
    return NULL;
}
