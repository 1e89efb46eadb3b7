/* Evaluating expressions, in the environment that the symbols' slots hold.
 *
 * The language is lazy, but thunks are slow and make states differ. So an argument is evaluated at once, with
 * a little fuel, and becomes a thunk only if that fails (Ennals and Peyton Jones, "Optimistic evaluation",
 * ICFP 2003). An expression that is a process gives a lazy term straight away. */
#ifndef CSPT_EVALUATE_EXPRESSION_H
#define CSPT_EVALUATE_EXPRESSION_H
#include "cspt/evaluate/analysis.h"

/* A forced value. */
const struct value *evaluate(struct script *script, const struct node *node);
/* An error, at the node, unless its value has this kind. */
const struct value *evaluate_as(struct script *script, const struct node *node, enum value_kind kind);
static inline bool evaluate_condition(struct script *script, const struct node *node)
{
    return evaluate_as(script, node, VALUE_BOOLEAN) == value_boolean(true);
}
/* The value or a thunk for it; never an error. */
const struct value *delay(struct script *script, const struct node *node);
/* The value of a name, or a thunk for it. */
const struct value *look_up(struct script *script, const struct node *name);

/* Adds the values that a closure of `node` holds. */
void capture(struct script *script, struct list *items, const struct node *node);
/* Binds them again, and returns the items after them. */
const struct value *const *restore(struct script *script, const struct node *node,
                                   const struct value *const *items);
/* Adds the captured values and the arguments of a node that has a called_declaration. */
void add_call_items(struct script *script, struct list *items, const struct node *node);
void enter_let(struct script *script, const struct node *let);
/* Binds the captured values and arguments of a function, a lambda or a constant, and returns the body to go
 * on with. */
const struct node *enter_call(struct script *script, const struct node *declaration,
                              const struct value *const *items);
/* Closes `arguments`. */
const struct value *apply(struct script *script, const struct value *function, struct list *arguments);

/* Binds the pattern's variables, even some of them when it fails. `value` may be a thunk. */
bool match(struct script *script, const struct node *pattern, const struct value *value);

/* Calls `visit` in the environment of each solution of the statements, in order. */
void for_each_solution(struct script *script, const struct nodes *statements,
                       void (*visit)(struct script *script, const struct node *node, struct list *results),
                       const struct node *node, struct list *results);
/* A set, a sequence, a range or a closure, with or without statements. */
const struct value *evaluate_collection(struct script *script, const struct node *node);
/* The value of a THUNK_SOLUTIONS. */
const struct value *resume_solutions(struct script *script, const struct value *thunk);

/* The value of a builtin's name, and of a builtin function for forced or lazy arguments. */
const struct value *builtin_value(struct script *script, const struct node *name);
const struct value *apply_builtin(struct script *script, const struct value *function,
                                  const struct value *const *arguments, size_t count);
#endif
