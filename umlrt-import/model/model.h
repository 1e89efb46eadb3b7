/* A UML model with nothing left of its dialect. Inheritance, redefinition and exclusion are resolved: a class
 * has its own copy of each member it inherits, and its connectors and state machine refer to those copies.
 *
 * The model owns everything that can be reached from it, the sources of its spans included. Names are as
 * written, less the blanks around them; they may repeat, and are "" where there is none. Lists are never
 * NULL, and keep the order of the file, inherited members first. */
#ifndef UMLRT_IMPORT_MODEL_MODEL_H
#define UMLRT_IMPORT_MODEL_MODEL_H
#include <glib.h>

#include "umlrt-import/action/code.h"
#include "umlrt-import/pool.h"

struct uml_class;
struct uml_machine;

enum uml_type_kind {
    UML_TYPE_OTHER, /* known by name at most: "std::ofstream", "RTJob*", or "" if there is no type */
    UML_TYPE_BOOLEAN,
    UML_TYPE_INTEGER, /* minimum, maximum: what the C++ type holds, cut to 64 signed bits */
    UML_TYPE_REAL,
    UML_TYPE_STRING,
    UML_TYPE_ENUMERATION, /* literals */
    UML_TYPE_CLASS,       /* class: a record, a passive class or a capsule */
    UML_TYPE_TIMER_ID,
    UML_TYPE_TIMESPEC,
    UML_TYPE_CAPSULE_ID,
};

struct uml_literal {
    const char *name;
    int64_t value; /* as given, or one more than the last */
};

struct uml_type {
    enum uml_type_kind kind;
    const char *name;
    int64_t minimum, maximum;
    GPtrArray *literals; /* of struct uml_literal */
    struct uml_class *class;
};

/* An attribute or a parameter. */
struct uml_variable {
    const char *name;
    struct span span;
    const struct uml_type *type;
    /* An array if above 1; 0 if it has no bound, or one that could not be worked out. */
    unsigned count;
    struct action_code *initial; /* an expression, or NULL */
    bool is_pointer;             /* to `type` */
    bool is_static, is_constant;
    bool gives_size; /* some replication or array's size rests on its initial value */
    bool hides; /* an attribute that takes the place of an inherited one of its name, and does not redefine it
                 */
    bool is_output;    /* a parameter that is out or inout, or a reference that is not const */
    bool is_reference; /* one that is const */
};

struct uml_operation {
    const char *name;
    struct span span;
    GPtrArray *parameters;            /* of struct uml_variable */
    const struct uml_type *result;    /* or NULL */
    struct action_code *body;         /* or NULL if the model has none */
    struct action_code *initialisers; /* a constructor's list, less its colon; or NULL */
    bool returns_reference;           /* one that is const */
    bool is_constructor, is_destructor, is_static, is_virtual;
    const struct uml_class *owner;          /* the class that declares it */
    const struct uml_operation *overridden; /* or NULL */
};

/* As a port that is not conjugated sees it. */
enum uml_direction { UML_IN = 1, UML_OUT = 2, UML_IN_OUT = 3 };

/* A message of a protocol; in plain UML a signal, a called operation or a named event. */
struct uml_message {
    const char *name;
    struct span span;
    enum uml_direction direction;
    GPtrArray *parameters; /* of struct uml_variable */
    /* In plain UML, the operation that a call event calls, or NULL. */
    const struct uml_operation *operation;
    unsigned number; /* in its protocol, as Papyrus-RT's generator counts */
};

enum uml_protocol_kind {
    UML_PROTOCOL_USER,
    UML_PROTOCOL_TIMING, /* its one message is `timeout` */
    UML_PROTOCOL_LOG,
    UML_PROTOCOL_FRAME,
    UML_PROTOCOL_EXTERNAL,  /* its one message, `event`, is raised by outside code */
    UML_PROTOCOL_EXCEPTION, /* its messages are raised by action code */
};

/* The two ends of a connector may have different protocols, so match their messages by name. */
struct uml_protocol {
    enum uml_protocol_kind kind;
    const char *name;
    struct span span;
    GPtrArray *messages; /* of struct uml_message; one name may stand twice, once in each direction */
};

struct uml_port {
    const char *name;
    struct span span;
    unsigned index; /* in the class's list */
    const struct uml_protocol *protocol;
    unsigned count;                 /* replication; 0 if `count_code` could not be worked out */
    struct action_code *count_code; /* or NULL */
    bool is_behaviour;              /* also where the file leaves it out but no connector leads inwards */
    bool is_service, is_conjugated;
    bool is_wired, is_published; /* unwired: a service provision point if published, else an access point */
    bool is_notified;            /* takes rtBound and rtUnbound */
    bool is_switched;            /* code calls bindingNotification, and then it counts as is_notified */
    bool starts_silent;          /* but takes neither until that code says so */
    bool is_registered_by_code;  /* unwired, and bound only once registerSAP or registerSPP has run */
    bool has_registering_call;   /* such a call has been found, and `service` is the name in it */
    const char *service;         /* the name under which an unwired port registers by itself */
};

enum uml_part_kind { UML_PART_FIXED, UML_PART_OPTIONAL, UML_PART_PLUG_IN };

struct uml_part {
    const char *name;
    struct span span;
    enum uml_part_kind kind;
    struct uml_class *class;        /* NULL if it has no type */
    unsigned count;                 /* as for ports */
    struct action_code *count_code; /* or NULL */
};

struct uml_connector {
    const char *name;
    struct span span;
    struct uml_connector_end {
        const struct uml_part *part; /* NULL for the class's own port */
        const char *port;            /* by name, since the part may be filled by a subclass */
    } ends[2];
};

/* Where the file says more than the model holds, or leaves open what it means. */
struct uml_assumption {
    struct span span;
    const char *text;
};

/* Plain UML: where a signal goes that a state machine sends through a port, or to an attribute. */
struct uml_route {
    const char *way;                  /* the name of that port or attribute, or "this" */
    const struct uml_class *receiver; /* NULL in the route that only says that the way is known */
    GPtrArray *unheard; /* of struct uml_message: those that the receiver takes only on other ports */
};

/* Something in the file that is not translated, and is not known to be without effect. */
struct uml_unread {
    struct span span;
    const char *name;  /* for an `ignore` line: "onTick", "AttributeProperties.volatile" */
    const char *fault; /* "state 'Idle' has an element 'onTick', which is not understood" */
};

struct uml_class {
    const char *name;
    const char *id;             /* in the file, or NULL */
    const char *qualified_name; /* "Package::Name" */
    struct span span;
    bool is_capsule, is_abstract;
    bool is_union;                   /* its attributes overlap */
    bool is_imported;                /* from another model's file */
    const struct uml_class *base;    /* the first, or NULL */
    const struct uml_class *context; /* the class that owns a plain state machine, or NULL */
    GPtrArray *ancestors;            /* of struct uml_class: all that it inherits from */
    GPtrArray *attributes;           /* of struct uml_variable */
    GPtrArray *operations;           /* of struct uml_operation; one that is overridden is left out */
    GPtrArray *ports;                /* of struct uml_port */
    GPtrArray *parts;                /* of struct uml_part */
    GPtrArray *connectors;           /* of struct uml_connector */
    GPtrArray *declarations;         /* of struct action_code: C++ prefaces, for action_parse_declarations */
    struct uml_machine *machine;     /* or NULL */
    GPtrArray *routes;               /* of struct uml_route; see uml_signal_reaches */
    GPtrArray *unread;               /* of struct uml_unread; each stops the import if the class is used */
    GPtrArray
        *missing; /* of struct uml_unread, named after a file that the class needs and that was not found */
    GPtrArray *helpers; /* of struct uml_class: the passive classes that its members or its code name */
    /* What could not be read in this class: errors, and warnings. uml_instantiate reports them if the class
     * is used, so that a fault in a class that nothing uses stops nothing. */
    struct diagnostics *problems;
    GPtrArray *assumptions; /* of struct uml_assumption; if the class is used they become the model's */
};

/* Whose rules apply where they differ: history, order of guards, cancelled timers, priorities. */
enum uml_runtime { UML_RUNTIME_PLAIN, UML_RUNTIME_PAPYRUS_RT, UML_RUNTIME_RTIST };

/* An executable that one of RTist's transformation configurations builds. */
struct uml_build {
    const struct source *source;
    const struct uml_class *top;
    /* From each thread's name, logical or physical, to the physical one. NULL if they cannot be worked out.
     */
    GHashTable *threads;
};

struct uml_model {
    const char *name;
    const char *tool; /* for people: "Papyrus-RT", "MagicDraw" */
    enum uml_runtime runtime;
    GPtrArray *sources; /* of struct source: the files read, the named one first */
    /* Of struct uml_class. In plain UML each state machine that is not a submachine has a class of its own,
     * named after the machine, with the attributes and operations of the class that owns it. */
    GPtrArray *classes;
    GPtrArray *protocols;    /* of struct uml_protocol */
    GPtrArray *enumerations; /* of struct uml_type */
    GPtrArray *signals;      /* of struct uml_message: in plain UML, all that there are, each name once */
    GPtrArray *declarations; /* of struct action_code: the headers that the model holds as artifacts */
    GPtrArray *assumptions;  /* of struct uml_assumption */
    GPtrArray *unread;       /* of struct uml_unread: that of the classes in use */
    GHashTable *used;        /* those classes, and the missing files that have been reported */
    GPtrArray *sizes;        /* of struct uml_size */
    /* Of char: where headers are sought, in order. The model's folders, those that its build configurations
     * name, and the user's. */
    GPtrArray *include_folders;
    GPtrArray *builds; /* of struct uml_build */
    /* The file that assigns the instances to threads, or NULL; then any assignment is possible. `threads` is
     * as in struct uml_build, and NULL with it. uml_instantiate sets both. */
    const struct source *deployment;
    GHashTable *threads;
    const char *top_name; /* the top capsule if the file names it, else NULL */
    /* The messages that the run-time sends to a port with is_notified. */
    const struct uml_message *bound, *unbound;
    GHashTable *types; /* by name; see uml_type_named */
    struct uml_pool *pool;
};

struct uml_model *uml_model_new(void);
void uml_model_free(struct uml_model *model);

/* `folders` ends with NULL, or is NULL. Works out the sizes again, since a header may define one. */
void uml_add_include_folders(struct uml_model *model, const char *const *folders);

/* What a C++ or UML type name stands for: a built-in type, or an enumeration or class of the model, else
 * UML_TYPE_OTHER. Never NULL. */
const struct uml_type *uml_type_named(struct uml_model *model, const char *name);
/* By its name. Of the pointers, `char*`, `const char*` and `RTTimerNode*` are values that we follow. */
bool uml_type_is_pointer(const struct uml_type *type);
/* By its name, and only if it is not const. */
bool uml_type_is_reference(const struct uml_type *type);

/* Adds to the assumptions of the model, or of one of its classes. */
void uml_assume(struct uml_model *model, GPtrArray *assumptions, struct span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

void uml_add_unread(struct uml_model *model, GPtrArray *list, struct span span, const char *name,
                    const char *fault);
/* Reports the problems of a class that the system uses, and of its helpers, once; and makes their assumptions
 * and what is unread in them the model's. */
void uml_use_class(struct uml_model *model, const struct uml_class *class, struct diagnostics *diagnostics);

/* With empty lists. It is added to the model's classes. */
struct uml_class *uml_class_new(struct uml_model *model, const char *name, struct span span);

/* Whether it is `base` or inherits from it. Either may be NULL, but not both. */
bool uml_class_is_a(const struct uml_class *class, const struct uml_class *base);
/* Whether it is `other`, or has its members: as its heir, or as its plain state machine. */
bool uml_class_stems_from(const struct uml_class *class, const struct uml_class *other);

/* NULL if there is none. */
const struct uml_port *uml_class_port(const struct uml_class *class, const char *name);
const struct uml_part *uml_class_part(const struct uml_class *class, const char *name);
const struct uml_variable *uml_class_attribute(const struct uml_class *class, const char *name);

/* Plain UML: whether `receiver` gets the signal that `sender` sends as `way.signal()`. With no way, or one
 * that the model's structure does not know, every machine does. */
bool uml_signal_reaches(const struct uml_class *sender, const char *way, const struct uml_message *signal,
                        const struct uml_class *receiver);

bool uml_port_receives(const struct uml_port *port, const struct uml_message *message);
bool uml_port_sends(const struct uml_port *port, const struct uml_message *message);
/* The message of that name that the port can receive, or send; else NULL. */
const struct uml_message *uml_port_incoming(const struct uml_port *port, const char *name);
const struct uml_message *uml_port_outgoing(const struct uml_port *port, const char *name);
#endif
