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
    const json_t *described;
    size_t first_step, step_count; /* the tasks that stand in for it, if it was proved from lemmas */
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

/* One task for each of the report's obligations, then one for the proof of each lemma, and then the steps. */
GArray *tasks_read(const struct basis *basis, const json_t *report);
/* The tasks that the proof of a result or side condition cites, with steps in place of a task that has some.
 * One that the report lacks is NULL. Free with g_ptr_array_unref. */
GPtrArray *tasks_cited(const GArray *tasks, const json_t *owner);
/* The first of them, or NULL. */
struct task *task_cited_first(const GArray *tasks, const json_t *owner);
/* Whether the task needs the premise only up to the step before. A lemma outlasts other lemmas, and no claim.
 */
static inline bool task_outlasts(const struct task *task, const struct statement *premise)
{
    return task->strict && (premise->is_lemma || !task->statement->is_lemma);
}
/* Whether a run that refutes the claim is not enough to show that it fails. */
bool failure_needs_certificate(const struct basis *basis, const struct statement *statement);

#define TOO_LARGE "it is larger than a certificate may be"

struct certificate_outcome {
    enum status_of_check status;
    char *detail; /* free with g_free */
};
#endif
