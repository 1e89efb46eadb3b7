/* An element of the centre that takes part in the replicas' own events, with their identities forgotten.
 *
 * In each of its states it gives each replica a role, such as "has not been asked yet" or "is owed the
 * reply". A step then names no replica, but only roles, and any replica in the role may take part. That adds
 * runs and loses none, however the roles are chosen. Here two replicas have the same role if the hub may next
 * do the same things with each, and to the same effect. */
#ifndef REFINE_CROWD_HUB_H
#define REFINE_CROWD_HUB_H
#include "refine/crowd/roster.h"

enum { MOST_PICKS = 3 };

struct role_change {
    uint32_t from, to;
};

/* What a step does. All its fields are whole words, and equal steps have equal bytes. */
struct hub_step {
    uint32_t action;
    uint32_t is_held_back;      /* it has not been explored, and a search that needs it must call hub_grow */
    struct role_change partner; /* of the replica that takes part, in an action of REACH_ONE */
    uint32_t with_any;          /* every replica in that role is offered the action */
    /* Of the other replicas, one makes each of the first `picks` changes, and then all that are left make the
     * remaining ones. */
    uint32_t picks, count;
    struct role_change changes[];
};

struct hub;

/* NULL past the plan's limit, if a step singles out more than MOST_PICKS replicas, or once the budget has
 * ended. */
struct hub *hub_new(const struct crowd_plan *plan, const struct roster *roster, uint32_t slot,
                    struct budget *budget);
void hub_free(struct hub *hub);
/* Explores what a state of hub_lts holds back on an action. That renumbers states, steps and roles. After
 * false, as for hub_new, the hub can only be freed. */
bool hub_grow(struct hub *hub, uint32_t state, uint32_t action);

/* Minimised by strong bisimulation. Its events are for hub_step. */
const struct lts *hub_lts(const struct hub *hub);
const struct hub_step *hub_step(const struct hub *hub, event_id event);
/* These two take an explored state of element_automaton(element, 0). */
uint32_t hub_class(const struct hub *hub, uint32_t state);
uint32_t hub_role(const struct hub *hub, uint32_t state, uint32_t place);
/* Whether each state that takes some replica's message from a queue would take any replica's. */
bool hub_is_impartial(const struct hub *hub);
#endif
