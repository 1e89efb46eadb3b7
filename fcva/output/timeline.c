/* A run as lines of text, one for each step, under the time at which it happens. */
#include "fcva/output/terminal.h"

/* Unless everything is asked for, a long run shows its two ends, and a brief one only its last lines. */
enum { FIRST_LINES = 15, LAST_LINES = 45, BRIEF_LINES = 10, FEWEST_SKIPPED = 10 };
enum { MOST_PARTS = 12, LAST_DEEDS = 8, WIDEST_STEP_COLUMN = 36 };

static bool is_shown(const struct terminal *terminal, const json_t *run, size_t index)
{
    const json_t *step = field_item(run, "steps", index);
    /* The end of a run is its point, and a loop must not look empty. */
    if (index + 1 == field_count(run, "steps") || terminal->verbose)
        return true;
    bool in_loop = field_has(run, "loop_start") && (int64_t)index >= field_number(run, "loop_start");
    return field_is(step, "kind", "tock") ? in_loop : !step_is_quiet(step);
}

struct columns {
    int time, step;
    size_t lines;
};

static struct columns measure(const struct terminal *terminal, const json_t *run)
{
    struct columns columns = {0};
    bool timed = false;
    FOR_ITEMS (step, run, "steps") {
        timed |= field_is(step, "kind", "tock") || field_has(step, "about");
        if (!is_shown(terminal, run, step_index))
            continue;
        g_autofree char *text = wording_step(step);
        columns.time = MAX(columns.time, (int)strlen(field_text(step, "at")));
        columns.step = MAX(columns.step, (int)MIN(strlen(text), WIDEST_STEP_COLUMN));
        columns.lines++;
    }
    if (!timed)
        columns.time = 0;
    return columns;
}

static void add_step(GString *out, const json_t *step, const char *time, struct columns columns)
{
    g_string_append(out, "    ");
    if (columns.time > 0)
        g_string_append_printf(out, "%*s | ", columns.time, time);
    const json_t *about = json_object_get(step, "about");
    g_autofree char *text = wording_step(step);
    g_autofree char *by = texts_joined(json_object_get(step, "by"), ", ");
    if (field_has(about, "abstraction"))
        g_string_append_printf(out, "%-*s  [%d]\n", columns.step, text,
                               (int)field_number(about, "abstraction") + 1);
    else if (about == NULL && *by != '\0')
        g_string_append_printf(out, "%-*s  %s\n", columns.step, text, by);
    else
        g_string_append_printf(out, "%s\n", text);
}

static void add_steps(struct terminal *terminal, const json_t *run)
{
    struct columns columns = measure(terminal, run);
    bool brief = terminal->brief;
    size_t line = 0, first = brief ? 0 : FIRST_LINES, kept = first + (brief ? BRIEF_LINES : LAST_LINES);
    size_t skipped = terminal->verbose || columns.lines < kept + FEWEST_SKIPPED ? 0 : columns.lines - kept;
    const char *last_time = "";
    FOR_ITEMS (step, run, "steps") {
        if (field_has(run, "loop_start") && field_number(run, "loop_start") == (int64_t)step_index)
            g_string_append(terminal->text, "    and then, again and again:\n");
        if (!is_shown(terminal, run, step_index))
            continue;
        if (++line == first + 1 && skipped > 0) {
            g_string_append_printf(terminal->text, "    ... %zu steps; --verbose shows them ...\n", skipped);
            last_time = "";
        }
        if (line > first && line <= first + skipped)
            continue;
        const char *time = field_text(step, "at");
        add_step(terminal->text, step, g_str_equal(time, last_time) ? "" : time, columns);
        last_time = time;
    }
    if (columns.lines == 0)
        g_string_append(terminal->text, "    (at the start)\n");
}

/* The footnotes of the steps, also of those that were left out. */
static void add_abstractions(GString *out, const json_t *run, const json_t *model)
{
    g_autoptr(GArray) passed = run_abstractions(run);
    for (guint i = 0; i < passed->len; i++) {
        size_t index = g_array_index(passed, size_t, i);
        g_string_append_printf(out, "  [%zu] An abstraction: %s\n", index + 1,
                               field_text(field_item(model, "abstractions", index), "text"));
    }
}

/* The events that the part of this name took part in. */
static GPtrArray *deeds_of(const char *name, const json_t *run)
{
    GPtrArray *deeds = g_ptr_array_new();
    FOR_ITEMS (step, run, "steps")
        FOR_ITEMS (by, step, "by")
            if (field_has(step, "event") && g_str_equal(text_of(by), name))
                g_ptr_array_add(deeds, (char *)field_text(step, "event"));
    return deeds;
}

static void add_part(struct terminal *terminal, const json_t *part, const GPtrArray *deeds)
{
    GString *out = terminal->text;
    g_autofree char *place = wording_place(json_object_get(part, "place"));
    const char *name = field_text(part, "name");
    g_string_append_printf(out, "    %s is in %s", *name != '\0' ? name : "it", field_text(part, "state"));
    if (field_has(part, "markers"))
        g_string_append_printf(out, " [%s]", field_text(part, "markers"));
    if (*place != '\0')
        g_string_append_printf(out, " at %s", place);
    size_t first = terminal->verbose ? 0 : deeds->len - MIN(deeds->len, LAST_DEEDS);
    for (size_t i = first; i < deeds->len; i++)
        g_string_append_printf(out, "%s%s",
                               i > first   ? ", "
                               : first > 0 ? ", after ..., "
                                           : ", after ",
                               (char *)deeds->pdata[i]);
    g_string_append_c(out, '\n');
}

void terminal_parts(struct terminal *terminal, const json_t *parts, const json_t *run)
{
    size_t count = json_array_size(parts), shown = 0;
    bool all = terminal->verbose || run == NULL || count <= MOST_PARTS;
    for (size_t i = 0; i < count && (all || shown < MOST_PARTS); i++) {
        const json_t *part = json_array_get(parts, i);
        g_autoptr(GPtrArray) deeds = deeds_of(field_text(part, "name"), run);
        if (all || deeds->len > 0) {
            add_part(terminal, part, deeds);
            shown++;
        }
    }
    if (shown < count)
        g_string_append_printf(terminal->text, "    ... %zu more; --verbose shows them\n", count - shown);
}

void terminal_run(struct terminal *terminal, const json_t *run, const json_t *model)
{
    add_steps(terminal, run);
    g_autoptr(json_t) ending = wording_ending(run);
    for (size_t i = 0; i < json_array_size(ending); i++)
        g_string_append_printf(terminal->text, "  %s\n", text_of(json_array_get(ending, i)));
    add_abstractions(terminal->text, run, model);
    /* The parts of an imported model are generated text, and its timeline already names the states. */
    if (field_has(run, "parts") && (model == NULL || terminal->verbose)) {
        g_string_append(terminal->text, "  At the end:\n");
        terminal_parts(terminal, json_object_get(run, "parts"), run);
    }
}
