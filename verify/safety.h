/* Goals about finite traces. Leaving elements out only adds traces, so a pass on any scope carries over
 * to the system, and claims that are already proved may stand in for what was left out. */
#ifndef VERIFY_SAFETY_H
#define VERIFY_SAFETY_H
#include "verify/attempt.h"

/* Decides GOAL_TRACES or GOAL_BOUNDS exactly, on the groups that it concerns. */
strategy_function safety_decide;

/* Whether the monitors in the scope imply that of the goal, on finite traces. */
attempt_function safety_implication;

struct observer safety_observer(struct monitor *monitor);
/* GOAL_TRACES or GOAL_BOUNDS on the attempt's scope. */
attempt_function safety_search;
#endif
