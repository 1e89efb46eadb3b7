/* The states of plain queues: their messages, and what has arrived in the present instant. State 0 is that of
 * an empty queue after a tock. Functions that give a state give CROWD_NONE once the budget has ended. */
#ifndef REFINE_CROWD_CONTENTS_H
#define REFINE_CROWD_CONTENTS_H
#include "refine/crowd/graph.h"

struct numbering *contents_new(struct budget *budget);

/* The action that takes the oldest message, or CROWD_NONE. */
uint32_t contents_head(const struct numbering *contents, uint32_t state);
uint32_t contents_length(const struct numbering *contents, uint32_t state);
/* Whether the queue holds the message, and nothing ahead of it that is known to have the same sender. */
bool contents_may_overtake(const struct numbering *contents, uint32_t state, const struct roster *roster,
                           uint32_t message);
/* Removes the oldest such message, which must be there. */
uint32_t contents_take(struct numbering *contents, uint32_t state, uint32_t message);
/* Notes that the reader has not waited for a message. */
uint32_t contents_pass_over(struct numbering *contents, uint32_t state);

struct arrival {
    uint32_t message;
    uint32_t sender; /* a slot, or CROWD_NONE if that does not tell the sender from all others */
    uint32_t places;
};
/* Takes out of `*presumptions` those that the arrival refutes. */
uint32_t contents_add(struct numbering *contents, uint32_t state, struct arrival arrival,
                      unsigned *presumptions);
#endif
