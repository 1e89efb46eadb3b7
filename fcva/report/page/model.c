/* The page's account of the model: its architecture and its state machines. */
#include "fcva/draw/structure.h"
#include "fcva/report/page/sections.h"
#include "fcva/report/page/unreached.h"

enum { MOST_OPEN_MACHINES = 12, MOST_DRAWN_MACHINES = 400 };
/* The room on a printed page, in points. page.css has the same. */
enum { PAPER_WIDTH = 490, PAPER_HEIGHT = 660 };
/* The smallest text of a drawing is 10 pt, and must not be printed under 7 pt. */
#define LEAST_SCALE 0.72

/* Takes `svg`, which may be NULL. Returns the class of the table that must stand in for it, or NULL. */
static const char *add_drawing(struct page *page, char *svg)
{
    if (svg == NULL)
        return "instead";
    double width = g_ascii_strtod(svg + strlen("<svg width=\""), NULL),
           height = g_ascii_strtod(strstr(svg, "height=\"") + strlen("height=\""), NULL);
    bool prints = width * LEAST_SCALE <= PAPER_WIDTH && height * LEAST_SCALE <= PAPER_HEIGHT;
    g_string_append_printf(page->out, "<div class=\"drawing%s\">%s</div>\n", prints ? "" : " screen", svg);
    g_free(svg);
    return prints ? NULL : "instead paper";
}

static const char *state_name(const json_t *names, const json_t *transition, const char *end)
{
    return field_text(names, field_text(transition, end));
}

static void add_transitions(struct page *page, const json_t *machine, const json_t *unreached,
                            const char *class)
{
    g_autoptr(json_t) names = json_object();
    FOR_ITEMS (state, machine, "states")
        json_object_set(names, field_text(state, "id"),
                        json_object_get(state, field_has(state, "name") ? "name" : "kind"));
    markup(page->out,
           "<table class=\"%s\"><caption>This is too large to draw "
           "here.</caption><thead><tr><th>From</th><th>On</th><th>To</th></tr></thead><tbody>\n",
           class);
    FOR_ITEMS (transition, machine, "transitions")
        markup(page->out, "<tr><td>%s</td><td>%s%s</td><td>%s</td></tr>\n",
               state_name(names, transition, "source"), field_text(transition, "label"),
               json_object_get(unreached, field_text(transition, "id")) != NULL ? " (never reached)" : "",
               state_name(names, transition, "target"));
    g_string_append(page->out, "</tbody></table>\n");
}

static void add_connections(struct page *page, const char *class)
{
    markup(page->out,
           "<table class=\"%s\"><caption>This is too large to draw "
           "here.</caption><thead><tr><th>From</th><th>To</th><th>By</th></tr></thead><tbody>\n",
           class);
    FOR_ITEMS (connection, page->outline, "connections")
        markup(page->out, "<tr><td>%s %s</td><td>%s %s</td><td>%s</td></tr>\n",
               field_has(connection, "from") ? field_text(connection, "from") : "environment",
               field_text(connection, "from_port"),
               field_has(connection, "to") ? field_text(connection, "to") : "environment",
               field_text(connection, "to_port"), field_text(connection, "protocol"));
    g_string_append(page->out, "</tbody></table>\n");
}

static void add_machine(struct page *page, const json_t *machine, size_t index)
{
    g_autoptr(json_t) users = json_array();
    FOR_ITEMS (instance, page->outline, "instances")
        if (json_is_integer(json_object_get(instance, "machine")) &&
            field_number(instance, "machine") == (int64_t)index)
            json_array_append(users, json_object_get(instance, "name"));
    g_autofree char *names = texts_joined(users, ", ");
    markup(page->out,
           "<details class=\"machine\" id=\"machine-%zu\"%s><summary><b>%s</b> <span "
           "class=\"aside\">%s</span></summary>\n",
           index + 1, field_count(page->outline, "machines") <= MOST_OPEN_MACHINES ? " open" : "",
           field_text(machine, "name"), g_str_equal(names, field_text(machine, "name")) ? "" : names);
    if (field_has(machine, "partial"))
        g_string_append(page->out, "<p class=\"aside\">Only the first part of this component's behaviour was "
                                   "followed for the drawing.</p>\n");
    g_autofree char *id = g_strdup_printf("m%zu", index + 1);
    g_autoptr(json_t) unreached = unreached_elements(page->report, machine, users);
    const char *instead =
        add_drawing(page, index < MOST_DRAWN_MACHINES ? draw_machine(id, machine, unreached) : NULL);
    if (instead != NULL)
        add_transitions(page, machine, unreached, instead);
    g_string_append(page->out, "</details>\n");
}

static const char *machines_legend(const json_t *report)
{
    if (!field_has(report, "model"))
        return "Each shows the places in its text that the component can pass through when it runs alone, "
               "without their data.";
    return unreached_are_all_known(report)
               ? "Red dashes mark the states and transitions that the search showed are never reached."
               : "The search for states and transitions that are never reached was not completed. Red dashes "
                 "mark any that it found; one without them may be unreachable too.";
}

void page_architecture(struct page *page)
{
    const char *instead = add_drawing(page, draw_architecture(page->outline));
    if (instead != NULL)
        add_connections(page, instead);
    markup(page->out, "<h3>State machines</h3><p>%s</p><div class=\"machines\">\n",
           machines_legend(page->report));
    FOR_ITEMS (machine, page->outline, "machines")
        add_machine(page, machine, machine_index);
    g_string_append(page->out, "</div>\n");
}
