/* The compiled engine against the reference interpreter, on random scripts: the same verdict for every
 * property and model, however the machines are built and searched. */
#include "cspt/compile/compile.h"
#include "cspt/reference/reference.h"
#include "refine/assertion.h"
#include "refine/reduce/reduce.h"
#include "tests/support/random_process.h"
#include "tests/support/suite.h"

enum { REFERENCE_STATES = 1500 };

struct variant {
    const char *name;
    bool reduce, on_demand, cramped;
    size_t leaf_work;
    unsigned threads;
};

/* Those that set nothing about leaves go through check_assertion. */
static const struct variant variants[] = {
    {"plain", .threads = 1},
    {"reduced, three threads", .reduce = true, .threads = 3},
    {"on demand, two threads", .on_demand = true, .threads = 2},
    {"split", .leaf_work = 4, .threads = 1},
    {"split and reduced", .reduce = true, .leaf_work = 24, .threads = 1},
    {"packed, grouped and reduced", .reduce = true, .cramped = true, .leaf_work = 200, .threads = 1},
};

struct trial {
    const char *text;
    uint32_t seed;
    struct script *script;
    struct budget *budget;
    struct diagnostics *diagnostics;
    unsigned *verdicts;
};

static struct check_result check_compiled(const struct trial *trial, const struct assertion *assertion,
                                          const struct variant *variant,
                                          const struct search_options *searching)
{
    struct compile_options options = {.quotient = reduce_quotient,
                                      .compress = reduce_compress,
                                      .reduce = variant->reduce,
                                      .on_demand = variant->on_demand,
                                      .leaf_work = variant->leaf_work,
                                      .cramped = variant->cramped,
                                      .budget = trial->budget};
    struct check check = {.property = assertion->property,
                          .model = assertion->model,
                          .trace = assertion->trace,
                          .trace_length = assertion->trace_length};
    if (assertion->property == PROPERTY_REFINEMENT)
        check.specification =
            compile_process(trial->script, assertion->specification, &options, trial->diagnostics);
    check.implementation =
        compile_process(trial->script, assertion->implementation, &options, trial->diagnostics);
    struct check_result result = check_machines(&check, searching);
    machine_free(check.specification);
    machine_free(check.implementation);
    if (result.verdict == VERDICT_FAIL) {
        result.replayed = reference_replay(trial->script, assertion, result.counterexample, &result.reason,
                                           trial->diagnostics);
        result.verdict = result.replayed != NULL ? VERDICT_FAIL : VERDICT_UNKNOWN;
    }
    return result;
}

/* The length of the trace after which things go wrong. */
static size_t visible_length(const struct counterexample *counterexample)
{
    size_t length = 0;
    for (size_t i = 0; counterexample != NULL && i < counterexample->run->len; i++)
        length += g_array_index(counterexample->run, struct run_step, i).event != EVENT_TAU;
    return length;
}

static void compare_variants(const struct trial *trial, const struct assertion *assertion,
                             enum verdict expected)
{
    size_t shortest = 0;
    for (const struct variant *variant = variants; variant != variants + G_N_ELEMENTS(variants); variant++) {
        struct search_options options = {
            .budget = trial->budget, .threads = variant->threads, .reduce = variant->reduce};
        struct check_result result =
            variant->on_demand || variant->leaf_work != 0
                ? check_compiled(trial, assertion, variant, &options)
                : check_assertion(trial->script, assertion, &options, trial->diagnostics);
        size_t length = visible_length(result.counterexample);
        shortest = variant == variants ? length : shortest;
        bool agrees = EXPECT(result.verdict == expected && length == shortest,
                             "seed %u, %s: %s is %s (%s) after %zu events, not %s after %zu, in\n%s",
                             trial->seed, variant->name, assertion->text, verdict_name(result.verdict),
                             result.reason != NULL ? result.reason : "", length, verdict_name(expected),
                             shortest, trial->text);
        check_result_clear(&result);
        if (!agrees)
            break;
    }
}

static void try_assertions(const struct trial *trial)
{
    for (size_t i = 0; i < script_assertion_count(trial->script); i++) {
        if (!script_evaluate_assertion(trial->script, i, trial->diagnostics))
            break;
        const struct assertion *assertion = script_assertion(trial->script, i);
        enum verdict expected =
            reference_decide(trial->script, assertion, REFERENCE_STATES, trial->diagnostics);
        trial->verdicts[expected]++;
        if (expected == VERDICT_UNKNOWN)
            break;
        compare_variants(trial, assertion, expected);
    }
    g_autofree char *errors = diagnostics_text(trial->diagnostics);
    EXPECT(diagnostics_error_count(trial->diagnostics) == 0, "seed %u: %s%s", trial->seed, errors,
           trial->text);
}

static void try_scripts(bool timed, bool compressions, unsigned usual)
{
    unsigned verdicts[3] = {0}, rounds = suite_rounds(usual);
    for (uint32_t round = 0; round < rounds; round++) {
        uint32_t seed = 4 * round + 2 * timed + compressions;
        struct random_shape shape = {timed, compressions, .assertions = true, .depth = 1 + round % 3,
                                     .networks = round % 5 == 4};
        g_autofree char *text = random_script_text(seed, shape);
        struct trial trial = {text, seed, NULL, budget_new(0, 0), diagnostics_new(), verdicts};
        trial.script = random_script_load(text, timed, trial.budget);
        if (EXPECT(trial.script != NULL, "seed %u loads", seed))
            try_assertions(&trial);
        script_free(trial.script);
        diagnostics_free(trial.diagnostics);
        budget_free(trial.budget);
    }
    EXPECT(verdicts[VERDICT_PASS] > 2 * rounds && verdicts[VERDICT_FAIL] > 2 * rounds,
           "both verdicts are common: %u pass, %u fail, %u too large", verdicts[VERDICT_PASS],
           verdicts[VERDICT_FAIL], verdicts[VERDICT_UNKNOWN]);
}

static void test_untimed(void)
{
    try_scripts(false, false, 40);
}

static void test_timed(void)
{
    try_scripts(true, false, 40);
}

/* The reference treats every compression as the identity. */
static void test_compressions_keep_untimed_verdicts(void)
{
    try_scripts(false, true, 40);
}

static void test_compressions_keep_timed_verdicts(void)
{
    try_scripts(true, true, 20);
}

SUITE(TEST(test_untimed), TEST(test_timed), TEST(test_compressions_keep_untimed_verdicts),
      TEST(test_compressions_keep_timed_verdicts))
