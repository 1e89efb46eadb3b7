/* The elements of a system, and its groups: the sets of elements that shared events connect. Groups have
 * nothing in common but time. A scope is a GPtrArray of elements in the topology's order. */
#ifndef REFINE_COMPOSE_TOPOLOGY_H
#define REFINE_COMPOSE_TOPOLOGY_H
#include "refine/compose/element.h"
#include "refine/compose/sharing.h"

struct topology {
    GPtrArray *elements;
    struct sharing sharing;
    GPtrArray *groups;  /* of scopes */
    uint32_t *group_of; /* by element */
};

/* Takes the array, which must free its elements. */
struct topology *topology_new(GPtrArray *elements);
void topology_free(struct topology *topology);

static inline struct element *topology_element(const struct topology *topology, size_t index)
{
    return topology->elements->pdata[index];
}

/* The holders of `events`, and all elements at most `distance` shared events away from one. Free the results
 * with g_ptr_array_unref and g_free. */
GPtrArray *topology_around(const struct topology *topology, const struct event_set *events,
                           unsigned distance);
struct event_set *topology_scope_events(const GPtrArray *scope);
/* The events of the element that no other holds. Free with g_free. */
struct event_set *topology_unshared(const struct topology *topology, const struct element *element);
/* The events of the scope that some element outside it holds too. Free with g_free. */
struct event_set *topology_boundary(const struct topology *topology, const GPtrArray *scope);
#endif
