/* The steps of one state of a crowd. A function that gives false has met a failure, a stop or a false
 * presumption, which ends the search; the graph says which. */
#ifndef REFINE_CROWD_STEPS_H
#define REFINE_CROWD_STEPS_H
#include "refine/crowd/graph.h"

/* A slot, and if it is a replica's, the place of that replica's group in the state; else CROWD_NONE. */
struct mover {
    uint32_t slot, group;
};

/* Keeps the state in hand, and the step that is being put together. */
struct stepper {
    struct crowd_graph *graph;
    const struct roster *roster;
    bool *observed;   /* by action */
    uint32_t subject; /* its place among the counted replicas, or CROWD_NONE */
    struct observer_memory memory;

    uint32_t *centre; /* with the observer */
    struct group *groups;
    uint32_t group_count;

    struct crowd_step step;
    uint32_t *partner;    /* the local state of the replica that takes part */
    uint32_t passed_over; /* an empty queue that the mover does not wait for, or CROWD_NONE */
    uint32_t *target;
    bool is_certain; /* some step that was added is possible wherever its replica is in the crowd */
};

struct stepper *stepper_new(struct crowd_graph *graph);
void stepper_free(struct stepper *stepper);

bool stepper_add_initial_state(struct stepper *stepper);
void stepper_load(struct stepper *stepper, uint32_t state);

/* The state of a slot, as seen from a mover: a replica's slot is that of the mover's group. */
uint32_t stepper_slot_state(const struct stepper *stepper, struct mover mover, uint32_t slot);
/* Appends to `actions` (of uint32_t) each that the mover offers, once. */
bool stepper_list_offers(struct stepper *stepper, struct mover mover, GArray *actions);
/* Adds to the graph every step on an action that the mover offers. `*certain` is set if each real state that
 * the state in hand stands for has one. */
bool stepper_follow(struct stepper *stepper, struct mover mover, uint32_t action, bool *certain);
#endif
