/* Proofs on a few neighbouring elements, within the claims that are already proved. Whatever lies outside may
 * do anything, so a pass carries over to the system, and a failure shows nothing. */
#ifndef VERIFY_NEIGHBOURHOOD_H
#define VERIFY_NEIGHBOURHOOD_H
#include "verify/attempt.h"

/* For GOAL_TRACES and GOAL_BOUNDS, on ever wider neighbourhoods. */
strategy_function neighbourhood_prove_safety;

/* Proves as many claims of components as close neighbourhoods can, each with the help of those before, and
 * then the bounds. */
void neighbourhood_sweep(struct verifier *verifier, size_t limit);

/* The obligation that a group is free of timelock by the rule for receptive parts, where each queue and its
 * capsule are one part; or NULL. `lemmas`, if given, are further monitors that no trace breaks. */
struct obligation *neighbourhood_prove_time_goes_on(struct verifier *verifier, const GPtrArray *group,
                                                    const GPtrArray *lemmas, size_t limit);

/* The element that reads from a buffer, or else the element itself. */
struct element *neighbourhood_reader_of(const struct verifier *verifier, struct element *element);
#endif
