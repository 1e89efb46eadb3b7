#include "fcva/report/stored.h"

#include "fcva/output/fields.h"
#include "fcva/version.h"

const char *stored_release(const json_t *report)
{
    return field_text(json_object_get(report, "tool"), "version");
}

static bool took_from_cache(const char *path)
{
    g_autofree char *folder =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *file = g_build_filename(folder, "timings.json", NULL);
    g_autoptr(json_t) timings = json_load_file(file, 0, NULL);
    return timings == NULL || field_has(timings, "reused");
}

char *stored_recall(const char *path, const json_t *report)
{
    if (!g_str_equal(stored_release(report), "0.1.0") ||
        field_find(report, "results", "verdict", "pass") == NULL)
        return NULL;
    if (field_has(report, "model"))
        return g_strdup("the importer of fcva 0.1.0 lost behaviour that the real program has");
    return took_from_cache(path)
               ? g_strdup("fcva 0.1.0 could take an edited model for the one in its cache, "
                          "and timings.json does not show that the run took nothing from there")
               : NULL;
}

json_t *stored_answer_read(const char *path, struct diagnostics *diagnostics)
{
    g_autofree char *file =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, "report.json", NULL) : g_strdup(path);
    struct source *source = source_read(file, NO_SPAN, diagnostics);
    if (source == NULL)
        return NULL;
    json_error_t error;
    json_t *answer = json_loadb(source->text + source->start, source->length - source->start,
                                JSON_REJECT_DUPLICATES, &error);
    struct span start = source_line(source, 1);
    size_t errors = diagnostics_error_count(diagnostics);
    if (answer == NULL) {
        uint32_t at = MIN(source->start + (size_t)error.position, source->length);
        diagnostic_hint(
            diagnostics_error(diagnostics, (struct span){source, at, at}, "this is not JSON: %s", error.text),
            "give a folder that 'fcva verify --report' wrote, or its report.json");
    } else if (field_number(answer, "format") > FCVA_FORMAT) {
        diagnostic_hint(
            diagnostics_error(diagnostics, start, "this report is in a later format than %d", FCVA_FORMAT),
            "open it with the release that wrote it");
    } else if (field_number(answer, "format") < 1 || !json_is_array(json_object_get(answer, "results"))) {
        diagnostic_hint(
            diagnostics_error(diagnostics, start, "this is not a report: it lacks \"format\" or \"results\""),
            "give a folder that 'fcva verify --report' wrote, or its report.json");
    }
    source_free(source);
    if (diagnostics_error_count(diagnostics) > errors)
        g_clear_pointer(&answer, json_decref);
    g_autofree char *recall = stored_recall(path, answer);
    if (recall != NULL)
        diagnostic_hint(diagnostics_warning(diagnostics, NO_SPAN, "the passes in '%s' must be run again: %s",
                                            path, recall),
                        "in its folder, run: %s", field_text(answer, "command"));
    return answer;
}
