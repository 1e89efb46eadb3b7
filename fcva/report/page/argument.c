/* Why the verdicts follow: the side conditions, the single checks, and the goal structure. */
#include "fcva/report/argument.h"

#include "fcva/report/page/families.h"
#include "fcva/report/page/links.h"

enum { MOST_OPEN_CHECKS = 40, MOST_UNFOLDED_BRANCHES = 12 };

static void add_conditions(struct page *page)
{
    g_string_append(page->out, "<h3 id=\"conditions\">Side conditions</h3>\n");
    FOR_ITEMS (condition, page->report, "side_conditions") {
        enum standing standing = condition_standing(condition);
        markup(page->out, "<div class=\"condition\" id=\"condition-%zu\">", condition_index + 1);
        page_badge(page, standing, wording_condition(standing));
        markup(page->out, " <b>%s</b> %s ", field_text(condition, "name"), field_text(condition, "detail"));
        links_of_proof(page, json_object_get(condition, "proof"));
        page_run(page, condition, "counterexample", "Counterexample");
        g_string_append(page->out, "</div>\n");
    }
}

static void add_checks(struct page *page)
{
    size_t count = field_count(page->report, "obligations"), repeats = 0;
    markup(page->out,
           "<h3 id=\"checks\">Checks</h3><p><code>T(R)</code> is the specification process of the claim R: "
           "it allows "
           "just what R does. <code>T(R) [T= C</code> says that C does nothing that R forbids, and nothing "
           "late. "
           "<code>T(R) [F= C</code> adds that C never refuses everything while R waits for something. "
           "<code>within A || B</code> leaves out the runs that break the claims A or B.</p>\n"
           "<details%s><summary>All checks "
           "(%zu)</summary>\n<table><thead><tr><th>Check</th><th>Result</th><th>What "
           "was checked</th><th>States</th><th>Used by</th></tr></thead><tbody>\n",
           count <= MOST_OPEN_CHECKS ? " open" : "", count);
    FOR_ITEMS (obligation, page->report, "obligations") {
        g_autofree char *id = wording_key(json_object_get(obligation, "id"));
        g_autofree char *states = wording_number(field_number(obligation, "states"));
        bool is_repeat = field_has(obligation, "same_as") && result_standing(obligation) == STANDING_PASS;
        repeats += is_repeat;
        markup(page->out, "<tr id=\"check-%zu\" class=\"%s\"><td class=\"word\">#%s</td><td>",
               obligation_index + 1, is_repeat ? "screen" : "", id);
        page_badge(page, result_standing(obligation), standing_name(result_standing(obligation)));
        markup(page->out, "</td><td>%s</td><td class=\"word\">%s</td><td>", field_text(obligation, "text"),
               states);
        links_to_results(page, links_users(page, "check", json_object_get(obligation, "id")));
        g_string_append(page->out, "</td></tr>\n");
    }
    g_string_append(page->out, "</tbody></table></details>\n");
    if (repeats > 0)
        markup(page->out,
               "<p class=\"paper\">%zu more checks repeat these for other replicas, and passed.</p>\n",
               repeats);
}

static void open_element(struct page *page, const char *id)
{
    const json_t *element = json_object_get(page->argument, id);
    const char *shape = field_has(element, "undeveloped") ? "fail"
                        : *id == 'S'                      ? "strategy"
                        : *id == 'G'                      ? "goal"
                                                          : "context";
    markup(page->out, "<li><div class=\"element %s\"><b>%s</b> %s%s</div>", shape, id,
           field_text(element, "text"), field_has(element, "undeveloped") ? " \u25c7 undeveloped" : "");
}

/* The elements that support or qualify this one, by their IDs. */
static void add_branches(struct page *page, const json_t *element, const char *relation, const char *title)
{
    size_t count = field_count(element, relation);
    if (count == 0)
        return;
    markup(page->out, "<li class=\"aside\">%s ", title);
    FOR_ITEMS (id, element, relation) {
        const json_t *branch = json_object_get(page->argument, text_of(id));
        const char *anchor = strchr(field_text(branch, "url"), '#');
        if (id_index == MOST_UNFOLDED_BRANCHES) {
            markup(page->out, " and <a href=\"argument.gsn.yaml\">%zu more</a>", count - id_index);
            break;
        }
        markup(page->out, "%s<a href=\"%s\" title=\"%s\">%s</a>", id_index == 0 ? "" : ", ",
               anchor != NULL ? anchor : "argument.gsn.yaml", field_text(branch, "text"), text_of(id));
    }
    g_string_append(page->out, "</li>");
}

static void add_goal(struct page *page, size_t number)
{
    g_autofree char *id = g_strdup_printf("G_%zu", number);
    open_element(page, id);
    FOR_ITEMS (strategy, json_object_get(page->argument, id), "supportedBy") {
        const json_t *element = json_object_get(page->argument, text_of(strategy));
        g_string_append(page->out, "<ul>");
        open_element(page, text_of(strategy));
        g_string_append(page->out, "<ul>");
        add_branches(page, element, "supportedBy", "Supported by");
        add_branches(page, element, "inContextOf", "In the context of");
        g_string_append(page->out, "</ul></li></ul>");
    }
    g_string_append(page->out, "</li>\n");
}

static void add_goals(struct page *page)
{
    g_string_append(
        page->out,
        "<h3>Goal structure</h3><p>G is a goal, S a strategy, Sn a piece of evidence, C a context and A an "
        "assumption. A red goal is undeveloped: nothing supports it. One replica stands for the others "
        "here, and what components assume of each other is a link. The whole argument is in <a "
        "href=\"argument.gsn.yaml\">argument.gsn.yaml</a>.</p>\n<ul class=\"goals\">");
    open_element(page, ARGUMENT_ROOT);
    g_string_append(page->out, "<ul>");
    open_element(page, "C_Model");
    g_string_append(page->out, "</li>");
    add_branches(page, json_object_get(page->argument, ARGUMENT_ROOT), "inContextOf", "In the context of");
    open_element(page, "S_Model");
    g_string_append(page->out, "<ul>\n");
    g_autoptr(GArray) families = families_of(page->report);
    for (guint i = 0; i < families->len; i++) {
        const struct family *family = &g_array_index(families, struct family, i);
        if (family->group == GROUP_REQUIREMENTS || family->group == GROUP_GUARANTEES ||
            result_concern(field_item(page->report, "results", family->shown)) != NULL)
            add_goal(page, family->shown + 1);
    }
    g_string_append(page->out, "</ul></li></ul></li></ul>\n");
}

static const char *approach_of(const json_t *report)
{
    if (field_has(report, "any"))
        return "A few replicas are checked, with one process in place of all others. Where the side "
               "conditions hold, "
               "more replicas add no behaviour.";
    if (field_has(json_object_get(report, "options"), "whole") ||
        json_is_false(json_object_get(report, "composable")))
        return "The verdicts are decided on the whole system, and none is derived from contracts.";
    return "Each component is checked alone, under its own assumptions. Where the side conditions hold, "
           "those results "
           "carry over to the assembled system; whatever does not follow in that way is decided on a reduced "
           "system or "
           "on the whole.";
}

void page_argument(struct page *page)
{
    markup(page->out, "<p>%s Each requirement above names what it rests on.</p>\n",
           approach_of(page->report));
    add_goals(page);
    add_conditions(page);
    if (!field_has(page->report, "any"))
        add_checks(page);
}
