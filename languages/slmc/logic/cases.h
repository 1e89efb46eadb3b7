/* The cases that an operator ranges over: steps, splits, names, or ways to make private names free. The
 * operator holds if its operand does in some case, and its dual if it does in all. Cases that only rename
 * each other, and splits whose sizes rule them out, may be left out. */
#ifndef LANGUAGES_SLMC_LOGIC_CASES_H
#define LANGUAGES_SLMC_LOGIC_CASES_H
#include "languages/slmc/logic/formula.h"
#include "languages/slmc/process/steps.h"

struct spatial_case {
    struct pi_state state, rest; /* for the left operand, and for the right one of a split */
    const struct pi_step *step;  /* of a modality */
    /* The name that a quantifier binds, which is then in its slot; the private name that `reveal` frees; or
     * PI_NO_NAME. */
    pi_name name;
};

/* The case is gone once `visit` returns. False if `visit` was false or the space has stopped. */
typedef bool spatial_visitor(void *context, const struct spatial_case *found);
bool spatial_each_case(struct pi_space *space, const struct spatial_formula *formula,
                       const struct pi_state *state, pi_name *environment, spatial_visitor *visit,
                       void *context);
#endif
