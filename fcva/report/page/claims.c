/* The page's requirements, and the argument for them. */
#include "fcva/draw/structure.h"
#include "fcva/report/argument.h"
#include "fcva/report/page/sections.h"

enum { MOST_LINKS = 24, MOST_OPEN_RESULTS = 8, MOST_OPEN_CHECKS = 40 };

static void add_links(struct page *page, const json_t *proof, const char *list, const char *title,
                      const char *report_list, const char *key, const char *anchor)
{
    if (!field_has(proof, list))
        return;
    markup(page->out, " <span class=\"aside\">%s:</span>", title);
    FOR_ITEMS (name, proof, list) {
        if (name_index == MOST_LINKS) {
            markup(page->out, " and %zu more", field_count(proof, list) - MOST_LINKS);
            break;
        }
        g_autofree char *text = wording_key(name);
        FOR_ITEMS (item, page->report, report_list) {
            if (json_equal(json_object_get(item, key), name)) {
                markup(page->out, "%s <a href=\"#%s-%zu\">%s</a>", name_index == 0 ? "" : ",", anchor,
                       item_index + 1, text);
                break;
            }
        }
    }
    g_string_append_c(page->out, '.');
}

void page_proof(struct page *page, const json_t *proof)
{
    markup(page->out, "%s", field_text(proof, "text"));
    add_links(page, proof, "obligations", "Checks", "obligations", "id", "check");
    add_links(page, proof, "claims", "Claims", "results", "name", "result");
    add_links(page, proof, "side_conditions", "Side conditions", "side_conditions", "name", "condition");
}

static void add_fact(struct page *page, const char *title, const char *text)
{
    if (*text != '\0')
        markup(page->out, "<dt>%s</dt><dd>%s</dd>", title, text);
}

static const char *vacuity_of(const json_t *result)
{
    if (result_standing(result) != STANDING_PASS)
        return "";
    if (field_has(result, "vacuous"))
        return "Vacuous: this pass shows nothing about the response.";
    const json_t *vacuous = json_object_get(result, "vacuous");
    return json_is_false(vacuous)  ? "Not vacuous: its trigger can occur."
           : json_is_null(vacuous) ? "Not decided."
                                   : "Not examined.";
}

static void add_facts(struct page *page, const json_t *result)
{
    g_autofree char *place = wording_place(json_object_get(result, "place"));
    g_autofree char *stated =
        g_strdup_printf("%s, of %s%s%s", field_text(result, "kind"), field_text(result, "owner"),
                        *place == '\0' ? "" : ", at ", place);
    g_autofree char *states =
        field_number(result, "states") > 0 ? wording_number(field_number(result, "states")) : g_strdup("");
    g_string_append(page->out, "<dl>");
    add_fact(page, "Stated as", stated);
    if (field_has(result, "expansion"))
        markup(page->out, "<dt>Means</dt><dd><code>%s</code></dd>", field_text(result, "expansion"));
    add_fact(page, "Reason", field_text(result, "reason"));
    add_fact(page, "Alone, traces", field_text(result, "local"));
    add_fact(page, "Alone, failures", field_text(result, "local_failures"));
    add_fact(page, "States", states);
    add_fact(page, "Vacuity", vacuity_of(result));
    if (field_has(result, "proof")) {
        g_string_append(page->out, "<dt>Rests on</dt><dd>");
        page_proof(page, json_object_get(result, "proof"));
        g_string_append(page->out, "</dd>");
    }
    FOR_ITEMS (note, result, "notes")
        add_fact(page, "Note", text_of(note));
    g_string_append(page->out, "</dl>\n");
}

static void add_result(struct page *page, const json_t *result, size_t number, size_t *open_count)
{
    enum standing standing = result_standing(result);
    bool alone = result_fails_only_alone(result), vacuous = field_has(result, "vacuous");
    bool attention = standing == STANDING_FAIL || standing == STANDING_UNKNOWN || alone || vacuous;
    markup(page->out, "<details class=\"result%s\" id=\"result-%zu\"%s><summary>",
           attention ? " attention" : "", number,
           attention && (*open_count)++ < MOST_OPEN_RESULTS ? " open" : "");
    g_autofree char *value = wording_value(result);
    page_badge(page, standing, standing == STANDING_VALUE ? value : standing_name(standing));
    markup(page->out, "<span class=\"claim\"><b>%s</b> %s<code>%s</code></span><span class=\"aside\">%s",
           field_text(result, "name"), field_text(result, "text"), field_text(result, "formula"),
           field_text(result, "method"));
    if (alone)
        page_badge(page, STANDING_UNKNOWN, "fails alone");
    if (vacuous)
        page_badge(page, STANDING_UNKNOWN, "vacuous");
    g_string_append(page->out, "</span></summary>\n");
    add_facts(page, result);
    page_run(page, result, "counterexample", "Counterexample");
    page_run(page, result, "local_counterexample", "Counterexample for the component alone");
    page_run(page, result, "stuck_counterexample", "How the component alone can get stuck");
    page_run(page, result, "witness", "A run that shows it");
    g_string_append(page->out, "</details>\n");
}

void page_requirements(struct page *page)
{
    g_string_append(page->out,
                    "<section id=\"requirements\"><h2>Requirements</h2>\n<p class=\"filter\" "
                    "data-filters=\"details.result\" hidden>"
                    "<input type=\"search\" placeholder=\"Filter by name, text, formula or component\" "
                    "aria-label=\"Filter the requirements\">"
                    " <label><input type=\"checkbox\"> only those that need attention</label></p>\n");
    size_t open_count = 0;
    FOR_ITEMS (result, page->report, "results")
        add_result(page, result, result_index + 1, &open_count);
    g_string_append(page->out, "</section>\n");
}

static void add_conditions(struct page *page)
{
    g_string_append(page->out, "<h3 id=\"conditions\">Side conditions</h3>\n");
    FOR_ITEMS (condition, page->report, "side_conditions") {
        enum standing standing = condition_standing(condition);
        markup(page->out, "<div class=\"condition\" id=\"condition-%zu\"><p>", condition_index + 1);
        page_badge(page, standing, wording_condition(standing));
        markup(page->out, " <b>%s</b> %s ", field_text(condition, "name"), field_text(condition, "detail"));
        page_proof(page, json_object_get(condition, "proof"));
        g_string_append(page->out, "</p>\n");
        page_run(page, condition, "counterexample", "Counterexample");
        g_string_append(page->out, "</div>\n");
    }
}

static void add_checks(struct page *page)
{
    size_t count = field_count(page->report, "obligations");
    markup(page->out,
           "<h3 id=\"checks\">Checks</h3><details%s><summary>All checks (%zu)</summary>\n"
           "<table><thead><tr><th>Check</th><th>Result</th><th>What was "
           "checked</th><th>States</th></tr></thead><tbody>\n",
           count <= MOST_OPEN_CHECKS ? " open" : "", count);
    FOR_ITEMS (obligation, page->report, "obligations") {
        g_autofree char *id = wording_key(json_object_get(obligation, "id"));
        g_autofree char *states = wording_number(field_number(obligation, "states"));
        markup(page->out, "<tr id=\"check-%zu\"><td class=\"word\">%s</td><td>", obligation_index + 1, id);
        page_badge(page, result_standing(obligation), standing_name(result_standing(obligation)));
        markup(page->out, "</td><td>%s</td><td class=\"word\">%s</td></tr>\n", field_text(obligation, "text"),
               states);
    }
    g_string_append(page->out, "</tbody></table></details>\n");
}

static const char *approach_of(const json_t *report)
{
    if (field_has(report, "any"))
        return "A few replicas are checked, with one process in place of all others. Where the side "
               "conditions "
               "hold, more replicas add no behaviour.";
    if (field_has(json_object_get(report, "options"), "whole") ||
        json_is_false(json_object_get(report, "composable")))
        return "The verdicts are decided on the whole system, and none is derived from contracts.";
    return "Each component is checked alone, under its own assumptions. Where the side conditions hold, "
           "those "
           "results carry over to the assembled system; whatever does not follow in that way is decided on a "
           "reduced system or on the whole.";
}

void page_argument(struct page *page)
{
    markup(page->out,
           "<section id=\"argument\"><h2>Argument</h2>\n<p>%s Each requirement above names what it rests "
           "on.</p>\n",
           approach_of(page->report));
    add_conditions(page);
    if (!field_has(page->report, "any"))
        add_checks(page);
    size_t left_out = 0;
    char *svg = draw_argument(page->argument, ARGUMENT_ROOT, &left_out);
    g_string_append(page->out, "<h3>Goal structure</h3><p>Boxes are goals, slanted boxes strategies, green "
                               "ovals evidence and yellow ones assumptions. "
                               "A red goal is undeveloped: nothing supports it. ");
    if (left_out > 0)
        markup(page->out, "The drawing leaves out %zu elements. ", left_out);
    g_string_append(page->out,
                    "The whole argument is in <a href=\"argument.gsn.yaml\">argument.gsn.yaml</a>.</p>\n");
    page_drawing(page, svg);
    g_string_append(page->out, "</section>\n");
}
