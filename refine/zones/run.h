/* From a path of zones to a run with concrete times. */
#ifndef REFINE_ZONES_RUN_H
#define REFINE_ZONES_RUN_H
#include "refine/zones/space.h"

/* Appends to `run` the steps to `node`, each as early as can be. They end in one of the zones of `ends`, if
 * that is given, and then take `edge`, if that is. The node must not stem from joined zones. False if the
 * path leads into no zone of `ends`: extrapolation has added to the node states that only resemble those on
 * the path. */
bool zone_graph_run(struct zone_graph *graph, const struct zone_node *node, const struct zone_list *ends,
                    const struct timed_edge *edge, struct counterexample *run);
#endif
