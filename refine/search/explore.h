/* The reachable states of a machine as an explicit graph. Threads expand and fold the states, and one of them
 * then numbers the targets in order. So the graph is the same for any number of threads. */
#ifndef REFINE_SEARCH_EXPLORE_H
#define REFINE_SEARCH_EXPLORE_H
#include "cspt/machine/lts.h"
#include "refine/check.h"

/* A deterministic automaton that reads every visible event and blocks none. Any thread may call `step`. */
struct observer {
    uint32_t start;
    uint32_t (*step)(void *context, uint32_t state, event_id event);
    void *context;
};
#define OBSERVER_BROKEN (UINT32_MAX - 1)
#define OBSERVER_FAILED UINT32_MAX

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
     * along those is reachable in the machine, and they take far less memory. */
    bool thin;
    unsigned threads;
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
void state_graph_clear(struct state_graph *graph);
/* Frees what the next function needs, and leaves the edges. */
void state_graph_forget_states(struct state_graph *graph);
/* The machine's state of that number, valid until the next call. `observer`, if given, receives the
 * observer's. */
const uint64_t *state_graph_state(const struct state_graph *graph, uint32_t number, uint32_t *observer);
#endif
