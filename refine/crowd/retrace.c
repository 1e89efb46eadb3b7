/* From a path in a crowd's graph back to real replicas. Each step is given to a replica that is in the right
 * local state and that the real elements accept. A wrong choice may show only later, so a few are tried. */
#include <string.h>

#include "refine/crowd/graph.h"

enum { MOST_TRIES = 8 };

struct retracing {
    const struct crowd_graph *graph;
    const struct crowd *crowd;
    const struct roster *roster;
    struct walk *walk;
    GRand *random; /* NULL at the first try, which takes the first choice each time */
    GArray *moves;
    uint32_t *tallies; /* by replica, as in its local state */
    uint32_t suspect;
    bool keeps_roles;
};

static uint32_t first_choice(const struct retracing *retracing, uint32_t count)
{
    return retracing->random != NULL && count > 1 ? g_rand_int_range(retracing->random, 0, (int)count) : 0;
}

static uint32_t element_at(const struct retracing *retracing, uint32_t slot, uint32_t place)
{
    return retracing->roster->slots[slot].elements[slot < retracing->roster->centre_count ? 0 : place]->index;
}

/* Whether a real state of a slot's element is one that `wanted` stands for. */
static bool matches(const struct retracing *retracing, uint32_t slot, uint32_t place, uint32_t real,
                    uint32_t wanted)
{
    const struct crowd *crowd = retracing->crowd;
    if (crowd->hubs[slot] != NULL)
        return hub_class(crowd->hubs[slot], real) == wanted;
    return crowd->locksteps[slot] == NULL ||
           lockstep_state_of(crowd->locksteps[slot], wanted,
                             slot < retracing->roster->centre_count ? 0 : place) == real;
}

static uint32_t *tallies_of(const struct retracing *retracing, uint32_t place)
{
    return retracing->tallies + (size_t)place * retracing->roster->tally_count;
}

static bool is_in_local_state(const struct retracing *retracing, uint32_t place, uint32_t local)
{
    const struct roster *roster = retracing->roster;
    const uint32_t *words = graph_local(retracing->graph, local);
    for (uint32_t slot = 0; slot < roster->slot_count; slot++) {
        uint32_t real = retracing->walk->states[element_at(retracing, slot, place)];
        const struct hub *hub = retracing->crowd->hubs[slot];
        if (hub != NULL && retracing->keeps_roles &&
            hub_role(hub, real, place) != words[retracing->graph->roles_at + roster->slots[slot].hub])
            return false;
        if (slot >= roster->centre_count &&
            !matches(retracing, slot, place, real, words[slot - roster->centre_count]))
            return false;
    }
    return memcmp(tallies_of(retracing, place), words + retracing->graph->tallies_at,
                  roster->tally_count * sizeof *words) == 0;
}

/* Adds the move of one element to those of the step in hand, and returns its event; or EVENT_TICK if it has
 * none. `wanted` may be CROWD_NONE, for any state. */
static event_id add_move(struct retracing *retracing, uint32_t slot, uint32_t place, event_id event,
                         uint32_t wanted)
{
    uint32_t element = element_at(retracing, slot, place);
    struct edges edges = walk_edges(retracing->walk, element);
    edges = event == EVENT_OTHER ? edges : edges_with(edges, event);
    for (uint32_t i = 0, first = first_choice(retracing, edges.count); i < edges.count; i++) {
        const struct lts_edge *edge = &edges.items[(first + i) % edges.count];
        if (event == EVENT_OTHER &&
            (sharing_holders(&retracing->walk->topology->sharing, edge->event).count != 1 ||
             event_set_has(retracing->crowd->plan.noted, edge->event)))
            continue;
        struct walk_move move = {element, automaton_target(retracing->walk->automata[element], edge)};
        if (move.target != EXPANSION_FAILED &&
            (wanted == CROWD_NONE || matches(retracing, slot, place, move.target, wanted))) {
            g_array_append_val(retracing->moves, move);
            return edge->event;
        }
    }
    return EVENT_TICK;
}

static void make_step(struct retracing *retracing, event_id event)
{
    walk_add_step(retracing->walk, event, (const struct walk_move *)retracing->moves->data,
                  retracing->moves->len);
    g_array_set_size(retracing->moves, 0);
}

/* A real queue may take silent steps after a message, and reports by a step of its own that it is full. */
static void settle_queue(struct retracing *retracing, uint32_t slot, uint32_t place)
{
    while (add_move(retracing, slot, place, EVENT_TAU, CROWD_NONE) == EVENT_TAU)
        make_step(retracing, EVENT_TAU);
    struct edges edges = walk_edges(retracing->walk, element_at(retracing, slot, place));
    if (edges.count == 1 && event_set_has(retracing->crowd->plan.faults, edges.items[0].event))
        make_step(retracing, add_move(retracing, slot, place, edges.items[0].event, CROWD_NONE));
}

static bool take_step_with(struct retracing *retracing, const struct crowd_step *step, uint32_t place)
{
    const struct roster *roster = retracing->roster;
    const struct action *action = &roster->actions[step->action];
    const uint32_t *centre = numbering_key(retracing->graph->states, step->target, NULL);
    const uint32_t *holders = step->action < ACTION_TOCK ? &step->slot : action->holders;
    event_id event = action_event(action, place);
    g_array_set_size(retracing->moves, 0);
    for (uint32_t i = 0; event != EVENT_TICK && i < MAX(1, action->holder_count); i++) {
        uint32_t slot = holders[i];
        if (slot < roster->centre_count)
            event = add_move(retracing, slot, 0, event, centre[slot]);
        else if (step->after != CROWD_NONE)
            event = add_move(retracing, slot, place, event,
                             graph_local(retracing->graph, step->after)[slot - roster->centre_count]);
        else
            for (uint32_t each = 0; event != EVENT_TICK && each < roster->size; each++)
                event = add_move(retracing, slot, each, event, CROWD_NONE);
    }
    if (event == EVENT_TICK || (action->queue != CROWD_NONE &&
                                add_move(retracing, action->queue, place, event, CROWD_NONE) == EVENT_TICK))
        return false;
    make_step(retracing, event);
    if (step->after != CROWD_NONE)
        memcpy(tallies_of(retracing, place),
               graph_local(retracing->graph, step->after) + retracing->graph->tallies_at,
               roster->tally_count * sizeof *retracing->tallies);
    if (action->queue != CROWD_NONE)
        settle_queue(retracing, action->queue, place);
    return true;
}

static bool take_step(struct retracing *retracing, const struct crowd_step *step)
{
    if (step->before == CROWD_NONE)
        return take_step_with(retracing, step, 0);
    uint32_t size = retracing->roster->size, suspect = CROWD_NONE;
    for (uint32_t i = 0, first = first_choice(retracing, size); i < size; i++) {
        uint32_t place = (first + i) % size;
        if (!is_in_local_state(retracing, place, step->before))
            continue;
        if (take_step_with(retracing, step, place))
            return true;
        suspect = retracing->roster->replicas[place];
    }
    retracing->suspect = retracing->suspect != CROWD_NONE ? retracing->suspect : suspect;
    return false;
}

/* A step may change the role of a replica that has taken no step since. */
static bool has_arrived(const struct retracing *retracing, uint32_t state)
{
    size_t bytes = 0;
    const uint32_t *words = numbering_key(retracing->graph->states, state, &bytes);
    const struct group *end = (const struct group *)(words + bytes / sizeof *words);
    g_autofree bool *placed = g_new0(bool, retracing->roster->size + 1);
    for (const struct group *group = (const struct group *)(words + retracing->roster->centre_count + 1);
         group < end; group++) {
        uint32_t missing = group->count;
        for (uint32_t place = 0; missing > 0 && place < retracing->roster->size; place++) {
            bool fits = !placed[place] && is_in_local_state(retracing, place, group->local);
            placed[place] |= fits;
            missing -= fits;
        }
        if (missing > 0)
            return false;
    }
    return true;
}

static bool take_path(struct retracing *retracing, const GArray *path)
{
    const struct crowd_graph *graph = retracing->graph;
    uint32_t state = 0;
    for (guint i = 0; i < path->len; i++) {
        struct lts_edge edge = g_array_index(path, struct lts_edge, i);
        const struct crowd_step *step = &graph->steps[graph->nodes[state].first_step];
        while (step->target != edge.target || graph_event(graph, step) != edge.event)
            step++;
        if (!take_step(retracing, step))
            return false;
        state = edge.target;
    }
    return !retracing->keeps_roles || has_arrived(retracing, state);
}

struct walk *crowd_walk(const struct crowd_graph *graph, const GArray *path, uint32_t seed, uint32_t *suspect)
{
    const struct crowd *crowd = graph->crowd;
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct walk_move));
    struct retracing retracing = {
        graph, crowd, crowd->roster, .moves = moves, .suspect = CROWD_NONE, .keeps_roles = seed == 0};
    for (unsigned try = 0; retracing.walk == NULL && try < MOST_TRIES && budget_is_open(graph->budget);
         try++) {
        g_autoptr(GRand) random = seed > 1 || try > 0 ? g_rand_new_with_seed(seed * MOST_TRIES + try) : NULL;
        g_autofree uint32_t *tallies = g_new0(uint32_t, crowd->roster->size * crowd->roster->tally_count + 1);
        retracing.random = random;
        retracing.tallies = tallies;
        retracing.walk = walk_new(crowd->plan.topology);
        if (!take_path(&retracing, path))
            g_clear_pointer(&retracing.walk, walk_free);
    }
    *suspect = retracing.suspect;
    return retracing.walk;
}
