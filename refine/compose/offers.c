#include "refine/compose/offers.h"

#include <string.h>

struct event_offers {
    uint64_t load; /* in which `count` was last counted */
    uint32_t count;
    bool observed;
};

static struct event_offers *find_event(const struct offers *offers, event_id event)
{
    uint32_t index = event - offers->sharing.lowest;
    return index < offers->sharing.range ? &offers->events[index] : NULL;
}

struct offers *offers_new(struct part *const *parts, uint32_t count, const struct event_set *observed)
{
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        alphabets[i] = parts[i]->alphabet;
    struct offers *offers = g_new(struct offers, 1);
    *offers = (struct offers){.parts = parts,
                              .count = count,
                              .sharing = sharing_new(alphabets, count),
                              .edges = g_new(struct edges, count + 1),
                              .urgent = g_new(bool, count + 1),
                              .joined = g_new0(uint64_t, count + 1),
                              .members = g_new(uint32_t, count + 1),
                              .chosen = g_new(uint32_t, count + 1)};
    offers->events = g_new0(struct event_offers, offers->sharing.range + 1);
    for (size_t i = 0; observed != NULL && i < observed->count; i++) {
        struct event_offers *entry = find_event(offers, observed->items[i]);
        if (entry != NULL)
            entry->observed = true;
    }
    return offers;
}

void offers_free(struct offers *offers)
{
    sharing_clear(&offers->sharing);
    g_free(offers->edges);
    g_free(offers->urgent);
    g_free(offers->events);
    g_free(offers->joined);
    g_free(offers->members);
    g_free(offers->chosen);
    g_free(offers);
}

bool offers_load(struct offers *offers, const uint32_t *states)
{
    offers->states = states;
    offers->urgent_count = 0;
    offers->loads++;
    for (uint32_t part = 0; part < offers->count; part++) {
        struct edges *edges = &offers->edges[part];
        if (!automaton_edges(offers->parts[part]->automaton, states[part], edges))
            return false;
        bool urgent = true;
        for (uint32_t k = 0; k < edges->count; k++) {
            event_id event = edges->items[k].event;
            urgent &= event != EVENT_TOCK;
            struct event_offers *entry = find_event(offers, event);
            if (entry == NULL || (k > 0 && edges->items[k - 1].event == event))
                continue;
            entry->count = entry->load == offers->loads ? entry->count + 1 : 1;
            entry->load = offers->loads;
        }
        offers->urgent[part] = urgent;
        offers->urgent_count += urgent;
    }
    return true;
}

bool offers_enable(const struct offers *offers, event_id event)
{
    const struct event_offers *entry = find_event(offers, event);
    return entry != NULL && entry->load == offers->loads &&
           entry->count == sharing_holders(&offers->sharing, event).count;
}

static void join(struct offers *offers, uint32_t part)
{
    if (offers->joined[part] != offers->closures) {
        offers->joined[part] = offers->closures;
        offers->members[offers->member_count++] = part;
    }
}

/* A disabled event has to stay so: one of the parts that refuse it must be in the set, or be unable to offer
 * it before time passes. */
static void keep_disabled(struct offers *offers, event_id event, struct holders holders)
{
    uint32_t refuser = UINT32_MAX;
    for (uint32_t i = 0; i < holders.count; i++) {
        uint32_t part = holders.items[i];
        if (edges_with(offers->edges[part], event).count > 0)
            continue;
        if (offers->joined[part] == offers->closures ||
            !automaton_may_offer_now(offers->parts[part]->automaton, offers->states[part], event))
            return;
        refuser = MIN(refuser, part);
    }
    if (refuser != UINT32_MAX)
        join(offers, refuser);
}

struct closure_size {
    uint64_t steps; /* UINT64_MAX if one is observed */
    bool moves;
};

static void add_enabled(struct offers *offers, uint32_t part, const struct lts_edge *edge,
                        struct closure_size *size)
{
    struct holders holders = sharing_holders(&offers->sharing, edge->event);
    size->moves |= edge->target != offers->states[part];
    if (holders.count > 0 && find_event(offers, edge->event)->observed) {
        size->steps = UINT64_MAX;
        return;
    }
    /* A joint step is counted at its first holder, as two if another has a choice of targets. */
    bool counted = holders.count == 0 || holders.items[0] == part, several = false;
    for (uint32_t i = 0; i < holders.count; i++) {
        join(offers, holders.items[i]);
        several |= i > 0 && edges_with(offers->edges[holders.items[i]], edge->event).count > 1;
    }
    size->steps += counted ? 1 + several : 0;
}

/* The seed is urgent, and so keeps tock disabled. Gives up at `too_many` steps. */
static struct closure_size close_over(struct offers *offers, uint32_t seed, uint64_t too_many)
{
    struct closure_size size = {0};
    offers->closures++;
    offers->member_count = 0;
    join(offers, seed);
    for (uint32_t next = 0; next < offers->member_count; next++) {
        uint32_t part = offers->members[next];
        struct edges edges = offers->edges[part];
        for (const struct lts_edge *edge = edges.items; edge < edges.items + edges.count; edge++) {
            if (edge->event == EVENT_TAU || edge->event == EVENT_OTHER || offers_enable(offers, edge->event))
                add_enabled(offers, part, edge, &size);
            else if (edge->event != EVENT_TOCK)
                keep_disabled(offers, edge->event, sharing_holders(&offers->sharing, edge->event));
            if (size.steps >= too_many)
                return size;
        }
    }
    return size;
}

bool offers_choose(struct offers *offers, enum orders orders)
{
    uint64_t too_many = orders == ORDERS_FOR_BRANCHING ? 2 : UINT32_MAX;
    offers->chosen_count = 0;
    if (orders == ORDERS_ALL || offers->urgent_count == 0)
        return false;
    for (uint32_t seed = 0; seed < offers->count && too_many > 1; seed++) {
        if (!offers->urgent[seed])
            continue;
        struct closure_size size = close_over(offers, seed, too_many);
        if (size.steps >= too_many || !size.moves)
            continue;
        too_many = size.steps;
        offers->chosen_count = offers->member_count;
        memcpy(offers->chosen, offers->members, offers->member_count * sizeof *offers->chosen);
    }
    return offers->chosen_count > 0;
}
