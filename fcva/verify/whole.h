/* Deciding questions on the product of all components, with the compiled engine. */
#ifndef FCVA_VERIFY_WHOLE_H
#define FCVA_VERIFY_WHOLE_H
#include "cctl2cspt/decide.h"
#include "fcva/verify/attempt.h"

/* These are NULL after an error or once the budget has ended. */
/* The process of an element of the ensemble. */
const struct process *whole_operand(const struct verification *verification, size_t index);
/* The system within the environment's assumptions. */
const struct process *whole_process(struct verification *verification);
struct machine *whole_machine(struct verification *verification);

/* Whether all components that a question about deadlock concerns may terminate. */
bool whole_members_can_end(const struct verification *verification, const struct question *question);

/* The direct checker's answer to QUESTION_FORMULA or QUESTION_DELAY, on any machine. */
struct decision whole_decide(const struct verification *verification, const struct question *question,
                             struct machine *machine, size_t limit);

attempt_function whole_attempt;
#endif
