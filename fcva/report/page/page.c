/* The frame of the page, and the small parts that its sections share. */
#include "fcva/report/page/page.h"

#include "fcva/report/argument.h"
#include "fcva/report/page/links.h"

#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                  \
    extern const char(name)[] __attribute__((visibility("hidden")))
EMBED(page_style, "fcva/report/page/page.css");
EMBED(page_script, "fcva/report/page/page.js");

void page_badge(struct page *page, enum standing standing, const char *word)
{
    markup(page->out, "<span class=\"badge %s\">%s</span>", standing_name(standing), word);
}

void page_verdict(struct page *page, const json_t *result)
{
    enum standing standing = result_standing(result);
    g_autofree char *value = wording_value(result);
    page_badge(page, standing, standing == STANDING_VALUE ? value : standing_name(standing));
}

void page_filter(struct page *page, const char *selector, const char *hint, bool has_attention_box)
{
    markup(page->out,
           "<p class=\"filter\" data-filters=\"%s\" hidden><input type=\"search\" placeholder=\"%s\" "
           "aria-label=\"%s\">",
           selector, hint, hint);
    if (has_attention_box)
        g_string_append(page->out,
                        " <label><input type=\"checkbox\"> only those that need attention</label>");
    g_string_append(page->out, " <output></output></p>\n");
}

static const struct section {
    const char *anchor, *link;
    const char *title; /* NULL if it writes its own */
    const char *needs; /* a field of the report, or NULL */
    void (*add)(struct page *page);
} sections[] = {
    {"conclusion", "Conclusion", NULL, NULL, page_summary},
    {"requirements", "Requirements", "Requirements", NULL, page_requirements},
    {"traceability", "Traceability", "Traceability", "traceability", page_matrix},
    {"definitions", "Definitions", "Definitions", "definitions", page_definitions},
    {"argument", "Argument", "Argument", NULL, page_argument},
    {"assumptions", "Assumptions", "Assumptions, bounds and abstractions", NULL, page_assumptions},
    {"architecture", "Architecture", "Architecture", NULL, page_architecture},
    {"components", "Components", "Components", NULL, page_components},
    {"warnings", "Warnings", "Warnings", NULL, page_warnings},
    {"record", "Record", "Record of the run", NULL, page_record},
};

static bool has_section(const json_t *report, const struct section *section)
{
    return section->needs == NULL || field_has(report, section->needs);
}

static void add_section(struct page *page, const struct section *section)
{
    markup(page->out, "<section id=\"%s\">", section->anchor);
    if (section->title != NULL)
        markup(page->out, "<h2>%s</h2>\n", section->title);
    section->add(page);
    g_string_append(page->out, "</section>\n");
}

char *page_text(const json_t *report, const json_t *outline, const json_t *argument)
{
    g_autoptr(json_t) index = links_index(report);
    struct page page = {.out = g_string_new(NULL),
                        .report = report,
                        .outline = outline,
                        .argument = argument,
                        .index = index};
    markup(page.out,
           "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<link rel=\"icon\" href=\"data:,\"><title>%s: verification report</title>\n",
           wording_model_name(report));
    g_string_append_printf(page.out, "<style>\n%s</style></head>\n<body><nav>", page_style);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (has_section(report, &sections[i]))
            markup(page.out, "<a href=\"#%s\">%s</a>", sections[i].anchor, sections[i].link);
    markup(page.out, "</nav>\n<main><h1>Verification report: %s</h1>\n", wording_model_name(report));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (has_section(report, &sections[i]))
            add_section(&page, &sections[i]);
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
