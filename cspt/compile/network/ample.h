/* Partial-order reduction: of the rules that are enabled in a state, only an ample set is followed.
 *
 * Steps that take no time and share no leaf commute, so it is enough to follow a persistent set of them
 * (Godefroid, LNCS 1032, 1996). Ours is all the enabled rules of a set of leaves that is closed: it has a
 * leaf that refuses tock, and until one of those rules fires, none of its leaves can move. For example, a
 * capsule that is about to send forms such a set with the receiver's queue, if nobody else can send to that
 * queue before time passes. */
#ifndef CSPT_COMPILE_NETWORK_AMPLE_H
#define CSPT_COMPILE_NETWORK_AMPLE_H
#include "cspt/compile/network/rulebook.h"

/* One thread's room to work in. */
struct ample;
/* The network has `ample`. Borrows the rulebook. */
struct ample *ample_new(const struct rulebook *rulebook);
void ample_free(struct ample *ample);

/* Clears the bits of `enabled` that need not be followed. `rows` has the state's row for each leaf. */
void ample_restrict(struct ample *ample, const uint64_t *const *rows, uint64_t *enabled);
#endif
