/* The words of action code, before and after preprocessing. Internal to this folder. */
#ifndef UMLRT_IMPORT_ACTION_TOKENS_H
#define UMLRT_IMPORT_ACTION_TOKENS_H
#include <string.h>

#include "umlrt-import/action/code.h"
#include "umlrt-import/action/headers.h"
#include "umlrt-import/pool.h"

enum { ACTION_MAXIMUM_TOKENS = 1000000 };

enum word_kind {
    WORD_END,
    WORD_NAME,
    WORD_NUMBER,
    WORD_STRING,    /* `text` is the content */
    WORD_CHARACTER, /* the same */
    WORD_SYMBOL,
    WORD_FAULT, /* `text` says what is wrong */
    /* What is left of a conditional directive that the model does not decide. `text` is the condition. */
    WORD_IF,
    WORD_ELIF,
    WORD_ELSE,
    WORD_ENDIF,
};

struct word {
    enum word_kind kind;
    const char *text;
    struct span span;
    bool starts_line, follows_blank;
};

static inline bool word_is(const struct word *word, const char *text)
{
    return (word->kind == WORD_NAME || word->kind == WORD_SYMBOL) && strcmp(word->text, text) == 0;
}

/* `choices` are separated by single blanks. */
bool word_is_among(const struct word *word, const char *choices);
/* Whether it names a service of the run-time that other capsules, or time, could tell from doing nothing. */
bool word_is_service(const struct word *word);

/* Both yield an array of struct word that ends with WORD_END. Free with g_array_unref. */
GArray *action_scan(const struct action_code *code, struct uml_pool *pool);
/* Obeys the directives and expands `macros`, a table from names that it also adds to. */
GArray *action_preprocess(const GArray *words, GHashTable *macros, struct headers *headers,
                          struct uml_pool *pool);
/* The value of the condition of an #if, whose macros have been expanded. False if it rests on a name. */
bool action_condition(const GArray *words, struct uml_pool *pool, bool *holds);
/* As action_undecided_macro. */
GPtrArray *action_macro_words(GHashTable *macros, const char *name);
#endif
