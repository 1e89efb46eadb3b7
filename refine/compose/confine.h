/* A few neighbouring elements as one part, explored only as far as what is known of the system allows. Alone,
 * a queue and its capsule can overflow and stop time, so no rule about single parts applies to them.
 *
 * A step that the system is known never to take leads to a state that accepts everything for ever. The system
 * cannot tell such a part from the elements themselves. */
#ifndef REFINE_COMPOSE_CONFINE_H
#define REFINE_COMPOSE_CONFINE_H
#include "refine/compose/element.h"

struct confinement {
    const GPtrArray *members; /* of struct element */
    /* Of struct element: monitors over the members' events that no trace of the system breaks. */
    const GPtrArray *known;
    const struct event_set *impossible; /* events that never occur in the system, or NULL */
    const struct event_set *kept;       /* the members' events that others take part in */
    size_t state_limit;
};

/* The part is minimised, and has no source that a path could be followed in. NULL past the limit or once the
 * budget has ended. Free with part_free. */
struct part *confine(const struct confinement *confinement, struct budget *budget);
#endif
