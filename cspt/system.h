/* A system of components, with all that a verifier needs to know about it beside its script. Whoever makes
 * one owns its members, whether it was written by hand or generated from a model. */
#ifndef CSPT_SYSTEM_H
#define CSPT_SYSTEM_H
#include "cspt/script.h"

enum component_kind {
    COMPONENT_PROCESS,
    /* A generated state machine. It takes every message at any time, so alone it often has far more states
     * than in the system. It keeps to its alphabet by construction. */
    COMPONENT_REACTIVE,
    /* A queue, or the like, whose states are worth exploring only as far as its neighbours lead it. */
    COMPONENT_BUFFER,
};

struct system_component {
    enum component_kind kind;
    char *name; /* as the modeller calls it */
    /* If not 0, it is a queue with so many places that is first in, first out, and does nothing else: see
     * refine/crowd/plain_queue.h. Its maker vouches for that. */
    uint32_t plain_places;
    bool is_loose; /* in that queue, one sender may overtake another */
};

/* Events whose occurrence says something about one instance of a state machine. */
enum probe_kind {
    PROBE_STATE,      /* it enters a state */
    PROBE_TRANSITION, /* it takes a transition */
    PROBE_DROP,       /* it drops a message */
    PROBE_STEP,       /* it takes any transition, and is expected to keep doing so */
    PROBE_SERVICE,    /* the same for one that may well come to rest */
};

struct probe {
    enum probe_kind kind;
    const char *instance;
    /* Of a state or a transition: the instance's class, and its own identifier (or NULL) and name. */
    const char *class, *element, *name;
    struct event_set *events;
    /* Unless one of these can occur, it is no news that `events` cannot. May be NULL. */
    struct event_set *given;
};

struct system {
    struct script *script;
    const char *const *settings;             /* that it was loaded with */
    const struct architecture *architecture; /* with at least one component */
    struct system_component *components;     /* in its order */

    /* The events that report an exceeded bound, after which the system says nothing of what follows. NULL if
     * it has no bounds. */
    struct event_set *faults;
    struct probe *probes; /* NULL if nothing is to be probed */
    size_t probe_count;
    bool abstracted;           /* it has runs that the real thing may lack */
    const char *timelock_hint; /* a sentence on the likely cause of a timelock, or NULL */

    int64_t tock_nanoseconds; /* 0 if time has no units */
    /* An event as the modeller calls it. Free with g_free. */
    char *(*event_name)(const void *context, event_id event);
    const void *context;
};
#endif
