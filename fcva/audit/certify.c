/* Writing a report's certificates. Nothing here has to be trusted, since the audit checks what it writes. */
#include "fcva/audit/audit.h"
#include "fcva/audit/task.h"

struct shelf {
    const json_t *report;
    struct certificates *made;
    struct diagnostics *diagnostics;
    GHashTable *paths; /* by the hash of the text, since obligations about the same states share a file */
};

/* False if the obligation turns out not to hold. */
static bool certify(struct certifier *certifier, const struct task *task, const struct shelf *shelf,
                    json_t *entry)
{
    g_autoptr(json_t) certificate = NULL;
    struct certificate_outcome outcome = certificate_make(certifier, task, &certificate);
    g_autofree char *detail = outcome.detail;
    if (outcome.status == CHECK_BROKEN) {
        const json_t *obligation =
            field_item(shelf->report, "obligations", field_number(entry, "obligation"));
        diagnostic_hint(diagnostics_error(shelf->diagnostics, NO_SPAN,
                                          "internal error: '%s' passed, but the reference interpreter finds "
                                          "that %s",
                                          field_text(obligation, "text"), detail),
                        "no verdict of this run can be trusted; run again with --no-cache, and report this "
                        "with the model");
        return false;
    }
    if (certificate == NULL) {
        json_object_set_new(entry, "omitted", json_string(detail));
        return true;
    }
    g_autofree char *text = json_dumps(certificate, JSON_COMPACT),
                    *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    char *path = g_hash_table_lookup(shelf->paths, hash);
    if (path == NULL) {
        path = g_strdup_printf("certificates/%d.json", (int)field_number(entry, "obligation"));
        g_hash_table_insert(shelf->paths, g_steal_pointer(&hash), path);
        g_ptr_array_add(shelf->made->paths, path);
        g_ptr_array_add(shelf->made->texts, g_steal_pointer(&text));
    }
    json_object_del(entry, "omitted");
    json_object_set_new(entry, "path", json_string(path));
    return true;
}

static const struct task *task_of(const GArray *tasks, const json_t *entry)
{
    return &g_array_index(tasks, struct task, field_number(entry, "obligation"));
}

static int by_size(const void *first, const void *second, void *tasks)
{
    size_t left = task_of(tasks, *(json_t *const *)first)->states,
           right = task_of(tasks, *(json_t *const *)second)->states;
    return (left > right) - (left < right);
}

/* The smallest come first, so that the work goes furthest. */
static bool certify_all(const struct basis *basis, const struct shelf *shelf, GPtrArray *entries)
{
    g_autoptr(GArray) tasks = tasks_read(basis, shelf->report);
    struct certifier *certifier = certifier_new(basis, WORK_OF_REPORT);
    g_ptr_array_sort_with_data(entries, by_size, tasks);
    bool agrees = true;
    for (size_t i = 0; agrees && i < entries->len && budget_is_open(script_budget(basis->script)); i++)
        agrees = certify(certifier, task_of(tasks, entries->pdata[i]), shelf, entries->pdata[i]);
    certifier_free(certifier);
    return agrees;
}

/* The script is loaded afresh, so that the certificates owe nothing to the order in which threads evaluated
 * it. */
struct certificates *certificates_make(const struct model *model, const json_t *answer,
                                       const char *specifications, struct budget *budget,
                                       struct diagnostics *diagnostics)
{
    struct budget *share = budget_share(budget, 0, 0);
    g_autoptr(json_t) report = json_copy((json_t *)answer);
    if (model->import != NULL)
        json_object_set(report, "model", (json_t *)import_description(model->import));
    const struct source *source = script_source(model->script, 0);
    struct basis *basis =
        !field_has(report, "obligations")
            ? NULL
            : basis_new((struct basis_texts){source_from_bytes(source->path, source->text, source->length),
                                             source_from_text(SPECIFICATIONS_PATH, specifications)},
                        report, model->settings, share);
    struct certificates *made = g_new(struct certificates, 1);
    *made = (struct certificates){json_array(), g_ptr_array_new_with_free_func(g_free),
                                  g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    FOR_ITEMS (obligation, report, "obligations") {
        if (!field_is(obligation, "verdict", "pass"))
            continue;
        json_t *entry = json_pack("{s:I, s:s}", "obligation", (json_int_t)obligation_index, "omitted",
                                  "the run had reached its limit");
        json_array_append_new(made->entries, entry);
        g_ptr_array_add(pending, entry);
    }
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (basis != NULL && !certify_all(basis, &(struct shelf){report, made, diagnostics, paths}, pending))
        g_clear_pointer(&made, certificates_free);
    basis_free(basis);
    budget_free(share);
    return made;
}

void certificates_free(struct certificates *certificates)
{
    if (certificates == NULL)
        return;
    json_decref(certificates->entries);
    g_ptr_array_unref(certificates->paths);
    g_ptr_array_unref(certificates->texts);
    g_free(certificates);
}
