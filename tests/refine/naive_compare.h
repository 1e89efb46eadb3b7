/* Holds the search against the naive check. */
#ifndef TESTS_REFINE_NAIVE_COMPARE_H
#define TESTS_REFINE_NAIVE_COMPARE_H
#include "tests/refine/naive_check.h"

/* How to run the search. */
struct variant {
    unsigned threads, bits;
    uint32_t seed;
    bool reduce;
    size_t memory;
    struct cluster *cluster;
};
struct check_result run_variant(const struct naive_check *check, struct variant variant);

/* Expects every variant to give the same result, and that to be right. `name` describes the case. */
struct check_result compare_with_naive(const struct naive_check *check, const struct variant *variants,
                                       size_t count, const char *name);
#endif
