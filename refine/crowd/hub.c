#include "refine/crowd/hub.h"

#include "cspt/base/numbering.h"
#include "refine/crowd/extent.h"
#include "refine/reduce/reduce.h"

/* A sign is one bit of a word, which several actions may share: that only makes the roles coarser. */
enum { SIGN_BITS = 64, MOST_REFINEMENTS = 3 };

/* After so many, the hub is explored as a whole. */
enum { MOST_GROWTHS = 32 };

struct hub {
    const struct crowd_plan *plan;
    const struct roster *roster;
    struct budget *budget;
    struct extent *extent;
    unsigned growths;
    uint32_t state_count;
    struct lts *real, *reversed, *quotient;
    uint64_t *signs;  /* by edge of `real`: what it shows of its replica's role */
    uint32_t *roles;  /* by state and then by replica */
    event_id *labels; /* by edge: its step */
    struct numbering *steps;
    uint32_t *classes;
    bool impartial;
};

static uint32_t *roles_in(const struct hub *hub, uint32_t state)
{
    return hub->roles + (size_t)state * hub->roster->size;
}

/* Gathers for each state the signs of the replica's own steps that can come before any other of its own. */
static void gather_signs(const struct hub *hub, uint32_t place, uint64_t *signs, uint32_t *stack,
                         bool *stacked)
{
    uint32_t depth = 0;
    for (uint32_t state = 0; state < hub->real->state_count; state++) {
        signs[state] = 0;
        LTS_FOR_EDGES (edge, hub->real, state)
            if (roster_place(hub->roster, edge->event) == place)
                signs[state] |= hub->signs[edge - hub->real->edges];
        stacked[state] = signs[state] != 0;
        if (stacked[state])
            stack[depth++] = state;
    }
    while (depth > 0) {
        uint32_t state = stack[--depth];
        stacked[state] = false;
        LTS_FOR_EDGES (edge, hub->reversed, state) {
            if ((signs[state] & ~signs[edge->target]) == 0 || roster_place(hub->roster, edge->event) == place)
                continue;
            signs[edge->target] |= signs[state];
            if (!stacked[edge->target])
                stack[depth++] = edge->target;
            stacked[edge->target] = true;
        }
    }
}

static bool assign_roles(struct hub *hub)
{
    uint32_t count = hub->real->state_count;
    uint64_t *signs = budget_allocate(hub->budget, count, sizeof *signs);
    uint32_t *stack = budget_allocate(hub->budget, count, sizeof *stack);
    bool *stacked = budget_allocate(hub->budget, count, sizeof *stacked);
    struct numbering *roles = numbering_new(sizeof *signs, hub->budget);
    for (uint32_t place = 0; place < hub->roster->size && budget_is_open(hub->budget); place++) {
        gather_signs(hub, place, signs, stack, stacked);
        for (uint32_t state = 0; state < count; state++)
            roles_in(hub, state)[place] = state > 0 && signs[state] == signs[state - 1]
                                              ? roles_in(hub, state - 1)[place]
                                              : numbering_add(roles, &signs[state], sizeof *signs);
    }
    numbering_free(roles);
    budget_release(signs);
    budget_release(stack);
    budget_release(stacked);
    return budget_is_open(hub->budget);
}

/* How many replicas make a change. */
struct flow {
    struct role_change change;
    uint32_t count;
};

static int compare_flows(const void *first, const void *second)
{
    const struct flow *one = first, *other = second;
    return one->change.from != other->change.from ? (one->change.from > other->change.from ? 1 : -1)
           : one->count != other->count           ? (one->count < other->count ? 1 : -1)
                                                  : event_compare(&one->change.to, &other->change.to);
}

/* Describes what an edge does to the replicas other than `partner`. False if it picks too many. */
static bool describe_changes(const struct hub *hub, const uint32_t *before, const uint32_t *after,
                             uint32_t partner, struct flow *flows, struct hub_step *step)
{
    uint32_t count = 0;
    for (uint32_t place = 0; before != after && place < hub->roster->size; place++) {
        uint32_t i = 0;
        while (i < count && (flows[i].change.from != before[place] || flows[i].change.to != after[place]))
            i++;
        if (i == count && place != partner)
            flows[count++] = (struct flow){{before[place], after[place]}, 0};
        if (place != partner)
            flows[i].count++;
    }
    qsort(flows, count, sizeof *flows, compare_flows);
    for (uint32_t i = 1; i < count; i++)
        for (uint32_t k = 0; flows[i].change.from == flows[i - 1].change.from && k < flows[i].count; k++)
            step->changes[step->count++] = flows[i].change;
    step->picks = step->count;
    for (uint32_t i = 0; i < count; i++)
        if ((i == 0 || flows[i].change.from != flows[i - 1].change.from) &&
            flows[i].change.from != flows[i].change.to)
            step->changes[step->count++] = flows[i].change;
    return step->picks <= MOST_PICKS;
}

static uint32_t shown_action(const struct hub *hub, event_id event)
{
    uint32_t number = roster_action(hub->roster, event);
    const struct action *action = &hub->roster->actions[number];
    bool quiet = number >= FIRST_DECLARED_ACTION && action->reach == REACH_CENTRE &&
                 action->holder_count == 1 && action->queue == CROWD_NONE && !action->is_fault &&
                 !event_set_has(hub->plan->noted, event);
    return quiet ? ACTION_QUIET : number;
}

/* Whether the state offers the action to every replica that has `role`, or with CROWD_NONE to every one. */
static bool offers_to_all(const struct hub *hub, uint32_t state, const struct action *action, uint32_t role)
{
    for (uint32_t place = 0; place < hub->roster->size; place++)
        if ((role == CROWD_NONE || roles_in(hub, state)[place] == role) &&
            edges_with(edges_of(hub->real, state), action->events[place]).count == 0)
            return false;
    return true;
}

static bool label_edges(struct hub *hub, uint32_t state, struct flow *flows, struct hub_step *step)
{
    struct hub_step last = {.action = CROWD_NONE};
    LTS_FOR_EDGES (edge, hub->real, state) {
        uint32_t place = roster_place(hub->roster, edge->event);
        *step = (struct hub_step){.action = shown_action(hub, edge->event),
                                  .is_held_back = extent_holds_back(hub->extent, state, edge->event)};
        const struct action *action = &hub->roster->actions[step->action];
        if (place != CROWD_NONE) {
            step->partner =
                (struct role_change){roles_in(hub, state)[place], roles_in(hub, edge->target)[place]};
            bool known = last.action == step->action && last.partner.from == step->partner.from;
            step->with_any = known ? last.with_any : offers_to_all(hub, state, action, step->partner.from);
            if (action->tally != CROWD_NONE && last.action != step->action)
                hub->impartial &= offers_to_all(hub, state, action, CROWD_NONE);
            last = *step;
        }
        if (!describe_changes(hub, roles_in(hub, state), roles_in(hub, edge->target), place, flows, step))
            return false;
        uint32_t number =
            numbering_add(hub->steps, step, sizeof *step + step->count * sizeof step->changes[0]);
        if (number == NUMBERING_NONE)
            return false;
        hub->labels[edge - hub->real->edges] = EVENT_FIRST_DECLARED + number;
    }
    return true;
}

static bool minimise(struct hub *hub)
{
    g_clear_pointer(&hub->steps, numbering_free);
    g_clear_pointer(&hub->quotient, lts_free);
    g_clear_pointer(&hub->classes, budget_release);
    hub->steps = numbering_new(0, hub->budget);
    g_autofree struct flow *flows = g_new(struct flow, hub->roster->size);
    g_autofree struct hub_step *step = g_malloc(sizeof *step + hub->roster->size * sizeof step->changes[0]);
    struct lts_builder builder = {.budget = hub->budget};
    bool ok = true;
    for (uint32_t state = 0; ok && state < hub->real->state_count; state++) {
        ok = label_edges(hub, state, flows, step);
        LTS_FOR_EDGES (edge, hub->real, state)
            lts_builder_add(&builder, state, hub->labels[edge - hub->real->edges], edge->target);
    }
    struct lts *labelled = lts_builder_finish(&builder, hub->real->state_count);
    if (ok && labelled != NULL)
        hub->quotient = reduce_quotient(labelled, COMPRESSION_STRONG, hub->budget, &hub->classes);
    lts_free(labelled);
    return hub->quotient != NULL;
}

/* Among the state's edges that have the action and the role of `first`, gives a further sign to those whose
 * replica has another effect than most. Returns whether there are any. */
static bool sign_deviants(struct hub *hub, uint32_t state, const struct lts_edge *first, uint64_t sign,
                          bool *seen)
{
    const struct hub_step *model = hub_step(hub, hub->labels[first - hub->real->edges]);
    const struct action *action = &hub->roster->actions[model->action];
    g_autofree uint64_t *effects = g_new0(uint64_t, hub->roster->size);
    g_autofree struct edges *own = g_new(struct edges, hub->roster->size);
    uint32_t count = 0;
    for (uint32_t place = 0; place < hub->roster->size; place++) {
        own[count] = edges_with(edges_of(hub->real, state), action->events[place]);
        if (own[count].count == 0 || roles_in(hub, state)[place] != model->partner.from)
            continue;
        for (const struct lts_edge *edge = own[count].items; edge < own[count].items + own[count].count;
             edge++) {
            seen[edge - hub->real->edges] = true;
            effects[count] +=
                (uint64_t)hub->labels[edge - hub->real->edges] << 32 | hub->classes[edge->target];
        }
        count++;
    }
    uint64_t usual = effects[most_usual(effects, count)];
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        if (effects[i] != usual)
            hub->signs[own[i].items - hub->real->edges] |= sign;
        any |= effects[i] != usual;
    }
    return any;
}

static bool refine_signs(struct hub *hub, unsigned round)
{
    bool *seen = budget_allocate(hub->budget, lts_edge_count(hub->real) + 1, sizeof *seen), any = false;
    for (uint32_t state = 0; seen != NULL && state < hub->real->state_count; state++)
        LTS_FOR_EDGES (edge, hub->real, state)
            if (!seen[edge - hub->real->edges] && roster_place(hub->roster, edge->event) != CROWD_NONE)
                any |= sign_deviants(hub, state, edge, UINT64_C(1) << (SIGN_BITS - 1 - round), seen);
    budget_release(seen);
    return any;
}

static bool give_first_signs(struct hub *hub)
{
    size_t edges = lts_edge_count(hub->real);
    hub->signs = budget_allocate(hub->budget, edges + 1, sizeof *hub->signs);
    hub->labels = budget_allocate(hub->budget, edges + 1, sizeof *hub->labels);
    hub->roles =
        budget_allocate(hub->budget, (size_t)hub->real->state_count * hub->roster->size, sizeof *hub->roles);
    g_autofree uint32_t *ranks = g_new0(uint32_t, hub->roster->action_count);
    for (size_t i = 0, met = 0; hub->signs != NULL && i < edges; i++) {
        if (roster_place(hub->roster, hub->real->edges[i].event) == CROWD_NONE)
            continue;
        uint32_t *rank = &ranks[roster_action(hub->roster, hub->real->edges[i].event)];
        *rank = *rank != 0 ? *rank : ++met;
        hub->signs[i] = UINT64_C(1) << *rank % (SIGN_BITS - MOST_REFINEMENTS);
    }
    return budget_is_open(hub->budget);
}

static bool build(struct hub *hub)
{
    g_clear_pointer(&hub->roles, budget_release);
    hub->real = extent_explore(hub->extent, hub->plan->hub_limit);
    hub->reversed = hub->real != NULL ? lts_reverse(hub->real, hub->budget) : NULL;
    bool ok = hub->reversed != NULL && give_first_signs(hub);
    hub->state_count = ok ? hub->real->state_count : 0;
    for (unsigned round = 0; ok; round++) {
        ok = assign_roles(hub) && minimise(hub);
        if (ok && (round == MOST_REFINEMENTS || !refine_signs(hub, round)))
            break;
    }
    g_clear_pointer(&hub->real, lts_free);
    g_clear_pointer(&hub->reversed, lts_free);
    g_clear_pointer(&hub->signs, budget_release);
    g_clear_pointer(&hub->labels, budget_release);
    return ok;
}

struct hub *hub_new(const struct crowd_plan *plan, const struct roster *roster, uint32_t slot,
                    struct budget *budget)
{
    struct hub *hub = g_new(struct hub, 1);
    struct automaton *automaton = element_automaton(roster->slots[slot].elements[0], 0);
    *hub = (struct hub){plan, roster, budget, extent_new(roster, automaton, budget), .impartial = true};
    if (!build(hub))
        g_clear_pointer(&hub, hub_free);
    return hub;
}

bool hub_grow(struct hub *hub, uint32_t state, uint32_t action)
{
    for (uint32_t real = 0; real < hub->state_count; real++)
        if (hub->classes[real] == state)
            extent_open(hub->extent, real, action);
    if (++hub->growths == MOST_GROWTHS)
        extent_open_all(hub->extent);
    return build(hub);
}

void hub_free(struct hub *hub)
{
    if (hub == NULL)
        return;
    extent_free(hub->extent);
    g_clear_pointer(&hub->steps, numbering_free);
    lts_free(hub->quotient);
    budget_release(hub->roles);
    budget_release(hub->classes);
    g_free(hub);
}

const struct lts *hub_lts(const struct hub *hub)
{
    return hub->quotient;
}

const struct hub_step *hub_step(const struct hub *hub, event_id event)
{
    return numbering_key(hub->steps, event - EVENT_FIRST_DECLARED, NULL);
}

uint32_t hub_class(const struct hub *hub, uint32_t state)
{
    return hub->classes[extent_number(hub->extent, state)];
}

uint32_t hub_role(const struct hub *hub, uint32_t state, uint32_t place)
{
    return roles_in(hub, extent_number(hub->extent, state))[place];
}

bool hub_is_impartial(const struct hub *hub)
{
    return hub->impartial;
}
