/* Each component, with its contract and its events. Replicas share an entry. */
#include "fcva/report/page/links.h"

enum { MOST_LISTED_EVENTS = 200 };

static void add_events(struct page *page, const json_t *component, const char *key, const char *title)
{
    size_t count = field_count(component, key);
    if (count == 0)
        return;
    markup(page->out, "<dt>%s</dt><dd><details class=\"more\"><summary>%zu</summary><code>", title, count);
    FOR_ITEMS (event, component, key)
        if (event_index < MOST_LISTED_EVENTS)
            markup(page->out, "%s%s", event_index == 0 ? "" : ", ", text_of(event));
    g_string_append(page->out, "</code>");
    if (count > MOST_LISTED_EVENTS)
        markup(page->out, " and <a href=\"report.json\">%zu more</a>", count - MOST_LISTED_EVENTS);
    g_string_append(page->out, "</details></dd>");
}

static void add_contract(struct page *page, const json_t *component)
{
    FOR_ITEMS (result, page->report, "results") {
        if (!field_is(result, "owner", field_text(component, "name")))
            continue;
        markup(page->out, "<dt>%s</dt><dd>", field_is(result, "kind", "assume") ? "Assumes" : "Guarantees");
        page_verdict(page, result);
        markup(page->out, " <a href=\"#result-%zu\">%s</a> ", result_index + 1, field_text(result, "name"));
        links_in_formula(page, result, field_text(result, "formula"));
        g_string_append(page->out, "</dd>");
    }
}

/* What each component of an imported model is, by its name in the script: the "role" and the "family" of
 * replicas. */
static json_t *roles_of(const json_t *model)
{
    json_t *roles = json_object();
    FOR_ITEMS (instance, model, "instances") {
        g_autofree char *path = links_without_indices(field_text(instance, "name"));
        json_object_set_new(roles, field_text(instance, "component"),
                            json_pack("{s:o, s:s}", "role",
                                      json_sprintf("of class %s", field_text(instance, "class")), "family",
                                      path));
        FOR_ITEMS (queue, instance, "queues")
            json_object_set_new(roles, text_of(queue),
                                json_pack("{s:o, s:o}", "role",
                                          json_sprintf("the queue of %s", field_text(instance, "name")),
                                          "family", json_sprintf("%s queue %zu", path, queue_index)));
    }
    return roles;
}

static const json_t *role_of(const json_t *roles, const json_t *component)
{
    return json_object_get(roles,
                           field_text(component, field_has(component, "component") ? "component" : "name"));
}

/* `numbers` are those of the replicas. */
static void add_component(struct page *page, const json_t *numbers, const json_t *roles)
{
    json_int_t first = json_integer_value(json_array_get(numbers, 0));
    const json_t *component = field_item(page->report, "components", first - 1);
    size_t others = json_array_size(numbers) - 1;
    markup(page->out,
           "<details class=\"component\" id=\"component-%d\"><summary><b>%s</b> <span class=\"aside\">%s",
           (int)first, field_text(component, "name"), field_text(role_of(roles, component), "role"));
    if (others > 0)
        markup(page->out, "%sand %zu more like it", field_has(role_of(roles, component), "role") ? ", " : "",
               others);
    g_string_append(page->out, "</span></summary><dl>");
    add_contract(page, component);
    add_events(page, component, "inputs", "Inputs \u03a3");
    add_events(page, component, "outputs", "Outputs \u03a9");
    add_events(page, component, "labels", "Own events L");
    for (size_t i = 1; i <= others; i++) {
        json_int_t number = json_integer_value(json_array_get(numbers, i));
        g_string_append(page->out, i == 1 ? "<dt>Replicas</dt><dd>" : ", ");
        markup(page->out, "<span id=\"component-%d\">%s</span>", (int)number,
               field_text(field_item(page->report, "components", number - 1), "name"));
    }
    g_string_append(page->out, others > 0 ? "</dd></dl></details>\n" : "</dl></details>\n");
}

void page_components(struct page *page)
{
    const json_t *model = json_object_get(page->report, "model");
    g_autoptr(json_t) roles = roles_of(model);
    g_autoptr(json_t) families = json_object();
    size_t instances = field_count(model, "instances"), count = field_count(page->report, "components");
    if (model != NULL && count > instances)
        markup(page->out,
               "<p>Each of the %zu instances with a state machine is a component. The other %zu are the "
               "run-time's: "
               "queues, and whatever else the instances share.</p>\n",
               instances, count - instances);
    page_filter(page, "details.component", "Filter by component or event", false);
    FOR_ITEMS (component, page->report, "components") {
        g_autofree char *path = links_without_indices(field_text(component, "name"));
        const json_t *role = role_of(roles, component);
        field_append(families, role != NULL ? field_text(role, "family") : path,
                     json_integer((json_int_t)component_index + 1));
    }
    const char *name = NULL;
    json_t *numbers = NULL;
    json_object_foreach (families, name, numbers)
        add_component(page, numbers, roles);
    FOR_ITEMS (subsystem, page->report, "subsystems") {
        g_autofree char *members = texts_joined(json_object_get(subsystem, "members"), ", ");
        markup(page->out, "<p>Subsystem <b>%s</b>: %s</p>\n", field_text(subsystem, "name"), members);
    }
}
