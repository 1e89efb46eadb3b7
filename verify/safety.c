#include "verify/safety.h"

#include "refine/compose/extend.h"
#include "verify/runs.h"

G_STATIC_ASSERT(MONITOR_BROKEN == OBSERVER_BROKEN && MONITOR_FAILED == OBSERVER_FAILED);

static uint32_t step_monitor(void *monitor, uint32_t state, event_id event)
{
    return monitor_step(monitor, state, event);
}

struct observer safety_observer(struct monitor *monitor)
{
    return (struct observer){monitor_start(monitor), step_monitor, monitor};
}

static void search_scope(struct verifier *verifier, struct attempt *attempt, struct composition composition)
{
    const struct goal *goal = attempt->goal;
    struct observer observer = {0};
    composition.search.orders = goal->sees_others ? ORDERS_ALL : ORDERS_FOR_TRACES;
    composition.residue = goal->sees_others ? RESIDUE_OTHER : RESIDUE_NONE;
    if (goal->kind == GOAL_BOUNDS) {
        composition.search.forbidden = goal->events;
    } else {
        observer = safety_observer(goal->entry->monitor);
        composition.search.observer = &observer;
        composition.search.observed = goal->events;
    }
    if (observer.start >= MONITOR_BROKEN) {
        attempt->check.verdict = observer.start == MONITOR_BROKEN ? VERDICT_FAIL : VERDICT_UNKNOWN;
        return;
    }
    enum graph_outcome outcome = attempt_compose(verifier, attempt, composition);
    attempt->check.verdict = outcome == GRAPH_COMPLETE  ? VERDICT_PASS
                             : outcome == GRAPH_STOPPED ? VERDICT_FAIL
                                                        : VERDICT_UNKNOWN;
}

void safety_search(struct verifier *verifier, struct attempt *attempt)
{
    search_scope(verifier, attempt, (struct composition){0});
}

void safety_implication(struct verifier *verifier, struct attempt *attempt)
{
    /* Anything may happen that the premises do not forbid, so one more element offers every event. */
    const struct event_set *events = attempt->goal->events;
    struct lts_builder builder = {.budget = verifier->budget};
    lts_builder_add(&builder, 0, EVENT_TOCK, 0);
    for (size_t i = 0; i < events->count; i++)
        lts_builder_add(&builder, 0, events->items[i], 0);
    struct lts *anything = lts_builder_finish(&builder, 1);
    if (anything == NULL)
        return;
    struct element *element =
        element_new(ELEMENT_MONITOR, lts_as_machine(anything), events, 0, verifier->budget);
    g_autoptr(GPtrArray) scope = g_ptr_array_copy((GPtrArray *)attempt->scope, NULL, NULL);
    g_ptr_array_add(scope, element);
    search_scope(verifier, attempt, (struct composition){.scope = scope, .flat = true});
    g_clear_pointer(&attempt->product, product_free);
    element_free(element);
    lts_free(anything);
    attempt->check.by = BY_REFINEMENT;
}

/* `scope` is a union of groups. */
static struct attempt decide_exactly(struct verifier *verifier, const struct goal *goal,
                                     const GPtrArray *scope, size_t limit)
{
    struct attempt attempt =
        attempt_make(verifier, "traces", safety_search, (struct attempt){goal, scope, .limit = limit});
    if (attempt.check.verdict != VERDICT_FAIL)
        return attempt;
    struct route route = {attempt.product, NULL, attempt.product ? attempt.product->stop_path : NULL,
                          COUNTEREXAMPLE_NO_LOOP};
    struct walk *walk = extend_routes(verifier->topology, &route, attempt.product != NULL);
    if (walk == NULL && scope->len < verifier->topology->elements->len) {
        /* Another group stops time first, at least on the way that was tried. */
        attempt_clear(&attempt);
        return decide_exactly(verifier, goal, verifier->topology->elements, limit);
    }
    attempt_take_run(&attempt, runs_confirm_violation(verifier, walk, goal));
    walk_free(walk);
    return attempt;
}

void safety_decide(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const struct goal *goal = &inquiry->goal;
    g_autoptr(GPtrArray) groups = goal->sees_others
                                      ? g_ptr_array_ref(verifier->topology->elements)
                                      : topology_around(verifier->topology, goal->events, UINT_MAX);
    struct attempt attempt = decide_exactly(verifier, goal, groups, limit);
    attempt_conclude(verifier, &attempt, inquiry, METHOD_REDUCED);
}
