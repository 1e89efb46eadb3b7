/* A second route to the search's answers: the definitions applied to explicit machines, with sets as bit
 * masks. A specification has at most 32 states, and so has a process that is checked for determinism. */
#ifndef TESTS_REFINE_NAIVE_CHECK_H
#define TESTS_REFINE_NAIVE_CHECK_H
#include "cspt/machine/lts.h"
#include "refine/check.h"

/* Of a set of states: where the event leads, where taus lead, and whether they can go on for ever. */
uint32_t naive_step(const struct lts *lts, uint32_t set, event_id event);
uint32_t naive_closure(const struct lts *lts, uint32_t set);
bool naive_diverges(const struct lts *lts, uint32_t set);

/* `check` gives the property, and its machines are ignored. */
struct naive_check {
    struct check check;
    const struct lts *specification, *implementation;
};

struct naive_answer {
    bool holds;
    size_t shortest; /* the fewest visible events of a counterexample; not for has-trace */
    uint64_t states; /* pairs, if it holds */
};
struct naive_answer naive_decide(const struct naive_check *check);

/* Whether the counterexample is a run that shows what its kind says. */
bool naive_confirms(const struct naive_check *check, const struct counterexample *counterexample);

/* A machine with the steps of `lts`, in their order, whose states are scrambled by `seed` and strewn over
 * `bits` bits. */
struct machine *disguise(const struct lts *lts, unsigned bits, uint32_t seed);
#endif
