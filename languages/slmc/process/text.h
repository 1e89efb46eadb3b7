/* States and steps in the model's own words. Texts are freed with g_free. */
#ifndef LANGUAGES_SLMC_PROCESS_TEXT_H
#define LANGUAGES_SLMC_PROCESS_TEXT_H
#include "languages/slmc/process/steps.h"

/* Gives each name a text of its own, which it keeps: its spelling, and for later names of that spelling
 * `link'2`, `link'3` and so on. */
struct pi_namer;
struct pi_namer *pi_namer_new(struct pi_space *space);
void pi_namer_free(struct pi_namer *namer);
/* Belongs to the namer. */
const char *pi_name_text(struct pi_namer *namer, pi_name name);
/* Names all that the state holds, the free names first. */
void pi_name_all(struct pi_namer *namer, const struct pi_state *state);

/* A call if the thread is the whole of a definition, and otherwise its first few prefixes. */
char *pi_thread_text(struct pi_namer *namer, const struct pi_thread *thread);
char *pi_state_text(struct pi_namer *namer, const struct pi_state *state, uint32_t most_threads);
/* `c!(a,b)`, `c?(a)`, `tau` or `[a=b]`; and the same with who does it. */
char *pi_action_text(struct pi_namer *namer, const struct pi_step *step);
char *pi_step_text(struct pi_namer *namer, const struct pi_step *step);

/* The source text on one line, cut after about `longest` bytes. */
char *slmc_quote(struct span span, size_t longest);
#endif
