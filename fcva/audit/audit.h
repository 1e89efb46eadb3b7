/* Checking a report's evidence again, with the reference interpreter and none of the search, the compiler or
 * the reductions. doc/reference/audit.md says what is checked and what is trusted. */
#ifndef FCVA_AUDIT_AUDIT_H
#define FCVA_AUDIT_AUDIT_H
#include "fcva/audit/task.h"

#define SPECIFICATIONS_PATH "generated/specifications.cspt"

/* `report` is the folder's report.json. The result has "verdicts", with how many of the "total" are
 * "confirmed"; and "checks", each with a "subject", a "detail" and a "status" of "holds", "broken" or
 * "unchecked". */
json_t *audit_folder(const char *folder, const json_t *report, struct budget *budget);

/* For a report that is yet to be written, and whose tasks have their statuses: marks each verdict as
 * "confirmed", or says why it is "not_confirmed". One that is confirmed already stays so. Returns the first
 * check that is broken, or NULL. */
json_t *audit_mark_verdicts(const struct basis *basis, GArray *tasks, json_t *report);
void audit_mark_unconfirmed(json_t *report, const char *reason);
#endif
