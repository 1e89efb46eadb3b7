/* A formula of the fragment as rules for a monitor. This is the common fragment of CTL and LTL (Maidl, FOCS
 * 2000) without liveness: wherever the formula offers a choice, a condition on the present position makes it,
 * so what is owed is always a conjunction of duties, each a stage with its clock or a pending [e]. */
#ifndef CCTL2CSPT_MONITOR_DUTIES_H
#define CCTL2CSPT_MONITOR_DUTIES_H
#include "cctl2cspt/formula/fluents.h"
#include "cctl2cspt/formula/stages.h"
#include "cctl2cspt/monitor.h"

#define DUTY_BROKEN UINT32_MAX

/* If the propositional `condition` holds at this position, `duty` begins here, or the monitor breaks. */
struct clause {
    const struct formula *condition;
    uint32_t duty;
};

/* The clauses of a duty begin only duties of a lower number. */
struct duty {
    const struct formula *formula; /* the operator that it comes from */
    bool opening;                  /* the stage before the lower bound */
    /* A stage. */
    const struct formula *ends; /* where this holds, it is over */
    uint64_t length;
    enum stronger stronger;
    bool owed;
    GArray *during; /* clauses for each of its positions, the last included */
    /* A stage, or [events] if those are given: clauses for the state after its last tock, or after the event.
     */
    GArray *afterwards;
    const struct event_set *events;
};

struct duties {
    enum fragment fragment;
    char *reason; /* why it is not exact */
    struct fluents fluents;
    GArray *items;
    GArray *start; /* clauses for the first position; NULL for FRAGMENT_NONE */
    struct formula_pool *pool;
    GPtrArray *lists;
};

/* Borrows `formula`. Never NULL. */
struct duties *duties_new(const struct formula *formula);
void duties_free(struct duties *duties);

/* Sets `begun[d]` for each duty d that `clauses` begin at `position`, where the fluents have these `values`.
 * False if a clause breaks the monitor. `clauses` may be NULL. */
bool duties_apply(const struct duties *duties, const GArray *clauses, const uint64_t *values,
                  event_id position, bool *begun);

static inline const struct duty *duty_at(const struct duties *duties, uint32_t index)
{
    return &g_array_index(duties->items, struct duty, index);
}
#endif
