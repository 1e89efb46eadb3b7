/* A formula on a term, on zones. */
#ifndef CCTL2CSPT_ZONES_PROCESS_H
#define CCTL2CSPT_ZONES_PROCESS_H
#include "cctl2cspt/decide.h"

/* The largest constant of the process, as far as a glance shows. */
int64_t zones_glance(struct script *script, const struct process *process,
                     const struct search_options *options);
/* As decide_formula_of_process, but its run is not replayed, it has no findings, and it advises only of
 * vacuity. Unknown unless the process is free of timelock and never terminates. */
struct decision decide_process_on_zones(struct script *script, const struct process *process,
                                        const struct formula *formula, const struct decide_options *options,
                                        struct diagnostics *diagnostics);
#endif
