/* What can be told of type aliases and functions from their words alone, since neither is parsed. Scopes and
 * overloads are ignored, so a name has the traits of all that bear it. Internal to this folder. */
#ifndef UMLRT_IMPORT_ACTION_SURVEY_H
#define UMLRT_IMPORT_ACTION_SURVEY_H
#include "umlrt-import/action/parse.h"
#include "umlrt-import/action/tokens.h"

struct survey {
    struct uml_pool *pool;
    GHashTable *traits; /* of struct action_traits, by name */
};

/* Each takes words that end with WORD_END. */
void survey_aliases(struct survey *survey, const struct word *words);
/* Notes the reference parameters of each function or method that the words declare. */
void survey_functions(struct survey *survey, const struct word *words);
/* Notes the function, if the words start by defining one. */
void survey_definition(struct survey *survey, const struct word *words);
/* Never NULL. */
const struct action_traits *survey_find(const struct survey *survey, const char *name);
#endif
