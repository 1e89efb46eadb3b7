/* The lowering of statements, expressions and calls, which call one another. */
#ifndef UMLRT_IMPORT_LOWER_CODE_H
#define UMLRT_IMPORT_LOWER_CODE_H
#include "umlrt-import/lower/operand.h"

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

/* Statements (statement.c, declaration.c, code.c). */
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
/* What `auto` stands for. */
const struct uml_type *declaration_deduce(struct builder *builder, const struct operand *value);
/* Whether a reference is bound to a copy, because the value is computed or converted. */
bool declaration_copies(struct builder *builder, const struct action_type *written,
                        const struct uml_type *type, const struct operand *value);

/* Expressions (expression.c, effect.c). */
struct operand *lower_expression(struct builder *builder, const struct action_expression *expression);
struct term *lower_value(struct builder *builder, const struct action_expression *expression);
const char *expression_text(struct builder *builder, const struct action_expression *expression);
bool expression_has_effect(struct builder *builder, const struct action_expression *expression);
/* Lowers what has an effect in it, and drops the rest. */
void lower_logged(struct builder *builder, const struct action_expression *expression);
/* Whether a function of that name may have an event, or run an operation of the model. */
bool call_may_act(struct builder *builder, const char *name);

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

/* Calls (call.c, observer.c, library.c). */
struct operand *lower_call(struct builder *builder, const struct action_expression *call);
struct operand *lower_outside_call(struct builder *builder, const char *text, const struct operand *object,
                                   const GPtrArray *arguments);
/* What is called, as an `observe` line would name it. */
const char *callee_text(struct builder *builder, const struct action_expression *call);
/* Whether an `observe` line fits the call. Its event is built unless `arguments` is NULL. */
bool apply_observers(struct builder *builder, const struct action_expression *call,
                     const GPtrArray *arguments);
/* Within a `try`, what has just been called may throw. */
void lower_chance_of_throw(struct builder *builder, const char *text);
/* Whether a function or method of the library with that name may change a variable that it is given. */
bool library_changes(const char *name);
/* False if the model, or a namespace or class that is not the library's, has its own use for the name. */
bool library_owns(struct builder *builder, const char *name);
/* NULL unless it is a function of C++ or of the run-time library that we know. */
struct operand *library_call(struct builder *builder, const char *name, const GPtrArray *arguments);
struct operand *library_method(struct builder *builder, struct operand *object, const char *name,
                               const GPtrArray *arguments);
/* NULL unless the expression is `rand() % n`. */
struct operand *library_random(struct builder *builder, const struct action_expression *expression);

/* Macros that the build's flags decide (macro.c). */
bool macro_is_undecided(struct builder *builder, const struct action_expression *expression);
/* NULL unless the name is one of them. */
struct operand *macro_use(struct builder *builder, const char *name, const GPtrArray *arguments);
#endif
