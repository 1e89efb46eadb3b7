/* Reductions of explicit machines. All return NULL once the budget has ended. */
#ifndef REFINE_REDUCE_REDUCE_H
#define REFINE_REDUCE_REDUCE_H
#include "cspt/compression.h"
#include "cspt/machine/lts.h"

/* The result is a plain machine: acceptances become taus to stable states, and divergence a tau loop. */
struct lts *reduce_compress(const struct lts *lts, enum compression compression, struct budget *budget);

/* The quotient by one of COMPRESSION_STRONG, _BRANCHING, _DELAY, _WEAK and _TAU_LOOPS. If `classes` is given,
 * it receives the result's state for each state of `lts`; free that with budget_release. */
struct lts *reduce_quotient(const struct lts *lts, enum compression equivalence, struct budget *budget,
                            uint32_t **classes);
#endif
