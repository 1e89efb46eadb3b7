/* What prefaces and headers say of types and functions. Much is told from their words alone, since classes
 * and templates are not parsed. Scopes and overloads are ignored, so a name has the traits of all that bear
 * it. Internal to this folder. */
#ifndef UMLRT_IMPORT_ACTION_SURVEY_H
#define UMLRT_IMPORT_ACTION_SURVEY_H
#include "umlrt-import/action/parse.h"
#include "umlrt-import/action/tokens.h"

struct survey {
    struct uml_pool *pool;
    GHashTable *traits; /* of struct action_traits, by name */
};

/* Notes each class, function and method that the words declare. They end with WORD_END. */
void survey_declarations(struct survey *survey, const struct word *words, bool is_in_class);
/* `type` is NULL if it is not known. Two that differ leave the name unknown too. */
void survey_alias(struct survey *survey, const char *name, const struct action_type *type);
/* `function` is NULL if its declaration could not be read. */
void survey_function(struct survey *survey, const char *name, const struct action_function *function,
                     const char *scope);
/* The name of the function whose declaration the words start with, or NULL. */
const char *survey_function_name(const struct word *words);
/* Never NULL. */
const struct action_traits *survey_find(const struct survey *survey, const char *name);
#endif
