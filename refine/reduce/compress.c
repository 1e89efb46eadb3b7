/* Diamond elimination and normalisation (Roscoe et al., TACAS 1995). Both rebuild a machine from nodes, each
 * a set of states none of which another reaches by taus. A node of `normal` has one successor for each event.
 * In `diamond` it has one for each state of that set, so that every node is a single state.
 *
 * The paper labels nodes with their minimal acceptances and divergence. Here an acceptance becomes a tau to a
 * stable state that offers just those events, and divergence a tau loop, so the result is a plain machine. */
#include "cspt/base/numbering.h"
#include "refine/reduce/closure.h"
#include "refine/reduce/reduce.h"

/* Ends the key of a stable state made for an acceptance: its node, then the state that offered the events. */
#define ACCEPTANCE UINT32_MAX

struct rebuilder {
    const struct lts *lts; /* its only tau loops are on single states */
    bool deterministic;
    struct numbering *nodes;
    struct closure members, below;
    struct lts_builder builder;
    struct lts_edge *edges; /* the visible edges of the node in hand */
    size_t edge_count;
    uint32_t *key, *minimal;
};

static uint32_t node_for(struct rebuilder *rebuilder, const uint32_t *key, size_t length)
{
    uint32_t node = numbering_add(rebuilder->nodes, key, length * sizeof *key);
    rebuilder->builder.failed |= node == NUMBERING_NONE;
    return node;
}

static bool is_stable(const struct lts *lts, uint32_t state)
{
    return lts->first[state] == lts->first[state + 1] || lts->edges[lts->first[state]].event != EVENT_TAU;
}

/* Whether each event of the sorted edges `part` is on one of the edges of `state`. */
static bool offers_all(const struct lts *lts, uint32_t state, const struct lts_edge *part, size_t count)
{
    size_t matched = 0;
    LTS_FOR_EDGES (edge, lts, state)
        while (matched < count && part[matched].event == edge->event)
            matched++;
    return matched == count;
}

static bool offers_as_much(const struct lts *lts, uint32_t state, uint32_t other)
{
    return offers_all(lts, state, lts->edges + lts->first[other], lts->first[other + 1] - lts->first[other]);
}

/* Leaves in `minimal` one stable member for each minimal acceptance, and returns their count. */
static size_t find_acceptances(struct rebuilder *rebuilder)
{
    size_t count = 0;
    for (uint32_t i = 0; i < rebuilder->members.count; i++) {
        uint32_t state = rebuilder->members.states[i];
        bool needed = is_stable(rebuilder->lts, state);
        for (size_t k = 0; needed && k < count; k++)
            needed = !offers_as_much(rebuilder->lts, state, rebuilder->minimal[k]);
        if (!needed)
            continue;
        size_t kept = 0;
        for (size_t k = 0; k < count; k++)
            if (!offers_as_much(rebuilder->lts, rebuilder->minimal[k], state))
                rebuilder->minimal[kept++] = rebuilder->minimal[k];
        rebuilder->minimal[kept] = state;
        count = kept + 1;
    }
    return count;
}

/* Gathers the members' visible edges, and says whether one of them diverges. */
static bool gather_edges(struct rebuilder *rebuilder)
{
    bool diverges = false;
    size_t count = 0;
    for (uint32_t i = 0; i < rebuilder->members.count; i++) {
        uint32_t state = rebuilder->members.states[i];
        LTS_FOR_EDGES (edge, rebuilder->lts, state) {
            if (edge->event != EVENT_TAU)
                rebuilder->edges[count++] = *edge;
            else
                diverges |= edge->target == state;
        }
    }
    rebuilder->edge_count = lts_sort_edges(rebuilder->edges, count);
    return diverges;
}

/* Leaves in `key` the targets that no other of them reaches by taus, and returns their count. */
static size_t find_topmost(struct rebuilder *rebuilder, const struct lts_edge *edges, size_t count)
{
    closure_clear(&rebuilder->below);
    for (size_t i = 0; count > 1 && i < count; i++)
        LTS_FOR_EDGES (edge, rebuilder->lts, edges[i].target)
            if (edge->event == EVENT_TAU && edge->target != edges[i].target)
                closure_add(&rebuilder->below, edge->target);
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        if (!rebuilder->below.has[edges[i].target])
            rebuilder->key[length++] = edges[i].target;
    return length;
}

/* Turns the gathered edges, which lead to states, into edges that lead to nodes. */
static void lead_to_nodes(struct rebuilder *rebuilder)
{
    struct lts_edge *edges = rebuilder->edges;
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < rebuilder->edge_count; start = end) {
        event_id event = edges[start].event;
        while (end < rebuilder->edge_count && edges[end].event == event)
            end++;
        size_t length = find_topmost(rebuilder, edges + start, end - start);
        size_t stride = rebuilder->deterministic ? length : 1;
        for (size_t i = 0; i < length; i += stride)
            edges[kept++] = (struct lts_edge){event, node_for(rebuilder, rebuilder->key + i, stride)};
    }
    rebuilder->edge_count = kept;
}

static void add_acceptance(struct rebuilder *rebuilder, uint32_t node, uint32_t state)
{
    uint32_t stable = node_for(rebuilder, (uint32_t[]){node, state, ACCEPTANCE}, 3);
    lts_builder_add(&rebuilder->builder, node, EVENT_TAU, stable);
    const struct lts_edge *next = rebuilder->edges, *end = next + rebuilder->edge_count;
    LTS_FOR_EDGES (offered, rebuilder->lts, state)
        for (; next < end && next->event <= offered->event; next++)
            if (next->event == offered->event)
                lts_builder_add(&rebuilder->builder, stable, next->event, next->target);
}

static void build_node(struct rebuilder *rebuilder, uint32_t node)
{
    size_t bytes = 0;
    const uint32_t *key = numbering_key(rebuilder->nodes, node, &bytes);
    size_t length = bytes / sizeof *key;
    if (key[length - 1] == ACCEPTANCE)
        return;
    closure_clear(&rebuilder->members);
    for (size_t i = 0; i < length; i++)
        closure_add(&rebuilder->members, key[i]);

    bool diverges = gather_edges(rebuilder);
    lead_to_nodes(rebuilder);
    for (size_t i = 0; i < rebuilder->edge_count; i++)
        lts_builder_add(&rebuilder->builder, node, rebuilder->edges[i].event, rebuilder->edges[i].target);
    if (diverges)
        lts_builder_add(&rebuilder->builder, node, EVENT_TAU, node);
    size_t count = find_acceptances(rebuilder);
    if (!diverges && count == 1 &&
        offers_all(rebuilder->lts, rebuilder->minimal[0], rebuilder->edges, rebuilder->edge_count))
        return;
    for (size_t i = 0; i < count; i++)
        add_acceptance(rebuilder, node, rebuilder->minimal[i]);
}

static struct lts *rebuild(const struct lts *lts, bool deterministic, struct budget *budget)
{
    struct rebuilder rebuilder = {
        .lts = lts,
        .deterministic = deterministic,
        .nodes = numbering_new(0, budget),
        .builder = {.budget = budget},
        .edges = budget_allocate(budget, lts_edge_count(lts), sizeof *rebuilder.edges),
        .key = budget_allocate(budget, lts->state_count, sizeof *rebuilder.key),
        .minimal = budget_allocate(budget, lts->state_count, sizeof *rebuilder.minimal),
    };
    if (rebuilder.edges != NULL && rebuilder.key != NULL && rebuilder.minimal != NULL &&
        closure_start(&rebuilder.members, lts, budget) && closure_start(&rebuilder.below, lts, budget)) {
        node_for(&rebuilder, (uint32_t[]){0}, 1);
        for (uint32_t node = 0; node < numbering_count(rebuilder.nodes) && budget_is_open(budget); node++)
            build_node(&rebuilder, node);
    }
    struct lts *result = lts_builder_finish(&rebuilder.builder, numbering_count(rebuilder.nodes));
    numbering_free(rebuilder.nodes);
    closure_release(&rebuilder.members);
    closure_release(&rebuilder.below);
    budget_release(rebuilder.edges);
    budget_release(rebuilder.key);
    budget_release(rebuilder.minimal);
    return result;
}

static event_id same_event(event_id event, void *unused)
{
    (void)unused;
    return event;
}

struct lts *reduce_compress(const struct lts *lts, enum compression compression, struct budget *budget)
{
    if (compression == COMPRESSION_EXPLICATE)
        return lts_relabel(lts, same_event, NULL, budget);
    if (compression != COMPRESSION_DIAMOND && compression != COMPRESSION_NORMAL)
        return reduce_quotient(lts, compression, budget, NULL);

    struct lts *smaller = reduce_quotient(lts, COMPRESSION_BRANCHING, budget, NULL);
    struct lts *rebuilt =
        smaller == NULL ? NULL : rebuild(smaller, compression == COMPRESSION_NORMAL, budget);
    lts_free(smaller);
    struct lts *result = rebuilt == NULL ? NULL : reduce_quotient(rebuilt, COMPRESSION_STRONG, budget, NULL);
    lts_free(rebuilt);
    return result;
}
