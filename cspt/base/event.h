/* Events as small integers, and finite sets of them. A script (or an .aut file) numbers its own events. */
#ifndef CSPT_BASE_EVENT_H
#define CSPT_BASE_EVENT_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t event_id;
enum {
    EVENT_TAU,
    EVENT_TICK,
    /* The private event of a timeout step. Outside the semantics it is only ever the cause of a tau. */
    EVENT_TIMEOUT,
    /* `tock` has this number in every script that has it. */
    EVENT_TOCK,
    /* Stands for any concealed visible event in a reduced machine; no script performs it. */
    EVENT_OTHER,
    EVENT_FIRST_DECLARED
};

/* Of two event_id, for qsort and bsearch. */
int event_compare(const void *first, const void *second);

/* Immutable; `items` ascends without repeats. Free with g_free. */
struct event_set {
    size_t count;
    event_id items[];
};

/* `items` may be in any order, with repeats. */
struct event_set *event_set_new(const event_id *items, size_t count);
struct event_set *event_set_union(const struct event_set *first, const struct event_set *second);
struct event_set *event_set_intersection(const struct event_set *first, const struct event_set *second);
struct event_set *event_set_difference(const struct event_set *first, const struct event_set *second);
bool event_set_has(const struct event_set *set, event_id event);
bool event_set_is_subset(const struct event_set *part, const struct event_set *whole);

/* One step of a run. `cause` is the event before it was hidden: for a tau that hides nothing it is EVENT_TAU,
 * and for a visible step the event itself. */
struct run_step {
    event_id event, cause;
};
#endif
