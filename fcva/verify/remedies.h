/* What to tell a user who gets no pass for a reason that may be no fault of the model. */
#ifndef FCVA_VERIFY_REMEDIES_H
#define FCVA_VERIFY_REMEDIES_H
#include "fcva/model.h"
#include "verify/proof.h"

/* Sentences on what made the system too large, and what would shrink it. Free with g_free. */
char *remedy_for_growth(const struct model *model, const struct system *system,
                        const struct verification *verification);

/* Adds to each deadlock in the answer, where an imported system merely comes to rest, the `may rest` line
 * that would allow it. */
void remedy_rest(const struct model *model, json_t *answer);
#endif
