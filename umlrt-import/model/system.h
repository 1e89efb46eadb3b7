/* The running system that a model describes: its instances, and where each port leads. */
#ifndef UMLRT_IMPORT_MODEL_SYSTEM_H
#define UMLRT_IMPORT_MODEL_SYSTEM_H
#include "cspt/source/diagnostics.h"
#include "umlrt-import/model/machine.h"

enum { UML_MAXIMUM_INSTANCES = 10000, UML_MAXIMUM_PORT_INSTANCES = 1000000 };

enum uml_end_kind {
    UML_END_UNCONNECTED, /* also every port of timing, log and frame */
    UML_END_PEER,        /* instance, port, index: a behaviour port, whose own far end is this one */
    UML_END_ENVIRONMENT, /* port, index: a service port of the top capsule, be it this port itself */
    UML_END_NO_PLACE,    /* an access point whose service has no index left for it */
};

/* That an instance is imported into one replica of a plug-in part. */
struct uml_plug {
    unsigned number; /* in the system's list */
    const struct uml_instance *container, *guest;
    const struct uml_part *part;
    unsigned replica;
    GPtrArray *rivals; /* of struct uml_plug: the guest's others that need one of the same ports */
};

struct uml_end {
    enum uml_end_kind kind;
    const struct uml_instance *instance;
    const struct uml_port *port;
    unsigned index;
    /* Of struct uml_instance, or NULL: the optional parts whose ports relay on the way there. */
    GPtrArray *relays;
    GPtrArray *plugs; /* of struct uml_plug, or NULL: the imports that lie on the way */
    /* Where it leads instead with other classes in the optional parts, or other imports; or NULL. */
    const struct uml_end *other;
};

struct uml_instance {
    /* "pinger", "b.c", "lock[2]"; the top capsule or a plain state machine goes by its own name. Unique. */
    const char *path;
    unsigned index; /* in the system's list */
    const struct uml_class *class;
    const struct uml_instance *container; /* NULL at the top */
    const struct uml_part *part;          /* the one it fills; NULL at the top */
    unsigned replica;                     /* its index in that part */
    GPtrArray *children;                  /* of struct uml_instance */
    /* It fills an optional part: it, and all within it, starts only when its container incarnates it. A part
     * that no code incarnates, and a plug-in part, has no instances. */
    bool is_optional;
    bool is_mortal; /* code may destroy it, or what it lies in */
    /* A replica has one instance for each class that it is incarnated with, of which one exists at a time. */
    unsigned variant;
    const struct uml_instance *next_variant;
    bool is_filled_in_order; /* no code chooses an index in its part, so the first so many replicas exist */
    const char *controller;  /* its thread, if a .controllers file names one; else NULL */
    /* Itself or the container whose incarnation names a thread, which may be any; else NULL. */
    const struct uml_instance *moved_with;
    struct uml_end **ends; /* see uml_far_end */
};

struct uml_system {
    const struct uml_instance *top; /* NULL in plain UML */
    /* Of struct uml_instance: a container, then its parts as declared. Those whose class has no state machine
     * are here too. */
    GPtrArray *instances;
    GPtrArray *start_order; /* the same, as one thread starts them: Papyrus-RT sorts parts by name */
    GPtrArray *plugs;       /* of struct uml_plug: the imports that can be followed */
    bool tells_ids_apart;   /* some code names a capsule by its id */
    bool omits_machines;    /* the user has chosen one of several plain state machines */
};

/* `top` is the user's choice of capsule or plain state machine, or NULL. The result belongs to the model; it
 * is NULL after an error. Looks in the action code for the services that shape the system, so make
 * any replacements first. A port that is registered by code is bound here as it will be once that has
 * happened. */
const struct uml_system *uml_instantiate(struct uml_model *model, const char *top,
                                         struct diagnostics *diagnostics);

/* The instance whose incarnation brings this one, which may be NULL, into being; NULL if it is there from the
 * start. */
const struct uml_instance *uml_born_with(const struct uml_instance *instance);

/* Whether `inner` is `outer` or lies within it. Everything lies within NULL. */
bool uml_is_within(const struct uml_instance *outer, const struct uml_instance *inner);

/* Whether some deployment that the model allows, or every one, runs both on one thread. */
bool uml_may_share_thread(const struct uml_model *model, const struct uml_instance *one,
                          const struct uml_instance *other);
bool uml_must_share_thread(const struct uml_model *model, const struct uml_instance *one,
                           const struct uml_instance *other);

/* Whether it is a port that finds its peer by registering with a service. */
bool uml_port_registers(const struct uml_port *port);

/* Where that index of a behaviour port leads, through any relays. `index` is below port->count. */
const struct uml_end *uml_far_end(const struct uml_instance *instance, const struct uml_port *port,
                                  unsigned index);
/* The same for 0, and then its others in turn; NULL past the last. */
const struct uml_end *uml_route(const struct uml_instance *instance, const struct uml_port *port,
                                unsigned index, unsigned route);
#endif
