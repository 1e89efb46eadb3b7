/* The corresponding elements of all counted replicas, explored side by side. A state stands for one state of
 * each, and has edges only if all offer corresponding events. That is the condition that the replicas behave
 * alike, checked for just the states that a search reaches. An element of the centre is the case of one copy.
 */
#ifndef REFINE_CROWD_LOCKSTEP_H
#define REFINE_CROWD_LOCKSTEP_H
#include "refine/crowd/roster.h"

struct lockstep;

/* The edges that have the numbers from `first` up to `end`. Those with the same action are adjacent. */
struct edge_range {
    uint32_t first, end;
};

/* Borrows all its arguments. It clears the flag in `counted` of each replica that it finds to differ. */
struct lockstep *lockstep_new(const struct roster *roster, uint32_t slot, bool *counted,
                              struct budget *budget);
void lockstep_free(struct lockstep *lockstep);

/* State 0 is the initial one. False if the replicas differ there, or an automaton has failed. */
bool lockstep_edges(struct lockstep *lockstep, uint32_t state, struct edge_range *edges);
uint32_t lockstep_action(const struct lockstep *lockstep, uint32_t edge);
/* Where an edge of `state` leads. CROWD_NONE once the budget has ended. */
uint32_t lockstep_target(struct lockstep *lockstep, uint32_t state, uint32_t edge);
/* The state of one copy, in element_automaton(element, 0). */
uint32_t lockstep_state_of(const struct lockstep *lockstep, uint32_t state, uint32_t copy);
#endif
