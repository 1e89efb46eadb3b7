/* Searches that are large enough for threads, sweeps, antichains and forgotten levels. Also meant for
 * ThreadSanitizer. */
#include <stdatomic.h>

#include "refine/parallel/jobs.h"
#include "tests/refine/naive_compare.h"
#include "tests/refine/samples.h"
#include "tests/support/suite.h"

static void test_wide_levels(void)
{
    static const struct {
        enum property property;
        enum fault fault;
        enum verdict verdict;
    } rows[] = {
        {PROPERTY_REFINEMENT, FAULT_NONE, VERDICT_PASS},
        {PROPERTY_REFINEMENT, FAULT_EVENT, VERDICT_FAIL},
        {PROPERTY_DEADLOCK_FREE, FAULT_STOP, VERDICT_FAIL},
        {PROPERTY_DIVERGENCE_FREE, FAULT_TAU_CYCLE, VERDICT_FAIL},
        {PROPERTY_TIMELOCK_FREE, FAULT_TAU_CYCLE, VERDICT_PASS},
        {PROPERTY_TIMELOCK_FREE, FAULT_NO_TOCK, VERDICT_FAIL},
    };
    struct budget *budget = budget_new(0, 0);
    struct lts *specification = sample_lenient(0, budget);
    for (unsigned seed = 0; seed < suite_rounds(G_N_ELEMENTS(rows)); seed++) {
        size_t row = seed % G_N_ELEMENTS(rows);
        struct lts *grid = sample_grid(seed, 20000, 2000, rows[row].fault, budget);
        struct naive_check check = {
            {.property = rows[row].property, .model = MODEL_FAILURES_DIVERGENCES}, specification, grid};
        /* The first has too little memory to keep its levels. */
        const struct variant variants[] = {
            {.threads = 1, .memory = 2200000},
            {.threads = 4, .bits = 40 + seed * 37 % 150, .seed = seed * 0x9e3779b1U}};
        g_autofree char *name = g_strdup_printf("seed %u", seed);
        struct check_result result = compare_with_naive(&check, variants, G_N_ELEMENTS(variants), name);
        EXPECT(result.verdict == rows[row].verdict && result.reached.states > 10000, "%s is not as planned",
               name);
        check_result_clear(&result);
        lts_free(grid);
    }
    lts_free(specification);
    budget_free(budget);
}

/* Taus lead to higher numbers, so nothing is suspected until the last of them leads back. */
static void test_late_divergence_in_a_deep_search(void)
{
    enum { LENGTH = 140000, WIDTH = 8 };
    struct budget *budget = budget_new(0, 0);
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < LENGTH; state++) {
        lts_builder_add(&builder, state, state % 64 < WIDTH ? EVENT_A : EVENT_TAU,
                        MIN(state + WIDTH, LENGTH));
        lts_builder_add(&builder, state, EVENT_B, state / WIDTH * WIDTH + (state + 1) % WIDTH);
    }
    lts_builder_add(&builder, LENGTH, EVENT_TAU, LENGTH - WIDTH);
    struct lts *lts = lts_builder_finish(&builder, LENGTH + 1);
    struct check check = {.property = PROPERTY_DIVERGENCE_FREE, .implementation = lts_as_machine(lts)};
    struct check_result result =
        check_machines(&check, &(struct search_options){.budget = budget, .threads = 2});
    if (EXPECT(result.verdict == VERDICT_FAIL, "%s", verdict_name(result.verdict)))
        EXPECT(result.counterexample->run->len == LENGTH / WIDTH + 1 &&
                   result.counterexample->loop_start == LENGTH / WIDTH - 1,
               "%u steps", result.counterexample->run->len);
    check_result_clear(&result);
    machine_free(check.implementation);
    lts_free(lts);
    budget_free(budget);
}

static void test_antichains(void)
{
    struct budget *budget = budget_new(0, 0);
    struct lts *specification = sample_lenient(12, budget);
    for (unsigned seed = 0; seed < suite_rounds(4); seed++) {
        struct lts *grid = sample_grid(seed, 40, 2, seed % (FAULT_COUNT - 1), budget);
        struct naive_check check = {
            {.model = seed % 8 < 4 ? MODEL_FAILURES_DIVERGENCES : seed / 8 % 2}, specification, grid};
        const struct variant variants[] = {
            {.threads = 1, .reduce = true},
            {.threads = 3, .reduce = true, .bits = 58 + seed % 9, .seed = ~seed}};
        g_autofree char *name = g_strdup_printf("seed %u", seed);
        struct check_result pruned = compare_with_naive(&check, variants, G_N_ELEMENTS(variants), name);
        struct check_result whole = run_variant(&check, (struct variant){.threads = 3});
        EXPECT(whole.verdict == pruned.verdict, "%s", name);
        EXPECT(whole.verdict == VERDICT_FAIL || pruned.reached.states * 2 < whole.reached.states,
               "%s: %zu pairs of %zu", name, (size_t)pruned.reached.states, (size_t)whole.reached.states);
        check_result_clear(&pruned);
        check_result_clear(&whole);
        lts_free(grid);
    }
    lts_free(specification);
    budget_free(budget);
}

/* The specification remembers the last few events, so its nodes after one trace length are all of one size.
 */
static void test_an_antichain_that_does_not_pay(void)
{
    enum { BITS = 11, LENGTH = 150 };
    struct budget *budget = budget_new(0, 0);
    struct lts_builder builder = {.budget = budget};
    for (uint32_t bit = 0; bit < 2; bit++) {
        lts_builder_add(&builder, 0, EVENT_A + bit, 0);
        lts_builder_add(&builder, 0, EVENT_A + bit, 1 + bit);
        for (uint32_t state = 1; state <= 2 * (BITS - 1); state++)
            lts_builder_add(&builder, state, EVENT_A + bit, state + 2);
    }
    struct lts *specification = lts_builder_finish(&builder, 2 * BITS + 1);
    builder = (struct lts_builder){.budget = budget};
    for (uint32_t step = 0; step < 2 * LENGTH; step++)
        lts_builder_add(&builder, step / 2, EVENT_A + step % 2, step / 2 + 1);
    struct lts *line = lts_builder_finish(&builder, LENGTH + 1);
    struct check check = {.specification = lts_as_machine(specification),
                          .implementation = lts_as_machine(line)};
    struct check_result result =
        check_machines(&check, &(struct search_options){.budget = budget, .threads = 2, .reduce = true});
    EXPECT(result.verdict == VERDICT_PASS && result.reached.states == (LENGTH - BITS + 2) * (1 << BITS) - 1,
           "%zu pairs", (size_t)result.reached.states);
    check_result_clear(&result);
    machine_free(check.specification);
    machine_free(check.implementation);
    lts_free(specification);
    lts_free(line);
    budget_free(budget);
}

static void count_call(size_t index, void *calls)
{
    ((atomic_uint *)calls)[index]++;
}

static void test_each_job_runs_once(void)
{
    for (size_t count = 0; count < 40; count++) {
        atomic_uint calls[40] = {0};
        jobs_run(count, 1 + count % 5, count_call, calls);
        for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
            EXPECT(calls[i] == (i < count), "job %zu of %zu", i, count);
    }
}

SUITE(TEST(test_wide_levels), TEST(test_late_divergence_in_a_deep_search), TEST(test_antichains),
      TEST(test_an_antichain_that_does_not_pay), TEST(test_each_job_runs_once))
