/* Sets of whole numbers for the analysis of ranges: exact while they are small, and an interval after that.
 * Every operation yields a superset of the exact result. */
#ifndef UMLRT_IMPORT_FLOW_VALUES_H
#define UMLRT_IMPORT_FLOW_VALUES_H
#include "umlrt-import/action/tree.h"

enum { VALUES_LISTED = 12 };

/* All zero is the empty set. */
struct values {
    bool is_interval;
    unsigned count; /* of `items`, which ascend; an interval has its two ends there */
    int64_t items[VALUES_LISTED];
};

struct values values_between(int64_t low, int64_t high);
bool values_is_empty(const struct values *values);
/* The set must not be empty. */
int64_t values_low(const struct values *values);
int64_t values_high(const struct values *values);
uint64_t values_size(const struct values *values);
bool values_has(const struct values *values, int64_t value);

/* These two tell whether `values` has grown. */
bool values_add(struct values *values, int64_t value);
bool values_join(struct values *values, const struct values *other);
struct values values_clip(const struct values *values, int64_t low, int64_t high);
/* Those of `values` that compare so with one of `other`. */
struct values values_filter(const struct values *values, enum action_operator comparison,
                            const struct values *other);
struct values values_apply(enum action_operator operation, const struct values *left,
                           const struct values *right);
/* As action_compute, but false also where the result is too large for the analysis to go on with. */
bool values_compute(enum action_operator operation, int64_t left, int64_t right, int64_t *result);
#endif
