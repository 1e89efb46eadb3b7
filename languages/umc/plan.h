/* How to find the moves of an object that is taken apart (see moves.h), while one set of its states is
 * active. A plan covers the transitions without a trigger. They must all leave the same state, so that each
 * enabled one is a step by itself, and the object's priority must be constant. */
#ifndef LANGUAGES_UMC_PLAN_H
#define LANGUAGES_UMC_PLAN_H
#include "languages/umc/memo.h"

/* The word of a test has a bit for each transition of its block that it rules out, and these two. */
enum { UMC_BLOCK_SIZE = 62 };
#define UMC_TEST_FAULTED (UINT64_C(1) << 62)
#define UMC_TEST_KNOWN (UINT64_C(1) << 63)

/* Conjuncts, of several guards, that together look at few fields. */
struct umc_test {
    const struct umc_memo *memo;
    uint64_t concerns; /* a bit for each transition */
    uint32_t count;
    struct umc_conjunct {
        uint32_t place, transition;
    } * conjuncts;
};

struct umc_block {
    uint32_t test_count, count;
    struct umc_test *tests;
    const struct umc_transition *transitions[UMC_BLOCK_SIZE];
    const struct umc_memo *actions[UMC_BLOCK_SIZE];
};

struct umc_plan {
    uint32_t count; /* 0 if there is no such transition, or the conditions are not met */
    struct umc_block blocks[];
};

/* Both need the store's lock. The plan lies in the arena of `memory`; NULL once the budget has ended. */
const struct umc_plan *umc_plan_new(struct umc_memory *memory, struct umc_store *store, uint32_t object,
                                    const uint32_t *codes);
uint64_t umc_run_test(struct umc_store *store, uint32_t object, const uint32_t *codes,
                      const struct umc_test *test);
#endif
