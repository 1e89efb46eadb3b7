/* Follows a log through a model, line by line, and with the log's times if it has any. */
#ifndef FCVA_CONFORM_FOLLOW_H
#define FCVA_CONFORM_FOLLOW_H
#include "fcva/conform/estimator.h"
#include "fcva/conform/log.h"

/* Both are in the unit of the log's times. */
struct log_clock {
    int64_t tock, tolerance;
};

enum following_end {
    FOLLOWED_TO_THE_END,
    FOLLOWED_TO_A_FAULT, /* no run has the next entry, but one has a fault in its place */
    FOLLOWED_UNTIL_IT_DEPARTS,
    FOLLOWED_UNTIL_FAILURE, /* see estimator_has_failed */
};

struct following {
    enum following_end end;
    size_t followed; /* how many entries */
    /* The last fault that some run had, or EVENT_TAU; and how many entries that run had followed. */
    event_id fault;
    size_t followed_to_fault;
    /* If it departs: where the model can be instead, and the first tock at which it has the entry, or -1. */
    estimate instead;
    int64_t tock_of_entry;
};

/* Follows the first `count` entries. */
struct following follow_log(struct estimator *estimator, const struct run_log *log, size_t count,
                            struct log_clock clock, struct budget *budget);
#endif
