#include "refine/crowd/contents.h"

static void disband(struct crowd *crowd)
{
    for (uint32_t slot = 0; crowd->roster != NULL && slot < crowd->roster->slot_count; slot++) {
        hub_free(crowd->hubs[slot]);
        lockstep_free(crowd->locksteps[slot]);
    }
    g_clear_pointer(&crowd->hubs, g_free);
    g_clear_pointer(&crowd->locksteps, g_free);
    g_clear_pointer(&crowd->presumptions, g_free);
    g_clear_pointer(&crowd->roster, roster_free);
}

static bool assemble(struct crowd *crowd)
{
    disband(crowd);
    const struct roster *roster = crowd->roster = roster_new(&crowd->plan, crowd->counted);
    crowd->hubs = g_new0(struct hub *, roster->slot_count);
    crowd->locksteps = g_new0(struct lockstep *, roster->slot_count);
    crowd->presumptions = g_new(unsigned, roster->slot_count);
    bool ok = true;
    for (uint32_t slot = 0; ok && slot < roster->slot_count; slot++) {
        crowd->presumptions[slot] = PRESUME_ALL;
        if (roster->slots[slot].hub != CROWD_NONE)
            ok = (crowd->hubs[slot] = hub_new(&crowd->plan, roster, slot, crowd->budget)) != NULL;
        else if (roster->slots[slot].queue == NULL)
            crowd->locksteps[slot] = lockstep_new(roster, slot, crowd->counted, crowd->budget);
    }
    if (!ok || !budget_is_open(crowd->budget))
        disband(crowd);
    return crowd->roster != NULL;
}

struct crowd *crowd_new(const struct crowd_plan *plan, struct budget *budget)
{
    struct crowd *crowd = g_new(struct crowd, 1);
    *crowd =
        (struct crowd){*plan, budget_share(budget, 0, 0), .counted = g_new0(bool, plan->replica_count + 1)};
    uint32_t elements = plan->topology->elements->len;
    crowd->plan.replica_of = g_memdup2(plan->replica_of, elements * sizeof *plan->replica_of);
    for (uint32_t i = 0; i < elements; i++)
        if (plan->replica_of[i] != CROWD_NONE)
            crowd->counted[plan->replica_of[i]] = true;
    if (!assemble(crowd))
        g_clear_pointer(&crowd, crowd_free);
    return crowd;
}

void crowd_free(struct crowd *crowd)
{
    if (crowd == NULL)
        return;
    disband(crowd);
    budget_free(crowd->budget);
    g_free((void *)crowd->plan.replica_of);
    g_free(crowd->counted);
    g_free(crowd);
}

bool crowd_is_spent(const struct crowd *crowd)
{
    return crowd->roster == NULL;
}

uint32_t crowd_size(const struct crowd *crowd)
{
    return crowd->roster != NULL ? crowd->roster->size : 0;
}

uint32_t crowd_replica_of(const struct crowd *crowd, event_id event)
{
    uint32_t place = crowd->roster != NULL ? roster_place(crowd->roster, event) : CROWD_NONE;
    return place != CROWD_NONE ? crowd->roster->replicas[place] : CROWD_NONE;
}

uint32_t crowd_action_of(const struct crowd *crowd, event_id event)
{
    return crowd->roster != NULL ? roster_action(crowd->roster, event) : CROWD_NONE;
}

void crowd_find_singled_out(const struct crowd *crowd, const struct event_set *events, bool *flags)
{
    const struct roster *roster = crowd->roster;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; roster != NULL && i < events->count; i++) {
        uint32_t number = roster_action(roster, events->items[i]), count = 0;
        if (roster_place(roster, events->items[i]) == CROWD_NONE ||
            !g_hash_table_add(met, GUINT_TO_POINTER(number)))
            continue;
        const event_id *alike = roster->actions[number].events;
        for (uint32_t place = 0; place < roster->size; place++)
            count += event_set_has(events, alike[place]);
        for (uint32_t place = 0; place < roster->size; place++)
            flags[roster->replicas[place]] |=
                event_set_has(events, alike[place]) != (2 * count > roster->size);
    }
}

/* The steps among which a cycle is looked for. */
enum cycle_steps { CHOSEN_STEPS, STEPS_BUT_TOCK, STEPS_BUT_EVENTS };

static bool is_among(const struct crowd_graph *graph, uint32_t source, uint32_t step, enum cycle_steps steps)
{
    uint32_t action = graph->steps[step].action;
    return steps == CHOSEN_STEPS     ? (graph->nodes[source].flags & STATE_REDUCED) != 0
           : steps == STEPS_BUT_TOCK ? action != ACTION_TOCK
                                     : action == ACTION_TOCK || action == ACTION_TAU;
}

/* Takes away states that no such step leads to, until none is left. False also once the budget has ended. */
static bool has_no_cycle(const struct crowd_graph *graph, enum cycle_steps steps)
{
    uint32_t count = graph->expanded, freed = 0;
    uint32_t *entries = budget_allocate(graph->budget, 2 * (size_t)count, sizeof *entries);
    if (entries == NULL)
        return false;
    uint32_t *order = entries + count;
    for (uint32_t state = 0; state < count; state++)
        for (uint32_t i = graph->nodes[state].first_step; i < graph->nodes[state + 1].first_step; i++)
            entries[graph->steps[i].target] += is_among(graph, state, i, steps);
    for (uint32_t state = 0; state < count; state++)
        if (entries[state] == 0)
            order[freed++] = state;
    for (uint32_t next = 0; next < freed; next++)
        for (uint32_t i = graph->nodes[order[next]].first_step; i < graph->nodes[order[next] + 1].first_step;
             i++)
            if (is_among(graph, order[next], i, steps) && --entries[graph->steps[i].target] == 0)
                order[freed++] = graph->steps[i].target;
    budget_release(entries);
    return freed == count;
}

static struct crowd_graph *graph_new(struct crowd *crowd, const struct crowd_watch *watch)
{
    const struct roster *roster = crowd->roster != NULL ? crowd->roster : &(const struct roster){0};
    struct crowd_graph *graph = g_new(struct crowd_graph, 1);
    *graph = (struct crowd_graph){crowd, *watch, budget_share(crowd->budget, 0, 0),
                                  .roles_at = roster->slot_count - roster->centre_count};
    graph->tallies_at = graph->roles_at + roster->hub_count;
    graph->observer_at = graph->tallies_at + roster->tally_count;
    graph->states = numbering_new(0, graph->budget);
    graph->locals = numbering_new((graph->observer_at + 1) * sizeof(uint32_t), graph->budget);
    graph->contents = contents_new(graph->budget);
    return graph;
}

static bool has_lost_replica(const struct crowd *crowd)
{
    for (uint32_t place = 0; place < crowd->roster->size; place++)
        if (!crowd->counted[crowd->roster->replicas[place]])
            return true;
    return false;
}

struct crowd_graph *crowd_explore(struct crowd *crowd, const struct crowd_watch *watch, size_t state_limit)
{
    for (;;) {
        struct crowd_graph *graph = graph_new(crowd, watch);
        if (crowd->roster == NULL) {
            graph->outcome = budget_is_open(crowd->budget) ? GRAPH_TOO_LARGE : GRAPH_FAILED;
            return graph;
        }
        graph_search(graph, state_limit);
        /* Steps that are chosen round a cycle would put off the others for ever. */
        bool ignores = graph->outcome == GRAPH_COMPLETE && !has_no_cycle(graph, CHOSEN_STEPS);
        if (ignores)
            graph->outcome = GRAPH_FAILED;
        struct shortfall shortfall = graph->shortfall;
        if (!budget_is_open(graph->budget) ||
            !(ignores || graph->misled || shortfall.hub != NULL || has_lost_replica(crowd)))
            return graph;
        crowd_graph_free(graph);
        crowd->in_every_order |= ignores;
        if (shortfall.hub != NULL && !hub_grow(shortfall.hub, shortfall.state, shortfall.action)) {
            disband(crowd);
        } else if (has_lost_replica(crowd)) {
            assemble(crowd);
            /* What was a watch of each replica would now be one of the subject alone. */
            if (watch->subject != CROWD_NONE)
                return graph_new(crowd, watch);
        }
    }
}

void crowd_graph_free(struct crowd_graph *graph)
{
    if (graph == NULL)
        return;
    numbering_free(graph->states);
    numbering_free(graph->locals);
    numbering_free(graph->contents);
    budget_release(graph->nodes);
    budget_release(graph->steps);
    lts_free(graph->lts);
    budget_free(graph->budget);
    g_free(graph);
}

enum graph_outcome crowd_outcome(const struct crowd_graph *graph)
{
    return graph->outcome;
}

struct progress crowd_reached(const struct crowd_graph *graph)
{
    return (struct progress){.states = numbering_count(graph->states), .transitions = graph->step_count};
}

bool crowd_stopped_at_fault(const struct crowd_graph *graph)
{
    return graph->at_fault;
}

GArray *crowd_stop_path(const struct crowd_graph *graph)
{
    g_assert(graph->outcome == GRAPH_STOPPED);
    uint32_t length = 1;
    for (uint32_t state = graph->expanded; state != 0; state = graph->nodes[state].parent)
        length++;
    GArray *path = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(struct lts_edge)), length);
    const struct crowd_step *step = &graph->steps[graph->step_count - 1];
    for (uint32_t state = graph->expanded; length-- > 0; state = graph->nodes[state].parent) {
        g_array_index(path, struct lts_edge, length) =
            (struct lts_edge){graph_event(graph, step), step->target};
        step = &graph->steps[graph->nodes[graph->nodes[state].parent].first_step];
        while (state != 0 && step->target != state)
            step++;
    }
    return path;
}

struct event_set *crowd_events(const struct crowd_graph *graph)
{
    const struct roster *roster = graph->crowd->roster;
    g_autofree bool *occurs = g_new0(bool, roster->action_count);
    for (uint32_t i = 0; i < graph->step_count; i++)
        occurs[graph->steps[i].action] = true;
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (uint32_t i = FIRST_DECLARED_ACTION; i < roster->action_count; i++)
        if (occurs[i])
            g_array_append_vals(events, roster->actions[i].events,
                                roster->actions[i].reach == REACH_ONE ? roster->size : 1);
    return event_set_new((const event_id *)events->data, events->len);
}

bool crowd_goes_on(const struct crowd_graph *graph, bool events)
{
    const struct crowd *crowd = graph->crowd;
    for (uint32_t slot = 0; slot < crowd->roster->centre_count; slot++)
        if (crowd->hubs[slot] != NULL && !hub_is_impartial(crowd->hubs[slot]))
            return false;
    for (uint32_t state = 0; state < graph->expanded; state++)
        if ((graph->nodes[state].flags & STATE_MOVES) == 0)
            return false;
    return has_no_cycle(graph, STEPS_BUT_TOCK) && (!events || has_no_cycle(graph, STEPS_BUT_EVENTS));
}

const struct lts *crowd_lts(struct crowd_graph *graph)
{
    if (graph->lts != NULL)
        return graph->lts;
    struct lts_builder builder = {.budget = graph->budget};
    for (uint32_t state = 0; state < graph->expanded; state++)
        for (uint32_t i = graph->nodes[state].first_step; i < graph->nodes[state + 1].first_step; i++)
            lts_builder_add(&builder, state, graph_event(graph, &graph->steps[i]), graph->steps[i].target);
    return graph->lts = lts_builder_finish(&builder, graph->expanded);
}
