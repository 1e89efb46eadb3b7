#include "refine/crowd/steps.h"

#include <string.h>

#include "refine/crowd/contents.h"

/* The replicas other than the step's partner. A count may be 0, and a local state may come twice. */
struct others {
    const struct group *groups;
    uint32_t count;
};

static uint32_t local_words(const struct stepper *stepper)
{
    return stepper->graph->observer_at + 1;
}

struct stepper *stepper_new(struct crowd_graph *graph)
{
    const struct roster *roster = graph->crowd->roster;
    struct stepper *stepper = g_new0(struct stepper, 1);
    stepper->graph = graph;
    stepper->roster = roster;
    stepper->observed = g_new0(bool, roster->action_count);
    stepper->subject = CROWD_NONE;
    stepper->passed_over = CROWD_NONE;
    stepper->centre = g_new0(uint32_t, roster->centre_count + 1);
    stepper->groups = g_new0(struct group, roster->size + 1);
    stepper->partner = g_new0(uint32_t, local_words(stepper));
    stepper->target = g_new0(uint32_t, roster->centre_count + 1 + 2 * roster->size);
    for (uint32_t place = 0; place < roster->size; place++)
        if (roster->replicas[place] == graph->watch.subject)
            stepper->subject = place;
    const struct event_set *observed = graph->watch.observed;
    for (size_t i = 0; observed != NULL && i < observed->count; i++)
        if (roster_action(roster, observed->items[i]) != CROWD_NONE)
            stepper->observed[roster_action(roster, observed->items[i])] = true;
    stepper->observed[ACTION_TOCK] = true;
    return stepper;
}

void stepper_free(struct stepper *stepper)
{
    g_free(stepper->observed);
    g_free(stepper->centre);
    g_free(stepper->groups);
    g_free(stepper->partner);
    g_free(stepper->target);
    g_free(stepper);
}

static void read_local(const struct stepper *stepper, uint32_t local, uint32_t *words)
{
    memcpy(words, graph_local(stepper->graph, local), local_words(stepper) * sizeof *words);
}

static uint32_t number_local(struct stepper *stepper, const uint32_t *words)
{
    return numbering_add(stepper->graph->locals, words, local_words(stepper) * sizeof *words);
}

/* The local state that differs in one word. CROWD_NONE once the budget has ended. */
static uint32_t local_with(struct stepper *stepper, uint32_t local, uint32_t word, uint32_t value)
{
    uint32_t *words = g_newa(uint32_t, local_words(stepper));
    read_local(stepper, local, words);
    if (words[word] == value)
        return local;
    words[word] = value;
    return number_local(stepper, words);
}

/* Adds to groups that ascend by local state, and returns how many there are then. */
static uint32_t insert_group(struct group *groups, uint32_t count, struct group group)
{
    uint32_t place = count;
    while (place > 0 && groups[place - 1].local >= group.local)
        place--;
    if (place < count && groups[place].local == group.local) {
        groups[place].count += group.count;
        return count;
    }
    memmove(groups + place + 1, groups + place, (count - place) * sizeof *groups);
    groups[place] = group;
    return count + 1;
}

static struct group *target_groups(const struct stepper *stepper)
{
    return (struct group *)(stepper->target + stepper->roster->centre_count + 1);
}

/* CROWD_NONE once the budget has ended. */
static uint32_t number_target(struct stepper *stepper, uint32_t group_count)
{
    struct crowd_graph *graph = stepper->graph;
    uint32_t known = numbering_count(graph->states);
    uint32_t state = numbering_add(graph->states, stepper->target,
                                   (stepper->roster->centre_count + 1 + 2 * group_count) * sizeof(uint32_t));
    if (state != known)
        return state;
    if (!budget_reserve(graph->budget, &graph->nodes, known + 2, sizeof *graph->nodes))
        return CROWD_NONE;
    graph->nodes[state] = (struct crowd_node){.parent = graph->expanded};
    return state;
}

bool stepper_add_initial_state(struct stepper *stepper)
{
    const struct crowd_graph *graph = stepper->graph;
    const struct roster *roster = stepper->roster;
    uint32_t start = graph->watch.observer != NULL ? graph->watch.observer->start : 0, count = 0;
    *(stepper->subject != CROWD_NONE ? &stepper->partner[graph->observer_at]
                                     : &stepper->target[roster->centre_count]) = start;
    for (uint32_t place = 0; place < roster->size; place++) {
        for (uint32_t slot = 0; slot < roster->centre_count; slot++)
            if (roster->slots[slot].hub != CROWD_NONE)
                stepper->partner[graph->roles_at + roster->slots[slot].hub] =
                    hub_role(graph->crowd->hubs[slot], 0, place);
        count = insert_group(target_groups(stepper), count,
                             (struct group){number_local(stepper, stepper->partner), 1});
    }
    return number_target(stepper, count) != CROWD_NONE && budget_is_open(graph->budget);
}

void stepper_load(struct stepper *stepper, uint32_t state)
{
    size_t bytes = 0, centre = (stepper->roster->centre_count + 1) * sizeof(uint32_t);
    const char *words = numbering_key(stepper->graph->states, state, &bytes);
    memcpy(stepper->centre, words, centre);
    memcpy(stepper->groups, words + centre, bytes - centre);
    stepper->group_count = (bytes - centre) / sizeof(struct group);
}

uint32_t stepper_slot_state(const struct stepper *stepper, struct mover mover, uint32_t slot)
{
    uint32_t centre = stepper->roster->centre_count;
    return slot < centre ? stepper->centre[slot]
                         : graph_local(stepper->graph, stepper->groups[mover.group].local)[slot - centre];
}

bool stepper_list_offers(struct stepper *stepper, struct mover mover, GArray *actions)
{
    const struct crowd *crowd = stepper->graph->crowd;
    uint32_t state = stepper_slot_state(stepper, mover, mover.slot);
    const struct hub *hub = crowd->hubs[mover.slot];
    if (hub != NULL) {
        LTS_FOR_EDGES (edge, hub_lts(hub), state) {
            uint32_t action = hub_step(hub, edge->event)->action, known = 0;
            while (known < actions->len && g_array_index(actions, uint32_t, known) != action)
                known++;
            g_array_append_vals(actions, &action, known == actions->len);
        }
        return true;
    }
    struct lockstep *lockstep = crowd->locksteps[mover.slot];
    struct edge_range edges;
    if (!lockstep_edges(lockstep, state, &edges))
        return false;
    for (uint32_t edge = edges.first; edge < edges.end; edge++) {
        uint32_t action = lockstep_action(lockstep, edge);
        g_array_append_vals(actions, &action,
                            edge == edges.first || lockstep_action(lockstep, edge - 1) != action);
    }
    return true;
}

static uint32_t *slot_word(const struct stepper *stepper, uint32_t *centre, uint32_t *local, uint32_t slot)
{
    return slot < stepper->roster->centre_count ? &centre[slot]
                                                : &local[slot - stepper->roster->centre_count];
}

static void stop(struct crowd_graph *graph, bool at_fault)
{
    graph->outcome = GRAPH_STOPPED;
    graph->at_fault |= at_fault;
}

static bool use_queue(struct stepper *stepper, const struct action *action, uint32_t *partner)
{
    struct crowd_graph *graph = stepper->graph;
    const struct roster *roster = stepper->roster;
    uint32_t *state = slot_word(stepper, stepper->target, partner, action->queue);
    if (action->message == CROWD_NONE) {
        if (action->tally != CROWD_NONE)
            partner[graph->tallies_at + action->tally]--;
        return (*state = contents_take(graph->contents, *state, stepper->step.action)) != CROWD_NONE;
    }
    struct arrival arrival = {action->message, action->sender, roster->slots[action->queue].queue->places};
    if (contents_length(graph->contents, *state) == arrival.places)
        stop(graph, true);
    if (roster->actions[action->message].tally != CROWD_NONE)
        partner[graph->tallies_at + roster->actions[action->message].tally]++;
    unsigned *presumptions = &graph->crowd->presumptions[action->queue], before = *presumptions;
    *state = contents_add(graph->contents, *state, arrival, presumptions);
    graph->misled |= *presumptions != before;
    return *state != CROWD_NONE && !graph->misled;
}

static bool observe(struct stepper *stepper, const struct action *action, uint32_t *state)
{
    event_id event = action_event(action, stepper->subject != CROWD_NONE ? stepper->subject : 0);
    *state = observer_step(stepper->graph->watch.observer, &stepper->memory, *state, event);
    if (*state == OBSERVER_BROKEN)
        stop(stepper->graph, false);
    return *state != OBSERVER_FAILED;
}

/* Puts the others in the target, where their own observers have read the step if they are `told`. */
static bool place_others(struct stepper *stepper, struct others others, bool told, uint32_t *count)
{
    const struct crowd_graph *graph = stepper->graph;
    for (uint32_t i = 0; i < others.count; i++) {
        struct group group = others.groups[i];
        if (group.count == 0)
            continue;
        uint32_t observer = told ? graph_local(graph, group.local)[graph->observer_at] : 0;
        if (told &&
            (!observe(stepper, &stepper->roster->actions[stepper->step.action], &observer) ||
             (group.local = local_with(stepper, group.local, graph->observer_at, observer)) == CROWD_NONE))
            return false;
        *count = insert_group(target_groups(stepper), *count, group);
    }
    return true;
}

/* Every element but the queue has moved. */
static bool finish_step(struct stepper *stepper, struct others others)
{
    struct crowd_graph *graph = stepper->graph;
    const struct action *action = &stepper->roster->actions[stepper->step.action];
    uint32_t centre = stepper->roster->centre_count, count = 0;
    uint32_t *partner = g_newa(uint32_t, local_words(stepper));
    memcpy(partner, stepper->partner, local_words(stepper) * sizeof *partner);
    memcpy(stepper->target, stepper->centre, (centre + 1) * sizeof *stepper->target);
    if (stepper->passed_over != CROWD_NONE) {
        uint32_t *queue = slot_word(stepper, stepper->target, partner, stepper->passed_over);
        if ((*queue = contents_pass_over(graph->contents, *queue)) == CROWD_NONE)
            return false;
    }
    if (action->queue != CROWD_NONE && !use_queue(stepper, action, partner))
        return false;
    if (action->is_fault)
        stop(graph, true);
    bool told = graph->watch.observer != NULL && stepper->observed[stepper->step.action];
    bool all_told = told && stepper->subject != CROWD_NONE && action->reach != REACH_ONE;
    uint32_t *observer =
        stepper->subject != CROWD_NONE ? &partner[graph->observer_at] : &stepper->target[centre];
    if ((told && !all_told && !observe(stepper, action, observer)) ||
        !place_others(stepper, others, all_told, &count))
        return false;
    struct crowd_step step = stepper->step;
    if (step.before != CROWD_NONE) {
        if ((step.after = number_local(stepper, partner)) == CROWD_NONE)
            return false;
        count = insert_group(target_groups(stepper), count, (struct group){step.after, 1});
    }
    if ((step.target = number_target(stepper, count)) == CROWD_NONE ||
        !budget_reserve(graph->budget, &graph->steps, graph->step_count + 1, sizeof *graph->steps))
        return false;
    graph->steps[graph->step_count++] = step;
    return graph->outcome != GRAPH_STOPPED;
}

/* The holders that are still to move, and whether the step so far is possible for any replica of its group.
 */
struct joining {
    const uint32_t *holders;
    uint32_t count;
    bool is_certain;
    struct shortfall shortfall;
};

static bool join(struct stepper *stepper, struct joining joining, struct others others);

/* Makes the changes of role from `change` on. The last `change` groups are the picks so far. */
static bool change_roles(struct stepper *stepper, struct joining joining, struct others others, uint32_t word,
                         const struct hub_step *step, uint32_t change)
{
    struct group *groups = g_newa(struct group, others.count + 1);
    memcpy(groups, others.groups, others.count * sizeof *groups);
    for (uint32_t i = 0; i < others.count - change; i++) {
        uint32_t role = graph_local(stepper->graph, groups[i].local)[word];
        if (groups[i].count == 0)
            continue;
        if (change < step->picks && role == step->changes[change].from) {
            groups[others.count] =
                (struct group){local_with(stepper, groups[i].local, word, step->changes[change].to), 1};
            groups[i].count--;
            if (groups[others.count].local == CROWD_NONE ||
                !change_roles(stepper, joining, (struct others){groups, others.count + 1}, word, step,
                              change + 1))
                return false;
            groups[i].count++;
        }
        for (uint32_t k = change; change == step->picks && k < step->count; k++)
            if (role == step->changes[k].from &&
                (groups[i].local = local_with(stepper, groups[i].local, word, step->changes[k].to)) ==
                    CROWD_NONE)
                return false;
    }
    return change < step->picks || join(stepper, joining, (struct others){groups, others.count});
}

static bool move_hub(struct stepper *stepper, struct joining rest, struct others others, uint32_t slot)
{
    struct hub *hub = stepper->graph->crowd->hubs[slot];
    uint32_t word = stepper->graph->roles_at + stepper->roster->slots[slot].hub;
    uint32_t state = stepper->centre[slot], role = stepper->partner[word];
    bool has_partner = stepper->step.before != CROWD_NONE, ok = true;
    LTS_FOR_EDGES (edge, hub_lts(hub), state) {
        const struct hub_step *step = hub_step(hub, edge->event);
        if (!ok || step->action != stepper->step.action || (has_partner && step->partner.from != role))
            continue;
        stepper->centre[slot] = edge->target;
        stepper->partner[word] = step->partner.to;
        struct joining next = rest;
        next.is_certain &= !has_partner || step->with_any;
        if (step->is_held_back)
            next.shortfall = (struct shortfall){hub, state, step->action};
        ok = step->count == 0 ? join(stepper, next, others)
                              : change_roles(stepper, next, others, word, step, 0);
    }
    stepper->centre[slot] = state;
    stepper->partner[word] = role;
    return ok;
}

static bool move_element(struct stepper *stepper, struct joining rest, struct others others, uint32_t slot)
{
    struct lockstep *lockstep = stepper->graph->crowd->locksteps[slot];
    uint32_t *word = slot_word(stepper, stepper->centre, stepper->partner, slot), state = *word;
    struct edge_range edges = {0};
    bool ok = lockstep_edges(lockstep, state, &edges);
    for (uint32_t edge = edges.first; ok && edge < edges.end; edge++)
        if (lockstep_action(lockstep, edge) == stepper->step.action)
            ok =
                (*word = lockstep_target(lockstep, state, edge)) != CROWD_NONE && join(stepper, rest, others);
    *word = state;
    return ok;
}

static bool let_queue_wait(struct stepper *stepper, struct joining rest, struct others others, uint32_t slot)
{
    uint32_t state = stepper->centre[slot];
    stepper->centre[slot] = 0;
    bool ok = contents_length(stepper->graph->contents, state) > 0 || join(stepper, rest, others);
    stepper->centre[slot] = state;
    return ok;
}

/* Sets `*state` to where a replica's slot gets by an action of all, or to CROWD_NONE if it refuses. Fails if
 * it has a choice, since the replicas of a group would then part in too many ways. */
static bool move_in_unison(struct stepper *stepper, uint32_t slot, uint32_t *state)
{
    struct lockstep *lockstep = stepper->graph->crowd->locksteps[slot];
    uint32_t source = *state;
    *state = lockstep == NULL && contents_length(stepper->graph->contents, source) == 0 ? 0 : CROWD_NONE;
    struct edge_range edges = {0};
    if (lockstep != NULL && !lockstep_edges(lockstep, source, &edges))
        return false;
    for (uint32_t edge = edges.first; edge < edges.end; edge++)
        if (lockstep_action(lockstep, edge) == stepper->step.action &&
            (*state != CROWD_NONE || (*state = lockstep_target(lockstep, source, edge)) == CROWD_NONE))
            return false;
    return true;
}

static bool move_all_replicas(struct stepper *stepper, struct joining joining, struct others others)
{
    struct group *groups = g_newa(struct group, others.count);
    uint32_t *words = g_newa(uint32_t, local_words(stepper)), count = 0;
    for (const struct group *group = others.groups; group < others.groups + others.count; group++) {
        if (group->count == 0)
            continue;
        read_local(stepper, group->local, words);
        for (uint32_t i = 0; i < joining.count; i++) {
            uint32_t *state = &words[joining.holders[i] - stepper->roster->centre_count];
            if (!move_in_unison(stepper, joining.holders[i], state))
                return false;
            if (*state == CROWD_NONE)
                return true;
        }
        groups[count] = (struct group){number_local(stepper, words), group->count};
        if (groups[count++].local == CROWD_NONE)
            return false;
    }
    joining.count = 0;
    return join(stepper, joining, (struct others){groups, count});
}

static bool join(struct stepper *stepper, struct joining joining, struct others others)
{
    if (joining.count == 0) {
        stepper->is_certain |= joining.is_certain;
        stepper->graph->shortfall = joining.shortfall;
        return joining.shortfall.hub == NULL && finish_step(stepper, others);
    }
    uint32_t slot = joining.holders[0];
    if (slot >= stepper->roster->centre_count && stepper->step.before == CROWD_NONE)
        return move_all_replicas(stepper, joining, others);
    struct joining rest = {joining.holders + 1, joining.count - 1, joining.is_certain, joining.shortfall};
    if (stepper->roster->slots[slot].queue != NULL)
        return let_queue_wait(stepper, rest, others, slot);
    return stepper->graph->crowd->hubs[slot] != NULL ? move_hub(stepper, rest, others, slot)
                                                     : move_element(stepper, rest, others, slot);
}

/* A replica of the mover's group is the partner, if it has one. */
static bool follow_with(struct stepper *stepper, struct mover mover, uint32_t number)
{
    const struct crowd_graph *graph = stepper->graph;
    const struct action *action = &stepper->roster->actions[number];
    struct group *group = mover.group != CROWD_NONE ? &stepper->groups[mover.group] : NULL;
    stepper->step = (struct crowd_step){.action = number,
                                        .slot = mover.slot,
                                        .before = group != NULL ? group->local : CROWD_NONE,
                                        .after = CROWD_NONE};
    if (group != NULL)
        read_local(stepper, group->local, stepper->partner);
    bool takes = action->queue != CROWD_NONE && action->message == CROWD_NONE;
    uint32_t queue = takes ? stepper_slot_state(stepper, mover, action->queue) : 0;
    bool overtakes = takes && contents_head(graph->contents, queue) != number;
    if ((overtakes && !(graph_is_disorderly(graph, action->queue) &&
                        contents_may_overtake(graph->contents, queue, stepper->roster, number))) ||
        (action->tally != CROWD_NONE && stepper->partner[graph->tallies_at + action->tally] == 0))
        return true;
    struct joining joining = {number < ACTION_TOCK ? &mover.slot : action->holders,
                              MAX(1, action->holder_count), .is_certain = !overtakes};
    if (group != NULL)
        group->count--;
    bool ok = join(stepper, joining, (struct others){stepper->groups, stepper->group_count});
    if (group != NULL)
        group->count++;
    return ok;
}

/* Whether all the groups in some role have taken part. Whichever of their replicas the hub means, it can. */
static bool whole_role_took_part(const struct stepper *stepper, uint32_t slot, const bool *took_part)
{
    uint32_t word = stepper->graph->roles_at + stepper->roster->slots[slot].hub;
    for (uint32_t i = 0; i < stepper->group_count; i++) {
        bool all = took_part[i];
        for (uint32_t k = 0; all && k < stepper->group_count; k++)
            all = took_part[k] || graph_local(stepper->graph, stepper->groups[k].local)[word] !=
                                      graph_local(stepper->graph, stepper->groups[i].local)[word];
        if (all)
            return true;
    }
    return false;
}

bool stepper_follow(struct stepper *stepper, struct mover mover, uint32_t number, bool *certain)
{
    const struct action *action = &stepper->roster->actions[number];
    bool ok = true;
    stepper->is_certain = false;
    if (action->reach != REACH_ONE || mover.group != CROWD_NONE) {
        ok = follow_with(stepper, action->reach == REACH_ALL ? (struct mover){mover.slot, CROWD_NONE} : mover,
                         number);
    } else {
        bool *took_part = g_newa(bool, stepper->group_count + 1);
        for (uint32_t group = 0; ok && group < stepper->group_count; group++) {
            uint32_t before = stepper->graph->step_count;
            ok = follow_with(stepper, (struct mover){mover.slot, group}, number);
            took_part[group] = stepper->graph->step_count > before;
        }
        bool one_hub = action->holder_count == 1 || action->holders[1] >= stepper->roster->centre_count;
        if (ok && one_hub && !stepper->is_certain &&
            (action->queue == CROWD_NONE || action->message != CROWD_NONE))
            stepper->is_certain = whole_role_took_part(stepper, mover.slot, took_part);
    }
    *certain |= stepper->is_certain;
    return ok;
}
