/* The system as a process of the script, for the compiler and the reference interpreter. These are NULL after
 * an error or once the budget has ended. */
#ifndef VERIFY_TERMS_H
#define VERIFY_TERMS_H
#include "verify/verifier.h"

const struct process *terms_of_element(const struct verifier *verifier, size_t index);
/* All components, within the environment's assumptions. */
const struct process *terms_of_system(const struct verifier *verifier);
/* The same for a GOAL_DEADLOCK: once all its members have terminated, EVENT_OTHER can be repeated for ever.
 */
const struct process *terms_of_ending_system(const struct verifier *verifier, const struct goal *goal);
#endif
