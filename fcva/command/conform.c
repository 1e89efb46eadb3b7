/* `fcva conform`: reads the log, imports the model for it, and puts the answer into words. */
#include <inttypes.h>

#include "fcva/conform/conform.h"

#include "cctl2cspt/requirements.h"
#include "fcva/command/commands.h"

enum { MOST_ALTERNATIVES_SHOWN = 12 };

static bool read_tolerance(struct invocation *invocation, const struct run_log *log, int64_t *tolerance)
{
    const char *text = options_text(&invocation->options, OPTION_TOLERANCE), *at = text;
    if (text == NULL)
        return true;
    bool has_unit = false, has_times = log->first_time.source != NULL;
    *tolerance = duration_read(&at, text + strlen(text), &has_unit);
    if (*tolerance < 0 || *at != '\0' || (has_times && *tolerance != 0 && has_unit != log->has_units)) {
        diagnostics_error(invocation->diagnostics, NO_SPAN, "--tolerance takes %s, not '%s'",
                          has_times && !log->has_units ? "a number of tocks, as the log's times are"
                                                       : "a duration such as 5ms",
                          text);
        return false;
    }
    if (!has_times)
        diagnostics_warning(invocation->diagnostics, NO_SPAN,
                            "--tolerance has no effect: the log has no times");
    return true;
}

static void write_allowed(struct terminal *terminal, const json_t *answer)
{
    size_t count = field_count(answer, "allowed"),
           shown = terminal->verbose ? count : MIN(count, MOST_ALTERNATIVES_SHOWN);
    g_string_append(terminal->text,
                    count == 0
                        ? "The model allows no line there. A log must have every take, or else every state.\n"
                        : "The model allows there:\n");
    for (size_t i = 0; i < shown; i++)
        g_string_append_printf(terminal->text, "    %s\n", text_of(field_item(answer, "allowed", i)));
    if (shown < count)
        g_string_append_printf(terminal->text, "    and %zu more, which --verbose shows\n", count - shown);
    if (field_has(answer, "possible_from"))
        g_string_append_printf(
            terminal->text,
            "It allows this line at another time, first at %s. --tolerance says how far the "
            "log's times may be from the model's.\n",
            field_text(answer, "possible_from"));
}

static void write_following(struct terminal *terminal, const json_t *answer, const char *path)
{
    const json_t *stop = json_object_get(answer, "stops_at"), *fault = json_object_get(answer, "fault");
    g_autofree char *all = wording_count(field_number(answer, "entries"), "line");
    g_autofree char *followed = wording_number(field_number(answer, "followed"));
    GString *text = terminal->text;
    if (field_is(answer, "verdict", "follows")) {
        terminal_standing(terminal, STANDING_PASS, "follows");
        g_string_append_printf(text, "%s is a run of the model (%s)\n", path, all);
    } else if (field_is(answer, "verdict", "unknown")) {
        terminal_standing(terminal, STANDING_UNKNOWN, "unknown");
        g_string_append_printf(text, "%s after %s of %s\n", field_text(answer, "reason"), followed, all);
    } else if (field_is(answer, "verdict", "fault")) {
        terminal_standing(terminal, STANDING_ASSUMED, "follows");
        g_string_append_printf(
            text,
            "%s is a run of the model up to a fault (%s of %s)\nBefore line %" PRId64
            " the model has this fault:\n    %s\nIt says nothing of what follows, so the rest of "
            "the log is not checked. 'fcva verify' shows the fault.\n",
            path, followed, all, field_number(stop, "line"), field_text(fault, "name"));
    } else {
        terminal_standing(terminal, STANDING_FAIL, "departs");
        g_string_append_printf(text, "%s:%" PRId64 ": %s\n", path, field_number(stop, "line"),
                               field_text(stop, "text"));
        write_allowed(terminal, answer);
        if (fault != NULL)
            g_string_append_printf(text,
                                   "Another run of the model has a fault before line %" PRId64
                                   ", which may be the cause:\n    %s\n",
                                   field_number(fault, "line"), field_text(fault, "name"));
    }
}

static void write_requirement(struct terminal *terminal, const json_t *result)
{
    const json_t *place = json_object_get(result, "broken_at");
    terminal_standing(terminal,
                      place != NULL                            ? STANDING_FAIL
                      : field_is(result, "verdict", "unknown") ? STANDING_UNKNOWN
                                                               : STANDING_ASSUMED,
                      field_text(result, "verdict"));
    g_string_append_printf(terminal->text, "%s", field_text(result, "name"));
    if (place != NULL)
        g_string_append_printf(terminal->text, ", by line %" PRId64 ": %s", field_number(place, "line"),
                               field_text(place, "text"));
    else if (field_has(result, "reason"))
        g_string_append_printf(terminal->text, ": %s", field_text(result, "reason"));
    g_string_append_c(terminal->text, '\n');
}

/* Only the requirements that the log breaks are named, so that a name in the output means just that. */
static void write_requirements(struct terminal *terminal, const json_t *answer)
{
    size_t kept = 0, unchecked = 0;
    FOR_ITEMS (result, answer, "requirements") {
        kept += field_is(result, "verdict", "kept");
        unchecked += field_is(result, "verdict", "skipped");
        if (terminal->verbose || field_is(result, "verdict", "broken") ||
            field_is(result, "verdict", "unknown"))
            write_requirement(terminal, result);
    }
    g_autofree char *all = wording_count(field_count(answer, "requirements"), "requirement");
    if (field_has(answer, "requirements"))
        g_string_append_printf(terminal->text,
                               "Of %s, %zu kept by this log, and %zu beyond what a log can show.\n", all,
                               kept, unchecked);
}

static enum status status_of(const json_t *answer)
{
    if (field_is(answer, "verdict", "departs") ||
        field_find(answer, "requirements", "verdict", "broken") != NULL)
        return STATUS_FAILED;
    return field_is(answer, "verdict", "unknown") ||
                   field_find(answer, "requirements", "verdict", "unknown") != NULL
               ? STATUS_UNKNOWN
               : STATUS_PASSED;
}

static json_t *load_and_follow(struct invocation *invocation, const struct run_log *log)
{
    const char *path = invocation_argument(invocation, 2);
    int64_t tolerance = 0;
    if (!read_tolerance(invocation, log, &tolerance))
        return NULL;
    struct requirements *requirements =
        path == NULL ? requirements_new() : invocation_read_requirements(invocation, path);
    if (requirements == NULL)
        return NULL;
    conform_prepare(log, requirements);
    invocation->watches_all_states = invocation->watches_steps = true;
    return invocation_load_with(invocation, requirements)
               ? conform(invocation->model, log, tolerance, &invocation->search, invocation->diagnostics)
               : NULL;
}

enum status command_conform(struct invocation *invocation)
{
    const char *path = invocation_argument(invocation, 1);
    struct run_log *log = log_read(path, invocation->diagnostics);
    json_t *answer = log == NULL ? NULL : load_and_follow(invocation, log);
    g_clear_pointer(&invocation->model, model_free);
    log_free(log);
    if (answer == NULL)
        return invocation_give_up(invocation);
    json_object_set_new(invocation->answer, "conformance", answer);
    write_following(&invocation->terminal, answer, path);
    write_requirements(&invocation->terminal, answer);
    return status_of(answer);
}
