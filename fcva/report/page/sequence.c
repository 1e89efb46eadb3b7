/* A run as a sequence diagram, with time running down its left side. */
#include "fcva/report/page/rows.h"
#include "fcva/report/page/sections.h"

/* In pixels. */
enum { AXIS = 78, HEAD = 31, ROW = 26, CHARACTER = 7, NARROWEST_LANE = 120, WIDEST_LANE = 210, MARGIN = 16 };
/* Once the page holds so many steps, runs that are no counterexamples are left to report.json. */
enum { MOST_ROWS = 240, PAGE_STEPS = 5000 };
enum { STRIP_ROWS = 7 };

struct layout {
    int lane, width;
};

static int text_width(const char *text)
{
    return CHARACTER * (int)g_utf8_strlen(text, -1);
}

static int lane_centre(struct layout layout, int64_t lifeline)
{
    return AXIS + layout.lane * (int)lifeline + layout.lane / 2;
}

static struct layout lay_out(const json_t *diagram)
{
    struct layout layout = {.lane = NARROWEST_LANE};
    FOR_ITEMS (name, diagram, "lifelines")
        layout.lane = MAX(layout.lane, text_width(text_of(name)) + 2 * MARGIN);
    FOR_ITEMS (row, diagram, "rows")
        if (field_has(row, "from"))
            layout.lane = MAX(layout.lane, MIN(WIDEST_LANE, text_width(field_text(row, "text")) + MARGIN));
    layout.width = AXIS + layout.lane * (int)field_count(diagram, "lifelines");
    FOR_ITEMS (row, diagram, "rows")
        layout.width = MAX(layout.width,
                           (field_has(row, "from") ? lane_centre(layout, field_number(row, "from")) : AXIS) +
                               text_width(field_text(row, "text")) + 2 * MARGIN);
    return layout;
}

static void add_arrow(GString *out, int from, int to, int y)
{
    int barb = to > from ? -8 : 8;
    markup(out, "<path class=\"arrow\" d=\"M%d %dH%dm%d -4L%d %dl%d 4\"/>", from, y, to, barb, to, y, barb);
}

static void add_mark(GString *out, const json_t *row, struct layout layout, int y)
{
    const char *text = field_text(row, "text");
    int x = lane_centre(layout, field_number(row, "from"));
    if (!field_has(row, "from")) {
        markup(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>", field_text(row, "style"), AXIS + 8,
               y + 4, text);
    } else if (field_is(row, "style", "state")) {
        int width = text_width(text) + MARGIN;
        markup(out,
               "<rect class=\"state\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"19\" rx=\"9\"/><text x=\"%d\" "
               "y=\"%d\" text-anchor=\"middle\">%s</text>",
               x - width / 2, y - 10, width, x, y + 4, text);
    } else {
        bool sent = false, leftwards = false;
        FOR_ITEMS (to, row, "to") {
            int target = lane_centre(layout, json_integer_value(to));
            if (target == x)
                continue;
            add_arrow(out, x, target, y + 6);
            leftwards = target < x;
            sent = true;
        }
        markup(out,
               "<circle cx=\"%d\" cy=\"%d\" r=\"3\"/><text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>", x,
               sent ? y + 6 : y, leftwards ? x - 8 : x + 8, sent ? y + 1 : y + 4, leftwards ? "end" : "start",
               text);
    }
}

static void open_strip(GString *out, struct layout layout, int height)
{
    markup(out, "<tr><td><svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">", layout.width, height,
           layout.width, height);
}

static void close_strip(GString *out)
{
    g_string_append(out, "</svg></td></tr>\n");
}

static void add_heads(GString *out, const json_t *diagram, struct layout layout)
{
    open_strip(out, layout, HEAD);
    markup(out, "<text class=\"time\" x=\"%d\" y=\"22\" text-anchor=\"end\">time</text>\n", AXIS - 12);
    FOR_ITEMS (name, diagram, "lifelines") {
        int x = lane_centre(layout, (int64_t)name_index);
        markup(out,
               "<rect class=\"head\" x=\"%d\" y=\"5\" width=\"%d\" height=\"25\"/>"
               "<text x=\"%d\" y=\"22\" text-anchor=\"middle\">%s</text>\n",
               x - layout.lane / 2 + 6, layout.lane - 12, x, text_of(name));
    }
    close_strip(out);
}

static void add_row(GString *out, const json_t *row, const char *who, bool shows_time, struct layout layout,
                    int top)
{
    g_autofree char *changes = json_dumps(json_object_get(row, "changes"), JSON_COMPACT);
    markup(out,
           "<g class=\"step%s\" data-who=\"%s\" data-changes=\"%s\"><rect class=\"band\" y=\"%d\" "
           "width=\"%d\" height=\"%d\"/>",
           field_has(row, "loop") ? " loop" : "", who, changes, top, layout.width, ROW);
    if (shows_time)
        markup(out,
               "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text><path class=\"axis\" d=\"M%d %dh8\"/>",
               AXIS - 14, top + ROW / 2 + 4, field_text(row, "at"), AXIS - 10, top + ROW / 2);
    add_mark(out, row, layout, top + ROW / 2);
    g_string_append(out, "</g>\n");
}

static const char *who_of(const json_t *diagram, const json_t *lifeline)
{
    return lifeline == NULL ? "" : text_of(field_item(diagram, "lifelines", json_integer_value(lifeline)));
}

/* A table of strips, so that its head stays in view. */
static void add_diagram(GString *out, const json_t *diagram)
{
    struct layout layout = lay_out(diagram);
    g_string_append(out, "<table class=\"sequence\" role=\"img\" aria-label=\"Sequence diagram\"><thead>");
    add_heads(out, diagram, layout);
    g_string_append(out, "</thead><tbody>");
    const char *last_time = "";
    for (size_t first = 0, count = field_count(diagram, "rows"); first < count; first += STRIP_ROWS) {
        int rows = (int)MIN(STRIP_ROWS, count - first);
        open_strip(out, layout, ROW * rows);
        markup(out, "<path class=\"axis\" d=\"M%d 0V%d\"/><path class=\"lifeline\" d=\"", AXIS - 6,
               ROW * rows);
        FOR_ITEMS (name, diagram, "lifelines")
            markup(out, "M%d 0V%d", lane_centre(layout, (int64_t)name_index), ROW * rows);
        g_string_append(out, "\"/>\n");
        for (int i = 0; i < rows; i++) {
            const json_t *row = field_item(diagram, "rows", first + i);
            bool shows_time = field_has(row, "at") && !field_is(row, "at", last_time);
            add_row(out, row, who_of(diagram, json_object_get(row, "from")), shows_time, layout, ROW * i);
            last_time = shows_time ? field_text(row, "at") : last_time;
        }
        close_strip(out);
    }
    g_string_append(out, "</tbody></table>");
}

/* On paper, a diagram with many lifelines would be too small to read. */
static void add_table(GString *out, const json_t *diagram)
{
    g_string_append(
        out, "<table class=\"steps "
             "paper\"><thead><tr><th>Time</th><th>Who</th><th>What</th><th>To</th></tr></thead><tbody>\n");
    FOR_ITEMS (row, diagram, "rows") {
        g_string_append(out, field_has(row, "loop") ? "<tr class=\"loop\">" : "<tr>");
        markup(out, "<td class=\"word\">%s</td><td>%s</td><td>%s%s</td><td>", field_text(row, "at"),
               who_of(diagram, json_object_get(row, "from")),
               field_is(row, "style", "state") ? "enters " : "", field_text(row, "text"));
        FOR_ITEMS (to, row, "to")
            markup(out, "%s%s", to_index == 0 ? "" : ", ", who_of(diagram, to));
        g_string_append(out, "</td></tr>\n");
    }
    g_string_append(out, "</tbody></table>");
}

/* The abstractions are the last of the report's assumptions. */
static void add_abstractions(struct page *page, const json_t *run)
{
    const json_t *model = json_object_get(page->report, "model");
    size_t before = field_count(page->report, "assumptions") - field_count(model, "abstractions");
    g_autoptr(GArray) passed = run_abstractions(run);
    for (guint i = 0; i < passed->len; i++) {
        size_t index = g_array_index(passed, size_t, i);
        markup(page->out, "%s<a href=\"#assumption-%zu\">%s</a>",
               i == 0 ? " The real code may not have this run, since it passes through what was abstracted: "
                      : "; ",
               before + index + 1, field_text(field_item(model, "abstractions", index), "text"));
    }
    g_string_append(page->out, passed->len > 0 ? "." : "");
}

void page_run(struct page *page, const json_t *owner, const char *key, const char *caption)
{
    const json_t *run = json_object_get(owner, key);
    if (!json_is_object(run))
        return;
    if (page->drawn_steps > PAGE_STEPS && g_str_equal(key, "witness")) {
        markup(page->out, "<p class=\"aside\">%s is in report.json.</p>\n", caption);
        return;
    }
    g_autoptr(json_t) diagram =
        rows_of_run(run, page->outline, page->drawn_steps > PAGE_STEPS ? MOST_ROWS / 10 : MOST_ROWS);
    g_autofree char *start = json_dumps(json_object_get(diagram, "start"), JSON_COMPACT);
    page->drawn_steps += field_count(diagram, "rows");
    markup(page->out, "<figure class=\"run\" data-start=\"%s\"><figcaption><b>%s.</b>", start, caption);
    g_autoptr(json_t) ending = wording_ending(run);
    g_autofree char *sentences = texts_joined(ending, " ");
    markup(page->out, " %s%s%s", field_has(diagram, "rows") ? "" : "No step is needed. ", sentences,
           field_has(run, "loop_start") ? " The shaded steps repeat for ever." : "");
    add_abstractions(page, run);
    if (field_has(run, "log"))
        markup(page->out, "<br><span class=\"aside\">As a log: <a href=\"%s\">%s</a></span>",
               field_text(run, "log"), field_text(run, "log"));
    g_string_append(page->out, "</figcaption>\n");
    if (field_has(diagram, "rows")) {
        g_string_append(page->out, "<div class=\"stage screen\"><div class=\"drawing\">");
        add_diagram(page->out, diagram);
        g_string_append(page->out, "</div></div>");
        /* A witness only illustrates, so on paper its log stands for it. */
        if (!g_str_equal(key, "witness"))
            add_table(page->out, diagram);
    }
    g_string_append(page->out, "</figure>\n");
}
