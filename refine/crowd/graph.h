/* What the files of this folder share: a crowd, and the graph of a search of it. */
#ifndef REFINE_CROWD_GRAPH_H
#define REFINE_CROWD_GRAPH_H
#include "cspt/base/numbering.h"
#include "refine/crowd/hub.h"
#include "refine/crowd/lockstep.h"

/* What the search takes for granted of a plain queue, so that it can leave out some orders of steps. Each is
 * watched in every state. When one is seen to be false it is dropped, and the search starts again. */
enum presumption {
    /* The messages that arrive in one instant all come from one sender, or are all the same. */
    PRESUME_NO_RACE = 1,
    /* No more arrive in one instant than it has places. */
    PRESUME_ROOM = 2,
    /* None arrives in an instant in which its reader, finding it empty, has done something else. */
    PRESUME_NO_LATECOMER = 4,
    PRESUME_ALL = 7,
};

struct crowd {
    struct crowd_plan plan;
    struct budget *budget;
    bool *counted;         /* by replica */
    struct roster *roster; /* NULL if it could not be made again without a replica that differs */
    /* By slot. One that is no plain queue has one of the first two. */
    struct hub **hubs;
    struct lockstep **locksteps;
    unsigned *presumptions;
    bool in_every_order; /* the chosen steps were seen to go round in a cycle */
};

/* So many replicas have the same local state. */
struct group {
    uint32_t local, count;
};

struct crowd_step {
    uint32_t target, action;
    uint32_t slot;          /* that has offered it */
    uint32_t before, after; /* the local state of the one replica that takes part, or CROWD_NONE */
};

enum state_flag {
    STATE_REDUCED = 1, /* only some of its steps were followed */
    STATE_MOVES = 2,   /* every real state that it stands for has a step */
};

struct crowd_node {
    uint32_t first_step;
    uint32_t parent;
    uint8_t flags;
};

/* A step that a hub holds back. */
struct shortfall {
    struct hub *hub; /* NULL if there is none */
    uint32_t state, action;
};

/* A state is a word for each slot of the centre, one for the observer, and then its groups by ascending local
 * state. A local state is a word for each slot of a replica, its role for each hub, how many of its messages
 * wait for each action with a tally, and the state of its own observer. */
struct crowd_graph {
    struct crowd *crowd;
    struct crowd_watch watch;
    struct budget *budget; /* its own share */
    struct numbering *states, *locals, *contents;
    uint32_t roles_at, tallies_at, observer_at; /* in a local state */

    enum graph_outcome outcome;
    bool at_fault, misled;      /* by a presumption */
    struct shortfall shortfall; /* that has ended the search */
    struct crowd_node *nodes;   /* by state, and one more */
    struct crowd_step *steps;
    uint32_t step_count;
    uint32_t expanded; /* the state in hand; if it has stopped, the last step is from there */
    struct lts *lts;
};

static inline const uint32_t *graph_local(const struct crowd_graph *graph, uint32_t local)
{
    return numbering_key(graph->locals, local, NULL);
}

static inline event_id graph_event(const struct crowd_graph *graph, const struct crowd_step *step)
{
    return graph->crowd->roster->actions[step->action].events[0];
}

/* Whether a queue may give up a message that is not its oldest. Without a race, there is none to overtake. */
static inline bool graph_is_disorderly(const struct crowd_graph *graph, uint32_t queue)
{
    const struct crowd *crowd = graph->crowd;
    return crowd->roster->slots[queue].queue->is_loose && (crowd->presumptions[queue] & PRESUME_NO_RACE) == 0;
}

/* Explores breadth first, and sets the outcome (search.c). */
void graph_search(struct crowd_graph *graph, size_t state_limit);
#endif
