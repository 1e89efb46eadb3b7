/* The compiler's operational rules for whole terms, as cspt/process/process.h states them. Leaves are
 * explored with these, whatever operators they hold. */
#ifndef CSPT_COMPILE_LEAF_TERM_STEPS_H
#define CSPT_COMPILE_LEAF_TERM_STEPS_H
#include "cspt/compile/ranges.h"
#include "cspt/process/process.h"

struct term_step {
    event_id event, cause;
    const struct process *target; /* not yet unfolded */
};

enum term_outcome { TERM_STEPPED, TERM_TOO_WIDE, TERM_TOO_DEEP, TERM_OUT_OF_BUDGET };

/* Appends the steps of the state `term` to `steps` (of struct term_step), in an order that depends on the
 * term alone. Steps on events outside `wanted` are left out; it holds tau, tick and timeout. Gives up once
 * `steps` would pass `widest` items. Adds to `operators` how many it had to look into. */
enum term_outcome term_steps(struct script *script, const struct process *term, const struct ranges *wanted,
                             size_t widest, GArray *steps, size_t *operators);

/* Whether a hiding or a projection turns the event into a tau. */
bool term_hides(const struct process *term, event_id event);
/* The pairs of a renaming that start from the event. */
const struct event_pair *term_renamings(const struct process *term, event_id event, size_t *count);
#endif
