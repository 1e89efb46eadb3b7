#include "refine/crowd/extent.h"

#include "cspt/base/numbering.h"

/* The first two say which edges of a state are followed, beside those that the hub takes by itself. */
enum { FOLLOWS_TOCKS = 1, FOLLOWS_INPUTS = 2, IS_DONE = 4, ONLY_IDLES = 8 };

struct extent {
    const struct roster *roster;
    struct automaton *automaton;
    struct budget *budget;
    struct numbering *states; /* of the automaton */
    uint8_t *flags;           /* by state */
    uint8_t everywhere;
};

/* CROWD_NONE once the budget has ended. */
static uint32_t meet(struct extent *extent, uint32_t state)
{
    uint32_t known = numbering_count(extent->states);
    if (state == EXPANSION_FAILED ||
        !budget_reserve(extent->budget, &extent->flags, known + 1, sizeof *extent->flags))
        return CROWD_NONE;
    extent->flags[known] = 0;
    return numbering_add(extent->states, &state, sizeof state);
}

static void add_flags(struct extent *extent, uint32_t state, unsigned flags)
{
    if ((flags & ~extent->flags[state]) != 0)
        extent->flags[state] = (extent->flags[state] | flags) & ~IS_DONE;
}

struct extent *extent_new(const struct roster *roster, struct automaton *automaton, struct budget *budget)
{
    struct extent *extent = g_new(struct extent, 1);
    *extent = (struct extent){roster, automaton, budget, .states = numbering_new(sizeof(uint32_t), budget)};
    if (meet(extent, 0) != CROWD_NONE)
        add_flags(extent, 0, FOLLOWS_TOCKS);
    return extent;
}

void extent_free(struct extent *extent)
{
    numbering_free(extent->states);
    budget_release(extent->flags);
    g_free(extent);
}

/* The flag that an edge on the action needs, or 0. */
static unsigned flag_for(const struct roster *roster, uint32_t number)
{
    const struct action *action = &roster->actions[number];
    bool is_input = action->queue != CROWD_NONE ? action->message == CROWD_NONE : action->reach == REACH_ONE;
    return number == ACTION_TOCK ? FOLLOWS_TOCKS : is_input ? FOLLOWS_INPUTS : 0;
}

bool extent_holds_back(const struct extent *extent, uint32_t state, event_id event)
{
    unsigned flags = extent->flags[state] | extent->everywhere;
    return (flag_for(extent->roster, roster_action(extent->roster, event)) & ~flags) != 0 &&
           (event != EVENT_TOCK || (flags & ONLY_IDLES) == 0);
}

void extent_open(struct extent *extent, uint32_t state, uint32_t action)
{
    add_flags(extent, state, flag_for(extent->roster, action));
}

void extent_open_all(struct extent *extent)
{
    extent->everywhere = FOLLOWS_TOCKS | FOLLOWS_INPUTS;
}

uint32_t extent_number(const struct extent *extent, uint32_t state)
{
    return numbering_find(extent->states, &state, sizeof state);
}

/* Adds the state's edges, and passes its flags on. Sets `*again` if they reach a state that was done before.
 */
static bool expand(struct extent *extent, uint32_t state, struct lts_builder *builder, bool *again)
{
    uint32_t real = *(const uint32_t *)numbering_key(extent->states, state, NULL);
    struct edges edges;
    if (!automaton_edges(extent->automaton, real, &edges))
        return false;
    struct edges tocks = edges_with(edges, EVENT_TOCK);
    bool idles = tocks.count == 1 && automaton_target(extent->automaton, tocks.items) == real;
    extent->flags[state] |= IS_DONE | (idles ? ONLY_IDLES : 0);
    for (const struct lts_edge *edge = edges.items; edge < edges.items + edges.count; edge++) {
        uint32_t action = roster_action(extent->roster, edge->event), target = state;
        if (edge->event == EVENT_ENDED)
            continue;
        if (action == CROWD_NONE)
            return false;
        if (!extent_holds_back(extent, state, edge->event) && !(idles && action == ACTION_TOCK)) {
            if ((target = meet(extent, automaton_target(extent->automaton, edge))) == CROWD_NONE)
                return false;
            unsigned needed = flag_for(extent->roster, action);
            add_flags(extent, target,
                      needed != 0 ? needed : extent->flags[state] & (FOLLOWS_TOCKS | FOLLOWS_INPUTS));
            *again |= target <= state && (extent->flags[target] & IS_DONE) == 0;
        }
        lts_builder_add(builder, state, edge->event, target);
    }
    return true;
}

struct lts *extent_explore(struct extent *extent, size_t limit)
{
    struct lts_builder builder = {.budget = extent->budget};
    bool ok = numbering_count(extent->states) > 0;
    for (bool again = true; ok && again;) {
        again = false;
        builder.count = 0;
        for (uint32_t state = 0; ok && state < numbering_count(extent->states); state++)
            ok = state + builder.count <= limit && expand(extent, state, &builder, &again);
    }
    struct lts *lts = lts_builder_finish(&builder, MAX(1, numbering_count(extent->states)));
    if (!ok)
        g_clear_pointer(&lts, lts_free);
    return lts;
}
