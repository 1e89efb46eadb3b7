/* Most states of a graph are met with only one state of the observer, which is then kept in an array. Only
 * the further pairs need a hash table. */
#include "cspt/base/numbering.h"
#include "refine/search/explore.h"

enum { PAIRS_BETWEEN_POLLS = 1 << 16 };

struct pair {
    uint32_t state, observer;
};

struct pairs {
    uint32_t *first_observer; /* by state: one more than the observer's state that it was first met with */
    struct numbering *further;
    struct pair *queue;
    size_t count, capacity;
    struct budget *budget;
};

/* False once the budget has ended. */
static bool add_pair(struct pairs *pairs, struct pair pair)
{
    uint32_t *first = &pairs->first_observer[pair.state];
    if (*first == pair.observer + 1)
        return true;
    if (*first != 0) {
        uint32_t known = numbering_count(pairs->further),
                 number = numbering_add(pairs->further, &pair, sizeof pair);
        if (number != known)
            return number != NUMBERING_NONE;
    } else {
        *first = pair.observer + 1;
    }
    if (pairs->count == pairs->capacity &&
        !budget_reserve(pairs->budget, &pairs->queue, pairs->capacity = 2 * pairs->capacity + 64,
                        sizeof pair))
        return false;
    pairs->queue[pairs->count++] = pair;
    return true;
}

static enum graph_outcome follow_edges(struct pairs *pairs, struct pair pair, const struct observer *observer,
                                       struct observer_memory *memory, const struct lts *lts)
{
    LTS_FOR_EDGES (edge, lts, pair.state) {
        uint32_t next = observer_step(observer, memory, pair.observer, edge->event);
        if (next == OBSERVER_BROKEN)
            return GRAPH_STOPPED;
        if (next == OBSERVER_FAILED || !add_pair(pairs, (struct pair){edge->target, next}))
            return GRAPH_FAILED;
    }
    return GRAPH_COMPLETE;
}

struct state_graph state_graph_observe(const struct lts *lts, const struct observer *observer,
                                       size_t state_limit, struct budget *budget)
{
    struct pairs pairs = {budget_allocate(budget, lts->state_count, sizeof(uint32_t)),
                          numbering_new(sizeof(struct pair), budget), .budget = budget};
    g_autofree struct observer_memory *memory = g_new0(struct observer_memory, 1);
    struct state_graph graph = {0};
    if (observer->start < OBSERVER_BROKEN && pairs.first_observer != NULL &&
        add_pair(&pairs, (struct pair){0, observer->start}))
        graph.outcome = GRAPH_COMPLETE;
    for (size_t next = 0; graph.outcome == GRAPH_COMPLETE && next < pairs.count; next++) {
        struct pair pair = pairs.queue[next];
        graph.reached.transitions += lts->first[pair.state + 1] - lts->first[pair.state];
        graph.outcome = next >= state_limit ? GRAPH_TOO_LARGE
                        : next % PAIRS_BETWEEN_POLLS == 0 && !budget_is_open(budget)
                            ? GRAPH_FAILED
                            : follow_edges(&pairs, pair, observer, memory, lts);
    }
    graph.reached.states = pairs.count;
    budget_release(pairs.first_observer);
    budget_release(pairs.queue);
    numbering_free(pairs.further);
    return graph;
}
