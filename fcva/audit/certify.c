/* Writing a report's certificates. Nothing here has to be trusted, since the audit checks what it writes. */
#include "fcva/audit/audit.h"
#include "fcva/audit/task.h"

static json_t *certify_all(const struct basis *basis, const json_t *report,
                           void (*keep)(const char *, const char *, void *), void *context)
{
    json_t *entries = json_array();
    g_autoptr(GArray) tasks = basis == NULL ? NULL : tasks_read(basis, report);
    size_t work = certificate_work_of_report();
    FOR_ITEMS (obligation, report, "obligations") {
        if (!field_is(obligation, "verdict", "pass"))
            continue;
        json_t *entry = json_pack("{s:I}", "obligation", (json_int_t)obligation_index);
        json_array_append_new(entries, entry);
        g_autoptr(json_t) certificate = NULL;
        struct certificate_outcome outcome = {CHECK_UNCHECKED, NULL};
        if (tasks != NULL && budget_is_open(script_budget(basis->script)))
            outcome = certificate_make(basis, &g_array_index(tasks, struct task, obligation_index), &work,
                                       &certificate);
        if (certificate != NULL) {
            g_autofree char *path = g_strdup_printf("certificates/%zu.json", obligation_index);
            g_autofree char *text = json_dumps(certificate, JSON_COMPACT);
            keep(path, text, context);
            json_object_set_new(entry, "path", json_string(path));
        } else {
            json_object_set_new(
                entry, "omitted",
                json_string(outcome.detail != NULL ? outcome.detail : "the run had reached its limit"));
        }
        g_free(outcome.detail);
    }
    return entries;
}

/* The script is loaded afresh, so that the certificates owe nothing to the order in which threads evaluated
 * it. */
json_t *audit_certify(const struct model *model, const json_t *report, struct budget *budget,
                      void (*keep)(const char *path, const char *text, void *context), void *context)
{
    struct diagnostics *ignored = diagnostics_new();
    struct budget *share = budget_share(budget, 0, 0);
    const struct source *source = script_source(model->script, 0);
    struct model fresh = *model;
    fresh.script = !field_has(report, "obligations")
                       ? NULL
                       : script_load(source_from_bytes(source->path, source->text, source->length),
                                     &(struct script_options){
                                         .timed = true, .settings = model->settings, .budget = share},
                                     ignored);
    struct basis *basis = fresh.script == NULL ? NULL : basis_new(&fresh, ignored);
    json_t *entries = certify_all(basis, report, keep, context);
    basis_free(basis);
    script_free(fresh.script);
    budget_free(share);
    diagnostics_free(ignored);
    return entries;
}
