/* Questions about what a machine can reach, for callers that need more than the properties of an assertion.
 * Each is one search, with the threads, limits and results of check_machines. Nothing after a tick is looked
 * at. Counterexamples have been through machine_explain, but are not replayed. */
#ifndef REFINE_REACH_H
#define REFINE_REACH_H
#include "refine/check.h"

struct reach_goal {
    /* A step is a goal if its event is one of `events`, or with `all_but` if it is none of them. Taus never
     * are, and tick always is. */
    const struct event_set *events;
    bool all_but;
    enum counterexample_kind kind; /* what to call a failure */
};

/* Passes if, from every reachable state, a goal step is still reachable. Otherwise the counterexample is a
 * shortest run to a state from which none is.
 * If `occurring` is given, the search goes on to its end whatever it finds, and `*occurring` receives the
 * visible events of all reachable steps (free with g_free), or NULL if the search could not finish. */
struct check_result reach_always(struct machine *machine, const struct reach_goal *goal,
                                 const struct search_options *options, struct event_set **occurring);

/* Only collects `*occurring`, as above. Passes if the search finished. */
struct check_result reach_events(struct machine *machine, const struct search_options *options,
                                 struct event_set **occurring);

/* Passes if none of `events` can ever occur. Otherwise the counterexample, of kind COUNTEREXAMPLE_TRACE, is a
 * shortest run that ends with one. */
struct check_result reach_never(struct machine *machine, const struct event_set *events,
                                const struct search_options *options);
#endif
