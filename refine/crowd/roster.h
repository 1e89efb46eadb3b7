/* Which replicas are counted, and which of their events correspond. These are the conditions that the
 * alphabets decide: a counted replica shares an event with no other, unless it does so with all; and its
 * elements have as many events as theirs, with the same partners, links and faults, in the same order. */
#ifndef REFINE_CROWD_ROSTER_H
#define REFINE_CROWD_ROSTER_H
#include "refine/crowd/crowd.h"

/* ACTION_QUIET stands for the events of a hub that nobody else sees. */
enum { ACTION_TAU, ACTION_QUIET, ACTION_TOCK, FIRST_DECLARED_ACTION };

enum reach {
    REACH_CENTRE, /* no counted replica takes part */
    REACH_ONE,    /* each has an event of its own */
    REACH_ALL,    /* all take part in the one event */
};

/* An event, or the corresponding events of all counted replicas. */
struct action {
    enum reach reach;
    bool is_fault;
    event_id *events;                /* by replica for REACH_ONE, and else just one */
    uint32_t *holders, holder_count; /* slots, ascending, but for the queue */
    uint32_t queue;                  /* the slot of the plain queue that it enters or leaves, or CROWD_NONE */
    uint32_t message;                /* if it enters one: the action by which it will leave */
    /* If it enters or leaves one: the slot that sends it, or CROWD_NONE if several elements may. */
    uint32_t sender;
    /* If it takes a replica's message from a queue of the centre: its place among such actions. */
    uint32_t tally;
};

/* An element of the centre, or the corresponding elements of all counted replicas. */
struct slot {
    struct element **elements;
    uint32_t copies;
    const struct plain_queue *queue; /* of the first; or NULL */
    uint32_t
        hub; /* if it is in the centre and takes part in the replicas' own events: its place among those */
};

struct roster {
    uint32_t size;      /* how many replicas are counted: none, or at least two */
    uint32_t *replicas; /* their numbers in the plan */
    struct slot *slots; /* those of the centre come first */
    uint32_t slot_count, centre_count, hub_count, tally_count;
    struct action *actions;
    uint32_t action_count;
    /* By event from `lowest` on: its action, and for REACH_ONE its place in `replicas`. */
    event_id lowest;
    uint32_t range, *action_of, *place_of;
};

/* Counts those of the replicas flagged in `counted` that meet the conditions, and clears the others' flags.
 */
struct roster *roster_new(const struct crowd_plan *plan, bool *counted);
void roster_free(struct roster *roster);

/* CROWD_NONE if no element has it. */
static inline uint32_t roster_action(const struct roster *roster, event_id event)
{
    if (event < EVENT_FIRST_DECLARED)
        return event == EVENT_TAU ? ACTION_TAU : event == EVENT_TOCK ? ACTION_TOCK : CROWD_NONE;
    return event - roster->lowest < roster->range ? roster->action_of[event - roster->lowest] : CROWD_NONE;
}

/* The place of the replica whose own event it is, or CROWD_NONE. */
static inline uint32_t roster_place(const struct roster *roster, event_id event)
{
    return event - roster->lowest < roster->range ? roster->place_of[event - roster->lowest] : CROWD_NONE;
}

static inline event_id action_event(const struct action *action, uint32_t place)
{
    return action->events[action->reach == REACH_ONE ? place : 0];
}

/* The place of a value that occurs most often; the first, if several do. `count` is at least 1. */
uint32_t most_usual(const uint64_t *values, uint32_t count);
#endif
