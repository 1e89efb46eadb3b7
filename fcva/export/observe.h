/* A process as an explicit machine, whole or as an observer of some events sees it. Both functions return
 * NULL after an error or once the budget has ended. */
#ifndef FCVA_EXPORT_OBSERVE_H
#define FCVA_EXPORT_OBSERVE_H
#include "cspt/machine/lts.h"
#include "fcva/model.h"

/* NULL too if there are more than `state_limit` states (0 for no limit). */
struct lts *observe_all(const struct model *model, const struct process *process, size_t state_limit,
                        struct budget *budget, struct diagnostics *diagnostics);

/* `events` lists events, channels or sets with commas between them; for an imported model, the modeller's
 * names or their beginnings. The others become taus, but not urgent ones, and time stays visible. The result
 * is minimal for divergence-preserving branching bisimulation. */
struct lts *observe_some(const struct model *model, const struct lts *lts, const char *events,
                         struct budget *budget, struct diagnostics *diagnostics);
#endif
