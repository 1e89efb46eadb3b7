/* Checking a report's evidence again, with the reference interpreter and none of the search, the compiler or
 * the reductions. doc/audit.md says what is checked and what is trusted. */
#ifndef FCVA_AUDIT_AUDIT_H
#define FCVA_AUDIT_AUDIT_H
#include "fcva/model.h"

#define SPECIFICATIONS_PATH "generated/specifications.cspt"

struct certificates {
    json_t *entries;          /* the report's "certificates" */
    GPtrArray *paths, *texts; /* of the files, within the report's folder */
};
/* A certificate for each passed obligation of `answer` that is small enough. If the reference interpreter
 * refutes one instead, the program is at fault: that is an error, and the result is NULL. */
struct certificates *certificates_make(const struct model *model, const json_t *answer,
                                       const char *specifications, struct budget *budget,
                                       struct diagnostics *diagnostics);
void certificates_free(struct certificates *certificates);

/* An array of {"subject", "status": "holds", "broken" or "unchecked", "detail"}. `report` is the folder's
 * report.json. */
json_t *audit_folder(const char *folder, const json_t *report, struct budget *budget);
#endif
