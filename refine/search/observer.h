/* Automata that watch a system. */
#ifndef REFINE_SEARCH_OBSERVER_H
#define REFINE_SEARCH_OBSERVER_H
#include "cspt/base/event.h"

/* A deterministic automaton that reads every visible event and blocks none. Any thread may call `step`. */
struct observer {
    uint32_t start;
    uint32_t (*step)(void *context, uint32_t state, event_id event);
    void *context;
};
#define OBSERVER_BROKEN (UINT32_MAX - 1)
#define OBSERVER_FAILED UINT32_MAX

/* An observer may take a lock for every step, so each thread remembers its latest answers. Start from zeros.
 */
enum { OBSERVER_REMEMBERED_STEPS = 1024 };
struct observer_memory {
    struct observer_step {
        uint32_t source;
        event_id event;
        uint32_t target;
    } steps[OBSERVER_REMEMBERED_STEPS];
};

static inline uint32_t observer_step(const struct observer *observer, struct observer_memory *memory,
                                     uint32_t state, event_id event)
{
    if (event == EVENT_TAU)
        return state;
    struct observer_step *step = &memory->steps[(state * 0x9e3779b1U + event) % OBSERVER_REMEMBERED_STEPS];
    if (step->source != state || step->event != event)
        *step = (struct observer_step){state, event, observer->step(observer->context, state, event)};
    return step->target;
}
#endif
