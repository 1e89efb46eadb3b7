/* The first screen: the conclusion, the requirements that decide it, and what it rests on. */
#include "fcva/report/conclusion.h"
#include "fcva/report/page/families.h"
#include "fcva/report/page/sections.h"

enum { MOST_NAMED_IN_CONCLUSION = 12 };

static void add_headline(struct page *page, const struct family *family, const json_t *result)
{
    const char *concern = result_concern(result);
    g_string_append(page->out, "<li>");
    page_verdict(page, result);
    markup(page->out, " <span><a href=\"#result-%zu\">%s</a>", family->shown + 1,
           field_has(result, "text") ? field_text(result, "text") : family->name);
    if (!field_has(result, "text"))
        markup(page->out, " <code>%s</code>", field_text(result, "formula"));
    if (concern != NULL)
        markup(page->out, " <b>%s</b>%s%s", concern, field_has(result, "reason") ? ": " : "",
               field_text(result, "reason"));
    g_string_append(page->out, "</span></li>\n");
}

/* First all that is amiss, and then the other requirements of the system, in their own words. */
static void add_headlines(struct page *page)
{
    g_autoptr(GArray) families = families_of(page->report);
    size_t count = 0;
    g_string_append(page->out, "<ul class=\"headlines\">");
    for (int amiss = 1; amiss >= 0; amiss--) {
        for (guint i = 0; i < families->len; i++) {
            const struct family *family = &g_array_index(families, struct family, i);
            const json_t *result = field_item(page->report, "results", family->shown);
            bool is_wanted =
                result_concern(result) != NULL
                    ? amiss
                    : !amiss && (family->group == GROUP_REQUIREMENTS ||
                                 (family->group == GROUP_GUARANTEES && field_has(result, "text")));
            if (is_wanted && ++count <= MOST_NAMED_IN_CONCLUSION)
                add_headline(page, family, result);
        }
    }
    if (count > MOST_NAMED_IN_CONCLUSION)
        markup(page->out, "<li><a href=\"#requirements\">and %zu more</a></li>",
               count - MOST_NAMED_IN_CONCLUSION);
    g_string_append(page->out, "</ul>\n");
}

static size_t count_assumptions(const json_t *report, const char *kind)
{
    size_t count = 0;
    FOR_ITEMS (assumption, report, "assumptions")
        count += field_is(assumption, "kind", kind);
    return count;
}

static void add_checks_made(struct page *page)
{
    const json_t *report = page->report;
    size_t holding = 0;
    FOR_ITEMS (condition, report, "side_conditions")
        holding += condition_standing(condition) == STANDING_PASS;
    g_autofree char *checks = wording_count(field_count(report, "obligations"), "check");
    g_autofree char *components = wording_count(field_count(report, "components"), "component");
    if (field_has(report, "any"))
        g_string_append(page->out, "<li>Checks of a few replicas that stand for any number");
    else
        markup(page->out, "<li><a href=\"#checks\">%s</a> on <a href=\"#components\">%s</a>", checks,
               components);
    markup(page->out, ", and <a href=\"#conditions\">%zu side conditions</a>, of which %zu hold.</li>\n",
           field_count(report, "side_conditions"), holding);
}

static void add_audit_reach(struct page *page)
{
    size_t confirmed = 0, total = 0;
    FOR_ITEMS (result, page->report, "results") {
        confirmed += field_has(result, "confirmed");
        total += json_object_get(result, "confirmed") != NULL;
    }
    markup(page->out,
           "<li>fcva is not a qualified tool. A checker that shares no code with its search has confirmed "
           "%zu of "
           "the %zu verdicts. <code>fcva audit</code> repeats that on this folder, and lists what it has to "
           "trust, "
           "such as the import and the translation of formulas.</li>\n",
           confirmed, total);
}

static void add_grounds(struct page *page)
{
    const json_t *report = page->report;
    g_autofree char *environment = wording_count(count_assumptions(report, "environment"), "assumption");
    g_autofree char *bounds = wording_count(count_assumptions(report, "model"), "modelling choice");
    g_autofree char *abstractions = wording_count(count_assumptions(report, "abstraction"), "abstraction");
    g_string_append(page->out, "<h3>What this rests on</h3><ul>\n");
    add_checks_made(page);
    markup(page->out,
           "<li><a href=\"#assumptions\">%s</a> about the environment, %s, and %s. None of these is "
           "checked.</li>\n"
           "<li>The verdicts are about the model, in discrete time, and not about code or hardware built "
           "from it.</li>\n",
           environment, bounds, abstractions);
    add_audit_reach(page);
    g_string_append(page->out, "</ul>\n");
}

void page_summary(struct page *page)
{
    g_autofree char *sentence = conclusion_text(page->report);
    g_autofree char *summary = wording_tally(tally_results(page->report));
    markup(page->out, "<div class=\"verdict %s\"><h2>%s</h2><p>%s.</p></div>\n",
           standing_name(conclusion_standing(page->report)), sentence, summary);
    add_headlines(page);
    if (field_has(page->report, "traceability")) {
        g_autofree char *coverage = wording_coverage(json_object_get(page->report, "traceability"));
        markup(page->out, "<p><a href=\"#traceability\">%s</a>.</p>\n", coverage);
    }
    size_t warnings = field_count(page->report, "findings") + field_count(page->report, "warnings");
    g_autofree char *warned = wording_count(warnings, "warning");
    if (warnings > 0)
        markup(page->out, "<p><a href=\"#warnings\">%s</a>.</p>\n", warned);
    add_grounds(page);
}
