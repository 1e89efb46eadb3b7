#include "fcva/draw/behaviour.h"

#define NOWHERE UINT32_MAX

struct folding {
    const struct lts *lts;
    const struct model *model;
    bool fold;
    uint32_t *arrivals; /* edges from other states, and the start */
    Agnode_t **nodes;   /* NULL for a state inside a run of tocks */
};

/* Where the state's one tock leads. */
static uint32_t only_tock(const struct lts *lts, uint32_t state)
{
    uint32_t target = NOWHERE, count = 0;
    LTS_FOR_EDGES (edge, lts, state) {
        if (edge->event == EVENT_TOCK) {
            target = edge->target;
            count++;
        }
    }
    return count == 1 ? target : NOWHERE;
}

/* The next state of the same node. */
static uint32_t continuation(const struct folding *folding, uint32_t state)
{
    uint32_t next = folding->fold ? only_tock(folding->lts, state) : NOWHERE;
    return next != NOWHERE && next != state && folding->arrivals[next] == 1 ? next : NOWHERE;
}

/* Whether `state` has what `owner` has in `edge`: the same target, or a loop if that is one. */
static bool has_edge(const struct lts *lts, uint32_t state, uint32_t owner, const struct lts_edge *edge)
{
    struct lts_edge wanted = {edge->event, edge->target == owner ? state : edge->target};
    return state != NOWHERE && (edge->target == owner || edge->target != state) &&
           bsearch(&wanted, lts->edges + lts->first[state], lts->first[state + 1] - lts->first[state],
                   sizeof *edge, lts_compare_edges) != NULL;
}

/* `state` is the first of its node to have the edge, `from` tocks after entry. */
static char *edge_label(const struct folding *folding, uint32_t state, const struct lts_edge *edge,
                        int64_t from)
{
    int64_t until = from;
    for (uint32_t owner = state; has_edge(folding->lts, continuation(folding, state), owner, edge); until++)
        state = continuation(folding, state);
    bool lasts = only_tock(folding->lts, state) == state;
    g_autofree char *name =
        edge->event == EVENT_TAU ? g_strdup("\u03c4") : model_event_name(folding->model, edge->event);
    g_autofree char *low = model_time_text(folding->model, from);
    g_autofree char *high = lasts ? g_strdup("inf") : model_time_text(folding->model, until);
    if (!folding->fold || (from == 0 && lasts))
        return g_steal_pointer(&name);
    return g_strdup_printf("%s [%s, %s]", name, low, high);
}

static void draw_edges(const struct folding *folding, uint32_t head)
{
    const struct lts *lts = folding->lts;
    int64_t clock = 0;
    for (uint32_t state = head, previous = NOWHERE; state != NOWHERE;
         previous = state, state = continuation(folding, state), clock++) {
        LTS_FOR_EDGES (edge, lts, state) {
            bool is_time = folding->fold && edge->event == EVENT_TOCK;
            bool stays = edge->target == continuation(folding, state) || only_tock(lts, state) == state;
            if (is_time ? stays : has_edge(lts, previous, state, edge))
                continue;
            g_autofree char *delay = model_time_text(folding->model, clock + 1);
            g_autofree char *label =
                is_time ? g_strdup_printf("after %s", delay) : edge_label(folding, state, edge, clock);
            bool keeps_clock = !is_time && edge->target == state &&
                               (state != head || continuation(folding, head) != NOWHERE);
            Agedge_t *drawn =
                graph_edge(folding->nodes[head], folding->nodes[keeps_clock ? head : edge->target], label);
            if (is_time || keeps_clock)
                graph_set(drawn, "style", is_time ? "dashed" : "dotted");
        }
    }
}

static char *node_label(const struct folding *folding, uint32_t head, int number)
{
    int64_t clock = 0;
    uint32_t last = head;
    for (; continuation(folding, last) != NOWHERE; clock++)
        last = continuation(folding, last);
    bool time_goes_on = !folding->fold;
    LTS_FOR_EDGES (edge, folding->lts, last)
        time_goes_on |= edge->event == EVENT_TOCK;
    g_autofree char *latest = model_time_text(folding->model, clock);
    return time_goes_on ? g_strdup_printf("%d", number) : g_strdup_printf("%d\n\u2264 %s", number, latest);
}

Agraph_t *draw_behaviour(const char *id, const struct lts *lts, const struct model *model, bool fold)
{
    g_autofree uint32_t *arrivals = g_new0(uint32_t, lts->state_count);
    g_autofree Agnode_t **nodes = g_new0(Agnode_t *, lts->state_count);
    g_autofree bool *inner = g_new0(bool, lts->state_count);
    struct folding folding = {lts, model, fold, arrivals, nodes};
    arrivals[0] = 1;
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            arrivals[edge->target] +=
                edge->target != state || (edge->event == EVENT_TOCK && only_tock(lts, state) != state);
    for (uint32_t state = 0; state < lts->state_count; state++)
        if (continuation(&folding, state) != NOWHERE)
            inner[continuation(&folding, state)] = true;

    Agraph_t *graph = graph_new(id, "LR");
    for (uint32_t state = 0; state < lts->state_count; state++) {
        if (inner[state])
            continue;
        g_autofree char *label = node_label(&folding, state, agnnodes(graph));
        nodes[state] = graph_node(graph, label, "ellipse");
    }
    graph_set(nodes[0], "peripheries", "2");
    for (uint32_t state = 0; state < lts->state_count; state++)
        if (!inner[state])
            draw_edges(&folding, state);
    return graph;
}
