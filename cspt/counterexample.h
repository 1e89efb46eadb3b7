/* Why a property fails: what the search finds, and the reference interpreter confirms. */
#ifndef CSPT_COUNTEREXAMPLE_H
#define CSPT_COUNTEREXAMPLE_H
#include <glib.h>

#include "cspt/base/event.h"

enum counterexample_kind {
    COUNTEREXAMPLE_TRACE,       /* the specification cannot do the run's last event */
    COUNTEREXAMPLE_REFUSAL,     /* the run ends stable, offering `offered`, which covers none of `needed` */
    COUNTEREXAMPLE_DIVERGENCE,  /* the taus from `loop_start` on can be repeated for ever */
    COUNTEREXAMPLE_DEADLOCK,    /* the run ends where nothing can happen (in a timed check: but tock) */
    COUNTEREXAMPLE_TERMINATION, /* FDR's deadlock check: the run ends with tick */
    COUNTEREXAMPLE_TIMELOCK,    /* the run ends where time can never pass again */
    COUNTEREXAMPLE_NONDETERMINISM, /* the run ends stable without `event`, which its trace can also go on with
                                    */
    COUNTEREXAMPLE_MISSING_TRACE,  /* the run is the longest possible prefix; `event` cannot follow */
    COUNTEREXAMPLE_RUN,            /* a run that explains a formula, with a loop if `loop_start` says so */
};

#define COUNTEREXAMPLE_NO_LOOP SIZE_MAX

struct counterexample {
    enum counterexample_kind kind;
    GArray *run;       /* of struct run_step, from the implementation's start */
    size_t loop_start; /* the steps from this one on lead back to the state before it */
    event_id event;
    struct event_set *offered; /* or NULL */
    GPtrArray *needed;         /* of struct event_set: the specification's minimal acceptances */
};

/* With an empty run, no loop, and nothing needed. */
struct counterexample *counterexample_new(enum counterexample_kind kind);
void counterexample_free(struct counterexample *counterexample);
const char *counterexample_kind_name(enum counterexample_kind kind);
#endif
