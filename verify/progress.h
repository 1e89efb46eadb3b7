/* Timelock and deadlock without the product: group by group, first by the rules for receptive components and
 * then exactly, on minimised parts. */
#ifndef VERIFY_PROGRESS_H
#define VERIFY_PROGRESS_H
#include "verify/attempt.h"

strategy_function progress_decide_timelock;
/* These two make use of what is known about timelock. The first proves that there is no deadlock from one
 * component that cannot wait for ever. */
strategy_function progress_prove_by_waiting;
strategy_function progress_decide_deadlock;
#endif
