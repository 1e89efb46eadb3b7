/* Reading the folder's files, and checking that they are the ones that report.json names. */
#include "fcva/audit/auditor.h"
#include "fcva/report/inputs.h"

char *audit_path(const struct auditor *auditor, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    if (*path == '\0' || g_path_is_absolute(path) || g_strv_contains((const char *const *)parts, ".."))
        return NULL;
    return g_build_filename(auditor->folder, path, NULL);
}

char *audit_read(const struct auditor *auditor, const char *path, size_t *length)
{
    g_autofree char *file = audit_path(auditor, path);
    char *text = NULL;
    if (file != NULL && g_file_test(file, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(file, &text, length, NULL);
    return text;
}

json_t *audit_read_json(const struct auditor *auditor, const char *path)
{
    size_t length = 0;
    g_autofree char *text = field_find(auditor->report, "files", "path", path) == NULL
                                ? NULL
                                : audit_read(auditor, path, &length);
    return text == NULL ? NULL : json_loadb(text, length, 0, NULL);
}

static bool hash_holds(struct auditor *auditor, const json_t *entry)
{
    size_t length = 0;
    const char *path = field_text(entry, "path");
    g_autofree char *text = audit_read(auditor, path, &length);
    g_autofree char *hash =
        text == NULL ? NULL : g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
    if (hash != NULL && field_is(entry, "sha256", hash))
        return true;
    audit_note(auditor, CHECK_BROKEN, path,
               text == NULL ? "the file is missing"
               : strstr(text, "\r\n") != NULL
                   ? "the file does not have the recorded hash; were its line endings converted?"
                   : "the file does not have the recorded hash");
    return false;
}

void audit_hashes(struct auditor *auditor)
{
    bool holds = true;
    FOR_ITEMS (entry, auditor->report, "inputs")
        holds &= hash_holds(auditor, entry);
    FOR_ITEMS (entry, auditor->report, "files")
        holds &= hash_holds(auditor, entry);
    if (field_find(auditor->report, "files", "path", "report.html") == NULL)
        audit_note(auditor, CHECK_BROKEN, "report.html", "the report has no hash for it");
    if (holds)
        audit_note(auditor, CHECK_HOLDS, "hashes", "all %zu files have the recorded hashes",
                   field_count(auditor->report, "inputs") + field_count(auditor->report, "files"));
}

char *audit_input_path(const struct auditor *auditor, const char *role)
{
    return audit_path(auditor, field_text(field_find(auditor->report, "inputs", "role", role), "path"));
}

static bool is_input(const struct auditor *auditor, const struct source *source)
{
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)source->text, source->length);
    return field_find(auditor->report, "inputs", "sha256", hash) != NULL;
}

/* A model can refer to any file, so each that was read must be one that the report has a hash for. */
void audit_sources(struct auditor *auditor, const struct model *model, enum status_of_check otherwise)
{
    struct diagnostics *diagnostics = diagnostics_new();
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GPtrArray) sources = inputs_of_model(model, owned, diagnostics);
    for (size_t i = 0; sources != NULL && i < sources->len; i++)
        if (!is_input(auditor, sources->pdata[i]))
            audit_note(auditor, otherwise, ((const struct source *)sources->pdata[i])->path,
                       "the model reads this file, and the report has no hash for its text");
    diagnostics_free(diagnostics);
}
