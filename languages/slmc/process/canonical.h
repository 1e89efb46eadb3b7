/* States up to the order of their threads and the renaming of their names. The `fixed` names are free and
 * keep their identity; any other free name may be renamed to a free one, and a private name to a private one.
 * All results live in the space's pool. */
#ifndef LANGUAGES_SLMC_PROCESS_CANONICAL_H
#define LANGUAGES_SLMC_PROCESS_CANONICAL_H
#include "languages/slmc/process/state.h"

/* The same threads, in an order that does not depend on their order or names before. If the search for that
 * order is cut short, the only harm is that one state is met in two guises. */
struct pi_state pi_canonical_order(struct pi_space *space, const struct pi_state *state,
                                   struct pi_names fixed);

/* Component i has the threads from starts[i] up to starts[i + 1]. */
struct pi_components {
    struct pi_state state;
    uint32_t count;
    const uint32_t *starts;
    /* Whether exchanging a component with the one before it only renames the state. */
    const bool *repeats;
};
struct pi_components pi_components(struct pi_space *space, const struct pi_state *state,
                                   struct pi_names fixed);
uint32_t pi_component_count(struct pi_space *space, const struct pi_state *state);
#endif
