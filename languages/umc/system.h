/* A UMC file, compiled. Nothing here changes once it is read. Equal names are one pointer. */
#ifndef LANGUAGES_UMC_SYSTEM_H
#define LANGUAGES_UMC_SYSTEM_H
#include "languages/kandisti/rules.h"
#include "languages/umc/code.h"

/* The state of an object is a row of values, its cells. */
enum {
    UMC_CELL_CONTROL,    /* a vector of the numbers of its active simple states, ascending */
    UMC_CELL_SUSPENSION, /* 0, or a vector that says where it waits for an answer; see step.h */
    UMC_CELL_QUEUE,      /* a vector of messages */
    UMC_FIRST_ATTRIBUTE,
};
/* A message is a vector too. */
enum { UMC_MESSAGE_EVENT, UMC_MESSAGE_CALLER, UMC_MESSAGE_ARGUMENTS };

#define UMC_NONE UINT32_MAX
enum { UMC_EVENT_ANSWER }; /* `return(v)` */
enum { UMC_OBJECT_OUT, UMC_OBJECT_ERR };

struct umc_event {
    const char *name;
    uint32_t arity;
    const struct datum *datum;
    bool is_operation; /* of some class */
};

/* An event as one class declares it. */
struct umc_declaration {
    bool is_operation, has_result;
    GPtrArray *parameters; /* their names */
};

struct umc_state {
    const char *name;
    struct span span;
    struct umc_state *parent, *initial;
    GPtrArray *children;
    bool has_regions;
    uint32_t number, end; /* in preorder; the states within it have the numbers up to `end` */
    GArray *deferred;     /* of uint32_t: events */
    GPtrArray *leaving;   /* the transitions whose first source it is */
};

struct umc_transition {
    const char *label; /* or NULL */
    struct span span;
    uint32_t number, trigger; /* an event, or UMC_NONE */
    GPtrArray *sources, *targets;
    struct umc_state *owner;
    /* Places in the code. Each piece runs up to a UMC_OP_END. The guard holds if all its conjuncts do. */
    GArray *conjuncts; /* of uint32_t */
    uint32_t action;
};

struct umc_attribute {
    const char *name;
    uint32_t initial; /* a place in the code */
    bool is_assigned; /* by some action; if not, it is no part of the packed state */
};

struct umc_class {
    const char *name;
    GHashTable *declarations; /* by event */
    GArray *attributes;
    GHashTable *cells; /* of the attributes, by name */
    /* By number, so the top state is first. A passive class has none. */
    GPtrArray *states, *transitions;
    GHashTable *states_by_name; /* each an array of the states with that last name */
    uint32_t priority_cell;     /* or UMC_NONE */
    bool has_random_queue, fires_in_order;
};

struct umc_setting {
    const char *attribute;
    struct span span;
    uint32_t cell, value; /* a place in the code */
};

struct umc_object {
    const char *name, *class_name;
    struct span class_span;
    const struct datum *datum;
    const struct umc_class *class;
    GArray *settings;
    uint32_t first_cell; /* in a row of the cells of all objects */
};

struct umc_system {
    struct labels *labels;
    GStringChunk *names;
    GPtrArray *included; /* sources */
    GArray *code, *events, *objects;
    GHashTable *objects_by_name; /* their numbers */
    GPtrArray *classes;
    uint32_t cell_count;
    struct rules *action_rules;
    GPtrArray *state_rules; /* see facts.h */
    bool shows_all_sends;   /* there are no rules at all */
};

/* Borrows its arguments. NULL after an error. */
struct umc_system *umc_system_read(const struct source *source, struct labels *labels,
                                   struct diagnostics *diagnostics);
void umc_system_free(struct umc_system *system);

static inline struct umc_object *umc_object_at(const struct umc_system *system, uint32_t number)
{
    return &g_array_index(system->objects, struct umc_object, number);
}
static inline struct umc_event *umc_event_at(const struct umc_system *system, uint32_t number)
{
    return &g_array_index(system->events, struct umc_event, number);
}
static inline struct umc_instruction *umc_code_at(const struct umc_system *system, uint32_t place)
{
    return &g_array_index(system->code, struct umc_instruction, place);
}
static inline struct umc_attribute *umc_attribute_at(const struct umc_class *class, uint32_t cell)
{
    return &g_array_index(class->attributes, struct umc_attribute, cell - UMC_FIRST_ATTRIBUTE);
}
static inline uint32_t umc_cell_count(const struct umc_class *class)
{
    return UMC_FIRST_ATTRIBUTE + class->attributes->len;
}
static inline bool umc_is_active(const struct umc_object *object)
{
    return object->class->states->len > 0;
}
/* A state contains itself. */
static inline bool umc_state_contains(const struct umc_state *outer, const struct umc_state *inner)
{
    return outer->number <= inner->number && inner->number < outer->end;
}

struct umc_system *umc_system_new(struct labels *labels);
struct umc_class *umc_class_new(struct umc_system *system, const char *name);
struct umc_transition *umc_transition_new(struct umc_class *class);
/* NULL if the class does not declare the event. */
const struct umc_declaration *umc_declaration_of(const struct umc_class *class, uint32_t event);
/* Whether sending the event to an object of this class is a call. If the class does not declare it, the
 * others decide. */
bool umc_is_call(const struct umc_system *system, const struct umc_class *class, uint32_t event);
/* UMC_NONE if there is none of this name. */
uint32_t umc_find_object(const struct umc_system *system, const char *name);
uint32_t umc_find_cell(const struct umc_class *class, const char *name);
/* The value as labels hold it. */
const struct datum *umc_datum(const struct umc_system *system, const struct umc_heap *heap, umc_value value);
#endif
