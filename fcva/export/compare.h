/* Refinement between transition systems that no script describes. */
#ifndef FCVA_EXPORT_COMPARE_H
#define FCVA_EXPORT_COMPARE_H
#include "cspt/machine/lts.h"
#include "refine/check.h"

/* The implementation is explored only as far as the answer needs. A counterexample is followed again through
 * both systems, and the result is unknown if it does not hold. */
struct check_result compare_systems(const struct lts *specification, struct machine *implementation,
                                    enum semantic_model model, const struct search_options *options);
#endif
