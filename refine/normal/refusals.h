/* Refinement in the revivals and refusal-testing models (Roscoe, "Revivals, stuckness and the hierarchy of
 * CSP models", JLAP 78, 2009), as a search for a state without steps in a product machine.
 *
 * A state of the product pairs one of the implementation with a set of the specification's states. Say that
 * the implementation is stable and offers {a, b}. The members that answer it are the stable ones that offer
 * nothing else. Revivals need one of those to offer a, and one to offer b. Refusal testing then also goes on
 * from those members alone. A pair that breaks the refinement has no steps, and every other has some. */
#ifndef REFINE_NORMAL_REFUSALS_H
#define REFINE_NORMAL_REFUSALS_H
#include "refine/check.h"

/* Borrows its arguments. NULL if the specification fails, or once the budget has ended. */
struct machine *refusals_product(const struct check *check, struct budget *budget);
/* Takes the run to a state without steps that the product has just explained, and says what is wrong there.
 * False as above. */
bool refusals_interpret(struct machine *product, struct counterexample *counterexample);
#endif
