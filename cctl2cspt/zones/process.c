#include "cctl2cspt/zones/process.h"

#include "cctl2cspt/zones/decide.h"
#include "cspt/compile/timed/process.h"

/* In zones. */
enum { GLANCE = 200, VACUITY_LIMIT = 50000 };

static struct location *start_of(struct timed_automaton *automaton, const void *process)
{
    return timed_process(automaton, process);
}

int64_t zones_glance(struct script *script, const struct process *process,
                     const struct search_options *options)
{
    struct search_options own = {budget_share(options->budget, 0, 0), 1, .state_limit = GLANCE};
    struct timed_automaton *automaton = timed_automaton_new(script, own.budget);
    struct zone_answer answer = zones_decide(
        automaton, &(struct zone_question){ZONES_SAFE, start_of, .context = process}, &own, NULL);
    int64_t largest = automaton->largest_constant;
    zone_answer_clear(&answer);
    timed_automaton_free(automaton);
    budget_free(own.budget);
    return largest;
}

static void look_for_vacuity(struct timed_automaton *automaton, struct zone_question question,
                             const struct formula *formula, struct search_options options,
                             struct decision *decision)
{
    struct formula_pool *pool = formula_pool_new(formula->tock_nanoseconds);
    struct zone_query query = {.formula = formula_exercise(pool, formula)};
    options.state_limit = VACUITY_LIMIT;
    if (query.formula != NULL) {
        struct zone_answer answer = decide_on_zones(automaton, question, query, &options, NULL);
        decision_note_trigger(decision, answer.result.verdict);
        zone_answer_clear(&answer);
    }
    formula_pool_free(pool);
}

struct decision decide_process_on_zones(struct script *script, const struct process *process,
                                        const struct formula *formula, const struct decide_options *options,
                                        struct diagnostics *diagnostics)
{
    struct search_options own = options->search;
    own.budget = budget_share(own.budget, 0, 0);
    own.state_limit = options->state_limit != 0 ? options->state_limit : own.state_limit;
    struct timed_automaton *automaton = timed_automaton_new(script, own.budget);
    struct zone_question question = {ZONES_TIMELOCK_FREE, start_of, .context = process};
    struct zone_answer answer = zones_decide(automaton, &question, &own, diagnostics);
    struct decision decision = decision_new();
    if (answer.result.verdict == VERDICT_PASS) {
        zone_answer_clear(&answer);
        answer =
            decide_on_zones(automaton, question, (struct zone_query){.formula = formula}, &own, diagnostics);
        decision.result = answer.result;
        answer.result = (struct check_result){0};
        g_ptr_array_extend_and_steal(decision.explanation, g_steal_pointer(&answer.explanation));
    }
    if (decision.result.verdict == VERDICT_PASS && options->advise)
        look_for_vacuity(automaton, question, formula, own, &decision);
    zone_answer_clear(&answer);
    timed_automaton_free(automaton);
    budget_free(own.budget);
    return decision;
}
