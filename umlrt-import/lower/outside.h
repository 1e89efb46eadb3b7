/* Code that is not followed, and what it may do to the model's variables. */
#ifndef UMLRT_IMPORT_LOWER_OUTSIDE_H
#define UMLRT_IMPORT_LOWER_OUTSIDE_H
#include "umlrt-import/lower/operand.h"

/* What a function may do with its arguments. Each mask has a bit for each, the last for the rest. */
struct passing {
    uint64_t references; /* it may change the argument itself, now or later */
    uint64_t written;    /* it may write to what the argument points to */
    uint64_t kept;       /* and do so later */
    bool waits;          /* for input, or for another thread */
    bool is_instant;     /* it is known to take no time to speak of, and to send nothing */
};
#define PASSING_UNKNOWN                                                                                      \
    ((struct passing){.references = UINT64_MAX, .written = UINT64_MAX, .kept = UINT64_MAX})
#define PASSING_VALUES ((struct passing){.written = UINT64_MAX, .kept = UINT64_MAX})

/* The standard libraries of C and C++, and POSIX (standard.c). Names are bare. */
/* False if it is no such function. */
bool standard_function(const char *name, unsigned argument_count, struct passing *passing);
struct passing standard_method(const char *name);
/* Whether the type is one of theirs, and holds copies of what it is given. */
bool standard_type(const char *name);
bool standard_waits(const char *method);
/* Whether a function of that name may let time pass; or may end the program. */
bool standard_takes_time(const char *name);
bool standard_ends(const char *name);
/* Whether it may end the program: it sends a signal of the operating system, or reports a fatal error. */
bool standard_signals(const char *name, unsigned argument_count);
/* Whether the function or constant may yield NaN, or an infinity that arithmetic can turn into one. */
bool standard_makes_nan(const char *name);
/* False if the headers give the name no value that is the same on every target. */
bool standard_constant(const char *name, int64_t *value, const char **type);

/* Calls of such code (outside.c). `text` is what the model's code says, and `object` may be NULL. */
struct operand *outside_call(struct builder *builder, const char *text, const struct operand *object,
                             const GPtrArray *arguments, struct passing passing);
/* By the declarations that have been read, or those of the standard libraries. */
struct passing outside_passing(struct builder *builder, const char *name, const struct operand *object,
                               unsigned argument_count);
/* Within a `try`, what has just been called may throw. */
void outside_may_throw(struct builder *builder, const char *text);
/* A function of the standard library throws an exception of that type, unless `is_safe` holds. */
void outside_throws(struct builder *builder, struct term *is_safe, const char *type);
void outside_may_end(struct builder *builder, const char *text);
/* Whether a variable of this type, which may be NULL, may be a reference, or an object that holds one. */
bool outside_may_bind(struct builder *builder, const struct uml_type *type);
/* Code that we do not see has a reference to it. */
void outside_bind(struct builder *builder, const struct operand *operand);
/* As operand_store, where C++ may bind a reference instead. */
void outside_store(struct builder *builder, const struct operand *target, const struct operand *source);

/* The model's own code that is not followed, judged by the names in it (unfollowed.c). */
/* Whether a function of that name may have an event, or run an operation of the model. */
bool call_may_act(struct builder *builder, const char *name);
/* Whatever function or operation has that name is called here. */
void unfollowed_call(struct builder *builder, const char *name);
/* It may run at a point that the code does not show, as a destructor does; so it must not wait or quit. */
void unfollowed_implicit(struct builder *builder, const char *name, const char *what);
#endif
