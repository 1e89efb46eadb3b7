/* States and steps in the model's own terms. Both need the store's lock. Free the texts with g_free. */
#ifndef LANGUAGES_UMC_TEXT_H
#define LANGUAGES_UMC_TEXT_H
#include "languages/umc/store.h"

/* A line for each active object: `gate in Closed; count = 2; queue: open, close`. */
char *umc_state_text(struct umc_store *store, const uint64_t *state);
/* `gate takes open: Closed -> Open, sends lamp.on(2)  => opened`, with the labels at the end. */
char *umc_step_text(struct umc_store *store, const uint64_t *source, event_id event, const uint64_t *target);
#endif
