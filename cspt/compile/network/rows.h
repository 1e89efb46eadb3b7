/* The rules that a leaf allows in each of its states, as a row of bits that is worked out when the state is
 * first met. This gives a large leaf, or one that is expanded on demand, nearly the speed of a table. States
 * that allow the same rules share a row. Any thread may ask for one. */
#ifndef CSPT_COMPILE_NETWORK_ROWS_H
#define CSPT_COMPILE_NETWORK_ROWS_H
#include <pthread.h>

#include "cspt/compile/leaf/slots.h"
#include "cspt/compile/network/layout.h"

/* A rule that asks a leaf for an event from `low` up to `high`. */
struct trigger {
    event_id low, high;
    uint32_t bit;
};

/* A row is one plane after another. Only a network with ample sets has more than the first. */
enum plane {
    PLANE_ALLOWED,       /* the leaf offers the rule's event, or takes no part in the rule */
    PLANE_ALLOWED_LATER, /* the same in some state that the leaf may reach before the next tock */
    PLANE_OFFERED,       /* it takes part, and offers the event */
    PLANE_MOVES,         /* and may then be in another state */
    PLANE_BRANCHES,      /* and has several edges for it */
    PLANE_COUNT
};

struct leaf_rows {
    struct field field;
    uint32_t width;    /* of a plane, in words */
    uint32_t *columns; /* which word of the rules' bits each word of a plane stands for, ascending */
    struct slots by_state;

    const struct network *network;
    uint32_t leaf;
    GArray *mentions;     /* of struct trigger, ascending by event, with the bits of a plane */
    pthread_mutex_t lock; /* guards the rest */
    struct numbering *distinct;
    GPtrArray *rows; /* by their numbers in `distinct` */
    uint64_t *draft;
};

/* Takes `mentions`: the leaf's triggers, ascending by bit. */
void leaf_rows_init(struct leaf_rows *rows, const struct network *network, uint32_t leaf, struct field field,
                    GArray *mentions);
void leaf_rows_clear(struct leaf_rows *rows);

/* The slow part of leaf_rows_get. */
const uint64_t *leaf_rows_make(struct leaf_rows *rows, uint32_t state);
/* The row for a state of the network. NULL if the leaf fails, or once the budget has ended. */
static inline const uint64_t *leaf_rows_get(struct leaf_rows *rows, const uint64_t *network_state)
{
    uint32_t state = field_read(rows->field, network_state);
    const uint64_t *row = slots_get(&rows->by_state, state);
    return G_LIKELY(row != NULL) ? row : leaf_rows_make(rows, state);
}

/* Sorts an array of triggers by event. */
void triggers_sort(GArray *triggers);
/* Of such triggers, the first whose events do not all lie below `event`. */
static inline const struct trigger *triggers_find(const struct trigger *begin, const struct trigger *end,
                                                  event_id event)
{
    if (begin == end || begin->high > event)
        return begin;
    while (begin < end) {
        const struct trigger *middle = begin + (end - begin) / 2;
        if (middle->high <= event)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}
#endif
