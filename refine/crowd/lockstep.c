#include "refine/crowd/lockstep.h"

#include "cspt/base/numbering.h"

struct lockstep_edge {
    uint32_t action;
    uint32_t position; /* among the edges of each copy */
    uint32_t target;   /* CROWD_NONE until it is asked for */
};

struct lockstep {
    const struct roster *roster;
    uint32_t copies;
    struct automaton **automata;
    bool *counted;
    struct budget *budget;
    struct numbering *states;
    struct edge_range *ranges; /* by state; `end` is CROWD_NONE until it is expanded */
    uint32_t range_count;
    struct lockstep_edge *edges;
    uint32_t edge_count;
};

struct lockstep *lockstep_new(const struct roster *roster, uint32_t slot, bool *counted,
                              struct budget *budget)
{
    uint32_t copies = roster->slots[slot].copies;
    struct lockstep *lockstep = g_new(struct lockstep, 1);
    *lockstep = (struct lockstep){.roster = roster,
                                  .copies = copies,
                                  .automata = g_new(struct automaton *, copies),
                                  .budget = budget,
                                  .states = numbering_new(copies * sizeof(uint32_t), budget)};
    lockstep->counted = counted;
    for (uint32_t i = 0; i < copies; i++)
        lockstep->automata[i] = element_automaton(roster->slots[slot].elements[i], 0);
    g_autofree uint32_t *initial = g_new0(uint32_t, copies);
    numbering_add(lockstep->states, initial, copies * sizeof *initial);
    return lockstep;
}

void lockstep_free(struct lockstep *lockstep)
{
    if (lockstep == NULL)
        return;
    numbering_free(lockstep->states);
    budget_release(lockstep->ranges);
    budget_release(lockstep->edges);
    g_free(lockstep->automata);
    g_free(lockstep);
}

uint32_t lockstep_state_of(const struct lockstep *lockstep, uint32_t state, uint32_t copy)
{
    return ((const uint32_t *)numbering_key(lockstep->states, state, NULL))[copy];
}

static bool correspond(const struct roster *roster, struct edges one, struct edges other)
{
    for (uint32_t i = 0; i < MIN(one.count, other.count); i++)
        if (roster_action(roster, one.items[i].event) != roster_action(roster, other.items[i].event))
            return false;
    return one.count == other.count;
}

/* Dismisses the replicas that offer something else than most. Returns whether all are alike. */
static bool compare_copies(struct lockstep *lockstep, const struct edges *offers)
{
    g_autofree uint64_t *first_alike = g_new0(uint64_t, lockstep->copies);
    for (uint32_t i = 1; i < lockstep->copies; i++)
        while (!correspond(lockstep->roster, offers[first_alike[i]], offers[i]))
            first_alike[i]++;
    uint64_t usual = first_alike[most_usual(first_alike, lockstep->copies)];
    bool alike = true;
    for (uint32_t i = 0; i < lockstep->copies; i++) {
        if (first_alike[i] != usual)
            alike = lockstep->counted[lockstep->roster->replicas[i]] = false;
    }
    return alike;
}

static bool expand(struct lockstep *lockstep, uint32_t state)
{
    g_autofree struct edges *offers = g_new0(struct edges, lockstep->copies);
    for (uint32_t i = 0; i < lockstep->copies; i++)
        if (!automaton_edges(lockstep->automata[i], lockstep_state_of(lockstep, state, i), &offers[i]))
            return false;
    if (!compare_copies(lockstep, offers) ||
        !budget_reserve(lockstep->budget, &lockstep->edges, lockstep->edge_count + offers[0].count + 1,
                        sizeof *lockstep->edges))
        return false;
    uint32_t first = lockstep->edge_count;
    for (uint32_t i = 0; i < offers[0].count; i++) {
        uint32_t action = roster_action(lockstep->roster, offers[0].items[i].event);
        if (action != CROWD_NONE)
            lockstep->edges[lockstep->edge_count++] = (struct lockstep_edge){action, i, CROWD_NONE};
        else if (offers[0].items[i].event != EVENT_ENDED)
            return false;
    }
    lockstep->ranges[state] = (struct edge_range){first, lockstep->edge_count};
    return true;
}

bool lockstep_edges(struct lockstep *lockstep, uint32_t state, struct edge_range *edges)
{
    if (state >= lockstep->range_count) {
        if (state >= numbering_count(lockstep->states) ||
            !budget_reserve(lockstep->budget, &lockstep->ranges, state + 1, sizeof *lockstep->ranges))
            return false;
        while (lockstep->range_count <= state)
            lockstep->ranges[lockstep->range_count++].end = CROWD_NONE;
    }
    if (lockstep->ranges[state].end == CROWD_NONE && !expand(lockstep, state))
        return false;
    *edges = lockstep->ranges[state];
    return true;
}

uint32_t lockstep_action(const struct lockstep *lockstep, uint32_t edge)
{
    return lockstep->edges[edge].action;
}

uint32_t lockstep_target(struct lockstep *lockstep, uint32_t state, uint32_t edge)
{
    struct lockstep_edge *known = &lockstep->edges[edge];
    if (known->target != CROWD_NONE)
        return known->target;
    g_autofree uint32_t *targets = g_new(uint32_t, lockstep->copies);
    for (uint32_t i = 0; i < lockstep->copies; i++) {
        struct edges edges;
        if (!automaton_edges(lockstep->automata[i], lockstep_state_of(lockstep, state, i), &edges))
            return CROWD_NONE;
        targets[i] = automaton_target(lockstep->automata[i], &edges.items[known->position]);
        if (targets[i] == EXPANSION_FAILED)
            return CROWD_NONE;
    }
    return known->target = numbering_add(lockstep->states, targets, lockstep->copies * sizeof *targets);
}
