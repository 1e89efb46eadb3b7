#include "tests/refine/naive_compare.h"

#include <string.h>

#include "tests/support/suite.h"

struct check_result run_variant(const struct naive_check *check, struct variant variant)
{
    struct check machines = check->check;
    machines.implementation = disguise(check->implementation, variant.bits, variant.seed);
    if (machines.property == PROPERTY_REFINEMENT)
        machines.specification = disguise(check->specification, variant.seed % 100, variant.seed);
    struct search_options options = {.budget = budget_new(variant.memory, 0),
                                     .threads = variant.threads,
                                     .reduce = variant.reduce,
                                     .cluster = variant.cluster};
    struct check_result result = check_machines(&machines, &options);
    EXPECT(budget_used(options.budget) == 0 && budget_is_open(options.budget), "the budget is not as it was");
    budget_free(options.budget);
    machine_free(machines.implementation);
    machine_free(machines.specification);
    return result;
}

static size_t visible_length(const GArray *run)
{
    size_t length = 0;
    for (size_t i = 0; i < run->len; i++)
        length += g_array_index(run, struct run_step, i).event != EVENT_TAU;
    return length;
}

static bool same_results(const struct check_result *first, const struct check_result *second)
{
    if (first->verdict != second->verdict ||
        memcmp(&first->reached, &second->reached, sizeof first->reached) != 0)
        return false;
    const struct counterexample *one = first->counterexample, *other = second->counterexample;
    return one == NULL || (one->kind == other->kind && one->event == other->event &&
                           one->loop_start == other->loop_start && one->run->len == other->run->len &&
                           (one->run->len == 0 || memcmp(one->run->data, other->run->data,
                                                         one->run->len * sizeof(struct run_step)) == 0));
}

struct check_result compare_with_naive(const struct naive_check *check, const struct variant *variants,
                                       size_t count, const char *name)
{
    struct naive_answer answer = naive_decide(check);
    struct check_result result = run_variant(check, variants[0]);
    bool is_trace = check->check.property == PROPERTY_HAS_TRACE;
    if (!EXPECT(result.verdict == (answer.holds ? VERDICT_PASS : VERDICT_FAIL), "%s: %s", name,
                verdict_name(result.verdict)))
        return result;
    if (answer.holds) {
        EXPECT(is_trace || variants[0].reduce || result.reached.states == answer.states,
               "%s: %zu states, not %zu", name, (size_t)result.reached.states, (size_t)answer.states);
    } else {
        EXPECT(naive_confirms(check, result.counterexample), "%s: a false counterexample", name);
        EXPECT(is_trace || visible_length(result.counterexample->run) == answer.shortest,
               "%s: not the shortest", name);
    }
    for (size_t i = 1; i < count; i++) {
        struct check_result other = run_variant(check, variants[i]);
        EXPECT(same_results(&result, &other), "%s: variant %zu differs (%s)", name, i,
               verdict_name(other.verdict));
        check_result_clear(&other);
    }
    return result;
}
