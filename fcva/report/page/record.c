/* What an assessor files with the verdicts: what is trusted, the warnings, and the record of the run. */
#include "fcva/report/page/links.h"

void page_assumptions(struct page *page)
{
    const json_t *model = json_object_get(page->report, "model");
    g_string_append(
        page->out, "<p>These are trusted. Each needs evidence from outside this report.</p><table><thead><tr>"
                   "<th>Kind</th><th>Statement</th></tr></thead><tbody>\n");
    if (model != NULL)
        markup(page->out, "<tr><td class=\"word\">time</td><td>Times are counted in units of %s.</td></tr>\n",
               field_text(json_object_get(model, "tick"), "text"));
    else
        g_string_append(page->out,
                        "<tr><td class=\"word\">time</td><td>Time passes in whole tocks.</td></tr>\n");
    FOR_ITEMS (assumption, page->report, "assumptions")
        markup(page->out, "<tr id=\"assumption-%zu\"><td class=\"word\">%s</td><td>%s</td></tr>\n",
               assumption_index + 1, field_text(assumption, "kind"), field_text(assumption, "text"));
    g_string_append(page->out, "</tbody></table>\n");
    if (field_find(page->report, "assumptions", "kind", "environment") == NULL)
        g_string_append(
            page->out, "<p>Nothing is assumed of the environment: it may offer any input at any time.</p>\n");
}

void page_warnings(struct page *page)
{
    if (!field_has(page->report, "findings") && !field_has(page->report, "warnings"))
        g_string_append(page->out, "<p>None.</p>\n");
    FOR_ITEMS (finding, page->report, "findings") {
        markup(page->out, "<div class=\"finding\"><p>%s</p>\n", field_text(finding, "message"));
        page_run(page, finding, "counterexample", "How it comes about");
        g_string_append(page->out, "</div>\n");
    }
    FOR_ITEMS (warning, page->report, "warnings") {
        markup(page->out, "<div class=\"finding\"><p>%s <span class=\"aside\">",
               field_text(warning, "message"));
        links_to_place(page, warning);
        g_string_append(page->out, "</span></p></div>\n");
    }
}

static void add_file(struct page *page, const json_t *file)
{
    g_autofree char *link = g_uri_escape_string(field_text(file, "path"), "/", FALSE);
    markup(page->out, "<tr><td><a href=\"%s\">%s</a></td><td><code>%s</code></td></tr>\n", link,
           field_text(file, "path"), field_text(file, "sha256"));
}

void page_record(struct page *page)
{
    const json_t *report = page->report, *model = json_object_get(report, "model");
    markup(page->out,
           "<dl><dt>Program</dt><dd>fcva %s, report format "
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
            !g_str_has_prefix(field_text(file, "path"), "logs/") && !field_is(file, "path", "report.html"))
            add_file(page, file);
    g_string_append(page->out, "</tbody></table><p><a href=\"report.json\">report.json</a> has these hashes, "
                               "and those of the certificates, of the logs and of this page.</p>\n");
}
