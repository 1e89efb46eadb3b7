#include "refine/compose/ample.h"

#include <string.h>

struct event_offers {
    uint64_t load; /* in which `count` was last counted */
    uint32_t count;
    bool observed;
};

static struct event_offers *find_event(const struct ample *ample, event_id event)
{
    uint32_t index = event - ample->sharing.lowest;
    return index < ample->sharing.range ? &ample->events[index] : NULL;
}

struct ample *ample_new(struct part *const *parts, uint32_t count, const struct event_set *observed)
{
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        alphabets[i] = parts[i]->alphabet;
    struct ample *ample = g_new(struct ample, 1);
    *ample = (struct ample){.parts = parts,
                            .count = count,
                            .sharing = sharing_new(alphabets, count),
                            .edges = g_new(struct edges, count + 1),
                            .urgent = g_new(bool, count + 1),
                            .joined = g_new0(uint64_t, count + 1),
                            .members = g_new(uint32_t, count + 1),
                            .chosen = g_new(uint32_t, count + 1)};
    ample->events = g_new0(struct event_offers, ample->sharing.range + 1);
    for (size_t i = 0; observed != NULL && i < observed->count; i++) {
        struct event_offers *entry = find_event(ample, observed->items[i]);
        if (entry != NULL)
            entry->observed = true;
    }
    return ample;
}

void ample_free(struct ample *ample)
{
    sharing_clear(&ample->sharing);
    g_free(ample->edges);
    g_free(ample->urgent);
    g_free(ample->events);
    g_free(ample->joined);
    g_free(ample->members);
    g_free(ample->chosen);
    g_free(ample);
}

bool ample_load(struct ample *ample, const uint32_t *states)
{
    ample->states = states;
    ample->urgent_count = 0;
    ample->loads++;
    for (uint32_t part = 0; part < ample->count; part++) {
        struct edges *edges = &ample->edges[part];
        if (!automaton_edges(ample->parts[part]->automaton, states[part], edges))
            return false;
        bool urgent = true;
        for (uint32_t k = 0; k < edges->count; k++) {
            event_id event = edges->items[k].event;
            urgent &= event != EVENT_TOCK;
            struct event_offers *entry = find_event(ample, event);
            if (entry == NULL || (k > 0 && edges->items[k - 1].event == event))
                continue;
            entry->count = entry->load == ample->loads ? entry->count + 1 : 1;
            entry->load = ample->loads;
        }
        ample->urgent[part] = urgent;
        ample->urgent_count += urgent;
    }
    return true;
}

bool ample_enable(const struct ample *ample, event_id event)
{
    const struct event_offers *entry = find_event(ample, event);
    return entry != NULL && entry->load == ample->loads &&
           entry->count == sharing_holders(&ample->sharing, event).count;
}

static void join(struct ample *ample, uint32_t part)
{
    if (ample->joined[part] != ample->closures) {
        ample->joined[part] = ample->closures;
        ample->members[ample->member_count++] = part;
    }
}

/* A disabled event has to stay so: one of the parts that refuse it must be in the set, or be unable to offer
 * it before time passes. */
static void keep_disabled(struct ample *ample, event_id event, struct holders holders)
{
    uint32_t refuser = UINT32_MAX;
    for (uint32_t i = 0; i < holders.count; i++) {
        uint32_t part = holders.items[i];
        if (edges_with(ample->edges[part], event).count > 0)
            continue;
        if (ample->joined[part] == ample->closures ||
            !automaton_may_offer_now(ample->parts[part]->automaton, ample->states[part], event))
            return;
        refuser = MIN(refuser, part);
    }
    if (refuser != UINT32_MAX)
        join(ample, refuser);
}

struct closure_size {
    uint64_t steps; /* UINT64_MAX if one is observed */
    bool moves;
};

static void add_enabled(struct ample *ample, uint32_t part, const struct lts_edge *edge,
                        struct closure_size *size)
{
    struct holders holders = sharing_holders(&ample->sharing, edge->event);
    size->moves |= edge->target != ample->states[part];
    if (holders.count > 0 && find_event(ample, edge->event)->observed) {
        size->steps = UINT64_MAX;
        return;
    }
    /* A joint step is counted at its first holder, as two if another has a choice of targets. */
    bool counted = holders.count == 0 || holders.items[0] == part, several = false;
    for (uint32_t i = 0; i < holders.count; i++) {
        join(ample, holders.items[i]);
        several |= i > 0 && edges_with(ample->edges[holders.items[i]], edge->event).count > 1;
    }
    size->steps += counted ? 1 + several : 0;
}

/* The seed is urgent, and so keeps tock disabled. Gives up at `too_many` steps. */
static struct closure_size close_over(struct ample *ample, uint32_t seed, uint64_t too_many)
{
    struct closure_size size = {0};
    ample->closures++;
    ample->member_count = 0;
    join(ample, seed);
    for (uint32_t next = 0; next < ample->member_count; next++) {
        uint32_t part = ample->members[next];
        struct edges edges = ample->edges[part];
        for (const struct lts_edge *edge = edges.items; edge < edges.items + edges.count; edge++) {
            if (edge->event == EVENT_TAU || edge->event == EVENT_OTHER || ample_enable(ample, edge->event))
                add_enabled(ample, part, edge, &size);
            else if (edge->event != EVENT_TOCK)
                keep_disabled(ample, edge->event, sharing_holders(&ample->sharing, edge->event));
            if (size.steps >= too_many)
                return size;
        }
    }
    return size;
}

bool ample_choose(struct ample *ample, enum orders orders)
{
    uint64_t too_many = orders == ORDERS_FOR_BRANCHING ? 2 : UINT32_MAX;
    ample->chosen_count = 0;
    if (orders == ORDERS_ALL || ample->urgent_count == 0)
        return false;
    for (uint32_t seed = 0; seed < ample->count && too_many > 1; seed++) {
        if (!ample->urgent[seed])
            continue;
        struct closure_size size = close_over(ample, seed, too_many);
        if (size.steps >= too_many || !size.moves)
            continue;
        too_many = size.steps;
        ample->chosen_count = ample->member_count;
        memcpy(ample->chosen, ample->members, ample->member_count * sizeof *ample->chosen);
    }
    return ample->chosen_count > 0;
}
