#include "verify/strategies.h"

#include "verify/branching.h"
#include "verify/infer/inference.h"
#include "verify/neighbourhood.h"
#include "verify/progress.h"
#include "verify/random_runs.h"
#include "verify/safety.h"
#include "verify/shared.h"
#include "verify/symmetry.h"
#include "verify/whole.h"
#include "verify/zones/strategy.h"

enum {
    FOR_SAFETY = 1 << GOAL_TRACES | 1 << GOAL_BOUNDS,
    FOR_TIMELOCK = 1 << GOAL_TIMELOCK,
    FOR_DEADLOCK = 1 << GOAL_DEADLOCK,
    FOR_BRANCHING = 1 << GOAL_FORMULA | 1 << GOAL_DELAY,
    FOR_ANY = FOR_SAFETY | FOR_TIMELOCK | FOR_DEADLOCK | FOR_BRANCHING,
    EVERY_ROUND = -1,
};

/* A strategy gives the inquiry a verdict, or leaves it open for the next. One that decides exactly, and has
 * no verdict although its limit was not the trouble, marks the reduced system as spent. */
struct strategy {
    unsigned goals;
    int round;
    void (*try)(struct verifier *verifier, struct inquiry *inquiry, size_t limit);
};

/* These act only on a system with too many components for any other search, also one on zones. */
static const struct strategy leading_strategies[] = {
    {FOR_SAFETY | FOR_TIMELOCK, EVERY_ROUND, inference_prove_first},
    {FOR_ANY, EVERY_ROUND, symmetry_decide_first},
};

static const struct strategy strategies[] = {
    {FOR_SAFETY, EVERY_ROUND, shared_prove_safety},
    {FOR_SAFETY, EVERY_ROUND, safety_decide},
    {FOR_SAFETY, EVERY_ROUND, neighbourhood_prove_safety},
    {FOR_TIMELOCK, EVERY_ROUND, progress_decide_timelock},
    {FOR_DEADLOCK, EVERY_ROUND, progress_prove_by_waiting},
    {FOR_DEADLOCK, EVERY_ROUND, progress_decide_deadlock},
    {FOR_BRANCHING, EVERY_ROUND, branching_decide},
    {FOR_SAFETY | FOR_TIMELOCK, EVERY_ROUND, inference_prove_last},
    {FOR_ANY, EVERY_ROUND, symmetry_decide_last},
    /* Not before the second round, since a search finds shorter runs. */
    {FOR_SAFETY, 1, random_runs_refute_safety},
    {FOR_TIMELOCK, 1, random_runs_find_timelock},
};

/* The whole system is not minimised, and so it gets more states for the same effort. */
enum { WHOLE_FACTOR = 4 };

bool inquiry_is_over(const struct inquiry *inquiry)
{
    return inquiry->verdict != VERDICT_UNKNOWN || (inquiry->reduced_spent && inquiry->whole_spent);
}

static bool may_go_on(const struct verifier *verifier, const struct inquiry *inquiry)
{
    return !inquiry_is_over(inquiry) && budget_is_open(verifier->search.budget) &&
           !verifier_has_errors(verifier);
}

static bool applies(const struct strategy *strategy, const struct inquiry *inquiry)
{
    return !inquiry->reduced_spent && (strategy->goals >> inquiry->goal.kind & 1) != 0 &&
           (strategy->round == EVERY_ROUND || strategy->round == (int)inquiry->rounds_done);
}

static void try_strategies(struct verifier *verifier, struct inquiry *inquiry, size_t limit,
                           const struct strategy *table, size_t count)
{
    for (size_t i = 0; i < count && may_go_on(verifier, inquiry); i++)
        if (applies(&table[i], inquiry))
            table[i].try(verifier, inquiry, limit);
}

void inquiry_pursue(struct verifier *verifier, struct inquiry *inquiry, unsigned round)
{
    g_assert(round <= LAST_ROUND);
    for (; inquiry->rounds_done <= round && may_go_on(verifier, inquiry); inquiry->rounds_done++) {
        size_t limit = round_limit(verifier, inquiry->rounds_done);
        inquiry->reduced_spent |= !verifier->composing || inquiry->rounds_done == LAST_ROUND;
        /* The first turn of zones is short. A later one can take far longer than the leading strategies. */
        bool early = inquiry->rounds_done == 0,
             ticks_wait = early && zones_try_first(verifier, inquiry, limit);
        try_strategies(verifier, inquiry, limit, leading_strategies, G_N_ELEMENTS(leading_strategies));
        if (early ? ticks_wait : may_go_on(verifier, inquiry) && zones_try_first(verifier, inquiry, limit))
            continue;
        try_strategies(verifier, inquiry, limit, strategies, G_N_ELEMENTS(strategies));
        if (may_go_on(verifier, inquiry))
            zones_try_afterwards(verifier, inquiry, limit);
        /* With nothing else to try, there is no point in stopping the whole system's search to begin again.
         */
        bool only_hope = inquiry->reduced_spent && round == LAST_ROUND;
        /* Where a side condition has found the product too large, it could only show a failure, as the
         * reduced system will. */
        bool futile = !inquiry->reduced_spent && whole_is_larger(verifier, WHOLE_FACTOR * limit);
        if (!inquiry->whole_spent && !futile && may_go_on(verifier, inquiry))
            whole_decide(verifier, inquiry, only_hope ? 0 : WHOLE_FACTOR * limit);
    }
}
