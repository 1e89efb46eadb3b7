/* report.html: one file that needs no network, and no script but for stepping and filtering. */
#ifndef FCVA_REPORT_PAGE_PAGE_H
#define FCVA_REPORT_PAGE_PAGE_H
#include <jansson.h>

/* `outline` is what to draw (fcva/draw/structure.h). Free with g_free. */
char *page_text(const json_t *report, const json_t *outline, const json_t *argument);
#endif
