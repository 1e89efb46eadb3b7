/* The files of a report, gathered in memory and then put in place together. */
#ifndef FCVA_REPORT_BUNDLE_H
#define FCVA_REPORT_BUNDLE_H
#include <jansson.h>

#include "cspt/source/diagnostics.h"

struct bundle;
struct bundle *bundle_new(void);
void bundle_free(struct bundle *bundle);

/* Copies both. `path` is relative to the report's folder. Returns {"path", "sha256"} for the caller to own.
 */
json_t *bundle_add(struct bundle *bundle, const char *path, const void *bytes, size_t length);
bool bundle_has(const struct bundle *bundle, const char *path);

/* Whether a report may go to `folder`: whatever it would replace is as an earlier report wrote it. Other
 * files may be there too, and are left alone. */
bool bundle_may_replace(const char *folder, struct diagnostics *diagnostics);
/* Nothing in `folder` changes until every file has been written out. False after an error. */
bool bundle_write(const struct bundle *bundle, const char *folder, struct diagnostics *diagnostics);
#endif
