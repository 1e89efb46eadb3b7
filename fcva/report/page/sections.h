/* What the writers of the page's sections share. Anchors are result-N, condition-N, check-N, assumption-N,
 * definition-N, machine-N and component-N, counted from 1 in the order of the report's lists. */
#ifndef FCVA_REPORT_PAGE_SECTIONS_H
#define FCVA_REPORT_PAGE_SECTIONS_H
#include "fcva/output/wording.h"
#include "fcva/report/markup.h"

struct page {
    GString *out;
    const json_t *report, *outline, *argument;
    json_t *index;      /* see links.h */
    size_t drawn_steps; /* in sequence diagrams, so far */
};

void page_badge(struct page *page, enum standing standing, const char *word);
void page_verdict(struct page *page, const json_t *result);
/* A search box for the elements that `selector` picks. */
void page_filter(struct page *page, const char *selector, const char *hint, bool has_attention_box);
/* The run at `key` of `owner`, if there is one: a sequence diagram on screen, and a table on paper. */
void page_run(struct page *page, const json_t *owner, const char *key, const char *caption);

void page_summary(struct page *page);
void page_requirements(struct page *page);
void page_matrix(struct page *page);
void page_definitions(struct page *page);
void page_argument(struct page *page);
void page_assumptions(struct page *page);
void page_architecture(struct page *page);
void page_components(struct page *page);
void page_warnings(struct page *page);
void page_record(struct page *page);
#endif
