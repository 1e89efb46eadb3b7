#include "fcva/report/report.h"

#include "fcva/audit/audit.h"
#include "fcva/audit/formulas.h"
#include "fcva/audit/lemmas.h"
#include "fcva/certify/certify.h"
#include "fcva/conform/save.h"
#include "fcva/output/fields.h"
#include "fcva/report/argument.h"
#include "fcva/report/assumptions.h"
#include "fcva/report/definitions.h"
#include "fcva/report/inputs.h"
#include "fcva/report/junit.h"
#include "fcva/report/outline.h"
#include "fcva/report/page/page.h"
#include "fcva/version.h"

enum { LONGEST_NAME_IN_PATH = 60 };

static void append_word(GString *command, const char *word)
{
    bool plain = *word != '\0' && word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=")] == '\0';
    g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, " %s", quoted);
}

/* The options that shape the results, and the command that repeats the run from inside the folder. */
static void record_options(const struct options *options, json_t *report)
{
    g_autoptr(GString) command = g_string_new("fcva verify");
    FOR_ITEMS (input, report, "inputs") {
        g_string_append(command, field_is(input, "role", "list") ? " --trace" : "");
        if (!field_is(input, "role", "referenced"))
            append_word(command, field_text(input, "path"));
    }
    json_t *recorded = json_object();
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const char *name = option_table[option].name;
        if (!options->given[option] || !option_table[option].shapes_results)
            continue;
        if (options->values[option] == NULL) {
            json_object_set_new(recorded, name, json_true());
            g_string_append_printf(command, " --%s", name);
        }
        for (char **value = options->values[option]; value != NULL && *value != NULL; value++) {
            if (option == OPTION_SET)
                field_append(recorded, name, text_value(*value));
            else
                json_object_set_new(recorded, name, text_value(*value));
            g_string_append_printf(command, " --%s", name);
            append_word(command, *value);
        }
    }
    g_string_append(command, " --report again");
    json_object_set_new(report, "options", recorded);
    json_object_set_new(report, "command", text_value(command->str));
}

/* Takes out of the report all that differs between two runs on the same inputs. */
static json_t *extract_timings(const struct report_material *material, json_t *report)
{
    json_t *timings = json_pack("{s:i, s:f, s:i, s:[]}", "format", FCVA_FORMAT, "seconds", material->seconds,
                                "threads", material->options->threads, "reused");
    FOR_ITEMS (result, report, "results")
        if (field_has(result, "reused"))
            field_append(timings, "reused", text_value(field_text(result, "name")));
    static const char *const lists[] = {"results", "obligations", "side_conditions"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        FOR_ITEMS (item, report, lists[i])
            json_object_del(item, "reused");
    return timings;
}

static char *json_text(const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    return g_strconcat(text, "\n", NULL);
}

/* Takes `text`. */
static json_t *add_text(struct bundle *bundle, const char *path, char *text)
{
    json_t *entry = bundle_add(bundle, path, text, strlen(text));
    g_free(text);
    return entry;
}

static void add_evidence(const struct report_material *material, json_t *report, struct bundle *bundle)
{
    if (material->model->import != NULL)
        field_append(report, "files",
                     add_text(bundle, MODEL_IMPORTED_PATH, g_strdup(import_text(material->model->import))));
    field_append(report, "files", add_text(bundle, SPECIFICATIONS_PATH, g_strdup(material->specifications)));
    const struct certificates *made = material->certificates;
    if (made->formulas != NULL)
        field_append(report, "files",
                     add_text(bundle, FORMULAS_PATH, g_strconcat(made->formulas, "\n", NULL)));
    if (made->lemmas != NULL)
        field_append(report, "files", add_text(bundle, LEMMAS_PATH, g_strdup(made->lemmas)));
    if (made->nodes != NULL)
        field_append(report, "files", bundle_add(bundle, CERTIFICATE_PATH, made->nodes, strlen(made->nodes)));
    json_object_set(report, "certificates", made->entries);
}

/* A claim's name may hold anything, so its file is named by its number too. */
static void add_logs(json_t *report, struct bundle *bundle)
{
    static const char *const runs[] = {"counterexample", "witness"};
    FOR_ITEMS (result, report, "results")
        for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
            json_t *run = json_object_get(result, runs[i]);
            g_autofree char *title = g_strdup_printf("The %s of %s", runs[i], field_text(result, "name"));
            char *log = run_as_log(run, json_object_get(report, "model"), title);
            if (log == NULL)
                continue;
            g_autofree char *name = g_strcanon(g_strndup(field_text(result, "name"), LONGEST_NAME_IN_PATH),
                                               G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
            g_autofree char *path = g_strdup_printf("logs/%zu-%s-%s.log", result_index + 1, name, runs[i]);
            json_object_set_new(run, "log", json_string(path));
            field_append(report, "files", add_text(bundle, path, log));
        }
}

static void add_views(const struct report_material *material, json_t *report, struct bundle *bundle)
{
    g_autoptr(json_t) argument = argument_build(report);
    g_autoptr(json_t) outline = material->model->import != NULL
                                    ? json_incref(json_object_get(report, "model"))
                                    : outline_script(material->model, report);
    field_append(report, "files", add_text(bundle, "junit.xml", junit_text(report)));
    field_append(report, "files", add_text(bundle, "argument.gsn.yaml", argument_yaml(argument)));
    field_append(report, "files", add_text(bundle, "report.html", page_text(report, outline, argument)));
}

bool report_write(const struct report_material *material, const char *folder, struct diagnostics *diagnostics)
{
    g_autoptr(json_t) report = json_pack("{s:i, s:{s:s, s:s}}", "format", FCVA_FORMAT, "tool", "name", "fcva",
                                         "version", FCVA_VERSION);
    json_object_update(report, material->answer);
    json_object_set_new(report, "definitions", definitions_describe(material->model, report));
    struct bundle *bundle = bundle_new();
    bool written = inputs_copy(material->model, material->list, report, bundle, diagnostics);
    if (written) {
        g_autoptr(json_t) timings = extract_timings(material, report);
        record_options(material->options, report);
        json_object_set_new(report, "assumptions", assumptions_list(report));
        findings_identify(report);
        add_evidence(material, report, bundle);
        add_logs(report, bundle);
        add_views(material, report, bundle);
        g_autoptr(json_t) entry = add_text(bundle, "report.json", json_text(report));
        json_object_set(timings, "report_sha256", json_object_get(entry, "sha256"));
        json_decref(add_text(bundle, "timings.json", json_text(timings)));
        written = bundle_write(bundle, folder, diagnostics);
    }
    bundle_free(bundle);
    return written;
}
