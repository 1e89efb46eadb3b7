/* What a report claims as a whole. The page and the argument both open with it. */
#ifndef FCVA_REPORT_CONCLUSION_H
#define FCVA_REPORT_CONCLUSION_H
#include "fcva/output/wording.h"

/* A pass only if something passed, and nothing is failed, unknown, vacuous or failing alone. */
enum standing conclusion_standing(const json_t *report);
/* Sentences that claim no more than the verdicts do. Free with g_free. */
char *conclusion_text(const json_t *report);
#endif
