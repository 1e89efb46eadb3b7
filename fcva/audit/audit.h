/* Checking a report's evidence again, with the reference interpreter and none of the search, the compiler or
 * the reductions. doc/audit.md says what is checked and what is trusted. */
#ifndef FCVA_AUDIT_AUDIT_H
#define FCVA_AUDIT_AUDIT_H
#include "fcva/model.h"

/* A certificate for each passed obligation of `report` that is small enough. Calls `keep` with each file's
 * path in the report's folder and its text, and returns the report's "certificates". */
json_t *audit_certify(const struct model *model, const json_t *report, struct budget *budget,
                      void (*keep)(const char *path, const char *text, void *context), void *context);

/* An array of {"subject", "status": "holds", "broken" or "unchecked", "detail"}. `report` is the folder's
 * report.json. */
json_t *audit_folder(const char *folder, const json_t *report, struct budget *budget);
#endif
