/* Runs the code of an object, and records its steps as moves. */
#ifndef LANGUAGES_UMC_RECORD_H
#define LANGUAGES_UMC_RECORD_H
#include "languages/umc/moves.h"

/* All steps of the object; or, if `transition` is given, only its step. The moves lie in the arena of
 * `memory`. Needs the lock of the store. NULL once the budget has ended. */
const struct umc_moves *umc_record_moves(struct umc_memory *memory, struct umc_store *store, uint32_t object,
                                         const uint32_t *codes, const struct umc_transition *transition);
#endif
