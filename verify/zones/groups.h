/* Splitting a system into groups that share nothing but time, because every event between them never happens.
 * Twenty watchdogs that all report to one supervisor, and never have to, are twenty-one such groups; searched
 * together, their timers would drift through every combination of phases. */
#ifndef VERIFY_ZONES_GROUPS_H
#define VERIFY_ZONES_GROUPS_H
#include "verify/zones/scope.h"

/* Of scopes. NULL if all is one group, or if some search needs more than `limit`, which `*too_large` then
 * says.
 */
GPtrArray *zone_groups_find(const struct verifier *verifier, struct zone_searcher *searcher, size_t limit,
                            bool *too_large);
/* The union of the groups that have one of the events, or else the first. */
GPtrArray *zone_groups_around(const struct verifier *verifier, const GPtrArray *groups,
                              const struct event_set *events);
/* Makes a confirmed run of `scope`, which is a union of groups, one of the system, by letting the other
 * groups run for as long. NULL if one of them cannot, within the limit. */
struct counterexample *zone_groups_extend(const struct verifier *verifier, struct zone_searcher *searcher,
                                          const GPtrArray *groups, const GPtrArray *scope,
                                          const struct counterexample *run, size_t limit);
#endif
