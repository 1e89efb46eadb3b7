/* Values in CSPM's notation. Showing evaluates nothing and cannot fail: what is still unknown reads "...". */
#ifndef CSPT_EVALUATE_SHOW_H
#define CSPT_EVALUATE_SHOW_H
#include "cspt/evaluate/value.h"

void show_value(struct script *script, const struct value *value, GString *out);
/* Cut short after about a line. */
void show_briefly(struct script *script, const struct value *value, GString *out);
/* "f(1, 2)(3)", from the captured values and arguments of a function, a lambda or a constant. */
void show_call(struct script *script, const struct node *declaration, const struct value *const *items,
               GString *out);
#endif
