/* One operand of a system: a component, or the monitor of something known or assumed. It takes part in tock
 * and in every event of its alphabet. One thread at a time may use an element. */
#ifndef REFINE_COMPOSE_ELEMENT_H
#define REFINE_COMPOSE_ELEMENT_H
#include "refine/compose/part.h"

enum element_kind {
    ELEMENT_COMPONENT,
    /* A component, such as a queue, that alone has far more states than its neighbours let it reach. It is
     * only ever explored on demand, and so is a monitor. */
    ELEMENT_BUFFER,
    ELEMENT_MONITOR,
};

struct element {
    enum element_kind kind;
    struct machine *machine;
    struct event_set *alphabet; /* without tock */
    size_t least_limit;         /* up to so many states it is always held whole */
    size_t index;               /* in its topology, if it is in one */
    struct budget *budget;

    struct automaton *whole, *on_demand;
    size_t tried_limit;
    GPtrArray *parts;
};

/* Takes `machine`, whose steps must be those of the process itself, unreduced. Copies `alphabet`. */
struct element *element_new(enum element_kind kind, struct machine *machine, const struct event_set *alphabet,
                            size_t least_limit, struct budget *budget);
void element_free(struct element *element);

/* Whole if it has at most `state_limit` or `least_limit` states, and else on demand. */
struct automaton *element_automaton(struct element *element, size_t state_limit);
/* How many of its states have been met so far. */
size_t element_states_met(const struct element *element);
/* An event outside the alphabet that it has been seen to offer, or EVENT_TAU. */
event_id element_stray_event(const struct element *element);

/* Minimised if element_automaton is whole. Otherwise it keeps all its events. Only `concealment->kept` may
 * hold EVENT_ENDED. The part belongs to the element; NULL once the budget has ended. */
struct part *element_part(struct element *element, const struct concealment *concealment, size_t state_limit);
#endif
