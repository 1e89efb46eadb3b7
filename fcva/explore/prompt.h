/* What the explorers of scripts and of the other languages share in reading a line. */
#ifndef FCVA_EXPLORE_PROMPT_H
#define FCVA_EXPLORE_PROMPT_H
#include "cspt/source/diagnostics.h"

/* The line without blanks around it; NULL if it is empty or a comment. Free with g_free. */
char *prompt_text(const char *line);
/* What follows the command, or NULL if `text` does not begin with it. */
const char *prompt_arguments(const char *text, const char *command);
/* A count that may be left out, and is then 1. `excess` says what it means to be above `most`. 0 after an
 * error. */
size_t prompt_count(const char *text, size_t most, const char *excess, struct diagnostics *diagnostics);
#endif
