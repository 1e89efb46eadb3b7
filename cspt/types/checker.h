/* What the files of the type checker share. */
#ifndef CSPT_TYPES_CHECKER_H
#define CSPT_TYPES_CHECKER_H
#include "cspt/types/check.h"
#include "cspt/types/type.h"

struct checker {
    struct forest *forest;
    struct typing typing;
    GPtrArray *types;       /* of each symbol, by id */
    GPtrArray *named_types; /* the variables of the annotations around the current expression */
    GPtrArray *defined;     /* the globals of the current group */
    const char *advice;     /* the hint for any mismatch in the current expression, or NULL */
};

static inline struct type *basic(struct checker *checker, enum type_kind kind)
{
    return checker->typing.basic[kind];
}

static inline struct type *fresh(struct checker *checker, unsigned classes)
{
    return type_variable(&checker->typing, classes);
}

static inline struct type *set_of(struct checker *checker, struct type *element)
{
    return type_of(&checker->typing, TYPE_SET, element);
}

/* check.c */
void symbol_set_type(struct checker *checker, const struct symbol *symbol, struct type *type);
/* The type of one use of the symbol. */
struct type *symbol_use(struct checker *checker, const struct symbol *symbol);
/* Definitions that may use each other. Only an annotation makes one of a `let` polymorphic. */
void check_definitions(struct checker *checker, struct nodes definitions);
/* The type that the definition of `symbol` must have. */
struct type *defined_type(struct checker *checker, const struct symbol *symbol);

/* dependency.c: calls `visit` on each set of mutually dependent declarations, after those that it uses. */
void visit_groups(struct nodes declarations, void (*visit)(struct checker *checker, struct nodes group),
                  struct checker *checker);

/* mismatch.c */
/* Reports it and returns false if the two cannot be equal. */
bool expect_type(struct checker *checker, struct span span, struct type *expected, struct type *found);
/* What to say if `node` turns out to have the wrong type: the current advice, unless it calls for its own. */
const char *advice_for(const struct checker *checker, const struct node *node);
struct diagnostic *report_mismatch(struct checker *checker, struct equation equation);
/* Solves the postponed equations as far as they can be, and forgets the rest. */
void settle_equations(struct checker *checker);

/* annotation.c: variables that no annotation around it has named become types of `kind`. They stay in
 * `named_types`, for the caller to remove. */
struct type *annotated_type(struct checker *checker, const struct node *scheme, enum type_kind kind);

/* check_expression.c; these serve for patterns too. */
void check_node(struct checker *checker, struct node *node, struct type *expected);
struct type *infer_type(struct checker *checker, struct node *node);
/* `collection` is what the generators draw from. */
void check_statements(struct checker *checker, struct nodes statements, enum type_kind collection);
/* The result type of a function of `parameters` that must have the type `expected`. */
struct type *check_parameters(struct checker *checker, const struct node *parameters, struct type *expected);

/* type_sets.c */
/* The type of the members of a set that stands for a type. */
struct type *infer_member(struct checker *checker, struct node *node);
/* Turns `node` into `(\ pattern @ body)(value)`, and returns the body. The pattern's items are `count`
 * variables, and the body's items are their names. */
struct node *unpack_value(struct checker *checker, struct node *node, struct node *value,
                          enum node_kind pattern_kind, uint32_t count, enum node_kind body_kind);

/* check_process.c */
void check_dotted(struct checker *checker, struct node *dotted, struct type *expected);
/* Checks all of a process operator but its right operand. */
void check_operator(struct checker *checker, struct node *node);
#endif
