/* The direct checker, as the strategies use it. */
#ifndef VERIFY_FORMULAS_H
#define VERIFY_FORMULAS_H
#include "cctl2cspt/decide.h"
#include "verify/verifier.h"

/* For a system that is known to be free of timelock. `limit` may be 0, for none. */
static inline struct decide_options formulas_options(const struct verifier *verifier, size_t limit)
{
    struct decide_options options = {
        .search = verifier->search, .timed = true, .timelock_free = true, .state_limit = limit};
    options.search.cluster = NULL;
    return options;
}

/* The answer to a GOAL_FORMULA or a GOAL_DELAY on any machine. */
static inline struct decision formulas_decide(const struct verifier *verifier, const struct goal *goal,
                                              struct machine *machine, size_t limit)
{
    struct decide_options options = formulas_options(verifier, limit);
    if (goal->kind == GOAL_FORMULA)
        return decide_formula(machine, goal->formula, &options);
    const struct claim *claim = goal->entry->claim;
    return decide_delay(machine, claim->from, claim->to, claim->kind == CLAIM_MAX_DELAY, &options);
}
#endif
