/* Keeping only the zones that no other covers. */
#ifndef REFINE_ZONES_STORE_H
#define REFINE_ZONES_STORE_H
#include "refine/zones/graph.h"

/* Adds a node like `origin` with this zone, which it may change, unless another covers it. */
void zone_graph_store(struct zone_graph *graph, const struct zone_node *origin, int64_t *zone);
#endif
