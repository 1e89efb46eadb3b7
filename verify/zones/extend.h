/* From a run of some groups to a run of the system. */
#ifndef VERIFY_ZONES_EXTEND_H
#define VERIFY_ZONES_EXTEND_H
#include "verify/zones/groups.h"

/* Makes a confirmed run of `scope`, which is a union of groups and listeners, one of the system, by letting
 * the other groups run for as long. It has no loop. NULL if one of them cannot within the limit, or if a
 * listener does not allow the result. */
struct counterexample *zone_groups_extend(const struct zone_groups *groups, struct zone_searcher *searcher,
                                          const GPtrArray *scope, const struct counterexample *run,
                                          size_t limit);
#endif
