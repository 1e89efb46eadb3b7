/* Reading back what an earlier run answered. */
#ifndef FCVA_REPORT_STORED_H
#define FCVA_REPORT_STORED_H
#include <jansson.h>

#include "cspt/source/diagnostics.h"

/* `path` is a report's folder, its report.json, or a saved --json answer. NULL after an error. A
 * report that is recalled gets a warning. */
json_t *stored_answer_read(const char *path, struct diagnostics *diagnostics);
/* The version of fcva that wrote the report, or "" for a saved --json answer. */
const char *stored_release(const json_t *report);
/* Why the report's passes may be wrong, if the release that wrote it is known to have given wrong ones on
 * such a run; or NULL. `path` is as above. Free with g_free. */
char *stored_recall(const char *path, const json_t *report);
#endif
