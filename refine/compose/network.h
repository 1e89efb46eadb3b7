/* The elements of a system, and its groups: the sets of elements that shared events connect. Groups have
 * nothing in common but time. A scope is a GPtrArray of elements in the network's order. */
#ifndef REFINE_COMPOSE_NETWORK_H
#define REFINE_COMPOSE_NETWORK_H
#include "refine/compose/element.h"
#include "refine/compose/sharing.h"

struct network {
    GPtrArray *elements;
    struct sharing sharing;
    GPtrArray *groups;  /* of scopes */
    uint32_t *group_of; /* by element */
};

/* Takes the array, which must free its elements. */
struct network *network_new(GPtrArray *elements);
void network_free(struct network *network);

static inline struct element *network_element(const struct network *network, size_t index)
{
    return network->elements->pdata[index];
}

/* The holders of `events`, and all elements at most `distance` shared events away from one. Free the results
 * with g_ptr_array_unref and g_free. */
GPtrArray *network_around(const struct network *network, const struct event_set *events, unsigned distance);
struct event_set *network_scope_events(const GPtrArray *scope);
#endif
