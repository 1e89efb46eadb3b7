/* Tells a queue that grows without end from one that is only too short, in the manner of a pumping lemma. */
#ifndef VERIFY_PUMP_H
#define VERIFY_PUMP_H
#include "verify/verifier.h"

/* verify_queue_grows_for_ever, once the topology is there. */
bool pump_overflows(const struct verifier *verifier, const GPtrArray *trace);
#endif
