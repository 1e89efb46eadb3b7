/* The record of one check, as doc/report-format.md describes under "obligations". */
#ifndef FCVA_VERIFY_OBLIGATION_H
#define FCVA_VERIFY_OBLIGATION_H
#include "fcva/verify/verification.h"

/* `entry` may be NULL. `scope` holds the elements that were composed. `check` gives "verdict", "by", "states"
 * and "transitions". */
json_t *obligation_new(const struct verification *verification, const char *kind, const struct entry *entry,
                       const GPtrArray *scope, const json_t *check);
/* Adds it to the report, with an "id" and a "text", unless it is NULL or there already. */
void obligation_record(struct verification *verification, json_t *obligation);
#endif
