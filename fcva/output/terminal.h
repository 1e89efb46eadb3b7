/* Results as text for a person. */
#ifndef FCVA_OUTPUT_TERMINAL_H
#define FCVA_OUTPUT_TERMINAL_H
#include <stdio.h>

#include "fcva/output/wording.h"

struct terminal {
    GString *text;
    bool colour, verbose;
    bool brief; /* the run being written only illustrates */
};

/* Whether the stream is a terminal, and NO_COLOR is not set. */
bool terminal_wants_colour(FILE *stream);
/* Prints text in which users' control characters are replaced, so that they cannot move the cursor or hide a
 * verdict. Our own colours pass if the stream wants colour. */
void terminal_print(const char *text, FILE *stream);
/* The coloured word for a standing, padded so that what follows lines up. */
void terminal_standing(struct terminal *terminal, enum standing standing, const char *word);
void terminal_heading(struct terminal *terminal, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* One line: the verdict, the name padded to `name_width`, and how it was reached. */
void terminal_verdict(struct terminal *terminal, const json_t *result, int name_width);
/* The verdict lines of all results. */
void terminal_verdicts(struct terminal *terminal, const json_t *answer);
/* What follows the verdict lines: side conditions, reasons, runs, findings and the tally. */
void terminal_details(struct terminal *terminal, const json_t *answer);

/* A run as a timeline, then how it ends. `model` is the import's description, or NULL. */
void terminal_run(struct terminal *terminal, const json_t *run, const json_t *model);
/* An array of parts, each with where it stands and, if `run` is given, what it did in it. */
void terminal_parts(struct terminal *terminal, const json_t *parts, const json_t *run);
#endif
