/* States with a bounded number of threads are finitely many, up to renaming. So a check runs in rounds, each
 * of which allows more threads and keeps what the earlier ones found. No part of a formula can then lose
 * itself in an infinite branch while another part would decide. */
#include "languages/slmc/logic/decide.h"

#include "languages/slmc/logic/explain.h"

enum {
    FIRST_GROWTH = 4, /* threads beyond those at the start; doubled in each round */
    /* Without `max_threads`, the rounds go on until both of these are reached, and further while cheap. */
    USUAL_THREADS = 50,
    USUAL_GROWTH = 16,
    CHEAP_WORK = 1000000,
};

static term_id evaluate_in_rounds(struct spatial_evaluator *evaluator, const struct pi_state *state,
                                  pi_name *environment)
{
    uint32_t given = evaluator->check->source.thread_limit;
    uint32_t most =
        given != 0 ? given : MIN(MAX(USUAL_THREADS, state->count + USUAL_GROWTH), SLMC_MAXIMUM_THREADS);
    for (uint32_t growth = FIRST_GROWTH;; equations_retry(evaluator->equations)) {
        evaluator->thread_limit = MIN(state->count + growth, most);
        term_id value = spatial_evaluate(evaluator, evaluator->check->formula, state, environment);
        if (value != TERM_UNKNOWN || evaluator->space->has_stopped ||
            !budget_is_open(evaluator->options->budget))
            return value;
        if (evaluator->thread_limit == most) {
            if (given != 0 || most == SLMC_MAXIMUM_THREADS || evaluator->space->work > CHEAP_WORK)
                return TERM_UNKNOWN;
            most = MIN(2 * most, SLMC_MAXIMUM_THREADS);
        }
        growth = MIN(2 * growth, SLMC_MAXIMUM_THREADS);
    }
}

static char *why_unknown(const struct spatial_evaluator *evaluator)
{
    if (!budget_is_open(evaluator->options->budget))
        return g_strdup(budget_reason(evaluator->options->budget));
    if (evaluator->trouble != NULL)
        return g_strdup(evaluator->trouble);
    if (evaluator->thread_limit == SLMC_MAXIMUM_THREADS)
        return g_strdup_printf("the system has more than %d threads", SLMC_MAXIMUM_THREADS);
    return g_strdup_printf("the system grows beyond %u threads, and its smaller states do not decide; "
                           "`parameter max_threads N;` looks further",
                           evaluator->thread_limit);
}

struct language_answer spatial_decide(const struct slmc_file *file, const struct spatial_check *check,
                                      struct pi_machines *machines, uint64_t at,
                                      const struct search_options *options)
{
    struct spatial_evaluator *evaluator = spatial_evaluator_new(file, check, options);
    pi_name environment[SPATIAL_SLOTS] = {0};
    for (uint32_t i = 0; i < check->globals.count; i++)
        environment[SPATIAL_SLOTS - 1 - i] = pi_name_of(check->globals.items[i], check->globals.items[i]);
    struct pi_state state;
    term_id value = TERM_UNKNOWN;
    evaluator->thread_limit = SLMC_MAXIMUM_THREADS;
    if (machines != NULL)
        state = pi_machines_state_in(machines, at, evaluator->space);
    if (machines != NULL || pi_start(evaluator->space, &check->source.process, &state))
        value = evaluate_in_rounds(evaluator, &state, environment);

    struct language_answer answer = {.reached = evaluator->reached};
    answer.reached.states = MAX(answer.reached.states, 1);
    if (value == TERM_UNKNOWN) {
        answer.reason = why_unknown(evaluator);
    } else {
        answer.verdict = value == TERM_TRUE ? VERDICT_PASS : VERDICT_FAIL;
        answer.explanation = spatial_explain(evaluator, &state, environment, value);
    }
    spatial_evaluator_free(evaluator);
    return answer;
}
