/* Services in the syntax in which they were written. Texts are freed with g_free. */
#ifndef LANGUAGES_CMC_TEXT_H
#define LANGUAGES_CMC_TEXT_H
#include "languages/cmc/state.h"

/* An invoke or a kill. */
char *cows_activity_text(const struct cows_program *program, const struct cows_token *activity);
/* A line for each part. Continuations are cut short, and a variable is shown with its number, as in X'1. */
char *cows_state_text(struct cows_space *space, uint32_t state);
#endif
