/* The reachable states of a machine as an explicit graph. Threads expand and fold the states, and one of them
 * then numbers the targets in order. So the graph is the same for any number of threads. */
#ifndef REFINE_SEARCH_EXPLORE_H
#define REFINE_SEARCH_EXPLORE_H
#include "cspt/machine/lts.h"
#include "refine/check.h"
#include "refine/search/observer.h"

/* All but `machine` may be NULL or 0. */
struct exploration {
    struct machine *machine;
    /* If `machine` follows only ample sets, the machine with the same states that follows every step. No step
     * is then put off for ever: every state of a complete graph reaches one with all its steps. */
    struct machine *exhaustive;
    const uint64_t *start; /* in place of the initial state */
    /* The search stops at a step that breaks the observer, or is forbidden. */
    const struct observer *observer;
    const struct event_set *forbidden;
    size_t state_limit;
    /* Keep of each state's edges only one tock and one other, a visible one if it can be. What is reachable
     * along those is reachable in the machine, and they take far less memory. The search gives up, as too
     * large, soon after those edges are seen to lead to no tock from some state. Which edges are kept may
     * depend on the threads. Not with `exhaustive` or an observer. */
    bool thin;
    unsigned threads;
    const struct search_options *reporter; /* whose `report_progress` is called now and then */
};

enum graph_outcome { GRAPH_FAILED, GRAPH_TOO_LARGE, GRAPH_STOPPED, GRAPH_COMPLETE };

struct state_graph {
    enum graph_outcome outcome;
    struct lts *lts;         /* as far as it was explored, numbered breadth first; NULL if it failed */
    struct progress reached; /* with the edges that were not kept */
    /* The step that stopped the search. */
    uint32_t stop_source;
    struct lts_edge stop;
    struct state_store *store;
};

/* Borrows `budget`. It has failed if the machine has, or once the budget has ended. */
struct state_graph state_graph_explore(const struct exploration *exploration, struct budget *budget);
/* Runs an observer over all paths of an explicit graph, on one thread. The result has only the outcome and
 * the number of pairs of states, and needs no clearing. */
struct state_graph state_graph_observe(const struct lts *lts, const struct observer *observer,
                                       size_t state_limit, struct budget *budget);
void state_graph_clear(struct state_graph *graph);
/* Frees what the next function needs, and leaves the edges. */
void state_graph_forget_states(struct state_graph *graph);
/* The machine's state of that number, valid until the next call. `observer`, if given, receives the
 * observer's. */
const uint64_t *state_graph_state(const struct state_graph *graph, uint32_t number, uint32_t *observer);
#endif
