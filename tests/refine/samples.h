/* Explicit machines for testing the search. */
#ifndef TESTS_REFINE_SAMPLES_H
#define TESTS_REFINE_SAMPLES_H
#include "cspt/machine/lts.h"

enum { EVENT_A = EVENT_FIRST_DECLARED, EVENT_B, EVENT_C };

/* At most 13 states, with taus, tocks and ticks. */
struct lts *sample_small(GRand *random, struct budget *budget);
/* Nearly the same machine, so that refinement holds often, or fails late. */
struct lts *sample_mutant(const struct lts *lts, GRand *random, struct budget *budget);

enum fault { FAULT_NONE, FAULT_EVENT, FAULT_STOP, FAULT_TAU_CYCLE, FAULT_NO_TOCK, FAULT_COUNT };
/* Rows of `width` states, with steps to the next row and to earlier ones, and the fault behind the last. Taus
 * only go forward, though not in the order of the search. */
struct lts *sample_grid(uint32_t seed, uint32_t count, int width, enum fault fault, struct budget *budget);
/* Allows any process over a, b and tock that neither deadlocks nor diverges. State 1 + i remembers an `a`
 * that was i events ago, which makes a normal form of 2 to the `memory` nodes. */
struct lts *sample_lenient(uint32_t memory, struct budget *budget);
#endif
