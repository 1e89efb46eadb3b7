/* Every property on small random machines, and the limits of a search. */
#include "refine/reach.h"
#include "tests/refine/naive_compare.h"
#include "tests/refine/samples.h"
#include "tests/support/suite.h"

static void test_random_machines(void)
{
    static const unsigned widths[] = {0, 33, 60, 61, 62, 63, 64, 65, 72, 80, 97, 128, 129, 300};
    unsigned verdicts[PROPERTY_FORMULA][3] = {0};
    struct budget *budget = budget_new(0, 0);
    for (unsigned seed = 0; seed < suite_rounds(4000); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *specification = sample_small(random, budget);
        struct lts *implementation =
            seed % 5 == 0 ? sample_small(random, budget) : sample_mutant(specification, random, budget);
        event_id trace[4];
        for (size_t i = 0; i < G_N_ELEMENTS(trace); i++)
            trace[i] = g_rand_int_range(random, 0, 4) == 0 ? EVENT_TOCK : EVENT_A;
        struct naive_check check = {
            {.property = seed % 2 == 0 ? PROPERTY_REFINEMENT : seed / 2 % PROPERTY_FORMULA,
             .model = g_rand_int_range(random, 0, 3),
             .trace = trace,
             .trace_length = g_rand_int_range(random, 0, G_N_ELEMENTS(trace) + 1)},
            specification,
            implementation};
        const struct variant variants[] = {{.threads = 1},
                                           {.threads = 2,
                                            .bits = widths[g_rand_int_range(random, 0, G_N_ELEMENTS(widths))],
                                            .seed = g_rand_int(random)}};
        g_autofree char *name = g_strdup_printf("seed %u", seed);
        struct check_result result = compare_with_naive(&check, variants, G_N_ELEMENTS(variants), name);
        verdicts[check.check.property][result.verdict]++;
        check_result_clear(&result);
        lts_free(specification);
        lts_free(implementation);
    }
    for (unsigned property = 0; property < PROPERTY_FORMULA; property++)
        EXPECT(verdicts[property][VERDICT_PASS] > 20 && verdicts[property][VERDICT_FAIL] > 20,
               "property %u is one-sided", property);
    budget_free(budget);
}

/* The fewest visible events of a run that ends with `event` and has no tick before; SIZE_MAX if there is
 * none. */
static size_t distance_to(const struct lts *lts, event_id event)
{
    size_t distances[32] = {1}, best = SIZE_MAX;
    for (uint32_t round = 0; round <= lts->state_count; round++) {
        for (uint32_t state = 0; state < lts->state_count; state++) {
            LTS_FOR_EDGES (edge, lts, state) {
                size_t further = distances[state] + (edge->event != EVENT_TAU),
                       *known = &distances[edge->target];
                if (distances[state] > 0 && edge->event == event)
                    best = MIN(best, distances[state]);
                if (distances[state] > 0 && edge->event != EVENT_TICK && (*known == 0 || further < *known))
                    *known = further;
            }
        }
    }
    return best;
}

static void expect_timelock_with_events(const struct lts *lts, struct machine *machine,
                                        const struct search_options *options,
                                        const struct event_set *expected)
{
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1), *occurring = NULL;
    struct check_result result = reach_always(
        machine, &(struct reach_goal){tock, false, COUNTEREXAMPLE_TIMELOCK}, options, &occurring);
    struct naive_check check = {{.property = PROPERTY_TIMELOCK_FREE}, NULL, lts};
    EXPECT(naive_decide(&check).holds ? result.verdict == VERDICT_PASS
                                      : naive_confirms(&check, result.counterexample),
           "the timelock");
    EXPECT(occurring->count == expected->count && event_set_is_subset(occurring, expected),
           "the events beside it");
    check_result_clear(&result);
}

static void test_occurring_events(void)
{
    struct search_options options = {.budget = budget_new(0, 0), .threads = 1};
    for (unsigned seed = 0; seed < suite_rounds(300); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *lts = sample_small(random, options.budget);
        struct machine *machine = lts_as_machine(lts);
        g_autofree struct event_set *occurring = NULL;
        struct check_result result = reach_events(machine, &options, &occurring);
        EXPECT(result.verdict == VERDICT_PASS, "seed %u", seed);
        expect_timelock_with_events(lts, machine, &options, occurring);
        for (event_id event = EVENT_TICK; event <= EVENT_C; event++) {
            g_autofree struct event_set *wanted = event_set_new(&event, 1);
            result = reach_never(machine, wanted, &options);
            size_t length = result.verdict == VERDICT_PASS ? SIZE_MAX : 0;
            for (size_t i = 0; result.verdict == VERDICT_FAIL && i < result.counterexample->run->len; i++)
                length += g_array_index(result.counterexample->run, struct run_step, i).event != EVENT_TAU;
            EXPECT(length == distance_to(lts, event), "seed %u, event %u: a run of %zu", seed, event, length);
            EXPECT(event_set_has(occurring, event) == (length != SIZE_MAX), "seed %u, event %u", seed, event);
            check_result_clear(&result);
        }
        machine_free(machine);
        lts_free(lts);
    }
    budget_free(options.budget);
}

/* Whatever allocation is refused, the result is right or unknown, and nothing stays charged. */
static void test_every_memory_limit(void)
{
    struct budget *budget = budget_new(0, 0);
    unsigned unknown = 0, known = 0;
    for (unsigned seed = 0; seed < suite_rounds(1500); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *specification = sample_small(random, budget),
                   *implementation = sample_mutant(specification, random, budget);
        struct naive_check check = {
            {.property = seed % PROPERTY_HAS_TRACE, .model = MODEL_FAILURES_DIVERGENCES},
            specification,
            implementation};
        size_t memory = g_rand_int_range(random, 1, 5000) + seed / 7 % 3 * 34000;
        struct check_result result =
            run_variant(&check, (struct variant){.threads = 1, .bits = seed % 130, .memory = memory});
        if (result.verdict == VERDICT_UNKNOWN)
            unknown +=
                EXPECT(g_strcmp0(result.reason, "out of memory") == 0, "seed %u: %s", seed, result.reason);
        else
            known += EXPECT((result.verdict == VERDICT_PASS) == naive_decide(&check).holds, "seed %u", seed);
        check_result_clear(&result);
        lts_free(specification);
        lts_free(implementation);
    }
    EXPECT(known > 100 && unknown > 100, "%u known and %u unknown", known, unknown);
    budget_free(budget);
}

static void interrupt(const struct progress *progress, void *budget)
{
    if (progress->states > 0)
        budget_end(budget, BUDGET_INTERRUPTED);
}

static void test_limits_say_how_far(void)
{
    enum { LENGTH = 20000 };
    struct budget *budget = budget_new(0, 0);
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < LENGTH; state++)
        lts_builder_add(&builder, state, EVENT_A, (state + 1) % LENGTH);
    struct lts *ring = lts_builder_finish(&builder, LENGTH);
    struct check check = {.property = PROPERTY_DEADLOCK_FREE, .implementation = lts_as_machine(ring)};
    const struct {
        struct search_options options;
        const char *reason;
    } rows[] = {
        {{.budget = budget, .threads = 1, .state_limit = LENGTH}, NULL},
        {{.budget = budget, .threads = 1, .state_limit = 100}, "more than 100 states"},
        {{.budget = budget, .threads = 1, .report_progress = interrupt, .progress_context = budget},
         "interrupted"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct check_result result = check_machines(&check, &rows[i].options);
        EXPECT(g_strcmp0(result.reason, rows[i].reason) == 0, "row %zu: %s", i, verdict_name(result.verdict));
        EXPECT(result.reached.states > 100 &&
                   (result.reached.states == LENGTH) == (result.verdict == VERDICT_PASS),
               "row %zu", i);
        check_result_clear(&result);
    }
    machine_free(check.implementation);
    lts_free(ring);
    budget_free(budget);
}

SUITE(TEST(test_random_machines), TEST(test_occurring_events), TEST(test_every_memory_limit),
      TEST(test_limits_say_how_far))
