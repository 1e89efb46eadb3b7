/* Name resolution: gives every name its symbol, turns expressions into patterns where patterns stand, and
 * flattens modules and their instances. Errors go to the forest; an unknown name becomes a NODE_ERROR. */
#ifndef CSPT_SYNTAX_RESOLVE_H
#define CSPT_SYNTAX_RESOLVE_H
#include "cspt/syntax/forest.h"

struct resolver;
struct resolver *resolver_new(struct forest *forest, bool timed);
void resolver_free(struct resolver *resolver);

/* Adds `parsed` to the top level, and appends the flattened declarations to `declarations`. Those of modules
 * that take parameters but have no instance go to `unused`, to have their types checked and no more. */
void resolve_script(struct resolver *resolver, struct nodes parsed, GPtrArray *declarations,
                    GPtrArray *unused);
/* Forgets what the last resolve_script declared. */
void resolver_undo(struct resolver *resolver);
/* `given` are further names that the expression sees. */
void resolve_lone_expression(struct resolver *resolver, struct node *expression, struct symbol *const *given,
                             size_t given_count);

/* What the top level declares or can reach under a possibly qualified name, builtins apart; or NULL. */
const struct symbol *resolver_find(struct resolver *resolver, const char *name);
#endif
