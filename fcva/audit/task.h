/* An obligation of a report, rebuilt from the basis. */
#ifndef FCVA_AUDIT_TASK_H
#define FCVA_AUDIT_TASK_H
#include "fcva/audit/basis.h"

enum task_kind {
    TASK_TRACES,
    TASK_FAILURES,
    TASK_BOUNDS,   /* none of `events` happens */
    TASK_TIMELOCK, /* tock stays reachable */
    TASK_DEADLOCK, /* one of `events` stays reachable, or the end of all the components that the claim is
                      about */
    /* By waiting, the component always comes to offer one of `events`, which are its alone, or to stop time.
     */
    TASK_WAITING,
    TASK_FORMULA,
    TASK_DELAY,
    TASK_MALFORMED,
};

/* In ascending order of worth. */
enum status_of_check { CHECK_BROKEN, CHECK_UNCHECKED, CHECK_HOLDS };

struct task {
    size_t id;
    enum task_kind kind;
    const struct statement *statement; /* NULL for a side condition */
    struct scope scope;
    bool strict;   /* it holds for one step longer than what it assumes */
    bool passed;   /* as the report has it */
    size_t states; /* that the report says were needed */
    struct event_set *events;
    /* It has passed, or a failure rests on it that no run can show by itself. */
    bool needs_certificate;
    bool converted; /* the report has it as a broken monitor, which may demand more than the formula */

    /* What the checker has found. The certificate may rest on a side condition. */
    enum status_of_check status;
    const char *detail; /* why it does not hold, or was not checked; or NULL */
    bool needs_timelock_free, needs_bounds;
};

/* One task for each of the report's obligations. */
GArray *tasks_read(const struct basis *basis, const json_t *report);
/* The task that the proof of a result or side condition cites in this place, or NULL. */
struct task *task_cited(const GArray *tasks, const json_t *owner, size_t place);
/* Whether a run that refutes the claim is not enough to show that it fails. */
bool failure_needs_certificate(const struct basis *basis, const struct statement *statement);

#define TOO_LARGE "it is larger than a certificate may be"

struct certificate_outcome {
    enum status_of_check status;
    char *detail; /* free with g_free */
};
#endif
