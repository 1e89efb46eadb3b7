/* A component's definition: its declaration, and all declarations that it leads to. */
#ifndef VERIFY_DEFINITION_H
#define VERIFY_DEFINITION_H
#include "cspt/script.h"
#include "cspt/syntax/tree.h"

const struct node *definition_of(const struct script *script, const struct component *component);

/* Adds the syntax of the definition to `sum`, without its layout and comments. False if its meaning depends
 * on the rest of the script too, as that of `Events` does. */
bool definition_digest(const struct node *declaration, GChecksum *sum);
#endif
