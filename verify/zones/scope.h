/* A goal on zones, for some components within some assumptions. */
#ifndef VERIFY_ZONES_SCOPE_H
#define VERIFY_ZONES_SCOPE_H
#include "refine/zones/zones.h"
#include "verify/verifier.h"

/* Keeps the locations that its searches have worked out. One thread at a time may use it. */
struct zone_searcher *zone_searcher_new(const struct verifier *verifier);
void zone_searcher_free(struct zone_searcher *searcher);
/* The largest constant that its searches have met, and a short look at each kind of component. */
int64_t zone_searcher_largest_constant(struct zone_searcher *searcher);

/* If the component starts without clocks or internal steps, and lets time pass: the events that leave it
 * there, and in `*offered` all that it offers. Otherwise NULL. Free both with g_free. */
struct event_set *zone_searcher_idle_events(struct zone_searcher *searcher, const struct component *component,
                                            struct event_set **offered);

struct zone_task {
    const struct goal *goal;
    /* Of struct element: components, and monitors that restrict them and have no other events. */
    const GPtrArray *scope;
    const struct event_set *withheld; /* events that never happen, or NULL */
    size_t limit;                     /* 0 for none */
};

/* Errors in reachable states go to `diagnostics`, which may be NULL. */
struct zone_answer zone_searcher_ask(struct zone_searcher *searcher, struct zone_task task,
                                     struct diagnostics *diagnostics);
/* Whether the reference interpreter and the monitors confirm the task's counterexample. `*terms` receives the
 * components' terms along it. */
bool zone_task_confirm(const struct verifier *verifier, struct zone_task task,
                       const struct counterexample *run, GPtrArray **terms);
#endif
