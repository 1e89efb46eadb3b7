/* A piece of action code as text, before it is parsed. */
#ifndef UMLRT_IMPORT_ACTION_CODE_H
#define UMLRT_IMPORT_ACTION_CODE_H
#include "cspt/source/source.h"

struct action_code {
    const char *text;     /* UTF-8, without XML's escapes */
    const char *language; /* as the file says ("C++", "Java", "bean"), or "" */
    const char *owner;    /* for messages: "the effect of transition 'go' in 'Pinger'" */
    /* Where the text stands. If the span holds the text itself, escaped or not, every node of the syntax tree
     * gets its exact place; otherwise they all get this one. */
    struct span span;
    /* The behaviour has no body and `text` is its name, which some tools use for the code. */
    bool is_name;
    bool is_in_class; /* declarations that the generator puts within the class */
                      /* The code that this redefines, which CALLSUPER runs, or NULL. */
    struct action_code *inherited;
};
#endif
