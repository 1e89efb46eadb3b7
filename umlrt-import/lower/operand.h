/* What an expression of action code stands for, and what can be done with it. */
#ifndef UMLRT_IMPORT_LOWER_OPERAND_H
#define UMLRT_IMPORT_LOWER_OPERAND_H
#include "umlrt-import/lower/builder.h"

/* A variable that is larger, or nested deeper, is opaque. */
enum { MOST_SCALARS = 512, DEEPEST_RECORD = 5 };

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
    const char *message;        /* of a signal */
    struct variable *null_flag; /* of an opaque pointer: whether it is null; or NULL */
    /* The array or string that it is an element of, all of which its address gives access to. */
    const struct operand *array;
    struct term *offset; /* its place in `array`, or NULL if that is not known */
    unsigned length;     /* of an array that is too large to follow, or 0 */
    /* What it was read from, if `value` is that of an earlier moment; else NULL. */
    const struct operand *original;
    /* Of an object, or NULL for its own class: the base that the code takes it for, and the one whose
     * constructor is running. */
    const struct uml_class *seen_as, *built_as;
    bool is_list;      /* in braces */
    bool is_transient; /* our copy of what `?:` hands on by reference */
    bool is_address;   /* a pointer to all that */
    bool is_pointer;   /* a variable that holds such an address for good */
};

/* Storage (storage.c, allocate.c). */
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
/* The address `count` elements further on. NULL unless it points into an array at a known place. */
struct operand *operand_advance(struct builder *builder, const struct operand *pointer, struct term *count);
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
/* What a const reference to it stands for: itself, or an unknown value if it is only our copy. */
struct operand *operand_referred(struct builder *builder, const struct operand *operand);
/* Forgets it, because code has written to it in place. */
void operand_overwrite(struct builder *builder, const struct operand *operand, const char *why);
/* A number is cast to it, so an unknown value of it need be no literal. */
void open_enumerations(struct builder *builder, const struct operand *operand);
/* It is const, and has got its value. */
void operand_seal(struct builder *builder, const struct operand *operand);
/* Code that we do not see has got hold of it. */
void operand_escape(struct builder *builder, const struct operand *operand);

/* Null pointers (null.c). */
/* Gives the opaque pointer a flag of its own, and yields it. */
struct operand *null_follow(struct builder *builder, struct operand *pointer);
/* Whether it is known to be null. */
struct term *null_test(struct builder *builder, const struct operand *operand);
void null_set(struct builder *builder, const struct operand *pointer, struct term *is_null);
/* It has no initial value. That counts as null, unless the model leaves setting it to outside code. */
void null_leave_unset(struct builder *builder, const struct operand *pointer);
/* Outside code may have set it, or the pointers within it. */
void null_forget(struct builder *builder, const struct operand *operand);
/* It is followed, which is a fault if it is null. Yields it without its flag. */
struct operand *null_check(struct builder *builder, const struct operand *pointer);
void nulls_finish(struct builder *builder);

/* Strings (text.c). The calls yield NULL unless they know the function. */
struct operand *text_call(struct builder *builder, const char *name, const GPtrArray *arguments);
struct operand *text_method(struct builder *builder, struct operand *object, const char *name,
                            const GPtrArray *arguments);
/* Assigning to it overwrites the text. `index` is NULL if it is not known. */
struct operand *text_character(struct builder *builder, const struct operand *text, struct term *index,
                               const char *name);
/* NULL unless it is `==` or `!=` on a `char *`. */
struct operand *text_compare_pointers(struct builder *builder, enum action_operator operation,
                                      const struct operand *left, const struct operand *right);
/* `type` may be NULL. */
bool text_is_pointer(const struct builder *builder, const struct uml_type *type);
/* False for a `const char *`. */
bool text_may_be_written(const struct operand *operand);
/* Code may write to it in place, so that another pointer to the same text would see the change. */
void text_note_overwritten(struct builder *builder, const struct operand *operand);
void text_note_copy(struct builder *builder, const struct operand *target, const struct operand *source);
/* Gives each string in it a buffer of its own, as the run-time does for a payload. */
void text_detach(struct builder *builder, const struct operand *storage);
void texts_finish(struct builder *builder);

/* Characters (characters.c). */
bool characters_are(const struct operand *operand); /* an array of them */
/* A constant string as a list of its characters and the closing zero. NULL for anything else. */
struct operand *characters_of(struct builder *builder, const struct operand *text);
/* The length of a string, or of the text in an array of characters. */
struct operand *characters_length(struct builder *builder, const struct operand *text, const char *name);
/* NULL unless both are arrays of characters or constant strings. */
struct term *characters_equal(struct builder *builder, const struct operand *left,
                              const struct operand *right);
/* False unless it copies a constant string into an array of characters. */
bool characters_copy(struct builder *builder, const struct operand *target, const struct operand *text);
/* NULL unless it is a function of <ctype.h>. */
struct operand *characters_call(struct builder *builder, const char *name, const struct operand *character);

/* Names (name.c). */
/* NULL if the name is none that we know. */
struct operand *lookup_name(struct builder *builder, const char *name);
struct operand *lookup_member(struct builder *builder, struct operand *object, const char *name);
struct term *lookup_literal(struct translation *translation, const char *name);
const struct uml_type *lookup_type(struct builder *builder, const struct action_type *written);
/* The type of a plain `struct` that the code defines (record.c). */
const struct uml_type *record_type(struct builder *builder, const struct action_record *record);
/* Whether what is so written points to `type`, as lookup_type gives it, rather than being a value of it. */
bool is_pointer_to(const struct action_type *written, const struct uml_type *type);
struct term *instance_name(struct builder *builder);
struct term *instance_index(struct builder *builder);
/* The name less its namespaces. */
const char *bare_name(const char *name);
/* Those namespaces, or "". Free with g_free. */
char *name_qualifier(const char *name);
bool is_among(const char *name, const char *blank_separated);

/* Operators (operator.c), and those on numbers (arithmetic.c). `text` is what the code says. */
struct operand *operator_apply(struct builder *builder, const char *text, enum action_operator operation,
                               const struct operand *left, const struct operand *right);
struct operand *arithmetic_apply(struct builder *builder, enum action_operator operation,
                                 const struct operand *left, const struct operand *right, const char *text);
/* The value, with the type that C++ gives a result of these two. */
struct operand *arithmetic_result(struct builder *builder, struct term *value, const struct operand *left,
                                  const struct operand *right);
/* The same for a value that is one of the two, and so is not promoted if their types agree. */
struct operand *arithmetic_either(struct builder *builder, struct term *value, const struct operand *left,
                                  const struct operand *right);
/* The value as a variable of that type, which may be NULL, would hold it. */
struct term *arithmetic_convert(struct builder *builder, const struct operand *source,
                                const struct uml_type *type);
#endif
