/* A deadline from end to end, as the sum of the deadlines of the units on the way: within a, and then within
 * b, is within a + b. */
#ifndef VERIFY_INFER_CHAIN_H
#define VERIFY_INFER_CHAIN_H
#include "verify/infer/pacing.h"

/* Whether the formula is `AG (p -> AF[0,t] q)`, for events p and q. */
bool chain_applies(const struct formula *formula);
/* The quickest chain of proved responses (of struct entry) from its p to its q, and in `*time` their sum.
 * NULL if there is none. Free with g_ptr_array_unref. */
GPtrArray *chain_find(struct verifier *verifier, const struct pacing *pacing, const struct formula *formula,
                      uint64_t *time);
#endif
