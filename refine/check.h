/* Deciding a property of machines. */
#ifndef REFINE_CHECK_H
#define REFINE_CHECK_H
#include "cspt/base/budget.h"
#include "cspt/counterexample.h"
#include "cspt/machine/machine.h"
#include "cspt/property.h"

struct progress {
    uint64_t states, transitions, depth;
};

/* In states and steps of a machine that is one word wide: about a second of one thread. */
#define SEARCH_USUAL_PATIENCE (UINT64_C(1) << 26)

struct search_options {
    struct budget *budget;
    unsigned threads; /* at least 1 */
    bool reduce;      /* off, `states` is the true count */
    /* If not 0, the result is unknown once the levels so far have more states than this and no failure. */
    uint64_t state_limit;
    /* If not 0, a depth-first search takes turns with the breadth-first one once that has done so much work.
     * A failure is then found at depths that no level reaches, but its run need not be a shortest one. */
    uint64_t patience;
    /* Optional. Called now and then, perhaps from several checks' threads at once. */
    void (*report_progress)(const struct progress *progress, void *context);
    void *progress_context;
    /* The ranks that share each search, or NULL. */
    struct cluster *cluster;
};

struct check {
    enum property property; /* not PROPERTY_FORMULA */
    enum semantic_model model;
    struct machine *specification; /* PROPERTY_REFINEMENT only */
    struct machine *implementation;
    const event_id *trace; /* PROPERTY_HAS_TRACE only */
    size_t trace_length;
    uint64_t identity; /* ranks split a search only if they agree on it */
};

/* The reason given when a machine fails while the budget is open. Its diagnostics say why. */
#define CHECK_MACHINE_FAILED "the process could not be evaluated"

struct check_result {
    enum verdict verdict;
    char *reason;                          /* why it is unknown */
    struct progress reached;               /* how far the search got */
    struct counterexample *counterexample; /* exactly if the verdict is fail */
    GArray *rank_states; /* of uint64_t: each rank's states, if a cluster split the search */
    GPtrArray *replayed; /* the terms along its run, if the reference confirmed it */
    bool by_zones;       /* then its states are zones, and its counterexample need not be a shortest one */
};

/* A counterexample has the fewest visible events, unless it is `found_depth_first`. The result does not
 * depend on the number of threads, unless it is unknown. */
struct check_result check_machines(const struct check *check, const struct search_options *options);
void check_result_clear(struct check_result *result);
#endif
