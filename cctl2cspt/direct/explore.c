/* The graph grows in rounds, each a constant factor larger, so that all evaluations together cost little more
 * than the last. Growth is breadth first, which gives short runs but closes cycles late. So where an endless
 * run would settle something, a small depth-first search goes ahead to look for one. */
#include "cctl2cspt/direct/explore.h"

enum { FIRST_ROUND = 64, LARGE_ROUND = 1 << 22, REPORT_EVERY = 1 << 16 };

struct step {
    uint32_t node, tried, time;
};

struct dive {
    struct graph *graph;
    struct lead lead;
    GArray *stack;
    GHashTable *heights; /* from a node to its height on the stack, from 1, or to 0 once it has left */
    unsigned turn;       /* varies the order of edges, so that no dive gets lost where the last one did */
};

/* Each edge is offered twice: the tocks in the first pass, and the others in the second. */
static const struct lts_edge *next_edge(const struct dive *dive, struct step *step)
{
    struct edge_range range = dive->graph->ranges[step->node];
    for (uint32_t count = range.end - range.first; step->tried < 2 * count;) {
        const struct lts_edge *edge = &dive->graph->edges[range.first + (step->tried + dive->turn) % count];
        bool first_pass = step->tried++ < count;
        if (first_pass == (edge->event == EVENT_TOCK) &&
            (dive->lead.condition == NULL ||
             graph_holds(dive->graph, edge->target, dive->lead.condition) == dive->lead.value))
            return edge;
    }
    return NULL;
}

static bool descend(struct dive *dive, uint32_t node, uint32_t time)
{
    g_array_append_val(dive->stack, ((struct step){node, 0, time}));
    g_hash_table_insert(dive->heights, GUINT_TO_POINTER(node), GUINT_TO_POINTER(dive->stack->len));
    return graph_expand(dive->graph, node);
}

static void dive_from(struct graph *graph, struct lead lead, size_t more_nodes, unsigned turn)
{
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct step));
    g_autoptr(GHashTable) heights = g_hash_table_new(NULL, NULL);
    struct dive dive = {graph, lead, stack, heights, turn};
    size_t limit = graph->count + more_nodes;
    for (bool going = descend(&dive, lead.node, 0); going && stack->len > 0 && graph->count < limit;) {
        struct step *step = &g_array_index(stack, struct step, stack->len - 1);
        const struct lts_edge *edge = next_edge(&dive, step);
        void *height = NULL;
        if (edge == NULL) {
            g_hash_table_insert(heights, GUINT_TO_POINTER(step->node), NULL);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        uint32_t time = step->time + (edge->event == EVENT_TOCK);
        if (!g_hash_table_lookup_extended(heights, GUINT_TO_POINTER(edge->target), NULL, &height))
            going = descend(&dive, edge->target, time);
        else if (height != NULL)
            going =
                graph->timed && g_array_index(stack, struct step, GPOINTER_TO_UINT(height) - 1).time == time;
    }
}

static bool grow(struct graph *graph, size_t count, const struct search_options *options)
{
    while (graph->count < count && graph_can_grow(graph)) {
        if (!graph_grow(graph, MIN(count, (size_t)graph->count + REPORT_EVERY)))
            return false;
        if (options->report_progress != NULL && graph->count >= REPORT_EVERY)
            options->report_progress(&graph->reached, options->progress_context);
    }
    return !graph->failed;
}

static enum verdict verdict_so_far(struct evaluator *evaluator, const struct formula *formula)
{
    if (!evaluator_restart(evaluator))
        return VERDICT_UNKNOWN;
    g_autofree struct nodes *holds = evaluate_formula(evaluator, formula, true, SURELY);
    g_autofree struct nodes *fails =
        nodes_has(holds, 0) ? NULL : evaluate_formula(evaluator, formula, false, SURELY);
    if (!evaluator_is_sound(evaluator))
        return VERDICT_UNKNOWN;
    return fails == NULL ? VERDICT_PASS : nodes_has(fails, 0) ? VERDICT_FAIL : VERDICT_UNKNOWN;
}

enum verdict explore_until_sure(struct evaluator *evaluator, const struct formula *formula, size_t limit,
                                const struct search_options *options)
{
    struct graph *graph = evaluator->graph;
    size_t count = MAX(FIRST_ROUND, graph->count);
    for (unsigned turn = 0; grow(graph, MIN(count, limit), options); turn++) {
        enum verdict verdict = verdict_so_far(evaluator, formula);
        if (verdict != VERDICT_UNKNOWN || !evaluator_is_sound(evaluator) || graph->count >= limit ||
            !graph_can_grow(graph))
            return verdict;
        for (guint i = 0; i < evaluator->leads->len; i++)
            dive_from(graph, g_array_index(evaluator->leads, struct lead, i),
                      FIRST_ROUND + count / 16 / evaluator->leads->len, turn);
        count = (size_t)graph->count * (count < LARGE_ROUND ? 4 : 2);
    }
    return VERDICT_UNKNOWN;
}

bool explore_all(struct evaluator *evaluator, size_t limit, const struct search_options *options)
{
    return grow(evaluator->graph, limit, options) && evaluator->graph->open_count == 0 &&
           evaluator_restart(evaluator);
}
