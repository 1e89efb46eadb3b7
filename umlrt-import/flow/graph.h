/* A capsule's whole behaviour, its state machine and its code together, as one control-flow graph over scalar
 * variables. The analyses rewrite this graph, and the CSP+T is a direct reading of it. */
#ifndef UMLRT_IMPORT_FLOW_GRAPH_H
#define UMLRT_IMPORT_FLOW_GRAPH_H
#include "umlrt-import/flow/term.h"
#include "umlrt-import/model/system.h"

/* A smaller number is more urgent. Only a timer's may be unknown. */
enum { PRIORITY_UNKNOWN = -1, PRIORITY_SYSTEM = 1, PRIORITY_NORMAL = 4, PRIORITY_LOWEST = 6 };

/* The most events that one channel may have for one instance. */
enum { MOST_EVENTS = 100000 };

enum role {
    /* These go to another component. */
    ROLE_SEND,
    ROLE_INVOKE,
    ROLE_REPLY, /* without a message: the invoked step is over and gave no reply */
    ROLE_DEFER,
    ROLE_RECALL,
    ROLE_BIND,  /* sends rtBound */
    ROLE_ORDER, /* queues the command to halt; the index is the actor's number */
    /* Meets ROLE_PERISH twice: to begin, and with `withdraws` once all is cleared away. */
    ROLE_DESTROY,
    ROLE_INCARNATE,
    ROLE_QUIT, /* ends the program; with a subject, only announces the orders to halt */
    /* These begin a step. */
    ROLE_TAKE,
    ROLE_SERVE,   /* takes an invocation */
    ROLE_RETAKE,  /* takes what was deferred and recalled */
    ROLE_TIMEOUT, /* of a timing port, or a time or change event of plain UML */
    ROLE_START,
    ROLE_PERISH,
    ROLE_HALT, /* takes the command to halt, and goes on to ROLE_HALTED */
    /* The rest. */
    ROLE_ANSWER, /* takes a reply */
    ROLE_SET,
    ROLE_CANCEL, /* with a subject, only asks whether the timer runs */
    ROLE_LAPSE,  /* a timer has fallen due, so that Papyrus-RT may give its id to another */
    ROLE_BUSY,   /* time passes within a step from here to ROLE_READY */
    ROLE_READY,
    ROLE_DONE, /* the step is over; only the single scheduler is told */
    ROLE_HOLD, /* from the scheduler: the capsule's thread may be busy, until ROLE_FREE */
    ROLE_FREE,
    ROLE_HALTED,
    ROLE_CLEAR, /* the capsule is destroyed, and its messages and timers with it */
    ROLE_STOP,  /* the program has quit */
    /* To the registry, which knows what has been incarnated and registered. From ROLE_CLAIM to ROLE_RELEASE
     * it serves nobody else. */
    ROLE_CLAIM,
    ROLE_RELEASE,
    ROLE_PRESENT, /* the port's index has its peer by now; with no port, just waits for a release */
    ROLE_ABSENT,
    ROLE_ENTER,
    ROLE_EXIT,
    ROLE_FIRE,
    ROLE_PICK, /* says which of several ways was taken: which region goes on, which standard is followed */
    ROLE_DROP,
    ROLE_LOSE,
    ROLE_CRASH,
    ROLE_CALL,    /* an `observe` line */
    ROLE_PUBLISH, /* the attributes that requirements speak of have changed */
    ROLE_REST,    /* a step has ended, with `watches_steps`; with a subject, see write/rest.c */
    ROLE_RANDOM,
    ROLE_GUESS,
    ROLE_OVERFLOW,
    ROLE_HAZARD, /* a service finds something that the translation does not follow */
    ROLE_FAULT,  /* a range is left, a divisor is zero, a choice has no way out */
};

/* A channel of the script. Its first field is the instance, if the behaviour has several. */
struct channel {
    enum role role;
    struct behaviour *behaviour;
    const char *subject;    /* what tells it from others of its role, in the modeller's words */
    const char *identifier; /* in the script */
    const char *text;       /* the name of its state or transition, or the code of a random number or guess */
    const char *element;    /* the id of its state or transition, or NULL */
    const struct uml_port *port;
    const struct uml_message *message;
    /* ROLE_INCARNATE, ROLE_BIND, ROLE_CLAIM: how far after the sender the instance that it speaks of stands
     * in the system's list. */
    unsigned offset;
    /* ROLE_BIND: it is for this index of that instance's port, or for its far end. */
    unsigned bound_index;
    bool tells_peer;
    /* ROLE_BIND: it is rtUnbound. ROLE_CLAIM: the fact holds no longer. */
    bool withdraws;
    /* ROLE_CLAIM, ROLE_PRESENT, ROLE_ABSENT: it is about whether the port of ROLE_BIND takes rtBound. */
    bool is_about_switch;
    const struct uml_plug *plug; /* ROLE_CLAIM: an import, as the behaviour's first instance makes it */
    /* ROLE_SEND: which of the port's routes it takes. ROLE_PRESENT: it asks for that one, if `has_route`. */
    unsigned route;
    bool has_route;
    /* Of struct variable: a replicated port's index, or a timer's delay and id; then the payload. */
    GPtrArray *fields;
    unsigned payload_start;
    int priority;
    bool is_periodic, is_absolute, has_any_delay;
    GHashTable *addressees;             /* ROLE_SEND in plain UML: the actors that some code sends it to */
    GPtrArray *holders;                 /* ROLE_SET: of struct variable, those that are given its id */
    int64_t scale;                      /* ROLE_SET: nanoseconds in one of its delay field */
    bool takes_all, goes_first, purges; /* ROLE_RECALL */
    /* ROLE_RECALL: it is of what came on `bound_index`. ROLE_SEND: some code names an index. */
    bool has_one_index;
    const struct variable *variable; /* ROLE_FAULT: the one whose range is left, or NULL */
    bool is_used;
    bool is_from_outside;            /* the environment can offer it to some instance */
    GPtrArray *targets;              /* of struct channel: those that receive its payload */
    struct abstraction *abstraction; /* one that a run with this event rests on, or NULL */
};

/* The piece of the model that a node comes from. */
struct origin {
    const char *owner;    /* "the effect of transition 'go' in 'Pinger'" */
    const char *selector; /* how a `replace` line names it, or NULL */
    struct span span;
    struct channel *host; /* the event of its state or transition, or NULL */
    GPtrArray *calls;     /* of char: the outside code that it calls */
};

struct event {
    struct channel *channel;
    /* For each field, its value; or NULL, and then the variable that receives it or NULL. */
    struct term **given;
    struct variable **bound;
    const char *marker; /* set at its instant, or NULL */
};

/* One way on from NODE_WAIT or NODE_PICK. */
struct arm {
    struct term *condition; /* or NULL */
    struct event *event;    /* NULL in a NODE_PICK, and where only time is awaited */
    /* With a marker: the event is on offer for `duration` from then, or else is due at its end. */
    const char *marker;
    struct term *duration;
    int64_t scale, offset; /* `offset` passes before the duration begins */
    bool is_window;
    struct node *target;
};

enum node_kind {
    NODE_SKIP,   /* next */
    NODE_ASSIGN, /* variable = term; next */
    NODE_BRANCH, /* next if term holds, else other */
    NODE_CHECK,  /* next if term holds, else the fault `event` */
    NODE_PICK,   /* any arm whose condition holds, else other; every arm starts with an event */
    NODE_EMIT,   /* event, at once or within the step's `spread`; next. A random number lies below `term`. */
    NODE_MARK,   /* sets the marker `text`; next */
    NODE_DELAY,  /* from term to term + spread passes, up to `event`; next */
    NODE_WAIT,   /* time passes until an arm is taken */
    NODE_NOTE,   /* `text` is a warning if this can be reached; next */
    NODE_REFUSE, /* `text` is an error if this can be reached */
    NODE_FAULT,  /* the fault `event` */
    NODE_END,    /* terminates */
};

enum note_kind {
    NOTE_WARNING,     /* about the model */
    NOTE_ABSTRACTION, /* a departure from the code */
    NOTE_CALL,        /* `text` names outside code */
};

struct node {
    enum node_kind kind;
    const char *name; /* for a process, should it get one */
    struct origin *origin;
    struct span span;
    struct variable *variable;
    struct term *term;
    struct event *event;
    struct node *next, *other;
    GPtrArray *arms; /* of struct arm */
    /* Of a test or an assignment: what the code says there. Of a check: what dropping it assumes. Or NULL. */
    const char *text;
    enum note_kind note;
    /* A duration is in nanoseconds, or billionths of the model's unit, until a `scale` is drawn out of it. */
    int64_t scale, spread, longest;
    bool is_final;   /* NODE_WAIT: the machine has ended, and waits only for the sake of its peers */
    bool is_default; /* NODE_ASSIGN: gives zero to an attribute that has no initial value */
    bool is_counted; /* NODE_BRANCH: the test of a loop that is sure to end */
    bool is_kept;    /* NODE_CHECK: what follows may rest on it, even if it no longer reads its variables */

    bool is_overflow; /* NODE_CHECK: of arithmetic, so it stays if it may fail, whatever reads the result */
    bool is_guessed;  /* NODE_CHECK: it may fail if its term is unknown */
                      /* Set by graph_order. */
    unsigned number, entries;
    bool is_being_skipped;
    /* Set by the slicer: the variables whose values matter on arrival, by position. */
    uint64_t *live;
    const char *identifier;
};

/* Instances of one class that the `model` block treats alike share a behaviour. */
struct behaviour {
    struct translation *translation;
    const struct uml_class *class;
    const char *name;      /* the class's, made unique */
    GPtrArray *instances;  /* of struct uml_instance */
    GPtrArray *directives; /* of struct directive: the lines that apply to them */
    GPtrArray *variables;  /* of struct variable */
    GPtrArray *attributes; /* of struct variable */
    GPtrArray *channels;   /* of struct channel */
    GHashTable *channel_index;
    struct node *start;
    GPtrArray *nodes; /* of struct node: those that can be reached, in reverse postorder */
    /* Of each state by index, or NULL where there is no such event. */
    struct channel **enters, **exits;
    struct channel **fires; /* of each transition */
    bool is_optional, is_mortal, may_crash, differs_by_instance;
};

/* Whether a requirement sees an event of that role as the sending, or the taking, of its message. */
bool role_passes_message(enum role role, bool is_sending);

struct behaviour *behaviour_new(struct translation *translation, const struct uml_class *class);
struct variable *behaviour_variable(struct behaviour *behaviour, const char *name, enum sort sort,
                                    const struct uml_type *type);
/* Whether the term is a constant, or one for each instance, within the variable's range. */
bool variable_holds(const struct variable *variable, const struct term *term);
/* Whether it holds every int. */
bool variable_is_wide(const struct variable *variable);
/* The channel of that role and subject, made if it is new; `is_new` may be NULL. */
struct channel *behaviour_channel(struct behaviour *behaviour, enum role role, const char *subject,
                                  bool *is_new);
/* NULL unless there is one; the second also unless it is used. */
struct channel *behaviour_find_channel(const struct behaviour *behaviour, enum role role,
                                       const char *subject);
struct channel *behaviour_used_channel(const struct behaviour *behaviour, enum role role,
                                       const char *subject);
/* Whether any channel of that role is used. */
bool behaviour_uses(const struct behaviour *behaviour, enum role role);
struct variable *channel_add_field(struct channel *channel, const char *name, enum sort sort,
                                   const struct uml_type *type);
bool channel_has_index(const struct channel *channel);
unsigned channel_index_count(const struct channel *channel);
/* The field of `channel` that fills that field of `target`, or NULL. */
struct variable *channel_source_field(const struct channel *channel, const struct channel *target,
                                      unsigned field);

struct event *event_new(struct channel *channel);
struct node *graph_add_node(struct behaviour *behaviour, enum node_kind kind, const struct node *like);
struct arm *node_add_arm(struct behaviour *behaviour, struct node *node, struct node *target);
/* Moves what `node` does to a new node, which it returns, and leaves `node` a NODE_SKIP that leads there. */
struct node *node_push_down(struct behaviour *behaviour, struct node *node);

/* Whether it is a NODE_WAIT between steps, and not one within a step. */
bool node_is_resting(const struct node *node);

/* The place of the `index`-th successor, or NULL past the last. */
struct node **node_successor(struct node *node, unsigned index);
/* Calls `visit` with the place of each term that the node or its arms hold. */
typedef void term_place_visitor(struct term **place, void *data);
void node_visit_terms(struct node *node, term_place_visitor *visit, void *data);
void node_rewrite_terms(struct uml_pool *pool, struct node *node, term_replacer *replace, void *data);

/* Fills in `nodes`, and each node's number and count of entries. */
void graph_order(struct behaviour *behaviour);

static inline size_t bits_words(size_t count)
{
    return count / 64 + 1;
}
static inline bool bits_has(const uint64_t *bits, unsigned index)
{
    return (bits[index / 64] >> (index % 64) & 1) != 0;
}
static inline void bits_put(uint64_t *bits, unsigned index, bool value)
{
    bits[index / 64] = (bits[index / 64] & ~((uint64_t)1 << (index % 64))) | (uint64_t)value << (index % 64);
}
/* Tells whether `bits` has grown. */
bool bits_join(uint64_t *bits, const uint64_t *other, size_t words);
#endif
