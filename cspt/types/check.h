/* Type inference over resolved trees. Errors go to the forest. It also makes the changes to a tree that
 * need types: it drops annotations, turns the time of `t.a -> P` into the prefix's timing, and takes apart a
 * value that stands for a product of sets or for several arguments. */
#ifndef CSPT_TYPES_CHECK_H
#define CSPT_TYPES_CHECK_H
#include "cspt/syntax/forest.h"

struct checker;
struct checker *checker_new(struct forest *forest);
void checker_free(struct checker *checker);
/* They may use each other, and all that was checked before. */
void check_declarations(struct checker *checker, struct nodes declarations);
/* A variable that the expression does not bind has every type. */
void check_lone_expression(struct checker *checker, struct node *expression);
#endif
