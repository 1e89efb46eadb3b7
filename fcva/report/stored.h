/* Reading back what an earlier run answered. */
#ifndef FCVA_REPORT_STORED_H
#define FCVA_REPORT_STORED_H
#include <jansson.h>

#include "cspt/source/diagnostics.h"

/* `path` is a report's folder, its report.json, or a saved --json answer. NULL after an error. */
json_t *stored_answer_read(const char *path, struct diagnostics *diagnostics);
#endif
