/* For tests of the front end: what loading a text says. */
#ifndef TESTS_SUPPORT_FRONT_END_H
#define TESTS_SUPPORT_FRONT_END_H
#include "cspt/syntax/program.h"

struct load_row {
    const char *text;
    const char *message; /* a part of the diagnostics of a refusal; NULL if it must load without any */
};

/* NULL if it is refused. `*messages`, if asked for, is all its diagnostics; free with g_free. */
struct program *front_end_load(const char *text, bool timed, char **messages);
/* Loads each row after `prelude`. */
void front_end_expect(const char *prelude, const struct load_row *rows, size_t count, bool timed);
#endif
