/* Composes elements without building their product: each is concealed and minimised, and if the product of
 * those is still too large, neighbours are merged and minimised pair by pair (Crouzen and Lang, "Smart
 * Reduction", FASE 2011, but ordered by fewest neighbours). This is exact, since the equivalence is a
 * congruence for parallel composition and concealment. Elements outside the scope constrain nothing. */
#ifndef REFINE_COMPOSE_COMPOSE_H
#define REFINE_COMPOSE_COMPOSE_H
#include "refine/compose/element.h"
#include "refine/compose/product.h"

struct composition {
    const GPtrArray *scope; /* of struct element */
    /* Its observed and forbidden events are never concealed, nor are those of `noted` (which may be NULL). */
    struct product_options search;
    const struct event_set *noted;
    /* As in struct concealment. With RESIDUE_OTHER, `search.orders` must be ORDERS_ALL. */
    enum residue residue;
    const struct event_set *marked;
    bool flat; /* merge nothing */
};

/* The part of each element that the others in the scope, and the composition itself, need to see. NULL once
 * the budget has ended. Free with g_ptr_array_unref. */
GPtrArray *compose_parts(const struct composition *composition);
/* Its effort follows `search.state_limit`. Never NULL. */
struct product *compose(const struct composition *composition, struct budget *budget);
#endif
