/* A question about the assembled system, within the environment's assumptions, pursued in rounds of growing
 * effort. In each round the reduced system is tried, and then the whole one. Effort is counted in states and
 * never in time, so the same question gets the same answer by the same method. */
#ifndef FCVA_VERIFY_INQUIRY_H
#define FCVA_VERIFY_INQUIRY_H
#include <jansson.h>

#include "cctl2cspt/formula.h"
#include "cspt/property.h"

struct verification;
struct entry;

enum question_kind {
    QUESTION_TRACES,   /* no trace breaks the entry's monitor */
    QUESTION_BOUNDS,   /* none of `events` can occur */
    QUESTION_TIMELOCK, /* there is none */
    QUESTION_DEADLOCK, /* one of `events` stays reachable, unless all `members` terminate */
    /* These two are asked only of a system that is free of timelock. */
    QUESTION_FORMULA,
    QUESTION_DELAY, /* the entry's query */
};

struct question {
    enum question_kind kind;
    const struct entry *entry;      /* NULL for a side condition */
    const struct formula *formula;  /* the entry's, or one about it */
    const struct event_set *events; /* that matter to it */
    bool sees_others;
    const struct subsystem *members; /* NULL for all components */
};

/* From the most local to the least. */
enum method { METHOD_COMPOSITIONAL, METHOD_REDUCED, METHOD_WHOLE };

enum { INQUIRY_LAST_ROUND = 4 };
/* How many runs are tried at random in a system that is too large to search. */
enum { INQUIRY_WANDERINGS = 4 };

struct inquiry {
    struct question question;
    unsigned rounds_done;
    bool reduced_spent, whole_spent; /* more effort would not help */

    enum verdict verdict;
    enum method method;
    char *reason;        /* why it is unknown so far */
    json_t *obligations; /* an array: what the verdict rests on, not yet recorded */
    json_t *run;         /* a counterexample or a witness, or NULL */
    uint64_t states;     /* how far the last attempt got */
    uint64_t delay;
};

/* Does the rounds up to `round` that are still to do, unless there is a verdict. */
void inquiry_pursue(struct verification *verification, struct inquiry *inquiry, unsigned round);
/* Whether no later round would change it. */
bool inquiry_is_over(const struct inquiry *inquiry);
void inquiry_clear(struct inquiry *inquiry);

/* How many states the reduced system may have in a round. */
size_t inquiry_state_limit(const struct verification *verification, unsigned round);
#endif
