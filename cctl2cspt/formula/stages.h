/* Every temporal operator as one or two stages, so that the monitor and the direct checker each need to know
 * just one construct. A run satisfies a stage from a position if
 *   - `goal` holds at some position before the `length`-th tock, and `hold` at every position before that; or
 *   - `hold` holds up to that tock, and `then` in the state just after it; or
 *   - the tock never comes, `hold` holds throughout, and `forever` is set.
 * The negation of a stage is a stage, and both A and E distribute over `then`. */
#ifndef CCTL2CSPT_FORMULA_STAGES_H
#define CCTL2CSPT_FORMULA_STAGES_H
#include "cctl2cspt/formula.h"

/* False if `never`, and else the conjunction of the operands whose sign is not 0, negated where it is -1. */
struct condition {
    bool never;
    int left, right;
};

/* Of two runs through a stage that are under way at once, which one says all that the other does. */
enum stronger { STRONGER_NEITHER, STRONGER_EARLIER, STRONGER_LATER };

struct stage {
    struct condition hold, goal; /* `hold` has at most one operand */
    uint64_t length;             /* at least 1, or FORMULA_UNBOUNDED */
    struct condition then;       /* of the last stage; any other goes on with the next */
    bool forever;
    enum stronger stronger;
};

/* The stages of the path formula under the A or E of `formula`, or of its negation. There are none for X[0],
 * C[0] and S[0], which are their right operand. */
size_t formula_stages(const struct formula *formula, bool negated, struct stage stages[2]);

static inline bool formula_is_temporal(const struct formula *formula)
{
    return formula->kind >= FORMULA_EVENTUALLY && formula->kind <= FORMULA_SUCCESSOR;
}
#endif
