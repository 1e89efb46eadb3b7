/* A certificate as a report keeps it. */
#ifndef FCVA_AUDIT_CHECKER_STORED_H
#define FCVA_AUDIT_CHECKER_STORED_H
#include "fcva/audit/task.h"

enum { CERTIFICATE_FORMAT = 2 };

/* Takes `content`, and borrows the basis. */
struct certificate *certificate_open(const struct basis *basis, json_t *content);
void certificate_free(struct certificate *certificate);
/* Whether the node with this number shows the task. Each automaton is built once. */
struct certificate_outcome certificate_judge(struct certificate *certificate, size_t number,
                                             struct task *task);
#endif
