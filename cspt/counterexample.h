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
    /* The run ends stable, offering `offered`. The specification cannot offer `event` and refuse as much. */
    COUNTEREXAMPLE_REVIVAL,
};

/* In the step of this number, a subterm moves from `source` to `target`. */
struct subterm_move {
    size_t step;
    const struct process *source, *target;
};

#define COUNTEREXAMPLE_NO_LOOP SIZE_MAX

struct counterexample {
    enum counterexample_kind kind;
    GArray *run;       /* of struct run_step, from the implementation's start */
    size_t loop_start; /* the steps from this one on lead back to the state before it */
    event_id event;
    struct event_set *offered; /* or NULL */
    GPtrArray *needed;         /* of struct event_set: the specification's minimal acceptances */
    /* Of int64_t, or NULL if each tock stands for one: for each step, how many tocks it is, or else 1. */
    GArray *waits;
    /* NULL, or of struct subterm_move, ascending by step. Replay tries these first, and relies on none. */
    GArray *hints;
    bool found_depth_first; /* so a shorter one may exist */
};

static inline int64_t counterexample_wait(const struct counterexample *counterexample, size_t step)
{
    return counterexample->waits == NULL ? 1 : g_array_index(counterexample->waits, int64_t, step);
}

/* With an empty run, no loop, and nothing needed. */
struct counterexample *counterexample_new(enum counterexample_kind kind);
void counterexample_free(struct counterexample *counterexample);
/* Appends a step, which is `count` tocks or else has a count of 1. Tocks in a row become one step, unless the
 * loop starts between them. The run must be empty or have its `waits`. */
void counterexample_add(struct counterexample *counterexample, struct run_step step, int64_t count);
/* The run with a step for each tock; NULL if that makes more than `most` tocks. */
GArray *counterexample_ticks(const struct counterexample *counterexample, int64_t most);
/* Does away with the waits, if they are short. */
void counterexample_spell_out(struct counterexample *counterexample);
/* Drops the taus at the end of the run, and returns its last event, or EVENT_TAU if nothing is left. */
event_id counterexample_end_at_event(struct counterexample *counterexample);
const char *counterexample_kind_name(enum counterexample_kind kind);
#endif
