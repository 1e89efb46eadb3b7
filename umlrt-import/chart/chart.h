/* Turns a state machine into its behaviour's graph. Outside orthogonal regions the active state is a place in
 * the graph; inside them it is a variable for each region, and the outermost orthogonal state is the place.
 */
#ifndef UMLRT_IMPORT_CHART_CHART_H
#define UMLRT_IMPORT_CHART_CHART_H
#include "umlrt-import/flow/translation.h"

/* Rewrites the triggers that are written in the notation of the FCVA paper. Call it once, first. */
void chart_read_annotations(struct translation *translation);
/* Makes the actors and their behaviours, as yet without graphs. False after an error. */
bool cast_actors(struct translation *translation);
void chart_build(struct behaviour *behaviour);
#endif
