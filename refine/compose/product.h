/* The reachable states of parts in parallel. All take part in tock, and each in the events of its alphabet.
 * Taus and EVENT_OTHER are steps of one part alone. The parts become the leaves of a compiled network. */
#ifndef REFINE_COMPOSE_PRODUCT_H
#define REFINE_COMPOSE_PRODUCT_H
#include "refine/compose/part.h"
#include "refine/compose/sharing.h"
#include "refine/search/explore.h"

/* Which orders of independent steps are explored. */
enum orders {
    ORDERS_ALL,
    /* Enough to keep the traces over the observed events, and from every state which events can still occur.
     */
    ORDERS_FOR_TRACES,
    /* Enough to keep branching bisimilarity over the observed events. */
    ORDERS_FOR_BRANCHING,
};

/* Every pointer may be NULL. */
struct product_options {
    enum orders orders;
    /* The events whose order matters, beside tock: all that the observer reacts to. */
    const struct event_set *observed;
    /* The search stops at a step that breaks the observer, or is forbidden. */
    const struct observer *observer;
    const struct event_set *forbidden;
    size_t state_limit;
    const uint32_t *start; /* a state for each part, in place of the initial ones */
    unsigned threads;
};

struct product {
    struct state_graph graph;
    GArray *stop_path; /* of struct lts_edge, ending with the step that stopped the search */
    struct part **parts;
    uint32_t part_count;
    /* Parts that were made for it, which it frees with their products. */
    GPtrArray *own_parts;
    struct budget *budget; /* its own share */
    struct field *fields;  /* where each part lies in a state of the graph */
};

/* Borrows the parts themselves, but not their array. Never NULL. */
struct product *product_explore(struct part *const *parts, uint32_t count,
                                const struct product_options *options, struct budget *budget);
void product_free(struct product *product);

/* Writes the state of each part. Returns the observer's, if there is one. */
uint32_t product_read_state(const struct product *product, uint32_t state, uint32_t *part_states);
/* What the whole product shows under a concealment. Free it with part_free, before the product. */
struct part *product_minimise(struct product *product, const struct concealment *concealment);
#endif
