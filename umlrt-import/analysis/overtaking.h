/* Where the threads are left open: the queues in which one sender must be allowed to overtake another. */
#ifndef UMLRT_IMPORT_ANALYSIS_OVERTAKING_H
#define UMLRT_IMPORT_ANALYSIS_OVERTAKING_H
#include "umlrt-import/flow/translation.h"

/* A set of struct actor, which belongs to the translation. For every other receiver, a run in which a message
 * of its own thread overtakes in no time gives each claim the verdict of one in which it is sent earlier. */
GHashTable *receivers_that_show_overtaking(const struct translation *translation);
#endif
