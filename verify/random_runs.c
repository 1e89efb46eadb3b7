#include "verify/random_runs.h"

#include "verify/runs.h"

enum { RUNS = 4 };

/* How many steps of the walk it takes to go wrong; 0 if it never does. */
static size_t steps_to_failure(const struct goal *goal, const struct walk *walk)
{
    struct monitor *monitor = goal->kind == GOAL_TRACES ? goal->entry->monitor : NULL;
    uint32_t state = monitor != NULL ? monitor_start(monitor) : 0;
    for (guint i = 0; i < walk->steps->len && state < MONITOR_BROKEN; i++) {
        event_id event = g_array_index(walk->steps, struct walk_step, i).event;
        state = monitor != NULL                      ? monitor_step(monitor, state, event)
                : event_set_has(goal->events, event) ? MONITOR_BROKEN
                                                     : 0;
        if (state == MONITOR_BROKEN)
            return i + 1;
    }
    return 0;
}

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
        size_t length = steps_to_failure(&inquiry->goal, walk);
        if (length > 0) {
            walk_truncate(walk, length);
            refute(verifier, inquiry, runs_confirm_violation(verifier, walk, &inquiry->goal));
        }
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
