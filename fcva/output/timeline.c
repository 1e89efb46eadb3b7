/* A run as lines of text, one for each step, under the time at which it happens. */
#include "fcva/output/lines.h"
#include "fcva/output/terminal.h"

enum { MOST_PARTS = 12, LAST_DEEDS = 8, WIDEST_STEP_COLUMN = 36, MOST_NAMED_ASIDE = 4 };

struct columns {
    int time, step;
};

static struct columns measure(const json_t *run, const enum line *lines)
{
    struct columns columns = {0};
    bool timed = false;
    FOR_ITEMS (step, run, "steps") {
        timed |= field_is(step, "kind", "tock") || field_has(step, "about");
        if (lines[step_index] != LINE_SHOWN)
            continue;
        g_autofree char *text = wording_step(step);
        columns.time = MAX(columns.time, (int)strlen(field_text(step, "at")));
        columns.step = MAX(columns.step, (int)MIN(strlen(text), WIDEST_STEP_COLUMN));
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

static void add_steps(GString *out, const json_t *run, const enum line *lines)
{
    struct columns columns = measure(run, lines);
    size_t folded = 0;
    const char *last_time = NULL;
    FOR_ITEMS (step, run, "steps") {
        bool starts_loop =
            field_has(run, "loop_start") && field_number(run, "loop_start") == (int64_t)step_index;
        if (folded > 0 && (starts_loop || lines[step_index] == LINE_SHOWN)) {
            g_string_append_printf(out, "    ... %zu steps; --verbose shows them ...\n", folded);
            folded = 0;
            last_time = "";
        }
        if (starts_loop)
            g_string_append_printf(out, "    and then, again and again%s:\n",
                                   field_is(run, "kind", "timelock") ? ", with no time passing" : "");
        folded += lines[step_index] == LINE_FOLDED;
        if (lines[step_index] != LINE_SHOWN)
            continue;
        const char *time = field_text(step, "at");
        add_step(out, step, g_strcmp0(time, last_time) == 0 ? "" : time, columns);
        last_time = time;
    }
    if (folded > 0)
        g_string_append_printf(out, "    ... %zu steps; --verbose shows them ...\n", folded);
    if (last_time == NULL)
        g_string_append(out, "    (at the start)\n");
}

static void add_aside(GString *out, const json_t *run, const enum line *lines)
{
    g_autoptr(json_t) names = json_array(), seen = json_object();
    size_t count = 0;
    FOR_ITEMS (step, run, "steps") {
        const char *instance = field_text(json_object_get(step, "about"), "instance");
        if (lines[step_index] != LINE_ASIDE)
            continue;
        count++;
        if (!field_has(seen, instance) && json_object_size(seen) <= MOST_NAMED_ASIDE)
            json_array_append_new(names,
                                  text_value(json_object_size(seen) < MOST_NAMED_ASIDE ? instance : "..."));
        json_object_set_new(seen, instance, json_true());
    }
    g_autofree char *steps = wording_count(count, "step"), *joined = texts_joined(names, ", ");
    if (count > 0)
        g_string_append_printf(out, "  Left out as unrelated: %s of %s; --verbose shows all.\n", steps,
                               joined);
}

/* The footnotes of the steps that bear on the run, also of those that were folded. */
static void add_abstractions(GString *out, const json_t *run, const enum line *lines, const json_t *model)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_ITEMS (step, run, "steps") {
        const json_t *about = json_object_get(step, "about");
        size_t index = (size_t)field_number(about, "abstraction");
        if (lines[step_index] >= LINE_FOLDED && field_has(about, "abstraction") &&
            g_hash_table_add(seen, GSIZE_TO_POINTER(index)))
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
    g_autofree enum line *lines = lines_choose(run, terminal->verbose ? DETAIL_ALL
                                                    : terminal->brief ? DETAIL_END
                                                                      : DETAIL_CAUSE);
    add_steps(terminal->text, run, lines);
    g_autoptr(json_t) ending = wording_ending(run);
    for (size_t i = 0; i < json_array_size(ending); i++)
        g_string_append_printf(terminal->text, "  %s\n", text_of(json_array_get(ending, i)));
    add_aside(terminal->text, run, lines);
    add_abstractions(terminal->text, run, lines, model);
    /* The parts of an imported model are generated text, and its timeline already names the states. */
    if (field_has(run, "parts") && (model == NULL || terminal->verbose)) {
        g_string_append(terminal->text, "  At the end:\n");
        terminal_parts(terminal, json_object_get(run, "parts"), run);
    }
}
