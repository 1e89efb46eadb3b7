/* Which of several alphabets each event belongs to. */
#ifndef REFINE_COMPOSE_SHARING_H
#define REFINE_COMPOSE_SHARING_H
#include "cspt/base/event.h"

struct sharing {
    event_id lowest;
    uint32_t range;
    uint32_t *first;   /* by event - lowest, into `holders` */
    uint32_t *holders; /* indices of alphabets, ascending for each event */
};

struct holders {
    const uint32_t *items;
    uint32_t count;
};

struct sharing sharing_new(const struct event_set *const *alphabets, size_t count);
void sharing_clear(struct sharing *sharing);

static inline struct holders sharing_holders(const struct sharing *sharing, event_id event)
{
    uint32_t index = event - sharing->lowest;
    if (index >= sharing->range)
        return (struct holders){0};
    return (struct holders){sharing->holders + sharing->first[index],
                            sharing->first[index + 1] - sharing->first[index]};
}

/* The union of any number of sets. Free with g_free. */
struct event_set *sharing_union(const struct event_set *const *sets, size_t count);
/* Replaces `*set` by its union with one event. */
void sharing_add_event(struct event_set **set, event_id event);
#endif
