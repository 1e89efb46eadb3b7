/* The reachable states of parts in parallel. All take part in tock, and each in the events of its alphabet.
 * Taus and EVENT_OTHER are steps of one part alone. */
#ifndef REFINE_COMPOSE_PRODUCT_H
#define REFINE_COMPOSE_PRODUCT_H
#include "refine/compose/ample.h"

/* A deterministic automaton that reads every visible event and blocks none. */
struct observer {
    uint32_t start;
    uint32_t (*step)(void *context, uint32_t state, event_id event);
    void *context;
};
#define OBSERVER_BROKEN (UINT32_MAX - 1)
#define OBSERVER_FAILED UINT32_MAX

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
};

enum product_outcome { PRODUCT_FAILED, PRODUCT_TOO_LARGE, PRODUCT_STOPPED, PRODUCT_COMPLETE };

struct product {
    enum product_outcome outcome;
    struct lts *lts;   /* as far as it was explored; NULL if it failed */
    GArray *stop_path; /* of struct lts_edge, ending with the step that stopped the search */
    struct part **parts;
    uint32_t part_count;
    /* Parts that were made for it, which it frees with their products. */
    GPtrArray *own_parts;
    struct budget *budget; /* its own share */

    struct numbering *states;
    struct state_field *fields;
    uint32_t words;
};

/* Borrows the parts themselves, but not their array. Never NULL. */
struct product *product_explore(struct part *const *parts, uint32_t count,
                                const struct product_options *options, struct budget *budget);
void product_free(struct product *product);

uint32_t product_part_state(const struct product *product, uint32_t state, uint32_t part);
uint32_t product_observer_state(const struct product *product, uint32_t state);
/* What the whole product shows under a concealment. Free it with part_free, before the product. */
struct part *product_minimise(struct product *product, const struct concealment *concealment);
#endif
