/* What an expression of action code stands for, and the parts of the lowering that call one another. */
#ifndef UMLRT_IMPORT_LOWER_OPERAND_H
#define UMLRT_IMPORT_LOWER_OPERAND_H
#include "umlrt-import/lower/builder.h"

enum operand_kind {
    OPERAND_OPAQUE,    /* something that we do not follow; `name` is what the code says */
    OPERAND_SCALAR,    /* value, and `variable` if it can be assigned */
    OPERAND_RECORD,    /* members, each with its name */
    OPERAND_ARRAY,     /* members */
    OPERAND_SELECTION, /* the member at index `value` */
    OPERAND_NEW_TIMER, /* what starting a timer yields; `node` gives it its id */
    OPERAND_DATA,      /* rtdata, before its type is known */
    OPERAND_LOG,
    /* Outside code could send through these. */
    OPERAND_PORT,    /* port, and its index `value` or NULL */
    OPERAND_SIGNAL,  /* the same, with its `message` and its arguments as `members` */
    OPERAND_MESSAGE, /* the one being handled */
    OPERAND_CAPSULE,
    OPERAND_RUNTIME, /* the controller, and whatever else the run-time library hands out */
    OPERAND_PART,
};

struct operand {
    enum operand_kind kind;
    const char *name;
    const struct uml_type *type; /* or NULL */
    struct term *value;
    struct variable *variable;
    GPtrArray *members; /* of struct operand */
    const struct uml_port *port;
    const struct uml_part *part;
    struct node *node;
    const char *message; /* of a signal */
    /* The array or string that it is an element of, all of which its address gives access to. */
    const struct operand *array;
    /* Of an object, or NULL for its own class: the base that the code takes it for, and the one whose
     * constructor is running. */
    const struct uml_class *seen_as, *built_as;
    bool is_transient; /* our copy of what `?:` hands on by reference */
    bool is_address;   /* a pointer to all that */
    bool is_pointer;   /* a variable that holds such an address for good */
};

/* One piece of code, or one operation inlined in it. */
struct frame {
    struct frame *outer;
    const struct piece *piece;
    const struct action_code *code;
    struct operand *self; /* a record */
    GPtrArray *locals;    /* of struct operand, the innermost last */
    struct operand *result;
    struct operand *returned; /* by the last `return` with a value */
    unsigned return_count, parameter_count;
    struct node *on_return, *on_break, *on_continue, *on_throw;
    bool is_guard;
    bool is_sketch; /* a name or a phrase that stands for code, so it may do more than it says */
};

/* Storage (storage.c). */
struct operand *operand_new(struct builder *builder, struct operand shape);
struct operand *operand_opaque(struct builder *builder, const char *text);
struct operand *operand_of(struct builder *builder, struct term *value);
struct operand *operand_named(struct builder *builder, const struct operand *operand, const char *name);
struct operand *operand_timespec(struct builder *builder, struct term *seconds, struct term *nanoseconds);
/* New variables of that type, or fields of `channel` if there is one. `count` is as in uml_variable. */
struct operand *storage_new(struct builder *builder, const char *name, const struct uml_type *type,
                            unsigned count, struct channel *channel);
struct operand *storage_for(struct builder *builder, const struct uml_variable *declared, const char *name);
/* Of struct variable: all that an assignment to it may change. */
GPtrArray *operand_variables(struct builder *builder, const struct operand *operand);
/* NULL if there is none of that name. */
struct operand *operand_member(struct builder *builder, const struct operand *record, const char *name);
struct operand *operand_element(struct builder *builder, const struct operand *array, struct term *index);
/* What it is like: itself, or one of the things that it selects from. */
const struct operand *operand_shape(const struct operand *operand);
struct term *operand_value(struct builder *builder, const struct operand *operand);
/* Its value as a condition. */
struct term *operand_truth(struct builder *builder, const struct operand *operand);
/* NULL unless it is a length of time. */
struct term *operand_nanoseconds(struct builder *builder, const struct operand *operand);
void operand_store(struct builder *builder, const struct operand *target, const struct operand *source);
enum copying { COPY_POINTERS, COPY_BUFFERS }; /* what becomes of a `char *` */
/* A scalar or a record as it is now, whatever is assigned later. Anything else is not copied. */
struct operand *operand_copy(struct builder *builder, const struct operand *operand, enum copying copying);
/* `value` has been stored in it for good, so reading it yields that constant, if it is one. */
void operand_fix(struct builder *builder, struct operand *storage, const struct operand *value);
void operand_forget(struct builder *builder, const struct operand *operand, const char *why);
/* The const reference `name` is bound to it, which is an assumption if it is only our copy. */
void operand_note_binding(struct builder *builder, const struct operand *operand, const char *name);
/* Forgets it, because code has written to it in place. */
void operand_overwrite(struct builder *builder, const struct operand *operand, const char *why);
/* Code that we do not see has got hold of it. */
void operand_escape(struct builder *builder, const struct operand *operand);

/* Strings (text.c). The calls yield NULL unless they know the function. */
struct operand *text_call(struct builder *builder, const char *name, const GPtrArray *arguments);
struct operand *text_method(struct builder *builder, struct operand *object, const char *name,
                            const GPtrArray *arguments);
/* Unknown; assigning to it overwrites the text. */
struct operand *text_character(struct builder *builder, const struct operand *text, const char *name);
/* NULL unless it is `==` or `!=` on a `char *`. */
struct operand *text_compare_pointers(struct builder *builder, enum action_operator operation,
                                      const struct operand *left, const struct operand *right);
/* `type` may be NULL. */
bool text_is_pointer(const struct builder *builder, const struct uml_type *type);
/* False for a `const char *`. */
bool text_may_be_written(const struct operand *operand);
void text_note_copy(struct builder *builder, const struct operand *target, const struct operand *source);
/* Gives each string in it a buffer of its own, as the run-time does for a payload. */
void text_detach(struct builder *builder, const struct operand *storage);
void texts_finish(struct builder *builder);

/* Gives it the values that the model declares, and otherwise zero (construct.c). */
void object_initialise(struct builder *builder, const struct operand *object, const GPtrArray *arguments);

/* Inheritance (inheritance.c). */
/* Either may be NULL, but not both. */
bool class_is_a(const struct uml_class *class, const struct uml_class *base);
/* The class that the type is, or points or refers to; or NULL. */
const struct uml_class *class_behind(struct builder *builder, const struct uml_type *type);
/* A copy of the operand. Nothing changes unless `class` is the object's or a base of it. */
struct operand *object_seen_as(struct builder *builder, const struct operand *object,
                               const struct uml_class *class);
/* The one of those that it overrides which `class` has; else, or if `class` is NULL, itself. */
const struct uml_operation *operation_within(const struct uml_operation *operation,
                                             const struct uml_class *class);
/* What runs when this operation of the object's class is called by its bare name. */
const struct uml_operation *operation_dispatch(struct builder *builder, const struct operand *object,
                                               const struct uml_operation *operation);

/* Static members and prefaces (scope.c). */
/* The `self` of code that runs without an object. */
struct operand *scope_self(struct builder *builder, const struct uml_class *class);
/* The class whose code runs with that `self`, or NULL. */
const struct uml_class *scope_class(const struct operand *self);
/* The class in `Class::member`, or NULL. */
const struct uml_class *scope_named(struct builder *builder, const char *name);
/* NULL if there is none. Only a constant's value is known. */
struct operand *scope_attribute(struct builder *builder, const struct uml_class *class, const char *name);
/* It knows the macros that the code of `self` sees. */
struct action_parser *scope_parser(struct builder *builder, const struct operand *self);
/* Whether the preface of a class other than the behaviour's has the name. */
bool scope_declares(struct builder *builder, const struct operand *self, const char *name);
/* What the prefaces that have been read so far say of the name. */
struct action_traits scope_traits(struct builder *builder, const char *name);
/* As uml_type_is_reference, but also through a `typedef`. `type` may be NULL. */
bool scope_is_reference(struct builder *builder, const struct uml_type *type);

/* Objects and operations (object.c). */
/* NULL unless it is a record of a class. */
const struct uml_class *object_class(const struct operand *object);
bool object_is_capsule(const struct builder *builder, const struct operand *object);
/* The one with the fewest parameters that can take that many arguments, or NULL. */
const struct uml_operation *class_operation(const struct uml_class *class, const char *name,
                                            unsigned argument_count);
/* Whether it has another of that name with as many parameters. */
bool class_overloads(const struct uml_class *class, const struct uml_operation *operation);
/* Whether a const reference of that type is bound to the operand itself, and not to a converted copy. */
bool binds_directly(struct builder *builder, const struct uml_type *type, const struct operand *operand);
void object_declare_self(struct builder *builder);
/* NULL if the class has no such operation. The name may be `Base::operation`. */
struct operand *object_call(struct builder *builder, struct operand *object, const char *name,
                            const GPtrArray *arguments);
bool object_has_operation(const struct operand *object, const char *name);
/* `object symbol argument`, by the class's own operator or else as outside code. `argument` may be NULL.
 * NULL unless the object is a record. */
struct operand *object_operator(struct builder *builder, struct operand *object, const char *symbol,
                                const struct operand *argument);
/* Whether copying or converting one runs code of the model, which we do not follow (implicit.c). */
bool class_runs_implicit_code(struct builder *builder, const struct uml_class *class);
/* Notes that the destructor of a new object, if it has one, counts as outside code. */
void object_note_destructor(struct builder *builder, const struct uml_class *class);
/* Of struct operand: the parameters, given those arguments. */
GPtrArray *object_pass(struct builder *builder, struct operand *object, const struct uml_operation *operation,
                       const GPtrArray *arguments);
/* Runs the body, which must exist. */
struct operand *object_enter(struct builder *builder, struct operand *object,
                             const struct uml_operation *operation, GPtrArray *parameters);

/* Statements (statement.c, code.c). */
void lower_statement(struct builder *builder, const struct action_statement *statement);
/* Runs `frame->code` in that frame, up to its return. */
void lower_body(struct builder *builder, struct frame *frame);
/* The value of an initialiser. */
struct operand *lower_initial(struct builder *builder, const struct action_code *code, struct operand *self);
/* Of struct operand: the arguments of a call that stands in `frame->code`. */
GPtrArray *lower_arguments_within(struct builder *builder, struct frame *frame,
                                  const struct action_expression *call);
void lower_declarations(struct builder *builder, const GPtrArray *codes);
void lower_declaration(struct builder *builder, const struct action_variable *declared);

/* Expressions (expression.c, name.c). */
struct operand *lower_expression(struct builder *builder, const struct action_expression *expression);
struct term *lower_value(struct builder *builder, const struct action_expression *expression);
const char *expression_text(struct builder *builder, const struct action_expression *expression);
/* NULL if the name is none that we know. */
struct operand *lookup_name(struct builder *builder, const char *name);
struct operand *lookup_member(struct builder *builder, struct operand *object, const char *name);
struct term *lookup_literal(struct translation *translation, const char *name);
const struct uml_type *lookup_type(struct builder *builder, const struct action_type *written);
/* Whether what is so written points to `type`, as lookup_type gives it, rather than being a value of it. */
bool is_pointer_to(const struct action_type *written, const struct uml_type *type);
struct term *instance_name(struct builder *builder);
struct term *instance_index(struct builder *builder);
/* The name less its namespaces. */
const char *bare_name(const char *name);
bool is_among(const char *name, const char *blank_separated);

/* The order of evaluation (order.c). */
struct evaluation {
    struct operand *value;         /* NULL if it is not read */
    unsigned first_node, end_node; /* in the builder's `built` */
};
struct evaluation lower_unordered(struct builder *builder, const struct action_expression *expression);
/* Notes an assumption if the parts of `whole`, which were lowered one after another, affect one another. */
void order_check(struct builder *builder, const struct action_expression *whole,
                 const struct evaluation *parts, size_t count);
/* Of struct operand. `callee` is what has just been lowered to find the function, or NULL. */
GPtrArray *lower_arguments(struct builder *builder, const struct action_expression *whole,
                           const struct evaluation *callee);

/* Operators (operator.c), and those on numbers (arithmetic.c). `text` is what the code says. */
struct operand *operator_apply(struct builder *builder, const char *text, enum action_operator operation,
                               const struct operand *left, const struct operand *right);
struct operand *arithmetic_apply(struct builder *builder, enum action_operator operation,
                                 const struct operand *left, const struct operand *right, const char *text);
/* The value, with the type that C++ gives a result of these two. */
struct operand *arithmetic_result(struct builder *builder, struct term *value, const struct operand *left,
                                  const struct operand *right);
/* The value as a variable of that type, which may be NULL, would hold it. */
struct term *arithmetic_convert(struct builder *builder, const struct operand *source,
                                const struct uml_type *type);

/* Calls (call.c, library.c). */
struct operand *lower_call(struct builder *builder, const struct action_expression *call);
struct operand *lower_outside_call(struct builder *builder, const char *text, const struct operand *object,
                                   const GPtrArray *arguments);
/* Within a `try`, what has just been called may throw. */
void lower_chance_of_throw(struct builder *builder, const char *text);
/* Whether a function of that name may have an event, or run an operation of the model. */
bool call_may_act(struct builder *builder, const char *name);
/* NULL unless the build's flags decide what the name expands to (macro.c). */
struct operand *macro_use(struct builder *builder, const char *name, const GPtrArray *arguments);
/* Whether a function or method of the library with that name may change a variable that it is given. */
bool library_changes(const char *name);
/* Lowers what has an effect in it, and drops the rest. */
void lower_logged(struct builder *builder, const struct action_expression *expression);
/* False if the model, or a namespace or class that is not the library's, has its own use for the name. */
bool library_owns(struct builder *builder, const char *name);
/* NULL unless it is a function of C++ or of the run-time library that we know. */
struct operand *library_call(struct builder *builder, const char *name, const GPtrArray *arguments);
struct operand *library_method(struct builder *builder, struct operand *object, const char *name,
                               const GPtrArray *arguments);
/* NULL unless the expression is `rand() % n`. */
struct operand *library_random(struct builder *builder, const struct action_expression *expression);

/* The run-time's services (payload.c, message.c, service.c, frame.c). */
struct operand *payload_named(struct builder *builder, const char *name);
/* `wanted` is the type that a cast gives it, or NULL. */
struct operand *payload_data(struct builder *builder, const struct uml_type *wanted);
struct operand *payload_at(struct builder *builder, int64_t position);
/* Of struct variable: what holds the payload while its message is handled. */
GPtrArray *payload_variables(struct builder *builder, const struct uml_message *message,
                             const struct uml_port *port);
/* These yield NULL for a method that they do not know. */
struct operand *signal_method(struct builder *builder, const struct operand *signal, const char *name,
                              const GPtrArray *arguments);
struct operand *message_method(struct builder *builder, const char *name, const GPtrArray *arguments);
struct operand *port_method(struct builder *builder, const struct operand *port, const char *name,
                            const GPtrArray *arguments);
struct operand *lower_recall(struct builder *builder, const struct uml_port *port, const char *message,
                             const char *method, const GPtrArray *arguments);
struct operand *frame_incarnate(struct builder *builder, const GPtrArray *arguments);
/* In plain UML, sends the signal of that name. False if there is none. */
bool signal_raise(struct builder *builder, const char *name, const GPtrArray *arguments);
int priority_of(struct builder *builder, const struct operand *operand);
/* The id that a timer gets when it is stored in `target`. */
struct term *timer_adopt(struct builder *builder, const struct operand *timer, const struct operand *target);
void timers_finish(struct builder *builder);
#endif
