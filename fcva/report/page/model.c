/* The page's account of the model: its drawings, and each component's events. */
#include "fcva/draw/structure.h"
#include "fcva/report/page/sections.h"
#include "fcva/report/page/unreached.h"

enum { MOST_OPEN_MACHINES = 12, MOST_DRAWN_MACHINES = 400, MOST_LISTED_EVENTS = 200 };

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
    page_drawing(page, index < MOST_DRAWN_MACHINES ? draw_machine(id, machine, unreached) : NULL);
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
    g_string_append(page->out, "<section id=\"architecture\"><h2>Architecture</h2>\n");
    page_drawing(page, draw_architecture(page->outline));
    markup(page->out, "<h3>State machines</h3><p>%s</p><div class=\"machines\">\n",
           machines_legend(page->report));
    FOR_ITEMS (machine, page->outline, "machines")
        add_machine(page, machine, machine_index);
    g_string_append(page->out, "</div></section>\n");
}

static void add_events(struct page *page, const json_t *component, const char *key, const char *title)
{
    markup(page->out, "<dt>%s</dt><dd><code>", title);
    FOR_ITEMS (event, component, key)
        if (event_index < MOST_LISTED_EVENTS)
            markup(page->out, "%s%s", event_index == 0 ? "" : ", ", text_of(event));
    size_t count = field_count(component, key);
    g_string_append(page->out, count == 0 ? "</code>none" : "</code>");
    if (count > MOST_LISTED_EVENTS)
        markup(page->out, " and %zu more, listed in report.json", count - MOST_LISTED_EVENTS);
    g_string_append(page->out, "</dd>");
}

void page_components(struct page *page)
{
    g_string_append(page->out, "<section id=\"components\"><h2>Components</h2>\n<p class=\"filter\" "
                               "data-filters=\"details.component\" hidden>"
                               "<input type=\"search\" placeholder=\"Filter by component or event\" "
                               "aria-label=\"Filter the components\"></p>\n");
    FOR_ITEMS (component, page->report, "components") {
        markup(page->out,
               "<details class=\"component\" id=\"component-%zu\"><summary><b>%s</b> <span "
               "class=\"aside\">\u03a3 %zu, \u03a9 %zu, L %zu</span></summary><dl>",
               component_index + 1, field_text(component, "name"), field_count(component, "inputs"),
               field_count(component, "outputs"), field_count(component, "labels"));
        add_events(page, component, "inputs", "Inputs \u03a3");
        add_events(page, component, "outputs", "Outputs \u03a9");
        add_events(page, component, "labels", "Labels L");
        const char *opening = "<dt>Contract</dt><dd>";
        FOR_ITEMS (result, page->report, "results") {
            if (!field_is(result, "owner", field_text(component, "name")))
                continue;
            g_string_append(page->out, opening);
            markup(page->out, "<a href=\"#result-%zu\">%s</a>", result_index + 1, field_text(result, "name"));
            opening = ", ";
        }
        g_string_append(page->out, *opening == ',' ? "</dd></dl></details>\n" : "</dl></details>\n");
    }
    FOR_ITEMS (subsystem, page->report, "subsystems") {
        g_autofree char *members = texts_joined(json_object_get(subsystem, "members"), ", ");
        markup(page->out, "<p>Subsystem <b>%s</b>: %s</p>\n", field_text(subsystem, "name"), members);
    }
    g_string_append(page->out, "</section>\n");
}
