/* What the binary operators of C++ make of constants. */
#ifndef UMLRT_IMPORT_ACTION_COMPUTE_H
#define UMLRT_IMPORT_ACTION_COMPUTE_H
#include "umlrt-import/action/tree.h"

/* Whether `left operator right` holds, for a comparison. */
bool action_compare(enum action_operator operation, double left, double right);
/* The values that ACTION_WRAP yields with that right operand. */
void action_wrap_limits(int64_t code, int64_t *low, int64_t *high);
/* False if there is no result in 64 bits. */
bool action_compute(enum action_operator operation, int64_t left, int64_t right, int64_t *result);
#endif
