/* What parts in parallel can do in one state, and which of those steps need to be explored.
 *
 * Steps that take no time and share no part commute, so it is enough to explore a persistent set of them
 * (Godefroid, LNCS 1032, 1996). Ours are closed sets of parts. Invariant: until one of a closed set's enabled
 * steps happens, no part of it moves and no time passes. */
#ifndef REFINE_COMPOSE_AMPLE_H
#define REFINE_COMPOSE_AMPLE_H
#include "refine/compose/part.h"
#include "refine/compose/sharing.h"

/* Which orders of independent steps are explored. */
enum orders {
    ORDERS_ALL,
    /* Enough to keep the traces over the observed events, and from every state which events can still occur.
     */
    ORDERS_FOR_TRACES,
    /* Enough to keep branching bisimilarity over the observed events. */
    ORDERS_FOR_BRANCHING,
};

struct ample {
    struct part *const *parts;
    uint32_t count;
    struct sharing sharing;
    /* By part, for the state that was loaded. */
    const uint32_t *states;
    struct edges *edges;
    bool *urgent; /* it has no tock */
    uint32_t urgent_count;
    /* By event, as in `sharing`. */
    struct event_offers *events;
    uint64_t loads;
    /* The closed set being built, and the best one so far. */
    uint64_t closures, *joined;
    uint32_t *members, member_count;
    uint32_t *chosen, chosen_count;
};

/* Borrows `parts`. `observed` may be NULL. */
struct ample *ample_new(struct part *const *parts, uint32_t count, const struct event_set *observed);
void ample_free(struct ample *ample);

/* Borrows `states`, one for each part. False if an automaton has failed. */
bool ample_load(struct ample *ample, const uint32_t *states);
/* Whether all parts that have the event in their alphabet offer it, and some do. */
bool ample_enable(const struct ample *ample, event_id event);
/* Looks for a small closed set that has a step which changes the state and none that is observed, and leaves
 * it in `chosen`. False if every step has to be explored. */
bool ample_choose(struct ample *ample, enum orders orders);
#endif
