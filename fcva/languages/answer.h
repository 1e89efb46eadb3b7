/* A front end's answer as an entry of "results", and that entry as text. doc/reference/check.md describes the
 * fields. */
#ifndef FCVA_LANGUAGES_ANSWER_H
#define FCVA_LANGUAGES_ANSWER_H
#include "fcva/output/terminal.h"
#include "languages/language.h"

json_t *answer_describe(const struct language_question *question, const struct language_answer *answer);
/* The verdict's line, and for a family in which products the formula holds. */
void answer_write_verdict(struct terminal *terminal, const json_t *result);
/* Why it is unknown, or the story of its run. */
void answer_write_reason(struct terminal *terminal, const json_t *result);

/* `explanation` is of struct explanation_line. */
json_t *answer_describe_run(const GArray *explanation);
/* Shows the state after the last step, and with --verbose after each. */
void answer_write_story(struct terminal *terminal, const json_t *run);
/* Each line of `text`, after so many blanks. */
void answer_write_indented(GString *out, int indent, const char *text);
#endif
