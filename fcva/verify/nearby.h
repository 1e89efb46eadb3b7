/* Proofs on a few neighbouring elements, within the claims that are already proved. Whatever lies outside may
 * do anything, so a pass carries over to the system, and a failure shows nothing. */
#ifndef FCVA_VERIFY_NEARBY_H
#define FCVA_VERIFY_NEARBY_H
#include "fcva/verify/attempt.h"

/* A close neighbourhood is a small part of its groups, and worth trying before them. */
enum reach { REACH_CLOSE, REACH_ANY };

/* The obligations that prove QUESTION_TRACES or QUESTION_BOUNDS, or NULL. */
json_t *nearby_prove(struct verification *verification, const struct question *question, size_t limit,
                     enum reach reach);

/* Proves as many claims of components as close neighbourhoods can, each with the help of those before, and
 * then the bounds. */
void nearby_sweep(struct verification *verification, size_t limit);

/* The obligation that a group is free of timelock by the rule for receptive parts, where each queue and its
 * capsule are one part; or NULL. */
json_t *nearby_prove_time_goes_on(struct verification *verification, const GPtrArray *group, size_t limit);
#endif
