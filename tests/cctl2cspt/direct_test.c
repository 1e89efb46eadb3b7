/* The direct checker against the naive evaluator, on random machines and formulas. */
#include <string.h>

#include "cctl2cspt/decide.h"
#include "tests/cctl2cspt/naive.h"
#include "tests/support/suite.h"

struct trial {
    uint32_t seed;
    struct sample sample;
    struct naive *naive;
    struct machine *machine;
    struct decide_options options;
};

static void trial_open(struct trial *trial, uint32_t seed, unsigned most_states)
{
    bool timed = seed % 3 != 0, timelock_free = seed % 6 == 1;
    *trial = (struct trial){.seed = seed,
                            .sample = sample_new(seed, (struct sample_shape){most_states, timelock_free})};
    trial->naive = naive_new(&trial->sample, timed);
    trial->machine = lts_as_machine(trial->sample.lts);
    trial->options = (struct decide_options){
        .search.budget = trial->sample.budget, .timed = timed, .timelock_free = timelock_free};
}

static void trial_close(struct trial *trial)
{
    EXPECT(budget_is_open(trial->sample.budget), "seed %u", trial->seed);
    machine_free(trial->machine);
    naive_free(trial->naive);
    sample_clear(&trial->sample);
}

static bool holds_at_start(struct trial *trial, const struct formula *formula)
{
    return naive_holds(trial->naive, formula, naive_start(trial->naive));
}

static event_id event_at(const struct decision *decision, size_t step)
{
    return g_array_index(decision->result.counterexample->run, struct run_step, step).event;
}

static bool findings_hold(struct trial *trial, const struct decision *decision, size_t steps,
                          struct naive_position position)
{
    for (guint i = 0; i < decision->findings->len; i++) {
        struct finding finding = g_array_index(decision->findings, struct finding, i);
        struct naive_position there = {position.state, position.fluents,
                                       finding.at_event ? position.event : EVENT_TAU};
        if (finding.steps == steps && naive_holds(trial->naive, finding.formula, there) != finding.holds)
            return false;
    }
    return true;
}

/* Whether some path of the machine has the run's events, bears out each finding, and closes the loop. */
static bool is_real(struct trial *trial, const struct decision *decision, size_t steps,
                    struct naive_position position, uint32_t loop_state, GHashTable *tried)
{
    const struct counterexample *run = decision->result.counterexample;
    loop_state = steps == run->loop_start ? position.state : loop_state;
    if (!g_hash_table_add(tried, GSIZE_TO_POINTER(steps << 32 | loop_state << 16 | position.state)) ||
        !findings_hold(trial, decision, steps, position))
        return false;
    if (steps == run->run->len)
        return run->loop_start == COUNTEREXAMPLE_NO_LOOP || position.state == loop_state;
    LTS_FOR_EDGES (edge, trial->sample.lts, position.state)
        if (edge->event == event_at(decision, steps) &&
            is_real(trial, decision, steps + 1, naive_follow(trial->naive, position, *edge), loop_state,
                    tried))
            return true;
    return false;
}

static void expect_real_run(struct trial *trial, const struct decision *decision, const char *text)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    EXPECT(is_real(trial, decision, 0, naive_start(trial->naive), 0, tried), "seed %u: the run for %s",
           trial->seed, text);
    EXPECT(decision->explanation->len > 0, "seed %u: no words for %s", trial->seed, text);
    for (guint i = 0; i < decision->explanation->len; i++)
        EXPECT(strstr(decision->explanation->pdata[i], "the rest of the run") == NULL,
               "seed %u: %s is cut short", trial->seed, text);
}

static void compare(uint32_t seed, unsigned most_states, unsigned counts[2])
{
    struct trial trial;
    trial_open(&trial, seed, most_states);
    const struct formula *formula =
        seed % 4 == 0 ? sample_safety_formula(&trial.sample, 3) : sample_formula(&trial.sample, 1 + seed % 4);
    g_autofree char *text = formula_text(formula);
    struct decision decision = decide_formula(trial.machine, formula, &trial.options);
    bool holds = holds_at_start(&trial, formula);
    counts[holds]++;
    EXPECT(decision.result.verdict == (holds ? VERDICT_PASS : VERDICT_FAIL), "seed %u: %s", seed, text);
    if (decision.result.counterexample != NULL)
        expect_real_run(&trial, &decision, text);
    else
        EXPECT(holds, "seed %u: no run for %s", seed, text);
    decision_clear(&decision);
    trial_close(&trial);
}

static void verdicts_agree_on_small_machines(void)
{
    unsigned counts[2] = {0}, rounds = suite_rounds(3000);
    for (uint32_t seed = 0; seed < rounds; seed++)
        compare(seed, 7, counts);
    /* Here one atom covers two events, of which only one sets a fluent. */
    compare(248007, 7, counts);
    EXPECT(counts[false] > rounds / 4 && counts[true] > rounds / 4, "%u fail, %u pass", counts[false],
           counts[true]);
}

/* These outgrow the first rounds of exploration, so answers are drawn from graphs with open nodes. */
static void verdicts_agree_on_larger_machines(void)
{
    unsigned counts[2] = {0};
    for (uint32_t seed = 0; seed < suite_rounds(250); seed++)
        compare(seed, 90, counts);
}

/* The run on its own, as a machine whose only run it is: after its end, its last state idles. */
static struct lts *run_as_lts(const struct decision *decision, struct budget *budget)
{
    const struct counterexample *run = decision->result.counterexample;
    struct lts_builder builder = {.budget = budget};
    uint32_t length = run->run->len;
    for (uint32_t i = 0; i < length; i++)
        lts_builder_add(&builder, i, event_at(decision, i),
                        i + 1 == length && run->loop_start < length ? run->loop_start : i + 1);
    return lts_builder_finish(&builder, length + 1);
}

/* For one operator over conditions, the run alone must settle the matter. */
static void one_run_settles_a_plain_operator(void)
{
    for (uint32_t seed = 1; seed < suite_rounds(3000); seed += 1 + (seed % 3 == 2)) {
        struct trial trial;
        trial_open(&trial, seed, 7);
        const struct formula *formula = sample_formula(&trial.sample, 1);
        struct decision decision = decide_formula(trial.machine, formula, &trial.options);
        if (formula->kind >= FORMULA_EVENTUALLY && formula->kind <= FORMULA_AFTER &&
            formula->all == (decision.result.verdict == VERDICT_FAIL)) {
            struct sample alone = trial.sample;
            alone.lts = run_as_lts(&decision, alone.budget);
            struct naive *naive = naive_new(&alone, true);
            EXPECT(naive_holds(naive, formula, naive_start(naive)) != formula->all, "seed %u", seed);
            naive_free(naive);
            lts_free(alone.lts);
        }
        decision_clear(&decision);
        trial_close(&trial);
    }
}

static const struct formula *temporal(struct trial *trial, enum formula_kind kind, bool all, uint64_t high,
                                      const struct formula *right)
{
    return formula_new(trial->sample.pool,
                       (struct formula){.kind = kind, .all = all, .high = high, .right = right});
}

static const struct formula *event_atom(struct trial *trial, event_id event)
{
    g_autofree struct event_set *events = event_set_new(&event, 1);
    return formula_new(
        trial->sample.pool,
        (struct formula){.kind = FORMULA_EVENTS, .events = events, .name = sample_event_name(event)});
}

/* Whether b always follows a within the bound, or sometimes does. */
static bool follows_within(struct trial *trial, bool always, uint64_t bound)
{
    const struct formula *follows =
        temporal(trial, FORMULA_EVENTUALLY, always, bound, event_atom(trial, SAMPLE_A + 1));
    const struct formula *inner = formula_connect(trial->sample.pool, always ? FORMULA_IMPLIES : FORMULA_AND,
                                                  event_atom(trial, SAMPLE_A), follows);
    return holds_at_start(trial, temporal(trial, always ? FORMULA_ALWAYS : FORMULA_EVENTUALLY, always,
                                          FORMULA_UNBOUNDED, inner));
}

static void expect_delay(struct trial *trial, bool greatest)
{
    struct decision decision = decide_delay(trial->machine, event_atom(trial, SAMPLE_A),
                                            event_atom(trial, SAMPLE_A + 1), greatest, &trial->options);
    uint64_t delay = decision.delay;
    if (delay == DELAY_INFINITE)
        EXPECT(!follows_within(trial, greatest, FORMULA_UNBOUNDED), "seed %u", trial->seed);
    else
        EXPECT(follows_within(trial, greatest, delay) &&
                   (delay == 0 || !follows_within(trial, greatest, delay - 1)),
               "seed %u", trial->seed);
    if (EXPECT(decision.vacuous == (decision.result.counterexample == NULL), "seed %u", trial->seed) &&
        !decision.vacuous)
        expect_real_run(trial, &decision, "a delay");
    if (!decision.vacuous && delay != DELAY_INFINITE) {
        uint64_t tocks = 0;
        for (size_t i = g_array_index(decision.findings, struct finding, 0).steps;
             i < decision.result.counterexample->run->len; i++)
            tocks += event_at(&decision, i) == EVENT_TOCK;
        EXPECT(tocks == delay, "seed %u: the run takes %u", trial->seed, (unsigned)tocks);
    }
    decision_clear(&decision);
}

static void delays_are_the_tightest_bounds(void)
{
    for (uint32_t seed = 0; seed < suite_rounds(500); seed++) {
        struct trial trial;
        trial_open(&trial, seed, 12);
        expect_delay(&trial, false);
        expect_delay(&trial, true);
        trial_close(&trial);
    }
}

static void expect_good_advice(struct trial *trial, const struct formula *trigger, struct formula deadline,
                               const char *advice)
{
    static const char prefix[] = "the bound [";
    char *comma = NULL;
    bool bounded = g_str_has_prefix(advice, prefix);
    deadline.low = bounded ? g_ascii_strtoull(advice + strlen(prefix), &comma, 10) : 0;
    deadline.high = bounded ? g_ascii_strtoull(comma + 1, NULL, 10) : FORMULA_UNBOUNDED;
    const struct formula *inner = formula_connect(trial->sample.pool, FORMULA_IMPLIES, trigger,
                                                  formula_new(trial->sample.pool, deadline));
    EXPECT(holds_at_start(trial, temporal(trial, FORMULA_ALWAYS, true, FORMULA_UNBOUNDED, inner)) == bounded,
           "seed %u: %s", trial->seed, advice);
}

static void responses_get_advice(void)
{
    for (uint32_t seed = 0; seed < suite_rounds(800); seed++) {
        struct trial trial;
        trial_open(&trial, seed, 9);
        trial.options.advise = true;
        const struct formula *trigger = sample_condition(&trial.sample);
        struct formula deadline = {FORMULA_EVENTUALLY, .all = true, .low = seed % 2, .high = 1,
                                   .right = sample_condition(&trial.sample)};
        const struct formula *inner = formula_connect(trial.sample.pool, FORMULA_IMPLIES, trigger,
                                                      formula_new(trial.sample.pool, deadline));
        struct decision decision = decide_formula(
            trial.machine, temporal(&trial, FORMULA_ALWAYS, true, FORMULA_UNBOUNDED, inner), &trial.options);
        bool triggered =
            holds_at_start(&trial, temporal(&trial, FORMULA_EVENTUALLY, false, FORMULA_UNBOUNDED, trigger));
        EXPECT(decision.vacuous != triggered && (decision.result.counterexample != NULL) == triggered,
               "seed %u", seed);
        if (decision.result.counterexample != NULL)
            expect_real_run(&trial, &decision, "a response");
        if (decision.result.verdict == VERDICT_FAIL &&
            EXPECT(decision.notes->len > 0, "seed %u: no advice", seed))
            expect_good_advice(&trial, trigger, deadline, decision.notes->pdata[decision.notes->len - 1]);
        decision_clear(&decision);
        trial_close(&trial);
    }
}

/* Whenever memory runs out, the answer is unknown or right. */
static void short_budgets_never_give_a_wrong_verdict(void)
{
    unsigned unknown = 0;
    for (uint32_t seed = 0; seed < suite_rounds(400); seed++) {
        struct trial trial;
        trial_open(&trial, seed, 30);
        const struct formula *formula = sample_formula(&trial.sample, 3);
        trial.options.advise = true;
        trial.options.search.budget = budget_new(2000 + seed * 37 % 9000, 0);
        struct decision decision = decide_formula(trial.machine, formula, &trial.options);
        unknown += decision.result.verdict == VERDICT_UNKNOWN;
        if (decision.result.verdict == VERDICT_UNKNOWN)
            EXPECT(g_strcmp0(decision.result.reason, "out of memory") == 0, "seed %u: %s", seed,
                   decision.result.reason);
        else
            EXPECT((decision.result.verdict == VERDICT_PASS) == holds_at_start(&trial, formula), "seed %u",
                   seed);
        EXPECT(budget_used(trial.options.search.budget) == 0, "seed %u", seed);
        decision_clear(&decision);
        budget_free(trial.options.search.budget);
        trial_close(&trial);
    }
    EXPECT(unknown > 20, "only %u ran out", unknown);
}

SUITE(TEST(verdicts_agree_on_small_machines), TEST(verdicts_agree_on_larger_machines),
      TEST(one_run_settles_a_plain_operator), TEST(delays_are_the_tightest_bounds),
      TEST(responses_get_advice), TEST(short_budgets_never_give_a_wrong_verdict))
