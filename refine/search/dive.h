/* A depth-first search, which takes turns with the breadth-first one. It finds failures that lie behind more
 * levels than that can get through: the end of a puzzle, or a loop that every long run falls into. It never
 * shows that there is none. It has a space of its own and one thread, so it changes nothing that the other
 * search counts, and finds the same on every run. */
#ifndef REFINE_SEARCH_DIVE_H
#define REFINE_SEARCH_DIVE_H
#include "refine/search/question.h"

struct dive;

/* Whether one run can show every failure of the question. */
bool dive_suits(const struct question *question);
/* Borrows its arguments. */
struct dive *dive_new(const struct question *question, struct budget *budget);
void dive_free(struct dive *dive);

/* Goes on until it has looked at `effort` states and steps in all, or has set `*counterexample`. If it runs
 * out of states, or of its share of the memory, it rests from then on. False if a machine fails or the budget
 * ends. */
bool dive_advance(struct dive *dive, uint64_t effort, struct counterexample **counterexample);
#endif
