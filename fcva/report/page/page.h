/* report.html: one file that needs no network, and no script but for stepping and filtering. */
#ifndef FCVA_REPORT_PAGE_PAGE_H
#define FCVA_REPORT_PAGE_PAGE_H
#include <jansson.h>
#include <stdbool.h>

/* `outline` is what to draw (fcva/draw/structure.h). Free with g_free. */
char *page_text(const json_t *report, const json_t *outline, const json_t *argument);
/* Whether `html` is the page of this report, leaving aside the drawings of the model,
 * which depend on the installed Graphviz. Those of runs are compared. */
bool page_shows(const char *html, const json_t *report);
#endif
