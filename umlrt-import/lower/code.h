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
    /* By expression: the operands that order_operands has lowered, or NULL for the operators between them. */
    GHashTable *operands;
    GPtrArray
        *thrown; /* of char: the types that the model's own code throws in the innermost `try`; or NULL */
    GArray
        *calls; /* of unsigned: where in the builder's `built` each of its calls begins and ends; or NULL */
    bool is_guard;
    bool is_sketch; /* a name or a phrase that stands for code, so it may do more than it says */
};

/* Statements (statement.c, loop.c, declaration.c, code.c). */
void lower_statement(struct builder *builder, const struct action_statement *statement);
/* Goes on if the test holds, and jumps otherwise. */
void lower_test(struct builder *builder, const struct action_expression *test, struct node *otherwise);
void lower_loop(struct builder *builder, const struct action_statement *loop);
void lower_for_each(struct builder *builder, const struct action_statement *loop);
/* Runs `frame->code` in that frame, up to its return. */
void lower_body(struct builder *builder, struct frame *frame);
/* Code for lower_initial that stands for a tree. */
struct action_code *code_of_expression(struct builder *builder, const struct action_expression *expression);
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

/* Expressions (expression.c). */
struct operand *lower_expression(struct builder *builder, const struct action_expression *expression);
struct term *lower_value(struct builder *builder, const struct action_expression *expression);
/* The start of the text, for a message. */
const char *code_summary(struct builder *builder, const char *text);
const char *expression_text(struct builder *builder, const struct action_expression *expression);

/* Code that is built apart from the rest, to be joined to it later or not at all. */
struct aside {
    struct node *first, *last;     /* the same if it needs no nodes */
    unsigned first_node, end_node; /* in the builder's `built` */
    struct operand *value;
};
struct aside aside_begin(struct builder *builder);
void aside_end(struct builder *builder, struct aside *aside);
void aside_join(struct builder *builder, const struct aside *aside);
struct aside lower_aside(struct builder *builder, const struct action_expression *expression);

/* Sizes (size.c). */
struct operand *size_of(struct builder *builder, const struct action_expression *expression);
/* NULL unless the expression is `sizeof(v) / sizeof(v[0])` of an array. */
struct operand *size_count(struct builder *builder, const struct action_expression *expression);
/* 0 unless it is a whole number or an array of them. */
int64_t size_in_bytes(const struct operand *operand);

/* The order of evaluation (order.c). */
/* Lowers the operands or arguments of `whole`, in every order if that matters. lower_expression then yields
 * each of them without lowering it again. */
void order_operands(struct builder *builder, const struct action_expression *whole);
/* A call begins or ends here, so another operand may be evaluated at this place. */
void order_note_call(struct builder *builder);
/* Of struct operand. */
GPtrArray *lower_arguments(struct builder *builder, const struct action_expression *whole);

/* Calls (call.c, function.c, observer.c, library.c). */
struct operand *lower_call(struct builder *builder, const struct action_expression *call);
/* Writes out a function of a preface or header. NULL if its code is not at hand, or cannot be followed. */
struct operand *function_call(struct builder *builder, const char *name, const GPtrArray *arguments);
/* What is called, as an `observe` line would name it. */
const char *callee_text(struct builder *builder, const struct action_expression *call);
/* Whether an `observe` line fits the call. Its event is built unless `arguments` is NULL. */
bool apply_observers(struct builder *builder, const struct action_expression *call,
                     const GPtrArray *arguments);
/* Code that is not written out uses the name, so an `observe` line for it would miss calls. */
void refuse_if_observed(struct builder *builder, const char *name);
/* The result of a call, which a `returns` line bounds if it is unknown (result.c). */
struct operand *apply_returns(struct builder *builder, const struct action_expression *call,
                              struct operand *result);
/* False if the model, or a namespace or class that is not the library's, has its own use for the name. */
bool library_owns(struct builder *builder, const char *name);
/* NULL unless it is a function of C++ or of the run-time library that we know. */
struct operand *library_call(struct builder *builder, const char *name, const GPtrArray *arguments);
struct operand *library_method(struct builder *builder, struct operand *object, const char *name,
                               const GPtrArray *arguments);

/* Whether the expression is `rand() % n`, and its value if it is. */
bool library_is_random(struct builder *builder, const struct action_expression *expression);
struct operand *library_random(struct builder *builder, const struct action_expression *expression);

/* Plain UML's ways to name a signal (sketch.c). */
/* Whether code may be in another language than C++, or only a phrase. */
bool sketch_is(const struct builder *builder, const struct action_code *code);
/* Whether it parses as C++, but may mean something else in its own language. */
bool sketch_reads_otherwise(const struct builder *builder, const struct action_code *code,
                            const struct action_statement *tree);
/* These two send the signal of `send(alarm)` and of `send alarm;`, and tell whether it was that. */
bool sketch_call(struct builder *builder, const struct action_expression *call);
bool sketch_declaration(struct builder *builder, const struct action_variable *declared);
/* Code that cannot be parsed. */
void sketch_prose(struct builder *builder, const struct frame *frame);
/* The code has a word that nothing explains. If that names a signal it may be a send, and is refused. */
void sketch_stray_word(struct builder *builder, const char *word);

/* Macros that the build's flags decide (macro.c). */
bool macro_is_undecided(struct builder *builder, const struct action_expression *expression);
/* NULL unless the name is one of them. */
struct operand *macro_use(struct builder *builder, const char *name, const GPtrArray *arguments);
#endif
