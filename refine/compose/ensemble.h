/* The elements of a system, and its groups: the sets of elements that shared events connect. Groups have
 * nothing in common but time. A scope is a GPtrArray of elements in the ensemble's order. */
#ifndef REFINE_COMPOSE_ENSEMBLE_H
#define REFINE_COMPOSE_ENSEMBLE_H
#include "refine/compose/element.h"
#include "refine/compose/sharing.h"

struct ensemble {
    GPtrArray *elements;
    struct sharing sharing;
    GPtrArray *groups;  /* of scopes */
    uint32_t *group_of; /* by element */
};

/* Takes the array, which must free its elements. */
struct ensemble *ensemble_new(GPtrArray *elements);
void ensemble_free(struct ensemble *ensemble);

static inline struct element *ensemble_element(const struct ensemble *ensemble, size_t index)
{
    return ensemble->elements->pdata[index];
}

/* The holders of `events`, and all elements at most `distance` shared events away from one. Free the results
 * with g_ptr_array_unref and g_free. */
GPtrArray *ensemble_around(const struct ensemble *ensemble, const struct event_set *events,
                           unsigned distance);
struct event_set *ensemble_scope_events(const GPtrArray *scope);
/* The events of the element that no other holds. Free with g_free. */
struct event_set *ensemble_unshared(const struct ensemble *ensemble, const struct element *element);
/* The events of the scope that some element outside it holds too. Free with g_free. */
struct event_set *ensemble_boundary(const struct ensemble *ensemble, const GPtrArray *scope);
#endif
