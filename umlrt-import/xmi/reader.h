/* What the parts of the XMI reader share. Internal to this folder. */
#ifndef UMLRT_IMPORT_XMI_READER_H
#define UMLRT_IMPORT_XMI_READER_H
#include "umlrt-import/xmi/element.h"
#include "umlrt-import/xmi/xmi.h"

enum {
    XMI_MAXIMUM_FILES = 1000,
    XMI_MAXIMUM_ANCESTORS = 64,
    /* Members and vertices, once each class has its copy of what it inherits and each state its submachine.
     */
    XMI_MAXIMUM_COPIES = 1000000,
};

enum xmi_tool {
    XMI_ANY_TOOL,
    XMI_PAPYRUS_RT,
    XMI_RTIST,
    XMI_PAPYRUS,
    XMI_MAGICDRAW,
    XMI_ENTERPRISE_ARCHITECT,
    XMI_VISUAL_PARADIGM,
    XMI_STARUML,
    XMI_MODELIO,
};

struct xmi_reader {
    struct uml_model *model;
    struct uml_pool *pool;    /* the model's */
    struct uml_pool *scratch; /* for the elements, and whatever else the model does not keep */
    /* Faults of whole files go to `diagnostics`; those of elements to `problems`, the list of the class being
     * read. */
    struct diagnostics *diagnostics, *problems;
    struct xmi_pending_class *pending; /* the class being read, or NULL */
    enum xmi_tool tool;
    double tool_version;
    GPtrArray *files;
    GHashTable *files_by_path;
    /* From an ID to a list of the stereotype applications, and of the constraints, that point to it. */
    GHashTable *applications, *constraints;
    GHashTable *stray_transitions; /* the same, of the transitions outside any region that leave it */
    GHashTable *dependencies;      /* the same, of the dependencies that have it as their client */
    /* From elements to what they have become. */
    GHashTable *types, *protocols;
    const struct uml_protocol *system_protocols[UML_PROTOCOL_EXCEPTION + 1];
    GHashTable *numberings;     /* from a protocol to the names of its messages, as Papyrus-RT numbers them */
    GHashTable *signals;        /* by name */
    GHashTable *signal_uses;    /* from a signal to the first trigger or send that uses it */
    GHashTable *natures;        /* plain.c's notes on classes */
    GPtrArray *objects;         /* of struct xmi_object */
    GPtrArray *derived_signals; /* elements that have a generalization */
    GPtrArray *classes;         /* of struct xmi_pending_class */
    GPtrArray *open_behaviours; /* elements: those that call the one being read */
    GHashTable *extensions;     /* from an ID to what Enterprise Architect's extension says of that element */
    size_t copies;
};

#define xmi_error(reader, element, ...) diagnostics_error((reader)->problems, (element)->span, __VA_ARGS__)
#define xmi_warning(reader, element, ...)                                                                    \
    diagnostics_warning((reader)->problems, (element)->span, __VA_ARGS__)

static inline bool xmi_is_real_time(const struct xmi_reader *reader)
{
    return reader->model->runtime != UML_RUNTIME_PLAIN;
}

/* ---- files.c */
/* The path of the file that `from` refers to, or NULL. Free with g_free. */
char *xmi_find_file(const struct source *from, const char *address);
/* Takes `source`. Reads its fragments too. NULL after an error. */
struct xmi_file *xmi_add_file(struct xmi_reader *reader, struct source *source, bool is_own);
/* Says that the meaning of `from` rests on `to`, so that what is unread there counts here. */
void xmi_link(struct xmi_reader *reader, const struct xmi_element *from, const struct xmi_element *to);
/* What a feature holds or refers to, in this file or another. One that cannot be found has an `absence`.
 * `element` may be NULL. The list lasts as long as the reader. */
GPtrArray *xmi_targets(struct xmi_reader *reader, const struct xmi_element *element, const char *feature);
/* The same, where one is expected. */
struct xmi_element *xmi_target(struct xmi_reader *reader, const struct xmi_element *element,
                               const char *feature);
/* The element itself, or what it refers to if it is only a reference. */
struct xmi_element *xmi_resolve(struct xmi_reader *reader, struct xmi_element *element);
/* Reports that `role` ("the base of 'B'") is absent, if it is. */
bool xmi_is_present(struct xmi_reader *reader, const struct xmi_element *element, const char *role, ...)
    G_GNUC_PRINTF(3, 4);

/* ---- libraries.c */
/* The name of an element of a standard library, from its reference; NULL if it is none that we know. */
const char *xmi_library_name(struct xmi_reader *reader, const char *href, const char *id);
bool xmi_is_library(const char *href);

/* ---- stereotypes.c */
void xmi_index_file(struct xmi_reader *reader, const struct xmi_file *file);
/* Never NULL. */
const GPtrArray *xmi_applications(struct xmi_reader *reader, const struct xmi_element *element);
const GPtrArray *xmi_constraints(struct xmi_reader *reader, const struct xmi_element *element);
const GPtrArray *xmi_dependencies(struct xmi_reader *reader, const struct xmi_element *client);
const GPtrArray *xmi_stray_transitions(struct xmi_reader *reader, const struct xmi_element *vertex);
/* Whether the stereotype is from a profile of UML-RT. */
bool xmi_is_of_real_time(const struct xmi_element *application);
/* The application of a stereotype of UML-RT, or NULL. */
const struct xmi_element *xmi_stereotype(struct xmi_reader *reader, const struct xmi_element *element,
                                         const char *name);
/* Whether it applies the stereotype of that name, from any profile; if so it counts as read. */
bool xmi_applies(const struct xmi_element *application, const char *name);
/* The application, of any stereotype, that gives `property` a value that is not blank; or NULL. */
const struct xmi_element *xmi_tagged(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *property);
/* The code in a property of an application, or NULL. It goes by "the `what` of '`of`'". */
struct action_code *xmi_property_code(struct xmi_reader *reader, const struct xmi_element *application,
                                      const char *property, const char *what, const char *of);
/* Whether some application sets the flag to false. */
bool xmi_switches_off(struct xmi_reader *reader, const struct xmi_element *element, const char *flag);
/* Enterprise Architect's notes on an element or an operation, or NULL. */
const struct xmi_element *xmi_extension(struct xmi_reader *reader, const struct xmi_element *element);
/* Whether the element deletes the one that it redefines. */
bool xmi_excludes(struct xmi_reader *reader, const struct xmi_element *element);

/* ---- inheritance.c. "Layers" are an element and those that redefine it, the original first. */
/* The element's ancestors and then itself, each after its own. `features` ends with NULL. */
GPtrArray *xmi_lineage(struct xmi_reader *reader, struct xmi_element *element, const char *const *features);
/* The same for a state machine, and those that it extends. */
GPtrArray *xmi_machine_lineage(struct xmi_reader *reader, struct xmi_element *machine);
/* The same by generalisation alone, and with no errors, for a class that may turn out to be unused. */
GPtrArray *xmi_quiet_lineage(struct xmi_reader *reader, struct xmi_element *element);
/* What the element redefines directly, or NULL. */
struct xmi_element *xmi_redefined(struct xmi_reader *reader, const struct xmi_element *element);
/* The last layer that writes the feature, or NULL. */
struct xmi_element *xmi_layer_with(const GPtrArray *layers, const char *feature);
const char *xmi_layered_name(struct xmi_reader *reader, const GPtrArray *layers);
static inline struct xmi_element *xmi_last(const GPtrArray *layers)
{
    return layers->pdata[layers->len - 1];
}
/* Counts copies against the limit. False, after one error, when it is passed. */
bool xmi_may_copy(struct xmi_reader *reader, struct span span, size_t count);

/* ---- values.c. `owner` is for struct action_code; each yields NULL for nothing, or for a blank. */
/* Never NULL. */
const char *xmi_name(struct xmi_reader *reader, const struct xmi_element *element);
struct action_code *xmi_code(struct xmi_reader *reader, const char *text, struct span span,
                             const char *owner);
/* A literal or an expression. */
struct action_code *xmi_specification(struct xmi_reader *reader, const struct xmi_element *value,
                                      const char *owner);
/* The same of a feature, which may also be an attribute that holds the text itself. */
struct action_code *xmi_feature_text(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *feature, const char *owner);
/* The text of an opaque behaviour, expression or action. */
struct action_code *xmi_opaque_body(struct xmi_reader *reader, const struct xmi_element *element,
                                    const char *owner);
/* In plain UML, where some tools use the name for the code. */
struct action_code *xmi_name_as_code(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *owner);
/* One after the other. Either may be NULL. */
struct action_code *xmi_sequence(struct xmi_reader *reader, struct action_code *first,
                                 struct action_code *second, const char *separator);
/* Text that lasts as long as the model. */
#define xmi_format(reader, ...) uml_pool_take((reader)->pool, g_strdup_printf(__VA_ARGS__))

/* ---- behaviours.c */
/* What the last layer that has the feature gives as behaviour, with earlier layers as `inherited`. */
struct action_code *xmi_behaviour(struct xmi_reader *reader, const GPtrArray *layers, const char *feature,
                                  const char *owner);
/* The same of one element. */
struct action_code *xmi_one_behaviour(struct xmi_reader *reader, const struct xmi_element *behaviour,
                                      const char *owner);
/* The code that Enterprise Architect keeps for an operation with no method. */
struct action_code *xmi_architect_code(struct xmi_reader *reader, const struct xmi_element *operation,
                                       const char *owner);

/* ---- activities.c */
/* The actions of an activity, as code. */
struct action_code *xmi_activity(struct xmi_reader *reader, const struct xmi_element *element,
                                 const char *owner);

/* ---- types.c */
/* Arranges for `*count` to be the upper bound. Yields that as written, or NULL for the default of 1. */
struct action_code *xmi_upper_bound(struct xmi_reader *reader, const struct uml_class *class,
                                    const GPtrArray *layers, unsigned *count);
bool xmi_is_type(const struct xmi_element *element);
const struct uml_type *xmi_type(struct xmi_reader *reader, struct xmi_element *element);
struct uml_variable *xmi_variable(struct xmi_reader *reader, const struct uml_class *class,
                                  const GPtrArray *layers);
/* Gives it a type of which nothing is known, and whose name says why. */
void xmi_forget_values(struct xmi_reader *reader, struct uml_variable *variable, const char *why);
/* Of an operation, or the attributes of a signal. The result goes into `operation`, which may be NULL. */
GPtrArray *xmi_parameters(struct xmi_reader *reader, struct xmi_element *element,
                          struct uml_operation *operation);

/* ---- protocols.c */
/* NULL if the element is no protocol. */
const struct uml_protocol *xmi_protocol(struct xmi_reader *reader, struct xmi_element *element);
/* Papyrus-RT tells messages apart by their numbers. The name of the message of `protocol` that has the number
 * of `operation`, which may belong to another protocol and is NULL for a timeout; or NULL. */
const char *xmi_same_number(struct xmi_reader *reader, const struct uml_protocol *protocol,
                            const struct xmi_element *operation, const char *name);
/* Plain UML's message of that name. `element`, a signal or an operation, or else the event, gives its
 * parameters. */
struct uml_message *xmi_signal(struct xmi_reader *reader, const char *name, struct xmi_element *element);
/* Notes that a trigger or a send uses the signal, which no other of its name may then be. Yields the first
 * that did. */
const struct xmi_element *xmi_note_signal(struct xmi_reader *reader, const struct xmi_element *user,
                                          struct xmi_element *signal);

/* ---- classes.c */
struct xmi_pending_class {
    struct uml_class *class;
    struct xmi_element *element; /* NULL for a plain state machine that no class owns */
    struct xmi_element *machine; /* in plain UML */
    /* Filled in as it is read. */
    GPtrArray *lineage;
    GPtrArray *texts; /* of char: all its code */
    /* In plain UML, from each signal that it has a trigger for, and from NULL for the wildcard, to the names
     * of that trigger's ports, each between commas; "" if there are none. */
    GHashTable *trigger_ports;
};
/* Its members are read by xmi_read_classes, so that classes may refer to each other to any depth. */
struct xmi_pending_class *xmi_declare_class(struct xmi_reader *reader, const char *name,
                                            struct xmi_element *element, struct xmi_element *machine);
void xmi_read_classes(struct xmi_reader *reader);
bool xmi_is_capsule(struct xmi_reader *reader, struct xmi_element *element);
/* Whether the model does not tell all that happens to the attributes of its objects. */
bool xmi_is_opaque(struct xmi_reader *reader, struct xmi_element *element);

/* ---- prefaces.c */
/* Adds the C++ that stereotypes attach to a class or an artifact. */
void xmi_read_declarations(struct xmi_reader *reader, const struct xmi_element *element,
                           GPtrArray *declarations);
/* The same for all that the code of a class sees: what its packages, the headers that it includes, and its
 * lineage declare. */
void xmi_read_visible_declarations(struct xmi_reader *reader, const GPtrArray *lineage,
                                   GPtrArray *declarations);

/* ---- operations.c */
void xmi_read_operations(struct xmi_reader *reader, struct uml_class *class, const GPtrArray *lineage);

/* ---- members.c */
struct xmi_member {
    GPtrArray *layers;
    bool hides; /* an inherited member of its name */
    bool is_excluded;
    struct uml_port *port;
    struct uml_part *part;
};
/* Reads attributes, ports, parts and connectors. Yields a table from their elements to struct xmi_member. */
GHashTable *xmi_read_structure(struct xmi_reader *reader, struct uml_class *class, const GPtrArray *lineage);

/* ---- machines.c */
/* `inherited` is the machine of the base class, or NULL. `members` is as xmi_read_structure yields. */
struct uml_machine *xmi_read_machine(struct xmi_reader *reader, const struct uml_class *class,
                                     GHashTable *members, struct xmi_element *element,
                                     struct xmi_element *inherited);

/* ---- plain.c */
/* An instance of a class that has a state machine, or has parts that do. */
struct xmi_object {
    const char *path;
    struct xmi_element *class;      /* NULL for a state machine that no class owns */
    const GPtrArray *lineage;       /* of that class */
    struct xmi_object *container;   /* or NULL */
    const struct xmi_element *part; /* the property that it fills, or NULL */
    bool is_replica;                /* it, or a container, is one of several in a part */
    GPtrArray *parts;               /* of struct xmi_object */
    GPtrArray *machines;            /* of struct xmi_pending_class */
};
/* Only a class with a state machine runs code, so the constructors of `class` stop the import of `user`. */
void xmi_doubt_constructors(struct xmi_reader *reader, const struct uml_class *class, struct uml_class *user);
/* Unfolds the structure into objects, and declares a class for each state machine of each. */
void xmi_declare_plain_machines(struct xmi_reader *reader, const GPtrArray *definitions);
/* Whether an object of that type has a state machine, or has parts that do. */
bool xmi_is_active(struct xmi_reader *reader, struct xmi_element *type);

/* ---- routes.c */
/* Works out where the sends of plain state machines lead. Needs the classes. */
void xmi_find_routes(struct xmi_reader *reader, const GPtrArray *definitions);

/* ---- unread.c */
/* Notes that the element says something that is not translated. `name` is for an `ignore` line, and the text
 * goes on from the element's description: "has two guards". */
void xmi_doubt(struct xmi_reader *reader, const struct xmi_element *element, const char *name,
               const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Gives each class what is unread in it, and the classes that it uses. Comes last. */
void xmi_find_unread(struct xmi_reader *reader);

/* ---- harmless.c: what cannot matter. `child` is NULL for an attribute. */
bool xmi_is_harmless(const struct xmi_element *owner, const char *feature, const char *value,
                     const struct xmi_element *child);
bool xmi_is_harmless_property(const struct xmi_element *application, const char *property, const char *value);
/* Of an element within a tool's extension, apart from what it holds. */
bool xmi_is_harmless_extension(const struct xmi_element *element);
/* Whether merely applying the stereotype changes nothing. */
bool xmi_is_harmless_stereotype(const struct xmi_element *application);

/* ---- builds.c */
/* Notes where headers are sought, and reads RTist's transformation configurations. Needs the classes. */
void xmi_read_builds(struct xmi_reader *reader);

/* ---- time.c */
bool xmi_read_time(struct xmi_reader *reader, const struct xmi_element *event, const char *owner,
                   struct uml_time *time);
#endif
