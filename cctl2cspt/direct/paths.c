/* Bounds are decided by distances, in time linear in the graph, as in Laroussinie, Markey and Schnoebelen,
 * "Efficient timed model checking for discrete-time systems", TCS 353, 2006. Only a window that opens late
 * and also closes needs a pass for each tock, and those stop as soon as they repeat. Components are Tarjan's.
 */
#include "cctl2cspt/direct/paths.h"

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
                             enum edge_filter filter, uint32_t tocks)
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

struct frame {
    uint32_t node, edge, low;
};

/* While a node is on the stack, its `component` is its height there. Everything else there is larger. */
#define FINISHED 0x80000000U
#define UNVISITED (PATHS_NONE - 1)

struct tarjan {
    struct paths *paths;
    struct frame *frames;
    uint32_t *stack;
    uint32_t depth, height, finished;
};

static void enter(struct tarjan *search, uint32_t node)
{
    search->paths->component[node] = search->height;
    search->frames[search->depth++] =
        (struct frame){node, search->paths->graph->ranges[node].first, search->height};
    search->stack[search->height++] = node;
}

static void leave(struct tarjan *search)
{
    struct paths *paths = search->paths;
    struct frame frame = search->frames[--search->depth];
    if (frame.low < paths->component[frame.node]) {
        search->frames[search->depth - 1].low = MIN(search->frames[search->depth - 1].low, frame.low);
        return;
    }
    for (uint32_t name = search->finished; search->height > frame.low;) {
        uint32_t member = search->stack[--search->height];
        paths->component[member] = FINISHED | name;
        paths->order[search->finished++] = member;
    }
}

static void search_from(struct tarjan *search, uint32_t root, enum edge_filter filter)
{
    const struct graph *graph = search->paths->graph;
    const uint32_t *component = search->paths->component;
    for (enter(search, root); search->depth > 0;) {
        struct frame *frame = &search->frames[search->depth - 1];
        uint32_t end = graph->ranges[frame->node].end, next = NO_NODE;
        while (frame->edge < end && next == NO_NODE) {
            struct lts_edge edge = graph->edges[frame->edge++];
            if (!edge_passes(filter, edge.event))
                continue;
            if (component[edge.target] == UNVISITED)
                next = edge.target;
            frame->low = MIN(frame->low, component[edge.target]);
        }
        if (next != NO_NODE)
            enter(search, next);
        else
            leave(search);
    }
}

/* Most nodes lead only to finished ones. They need no search, nor a branch for each edge. */
static bool finish_alone(struct tarjan *search, uint32_t node)
{
    struct paths *paths = search->paths;
    bool waits = false;
    FOR_LEAVING (edge, paths->graph, node)
        waits |= paths->component[edge->target] == UNVISITED;
    if (!waits) {
        paths->component[node] = FINISHED | search->finished;
        paths->order[search->finished++] = node;
    }
    return !waits;
}

static void visit(struct tarjan *search, uint32_t node, enum edge_filter filter)
{
    if (search->paths->component[node] == UNVISITED && !finish_alone(search, node))
        search_from(search, node, filter);
}

uint32_t paths_components(struct paths *paths, const struct nodes *within, enum edge_filter filter)
{
    uint32_t count = paths->graph->count;
    struct tarjan search = {.paths = paths, .frames = (struct frame *)paths->spare, .stack = paths->distance};
    for (uint32_t node = 0; node < count; node++)
        paths->component[node] = within == NULL || nodes_has(within, node) ? UNVISITED : PATHS_NONE;
    /* Most edges lead forwards in breadth-first order, so from its back there is little to search. */
    for (uint32_t i = paths->graph->queued; i-- > 0;)
        visit(&search, paths->graph->queue[i], filter);
    for (uint32_t node = 0; node < count; node++)
        visit(&search, node, filter);
    for (uint32_t node = 0; node < count; node++)
        if (paths->component[node] != PATHS_NONE)
            paths->component[node] &= ~FINISHED;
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
                                    const struct nodes *targets, uint32_t tocks)
{
    struct graph *graph = paths->graph;
    struct queue layer = {paths->spare, 0, nodes_new(graph->count, false)};
    struct queue later = {paths->spare + graph->count, 0, nodes_new(graph->count, false)};
    FOR_NODES (node, targets)
        enqueue(&layer, node);
    g_autofree struct nodes *saved = NULL;
    size_t saved_count = 0;
    bool growing = false;
    for (uint32_t time = 1, saved_time = 0; time <= tocks && !growing && budget_is_open(graph->budget);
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
                            uint32_t tocks)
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
        nodes_put(waiting, node, paths->distance[node] != PATHS_NONE && paths->distance[node] >= tocks);
    return waiting;
}
