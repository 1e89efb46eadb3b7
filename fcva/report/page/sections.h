/* What the writers of the page's sections share. Anchors are result-N, condition-N, check-N, assumption-N,
 * machine-N and component-N, counted from 1 in the order of the report's lists. */
#ifndef FCVA_REPORT_PAGE_SECTIONS_H
#define FCVA_REPORT_PAGE_SECTIONS_H
#include "fcva/output/wording.h"
#include "fcva/report/markup.h"

struct page {
    GString *out;
    const json_t *report, *outline, *argument;
    size_t drawn_steps; /* in sequence diagrams, so far */
};

void page_badge(struct page *page, enum standing standing, const char *word);
/* Takes `svg`, which is NULL if it was too large to draw. */
void page_drawing(struct page *page, char *svg);
/* What a proof rests on, as links. */
void page_proof(struct page *page, const json_t *proof);
/* The run at `key` of `owner`, if there is one, as a sequence diagram. */
void page_run(struct page *page, const json_t *owner, const char *key, const char *caption);

void page_requirements(struct page *page);
void page_argument(struct page *page);
void page_architecture(struct page *page);
void page_components(struct page *page);
#endif
