/* Questions about finite traces. Leaving elements out only adds traces, so a pass on any scope carries over
 * to the system, and claims that are already proved may stand in for what was left out. */
#ifndef FCVA_VERIFY_SAFETY_H
#define FCVA_VERIFY_SAFETY_H
#include "fcva/verify/attempt.h"

/* One round of QUESTION_TRACES or QUESTION_BOUNDS on the reduced system: the groups that it concerns, and if
 * those are too large, ever wider neighbourhoods. */
void safety_decide(struct verification *verification, struct inquiry *inquiry, size_t limit);

/* Whether the monitors in the scope imply that of the question, on finite traces. */
attempt_function safety_implication;

struct observer safety_observer(struct monitor *monitor);
/* QUESTION_TRACES or QUESTION_BOUNDS on the attempt's scope. */
attempt_function safety_search;
#endif
