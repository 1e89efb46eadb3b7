/* A guess at which components make up the replicas of a system, from the numbers in their names. */
#ifndef VERIFY_FAMILIES_H
#define VERIFY_FAMILIES_H
#include "refine/crowd/crowd.h"
#include "verify/verifier.h"

/* For each element, its replica in the largest family, or CROWD_NONE. `client(3)` and `client_3_queue` are
 * replica 3 of the families `client(` and `client_`. A member of another family joins the replica with its
 * number if it shares events with that one alone. Free with g_free. */
uint32_t *families_guess(const struct verifier *verifier, uint32_t *replica_count);
#endif
