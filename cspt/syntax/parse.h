/* From text to trees whose names are not yet resolved. Errors go to the forest; a tree is whole only if there
 * were none. Until it is resolved, a declaration holds its name in `text`, a pattern is an expression, and a
 * marker is a symbol of its own that carries just a name and a place. */
#ifndef CSPT_SYNTAX_PARSE_H
#define CSPT_SYNTAX_PARSE_H
#include "cspt/syntax/forest.h"

enum { PARSE_DEEPEST_NESTING = 10000, PARSE_DEEPEST_INCLUDE = 100, PARSE_MOST_INCLUDES = 10000 };

/* Includes are read into the forest's sources, and sections are flattened. */
struct nodes parse_script(struct forest *forest, const struct source *source, bool timed);
struct node *parse_lone_expression(struct forest *forest, struct span text, bool timed);
/* A NODE_TYPE_SCHEME. */
struct node *parse_lone_type(struct forest *forest, struct span text);
#endif
