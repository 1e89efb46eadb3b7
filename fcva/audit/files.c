/* Checking that the folder's files are the ones that report.json names, and that they agree with one another.
 */
#include "cctl2cspt/formula.h"
#include "fcva/audit/auditor.h"
#include "fcva/output/describe.h"
#include "fcva/report/argument.h"
#include "fcva/report/inputs.h"
#include "fcva/report/junit.h"
#include "fcva/report/page/page.h"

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
               text == NULL ? "the file is missing" : "the file does not have the recorded hash");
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

static void note_text(struct auditor *auditor, const char *path, bool same, const char *origin)
{
    audit_note(auditor, same ? CHECK_HOLDS : CHECK_BROKEN, path, "it is %swhat this release makes of %s",
               same ? "" : "not ", origin);
}

static void compare_text(struct auditor *auditor, const char *path, const char *expected, const char *origin)
{
    size_t length = 0;
    g_autofree char *text = audit_read(auditor, path, &length);
    note_text(auditor, path, text != NULL && length == strlen(expected) && strcmp(text, expected) == 0,
              origin);
}

void audit_views(struct auditor *auditor)
{
    g_autofree char *junit = junit_text(auditor->report);
    g_autoptr(json_t) argument = argument_build(auditor->report);
    g_autofree char *yaml = argument_yaml(argument);
    compare_text(auditor, "junit.xml", junit, "report.json");
    compare_text(auditor, "argument.gsn.yaml", yaml, "report.json");
    size_t length = 0;
    g_autofree char *page = audit_read(auditor, "report.html", &length);
    note_text(auditor, "report.html",
              page != NULL && length == strlen(page) && page_shows(page, auditor->report), "report.json");
}

static bool has_text(const json_t *object, const char *field, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
    return strcmp(field_text(object, field), valid) == 0;
}

static bool has_events(const struct auditor *auditor, const json_t *described, const char *field,
                       const struct event_set *events)
{
    g_autoptr(json_t) expected = describe_events(auditor->basis->model, events);
    return json_equal(expected, json_object_get(described, field));
}

static bool components_match(const struct auditor *auditor)
{
    const struct architecture *architecture = auditor->basis->architecture;
    bool same = field_count(auditor->report, "components") == architecture->component_count;
    for (size_t i = 0; same && i < architecture->component_count; i++) {
        const struct component *component = &architecture->components[i];
        const json_t *described = field_item(auditor->report, "components", i);
        g_autofree char *name = model_component_name(auditor->basis->model, component->name.full);
        same = has_text(described, "component", component->name.full) && has_text(described, "name", name) &&
               has_events(auditor, described, "inputs", component->inputs) &&
               has_events(auditor, described, "outputs", component->outputs) &&
               has_events(auditor, described, "labels", component->labels);
    }
    return same;
}

/* Of a report whose components match. */
static bool subsystems_match(const struct auditor *auditor)
{
    const struct architecture *architecture = auditor->basis->architecture;
    bool same = field_count(auditor->report, "subsystems") == architecture->subsystem_count;
    for (size_t i = 0; same && i < architecture->subsystem_count; i++) {
        const struct subsystem *subsystem = &architecture->subsystems[i];
        const json_t *described = field_item(auditor->report, "subsystems", i);
        same = has_text(described, "name", subsystem->name.full) &&
               field_count(described, "members") == subsystem->member_count;
        for (size_t k = 0; same && k < subsystem->member_count; k++)
            same = field_is(field_item(auditor->report, "components", subsystem->members[k]), "name",
                            text_of(field_item(described, "members", k)));
    }
    return same;
}

/* The unit of time, the queue sizes and the like are what the page's reader goes by. */
static bool import_matches(const struct auditor *auditor)
{
    const struct import *import = auditor->basis->model->import;
    const json_t *described = json_object_get(auditor->report, "model");
    if (import == NULL)
        return described == NULL;
    g_autoptr(json_t) expected = json_deep_copy(import_description(import));
    json_object_del(expected, "files");
    return json_equal(expected, described);
}

static bool is_input(const struct auditor *auditor, const struct source *source)
{
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)source->text, source->length);
    return field_find(auditor->report, "inputs", "sha256", hash) != NULL;
}

/* A model can refer to any file, so each that was read must be one that the report has a hash for. */
void audit_sources(struct auditor *auditor, const struct model *model, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GPtrArray) sources = inputs_of_model(model, owned, diagnostics);
    for (size_t i = 0; sources != NULL && i < sources->len; i++)
        if (!is_input(auditor, sources->pdata[i]))
            audit_note(auditor, CHECK_BROKEN, ((const struct source *)sources->pdata[i])->path,
                       "the model reads this file, and the report has no hash for its text");
}

static bool result_matches(const struct auditor *auditor, const struct claim *claim, const json_t *result)
{
    const struct architecture *architecture = auditor->basis->architecture;
    g_autofree char *owner =
        claim->owner == OWNER_COMPONENT
            ? model_component_name(auditor->basis->model,
                                   architecture->components[claim->owner_index].name.full)
            : g_strdup(claim->owner == OWNER_SYSTEM ? "system"
                                                    : architecture->subsystems[claim->owner_index].name.full);
    return has_text(result, "name", claim->name) && has_text(result, "kind", claim_role_name(claim->role)) &&
           has_text(result, "owner", owner) && has_text(result, "formula", claim->written) &&
           has_text(result, "text", claim->description);
}

static bool claims_match(struct auditor *auditor)
{
    const struct basis *basis = auditor->basis;
    for (size_t i = 0; i < basis->statement_count; i++) {
        if (!result_matches(auditor, basis->statements[i].claim, field_item(auditor->report, "results", i))) {
            audit_note(auditor, CHECK_BROKEN, basis->statements[i].claim->name,
                       "the report does not state it as the requirements do");
            return false;
        }
    }
    bool same = field_count(auditor->report, "results") == basis->statement_count;
    audit_note(auditor, same ? CHECK_HOLDS : CHECK_BROKEN, "claims",
               same ? "the results are those of the requirements"
                    : "there are results that the requirements lack");
    return same;
}

/* Frees `text`. */
static bool is_listed(const struct auditor *auditor, size_t *index, char *text)
{
    bool listed = has_text(field_item(auditor->report, "assumptions", (*index)++), "text", text);
    g_free(text);
    return listed;
}

static bool assumptions_match(const struct auditor *auditor)
{
    const struct basis *basis = auditor->basis;
    const json_t *model = basis->model->import == NULL ? NULL : import_description(basis->model->import);
    size_t index = 0;
    bool same = true;
    for (size_t i = 0; i < basis->statement_count; i++) {
        const struct claim *claim = basis->statements[i].claim;
        if (statement_is_of_environment(&basis->statements[i]))
            same &= is_listed(auditor, &index, g_strdup_printf("%s: %s", claim->name, claim->written));
    }
    FOR_ITEMS (assumption, model, "assumptions")
        same &= is_listed(auditor, &index, g_strdup(text_of(assumption)));
    FOR_ITEMS (abstraction, model, "abstractions")
        same &= is_listed(
            auditor, &index,
            g_strdup_printf("%s: %s", field_text(abstraction, "element"), field_text(abstraction, "text")));
    return same && index == field_count(auditor->report, "assumptions");
}

static void note_match(struct auditor *auditor, const char *subject, bool same)
{
    audit_note(auditor, same ? CHECK_HOLDS : CHECK_BROKEN, subject,
               "the report's list is %sthat of the inputs", same ? "" : "not ");
}

bool audit_description(struct auditor *auditor)
{
    const struct basis *basis = auditor->basis;
    if (basis->model->import != NULL)
        compare_text(auditor, MODEL_IMPORTED_PATH, import_text(basis->model->import), "the model");
    compare_text(auditor, "generated/specifications.cspt", basis->generated->str, "the requirements");
    note_match(auditor, "components", components_match(auditor) && subsystems_match(auditor));
    if (!import_matches(auditor))
        audit_note(auditor, CHECK_BROKEN, "model", "the report does not describe it as the import does");
    note_match(auditor, "assumptions", assumptions_match(auditor));
    return claims_match(auditor);
}
