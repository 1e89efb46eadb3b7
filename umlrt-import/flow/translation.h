/* What the stages of a translation share. Everything in it belongs to its pool. */
#ifndef UMLRT_IMPORT_FLOW_TRANSLATION_H
#define UMLRT_IMPORT_FLOW_TRANSLATION_H
#include "cspt/base/budget.h"
#include "umlrt-import/flow/allocate.h"
#include "umlrt-import/flow/graph.h"
#include "umlrt-import/settings/settings.h"
#include "umlrt-import/timing.h"

/* A way in which the CSP+T departs from the code. */
struct abstraction {
    unsigned index;
    const char *element, *text;
};

/* One index of a channel of one instance. */
struct endpoint {
    struct actor *actor;
    struct channel *channel;
    unsigned index;
};

enum link_kind {
    LINK_QUEUED,  /* through the receiver's queue */
    LINK_DIRECT,  /* the sender's event is the receiver's */
    LINK_OUTSIDE, /* one end is the environment, and has no actor */
    LINK_LOST,    /* there is no receiver */
    LINK_INITIAL, /* no sender: it is in the queue from the start */
};

struct link {
    enum link_kind kind;
    struct endpoint from, to;
};

/* An instance that has a state machine. */
struct actor {
    const struct uml_instance *instance;
    struct behaviour *behaviour;
    unsigned position;           /* among the behaviour's instances */
    GPtrArray *inward, *outward; /* of struct link */
    struct interval latency;     /* in tocks */
    /* In the script. `self` is NULL if it is its behaviour's only instance, `queue` if it has none. */
    const char *component, *self, *queue;
};

struct translation {
    struct uml_pool *pool;
    struct diagnostics *diagnostics;
    struct budget *budget; /* or NULL */
    struct uml_model *model;
    const struct uml_system *system;
    struct settings settings;
    GPtrArray *directives; /* of struct directive */
    GPtrArray *atoms;      /* of struct atom: what the requirements speak of */
    bool has_computed_atoms, watches_all_states, watches_steps;
    GPtrArray *behaviours; /* of struct behaviour */
    /* Of struct variable: one for each use of a capsule's static attribute by the code of another. */
    GPtrArray *foreign_statics;
    GPtrArray *actors;       /* of struct actor */
    struct actor **actor_of; /* by instance index; NULL where there is no state machine */
    GPtrArray *variables;    /* of struct variable, fields included */
    GPtrArray *strings;      /* of char */
    GPtrArray *headers;      /* of char: the paths of those that the code includes */
    GHashTable *string_numbers;
    GPtrArray *abstractions; /* of struct abstraction */
    GHashTable *said;        /* the text of each message so far, to its abstraction or NULL */
    GHashTable *parsed;      /* the pieces of code whose faults have been told */
    GHashTable *receivers;   /* see signal_receivers */
    GHashTable *annotations; /* by transition */
    bool drops_logging;
    bool keeps_parts_apart; /* only replicas share a behaviour */
    bool may_make_nan;      /* the model's own code does, so that any guess of a real may be NaN */
    bool may_rest;          /* the model block says where, and the text is to show it */
    size_t node_count;
    bool has_checked_ranges;

    /* Time. */
    struct span with_unit, without_unit; /* a duration of each kind, if there is one */
    bool has_units, has_bare_times;
    int64_t tick;
    int64_t usual_latency; /* the most, in billionths, where the user gives none */
    struct import_timing timing;
    bool has_timers;
    bool rounds; /* some timer does not fit the tick */
};

struct translation *translation_new(struct diagnostics *diagnostics);
void translation_release(struct translation *translation);

int64_t translation_string(struct translation *translation, const char *text);
/* Adds a message unless the same one has been given; NULL then. */
struct diagnostic *translation_say(struct translation *translation, enum severity severity, struct span span,
                                   const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Records the abstraction once, and warns of it. */
struct abstraction *translation_abstract(struct translation *translation, const struct origin *origin,
                                         struct span span, const char *text);
/* An error in the origin's code, with the `replace` line that would settle it. */
void translation_refuse(struct translation *translation, const struct origin *origin, struct span span,
                        const char *text);
/* Notes that the model has a duration with, or without, a unit. */
void translation_note_time(struct translation *translation, bool has_unit, struct span span);
/* False after an error, and once the budget has ended. */
bool translation_goes_on(struct translation *translation);
/* Whether the scheduler and the deployment let both run on one thread, or on different ones. */
bool actors_may_share_thread(const struct actor *one, const struct actor *other);
bool actors_may_run_apart(const struct actor *one, const struct actor *other);
/* How many capsules must take the order to halt: each, unless the first that does stops them all. */
unsigned translation_halt_count(const struct translation *translation);
/* How a line of the `model` block names all instances of the behaviour. */
const char *behaviour_selector(const struct behaviour *behaviour);
struct actor *behaviour_actor(const struct behaviour *behaviour, unsigned position);
#endif
