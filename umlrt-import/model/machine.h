/* State machines. Inherited elements are merged in and excluded ones are gone. A submachine state is a
 * composite state with its own copy of the submachine, whose entry and exit points are its connection points.
 */
#ifndef UMLRT_IMPORT_MODEL_MACHINE_H
#define UMLRT_IMPORT_MODEL_MACHINE_H
#include "umlrt-import/model/model.h"

/* Of states within states. */
enum { UML_MAXIMUM_NESTING = 64 };

enum uml_vertex_kind {
    UML_STATE,
    UML_FINAL,
    UML_INITIAL,
    UML_CHOICE,
    UML_JUNCTION,
    UML_DEEP_HISTORY,
    UML_SHALLOW_HISTORY,
    UML_ENTRY_POINT,
    UML_EXIT_POINT,
    UML_FORK,
    UML_JOIN,
    UML_TERMINATE,
};

/* Has at least one vertex: a region that only holds internal transitions is not kept. */
struct uml_region {
    const char *name;
    struct span span;
    unsigned index;             /* in the machine's all_regions */
    struct uml_vertex *state;   /* NULL at the top */
    GPtrArray *vertices;        /* of struct uml_vertex */
    struct uml_vertex *initial; /* or NULL */
};

struct uml_vertex {
    enum uml_vertex_kind kind;
    const char *name;
    const char *id; /* unique in the machine, and the same from run to run */
    struct span span;
    unsigned index;            /* in the machine's list */
    unsigned generation;       /* as a transition's */
    struct uml_region *region; /* NULL for an entry or exit point */
    /* The state around it, or on whose border an entry or exit point lies; NULL at the top. */
    struct uml_vertex *parent;
    GPtrArray *incoming, *outgoing; /* of struct uml_transition */
    /* The rest is for states. */
    GPtrArray *regions;                          /* of struct uml_region; none in a simple state */
    GPtrArray *points;                           /* of struct uml_vertex: entry and exit points */
    struct action_code *entry, *exit, *activity; /* each may be NULL; `activity` is doActivity */
    GPtrArray *deferred;                         /* of struct uml_trigger: plain UML's deferrable triggers */
};

struct uml_time {
    bool is_relative;         /* `after`, else `at` */
    bool is_sense_assumed;    /* the file does not say which, and `is_relative` is then set */
    struct action_code *code; /* as written */
    /* Whether it is a number with or without a unit. If not, it may be an expression. */
    bool is_literal;
    bool has_unit;
    /* Of a second if has_unit, else of the model's own unit. */
    int64_t billionths;
};

enum uml_trigger_kind {
    UML_ON_MESSAGE, /* message */
    UML_ON_ANY,     /* the wildcard: whatever `port` receives, or with no port any message at all */
    UML_ON_TIME,    /* time */
    UML_ON_CHANGE,  /* condition */
};

/* A trigger that lists several ports becomes one trigger for each. */
struct uml_trigger {
    enum uml_trigger_kind kind;
    struct span span;
    const struct uml_port *port; /* NULL in plain UML */
    /* One that the port receives, the model's `bound` or `unbound`, or one of its `signals`. */
    const struct uml_message *message;
    struct uml_time time;
    struct action_code *condition;
    struct action_code *guard; /* of this trigger alone, or NULL */
};

enum uml_transition_kind { UML_EXTERNAL, UML_LOCAL, UML_INTERNAL };

struct uml_transition {
    /* UML_LOCAL only if one end is the other or lies within it; an internal one has source == target. */
    enum uml_transition_kind kind;
    const char *name;
    const char *id; /* unique in the machine */
    struct span span;
    unsigned index; /* in the machine's list */
    struct uml_vertex *source, *target;
    GPtrArray *triggers;       /* of struct uml_trigger */
    struct action_code *guard; /* NULL if there is none, it is blank, or it is `else` */
    bool is_else;
    struct action_code *effect; /* or NULL */
    /* Where the file has it, which decides when Papyrus-RT tries it: the state whose region holds it, or
     * NULL; and which machine of the lineage wrote or last redefined it, counting from the first base. */
    const struct uml_vertex *holder;
    unsigned generation;
};

struct uml_machine {
    const char *name;
    struct span span;
    GPtrArray *regions;     /* of struct uml_region: those at the top */
    GPtrArray *all_regions; /* of struct uml_region, outer ones first */
    GPtrArray *vertices;    /* of struct uml_vertex: all of them, each state before what it holds */
    GPtrArray *transitions; /* of struct uml_transition: all of them */
};

/* Whether `inner` lies within `state` or on its border, at any depth. No state contains itself. */
bool uml_vertex_contains(const struct uml_vertex *state, const struct uml_vertex *inner);
/* "state", "entry point" */
const char *uml_vertex_kind_name(enum uml_vertex_kind kind);
/* For messages: "state 'Idle'", "an unnamed choice in 'Busy'", "the transition from 'A' to 'B'". g_free it.
 */
char *uml_vertex_describe(const struct uml_vertex *vertex);
char *uml_transition_describe(const struct uml_transition *transition);
#endif
