/* Deciding goals on the product of all components, compiled from its term. It uses none of the rules of
 * composition. The side conditions and deadlock share one search if they hold. */
#ifndef VERIFY_WHOLE_H
#define VERIFY_WHOLE_H
#include "verify/attempt.h"

struct whole *whole_new(void);
void whole_free(struct whole *whole);

/* For any goal. The limit may be 0, for none. */
strategy_function whole_decide;
/* Whether a side condition has found it to have more states than this. */
bool whole_is_larger(const struct verifier *verifier, size_t states);
/* NULL after an error or once the budget has ended. */
struct machine *whole_machine(struct verifier *verifier);
#endif
