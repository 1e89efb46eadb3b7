/* Certificates of format 1, which release 0.1.0 wrote. Each is a set of pairs: a state of the obligation's
 * process, and the states that the specification can be in after the same trace. The first pair is the
 * initial one, and each other is named as a step from an earlier one. It shows the obligation if it is closed
 * under steps, and no pair breaks the obligation. */
#ifndef FCVA_AUDIT_PAIRS_H
#define FCVA_AUDIT_PAIRS_H
#include "fcva/audit/task.h"

struct certificate_outcome pairs_check(const struct basis *basis, const struct task *task,
                                       const json_t *certificate);
#endif
