/* The abstraction: joining the many zones of a place into a few convex hulls, which are widened as in
 * abstract interpretation (Mine, PADO 2001). A hull forgets the phases between periodic timers, and widening
 * stops it from counting a long timer down in steps of a short one. */
#ifndef REFINE_ZONES_HULL_H
#define REFINE_ZONES_HULL_H
#include "refine/zones/graph.h"

/* `needs` is as for zone_includes. */
bool hulls_cover(struct zone_graph *graph, const struct place *place, const int64_t *needs);
/* Makes a hull of the origin's place include the zone, which it may change. */
void hulls_join(struct zone_graph *graph, const struct zone_node *origin, int64_t *zone);
#endif
