/* Which states of a chart are active, as the value of an object's UMC_CELL_CONTROL. */
#ifndef LANGUAGES_UMC_CONTROL_H
#define LANGUAGES_UMC_CONTROL_H
#include "languages/umc/system.h"

umc_value umc_initial_control(struct umc_heap *heap, const struct umc_class *class);
/* All states within the transition's owner are left, and its targets are entered, with defaults for the
 * rest. */
umc_value umc_control_after(struct umc_heap *heap, umc_value control,
                            const struct umc_transition *transition);

/* Replaces the contents of `states` by the active ones, composite ones too, in preorder. */
void umc_list_active(const struct umc_heap *heap, const struct umc_class *class, umc_value control,
                     GPtrArray *states);
/* Whether the sources are active and, for a transition without a trigger, complete. */
bool umc_sources_allow(const struct umc_heap *heap, const struct umc_class *class, umc_value control,
                       const struct umc_transition *transition);
#endif
