/* From a process term to a network of leaf machines and synchronisation rules, behind the next-state
 * interface. */
#ifndef CSPT_COMPILE_COMPILE_H
#define CSPT_COMPILE_COMPILE_H
#include "cspt/compression.h"
#include "cspt/machine/lts.h"
#include "cspt/script.h"

struct compile_options {
    /* The reductions live above this library, in refine/reduce/reduce.h. Give both or neither; without them
     * every compression is the identity. */
    struct lts *(*quotient)(const struct lts *lts, enum compression equivalence, struct budget *budget,
                            uint32_t **classes);
    struct lts *(*compress)(const struct lts *lts, enum compression compression, struct budget *budget);
    /* Whether to minimise leaves and hidden subnetworks unasked. */
    bool reduce;
    /* Keep every reduction branching-bisimilar with divergence, as formulas need, and not just equal in the
     * failures-divergences and stable-failures models. */
    bool keep_branching;
    /* Only traces and divergences need be kept where the script asks for a compression. */
    bool ignores_refusals;
    /* Expand every leaf on demand from the start: for a process of which little will be visited. */
    bool on_demand;
    /* Make no network, and leave the target of each step to be worked out by compile_settle: for a process
     * whose partners take few of its steps, such as a queue. */
    bool deferred;
    /* Try much longer to expand leaves in full, so that the machine is seldom `on_demand`. */
    bool eager;
    /* If not 0, how many states and steps a leaf may take before it counts as large. Tests set it low. */
    size_t leaf_work;
    /* For tests too: treat a small network as a large one, by packing its leaves, and grouping and triggering
     * its rules. */
    bool cramped;
    struct budget *budget;
};

/* The machine borrows the script, the budget and `diagnostics`, to which expanding on demand may add. NULL
 * after an error or once the budget has ended. */
struct machine *compile_process(struct script *script, const struct process *process,
                                const struct compile_options *options, struct diagnostics *diagnostics);

/* How the leaves moved (struct subterm_move) in the run that the machine last explained, or NULL. Free with
 * g_array_unref. */
GArray *compile_take_hints(struct machine *machine);

/* Whether the machine, which may be of any kind, was compiled with `deferred`. */
bool compile_is_deferred(const struct machine *machine);
/* Turns the target of one of its steps into a state. Fails only once the budget has ended. */
bool compile_settle(struct machine *machine, uint64_t *target);
#endif
