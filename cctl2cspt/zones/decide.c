#include "cctl2cspt/zones/decide.h"

#include "cctl2cspt/zones/delay.h"
#include "cctl2cspt/zones/positions.h"

struct session {
    struct zone_question process;
    struct zone_query query;
    struct positions *positions;
    struct zone_evaluator evaluator;
    GPtrArray *sentences;
    uint64_t delay;
};

static struct location *first_position(struct timed_automaton *automaton, const void *context)
{
    const struct session *session = context;
    return positions_start(automaton, session->positions,
                           session->process.start(automaton, session->process.context));
}

static void judge(struct zone_space *space, const void *context, struct check_result *result)
{
    struct session *session = (struct session *)context;
    struct timed_automaton *automaton = space->graph->automaton;
    const struct formula *formula = session->query.formula;
    for (size_t i = 0; i < space->graph->place_count; i++)
        if (space->graph->places[i]->location == automaton->terminated)
            timed_give_up(automaton, "the process can terminate");
    session->evaluator.space = space;
    g_hash_table_remove_all(session->evaluator.known);
    g_ptr_array_set_size(session->sentences, 0);
    result->counterexample = counterexample_new(COUNTEREXAMPLE_RUN);
    struct zone_explanation explanation = {
        &session->evaluator, zone_walk_start(space->graph, result->counterexample), session->sentences};
    bool holds = formula == NULL ||
                 zone_walk_is_in(&explanation.walk, zone_evaluate(&session->evaluator, formula, true));
    bool has_run = !holds || (formula != NULL && formula_has_witness(formula));
    if (has_run)
        zone_explain(&explanation, formula, holds);
    if (formula == NULL)
        has_run = zone_measure_delay(&explanation, session->query, &session->delay);
    if (!has_run)
        g_clear_pointer(&result->counterexample, counterexample_free);
    result->verdict = holds ? VERDICT_PASS : VERDICT_FAIL;
}

struct zone_answer decide_on_zones(struct timed_automaton *automaton, struct zone_question question,
                                   struct zone_query query, const struct search_options *options,
                                   struct diagnostics *diagnostics)
{
    struct session session = {
        question, query, positions_new(query.formula != NULL ? query.formula : query.from, query.to),
        .evaluator.known = g_hash_table_new(NULL, NULL), .sentences = g_ptr_array_new_with_free_func(g_free)};
    question.property = ZONES_JUDGED;
    question.start = first_position;
    question.judge = judge;
    question.context = &session;
    struct zone_answer answer = zones_decide(automaton, &question, options, diagnostics);
    if (answer.result.counterexample == NULL)
        g_ptr_array_set_size(session.sentences, 0);
    answer.explanation = session.sentences;
    answer.delay = session.delay;
    positions_free(session.positions);
    g_hash_table_unref(session.evaluator.known);
    return answer;
}

int64_t formula_largest_bound(const struct formula *formula)
{
    if (formula == NULL || formula->propositional)
        return 0;
    uint64_t own = formula->high == FORMULA_UNBOUNDED ? formula->low : formula->high;
    int64_t left = formula_largest_bound(formula->left), right = formula_largest_bound(formula->right);
    return MAX((int64_t)own, MAX(left, right));
}
