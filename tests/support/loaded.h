/* A script loaded from text, with all that it needs. */
#ifndef TESTS_SUPPORT_LOADED_H
#define TESTS_SUPPORT_LOADED_H
#include "cspt/script.h"

struct loaded {
    struct budget *budget;
    struct diagnostics *diagnostics;
    struct script *script; /* NULL after a failed expectation */
};

/* `bytes` limits its memory; 0 does not. */
struct loaded loaded_new(const char *text, bool timed, size_t bytes);
void loaded_clear(struct loaded *loaded);
/* The expression's value in CSPM's notation, or else the diagnostics that it caused. Free with g_free. */
char *loaded_show(const struct loaded *loaded, const char *expression);
/* As a check sees it. NULL after an error. */
const struct process *loaded_process(const struct loaded *loaded, const char *expression);
#endif
