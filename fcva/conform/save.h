/* A counterexample or a witness, written as a log: a test for the real program, which `conform` reads back.
 */
#ifndef FCVA_CONFORM_SAVE_H
#define FCVA_CONFORM_SAVE_H
#include <jansson.h>

/* `run` and `model` are as in doc/reference/report-format.md, and `model` is NULL for a script. `title`
 * becomes a comment. NULL if nothing in the run could be logged. Free with g_free. */
char *run_as_log(const json_t *run, const json_t *model, const char *title);
#endif
