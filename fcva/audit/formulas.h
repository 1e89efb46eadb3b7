/* The claims' formulas as a report stores them: bound to the events of the script, with bounds in tocks. A
 * later release reads them from here, since its importer may give the names in the requirements another
 * meaning. */
#ifndef FCVA_AUDIT_FORMULAS_H
#define FCVA_AUDIT_FORMULAS_H
#include "fcva/audit/basis.h"

#define FORMULAS_PATH "generated/formulas.json"

/* `claims` are of struct claim. Equal subformulas are stored once. */
json_t *formulas_describe(struct script *script, const GPtrArray *claims);
/* Gives the basis's claims their formulas. False if `stored` does not fit them. */
bool formulas_read(struct basis *basis, const json_t *stored);

/* Whether the second is the first with each event replaced by its image. `images`, from one event to another,
 * is filled in on the way. */
bool formulas_match(const struct formula *first, const struct formula *second, GHashTable *images);
#endif
