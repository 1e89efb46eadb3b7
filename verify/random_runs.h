/* A system that is too large to search may still go wrong on most of its runs. These two strategies follow a
 * few pseudo-random runs of `limit` steps in all. They can only refute. */
#ifndef VERIFY_RANDOM_RUNS_H
#define VERIFY_RANDOM_RUNS_H
#include "verify/attempt.h"

strategy_function random_runs_refute_safety;
strategy_function random_runs_find_timelock;
#endif
