/* A system of Boolean fixpoint equations that is written while it is solved. A variable's right side is asked
 * for only when the search, which is breadth-first, reaches it. Values that are certain spread backwards at
 * once (Liu and Smolka, ICALP 1998), and cycles are settled now and then as a parity game.
 *
 * A right side may be unknown in part. A value is true or false only if it is so whatever the unknown parts
 * are. Running out of budget makes values unknown. */
#ifndef LANGUAGES_SLMC_LOGIC_EQUATIONS_H
#define LANGUAGES_SLMC_LOGIC_EQUATIONS_H
#include <glib.h>
#include <stdint.h>

#include "cspt/base/budget.h"

/* One of the three constants, or a variable, or a conjunction or disjunction of terms. */
typedef uint32_t term_id;
enum { TERM_FALSE, TERM_TRUE, TERM_UNKNOWN };

/* Gives the right side of the variable that has this tag, or is false to stop all solving. It may solve
 * variables that do not depend on any that is being solved. */
typedef bool equations_definer(void *context, uint32_t tag, term_id *right_side);

struct equations;
struct equations *equations_new(struct budget *budget, equations_definer *define, void *context);
void equations_free(struct equations *equations);

/* A cycle is true if the highest priority on it is even. */
term_id equations_variable(struct equations *equations, uint8_t priority, uint32_t tag);
/* The operands are not TERM_FALSE or TERM_TRUE, and not yet decided. */
term_id equations_join(struct equations *equations, bool is_conjunction, const term_id *operands,
                       size_t count);
/* The constant, if the term is decided; else the term itself. */
term_id equations_simplify(const struct equations *equations, term_id term);
/* One of the constants. */
term_id equations_solve(struct equations *equations, term_id variable);
/* From now on, right sides that were unknown in part are asked for once more. */
void equations_retry(struct equations *equations);

/* The value of a decided variable follows from those of the variables that this adds to the set `grounds`,
 * and of those that were decided before it. A run that keeps to both kinds never loops in a way that its
 * fixpoints forbid. */
void equations_grounds(const struct equations *equations, term_id variable, GHashTable *grounds);
bool equations_decided_before(const struct equations *equations, term_id first, term_id second);
#endif
