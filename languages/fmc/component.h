/* One sequential process of a net. Its local states are numbered as they are met, from 0 for the initial one.
 * A local state is a place in the text, past any calls, with the values of the variables that can still
 * matter. Its moves are worked out once. A function that fails has either set the workspace's `fault` or
 * ended the budget. */
#ifndef LANGUAGES_FMC_COMPONENT_H
#define LANGUAGES_FMC_COMPONENT_H
#include "cspt/base/arena.h"
#include "cspt/base/numbering.h"
#include "languages/fmc/syntax.h"

enum { FMC_MAXIMUM_ALTERNATIVES = 1000000 };
#define FMC_NO_STATE NUMBERING_NONE

struct fmc_move {
    const struct fmc_term *prefix;
    const struct datum *const *arguments; /* NULL where one is open */
    const struct datum *const *values;    /* of the prefix's live variables */
    bool is_open;
    uint32_t target; /* FMC_NO_STATE until it is taken, and for good if it depends on what is received */
};

struct fmc_local_state {
    struct fmc_move *moves; /* NULL until they are asked for */
    uint32_t move_count;
    bool is_pending; /* it is a callee of the state that is being unfolded */
};

/* What the components of one net share. */
struct fmc_workspace {
    struct labels *labels;
    struct budget *budget;
    struct arena arena;
    struct arithmetic_fault fault;
};

struct fmc_component {
    struct fmc_workspace *workspace;
    struct numbering *keys;
    struct fmc_local_state *states;
    uint32_t offset, width; /* of its bits in the state of the net */
};

/* `start` has no free variables. Clear the component whatever the result. */
bool fmc_component_init(struct fmc_component *component, struct fmc_workspace *workspace,
                        const struct fmc_term *start);
void fmc_component_clear(struct fmc_component *component);
/* NULL on failure. */
const struct fmc_local_state *fmc_component_unfold(struct fmc_component *component, uint32_t state);
/* Where the move leads once all its arguments are known. FMC_NO_STATE on failure. */
uint32_t fmc_component_take(struct fmc_component *component, struct fmc_move *move,
                            const struct datum *const *arguments);
/* How many local states there can ever be; or 0 if `limit` states and moves do not tell. */
uint32_t fmc_component_bound(struct fmc_component *component, uint32_t limit);
void fmc_component_write(const struct fmc_component *component, uint32_t state, GString *out);
#endif
