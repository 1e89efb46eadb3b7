/* Appends nodes to a behaviour's graph, and lowers action code to them. The functions that the state machine
 * needs come first; the folder's other headers have the rest. */
#ifndef UMLRT_IMPORT_LOWER_BUILDER_H
#define UMLRT_IMPORT_LOWER_BUILDER_H
#include "umlrt-import/action/parse.h"
#include "umlrt-import/flow/translation.h"

/* A message as the behaviour takes it. */
struct reception {
    const struct uml_port *port; /* NULL in plain UML */
    const struct uml_message *message;
    unsigned number; /* from 1 */
};

struct builder {
    struct translation *translation;
    struct uml_pool *pool;
    struct behaviour *behaviour;
    /* An empty node, where the next one goes. */
    struct node *at;
    /* What new nodes are told about themselves. */
    struct node like;
    GPtrArray *built; /* of struct node: all but the labels, in order */

    struct action_parser *parser;
    GHashTable *trees;     /* by code */
    GHashTable *globals;   /* by name: constants, and the variables that hold payloads */
    GHashTable *prefaces;  /* by class, but for the behaviour's own */
    GHashTable *records;   /* the type of each struct action_record */
    GHashTable *statics;   /* by declaration */
    GPtrArray *receptions; /* of struct reception: all there are */
    struct operand *self;  /* the record of the attributes */
    struct frame *frame;
    unsigned depth;
    unsigned throws; /* how many ways to a handler have been built */
    GPtrArray *timer_starts;
    GPtrArray *unset_pointers; /* of struct node: see null_leave_unset */
    GPtrArray *payloads;       /* of struct operand: what holds the data of a message */
    GHashTable *named_flags;
    GPtrArray *flags; /* of struct variable: all that start at zero */
    /* The open end of the code that initialises static locals, and what is to follow it. */
    struct node *prologue, *entry;

    /* Of the step that is running: the number of its reception, the index of the port, one more than the
     * port's own index while an invocation awaits its reply, and whether it is an invocation at all. */
    struct variable *current, *index, *caller, *invoked;
    struct variable *changed; /* an attribute that requirements speak of has been assigned */
    /* A constant, settled at the end: whether some code names the seconds or nanoseconds of a time. */
    struct variable *splits_time; /* or NULL */
    bool is_time_split;
    struct node *crashed; /* or NULL */
};

/* Starts with the code that gives the attributes their values. */
struct builder *builder_new(struct behaviour *behaviour);
struct action_parser *builder_new_parser(struct translation *translation);
void builder_finish(struct builder *builder);
/* False once the graph is too large to go on with, which is then an error. */
bool builder_has_room(struct builder *builder);

/* An empty node to jump to, and to build on later. `name` may be NULL. */
struct node *build_label(struct builder *builder, const char *name);
struct node *build_node(struct builder *builder, enum node_kind kind);
void build_jump(struct builder *builder, struct node *target);
/* Falls through to the label, and goes on from there. */
void build_at(struct builder *builder, struct node *label);
/* Goes on if the condition holds, and returns the label for the other case. */
struct node *build_if(struct builder *builder, struct term *condition);
/* Goes on if the condition holds, and jumps otherwise. */
void build_unless(struct builder *builder, struct term *condition, struct node *otherwise);
struct node *build_assign(struct builder *builder, struct variable *variable, struct term *value);
void build_set(struct builder *builder, struct variable *variable, int64_t value);
/* The value as it is now, whatever is assigned later. */
struct term *build_snapshot(struct builder *builder, const char *name, struct term *value);
struct event *build_event(struct builder *builder, struct channel *channel);
void build_signal(struct builder *builder, enum role role);
void build_note(struct builder *builder, enum note_kind kind, const char *text);
void build_refusal(struct builder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A NODE_CHECK, or with no condition a NODE_FAULT. `what` says what went wrong. */
void build_check(struct builder *builder, struct term *condition, const char *what);
/* A check of something that could end the real program. It stays even if nothing reads the values in it, and
 * may fail if they are unknown. */
void build_requirement(struct builder *builder, struct term *condition, const char *what);
/* A check that the result of some arithmetic lies within these limits. */
void build_overflow_check(struct builder *builder, struct term *result, int64_t low, int64_t high,
                          const char *what);
/* Any time passes, perhaps for ever. `why` is what is waited for. */
void build_pause(struct builder *builder, const char *why);
void build_delay(struct builder *builder, struct term *least, int64_t spread);
/* A point within a step at which a capsule that may crash can do so. */
void build_chance_of_crash(struct builder *builder);

/* A variable of the state machine's own, which starts at zero. */
struct variable *builder_flag(struct builder *builder, const char *name, enum sort sort);
/* The same one each time for a name. */
struct variable *builder_named_flag(struct builder *builder, const char *name, enum sort sort);
struct variable *builder_temporary(struct builder *builder, const char *name, enum sort sort);
struct term *builder_read(struct builder *builder, struct variable *variable);
struct term *builder_equals(struct builder *builder, struct variable *variable, int64_t value);
/* `selector` is the member's name in a `replace` line, or NULL. */
struct origin *builder_origin(struct builder *builder, const char *owner, const char *selector,
                              struct span span, struct channel *host);

/* Code, and what it may assume about the message in hand. */
struct piece {
    const struct action_code *code;
    struct origin *origin;
    const GPtrArray *receptions; /* of struct reception: those that can lead here */
    bool is_transition;
};
void lower_action(struct builder *builder, const struct piece *piece);
struct term *lower_guard(struct builder *builder, const struct piece *piece);
/* In billionths, and fixed from now on. */
struct term *lower_duration(struct builder *builder, const struct action_code *code);

/* The channel on which a message passes through a port, in that role. `priority` is for ROLE_SEND. */
struct channel *message_channel(struct builder *builder, enum role role, const struct uml_port *port,
                                const struct uml_message *message, int priority);
/* The same for ROLE_SEND along one of the port's routes. */
struct channel *route_channel(struct builder *builder, const struct uml_port *port,
                              const struct uml_message *message, int priority, unsigned route);
/* The event that takes the message into the variables that code reads it from. */
struct event *reception_event(struct builder *builder, enum role role, const struct reception *reception);
/* What follows that event before any guard is tried. */
void reception_prepare(struct builder *builder, const struct reception *reception);
void reception_defer(struct builder *builder, const struct reception *reception);
/* Puts all that has been deferred at the front of the queue. */
void reception_recall_all(struct builder *builder);
/* Whether an external port is enabled. */
struct variable *port_enabled(struct builder *builder, const struct uml_port *port);
/* What the run-time does for a capsule just before its initial transition. */
void frame_start(struct builder *builder);
/* Whether the instance is sent rtBound on that port. */
bool port_awaits_binding(const struct uml_instance *instance, const struct uml_port *port);
/* Of struct uml_instance: the optional parts that must be incarnated before the instance reaches that
 * end, less those that the instance itself lies in. Free with g_ptr_array_unref. */
GPtrArray *end_awaited_parts(const struct uml_instance *instance, const struct uml_end *end);
/* Whether a peer of the port may be destroyed while the capsule lives on. */
bool port_may_lose_peer(const struct behaviour *behaviour, const struct uml_port *port);
/* What a capsule does as it is destroyed, which leads back to its very start. Leaves `at` as it is. */
struct node *frame_build_end(struct builder *builder);
/* A capsule's id is 1 more than its instance's index, or only whether it is valid if no code needs more. */
enum sort frame_id_sort(const struct builder *builder);
/* The import of the same guest into the same part and replica, but of that container; or NULL. */
const struct uml_plug *plug_of(const struct translation *translation, const struct uml_instance *container,
                               const struct uml_plug *like);
/* Of struct actor: the plain state machines that have a trigger for the signal. */
GPtrArray *signal_receivers(struct translation *translation, const struct uml_message *signal);
#endif
