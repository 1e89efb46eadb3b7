/* A long run is long because it repeats itself, and its cause may lie anywhere. So what is folded is
 * repetition: each kind of step is shown the first and the last time that it occurs. */
#include "fcva/output/lines.h"

#include "fcva/output/cause.h"
#include "fcva/output/wording.h"

enum { UNFOLDED_LINES = 30, LAST_LINES = 10, FEWEST_FOLDED = 4, MOST_LINES_AT_NAMED_TIME = 20 };

static bool is_in_loop(const json_t *run, size_t index)
{
    return field_has(run, "loop_start") && (int64_t)index >= field_number(run, "loop_start");
}

static enum line line_unfolded(const json_t *run, size_t index)
{
    const json_t *step = field_item(run, "steps", index);
    /* The end of a run is its point, and a loop must not look empty. */
    if (index + 1 == field_count(run, "steps") && !field_has(step, "aside"))
        return LINE_SHOWN;
    if (field_is(step, "kind", "tock"))
        return is_in_loop(run, index) ? LINE_SHOWN : LINE_NONE;
    if (step_is_quiet(step) && !field_has(json_object_get(step, "about"), "holds_up"))
        return LINE_NONE;
    return field_has(step, "aside") ? LINE_ASIDE : LINE_SHOWN;
}

/* Steps are of one kind if they differ only in their numbers. Free with g_free. */
static char *kind_of(const json_t *run, size_t index)
{
    g_autofree char *text = wording_step(field_item(run, "steps", index));
    GString *kind = g_string_new(is_in_loop(run, index) ? "loop " : "");
    bool is_in_name = false;
    for (const char *at = text; *at != '\0'; at++) {
        is_in_name = g_ascii_isalpha(*at) || *at == '_' || (is_in_name && g_ascii_isdigit(*at));
        if (is_in_name || !g_ascii_isdigit(*at))
            g_string_append_c(kind, *at);
    }
    return g_string_free(kind, FALSE);
}

static void show_one_of_each_kind(const json_t *run, enum line *lines, bool the_last)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t k = 0, count = field_count(run, "steps"); k < count; k++) {
        size_t i = the_last ? count - 1 - k : k;
        if (lines[i] >= LINE_FOLDED && g_hash_table_add(seen, kind_of(run, i)))
            lines[i] = LINE_SHOWN;
    }
}

static void show_all(enum line *lines, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        lines[i] = lines[i] == LINE_FOLDED ? LINE_SHOWN : lines[i];
}

static void show_named_times(const json_t *run, enum line *lines)
{
    for (size_t first = 0, end = 0, count = field_count(run, "steps"); first < count; first = end) {
        const json_t *step = field_item(run, "steps", first);
        size_t length = 0;
        for (;
             end < count && field_number(field_item(run, "steps", end), "time") == field_number(step, "time");
             end++)
            length += lines[end] >= LINE_FOLDED;
        if (length <= MOST_LINES_AT_NAMED_TIME && cause_names_time(run, step))
            show_all(lines, first, end);
    }
}

/* To say that a few steps are folded takes as much room as to show them. */
static void show_short_folds(enum line *lines, size_t count)
{
    for (size_t i = 0, first = 0, folded = 0; i <= count; i++) {
        if (i < count && lines[i] != LINE_SHOWN) {
            folded += lines[i] == LINE_FOLDED;
            continue;
        }
        if (folded < FEWEST_FOLDED)
            show_all(lines, first, i);
        first = i + 1;
        folded = 0;
    }
}

enum line *lines_choose(const json_t *run, enum detail detail)
{
    size_t count = field_count(run, "steps"), shown = 0;
    enum line *lines = g_new(enum line, count + 1);
    for (size_t i = 0; i < count; i++) {
        lines[i] = detail == DETAIL_ALL ? LINE_SHOWN : line_unfolded(run, i);
        shown += lines[i] == LINE_SHOWN;
    }
    if (detail == DETAIL_ALL || (detail == DETAIL_CAUSE && shown <= UNFOLDED_LINES))
        return lines;
    for (size_t i = 0; i < count; i++)
        if (lines[i] == LINE_SHOWN && shown-- > LAST_LINES)
            lines[i] = LINE_FOLDED;
    if (detail == DETAIL_CAUSE) {
        show_one_of_each_kind(run, lines, false);
        show_one_of_each_kind(run, lines, true);
        show_named_times(run, lines);
    }
    show_short_folds(lines, count);
    return lines;
}
