#include "fcva/verify/safety.h"

#include "fcva/verify/evidence.h"
#include "fcva/verify/nearby.h"
#include "refine/compose/extend.h"

G_STATIC_ASSERT(MONITOR_BROKEN == OBSERVER_BROKEN && MONITOR_FAILED == OBSERVER_FAILED);

static uint32_t step_monitor(void *monitor, uint32_t state, event_id event)
{
    return monitor_step(monitor, state, event);
}

struct observer safety_observer(struct monitor *monitor)
{
    return (struct observer){monitor_start(monitor), step_monitor, monitor};
}

static void search_scope(struct verification *verification, struct attempt *attempt,
                         struct composition composition)
{
    const struct question *question = attempt->question;
    struct observer observer = {0};
    composition.search.orders = question->sees_others ? ORDERS_ALL : ORDERS_FOR_TRACES;
    composition.residue = question->sees_others ? RESIDUE_OTHER : RESIDUE_NONE;
    if (question->kind == QUESTION_BOUNDS) {
        composition.search.forbidden = question->events;
    } else {
        observer = safety_observer(question->entry->monitor);
        composition.search.observer = &observer;
        composition.search.observed = question->events;
    }
    if (observer.start >= MONITOR_BROKEN) {
        attempt->verdict = observer.start == MONITOR_BROKEN ? VERDICT_FAIL : VERDICT_UNKNOWN;
        return;
    }
    enum graph_outcome outcome = attempt_compose(verification, attempt, composition);
    attempt->verdict = outcome == GRAPH_COMPLETE  ? VERDICT_PASS
                       : outcome == GRAPH_STOPPED ? VERDICT_FAIL
                                                  : VERDICT_UNKNOWN;
}

void safety_search(struct verification *verification, struct attempt *attempt)
{
    search_scope(verification, attempt, (struct composition){0});
}

void safety_implication(struct verification *verification, struct attempt *attempt)
{
    /* Anything may happen that the premises do not forbid, so one more element offers every event. */
    const struct event_set *events = attempt->question->events;
    struct lts_builder builder = {.budget = verification->budget};
    lts_builder_add(&builder, 0, EVENT_TOCK, 0);
    for (size_t i = 0; i < events->count; i++)
        lts_builder_add(&builder, 0, events->items[i], 0);
    struct lts *anything = lts_builder_finish(&builder, 1);
    if (anything == NULL)
        return;
    struct element *element =
        element_new(ELEMENT_MONITOR, lts_as_machine(anything), events, 0, verification->budget);
    g_autoptr(GPtrArray) scope = g_ptr_array_copy((GPtrArray *)attempt->scope, NULL, NULL);
    g_ptr_array_add(scope, element);
    search_scope(verification, attempt, (struct composition){.scope = scope, .flat = true});
    g_clear_pointer(&attempt->product, product_free);
    element_free(element);
    lts_free(anything);
    attempt->by = g_strdup("refinement");
}

static const struct entry *broken_entry(const struct question *question)
{
    return question->kind == QUESTION_TRACES ? question->entry : NULL;
}

/* Takes the walk, which may be NULL. */
static void confirm(struct verification *verification, struct attempt *attempt, struct walk *walk)
{
    enum counterexample_kind kind =
        walk != NULL && walk->steps->len == 0 ? COUNTEREXAMPLE_RUN : COUNTEREXAMPLE_TRACE;
    attempt->run = evidence_of_walk(verification, walk, kind, broken_entry(attempt->question), NULL);
    if (attempt->run == NULL)
        attempt_withdraw(attempt);
    walk_free(walk);
}

/* `scope` is a union of groups. */
static struct attempt decide_exactly(struct verification *verification, const struct question *question,
                                     const GPtrArray *scope, size_t limit)
{
    struct attempt attempt = attempt_make(verification, "traces", safety_search, question, scope, limit);
    if (attempt.verdict != VERDICT_FAIL)
        return attempt;
    struct route route = {attempt.product, NULL, attempt.product ? attempt.product->stop_path : NULL,
                          COUNTEREXAMPLE_NO_LOOP};
    struct walk *walk = extend_routes(verification->ensemble, &route, attempt.product != NULL);
    if (walk == NULL && scope->len < verification->ensemble->elements->len) {
        /* Another group stops time first, at least on the way that was tried. */
        attempt_clear(&attempt);
        return decide_exactly(verification, question, verification->ensemble->elements, limit);
    }
    confirm(verification, &attempt, walk);
    return attempt;
}

/* How many steps of the walk it takes to go wrong; 0 if it never does. */
static size_t steps_to_failure(const struct question *question, const struct walk *walk)
{
    const struct entry *entry = broken_entry(question);
    uint32_t state = entry != NULL ? monitor_start(entry->monitor) : 0;
    for (guint i = 0; i < walk->steps->len && state < MONITOR_BROKEN; i++) {
        event_id event = g_array_index(walk->steps, struct walk_step, i).event;
        state = entry != NULL                            ? monitor_step(entry->monitor, state, event)
                : event_set_has(question->events, event) ? MONITOR_BROKEN
                                                         : 0;
        if (state == MONITOR_BROKEN)
            return i + 1;
    }
    return 0;
}

/* A system too large to search may still go wrong on most of its runs. */
static void stumble(struct verification *verification, struct attempt *attempt)
{
    for (uint32_t seed = 0; seed < INQUIRY_WANDERINGS && attempt->verdict == VERDICT_UNKNOWN; seed++) {
        struct walk *walk = walk_new(verification->ensemble);
        walk_wander(walk, attempt->limit / INQUIRY_WANDERINGS, seed);
        size_t length = steps_to_failure(attempt->question, walk);
        if (length == 0) {
            walk_free(walk);
            continue;
        }
        walk_truncate(walk, length);
        attempt->verdict = VERDICT_FAIL;
        confirm(verification, attempt, walk);
    }
}

void safety_decide(struct verification *verification, struct inquiry *inquiry, size_t limit)
{
    const struct question *question = &inquiry->question;
    g_autoptr(GPtrArray) groups = question->sees_others
                                      ? g_ptr_array_ref(verification->ensemble->elements)
                                      : ensemble_around(verification->ensemble, question->events, UINT_MAX);
    struct attempt attempt = decide_exactly(verification, question, groups, limit);
    json_t *obligations = attempt.too_large ? nearby_prove(verification, question, limit, REACH_ANY) : NULL;
    /* Not before the second round, since a search finds shorter runs. */
    if (attempt.too_large && obligations == NULL && inquiry->rounds_done == 1)
        stumble(verification, &attempt);
    attempt_conclude(verification, &attempt, inquiry, METHOD_REDUCED);
    if (obligations != NULL) {
        inquiry->verdict = VERDICT_PASS;
        inquiry->obligations = obligations;
    }
}
