#include "fcva/report/page/rows.h"

#include "fcva/output/wording.h"
#include "fcva/report/outline.h"

/* Whoever comes after these shares the last lifeline. */
enum { MOST_LIFELINES = 12 };

static json_t *lifeline(json_t *diagram, const char *name)
{
    FOR_ITEMS (known, diagram, "lifelines")
        if (g_str_equal(text_of(known), name) || known_index == MOST_LIFELINES)
            return json_integer((json_int_t)known_index);
    size_t index = field_count(diagram, "lifelines");
    field_append(diagram, "lifelines", json_string(index == MOST_LIFELINES ? "others" : name));
    return json_integer((json_int_t)index);
}

/* The regions around a state, outermost first. */
static void append_regions(GString *path, const json_t *machine, const json_t *state)
{
    if (field_has(state, "parent"))
        append_regions(path, machine, field_find(machine, "states", "id", field_text(state, "parent")));
    g_string_append_printf(path, "%d.", (int)field_number(state, "region"));
}

/* `part` is that of a script, which gives the state's name, or NULL. */
static json_t *change(const json_t *outline, const char *instance_name, const char *state_id,
                      const json_t *part, int64_t part_index, bool entered)
{
    const json_t *instance = field_find(outline, "instances", "name", instance_name);
    json_int_t number = json_is_integer(json_object_get(instance, "machine"))
                            ? field_number(instance, "machine") + 1
                            : 0,
               index = -1;
    const json_t *machine = field_item(outline, "machines", number - 1);
    FOR_ITEMS (state, machine, "states")
        if (field_is(state, "id", state_id))
            index = (json_int_t)state_index;
    const json_t *state = field_item(machine, "states", index);
    g_autoptr(GString) slot = g_string_new(NULL);
    if (part != NULL)
        g_string_printf(slot, "%d.", (int)part_index);
    else
        append_regions(slot, machine, state);
    return json_pack("[s, s, I, I, s, b]", instance_name, slot->str, number, index,
                     part != NULL ? field_text(part, "state") : field_text(state, "name"), entered);
}

static json_t *part_change(const json_t *outline, const json_t *part, int64_t index)
{
    g_autofree char *id = outline_state_id(field_text(part, "state"), json_object_get(part, "place"));
    return change(outline, field_text(part, "name"), id, part, index, true);
}

/* A transition stays in its slot until the instance's next step begins. */
static json_t *firing(const json_t *outline, const json_t *about)
{
    const json_t *instance = field_find(outline, "instances", "name", field_text(about, "instance"));
    json_int_t machine = field_number(instance, "machine"), index = -1;
    FOR_ITEMS (transition, field_item(outline, "machines", machine), "transitions")
        if (field_is(transition, "id", field_text(about, "element")))
            index = (json_int_t)transition_index;
    return json_pack("[s, s, I, I, s, b]", field_text(about, "instance"), "transition", machine + 1, index,
                     "", field_is(about, "kind", "transition"));
}

static void add_changes(const json_t *step, const json_t *outline, json_t *changes)
{
    FOR_ITEMS (move, step, "moves")
        json_array_append_new(changes, part_change(outline, move, field_number(move, "part")));
    const json_t *about = json_object_get(step, "about");
    if (field_is(about, "kind", "enter") || field_is(about, "kind", "exit"))
        json_array_append_new(changes,
                              change(outline, field_text(about, "instance"), field_text(about, "element"),
                                     NULL, 0, field_is(about, "kind", "enter")));
    if (field_is(about, "kind", "transition") || field_is(about, "kind", "take") ||
        field_is(about, "kind", "timeout"))
        json_array_append_new(changes, firing(outline, about));
}

static json_t *row_of(const json_t *step, json_t *diagram)
{
    const json_t *about = json_object_get(step, "about");
    const char *style = field_has(step, "until")           ? "time"
                        : field_is(about, "kind", "enter") ? "state"
                                                           : "event";
    g_autofree char *text = wording_step(step);
    /* The lifeline already says who. */
    const char *instance = field_text(about, "instance");
    const char *own = *instance != '\0' && g_str_has_prefix(text, instance) ? text + strlen(instance) : text;
    own += own != text ? strspn(own, ".@: ") : 0;
    json_t *row =
        json_pack("{s:o, s:s, s:s}", "text",
                  json_sprintf("%s%s", own, field_has(about, "abstraction") ? " (abstraction)" : ""), "at",
                  field_text(step, "at"), "style", style);
    if (*instance != '\0') {
        json_object_set_new(row, "from", lifeline(diagram, instance));
        if (field_has(about, "peer") && field_is(about, "kind", "send"))
            field_append(row, "to", lifeline(diagram, field_text(about, "peer")));
        return row;
    }
    FOR_ITEMS (name, step, "by") {
        if (name_index == 0)
            json_object_set_new(row, "from", lifeline(diagram, text_of(name)));
        else
            field_append(row, "to", lifeline(diagram, text_of(name)));
    }
    return row;
}

json_t *rows_of_run(const json_t *run, const json_t *outline, size_t most_rows)
{
    json_t *diagram = json_pack("{s:[], s:[], s:[]}", "lifelines", "rows", "start");
    size_t count = field_count(run, "steps"), shown = 0, place = 0;
    FOR_ITEMS (step, run, "steps")
        shown += !step_is_quiet(step) || step_index + 1 == count;
    size_t first = most_rows / 4, skipped = shown - MIN(shown, most_rows);
    json_t *changes = json_array();
    FOR_ITEMS (step, run, "steps") {
        add_changes(step, outline, changes);
        if (step_is_quiet(step) && step_index + 1 < count)
            continue;
        if (++place > first && place < first + skipped)
            continue;
        json_t *row =
            place > first && place == first + skipped
                ? json_pack("{s:o, s:s}", "text",
                            json_sprintf("%zu more steps, listed in report.json", skipped), "style", "gap")
                : row_of(step, diagram);
        json_object_set_new(row, "loop",
                            json_boolean(field_has(run, "loop_start") &&
                                         (int64_t)step_index >= field_number(run, "loop_start")));
        json_object_set_new(row, "changes", changes);
        field_append(diagram, "rows", row);
        changes = json_array();
    }
    json_decref(changes);
    FOR_ITEMS (part, run, "initial_parts")
        FOR_ITEMS (name, diagram, "lifelines")
            if (field_is(part, "name", text_of(name)))
                field_append(diagram, "start", part_change(outline, part, (int64_t)part_index));
    return diagram;
}
