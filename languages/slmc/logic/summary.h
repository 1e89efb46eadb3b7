/* What can be told of a formula before any state is seen. */
#ifndef LANGUAGES_SLMC_LOGIC_SUMMARY_H
#define LANGUAGES_SLMC_LOGIC_SUMMARY_H
#include "languages/slmc/logic/formula.h"

/* Fills in the fields from `free` to `has_fixpoint`, given those of the operands. Returns its argument. */
struct spatial_formula *spatial_summarise(struct spatial_formula *formula);
/* Once the whole formula is there: lets each recursion depend on the names that its fixpoint depends on, has
 * nested steps and splits remembered, and numbers the fixpoints by appending them to `fixpoints`. */
void spatial_complete(struct spatial_formula **formula, struct pool *pool, GPtrArray *fixpoints);
#endif
