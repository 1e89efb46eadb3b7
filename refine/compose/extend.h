/* From paths in reduced products back to a run of the whole topology. */
#ifndef REFINE_COMPOSE_EXTEND_H
#define REFINE_COMPOSE_EXTEND_H
#include "refine/compose/product.h"
#include "refine/compose/walk.h"

/* A path through a product whose scope is a union of groups. */
struct route {
    const struct product *product;
    const struct part *minimised; /* if given, the path is through this quotient of the product */
    const GArray *path;           /* of struct lts_edge */
    size_t loop_start;            /* as in struct counterexample; a loop must hold a tock */
};

/* A walk that follows all the routes side by side. Their scopes are disjoint, and only a lone route may have
 * a loop. Groups that have no route, or have finished theirs, let time pass in whatever way they can; NULL if
 * one could not. A loop is repeated until the real state recurs. If that takes too long the walk has none. */
struct walk *extend_routes(const struct topology *topology, const struct route *routes, size_t count);
#endif
