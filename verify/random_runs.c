#include "verify/random_runs.h"

#include "verify/runs.h"

enum { RUNS = 4 };

static void refute(struct verifier *verifier, struct inquiry *inquiry, struct run *run)
{
    struct attempt attempt = {&inquiry->goal, verifier->topology->elements,
                              .check = {VERDICT_FAIL, BY_REDUCTION, inquiry->states, 0}, .run = run};
    if (run != NULL)
        attempt_conclude(verifier, &attempt, inquiry, METHOD_REDUCED);
}

void random_runs_refute_safety(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    for (uint32_t seed = 0; seed < RUNS && inquiry->verdict == VERDICT_UNKNOWN; seed++) {
        struct walk *walk = walk_new(verifier->topology);
        walk_wander(walk, limit / RUNS, seed);
        refute(verifier, inquiry, runs_confirm_if_violated(verifier, walk, &inquiry->goal));
        walk_free(walk);
    }
}

void random_runs_find_timelock(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    for (uint32_t seed = 0; seed < RUNS && inquiry->verdict == VERDICT_UNKNOWN; seed++) {
        struct walk *walk = walk_new(verifier->topology);
        if (!walk_wander(walk, limit / RUNS, seed) &&
            walk_is_timelocked(walk, limit, verifier->search.budget))
            refute(verifier, inquiry, runs_confirm_timelock(verifier, g_steal_pointer(&walk)));
        walk_free(walk);
    }
}
