/* An obligation of a report, rebuilt from the basis, and the certificate that shows it.
 *
 * A certificate is a set of pairs: a state of the obligation's process, and the states that the specification
 * can be in after the same trace. The first pair is the initial one, and each other is named as a step from
 * an earlier one. It shows the obligation if it is closed under steps and no pair breaks the obligation. */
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
    /* These two have no certificates. */
    TASK_FORMULA,
    TASK_DELAY,
    TASK_MALFORMED,
};

/* In ascending order of worth. */
enum status_of_check { CHECK_BROKEN, CHECK_UNCHECKED, CHECK_HOLDS };

struct task {
    enum task_kind kind;
    const struct statement *statement; /* NULL for a side condition */
    struct scope scope;
    bool strict;   /* it holds for one step longer than what it assumes */
    bool passed;   /* as the report has it */
    size_t states; /* that the report says were needed */
    struct event_set *events;
    enum status_of_check status;
};

/* One task for each of the report's obligations. */
GArray *tasks_read(const struct basis *basis, const json_t *report);

/* A report must be quick to write. An audit has longer, and makes the certificates that were left out. */
enum { CERTIFICATE_MOST_PAIRS = 200000, WORK_OF_REPORT = 12000000, WORK_OF_AUDIT = 60000000 };
struct certificate_outcome {
    enum status_of_check status;
    char *detail; /* free with g_free */
};
/* Makes and checks the certificates of one report, and spends about `work` on making them. Borrows the basis.
 */
struct certifier *certifier_new(const struct basis *basis, size_t work);
void certifier_free(struct certifier *certifier);
/* Explores the task. If it holds, `*certificate` receives the certificate. With NULL for that, the aim is to
 * find a fault, so the report's word that the task is too large is not taken for it. */
struct certificate_outcome certificate_make(struct certifier *certifier, const struct task *task,
                                            json_t **certificate);
struct certificate_outcome certificate_check(struct certifier *certifier, const struct task *task,
                                             const json_t *certificate);
#endif
