#include "fcva/command/invocation.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cctl2cspt/requirements.h"
#include "fcva/command/language_file.h"
#include "fcva/output/describe.h"
#include "fcva/output/messages.h"

const char *invocation_argument(const struct invocation *invocation, unsigned index)
{
    return index < invocation->options.argument_count ? invocation->options.arguments[index] : NULL;
}

struct import_options invocation_import_options(const struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    return (struct import_options){
        .top = options_text(options, OPTION_TOP),
        .include_folders = (const char *const *)options->values[OPTION_INCLUDE],
        .queue = options_text(options, OPTION_QUEUE),
        .latency = options_text(options, OPTION_LATENCY),
        .scheduler = options_text(options, OPTION_SCHEDULER),
        .timers = options_text(options, OPTION_TIMERS),
        .tick = options_text(options, OPTION_TICK),
        .watches_all_states = invocation->watches_all_states,
        .watches_steps = invocation->watches_steps,
        .budget = invocation->search.budget,
    };
}

struct requirements *invocation_read_requirements(struct invocation *invocation, const char *path)
{
    struct source *source = path == NULL ? NULL : source_read(path, NO_SPAN, invocation->diagnostics);
    struct requirements *requirements =
        source == NULL ? NULL : requirements_parse(source, invocation->diagnostics);
    /* The file of --with is there for its definitions. */
    if (requirements == NULL || requirements_say_something(requirements) ||
        invocation->options.given[OPTION_WITH])
        return requirements;
    diagnostic_hint(
        diagnostics_error(invocation->diagnostics, source_line(source, source->line_count),
                          "this file has no requirement and no model block"),
        "add one, as in 'system { require Alive: deadlock free }', or leave the file out for the basic "
        "checks");
    requirements_free(requirements);
    return NULL;
}

bool invocation_load(struct invocation *invocation, const char *requirements_path)
{
    struct requirements *requirements = invocation_read_requirements(invocation, requirements_path);
    return (requirements != NULL || requirements_path == NULL) &&
           invocation_load_with(invocation, requirements);
}

bool invocation_load_with(struct invocation *invocation, struct requirements *requirements)
{
    const char *path = invocation_argument(invocation, 0);
    if (language_by_ending(path) != NULL) {
        diagnostic_hint(
            diagnostics_error(invocation->diagnostics, NO_SPAN, "'%s' is no CSP script or XMI model", path),
            "use 'fcva check'");
        requirements_free(requirements);
        return false;
    }
    for (enum option option = 0; option < OPTION_COUNT && !model_path_is_xmi(path); option++)
        if (invocation->options.given[option] && (OPTIONS_IMPORT & OPTION_BIT(option)))
            diagnostics_warning(invocation->diagnostics, NO_SPAN,
                                "--%s has no effect: '%s' is not an XMI model", option_table[option].name,
                                path);
    struct import_options options = invocation_import_options(invocation);
    invocation->model =
        model_load(path, requirements, &options, (const char *const *)invocation->options.values[OPTION_SET],
                   invocation->diagnostics);
    invocation_flush(invocation);
    return invocation->model != NULL;
}

static bool prints_text(const struct invocation *invocation)
{
    return invocation->speaks && !invocation->options.given[OPTION_JSON];
}

void invocation_flush(struct invocation *invocation)
{
    progress_line_erase(&invocation->progress);
    g_autoptr(GString) messages = g_string_new(NULL);
    messages_write(invocation->diagnostics, invocation->diagnostics_shown, terminal_wants_colour(stderr),
                   invocation->terminal.verbose, messages);
    invocation->diagnostics_shown = diagnostics_count(invocation->diagnostics);
    if (invocation->speaks)
        terminal_print(messages->str, stderr);
    if (prints_text(invocation)) {
        terminal_print(invocation->terminal.text->str, stdout);
        fflush(stdout);
    }
    g_string_truncate(invocation->terminal.text, 0);
}

void invocation_record_diagnostics(struct invocation *invocation)
{
    invocation_flush(invocation);
    json_object_del(invocation->answer, "errors");
    json_object_set_new(invocation->answer, "warnings", json_array());
    for (size_t i = 0; i < diagnostics_count(invocation->diagnostics); i++) {
        const struct diagnostic *diagnostic = diagnostics_get(invocation->diagnostics, i);
        field_append(invocation->answer, diagnostic->severity == SEVERITY_ERROR ? "errors" : "warnings",
                     describe_diagnostic(diagnostic));
    }
}

static bool is_an_input(const struct invocation *invocation, const struct stat *output)
{
    const char *inputs[] = {invocation_argument(invocation, 0), invocation_argument(invocation, 1),
                            options_text(&invocation->options, OPTION_WITH)};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        struct stat input;
        if (inputs[i] != NULL && stat(inputs[i], &input) == 0 && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino)
            return true;
    }
    return false;
}

/* NULL, or what went wrong. Free with g_free. */
static char *write_output(const struct invocation *invocation, const char *path, const char *text)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && is_an_input(invocation, &status))
        return g_strdup("it is an input of this command");
    /* The starter is there to be edited, so a file of that name holds somebody's work. */
    if (exists && S_ISREG(status.st_mode) && status.st_size > 0 &&
        invocation->options.given[OPTION_REQUIREMENTS])
        return g_strdup("it exists, and a starter never replaces a file");
    if (exists && !S_ISREG(status.st_mode)) {
        /* A device or a pipe must not be replaced by a file. */
        FILE *stream = fopen(path, "w");
        bool written = stream != NULL && fputs(text, stream) >= 0;
        return (stream != NULL && fclose(stream) == 0 && written) ? NULL : g_strdup(g_strerror(errno));
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *target = exists ? realpath(path, NULL) : NULL;
    return g_file_set_contents(target != NULL ? target : path, text, -1, &error) ? NULL
                                                                                 : g_strdup(error->message);
}

bool invocation_write(struct invocation *invocation, enum option option, const char *text)
{
    const char *path = options_text(&invocation->options, option);
    g_autofree char *problem = invocation->speaks ? write_output(invocation, path, text) : NULL;
    if (problem != NULL)
        diagnostic_hint(
            diagnostics_error(invocation->diagnostics, NO_SPAN, "cannot write '%s': %s", path, problem),
            "give another file after %s%s", option == OPTION_OUTPUT ? "-" : "--",
            option == OPTION_OUTPUT ? "o" : option_table[option].name);
    return problem == NULL;
}

enum status invocation_deliver(struct invocation *invocation, const char *text)
{
    const char *path = options_text(&invocation->options, OPTION_OUTPUT);
    if (path == NULL || g_str_equal(path, "-")) {
        json_object_set_new(invocation->answer, "output", text_value(text));
        /* A product goes out byte for byte. */
        invocation_flush(invocation);
        if (prints_text(invocation))
            fputs(text, stdout);
        return STATUS_PASSED;
    }
    return invocation_write(invocation, OPTION_OUTPUT, text) ? STATUS_PASSED : STATUS_BAD_INPUT;
}

enum status invocation_give_up(struct invocation *invocation)
{
    if (diagnostics_error_count(invocation->diagnostics) > 0)
        return STATUS_BAD_INPUT;
    /* A share of the budget that ends while the whole does not has had an allocation refused. */
    const char *reason = budget_is_open(invocation->search.budget) ? "out of memory"
                                                                   : budget_reason(invocation->search.budget);
    json_object_set_new(invocation->answer, "reason", json_string(reason));
    diagnostics_warning(invocation->diagnostics, NO_SPAN, "%s; the result is unknown", reason);
    return STATUS_UNKNOWN;
}

enum status invocation_status(const struct invocation *invocation)
{
    struct tally tally = tally_results(invocation->answer);
    if (diagnostics_error_count(invocation->diagnostics) > 0)
        return STATUS_BAD_INPUT;
    if (tally.count[STANDING_FAIL] > 0 || tally.failing_alone > 0)
        return STATUS_FAILED;
    bool gave_up = field_has(invocation->answer, "reason");
    return gave_up || tally.count[STANDING_UNKNOWN] > 0 ? STATUS_UNKNOWN : STATUS_PASSED;
}
