/* A picture of an explicit machine. */
#ifndef FCVA_DRAW_BEHAVIOUR_H
#define FCVA_DRAW_BEHAVIOUR_H
#include "cspt/machine/lts.h"
#include "fcva/draw/graph.h"
#include "fcva/model.h"

/* With `fold`, states that only a run of tocks leads through are one node, whose clock starts on entry. An
 * edge then carries the interval in which it can be taken, and a node the latest time at which it is left. */
Agraph_t *draw_behaviour(const char *id, const struct lts *lts, const struct model *model, bool fold);
#endif
