/* A report's results as JUnit XML. An unknown result is an error, and an assumption is skipped. */
#ifndef FCVA_REPORT_JUNIT_H
#define FCVA_REPORT_JUNIT_H
#include <jansson.h>

/* Free with g_free. */
char *junit_text(const json_t *report);
#endif
