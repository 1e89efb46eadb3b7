/* Each guarantee against its component alone, under that component's assumptions. */
#ifndef VERIFY_LOCAL_H
#define VERIFY_LOCAL_H
#include "verify/verifier.h"

/* Fills in `local` of every guarantee, and the local fields of its result. The checks run side by side on
 * threads and ranks, replicas that pass are checked once, and passes are cached. Collective. */
void local_check_all(struct verifier *verifier);
#endif
