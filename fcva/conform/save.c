#include "fcva/conform/save.h"

#include "cctl2cspt/formula.h"
#include "cctl2cspt/requirements.h"
#include "fcva/output/wording.h"

enum { MOST_REPEATED_STEPS = 100000 };

static void add_comment(GString *log, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    g_string_append_printf(log, "-- %s\n", line);
}

/* A quick test for the usual path, of which every word begins with a letter. */
static bool is_plain_path(const char *path, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (i == 0 || path[i - 1] == '.' ? !g_ascii_isalpha(path[i])
                                         : !g_ascii_isalnum(path[i]) && strchr("_.[]", path[i]) == NULL)
            return false;
    return true;
}

/* A path such as `a.b[2]`, with the words that are no identifiers in quotes. */
static void append_path(GString *line, const char *path, size_t length)
{
    if (is_plain_path(path, length)) {
        g_string_append_len(line, path, (gssize)length);
        return;
    }
    g_autoptr(GRegex) odd = g_regex_new("(?<=^|\\.)(?![^\\W\\d]\\w*(?:$|[.[]))[^.[]+", 0, 0, NULL);
    g_autofree char *own = g_strndup(path, length);
    g_autofree char *quoted = g_regex_replace(odd, own, -1, 0, "\"\\0\"", 0, NULL);
    g_string_append(line, quoted);
}

/* Only the values that are known exactly: not "x > 2.5", or "s = another string". */
static void append_payload(GString *line, const char *payload)
{
    g_autoptr(GRegex) exact = g_regex_new(
        "(?<=\\(|, )[\\w.[\\]]+ = (?!any\\b)(?:[-+.\\w]+|\"[^\"\\\\\\n\\r]*\")(?=[,)])", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *joint = "(";
    for (g_regex_match(exact, payload, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *value = g_match_info_fetch(match, 0);
        g_string_append_printf(line, "%s%s", joint, value);
        joint = ", ";
    }
    g_string_append(line, *joint == ',' ? ")" : "");
}

/* NULL unless the step is an event of a script, or a send or take of an imported model. Free with g_free. */
static char *line_of(const json_t *step, const json_t *model, bool has_sends)
{
    if (model == NULL)
        return field_is(step, "kind", "event") ? g_strdup(field_text(step, "event")) : NULL;
    static const char *const kinds[] = {"send", "lost", "take", "timeout", NULL};
    const json_t *about = json_object_get(step, "about");
    const char *name = field_text(about, "name"), *message = field_text(about, "message");
    if (*message == '\0' || !g_strv_contains(has_sends ? kinds : kinds + 2, field_text(about, "kind")))
        return NULL;
    const char *mark = strpbrk(name + strlen(field_text(about, "instance")), "!?");
    if (mark == NULL)
        return NULL;
    GString *line = g_string_new(NULL);
    append_path(line, name, mark - name);
    append_path(g_string_append_c(line, *mark), message, strlen(message));
    if (strchr(mark, '=') != NULL)
        append_payload(line, mark);
    return g_string_free(line, FALSE);
}

/* As in struct vocabulary. */
static int64_t tock_of(const json_t *model)
{
    const json_t *tick = json_object_get(model, "tick");
    double units = json_number_value(json_object_get(tick, "units"));
    return units > 0 && units < 1 ? -(int64_t)(units * DURATION_OF_BARE_ONE + 0.5)
                                  : field_number(tick, "nanoseconds");
}

/* Spells out the stretch that the step at `index` repeats. False if that is too long. */
static bool add_repetitions(GString *log, const json_t *run, size_t index, const json_t *model,
                            bool has_sends)
{
    const json_t *repeat = field_item(run, "steps", index);
    int64_t length = field_number(repeat, "length"), times = field_number(repeat, "repeat");
    if (times > MOST_REPEATED_STEPS / length)
        return false;
    int64_t period =
        field_number(repeat, "time") - field_number(field_item(run, "steps", index - length), "time");
    for (int64_t i = 0; i < length * times; i++) {
        const json_t *step = field_item(run, "steps", index - length + i % length);
        g_autofree char *line = line_of(step, model, has_sends),
                        *time = formula_time_text(&(struct formula){.tock_nanoseconds = tock_of(model)},
                                                  field_number(step, "time") + (i / length + 1) * period);
        if (line != NULL)
            g_string_append_printf(log, "%s\t%s\n", time, line);
    }
    return true;
}

/* The line for the innermost state that the run's last step enters, or NULL. Free with g_free. */
static char *last_state_line(const json_t *run, const json_t *model)
{
    const json_t *about = json_object_get(field_item(run, "steps", field_count(run, "steps") - 1), "about");
    const char *instance = field_text(about, "instance"), *name = field_text(about, "name");
    const json_t *machine = field_item(
        model, "machines", field_number(field_find(model, "instances", "name", instance), "machine"));
    bool has_takes = false;
    FOR_ITEMS (step, run, "steps") {
        g_autofree char *take = line_of(step, model, false);
        has_takes |= take != NULL;
    }
    if (!has_takes || !field_is(about, "kind", "enter") ||
        field_find(machine, "states", "parent", field_text(about, "element")) != NULL)
        return NULL;
    GString *line = g_string_new(NULL);
    const char *state = name + strlen(instance) + 1;
    append_path(line, instance, strlen(instance));
    append_path(g_string_append_c(line, '@'), state, strlen(state));
    return g_string_free(line, FALSE);
}

char *run_as_log(const json_t *run, const json_t *model, const char *title)
{
    GString *log = g_string_new(NULL);
    add_comment(log, title);
    /* A state line says that its step has ended, and the run may stop short of that step's last sends. So a
     * log that ends in a state has its sends as comments. */
    g_autofree char *last_state = last_state_line(run, model);
    bool has_sends = last_state == NULL;
    size_t lines = 0;
    FOR_ITEMS (step, run, "steps") {
        if (field_has(run, "loop_start") && field_number(run, "loop_start") == (int64_t)step_index)
            add_comment(log, "The rest repeats for ever.");
        g_autofree char *line = line_of(step, model, has_sends);
        g_autofree char *remark = wording_step(step);
        if (field_is(step, "kind", "repeat")) {
            if (add_repetitions(log, run, step_index, model, has_sends))
                continue;
            add_comment(log, remark);
            add_comment(log, "That is too long to spell out, so the log ends here.");
            break;
        }
        if (last_state != NULL && step_index + 1 == field_count(run, "steps"))
            g_string_append_printf(log, "\t%s\n", last_state);
        else if (line != NULL)
            g_string_append_printf(log, "%s\t%s\n", field_text(step, "at"), line);
        else if (!step_is_quiet(step) &&
                 (!field_is(step, "kind", "tock") || step_index + 1 == field_count(run, "steps")))
            add_comment(log, remark);
        lines += line != NULL;
    }
    g_autoptr(json_t) ending = wording_ending(run);
    for (size_t i = 0; i < json_array_size(ending); i++)
        add_comment(log, text_of(json_array_get(ending, i)));
    return g_string_free(log, lines == 0);
}
