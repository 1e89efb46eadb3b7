/* When a formula means the same on a grid of tocks as in a much finer time, for a model whose bounds all
 * include their ends. doc/proofs/ticks.md has the proofs, and calls the instants at which a rounding jumps
 * its cuts. */
#ifndef CCTL2CSPT_DIGITISATION_H
#define CCTL2CSPT_DIGITISATION_H
#include "cctl2cspt/formula.h"

enum { CUTS_NEVER_ENOUGH = 1000000 };

struct model_clocks {
    unsigned count;   /* that can run at once, or CUTS_NEVER_ENOUGH if that is not known */
    bool has_waits;   /* some event is not on offer before a certain time */
    bool is_punctual; /* every event falls on the grid */
};

/* Their greatest common divisor. A period of 0 stands for no duration at all. */
uint64_t period_of_both(uint64_t left, uint64_t right);
/* That of `divisor` and the bounds of the formula, in tocks. */
uint64_t formula_period(const struct formula *formula, uint64_t divisor);
/* How many tocks the period of model and formula must have, so that `verdict` at the start of the grid is the
 * verdict in the finer time too. At least 1; or CUTS_NEVER_ENOUGH. `is_monitored` says that the formula's
 * monitor has that verdict, and that it implies the formula's. */
unsigned formula_cuts(const struct formula *formula, bool verdict, bool is_monitored,
                      struct model_clocks clocks);

/* These take an assumption as a condition on one run. */
/* Whether a run on the grid that meets it there also meets it in the finer time. */
bool assumption_keeps_grid_runs(const struct formula *formula);
/* False only if no tock can break it. */
bool assumption_may_stop_time(const struct formula *formula);
/* One that every rounding of a run meets, if the run meets `formula`: "5 s or more apart" for "over 5 s
 * apart". It is `formula` itself if that will do. */
const struct formula *assumption_closure(struct formula_pool *pool, const struct formula *formula);
#endif
