#include "cctl2cspt/zones/decide.h"

#include "cctl2cspt/zones/delay.h"
#include "cctl2cspt/zones/positions.h"

struct session {
    struct zone_question process;
    struct zone_query query;
    struct positions *positions;
    struct zone_evaluator evaluator;
    struct decision decision;
};

static struct location *first_position(struct timed_automaton *automaton, const void *context)
{
    const struct session *session = context;
    return positions_start(automaton, session->positions, session->process.start(automaton, session->process.context));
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
    g_ptr_array_set_size(session->decision.explanation, 0);
    result->counterexample = counterexample_new(COUNTEREXAMPLE_RUN);
    struct zone_explanation explanation = {&session->evaluator, zone_walk_start(space->graph, result->counterexample),
                                           session->decision.explanation};
    bool holds = formula == NULL || zone_walk_is_in(&explanation.walk, zone_evaluate(&session->evaluator, formula, true));
    bool has_run = !holds || (formula != NULL && formula_has_witness(formula));
    if (has_run)
        zone_explain(&explanation, formula, holds);
    if (formula == NULL) {
        has_run = zone_measure_delay(&explanation, session->query, &session->decision.delay);
        session->decision.vacuous = !has_run;
    }
    if (!has_run)
        g_clear_pointer(&result->counterexample, counterexample_free);
    result->verdict = holds ? VERDICT_PASS : VERDICT_FAIL;
}

struct decision decide_on_zones(struct timed_automaton *automaton, struct zone_question question,
                                struct zone_query query, const struct search_options *options,
                                struct zone_answer *answer, struct diagnostics *diagnostics)
{
    struct session session = {question, query,
                              positions_new(query.formula != NULL ? query.formula : query.from, query.to),
                              .evaluator.known = g_hash_table_new(NULL, NULL), .decision = decision_new()};
    question.property = ZONES_JUDGED;
    question.start = first_position;
    question.judge = judge;
    question.context = &session;
    *answer = zones_decide(automaton, &question, options, diagnostics);
    session.decision.result = answer->result;
    answer->result = (struct check_result){0};
    if (session.decision.result.verdict == VERDICT_UNKNOWN)
        g_ptr_array_set_size(session.decision.explanation, 0);
    positions_free(session.positions);
    g_hash_table_unref(session.evaluator.known);
    return session.decision;
}
