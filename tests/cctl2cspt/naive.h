/* The meaning of a formula, straight from the manual: every position is spelled out, a bound is a counter,
 * and every fixpoint is iterated. It shares no code with the checker. */
#ifndef TESTS_CCTL2CSPT_NAIVE_H
#define TESTS_CCTL2CSPT_NAIVE_H
#include "tests/cctl2cspt/sample.h"

struct naive;
struct naive *naive_new(const struct sample *sample, bool timed);
void naive_free(struct naive *naive);

/* A state position if `event` is EVENT_TAU, and else that of `event` on the way to `state`. */
struct naive_position {
    uint32_t state;
    unsigned fluents;
    event_id event;
};
struct naive_position naive_start(const struct naive *naive);
/* The position that an edge from `from` leads to first. */
struct naive_position naive_follow(const struct naive *naive, struct naive_position from,
                                   struct lts_edge edge);
bool naive_holds(struct naive *naive, const struct formula *formula, struct naive_position position);
#endif
