/* Runs of the assembled system, confirmed by the reference interpreter. Each function gives NULL unless that
 * confirms the run, and accepts NULL for a walk. */
#ifndef VERIFY_RUNS_H
#define VERIFY_RUNS_H
#include "cctl2cspt/decide.h"
#include "verify/verifier.h"

/* What a run is to show. Both may be NULL. */
struct run_purpose {
    const struct entry *broken;      /* it breaks this monitor, and is explained by its formula */
    const struct decision *decision; /* it ends where this explanation does */
};

/* Takes `steps`, and `movers`, which is as in struct run. */
struct run *runs_confirm(struct verifier *verifier, struct counterexample *steps, GArray *movers,
                         struct run_purpose purpose);
struct run *runs_confirm_walk(struct verifier *verifier, const struct walk *walk,
                              enum counterexample_kind kind, struct run_purpose purpose);
/* A walk that ends by breaking a GOAL_TRACES or a GOAL_BOUNDS. */
struct run *runs_confirm_violation(struct verifier *verifier, const struct walk *walk,
                                   const struct goal *goal);
/* Any walk, but not NULL. It is cut after the first step that breaks such a goal; NULL if none does. */
struct run *runs_confirm_if_violated(struct verifier *verifier, struct walk *walk, const struct goal *goal);
/* A walk that ends where nothing can happen. The explanation says who waits for whom. */
struct run *runs_confirm_standstill(struct verifier *verifier, const struct walk *walk,
                                    enum counterexample_kind kind);
/* Takes a walk into a timelock, and keeps it as the verifier's `locked`. */
struct run *runs_confirm_timelock(struct verifier *verifier, struct walk *walk);

/* As reference_replay, for a process that may be NULL. It checks what `kind` claims of the run's end as well,
 * if that is a deadlock or a timelock. `problem` may be NULL. */
GPtrArray *runs_replay(const struct verifier *verifier, const struct process *process,
                       const struct counterexample *run, enum counterexample_kind kind, char **problem);
uint32_t runs_monitor_after(struct monitor *monitor, const struct counterexample *run);
/* As trace_refutes, but false for a run that lasts very long. */
bool runs_refute(const struct verifier *verifier, const struct run *run, const struct formula *formula);

/* Adds to the explanation how the run breaks T(formula). */
void runs_explain_trace(const struct verifier *verifier, struct run *run, const struct formula *formula);
/* Notes that the run's terms have the process of this assumption, which would look like a component. */
void runs_note_monitor(const struct verifier *verifier, struct run *run, const struct entry *assumption);
#endif
