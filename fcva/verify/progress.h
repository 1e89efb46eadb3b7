/* Timelock and deadlock without the product: group by group, first by the rules for receptive components and
 * then exactly, on minimised parts. */
#ifndef FCVA_VERIFY_PROGRESS_H
#define FCVA_VERIFY_PROGRESS_H
#include "fcva/verify/attempt.h"

/* Each does one round. The second makes use of what is known about timelock. */
void progress_decide_timelock(struct verification *verification, struct inquiry *inquiry, size_t limit);
void progress_decide_deadlock(struct verification *verification, struct inquiry *inquiry, size_t limit);
#endif
