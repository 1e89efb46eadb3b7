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
    GPtrArray *assumptions; /* the model's, or those of the class being read */
    enum xmi_tool tool;
    double tool_version;
    GPtrArray *files;
    GHashTable *files_by_path;
    /* From an ID to a list of the stereotype applications, and of the constraints, that point to it. */
    GHashTable *applications, *constraints;
    GHashTable *stray_transitions; /* the same, of the transitions outside any region that leave it */
    /* From elements to what they have become. */
    GHashTable *types, *protocols;
    const struct uml_protocol *system_protocols[UML_PROTOCOL_EXCEPTION + 1];
    GHashTable *signals;        /* by name */
    GPtrArray *derived_signals; /* elements that have a generalization */
    GPtrArray *unread_classes;  /* of struct xmi_pending_class */
    size_t copies;
};

#define xmi_error(reader, element, ...) diagnostics_error((reader)->problems, (element)->span, __VA_ARGS__)
#define xmi_warning(reader, element, ...)                                                                    \
    diagnostics_warning((reader)->problems, (element)->span, __VA_ARGS__)

#define xmi_assume(reader, element, ...)                                                                     \
    uml_assume((reader)->model, (reader)->assumptions, (element)->span, __VA_ARGS__)

static inline bool xmi_is_real_time(const struct xmi_reader *reader)
{
    return reader->model->runtime != UML_RUNTIME_PLAIN;
}

/* ---- files.c */
/* The path of the file that `from` refers to, or NULL. Free with g_free. */
char *xmi_find_file(const struct source *from, const char *address);
/* Takes `source`. Reads its fragments too. NULL after an error. */
struct xmi_file *xmi_add_file(struct xmi_reader *reader, struct source *source, bool is_own);
/* What a feature holds or refers to, in this file or another. One that cannot be found has an `absence`.
 * `element` may be NULL. The list lasts as long as the reader. */
GPtrArray *xmi_targets(struct xmi_reader *reader, const struct xmi_element *element, const char *feature);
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
const GPtrArray *xmi_stray_transitions(struct xmi_reader *reader, const struct xmi_element *vertex);
/* The application of a stereotype of UML-RT, or NULL. */
const struct xmi_element *xmi_stereotype(struct xmi_reader *reader, const struct xmi_element *element,
                                         const char *name);
/* The application, of any stereotype, that gives `property` a value that is not blank; or NULL. */
const struct xmi_element *xmi_tagged(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *property);
/* Whether the element deletes the one that it redefines. */
bool xmi_excludes(struct xmi_reader *reader, const struct xmi_element *element);

/* ---- inheritance.c. "Layers" are an element and those that redefine it, the original first. */
/* The element's ancestors and then itself, each after its own. `features` ends with NULL. */
GPtrArray *xmi_lineage(struct xmi_reader *reader, struct xmi_element *element, const char *const *features);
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
/* What the last layer that has the feature gives as behaviour, with earlier layers as `inherited`. */
struct action_code *xmi_behaviour(struct xmi_reader *reader, const GPtrArray *layers, const char *feature,
                                  const char *owner);
/* Text that lasts as long as the model. */
#define xmi_format(reader, ...) uml_pool_take((reader)->pool, g_strdup_printf(__VA_ARGS__))

/* ---- types.c */
/* Arranges for `*count` to be the upper bound. Yields that as written, or NULL for the default of 1. */
struct action_code *xmi_upper_bound(struct xmi_reader *reader, const struct uml_class *class,
                                    const GPtrArray *layers, unsigned *count);
bool xmi_is_type(const struct xmi_element *element);
const struct uml_type *xmi_type(struct xmi_reader *reader, struct xmi_element *element);
struct uml_variable *xmi_variable(struct xmi_reader *reader, const struct uml_class *class,
                                  const GPtrArray *layers);
/* Of an operation, or the attributes of a signal. The result goes into `operation`, which may be NULL. */
GPtrArray *xmi_parameters(struct xmi_reader *reader, struct xmi_element *element,
                          struct uml_operation *operation);

/* ---- protocols.c */
/* NULL if the element is no protocol. */
const struct uml_protocol *xmi_protocol(struct xmi_reader *reader, struct xmi_element *element);
/* Plain UML's message of that name. `element`, a signal or an operation, or else the event, gives its
 * parameters. */
struct uml_message *xmi_signal(struct xmi_reader *reader, const char *name, struct xmi_element *element);

/* ---- classes.c */
struct xmi_pending_class {
    struct uml_class *class;
    struct xmi_element *element; /* NULL for a plain state machine that no class owns */
    struct xmi_element *machine; /* in plain UML */
};
/* Its members are read by xmi_read_classes, so that classes may refer to each other to any depth. */
struct uml_class *xmi_declare_class(struct xmi_reader *reader, const char *name, struct xmi_element *element,
                                    struct xmi_element *machine);
void xmi_read_classes(struct xmi_reader *reader);
bool xmi_is_capsule(struct xmi_reader *reader, struct xmi_element *element);
/* Adds the C++ that stereotypes attach to a class or an artifact. */
void xmi_read_declarations(struct xmi_reader *reader, const struct xmi_element *element,
                           GPtrArray *declarations);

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
/* Notes what the structure of a plain UML model says, and its state machines alone do not. */
void xmi_survey_plain_structure(struct xmi_reader *reader, const GPtrArray *definitions);

/* ---- builds.c */
/* Notes where headers are sought, and reads RTist's transformation configurations. Needs the classes. */
void xmi_read_builds(struct xmi_reader *reader);

/* ---- time.c */
bool xmi_read_time(struct xmi_reader *reader, const struct xmi_element *event, const char *owner,
                   struct uml_time *time);
#endif
