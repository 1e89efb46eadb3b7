/* Goals decided by counting replicas, and by knowing what queues do: see refine/crowd/crowd.h. That search
 * may add runs, so it proves what holds of every run, and refutes only by a run that the real components
 * follow. */
#ifndef VERIFY_SYMMETRY_H
#define VERIFY_SYMMETRY_H
#include "verify/attempt.h"

/* Fills in the verifier's `symmetry`. Call it when the topology is there. */
void symmetry_prepare(struct verifier *verifier);
void symmetry_free(struct symmetry *symmetry);

/* Whether so many replicas are counted that the other searches of the system have little hope. */
bool symmetry_leads(const struct verifier *verifier);

/* For every kind of goal. The first acts if symmetry leads, and the second if not. */
strategy_function symmetry_decide_first, symmetry_decide_last;

/* Whether a complete search has shown that an event of a claim or a probe never occurs. */
bool symmetry_rules_out(struct verifier *verifier, event_id event);
#endif
