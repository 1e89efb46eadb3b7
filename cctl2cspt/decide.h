/* The direct checker: decides any formula, measures delays, and explains the answers. It uses one thread.
 * Machines must be compiled with `keep_branching`. */
#ifndef CCTL2CSPT_DECIDE_H
#define CCTL2CSPT_DECIDE_H
#include "cctl2cspt/formula.h"
#include "cspt/script.h"
#include "refine/check.h"

struct decide_options {
    struct search_options search; /* the work is done on a share of its budget */
    /* A and E range over the runs on which time passes for ever, and not over all maximal runs. The functions
     * that take a script set this themselves. */
    bool timed;
    /* Time is known to be able to pass for ever from every state, which then need not be shown. */
    bool timelock_free;
    /* After a pass, look for vacuity and an exercising run. After a failed bounded response, look for the
     * bound that would hold. Both give up where they would need far more states than the verdict did. */
    bool advise;
    size_t state_limit; /* past it the answer is unknown; 0 for none */
    /* What happened before the initial state, which sets the first values of the fluents. */
    const event_id *history;
    size_t history_length;
};

/* What an explanation says: `formula` holds, or not, after so many steps of the run. */
struct finding {
    const struct formula *formula;
    bool holds;
    size_t steps;
    bool at_event; /* at the position of the last of those steps, and not in the state after it */
};

#define DELAY_INFINITE UINT64_MAX

struct decision {
    /* A delay that was found is a pass. The counterexample, of kind COUNTEREXAMPLE_RUN, is there after every
     * fail, if only with an empty run. After a pass it is NULL, or else a witness, a run that exercises the
     * formula, or a run that attains the delay. */
    struct check_result result;
    GPtrArray *explanation; /* of sentences about that run; never NULL */
    GPtrArray *notes;       /* of other sentences, such as the bound that would hold; never NULL */
    GArray *findings;       /* of struct finding; never NULL */
    bool vacuous;           /* the trigger never occurs, or time cannot pass for ever on any run */
    bool time_can_stop;     /* a state was met from which time cannot pass for ever */
    uint64_t delay;         /* in tocks, or DELAY_INFINITE */
};
/* Unknown, with no reason yet. */
struct decision decision_new(void);
void decision_clear(struct decision *decision);
/* Records whether the formula_exercise of a formula that has passed holds. */
void decision_note_trigger(struct decision *decision, enum verdict exercised);
/* Makes it unknown, and drops its run. */
void decision_give_up(struct decision *decision, const char *reason);

struct decision decide_formula(struct machine *machine, const struct formula *formula,
                               const struct decide_options *options);
/* The least or greatest time from where `from` becomes true to the next position where `to` holds. */
struct decision decide_delay(struct machine *machine, const struct formula *from, const struct formula *to,
                             bool greatest, const struct decide_options *options);

/* A formula on a term, which is compiled here. The reference interpreter replays the run into
 * `result.replayed`, and if it cannot, the verdict is unknown. */
struct decision decide_formula_of_process(struct script *script, const struct process *process,
                                          const struct formula *formula, const struct decide_options *asked,
                                          struct diagnostics *diagnostics);
/* An evaluated `assert P |= CCTL: "..."`, with advice; `negated` is left to the caller. A faulty formula is
 * an error in `diagnostics`. The decision has no findings. */
struct decision decide_assertion(struct script *script, const struct assertion *assertion,
                                 const struct search_options *options, struct diagnostics *diagnostics);

/* Several runs of a process may have the same steps, and end in states with different futures. `terms` are
 * those of one that takes the steps in `run`. If the explanation ends with a statement about the future, this
 * replaces them by those of a run that bears it out. It gives up where there are too many runs or states to
 * try. */
void decision_choose_ending(const struct decision *decision, struct script *script, const GArray *run,
                            GPtrArray *terms, const struct decide_options *options);

/* For failures that were found by refinement. */

/* Whether `run` (of struct run_step) makes a universal formula false, however it goes on. */
bool trace_refutes(const struct formula *formula, const GArray *run, struct budget *budget);
/* Sentences on how `run` (of struct run_step) breaks T(formula). The array frees them. */
GPtrArray *explain_broken_trace(const struct formula *formula, const GArray *run, struct budget *budget);
/* If a bounded response in `formula` fails on the machine, a sentence on the bound that would hold.
 * Otherwise, or past `options->state_limit`, NULL. Free with g_free. */
char *advise_bound(struct machine *machine, const struct formula *formula,
                   const struct decide_options *options);
#endif
