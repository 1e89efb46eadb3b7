#include "fcva/report/stored.h"

#include "fcva/output/fields.h"
#include "fcva/version.h"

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
    return answer;
}
