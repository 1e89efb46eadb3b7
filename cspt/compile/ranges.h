/* Sets of events as intervals, so that "every event but these" is as cheap as a channel. Immutable; free with
 * g_free. */
#ifndef CSPT_COMPILE_RANGES_H
#define CSPT_COMPILE_RANGES_H
#include "cspt/base/event.h"

/* `bounds` ascends strictly. An event is a member if an odd number of bounds are at or below it. */
struct ranges {
    size_t count;
    event_id bounds[];
};

/* One past the last event of an interval that never ends. */
#define RANGES_END UINT32_MAX

/* Bit 2 * a + b says whether an event is in the result, given whether it is in the first and the second. */
enum ranges_operation { RANGES_MINUS = 4, RANGES_AND = 8, RANGES_OR = 14 };

/* The events from `low` up to `high`. */
struct ranges *ranges_between(event_id low, event_id high);
struct ranges *ranges_from_set(const struct event_set *events);
/* `events` may be in any order, with repeats. */
struct ranges *ranges_from_events(const event_id *events, size_t count);
struct ranges *ranges_copy(const struct ranges *set);
struct ranges *ranges_combine(const struct ranges *first, enum ranges_operation operation,
                              const struct ranges *second);
/* Replaces `*set` by its combination with `other`. */
void ranges_update(struct ranges **set, enum ranges_operation operation, const struct ranges *other);
/* The union of `count` sets, which it frees. */
struct ranges *ranges_unite(struct ranges **sets, size_t count);
/* How many bounds are at or below the event. */
size_t ranges_bounds_up_to(const struct ranges *set, event_id event);
static inline bool ranges_has(const struct ranges *set, event_id event)
{
    return ranges_bounds_up_to(set, event) % 2 == 1;
}
/* The same for events that are asked about in ascending order. `*passed` starts at 0. */
static inline bool ranges_has_next(const struct ranges *set, size_t *passed, event_id event)
{
    if (*passed < set->count && set->bounds[*passed] <= event &&
        (++*passed < set->count && set->bounds[*passed] <= event))
        *passed = ranges_bounds_up_to(set, event);
    return *passed % 2 == 1;
}
bool ranges_equal(const struct ranges *first, const struct ranges *second);
#endif
