#include "cctl2cspt/direct/trail.h"

void trail_init(struct trail *trail, struct paths *paths)
{
    *trail = (struct trail){paths, g_array_new(false, false, sizeof(struct lts_edge)), COUNTEREXAMPLE_NO_LOOP,
                            0, 0};
}

void trail_clear(struct trail *trail)
{
    g_array_unref(trail->edges);
}

uint32_t trail_node(const struct trail *trail, size_t edges)
{
    return edges == 0 ? 0 : g_array_index(trail->edges, struct lts_edge, edges - 1).target;
}

uint32_t trail_end(const struct trail *trail)
{
    return trail_node(trail, trail->edges->len);
}

void trail_take(struct trail *trail, struct lts_edge edge)
{
    g_array_append_val(trail->edges, edge);
    trail->time += edge.event == EVENT_TOCK;
    trail->events += edge.event > EVENT_TOCK && edge.event < EDGE_SETTLE;
}

void trail_settle(struct trail *trail)
{
    const struct graph *graph = trail->paths->graph;
    if (graph_is_event(graph, trail_end(trail)))
        trail_take(trail, (struct lts_edge){EDGE_SETTLE, graph_settle(graph, trail_end(trail))});
}

/* Takes `backwards`, a list of edges, from its end. */
static void take_all(struct trail *trail, const GArray *backwards)
{
    for (guint i = backwards->len; i-- > 0;)
        trail_take(trail, g_array_index(backwards, struct lts_edge, i));
}

/* A forward search. `arrivals` holds for each node found the edge back to where it was found from. */
struct search {
    const struct graph *graph;
    const struct nodes *through, *targets;
    struct nodes *found;
    struct lts_edge *arrivals;
    uint32_t *queue;
    size_t count;
};

static bool may_leave(const struct search *search, uint32_t node)
{
    return search->through == NULL || nodes_has(search->through, node);
}

static void arrive(struct search *search, uint32_t source, struct lts_edge edge)
{
    if (nodes_has(search->found, edge.target))
        return;
    nodes_put(search->found, edge.target, true);
    search->arrivals[edge.target] = (struct lts_edge){edge.event, source};
    search->queue[search->count++] = edge.target;
    /* Leaving an event's position is no step, so it must not make a path look longer. */
    if (graph_is_event(search->graph, edge.target) && may_leave(search, edge.target))
        arrive(search, edge.target, (struct lts_edge){EDGE_SETTLE, graph_settle(search->graph, edge.target)});
}

static uint32_t search_forwards(struct search *search, enum edge_filter filter, bool soonest)
{
    size_t layer = 0;
    for (size_t i = 0; i < search->count; i++) {
        uint32_t node = search->queue[i];
        if (nodes_has(search->targets, node))
            return node;
        if (may_leave(search, node))
            FOR_LEAVING (edge, search->graph, node)
                if (edge_passes(filter, edge->event) && !(soonest && edge->event == EVENT_TOCK))
                    arrive(search, node, *edge);
        if (i + 1 < search->count || !soonest || filter != EDGES_ALL)
            continue;
        for (; layer <= i; layer++)
            FOR_LEAVING (edge, search->graph, search->queue[layer])
                if (edge->event == EVENT_TOCK && may_leave(search, search->queue[layer]))
                    arrive(search, search->queue[layer], *edge);
    }
    return NO_NODE;
}

bool trail_reach(struct trail *trail, const struct nodes *through, const struct nodes *targets,
                 enum edge_filter filter, bool soonest)
{
    const struct graph *graph = trail->paths->graph;
    uint32_t start = trail_end(trail), *spare = trail->paths->spare;
    g_autofree struct nodes *found = nodes_new(graph->count, false);
    struct search search = {graph, through, targets, found, (struct lts_edge *)(spare + graph->count),
                            spare, 0};
    arrive(&search, start, (struct lts_edge){EVENT_TAU, start});
    uint32_t node = search_forwards(&search, filter, soonest);
    if (node == NO_NODE)
        return false;
    g_autoptr(GArray) backwards = g_array_new(false, false, sizeof(struct lts_edge));
    for (; node != start; node = search.arrivals[node].target)
        g_array_append_val(backwards, ((struct lts_edge){search.arrivals[node].event, node}));
    take_all(trail, backwards);
    return true;
}

/* The search for a path of an exact duration visits pairs of a node and a time. */
struct visit {
    struct lts_edge edge; /* that led here */
    uint32_t earlier;     /* the visit that it left */
    uint32_t next;        /* the visit after it in its time's queue, or 0 */
};

struct wait {
    const struct paths *paths;
    struct numbering *pairs;
    struct visit *visits;
    struct edge_range *queues; /* for each time, its first and last waiting visits, plus 1 */
};

static bool add_visit(struct wait *wait, struct visit visit, uint32_t time)
{
    uint32_t pair[] = {visit.edge.target, time}, known = numbering_count(wait->pairs);
    if (!budget_reserve(wait->paths->graph->budget, &wait->visits, known + 1, sizeof *wait->visits))
        return false;
    uint32_t number = numbering_add(wait->pairs, pair, sizeof pair);
    if (number != known)
        return number != NUMBERING_NONE;
    struct edge_range *queue = &wait->queues[time];
    wait->visits[number] = visit;
    *(queue->first == 0 ? &queue->first : &wait->visits[queue->end - 1].next) = number + 1;
    queue->end = number + 1;
    return true;
}

/* Depth first in time and breadth first within an instant. Returns the last visit, or NO_NODE. */
static uint32_t search_wait(struct wait *wait, const struct nodes *through, const struct nodes *targets,
                            uint32_t tocks)
{
    const struct graph *graph = wait->paths->graph;
    for (uint32_t time = 0; wait->queues[tocks].first == 0;) {
        time += wait->queues[time + 1].first != 0;
        while (time > 0 && wait->queues[time].first == 0)
            time--;
        if (wait->queues[time].first == 0 || !budget_is_open(graph->budget))
            return NO_NODE;
        uint32_t current = wait->queues[time].first - 1;
        wait->queues[time].first = wait->visits[current].next;
        FOR_LEAVING (edge, graph, wait->visits[current].edge.target) {
            uint32_t then = time + (edge->event == EVENT_TOCK), longest = wait->paths->distance[edge->target];
            bool useful = then == tocks ? nodes_has(targets, edge->target)
                                        : nodes_has(through, edge->target) && longest != PATHS_NONE &&
                                              longest >= tocks - then;
            if (useful && !add_visit(wait, (struct visit){*edge, current, 0}, then))
                return NO_NODE;
        }
    }
    return wait->queues[tocks].first - 1;
}

bool trail_wait(struct trail *trail, const struct nodes *through, const struct nodes *targets, uint64_t tocks)
{
    if (tocks > TRAIL_LONGEST_WAIT)
        return false;
    paths_longest(trail->paths, through, targets);
    g_autofree struct edge_range *queues = g_new0(struct edge_range, tocks + 1);
    struct wait wait = {trail->paths, numbering_new(2 * sizeof(uint32_t), trail->paths->graph->budget), NULL,
                        queues};
    uint32_t last = add_visit(&wait, (struct visit){.edge.target = trail_end(trail)}, 0)
                        ? search_wait(&wait, through, targets, tocks)
                        : NO_NODE;
    g_autoptr(GArray) backwards = g_array_new(false, false, sizeof(struct lts_edge));
    for (uint32_t visit = last; visit != NO_NODE && visit != 0; visit = wait.visits[visit].earlier)
        g_array_append_val(backwards, wait.visits[visit].edge);
    take_all(trail, backwards);
    numbering_free(wait.pairs);
    budget_release(wait.visits);
    return last != NO_NODE;
}

/* An edge from `node` that stays in its component and makes a cycle of that kind, or NULL. */
static const struct lts_edge *closing_edge(const struct paths *paths, uint32_t node, enum cycle_kind kind)
{
    FOR_LEAVING (edge, paths->graph, node)
        if (paths->component[edge->target] == paths->component[node] && edge_makes_cycle(kind, edge->event))
            return edge;
    return NULL;
}

bool trail_loop(struct trail *trail, const struct nodes *within, enum cycle_kind kind, bool soonest)
{
    const struct paths *paths = trail->paths;
    g_autofree struct nodes *cycles = paths_cycles(trail->paths, within, kind);
    if (!trail_reach(trail, within, cycles, EDGES_ALL, soonest))
        return false;
    trail_settle(trail);
    uint32_t start = trail_end(trail), count = paths->graph->count;
    g_autofree struct nodes *members = nodes_new(count, false), *turns = nodes_new(count, false),
                            *home = nodes_new(count, false);
    FOR_NODES (node, cycles) {
        nodes_put(members, node, paths->component[node] == paths->component[start]);
        nodes_put(turns, node, nodes_has(members, node) && closing_edge(paths, node, kind) != NULL);
    }
    nodes_put(home, start, true);
    trail->loop_start = trail->edges->len;
    enum edge_filter filter = kind == CYCLE_INSTANT ? EDGES_INSTANT : EDGES_ALL;
    trail_reach(trail, members, turns, filter, false);
    trail_take(trail, *closing_edge(paths, trail_end(trail), kind));
    return trail_reach(trail, members, home, filter, false);
}

bool trail_has_stopped(const struct trail *trail)
{
    const struct graph *graph = trail->paths->graph;
    uint32_t node = trail_end(trail);
    return graph_has_terminated(graph, node) ||
           (!graph_is_open(graph, node) && graph->edges[graph->ranges[node].first].event == EDGE_STAY);
}

/* The steps of the machine in a trail. */
struct machine_path {
    GArray *states, *events;
    GArray *steps; /* of size_t: how many of them lie within each number of edges */
};

static void add_state(struct machine_path *path, const struct graph *graph, uint32_t node)
{
    guint used = path->states->len;
    g_array_set_size(path->states, used + graph->machine->words);
    graph_state(graph, node, &g_array_index(path->states, uint64_t, used));
}

static void collect_path(const struct trail *trail, struct machine_path *path)
{
    const struct graph *graph = trail->paths->graph;
    add_state(path, graph, 0);
    g_array_append_val(path->steps, (size_t){0});
    for (guint i = 0; i < trail->edges->len; i++) {
        struct lts_edge edge = g_array_index(trail->edges, struct lts_edge, i);
        if (edge.event < EDGE_SETTLE && !graph_has_terminated(graph, trail_node(trail, i))) {
            g_array_append_val(path->events, edge.event);
            add_state(path, graph, edge.target);
        }
        g_array_append_val(path->steps, (size_t){path->events->len});
    }
}

static void place_findings(GArray *findings, const GArray *steps, const size_t *index_in_run,
                           const GArray *run)
{
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = &g_array_index(findings, struct finding, i);
        finding->steps = index_in_run[g_array_index(steps, size_t, finding->steps)];
        while (finding->at_event && finding->steps > 1 &&
               g_array_index(run, struct run_step, finding->steps - 1).event == EVENT_TAU)
            finding->steps--;
    }
}

struct counterexample *trail_run(const struct trail *trail, GArray *findings)
{
    g_autoptr(GArray) states = g_array_sized_new(false, false, sizeof(uint64_t), 1);
    g_autoptr(GArray) events = g_array_sized_new(false, false, sizeof(event_id), 1);
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(size_t));
    collect_path(trail, &(struct machine_path){states, events, steps});
    size_t length = events->len, *index_in_run = g_new0(size_t, length + 1);
    size_t loop_start = trail->loop_start == COUNTEREXAMPLE_NO_LOOP
                            ? length
                            : g_array_index(steps, size_t, trail->loop_start);
    struct counterexample *run = counterexample_new(COUNTEREXAMPLE_RUN);
    if (machine_explain_lasso(trail->paths->graph->machine, (const uint64_t *)states->data,
                              (const event_id *)events->data, length, loop_start, run->run, index_in_run)) {
        run->loop_start = loop_start < length ? index_in_run[loop_start] : COUNTEREXAMPLE_NO_LOOP;
        place_findings(findings, steps, index_in_run, run->run);
    } else {
        g_clear_pointer(&run, counterexample_free);
    }
    g_free(index_in_run);
    return run;
}
