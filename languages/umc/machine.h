/* A UMC system behind the next-state interface. Its events are those of labels_event. */
#ifndef LANGUAGES_UMC_MACHINE_H
#define LANGUAGES_UMC_MACHINE_H
#include "cspt/machine/machine.h"
#include "languages/umc/store.h"

enum { UMC_TRIAL_STATES = 3000 };

struct umc_machine {
    struct machine base;
    struct umc_store *store;
    struct diagnostics *diagnostics;
    bool *taken_apart; /* by object; see moves.h */
    /* Optional. While it is true, a step that passes a limit fails without an error. */
    const bool *is_probing;
    bool has_reported; /* a fault; under the store's lock */
};

/* Expands up to `trial_states` states first, to choose how to pack the others and how to remember steps. That
 * changes only the speed. Borrows its arguments. NULL after an error or once the budget has ended. */
struct umc_machine *umc_machine_new(const struct umc_system *system, size_t trial_states,
                                    struct budget *budget, struct diagnostics *diagnostics);
#endif
