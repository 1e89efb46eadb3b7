/* The frame of the page, its conclusion, and the record of the run. */
#include "fcva/report/page/page.h"

#include "fcva/report/argument.h"
#include "fcva/report/conclusion.h"
#include "fcva/report/page/sections.h"

#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                  \
    extern const char(name)[] __attribute__((visibility("hidden")))
EMBED(page_style, "fcva/report/page/page.css");
EMBED(page_script, "fcva/report/page/page.js");

enum { MOST_NAMED_IN_CONCLUSION = 12 };

void page_badge(struct page *page, enum standing standing, const char *word)
{
    markup(page->out, "<span class=\"badge %s\">%s</span>", standing_name(standing), word);
}

void page_drawing(struct page *page, char *svg)
{
    g_string_append_printf(
        page->out, "<div class=\"drawing\">%s</div>\n",
        svg != NULL ? svg : "<p>This is too large to draw, or Graphviz could not lay it out.</p>");
    g_free(svg);
}

static const char *remark_on(const json_t *result)
{
    enum standing standing = result_standing(result);
    if (standing == STANDING_FAIL)
        return "does not hold";
    if (standing == STANDING_UNKNOWN)
        return field_has(result, "reason") ? field_text(result, "reason") : "was not decided";
    if (result_fails_only_alone(result))
        return "holds in the system, but its contract lacks an assumption";
    if (!field_has(result, "vacuous"))
        return NULL;
    return standing == STANDING_VALUE ? "measures nothing, since its trigger never occurs"
                                      : "holds only vacuously";
}

static void add_attention(struct page *page)
{
    size_t count = 0;
    FOR_ITEMS (result, page->report, "results") {
        const char *remark = remark_on(result);
        if (remark == NULL || ++count > MOST_NAMED_IN_CONCLUSION)
            continue;
        g_string_append(page->out, count == 1 ? "<ul><li>" : "<li>");
        page_badge(page, result_standing(result), standing_name(result_standing(result)));
        markup(page->out, " <a href=\"#result-%zu\">%s</a>: %s</li>\n", result_index + 1,
               field_text(result, "name"), remark);
    }
    if (count > MOST_NAMED_IN_CONCLUSION)
        markup(page->out, "<li>and <a href=\"#requirements\">%zu more</a></li>",
               count - MOST_NAMED_IN_CONCLUSION);
    g_string_append(page->out, count > 0 ? "</ul>\n" : "");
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
    size_t certified = 0;
    FOR_ITEMS (certificate, page->report, "certificates")
        certified += field_has(certificate, "path");
    g_string_append(page->out, "<li>fcva is not a qualified tool. <code>fcva audit</code> ");
    if (field_has(page->report, "any"))
        g_string_append(page->out, "cannot check verdicts about any number of replicas again.</li>\n");
    else
        markup(
            page->out,
            "checks this folder again without the search engine, and lists what it has to trust, such as the "
            "import and the translation of formulas. Passed checks with a certificate: %zu of %zu.</li>\n",
            certified, field_count(page->report, "certificates"));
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

static void add_conclusion(struct page *page)
{
    enum standing standing = conclusion_standing(page->report);
    g_autofree char *sentence = conclusion_text(page->report);
    g_autofree char *summary = wording_tally(tally_results(page->report));
    markup(page->out, "<section id=\"conclusion\"><div class=\"verdict %s\"><h2>%s</h2><p>%s.</p></div>\n",
           standing_name(standing), sentence, summary);
    add_attention(page);
    size_t warnings = field_count(page->report, "findings") + field_count(page->report, "warnings");
    if (warnings > 0)
        markup(page->out, "<p>Warnings: <a href=\"#warnings\">%zu</a>.</p>\n", warnings);
    add_grounds(page);
    g_string_append(page->out, "</section>\n");
}

static void add_assumptions(struct page *page)
{
    g_string_append(page->out, "<section id=\"assumptions\"><h2>Assumptions, bounds and abstractions</h2>\n");
    if (!field_has(page->report, "assumptions")) {
        g_string_append(page->out,
                        "<p>None. The environment may offer any input at any time.</p></section>\n");
        return;
    }
    g_string_append(page->out,
                    "<p>These are trusted. Each needs evidence from outside this "
                    "report.</p><table><thead><tr><th>Kind</th><th>Statement</th></tr></thead><tbody>\n");
    FOR_ITEMS (assumption, page->report, "assumptions")
        markup(page->out, "<tr id=\"assumption-%zu\"><td class=\"word\">%s</td><td>%s</td></tr>\n",
               assumption_index + 1, field_text(assumption, "kind"), field_text(assumption, "text"));
    g_string_append(page->out, "</tbody></table></section>\n");
}

static void add_warnings(struct page *page)
{
    g_string_append(page->out, "<section id=\"warnings\"><h2>Warnings</h2>\n");
    if (!field_has(page->report, "findings") && !field_has(page->report, "warnings"))
        g_string_append(page->out, "<p>None.</p>\n");
    FOR_ITEMS (finding, page->report, "findings") {
        markup(page->out, "<div class=\"finding\"><p>%s</p>\n", field_text(finding, "message"));
        page_run(page, finding, "counterexample", "How it comes about");
        g_string_append(page->out, "</div>\n");
    }
    FOR_ITEMS (warning, page->report, "warnings") {
        g_autofree char *place = wording_place(warning);
        markup(page->out, "<div class=\"finding\"><p>%s <span class=\"aside\">%s</span></p></div>\n",
               field_text(warning, "message"), place);
    }
    g_string_append(page->out, "</section>\n");
}

static void add_file(struct page *page, const json_t *file)
{
    g_autofree char *link = g_uri_escape_string(field_text(file, "path"), "/", FALSE);
    markup(page->out, "<tr><td><a href=\"%s\">%s</a></td><td><code>%s</code></td></tr>\n", link,
           field_text(file, "path"), field_text(file, "sha256"));
}

static void add_record(struct page *page)
{
    const json_t *report = page->report, *model = json_object_get(report, "model");
    markup(page->out,
           "<section id=\"record\"><h2>Record of the run</h2><dl><dt>Program</dt><dd>fcva %s, report format "
           "%d</dd>\n<dt>Unit of time</dt><dd>%s</dd>\n",
           field_text(json_object_get(report, "tool"), "version"), (int)field_number(report, "format"),
           model == NULL ? "one tock" : field_text(json_object_get(model, "tick"), "text"));
    g_autoptr(json_t) options = json_deep_copy(json_object_get(report, "options"));
    json_object_update(options, json_object_get(model, "options"));
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (options, name, value) {
        g_autofree char *text = json_is_array(value) ? texts_joined(value, ", ") : wording_key(value);
        markup(page->out, "<dt>--%s</dt><dd>%s</dd>\n", name, text);
    }
    markup(page->out,
           "<dt>To repeat it</dt><dd>In this folder: <code>%s</code></dd>\n<dt>To check "
           "it</dt><dd><code>fcva audit .</code></dd></dl>\n"
           "<table><thead><tr><th>File</th><th>SHA-256</th></tr></thead><tbody>\n",
           field_text(report, "command"));
    FOR_ITEMS (input, report, "inputs")
        add_file(page, input);
    FOR_ITEMS (file, report, "files")
        if (!g_str_has_prefix(field_text(file, "path"), "certificates/") &&
            !field_is(file, "path", "report.html"))
            add_file(page, file);
    g_string_append(page->out, "</tbody></table><p><a href=\"report.json\">report.json</a> has these hashes, "
                               "and those of the certificates and of this page.</p></section>\n");
}

char *page_text(const json_t *report, const json_t *outline, const json_t *argument)
{
    static const struct {
        const char *anchor, *title;
        void (*add)(struct page *page);
    } sections[] = {
        {"conclusion", "Conclusion", add_conclusion},
        {"requirements", "Requirements", page_requirements},
        {"argument", "Argument", page_argument},
        {"assumptions", "Assumptions", add_assumptions},
        {"architecture", "Architecture", page_architecture},
        {"components", "Components", page_components},
        {"warnings", "Warnings", add_warnings},
        {"record", "Record", add_record},
    };
    struct page page = {
        .out = g_string_new(NULL), .report = report, .outline = outline, .argument = argument};
    markup(page.out,
           "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<link rel=\"icon\" href=\"data:,\"><title>%s: verification report</title>\n",
           wording_model_name(report));
    g_string_append_printf(page.out, "<style>\n%s</style></head>\n<body><nav>", page_style);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        markup(page.out, "<a href=\"#%s\">%s</a>", sections[i].anchor, sections[i].title);
    markup(page.out, "</nav>\n<main><h1>Verification report: %s</h1>\n", wording_model_name(report));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        sections[i].add(&page);
    g_string_append_printf(page.out, "</main>\n<script>\n%s</script></body></html>\n", page_script);
    return markup_finish(page.out);
}

static char *without_drawings(const char *html)
{
    g_autoptr(GRegex) drawn = g_regex_new(
        "<section id=\"architecture\">.*?</section>|<svg width=.*?</svg>| data-(?:changes|start)=\"[^\"]*\"",
        G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(drawn, html, -1, 0, "", 0, NULL);
}

bool page_shows(const char *html, const json_t *report)
{
    g_autoptr(json_t) argument = argument_build(report);
    g_autofree char *fresh = page_text(report, NULL, argument);
    g_autofree char *expected = without_drawings(fresh);
    g_autofree char *found = without_drawings(html);
    return expected != NULL && g_strcmp0(expected, found) == 0;
}
