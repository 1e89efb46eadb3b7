/* A transition system with numbered states, held whole or found state by state from a machine. One thread at
 * a time may use an automaton, but any number may use its leaf. */
#ifndef REFINE_COMPOSE_AUTOMATON_H
#define REFINE_COMPOSE_AUTOMATON_H
#include "cspt/compile/leaf/leaf.h"

/* A machine's tick becomes a loop with this event, so that time goes on after it. No closed process shows the
 * event whose number it borrows. */
#define EVENT_ENDED ((event_id)EVENT_TIMEOUT)

/* Sorted by event. They last as long as their automaton. Read a target through automaton_target. */
struct edges {
    const struct lts_edge *items;
    uint32_t count;
};
struct edges edges_with(struct edges edges, event_id event);

static inline struct edges edges_of(const struct lts *lts, uint32_t state)
{
    return (struct edges){lts->edges + lts->first[state], lts->first[state + 1] - lts->first[state]};
}

struct automaton;

/* These two borrow their arguments, and leave out the steps on declared events outside `alphabet`. The first
 * gives NULL past `state_limit`. For the second, `foresight` is how many states may be expanded to answer
 * automaton_look_ahead. */
struct automaton *automaton_whole(struct machine *machine, const struct event_set *alphabet,
                                  size_t state_limit, struct budget *budget);
struct automaton *automaton_on_demand(struct machine *machine, const struct event_set *alphabet,
                                      uint32_t foresight, struct budget *budget);
/* Takes `lts`, and passes on NULL. Borrows `alphabet`, which has all its declared events. */
struct automaton *automaton_of_lts(struct lts *lts, const struct event_set *alphabet);
void automaton_free(struct automaton *automaton);

/* NULL if it is on demand. */
const struct lts *automaton_lts(const struct automaton *automaton);
/* On demand, of those met so far. */
size_t automaton_state_count(const struct automaton *automaton);
/* The automaton as the leaf of a network, which must not free it. NULL once the budget has ended. */
struct leaf *automaton_leaf(struct automaton *automaton);
/* An event outside the alphabet that has been met so far, or EVENT_TAU. */
event_id automaton_stray_event(const struct automaton *automaton);

/* State 0 is the initial one. False if the machine has failed or the states have become too many. */
bool automaton_edges(struct automaton *automaton, uint32_t state, struct edges *edges);
/* Where one of its edges leads. EXPANSION_FAILED once the budget has ended. */
uint32_t automaton_target(struct automaton *automaton, const struct lts_edge *edge);
/* The events of all states that `state` reaches before the next tock, or NULL if those are too many. */
const struct event_set *automaton_look_ahead(struct automaton *automaton, uint32_t state);

/* machine_explain for the path that takes `length` edges from the initial state. */
bool automaton_explain(const struct automaton *automaton, const struct lts_edge *path, size_t length,
                       GArray *run, size_t *index_in_run);
#endif
