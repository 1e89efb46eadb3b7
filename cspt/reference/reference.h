/* The reference interpreter: the operational rules applied directly to terms. It shares nothing with the
 * compiler or the search. Terms are interned, so equal states are equal pointers. Compressions count as the
 * identity. Failures are reported as in cspt/script.h. */
#ifndef CSPT_REFERENCE_REFERENCE_H
#define CSPT_REFERENCE_REFERENCE_H
#include "cspt/counterexample.h"
#include "cspt/script.h"

struct reference_step {
    struct run_step step;
    const struct process *target;
};
/* Appends the steps of `process` to `steps` (of struct reference_step), in a fixed order. */
bool reference_steps(struct script *script, const struct process *process, GArray *steps,
                     struct diagnostics *diagnostics);

/* One menu for all that `process` can be before its first event. It has the visible steps of each such state,
 * and for each that is stable a tau to the menu of its steps. `diagnostics` may be NULL. */
const struct process *reference_flatten(struct script *script, const struct process *process,
                                        struct diagnostics *diagnostics);

/* Decides `assertion` (ignoring `negated`; not PROPERTY_FORMULA) naively. The oracle of the random tests. */
enum verdict reference_decide(struct script *script, const struct assertion *assertion, size_t state_limit,
                              struct diagnostics *diagnostics);

#define REFERENCE_TOO_LARGE "too many states follow it to show that none makes progress"

/* Confirms that the counterexample is a run of the assertion's implementation and shows what its kind
 * claims. Returns the terms that the run passes through, one more than it has steps. NULL if it is not
 * confirmed; `*problem` then says why (free with g_free), unless it was a failure of the script.
 * REFERENCE_TOO_LARGE is the one problem that does not refute it. */
GPtrArray *reference_replay(struct script *script, const struct assertion *assertion,
                            const struct counterexample *counterexample, char **problem,
                            struct diagnostics *diagnostics);

/* A sequential part of a term, for showing to people. */
struct reference_part {
    const struct process *term; /* changes exactly when the part moves */
    char *name;                 /* the component, or else the named process that it began as */
    char *state;                /* the named process that it is in, with its arguments */
    char *markers;              /* "t1 = 2, t2 > 5" as ages, or "" */
    struct span place;          /* where in the source it stands */
};
/* Of struct reference_part, left to right; the array frees their strings. */
GArray *reference_parts(struct script *script, const struct process *process);
#endif
