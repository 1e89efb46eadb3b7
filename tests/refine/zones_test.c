/* Zones against ticks. With FCVA_TEST_SEED set, only that script is tried, and it is printed. */
#include <stdio.h>
#include <stdlib.h>

#include "cspt/reference/interpreter.h"
#include "refine/assertion.h"
#include "refine/zones/assertion.h"
#include "tests/support/loaded.h"
#include "tests/support/random_clocks.h"
#include "tests/support/random_process.h"
#include "tests/support/suite.h"

enum { MOST_TICKS = 30000, MOST_ZONES = 3000, NEVER_BAD = 4 };

struct tally {
    unsigned verdicts[VERDICT_FAIL + 1], joined_passes;
};

static bool is_chosen(uint32_t seed, const char *text)
{
    const char *chosen = g_getenv("FCVA_TEST_SEED");
    if (chosen != NULL && strtoul(chosen, NULL, 10) == seed)
        printf("\n%s", text);
    return chosen == NULL || strtoul(chosen, NULL, 10) == seed;
}

/* A failure has been replayed. */
static struct zone_answer on_zones(const struct loaded *loaded, size_t index, size_t abstraction,
                                   uint32_t seed)
{
    const struct assertion *assertion = script_assertion(loaded->script, index);
    struct timed_automaton *automaton = timed_automaton_new(loaded->script, loaded->budget);
    struct zone_answer answer =
        zones_decide_assertion(automaton, assertion, abstraction,
                               &(struct search_options){loaded->budget, 1, .state_limit = MOST_ZONES}, NULL);
    timed_automaton_free(automaton);
    if (answer.result.verdict != VERDICT_FAIL)
        return answer;
    g_autofree char *problem = NULL;
    answer.result.replayed = reference_replay(loaded->script, assertion, answer.result.counterexample,
                                              &problem, loaded->diagnostics);
    if (g_strcmp0(problem, "the specification diverges on its trace") == 0)
        answer.result.verdict = VERDICT_UNKNOWN;
    else
        EXPECT(answer.result.replayed != NULL, "seed %u, %s: %s", seed, assertion->text, problem);
    return answer;
}

static enum verdict on_ticks(const struct loaded *loaded, size_t index)
{
    struct check_result result = check_assertion(
        loaded->script, script_assertion(loaded->script, index),
        &(struct search_options){loaded->budget, 1, .state_limit = MOST_TICKS}, loaded->diagnostics);
    enum verdict verdict = result.verdict;
    check_result_clear(&result);
    return verdict;
}

static void compare_assertion(const struct loaded *loaded, size_t index, uint32_t seed, struct tally *tally)
{
    const char *text = script_assertion(loaded->script, index)->text;
    struct zone_answer exact = on_zones(loaded, index, 0, seed);
    enum verdict verdict = exact.result.verdict;
    /* A failure has been confirmed already. */
    enum verdict expected = verdict == VERDICT_PASS ? on_ticks(loaded, index) : verdict;
    EXPECT(expected == verdict || expected == VERDICT_UNKNOWN, "seed %u: %s passes on zones alone", seed,
           text);
    tally->verdicts[expected]++;
    for (size_t abstraction = 1; abstraction <= 2 && verdict != VERDICT_UNKNOWN; abstraction++) {
        struct zone_answer rough = on_zones(loaded, index, abstraction, seed);
        EXPECT(rough.result.verdict != VERDICT_PASS || verdict == VERDICT_PASS,
               "seed %u: %s passes on an abstraction", seed, text);
        tally->joined_passes += rough.abstraction > 0;
        zone_answer_clear(&rough);
    }
    zone_answer_clear(&exact);
}

/* Takes `text`. */
static void compare_script(char *text, uint32_t seed, struct tally *tally)
{
    struct loaded loaded = loaded_new(text, true, 0);
    size_t count = loaded.script != NULL && is_chosen(seed, text) ? script_assertion_count(loaded.script) : 0;
    for (size_t i = 0; i < count; i++)
        if (script_evaluate_assertion(loaded.script, i, loaded.diagnostics) &&
            zones_suit_assertion(script_assertion(loaded.script, i)))
            compare_assertion(&loaded, i, seed, tally);
    loaded_clear(&loaded);
    g_free(text);
}

/* Some specifications have no deterministic form with finitely many clocks. */
static void expect_variety(const struct tally *tally, unsigned rounds)
{
    const unsigned *verdicts = tally->verdicts;
    EXPECT(g_getenv("FCVA_TEST_SEED") != NULL ||
               (verdicts[VERDICT_PASS] > rounds / 2 && verdicts[VERDICT_FAIL] > rounds / 2 &&
                verdicts[VERDICT_UNKNOWN] < 3 * rounds / 2 && tally->joined_passes > 0),
           "%u pass, %u fail, %u unknown, %u pass with joined zones", verdicts[VERDICT_PASS],
           verdicts[VERDICT_FAIL], verdicts[VERDICT_UNKNOWN], tally->joined_passes);
}

static void every_operator_agrees_with_ticks(void)
{
    struct tally tally = {0};
    unsigned rounds = suite_rounds(300);
    for (uint32_t seed = 0; seed < rounds; seed++)
        compare_script(random_script_text(seed, (struct random_shape){.timed = true,
                                                                      .compressions = seed % 4 == 0,
                                                                      .assertions = true,
                                                                      .depth = 2 + seed % 2}),
                       seed, &tally);
    expect_variety(&tally, rounds);
}

static void networks_agree_with_ticks(void)
{
    struct tally tally = {0};
    unsigned rounds = suite_rounds(120);
    for (uint32_t seed = 0; seed < rounds; seed++)
        compare_script(random_clocks_text(seed, (struct clock_shape){1 + (seed % 5 == 0), false}), seed,
                       &tally);
    expect_variety(&tally, rounds);
}

static enum verdict verdict_at_scale(uint32_t seed, int64_t scale)
{
    g_autofree char *text = random_clocks_text(seed, (struct clock_shape){scale, true});
    struct loaded loaded = loaded_new(text, true, 0);
    enum verdict verdict = VERDICT_UNKNOWN;
    if (loaded.script != NULL && script_evaluate_assertion(loaded.script, NEVER_BAD, loaded.diagnostics)) {
        struct zone_answer answer = on_zones(&loaded, NEVER_BAD, 0, seed);
        verdict = scale == 1 ? on_ticks(&loaded, NEVER_BAD) : answer.result.verdict;
        zone_answer_clear(&answer);
    }
    loaded_clear(&loaded);
    return verdict;
}

static void the_scale_of_the_constants_changes_no_verdict(void)
{
    unsigned verdicts[VERDICT_FAIL + 1] = {0}, rounds = suite_rounds(80);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        enum verdict small = verdict_at_scale(seed, 1),
                     large = verdict_at_scale(seed, seed % 3 == 0 ? INT64_C(3600000000000) : 1000);
        verdicts[small == large ? small : VERDICT_UNKNOWN]++;
        EXPECT(small == large || small == VERDICT_UNKNOWN || large == VERDICT_UNKNOWN, "seed %u", seed);
    }
    EXPECT(verdicts[VERDICT_PASS] > rounds / 8 && verdicts[VERDICT_FAIL] > rounds / 8 &&
               verdicts[VERDICT_UNKNOWN] < rounds / 8,
           "%u pass, %u fail", verdicts[VERDICT_PASS], verdicts[VERDICT_FAIL]);
}

/* Returns whether it took some wait in fewer strides than tocks. */
static bool compare_waits(struct interpreter *interpreter, const struct process *state, GRand *random,
                          uint32_t seed)
{
    bool strode = false;
    for (int turn = 0; turn < 12; turn++) {
        int64_t tocks = g_rand_int_range(random, 2, 30);
        const struct process *stepped = state;
        struct subset *subset = subset_of(interpreter, state), *later = subset;
        for (int64_t i = 0; i < tocks; i++) {
            stepped = stepped == NULL ? NULL : state_after_waiting(interpreter, stepped, 1);
            later = subset_after(interpreter, later, EVENT_TOCK);
        }
        strode |= state_stride(interpreter, state, tocks) > 1;
        EXPECT(state_after_waiting(interpreter, state, tocks) == stepped &&
                   subset_after_all(interpreter, subset, EVENT_TOCK, tocks) == later,
               "seed %u, turn %d", seed, turn);
        g_autoptr(GArray) steps = state_steps(interpreter, stepped != NULL ? stepped : state);
        if (steps->len > 0)
            state =
                g_array_index(steps, struct reference_step, g_rand_int_range(random, 0, steps->len)).target;
    }
    return strode;
}

static void a_long_wait_is_as_many_tocks(void)
{
    unsigned strides = 0, rounds = suite_rounds(60);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        g_autofree char *text = seed % 2 == 0
                                    ? random_clocks_text(seed / 2, (struct clock_shape){7, false})
                                    : random_script_text(seed, (struct random_shape){true, .depth = 2});
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct loaded loaded = loaded_new(text, true, 0);
        struct interpreter *interpreter = interpreter_new(loaded.script, loaded.diagnostics);
        strides +=
            compare_waits(interpreter, state_of(interpreter, loaded_process(&loaded, "IMPL")), random, seed);
        interpreter_free(interpreter);
        loaded_clear(&loaded);
    }
    EXPECT(strides > rounds / 3, "%u", strides);
}

static void memory_may_run_out_anywhere(void)
{
    g_autofree char *text = random_clocks_text(2, (struct clock_shape){1000, false});
    struct loaded loaded = loaded_new(text, true, 0);
    for (size_t index = 0; index < script_assertion_count(loaded.script); index++) {
        script_evaluate_assertion(loaded.script, index, loaded.diagnostics);
        struct zone_answer expected = on_zones(&loaded, index, 0, 2);
        const struct assertion *assertion = script_assertion(loaded.script, index);
        for (size_t bytes = 1000; bytes < 400000; bytes += bytes / 4) {
            struct budget *budget = budget_new(bytes, 0);
            struct timed_automaton *automaton = timed_automaton_new(loaded.script, budget);
            struct zone_answer answer =
                zones_decide_assertion(automaton, assertion, 0,
                                       &(struct search_options){budget, 1, .state_limit = MOST_ZONES}, NULL);
            EXPECT(answer.result.verdict == expected.result.verdict ||
                       g_strcmp0(answer.result.reason, "out of memory") == 0,
                   "assertion %zu in %zu bytes: %s", index, bytes, answer.result.reason);
            zone_answer_clear(&answer);
            timed_automaton_free(automaton);
            EXPECT(budget_used(budget) == 0, "%zu bytes are not given back", budget_used(budget));
            budget_free(budget);
        }
        zone_answer_clear(&expected);
    }
    loaded_clear(&loaded);
}

SUITE(TEST(every_operator_agrees_with_ticks), TEST(networks_agree_with_ticks),
      TEST(the_scale_of_the_constants_changes_no_verdict), TEST(a_long_wait_is_as_many_tocks),
      TEST(memory_may_run_out_anywhere))
