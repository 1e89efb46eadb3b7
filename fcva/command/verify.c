/* `fcva verify`. */
#include <sys/stat.h>

#include "fcva/certify/certify.h"
#include "fcva/command/commands.h"
#include "fcva/replicas/replicas.h"
#include "fcva/report/bundle.h"
#include "fcva/report/report.h"
#include "fcva/traceability/matrix.h"
#include "fcva/verify/lemmas.h"
#include "fcva/verify/margin.h"
#include "fcva/verify/queues.h"
#include "fcva/version.h"

static char *cache_folder(const struct options *options)
{
    if (options->given[OPTION_NO_CACHE] || g_strcmp0(options_text(options, OPTION_CACHE), "") == 0)
        return NULL;
    if (options->given[OPTION_CACHE])
        return g_strdup(options_text(options, OPTION_CACHE));
    return g_build_filename(g_get_user_cache_dir(), "fcva", NULL);
}

/* Two builds of one version may differ, and must not trust each other's results. */
static char *build_version(void)
{
    struct stat program = {0};
    stat("/proc/self/exe", &program);
    return g_strdup_printf("%s %jd %jd", FCVA_VERSION, (intmax_t)program.st_size, (intmax_t)program.st_mtime);
}

/* If the queues had to be longer, it is from then on as if --queue had been given, so that a report records
 * it. */
static json_t *verify_with_enough_places(struct invocation *invocation, const struct verify_options *options,
                                         GString *generated)
{
    unsigned first = queues_places(invocation->model);
    json_t *answer = queues_verify(invocation->model, options, generated, invocation->diagnostics);
    unsigned places = queues_places(invocation->model);
    if (places == first)
        return answer;
    invocation->options.given[OPTION_QUEUE] = true;
    invocation->options.values[OPTION_QUEUE] = g_new0(char *, 2);
    invocation->options.values[OPTION_QUEUE][0] = g_strdup_printf("%u", places);
    diagnostics_warning(invocation->diagnostics, NO_SPAN,
                        "each queue is given %u places, as with --queue %u, since one overflows with fewer",
                        places, places);
    return answer;
}

static bool suits_margin(struct invocation *invocation)
{
    const struct import *import = invocation->model->import;
    if (!invocation->options.given[OPTION_MARGIN] ||
        (import != NULL && (!import_timing(import)->lacks_latency || import_timing(import)->is_tick_given)))
        return true;
    diagnostic_hint(diagnostics_error(
                        invocation->diagnostics, NO_SPAN,
                        import == NULL
                            ? "--margin is about the steps of capsules, and a script has none"
                            : "--margin needs to know how long a message takes, and the model has no timer"),
                    import == NULL ? "measure a delay with a query, such as 'max delay from req to ack'"
                                   : "give --latency, such as --latency 0..1ms");
    return false;
}

/* NULL, if a limit or an error left no verdicts. `generated` may be NULL. */
static json_t *load_and_verify(struct invocation *invocation, GString *generated)
{
    if (!invocation_load(invocation, invocation_argument(invocation, 1)) || !suits_margin(invocation))
        return NULL;
    g_autofree char *folder = cache_folder(&invocation->options);
    g_autofree char *version = build_version();
    struct verify_options options = {
        .search = invocation->search,
        .whole = invocation->options.given[OPTION_WHOLE],
        .infers = invocation->options.given[OPTION_CONTRACTS],
        .witnesses = invocation->options.given[OPTION_WITNESSES],
        .cache_folder = folder,
        .version = version,
        .only = options_text(&invocation->options, OPTION_ONLY),
    };
    if (!options_number(&invocation->options, OPTION_SYMMETRY, G_MAXINT, &options.least_replicas,
                        invocation->diagnostics))
        return NULL;
    const char *constant = options_text(&invocation->options, OPTION_ANY);
    if (constant != NULL)
        return replicas_verify(invocation->model, constant, &options, invocation->diagnostics);
    json_t *answer = invocation->model->import != NULL && !invocation->options.given[OPTION_QUEUE]
                         ? verify_with_enough_places(invocation, &options, generated)
                         : verify_model(invocation->model, &options, generated, invocation->diagnostics);
    if (answer != NULL && invocation->options.given[OPTION_MARGIN])
        margins_add(answer, invocation->model, &options);
    return answer;
}

/* Or its verdicts might be taken for those of this run. */
static void warn_of_earlier_report(struct invocation *invocation, const char *folder)
{
    g_autofree char *earlier = folder == NULL ? NULL : g_build_filename(folder, "report.json", NULL);
    if (earlier != NULL && g_file_test(earlier, G_FILE_TEST_EXISTS))
        diagnostics_warning(invocation->diagnostics, NO_SPAN,
                            "no report was written; the one in '%s' is from an earlier run", folder);
}

static void announce_report(struct invocation *invocation, const char *folder)
{
    size_t confirmed = 0, total = 0;
    FOR_ITEMS (result, invocation->answer, "results") {
        confirmed += field_has(result, "confirmed");
        total += json_object_get(result, "confirmed") != NULL;
    }
    g_string_append_printf(invocation->terminal.text,
                           "Verdicts confirmed by the checker: %zu of %zu\nThe report is %s/report.html\n",
                           confirmed, total, folder);
}

static bool has_unmet_condition(const json_t *answer)
{
    FOR_ITEMS (condition, answer, "side_conditions")
        if (!field_has(condition, "holds"))
            return true;
    return false;
}

/* These options are about all claims together. */
static bool suits_only(struct invocation *invocation)
{
    static const enum option others[] = {OPTION_REPORT, OPTION_TRACE, OPTION_ANY};
    for (size_t i = 0; invocation->options.given[OPTION_ONLY] && i < G_N_ELEMENTS(others); i++)
        if (invocation->options.given[others[i]]) {
            diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                              "--%s is about all claims, and does not go with --only",
                                              option_table[others[i]].name),
                            "put the claims that you want in a file of their own");
            return false;
        }
    return true;
}

enum status command_verify(struct invocation *invocation)
{
    if (!suits_only(invocation))
        return STATUS_BAD_INPUT;
    gint64 start = g_get_monotonic_time();
    const char *report_folder = invocation->speaks ? options_text(&invocation->options, OPTION_REPORT) : NULL;
    /* Before the work, which may take long. */
    if (report_folder != NULL && !bundle_may_replace(report_folder, invocation->diagnostics))
        return STATUS_BAD_INPUT;
    const char *list_path = options_text(&invocation->options, OPTION_TRACE);
    g_autoptr(requirement_list) list =
        list_path == NULL ? NULL : list_read(list_path, invocation->diagnostics);
    if (list_path != NULL && list == NULL)
        return STATUS_BAD_INPUT;
    g_autoptr(GString) generated = report_folder != NULL ? g_string_new(NULL) : NULL;
    g_autoptr(json_t) verified = load_and_verify(invocation, generated);
    /* Before any verdict is shown, since the checker may refute a pass. */
    struct certificates *certificates =
        verified != NULL && report_folder != NULL
            ? certificates_make(invocation->model, verified, generated->str, invocation->search.budget,
                                invocation->diagnostics)
            : NULL;
    if (verified == NULL || (report_folder != NULL && certificates == NULL)) {
        warn_of_earlier_report(invocation, report_folder);
        return invocation_give_up(invocation);
    }
    json_object_update(invocation->answer, verified);
    if (invocation->model->import != NULL)
        json_object_set_new(invocation->answer, "model",
                            json_deep_copy(import_description(invocation->model->import)));
    if (list != NULL)
        json_object_set_new(invocation->answer, "traceability", matrix_build(list, verified));
    if (invocation->options.given[OPTION_CONTRACTS]) {
        g_autofree char *contracts = lemmas_text(verified);
        invocation_write(invocation, OPTION_CONTRACTS, contracts);
    }
    terminal_verdicts(&invocation->terminal, invocation->answer);
    terminal_details(&invocation->terminal, invocation->answer);
    if (report_folder != NULL && diagnostics_error_count(invocation->diagnostics) == 0) {
        invocation_record_diagnostics(invocation);
        g_autoptr(json_t) answer = invocation->options.given[OPTION_JSON] ? json_deep_copy(invocation->answer)
                                                                          : json_incref(invocation->answer);
        struct report_material material = {
            .model = invocation->model,
            .list = list == NULL ? NULL : list->source,
            .answer = answer,
            .options = &invocation->options,
            .specifications = generated->str,
            .seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC,
            .certificates = certificates,
        };
        if (report_write(&material, report_folder, invocation->diagnostics))
            announce_report(invocation, report_folder);
    }
    certificates_free(certificates);
    enum status status = invocation_status(invocation);
    return status == STATUS_PASSED && has_unmet_condition(invocation->answer) ? STATUS_UNKNOWN : status;
}
