/* A state and some names beside it as a few bytes, with the names numbered as they first occur. Two states in
 * canonical order pack alike exactly if one is a renaming of the other. Results live in the space's pool. */
#ifndef LANGUAGES_SLMC_PROCESS_PACKING_H
#define LANGUAGES_SLMC_PROCESS_PACKING_H
#include "languages/slmc/process/state.h"

struct pi_situation {
    uint32_t tag; /* the caller's own */
    struct pi_names names;
    struct pi_state state;
};

struct pi_packed {
    const uint8_t *bytes;
    size_t length;
};

/* `for_show` also keeps the spellings, and where each thread was written. */
struct pi_packed pi_pack(struct pi_space *space, const struct pi_situation *situation, bool for_show);
struct pi_situation pi_unpack(struct pi_space *space, const uint8_t *bytes, bool for_show);
#endif
