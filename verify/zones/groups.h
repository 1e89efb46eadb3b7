/* Splitting a system into groups that share nothing but time, because every event between them never happens.
 * Twenty watchdogs that all report to one supervisor, and never have to, are twenty-two such groups; searched
 * together, their timers would drift through every combination of phases.
 *
 * A listener has no outputs, and at its start takes some inputs without moving, as a watch for a rare fault
 * does. It is in no group. Leaving it out only adds runs, and none unless some group stirs it by another
 * event. */
#ifndef VERIFY_ZONES_GROUPS_H
#define VERIFY_ZONES_GROUPS_H
#include "verify/zones/scope.h"

struct zone_groups {
    const struct verifier *verifier;
    GPtrArray *scopes;
    GPtrArray *listeners;   /* of struct element */
    GPtrArray *stirring;    /* those of the scopes that can stir a listener */
    struct sharing sharing; /* without the listeners */
};

/* NULL if all is one group, or if some search needs more than `limit`, which `*too_large` then says. */
struct zone_groups *zone_groups_find(const struct verifier *verifier, struct zone_searcher *searcher,
                                     size_t limit, bool *too_large);
void zone_groups_free(struct zone_groups *groups);

/* The events that a scope shares with the groups outside it. Free with g_free. */
struct event_set *zone_groups_withheld(const struct zone_groups *groups, const GPtrArray *scope);
/* The union of the groups that have one of the events, or else the first. NULL if the events include one that
 * only listeners have, and those can be stirred. */
GPtrArray *zone_groups_around(const struct zone_groups *groups, const struct event_set *events);
/* The listeners, the groups that stir them, and one more group. */
GPtrArray *zone_groups_stirred(const struct zone_groups *groups, const GPtrArray *other);
#endif
