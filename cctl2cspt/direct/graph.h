/* The positions of a machine, as far as they have been explored. A node is a state of the machine with the
 * values of the fluents; node 0 is the initial one. An event that some atom covers has a node of its own
 * before the state that it leads to. Any other event's position is indistinguishable from that state, and is
 * left out. A node that has not been expanded is open. Every other node has an edge. */
#ifndef CCTL2CSPT_DIRECT_GRAPH_H
#define CCTL2CSPT_DIRECT_GRAPH_H
#include "cctl2cspt/decide.h"
#include "cctl2cspt/direct/nodes.h"
#include "cspt/base/numbering.h"
#include "cspt/machine/lts.h"

/* Edges that are no steps of the machine. */
#define EDGE_SETTLE (UINT32_MAX - 1) /* from an event's position to the state after it */
#define EDGE_STAY UINT32_MAX         /* a loop where nothing more can happen */

struct edge_range {
    uint32_t first, end; /* both 0 while the node is open */
};

struct graph {
    struct machine *machine;
    struct budget *budget;
    bool timed;
    bool dead_ends_are_open; /* the machine is only a prefix of some behaviour */
    bool failed;             /* the machine has failed, or the budget has ended */
    uint32_t count, open_count;
    struct edge_range *ranges;
    struct lts_edge *edges;
    size_t edge_count;
    struct progress reached;

    /* The edges turned round, once graph_reverse has been called. */
    uint32_t *first_entering;
    struct lts_edge *entering;

    /* A key is the machine's state, then the fluents, then the kind of position. */
    struct machine_cursor *cursor;
    struct numbering *keys;
    struct fluents fluents;
    uint32_t words, kind_word, kind_shift;
    uint64_t kind_mask;
    GArray *effects;     /* for each event, what it does to a key */
    GArray *kind_events; /* for each kind, one event of it */
    uint64_t *batch;
    uint32_t *numbers;

    /* The nodes in breadth-first order, which graph_expand does not disturb. It has passed `scanned` of them.
     */
    uint32_t *queue, queued, scanned;
    uint64_t *is_queued; /* a bit for each node */
};

/* The graph knows the atoms of these formulas. Borrows everything. Only node 0 is there, and it is open. */
struct graph *graph_of_machine(struct machine *machine, const struct formula *const *formulas,
                               size_t formula_count, const struct decide_options *options,
                               struct budget *budget);
void graph_free(struct graph *graph);

/* Breadth first, until there are `count` nodes or none is open. These three return false once it has failed.
 */
bool graph_grow(struct graph *graph, size_t count);
bool graph_expand(struct graph *graph, uint32_t node);
/* Lasts until the graph changes. */
bool graph_reverse(struct graph *graph);

static inline bool graph_can_grow(const struct graph *graph)
{
    return graph->scanned < graph->queued && graph->open_count > 0;
}

static inline bool graph_is_open(const struct graph *graph, uint32_t node)
{
    return graph->ranges[node].end == 0;
}

static inline bool graph_is_event(const struct graph *graph, uint32_t node)
{
    return !graph_is_open(graph, node) && graph->edges[graph->ranges[node].first].event == EDGE_SETTLE;
}

/* The state position that a node is, or that follows it. */
static inline uint32_t graph_settle(const struct graph *graph, uint32_t node)
{
    return graph_is_event(graph, node) ? graph->edges[graph->ranges[node].first].target : node;
}

static inline bool edge_is_internal(event_id event)
{
    return event == EVENT_TAU || event == EVENT_TICK || event == EDGE_SETTLE;
}

/* After a tick the machine is not asked any more: the node idles. */
bool graph_has_terminated(const struct graph *graph, uint32_t node);
/* Writes `machine->words` words. */
void graph_state(const struct graph *graph, uint32_t node, uint64_t *state);
bool graph_holds(const struct graph *graph, uint32_t node, const struct formula *propositional);
struct nodes *graph_nodes_of_atom(const struct graph *graph, const struct formula *atom);
struct nodes *graph_open_nodes(const struct graph *graph);

/* NOLINTBEGIN(bugprone-macro-parentheses): `edge` is a name being declared. */
#define FOR_EDGES_BETWEEN(edge, first, end)                                                                  \
    for (const struct lts_edge *edge = (first), *edge##_end = (end); edge != edge##_end; edge++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define FOR_LEAVING(edge, graph, node)                                                                       \
    FOR_EDGES_BETWEEN(edge, (graph)->edges + (graph)->ranges[node].first,                                    \
                      (graph)->edges + (graph)->ranges[node].end)
/* Here `target` is where the edge comes from. */
#define FOR_ENTERING(edge, graph, node)                                                                      \
    FOR_EDGES_BETWEEN(edge, (graph)->entering + (graph)->first_entering[node],                               \
                      (graph)->entering + (graph)->first_entering[(node) + 1])
#endif
