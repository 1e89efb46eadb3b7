#include "refine/zones/trap.h"

#include "refine/zones/walk.h"

enum { LONGEST_DIVERGENCE = 5000 };

static bool is_progress(const struct zone_graph *graph, struct progress_goal goal, event_id event)
{
    const struct event_set *withheld = graph->rules.withheld;
    if (event <= EVENT_TOCK || goal.tock || (withheld != NULL && event_set_has(withheld, event)))
        return event == EVENT_TICK;
    return goal.events == NULL || event_set_has(goal.events, event);
}

/* The states of the place that make progress at once. */
static struct zone_list *progress_at(struct zone_space *space, const struct place *place,
                                     struct progress_goal goal)
{
    const struct location *location = place->location;
    struct zone_list *list = NULL;
    int64_t *zone = space->graph->scratch[0];
    bool always = location == space->graph->automaton->terminated;
    for (size_t i = 0; i < location->edge_count && !always; i++)
        always =
            location->edges[i].guard->count == 0 && is_progress(space->graph, goal, location->edges[i].event);
    if (always)
        return space->all[place->number];
    for (size_t i = 0; goal.tock && i < place->delay_count; i++)
        if (zone_before_tock(zone, place, i, NULL))
            zone_list_add(space, &list, zone, place->size);
    for (size_t i = 0; i < location->edge_count; i++)
        if (is_progress(space->graph, goal, location->edges[i].event) &&
            zone_before_edge(zone, (struct entering){place, &location->edges[i]}, NULL))
            zone_list_include(space, &list, zone, place->size);
    return list;
}

zone_set zone_traps(struct zone_space *space, struct progress_goal goal)
{
    const struct zone_graph *graph = space->graph;
    zone_set progress = zone_set_new(space);
    for (size_t i = 0; i < graph->place_count; i++)
        progress[i] = progress_at(space, graph->places[i], goal);
    for (size_t i = graph->expanded_count; i < graph->node_count; i++) {
        const struct zone_node *node = graph->nodes[i];
        size_t number = node->place->number;
        if (!node->covered && progress[number] != space->all[number])
            zone_list_add(space, &progress[number], node->zone, node->place->size);
    }
    return zone_reach(space, (struct zone_paths){space->all, progress, .no_tock = goal.tock}).left;
}

struct diverging {
    zone_set states;
    const struct event_set *tau;
};

static void take_tau(struct zone_walk *walk, void *context)
{
    const struct diverging *diverging = context;
    zone_walk_step_into(walk, diverging->tau, diverging->states);
}

void zone_judge_divergence(struct zone_space *space, G_GNUC_UNUSED const void *unused,
                           struct check_result *result)
{
    struct event_set *tau = zone_graph_allocate(space->graph, sizeof *tau + sizeof *tau->items);
    tau->items[tau->count++] = EVENT_TAU;
    zone_set diverging = space->all;
    for (zone_set before = NULL; before == NULL || !zone_set_includes(space, diverging, before);) {
        before = diverging;
        diverging = zone_set_and(space, before, zone_set_before_events(space, before, tau));
    }
    struct zone_reach reach = zone_reach(space, (struct zone_paths){space->all, .goal = diverging});
    struct zone_walk walk = zone_walk_start(space->graph, NULL);
    if (!zone_walk_is_in(&walk, zone_reach_states(space, reach))) {
        result->verdict = VERDICT_PASS;
        return;
    }
    walk.run = result->counterexample = counterexample_new(COUNTEREXAMPLE_DIVERGENCE);
    zone_walk_follow(&walk, space, reach);
    if (!zone_walk_loop(&walk, take_tau, &(struct diverging){diverging, tau}, LONGEST_DIVERGENCE))
        timed_give_up(space->graph->automaton, "a loop of internal steps is too long to show");
    result->verdict = VERDICT_FAIL;
}
