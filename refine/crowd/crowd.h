/* Symmetry reduction by counting. Replicas that are alike form a crowd, and a state says only how many of
 * them are in each local state. The other elements are the centre. They need not be symmetric: a hub that
 * serves the replicas in the order of their indices is taken to serve them in any order. So the graph has
 * every run of the system and perhaps more, and a path in it counts only once crowd_walk has followed it.
 *
 * Plain queues are modelled directly, and independent steps are explored in one order, so the search is of
 * use even where no two replicas are alike. doc/reference/symmetry.md has the conditions, and
 * doc/proofs/symmetry.md the proofs. One thread at a time may use a crowd. */
#ifndef REFINE_CROWD_CROWD_H
#define REFINE_CROWD_CROWD_H
#include "refine/compose/walk.h"
#include "refine/crowd/plain_queue.h"
#include "refine/search/explore.h"

#define CROWD_NONE UINT32_MAX

/* Everything is borrowed but `replica_of`, which is copied. */
struct crowd_plan {
    const struct topology *topology;
    /* By element: the replica that it is thought to be part of, or CROWD_NONE. Nothing rests on that guess. A
     * replica that turns out to differ from most others joins the centre. */
    const uint32_t *replica_of;
    uint32_t replica_count;
    struct plain_queue *const *queues; /* by element; NULL for one that is no plain queue */
    const struct event_set *faults;    /* a search stops at these */
    const struct event_set *noted;     /* all that any watch will observe */
    size_t hub_limit;                  /* on the states and steps of an element that speaks to replicas */
};

/* NULL past the limit, or once the budget has ended. Borrows `budget`. */
struct crowd *crowd_new(const struct crowd_plan *plan, struct budget *budget);
void crowd_free(struct crowd *crowd);

/* Whether a search has taken a hub past the limit. No search gets anywhere then. */
bool crowd_is_spent(const struct crowd *crowd);
/* How many replicas are counted. A search may lower that. */
uint32_t crowd_size(const struct crowd *crowd);
/* The counted replica whose event this is, or CROWD_NONE. */
uint32_t crowd_replica_of(const struct crowd *crowd, event_id event);
/* The same number for the corresponding events of all counted replicas, and different ones otherwise. */
uint32_t crowd_action_of(const struct crowd *crowd, event_id event);
/* Flags, by replica, those that `events` tells from most others. */
void crowd_find_singled_out(const struct crowd *crowd, const struct event_set *events, bool *flags);

/* What a search looks at, beside faults. */
struct crowd_watch {
    const struct event_set *observed; /* whose order is kept; may be NULL */
    const struct observer *observer;  /* may be NULL */
    /* CROWD_NONE if what is observed singles out no counted replica. Otherwise it mentions this one alone,
     * and every replica gets an observer of its own, which reads its events as if they were this one's. */
    uint32_t subject;
};

struct crowd_graph;
/* Never NULL. It lasts until the next search of the crowd. */
struct crowd_graph *crowd_explore(struct crowd *crowd, const struct crowd_watch *watch, size_t state_limit);
void crowd_graph_free(struct crowd_graph *graph);

/* GRAPH_STOPPED at a fault, or at a step that breaks an observer. */
enum graph_outcome crowd_outcome(const struct crowd_graph *graph);
struct progress crowd_reached(const struct crowd_graph *graph);
bool crowd_stopped_at_fault(const struct crowd_graph *graph);
/* The path (of struct lts_edge) to where it stopped. Free with g_array_unref. */
GArray *crowd_stop_path(const struct crowd_graph *graph);

/* The next three are about a complete graph. */
/* All the noted events that may occur. Free with g_free. */
struct event_set *crowd_events(const struct crowd_graph *graph);
/* Whether every run of the system can go on, and has tocks for ever; or with `events`, declared events. */
bool crowd_goes_on(const struct crowd_graph *graph, bool events);
/* Its steps, each with the event of one of the replicas, or EVENT_OTHER for one that is neither noted nor
 * shared. It belongs to the graph, and is NULL once the budget has ended. */
const struct lts *crowd_lts(struct crowd_graph *graph);

/* A run of the real elements along a path (of struct lts_edge) from the initial state. If none is found it is
 * NULL, and `*suspect` receives a replica that should not have been counted, or CROWD_NONE. With `seed` 0 it
 * ends in a state that the path's end stands for. With another it only has corresponding events, of replicas
 * that depend on the seed. */
struct walk *crowd_walk(const struct crowd_graph *graph, const GArray *path, uint32_t seed,
                        uint32_t *suspect);
#endif
