/* The revivals and refusal-testing models against their definitions, and the depth-first search. */
#include "tests/refine/naive_check.h"
#include "tests/refine/samples.h"
#include "tests/support/suite.h"

/* Sets of states and of events are bit masks. Both processes are followed as sets, through every observation
 * that the model has: each event, alone or after each refusal. */
enum { ALL_EVENTS = 1U << EVENT_TICK | 1U << EVENT_TOCK | 1U << EVENT_A | 1U << EVENT_B | 1U << EVENT_C };

static uint32_t refusing(const struct lts *lts, uint32_t set, uint32_t refusal)
{
    for (uint32_t rest = set; rest != 0; rest &= rest - 1)
        LTS_FOR_EDGES (edge, lts, __builtin_ctz(rest))
            if (edge->event == EVENT_TAU || (refusal >> edge->event & 1) != 0)
                set &= ~(rest & -rest);
    return set;
}

struct comparison {
    const struct lts *specification, *implementation;
    bool strict, goes_on_after_refusal;
    GHashTable *seen;
};

static bool allows(const struct comparison *comparison, uint32_t allowed, uint32_t done);

static bool allows_each_event(const struct comparison *comparison, uint32_t allowed, uint32_t done,
                              bool goes_on)
{
    for (event_id event = EVENT_TICK; event <= EVENT_C; event++) {
        uint32_t next_allowed = naive_step(comparison->specification, allowed, event),
                 next_done = naive_step(comparison->implementation, done, event);
        if (next_done != 0 && (goes_on ? !allows(comparison, next_allowed, next_done) : next_allowed == 0))
            return false;
    }
    return true;
}

static bool allows(const struct comparison *comparison, uint32_t allowed, uint32_t done)
{
    allowed = naive_closure(comparison->specification, allowed);
    done = naive_closure(comparison->implementation, done);
    if (!g_hash_table_add(comparison->seen, g_memdup2(&(uint64_t){(uint64_t)allowed << 32 | done}, 8)) ||
        (comparison->strict && naive_diverges(comparison->specification, allowed)))
        return true;
    if (allowed == 0 || (comparison->strict && naive_diverges(comparison->implementation, done)))
        return false;
    for (uint32_t refusal = 0; refusal <= ALL_EVENTS; refusal++) {
        uint32_t stable =
                     (refusal & ~ALL_EVENTS) == 0 ? refusing(comparison->implementation, done, refusal) : 0,
                 answers = stable == 0 ? 0 : refusing(comparison->specification, allowed, refusal);
        if (stable != 0 && (answers == 0 || !allows_each_event(comparison, answers, stable,
                                                               comparison->goes_on_after_refusal)))
            return false;
    }
    return allows_each_event(comparison, allowed, done, true);
}

static bool refines(const struct lts *specification, const struct lts *implementation,
                    enum semantic_model model)
{
    const char *name = semantic_model_name(model);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return allows(&(struct comparison){specification, implementation, name[1] == 'D', name[0] == 'R', seen},
                  1, 1);
}

/* A machine over a and b, whose events are often offered only before a tau. Two of these may agree in their
 * failures and not in their revivals. */
static struct lts *sample_sliding(GRand *random, struct budget *budget)
{
    enum { STATES = 4 };
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < STATES; state++) {
        for (uint32_t target = state + 1; target < STATES; target++)
            if (g_rand_int_range(random, 0, 2) == 0)
                lts_builder_add(&builder, state, EVENT_TAU, target);
        for (event_id event = EVENT_A; event <= EVENT_B; event++)
            if (g_rand_int_range(random, 0, 5) < 3)
                lts_builder_add(&builder, state, event, g_rand_int_range(random, 0, STATES));
    }
    return lts_builder_finish(&builder, STATES);
}

static enum verdict decide(const struct lts *specification, const struct lts *implementation,
                           enum semantic_model model, uint32_t seed, struct budget *budget)
{
    struct check check = {.model = model,
                          .specification = disguise(specification, 40 + seed % 70, seed),
                          .implementation = disguise(implementation, 40 + seed % 90, ~seed)};
    struct check_result result = check_machines(
        &check, &(struct search_options){.budget = budget, .threads = 1, .patience = seed % 3 == 0});
    enum verdict verdict = result.verdict;
    check_result_clear(&result);
    machine_free(check.specification);
    machine_free(check.implementation);
    return verdict;
}

static void test_finer_models(void)
{
    struct budget *budget = budget_new(0, 0);
    unsigned passes[MODEL_COUNT] = {0};
    for (unsigned seed = 0; seed < suite_rounds(2500); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        bool slides = seed % 4 != 0;
        struct lts *specification = (slides ? sample_sliding : sample_small)(random, budget);
        struct lts *implementation =
            slides ? sample_sliding(random, budget) : sample_mutant(specification, random, budget);
        passes[MODEL_FAILURES] +=
            naive_decide(&(struct naive_check){{.model = MODEL_FAILURES}, specification, implementation})
                .holds;
        for (enum semantic_model model = MODEL_REVIVALS; model < MODEL_COUNT; model++) {
            bool holds = refines(specification, implementation, model);
            passes[model] += holds;
            EXPECT(decide(specification, implementation, model, seed, budget) ==
                       (holds ? VERDICT_PASS : VERDICT_FAIL),
                   "seed %u in %s", seed, semantic_model_name(model));
        }
        lts_free(specification);
        lts_free(implementation);
    }
    EXPECT(passes[MODEL_FAILURES] > passes[MODEL_REVIVALS] &&
               passes[MODEL_REVIVALS] > passes[MODEL_REFUSAL_TESTING] && passes[MODEL_REFUSAL_TESTING] > 100,
           "the samples tell the models apart: %u, %u and %u pass", passes[MODEL_FAILURES],
           passes[MODEL_REVIVALS], passes[MODEL_REFUSAL_TESTING]);
    EXPECT(budget_used(budget) == 0, "nothing stays charged");
    budget_free(budget);
}

static void test_depth_first_runs(void)
{
    struct budget *budget = budget_new(0, 0);
    unsigned found[COUNTEREXAMPLE_REVIVAL] = {0};
    for (unsigned seed = 0; seed < suite_rounds(2000); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *specification = sample_small(random, budget),
                   *implementation = sample_mutant(specification, random, budget);
        struct naive_check naive = {
            {.property = seed % 2 == 0 ? PROPERTY_REFINEMENT : seed / 2 % PROPERTY_HAS_TRACE,
             .model = g_rand_int_range(random, 0, 3),
             .specification = lts_as_machine(specification),
             .implementation = disguise(implementation, 32 + seed % 150, seed)},
            specification,
            implementation};
        struct check_result result = check_machines(
            &naive.check, &(struct search_options){.budget = budget, .threads = 1, .patience = 1});
        EXPECT(naive_decide(&naive).holds
                   ? result.verdict == VERDICT_PASS
                   : result.verdict == VERDICT_FAIL && naive_confirms(&naive, result.counterexample),
               "seed %u", seed);
        if (result.verdict == VERDICT_FAIL)
            found[result.counterexample->kind] += result.counterexample->found_depth_first;
        check_result_clear(&result);
        machine_free(naive.check.specification);
        machine_free(naive.check.implementation);
        lts_free(specification);
        lts_free(implementation);
    }
    for (enum counterexample_kind kind = COUNTEREXAMPLE_TRACE; kind <= COUNTEREXAMPLE_TERMINATION; kind++)
        EXPECT(found[kind] > 0, "a %s is found depth first", counterexample_kind_name(kind));
    EXPECT(budget_used(budget) == 0, "nothing stays charged");
    budget_free(budget);
}

SUITE(TEST(test_finer_models), TEST(test_depth_first_runs))
