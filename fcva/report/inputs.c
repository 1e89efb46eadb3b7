#include "fcva/report/inputs.h"

#include "cctl2cspt/requirements.h"
#include "fcva/output/fields.h"

GPtrArray *inputs_of_model(const struct model *model, GPtrArray *owned, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (size_t i = 0; model->import == NULL && script_source(model->script, i) != NULL; i++)
        g_ptr_array_add(sources, (void *)script_source(model->script, i));
    FOR_ITEMS (path, model->import == NULL ? NULL : import_description(model->import), "files") {
        struct source *source = source_read(text_of(path), NO_SPAN, diagnostics);
        if (source == NULL)
            return NULL;
        g_ptr_array_add(owned, source);
        g_ptr_array_add(sources, source);
    }
    return g_steal_pointer(&sources);
}

/* How much of their absolute paths is a folder that all have in common. */
static size_t common_folder_length(const GPtrArray *paths)
{
    const char *first = paths->pdata[0];
    size_t length = strlen(first);
    for (size_t i = 0; i < paths->len; i++)
        while (length > 0 && (first[length - 1] != '/' || strncmp(first, paths->pdata[i], length) != 0))
            length--;
    return length;
}

static void repoint(json_t *value, GHashTable *copies)
{
    const char *copy = g_hash_table_lookup(copies, field_text(value, "file"));
    if (copy != NULL)
        json_object_set_new(value, "file", text_value(copy));
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member)
        repoint(member, copies);
    for (size_t i = 0; i < json_array_size(value); i++)
        repoint(json_array_get(value, i), copies);
}

/* Takes `path`. */
static void add_copy(const struct source *source, char *path, const char *role, json_t *report,
                     struct bundle *bundle, GHashTable *copies)
{
    if (!bundle_has(bundle, path)) {
        json_t *entry = bundle_add(bundle, path, source->text, source->length);
        json_object_set_new(entry, "role", json_string(role));
        field_append(report, "inputs", entry);
    }
    g_hash_table_insert(copies, g_utf8_make_valid(source->path, -1), path);
}

/* For a file that no other refers to, so that it may lie anywhere. Its ending is kept. */
static void add_copy_by_name(const struct source *source, const char *role, json_t *report,
                             struct bundle *bundle, GHashTable *copies)
{
    g_autofree char *name = g_filename_display_basename(source->path);
    GString *path = g_string_new("inputs/");
    for (g_string_append(path, name); bundle_has(bundle, path->str);)
        g_string_insert_c(path, strlen("inputs/"), '_');
    add_copy(source, g_string_free(path, FALSE), role, report, bundle, copies);
}

bool inputs_copy(const struct model *model, const struct source *list, json_t *report, struct bundle *bundle,
                 struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GPtrArray) sources = inputs_of_model(model, owned, diagnostics);
    if (sources == NULL)
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < sources->len; i++) {
        g_autofree char *absolute =
            g_canonicalize_filename(((const struct source *)sources->pdata[i])->path, NULL);
        g_ptr_array_add(paths, g_utf8_make_valid(absolute, -1));
    }
    size_t shared = common_folder_length(paths);
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < sources->len; i++)
        add_copy(sources->pdata[i], g_strconcat("inputs/", (char *)paths->pdata[i] + shared, NULL),
                 i == 0 ? "model" : "referenced", report, bundle, copies);

    if (model->requirements != NULL)
        add_copy_by_name(requirements_source(model->requirements), "requirements", report, bundle, copies);
    if (list != NULL)
        add_copy_by_name(list, "list", report, bundle, copies);
    json_object_del(json_object_get(report, "model"), "files");
    repoint(report, copies);
    return true;
}
