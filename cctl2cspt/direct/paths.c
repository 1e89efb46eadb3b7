/* Bounds are decided by distances, in time linear in the graph, as in Laroussinie, Markey and Schnoebelen,
 * "Efficient timed model checking for discrete-time systems", TCS 353, 2006. Only a window that opens late
 * and also closes needs a pass for each tock, and those stop as soon as they repeat.
 */
#include "cctl2cspt/direct/paths.h"

#include "cspt/base/scc.h"

bool paths_prepare(struct paths *paths)
{
    struct graph *graph = paths->graph;
    size_t count = graph->count + 1, size = sizeof(uint32_t);
    graph->failed |= !budget_reserve(graph->budget, &paths->distance, count, size) ||
                     !budget_reserve(graph->budget, &paths->component, count, size) ||
                     !budget_reserve(graph->budget, &paths->order, count, size) ||
                     !budget_reserve(graph->budget, &paths->spare, 3 * count, size);
    return !graph->failed;
}

void paths_clear(struct paths *paths)
{
    budget_release(paths->distance);
    budget_release(paths->component);
    budget_release(paths->order);
    budget_release(paths->spare);
}

/* Nodes in the order in which they were found. */
struct queue {
    uint32_t *items;
    size_t count;
    struct nodes *found;
};

static void enqueue(struct queue *queue, uint32_t node)
{
    nodes_put(queue->found, node, true);
    queue->items[queue->count++] = node;
}

static bool may_pass(const struct queue *queue, const struct nodes *through, uint32_t node)
{
    return !nodes_has(queue->found, node) && (through == NULL || nodes_has(through, node));
}

/* Adds all that leads to the items from `first` on. */
static void close_backwards(const struct graph *graph, struct queue *queue, size_t first,
                            const struct nodes *through, enum edge_filter filter)
{
    for (size_t i = first; i < queue->count; i++)
        FOR_ENTERING (edge, graph, queue->items[i])
            if (edge_passes(filter, edge->event) && may_pass(queue, through, edge->target))
                enqueue(queue, edge->target);
}

/* Adds what is one tock away from `count` nodes. */
static void add_layer(const struct graph *graph, struct queue *queue, const uint32_t *nodes, size_t count,
                      const struct nodes *through)
{
    size_t first = queue->count;
    for (size_t i = 0; i < count; i++)
        FOR_ENTERING (edge, graph, nodes[i])
            if (edge->event == EVENT_TOCK && may_pass(queue, through, edge->target))
                enqueue(queue, edge->target);
    close_backwards(graph, queue, first, through, EDGES_INSTANT);
}

struct nodes *paths_reaching(struct paths *paths, const struct nodes *through, const struct nodes *targets,
                             enum edge_filter filter, uint64_t tocks)
{
    struct graph *graph = paths->graph;
    struct queue queue = {paths->spare, 0, nodes_new(graph->count, false)};
    if (nodes_are_none(targets) || !graph_reverse(graph))
        return queue.found;
    FOR_NODES (node, targets)
        enqueue(&queue, node);
    close_backwards(graph, &queue, 0, through, filter == EDGES_ALL ? EDGES_INSTANT : filter);
    for (size_t first = 0, time = 0; first < queue.count; time++) {
        size_t end = queue.count;
        for (size_t i = first; i < end; i++)
            paths->distance[queue.items[i]] = time;
        if (filter == EDGES_ALL && time < tocks)
            add_layer(graph, &queue, queue.items + first, end - first, through);
        first = end;
    }
    return queue.found;
}

struct filtered {
    const struct graph *graph;
    enum edge_filter filter;
};

static uint32_t next_passing(const void *context, uint32_t node, uint32_t *position)
{
    const struct filtered *filtered = context;
    struct edge_range range = filtered->graph->ranges[node];
    while (range.first + *position < range.end) {
        struct lts_edge edge = filtered->graph->edges[range.first + (*position)++];
        if (edge_passes(filtered->filter, edge.event))
            return edge.target;
    }
    return SCC_NONE;
}

uint32_t paths_components(struct paths *paths, const struct nodes *within, enum edge_filter filter)
{
    G_STATIC_ASSERT(PATHS_NONE == SCC_NONE);
    uint32_t count = paths->graph->count;
    struct filtered filtered = {paths->graph, filter};
    struct scc_search search = {next_passing, &filtered,       count,        paths->component,
                                paths->order, paths->distance, paths->spare, 0};
    for (uint32_t node = 0; node < count; node++)
        paths->component[node] = within == NULL || nodes_has(within, node) ? SCC_UNVISITED : SCC_NONE;
    /* Most edges lead forwards in breadth-first order, so from its back there is little to search. */
    for (uint32_t i = paths->graph->queued; i-- > 0;)
        scc_visit(&search, paths->graph->queue[i]);
    for (uint32_t node = 0; node < count; node++)
        scc_visit(&search, node);
    scc_end(&search);
    return search.finished;
}

static uint32_t end_of_component(const struct paths *paths, uint32_t first, uint32_t count)
{
    uint32_t end = first + 1;
    while (end < count && paths->component[paths->order[end]] == first)
        end++;
    return end;
}

static bool has_cycle(const struct paths *paths, uint32_t first, uint32_t end, enum cycle_kind kind)
{
    for (uint32_t i = first; i < end; i++)
        FOR_LEAVING (edge, paths->graph, paths->order[i])
            if ((end == first + 1 ? edge->target == paths->order[i]
                                  : paths->component[edge->target] == first) &&
                edge_makes_cycle(kind, edge->event))
                return true;
    return false;
}

struct nodes *paths_cycles(struct paths *paths, const struct nodes *within, enum cycle_kind kind)
{
    struct nodes *cycles = nodes_new(paths->graph->count, false);
    uint32_t count = paths_components(paths, within, kind == CYCLE_INSTANT ? EDGES_INSTANT : EDGES_ALL);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        end = end_of_component(paths, first, count);
        if (has_cycle(paths, first, end, kind))
            for (uint32_t i = first; i < end; i++)
                nodes_put(cycles, paths->order[i], true);
    }
    return cycles;
}

static bool enters(const struct paths *paths, uint32_t first, uint32_t end, const struct nodes *set)
{
    for (uint32_t i = first; i < end; i++) {
        if (nodes_has(set, paths->order[i]))
            return true;
        FOR_LEAVING (edge, paths->graph, paths->order[i])
            if (nodes_has(set, edge->target))
                return true;
    }
    return false;
}

/* Each component comes after those that it leads to, so one pass forwards will do, and no edge is turned
 * round. */
struct nodes *paths_lasting(struct paths *paths, const struct nodes *through, const struct nodes *targets,
                            enum cycle_kind kind)
{
    struct nodes *lasting = nodes_copy(targets);
    uint32_t count = paths_components(paths, through, EDGES_ALL);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        end = end_of_component(paths, first, count);
        if (enters(paths, first, end, lasting) || has_cycle(paths, first, end, kind))
            for (uint32_t i = first; i < end; i++)
                nodes_put(lasting, paths->order[i], true);
    }
    return lasting;
}

static uint32_t longest_from_component(const struct paths *paths, uint32_t first, uint32_t end,
                                       const struct nodes *targets)
{
    int64_t longest = -1;
    bool takes_time = false;
    for (uint32_t i = first; i < end; i++) {
        if (nodes_has(targets, paths->order[i]))
            longest = MAX(longest, 0);
        FOR_LEAVING (edge, paths->graph, paths->order[i]) {
            bool tock = edge->event == EVENT_TOCK;
            if (paths->component[edge->target] == first)
                takes_time |= tock;
            else if (paths->distance[edge->target] != PATHS_NONE)
                longest = MAX(longest, (int64_t)paths->distance[edge->target] + tock);
        }
    }
    return longest < 0 ? PATHS_NONE : takes_time ? PATHS_ENDLESS : MIN(longest, PATHS_ENDLESS);
}

void paths_longest(struct paths *paths, const struct nodes *through, const struct nodes *targets)
{
    uint32_t count = paths_components(paths, through, EDGES_ALL);
    for (uint32_t node = 0; node < paths->graph->count; node++)
        paths->distance[node] = nodes_has(targets, node) ? 0 : PATHS_NONE;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        end = end_of_component(paths, first, count);
        uint32_t longest = longest_from_component(paths, first, end, targets);
        for (uint32_t i = first; i < end; i++)
            paths->distance[paths->order[i]] = longest;
    }
}

static bool is_closed_backwards(const struct graph *graph, const struct nodes *through,
                                const struct nodes *targets)
{
    FOR_NODES (node, through) {
        if (nodes_has(targets, node))
            continue;
        FOR_LEAVING (edge, graph, node)
            if (nodes_has(targets, edge->target))
                return false;
    }
    return true;
}

static bool holds_all(const struct nodes *set, const struct queue *queue)
{
    for (size_t i = 0; i < queue->count; i++)
        if (!nodes_has(set, queue->items[i]))
            return false;
    return true;
}

/* Makes `later` the layer that is one tock before `layer`, and swaps the two. */
static void step_back(const struct graph *graph, struct queue *layer, struct queue *later,
                      const struct nodes *through)
{
    while (later->count > 0)
        nodes_put(later->found, later->items[--later->count], false);
    add_layer(graph, later, layer->items, layer->count, through);
    struct queue swapped = *layer;
    *layer = *later;
    *later = swapped;
}

/* Layer by layer. Brent's method finds the period with which they repeat. */
static struct nodes *wait_by_layers(struct paths *paths, const struct nodes *through,
                                    const struct nodes *targets, uint64_t tocks)
{
    struct graph *graph = paths->graph;
    struct queue layer = {paths->spare, 0, nodes_new(graph->count, false)};
    struct queue later = {paths->spare + graph->count, 0, nodes_new(graph->count, false)};
    FOR_NODES (node, targets)
        enqueue(&layer, node);
    g_autofree struct nodes *saved = NULL;
    size_t saved_count = 0;
    bool growing = false;
    for (uint64_t time = 1, saved_time = 0; time <= tocks && !growing && budget_is_open(graph->budget);
         time++) {
        step_back(graph, &layer, &later, through);
        if (saved != NULL && layer.count == saved_count && holds_all(saved, &layer)) {
            tocks = time + (tocks - time) % (time - saved_time);
        } else if (time > 1 && holds_all(layer.found, &later)) {
            /* From here on each layer contains the last, so "exactly" has become "at most". */
            growing = true;
            tocks -= time;
        } else if ((time & (time - 1)) == 0) {
            g_free(saved);
            saved = nodes_copy(layer.found);
            saved_count = layer.count;
            saved_time = time;
        }
    }
    g_free(later.found);
    g_autofree struct nodes *last = layer.found;
    return growing ? paths_reaching(paths, through, last, EDGES_ALL, tocks) : g_steal_pointer(&last);
}

struct nodes *paths_waiting(struct paths *paths, const struct nodes *through, const struct nodes *targets,
                            uint64_t tocks)
{
    struct graph *graph = paths->graph;
    if (nodes_are_none(targets))
        return nodes_new(graph->count, false);
    if (!is_closed_backwards(graph, through, targets))
        return graph_reverse(graph) ? wait_by_layers(paths, through, targets, tocks)
                                    : nodes_new(graph->count, false);
    /* A path that takes longer is in `targets` all the way, so "exactly" is "at least". */
    struct nodes *waiting = nodes_new(graph->count, false);
    paths_longest(paths, through, targets);
    FOR_NODES (node, through)
        nodes_put(waiting, node,
                  paths->distance[node] != PATHS_NONE && paths->distance[node] >= MIN(tocks, PATHS_ANY_TIME));
    return waiting;
}
