/* The requirements, the names that they use, and the project's list that they answer to. */
#include "fcva/report/page/families.h"
#include "fcva/report/page/links.h"

enum { MOST_OPEN_RESULTS = 8 };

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
                                   : "";
}

static void add_grounds(struct page *page, const json_t *result)
{
    if (field_has(result, "proof")) {
        g_string_append(page->out, "<dt>Rests on</dt><dd>");
        links_of_proof(page, json_object_get(result, "proof"));
        const json_t *model = json_object_get(page->report, "model");
        if (model != NULL)
            markup(page->out, " It trusts the <a href=\"#assumptions\">modelling choices%s</a>.",
                   field_has(model, "abstractions") ? " and abstractions" : "");
        g_string_append(page->out, "</dd>");
    }
    const json_t *users = links_users(page, "result", json_object_get(result, "name"));
    if (users != NULL) {
        g_string_append(page->out, "<dt>Used by</dt><dd>");
        links_to_results(page, users);
        g_string_append(page->out, "</dd>");
    }
}

static void add_facts(struct page *page, const json_t *result)
{
    markup(page->out, "<dt>Stated as</dt><dd>%s %s, of %s%s", field_text(result, "kind"),
           field_text(result, "name"), field_text(result, "owner"),
           field_has(result, "place") ? ", at " : "");
    links_to_place(page, json_object_get(result, "place"));
    g_string_append(page->out, "</dd>");
    if (field_has(result, "expansion")) {
        g_string_append(page->out, "<dt>Means</dt><dd>");
        links_in_formula(page, result, field_text(result, "expansion"));
        g_string_append(page->out, "</dd>");
    }
    add_fact(page, "Reason", field_text(result, "reason"));
    if (field_has(result, "local"))
        markup(page->out, "<dt>Alone</dt><dd>%s in traces%s%s%s</dd>", field_text(result, "local"),
               field_has(result, "local_failures") ? ", " : "", field_text(result, "local_failures"),
               field_has(result, "local_failures") ? " in failures" : "");
    g_autofree char *states = wording_number(field_number(result, "states"));
    add_fact(page, "States", field_number(result, "states") > 0 ? states : "");
    add_fact(page, "Margin", field_text(json_object_get(result, "margin"), "text"));
    add_fact(page, "Vacuity", vacuity_of(result));
    add_fact(page, "Not confirmed", field_text(result, "not_confirmed"));
    add_grounds(page, result);
    FOR_ITEMS (note, result, "notes")
        add_fact(page, "Note", text_of(note));
}

static void add_other_members(struct page *page, const struct family *family)
{
    if (family->count == 1)
        return;
    g_string_append(page->out,
                    family->is_uniform
                        ? "<details class=\"members more\"><summary>The other replicas, with "
                          "the same outcome</summary><ul>"
                        : "<details class=\"members\" open><summary>The other replicas</summary><ul>");
    for (size_t i = family->first; i < family->first + family->count; i++) {
        const json_t *member = field_item(page->report, "results", i);
        if (i == family->shown)
            continue;
        markup(page->out, "<li id=\"result-%zu\">", i + 1);
        page_verdict(page, member);
        markup(page->out, " <b>%s</b>, of %s. %s", field_text(member, "name"), field_text(member, "owner"),
               field_text(member, "reason"));
        links_of_proof(page, json_object_get(member, "proof"));
        g_string_append(page->out, "</li>\n");
    }
    g_string_append(page->out, "</ul></details>\n");
}

static bool is_confirmed(const struct page *page, const struct family *family)
{
    bool all = true;
    for (size_t i = family->first; i < family->first + family->count; i++)
        all &= field_has(field_item(page->report, "results", i), "confirmed");
    return all;
}

static void add_family(struct page *page, const struct family *family, size_t *open_count)
{
    const json_t *result = field_item(page->report, "results", family->shown);
    bool attention = result_concern(result) != NULL;
    markup(page->out, "<details class=\"result%s\" id=\"result-%zu\"%s><summary>",
           attention ? " attention" : "", family->shown + 1,
           attention && (*open_count)++ < MOST_OPEN_RESULTS ? " open" : "");
    page_verdict(page, result);
    markup(page->out, "<span class=\"claim\">%s <b>%s</b>", field_text(result, "text"), family->name);
    links_in_formula(page, result, field_text(result, "formula"));
    markup(page->out, "</span><span class=\"aside\">%s%s", field_text(result, "method"),
           json_object_get(result, "confirmed") == NULL ? ""
           : is_confirmed(page, family)                 ? ", confirmed"
                                                        : ", not confirmed");
    if (field_has(result, "margin"))
        markup(page->out, ", margin %s",
               field_text(json_object_get(json_object_get(result, "margin"), "holds_at"), "text"));
    if (result_fails_only_alone(result))
        page_badge(page, STANDING_UNKNOWN, "fails alone");
    if (field_has(result, "vacuous"))
        page_badge(page, STANDING_UNKNOWN, "vacuous");
    g_string_append(page->out, "</span></summary>\n<dl>");
    add_facts(page, result);
    g_string_append(page->out, "</dl>\n");
    add_other_members(page, family);
    page_run(page, result, "counterexample", "Counterexample");
    page_run(page, result, "local_counterexample", "Counterexample for the component alone");
    page_run(page, result, "stuck_counterexample", "How the component alone can get stuck");
    page_run(page, json_object_get(result, "margin"), "counterexample", "With steps beyond the margin");
    page_run(page, result, "witness", "A run that shows it");
    g_string_append(page->out, "</details>\n");
}

static void add_lemmas(struct page *page)
{
    if (!field_has(page->report, "inferred"))
        return;
    markup(
        page->out,
        "<h3>Lemmas that fcva inferred and proved</h3>\n<details class=\"more\"><summary>%zu, which nobody "
        "wrote</summary>\n<table><tbody>\n",
        field_count(page->report, "inferred"));
    FOR_ITEMS (lemma, page->report, "inferred")
        markup(
            page->out,
            "<tr><td class=\"word\">%s</td><td>%s<br><code>%s</code></td><td class=\"aside\">%s</td></tr>\n",
            field_text(lemma, "name"), field_text(lemma, "text"), field_text(lemma, "formula"),
            field_text(json_object_get(lemma, "proof"), "text"));
    g_string_append(page->out, "</tbody></table></details>\n");
}

void page_requirements(struct page *page)
{
    static const char *const headings[GROUP_COUNT] = {
        [GROUP_REQUIREMENTS] = "Of the system",
        [GROUP_ENVIRONMENT] = "Assumed of the environment, and not checked",
        [GROUP_GUARANTEES] = "What the components guarantee",
        [GROUP_ASSUMPTIONS] = "What the components assume of each other",
    };
    page_filter(page, "details.result", "Filter by name, text, formula or component", true);
    g_autoptr(GArray) families = families_of(page->report);
    size_t open_count = 0;
    for (guint i = 0; i < families->len; i++) {
        const struct family *family = &g_array_index(families, struct family, i);
        if (i == 0 || family[-1].group != family->group)
            markup(page->out, "<h3>%s</h3>\n", headings[family->group]);
        add_family(page, family, &open_count);
    }
    add_lemmas(page);
}

void page_definitions(struct page *page)
{
    g_string_append(page->out, "<table><tbody>\n");
    FOR_ITEMS (definition, page->report, "definitions") {
        markup(page->out, "<tr id=\"definition-%zu\"><td>", definition_index + 1);
        links_in_formula(page, definition, field_text(definition, "text"));
        g_string_append(page->out, "</td><td class=\"word aside\">");
        links_to_place(page, json_object_get(definition, "place"));
        g_string_append(page->out, "</td></tr>\n");
    }
    g_string_append(page->out, "</tbody></table>\n");
}

static void add_listed(struct page *page, const json_t *row)
{
    markup(page->out, "<tr class=\"listed%s\"><td class=\"word\">%s</td><td>%s</td><td>",
           field_is(row, "status", "covered") && !field_has(row, "drifted") ? "" : " attention",
           field_text(row, "id"), field_text(row, "text"));
    page_badge(page, coverage_standing(row), field_text(row, "status"));
    g_string_append(page->out, "</td><td>");
    links_to_results(page, json_object_get(row, "claims"));
    if (field_has(row, "drifted")) {
        g_string_append(page->out, "<br>");
        page_badge(page, STANDING_UNKNOWN, "drifted");
        markup(page->out, " %s says: %s", text_of(field_item(row, "drifted", 0)),
               field_text(field_find(page->report, "results", "name", text_of(field_item(row, "drifted", 0))),
                          "text"));
    }
    g_string_append(page->out, "</td></tr>\n");
}

void page_matrix(struct page *page)
{
    const json_t *matrix = json_object_get(page->report, "traceability");
    g_autofree char *summary = wording_coverage(matrix);
    markup(page->out, "<p>%s. The list is ", summary);
    links_to_place(page, matrix);
    g_string_append(page->out, ".</p>\n");
    page_filter(page, "tr.listed", "Filter by ID, text or claim", true);
    g_string_append(page->out, "<table><thead><tr><th>ID</th><th>Requirement</th><th>Status</th><th>Claims</"
                               "th></tr></thead><tbody>\n");
    FOR_ITEMS (row, matrix, "requirements")
        add_listed(page, row);
    g_string_append(page->out, "</tbody></table>\n");
    g_autoptr(json_t) strays = json_array();
    FOR_ITEMS (stray, matrix, "unlisted")
        json_array_append(strays, json_object_get(stray, "claim"));
    if (json_array_size(strays) > 0) {
        g_string_append(page->out, "<div>Claims with an ID that the list lacks: ");
        links_to_results(page, strays);
        g_string_append(page->out, "</div>\n");
    }
}
