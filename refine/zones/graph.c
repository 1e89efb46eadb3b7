#include "refine/zones/graph.h"

#include "cspt/base/numbering.h"

#define LARGEST_ENTRY (4 * LARGEST_CONSTANT)

struct zone_graph *zone_graph_new(struct timed_automaton *automaton, struct zone_rules rules)
{
    struct zone_graph *graph = g_new(struct zone_graph, 1);
    memset(graph, 0, offsetof(struct zone_graph, scratch));
    graph->automaton = automaton;
    graph->rules = rules;
    graph->earlier_work = automaton->subset_work;
    graph->budget = automaton->budget;
    graph->buckets = numbering_new(2 * sizeof(uint64_t), graph->budget);
    return graph;
}

void zone_graph_free(struct zone_graph *graph)
{
    if (graph == NULL)
        return;
    arena_clear(&graph->arena);
    budget_release(graph->places);
    budget_release(graph->place_of);
    budget_release(graph->nodes);
    budget_release(graph->occurs);
    numbering_free(graph->buckets);
    budget_release(graph->bucket_lists);
    g_free(graph);
}

void *zone_graph_allocate(struct zone_graph *graph, size_t bytes)
{
    void *block = arena_allocate(&graph->arena, graph->budget, bytes);
    if (block == NULL)
        timed_give_up(graph->automaton, NULL);
    return block;
}

struct zone_node *zone_graph_add(struct zone_graph *graph, const struct zone_node *origin,
                                 const int64_t *zone)
{
    size_t size = origin->place->size;
    bool overflows = false;
    for (size_t i = 0; i < size * size; i++)
        overflows |= zone[i] < -LARGEST_ENTRY || (zone[i] > LARGEST_ENTRY && zone[i] != NO_BOUND);
    if (overflows)
        timed_give_up(graph->automaton, "a clock has run for 2^58 units");
    struct zone_node *node = zone_graph_allocate(graph, sizeof *node + zone_bytes(size));
    *node = *origin;
    zone_copy(node->zone, zone, size);
    timed_reserve(graph->automaton, &graph->nodes, graph->node_count + 1, sizeof *graph->nodes);
    graph->reached.states++;
    graph->entries += size * size;
    return graph->nodes[graph->node_count++] = node;
}

void zone_graph_retire(struct zone_graph *graph, struct zone_node *node)
{
    node->covered = true;
    graph->reached.states--;
}
