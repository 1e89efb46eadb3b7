/* The direct checker's entry points for machines. */
#include "cctl2cspt/decide.h"

#include "cctl2cspt/direct/delay.h"
#include "cctl2cspt/direct/explanation.h"
#include "cctl2cspt/direct/explore.h"
#include "cctl2cspt/formula/text.h"
#include "cctl2cspt/monitor.h"

/* Advice may take this many times the nodes that the verdict took, or else this many nodes. */
enum { ADVICE_FACTOR = 2, ADVICE_NODES = 200000 };

struct session {
    const struct decide_options *options;
    struct budget *budget;
    struct graph *graph;
    struct evaluator evaluator;
    size_t limit;
};

static void session_open(struct session *session, struct machine *machine, const struct formula *first,
                         const struct formula *second, const struct decide_options *options)
{
    session->options = options;
    session->budget = budget_share(options->search.budget, 0, 0);
    session->graph = graph_of_machine(machine, (const struct formula *[]){first, second},
                                      second == NULL ? 1 : 2, options, session->budget);
    session->limit = options->state_limit == 0 ? SIZE_MAX : options->state_limit;
    if (options->search.state_limit != 0)
        session->limit = MIN(session->limit, options->search.state_limit);
    evaluator_init(&session->evaluator, session->graph, options->timelock_free);
}

static void session_close(struct session *session)
{
    evaluator_clear(&session->evaluator);
    graph_free(session->graph);
    budget_free(session->budget);
}

struct decision decision_new(void)
{
    return (struct decision){
        .explanation = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .findings = g_array_new(false, false, sizeof(struct finding)),
    };
}

void decision_clear(struct decision *decision)
{
    check_result_clear(&decision->result);
    g_clear_pointer(&decision->explanation, g_ptr_array_unref);
    g_clear_pointer(&decision->notes, g_ptr_array_unref);
    g_clear_pointer(&decision->findings, g_array_unref);
}

static void forget_explanation(struct decision *decision)
{
    g_clear_pointer(&decision->result.counterexample, counterexample_free);
    g_ptr_array_set_size(decision->explanation, 0);
    g_array_set_size(decision->findings, 0);
}

void decision_give_up(struct decision *decision, const char *reason)
{
    forget_explanation(decision);
    decision->vacuous = false;
    decision->result.verdict = VERDICT_UNKNOWN;
    decision->result.reason = g_strdup(reason);
}

void decision_note_trigger(struct decision *decision, enum verdict exercised)
{
    if (exercised == VERDICT_FAIL) {
        decision->vacuous = true;
        g_ptr_array_add(decision->notes, g_strdup("the trigger never occurs, so this pass says nothing"));
    } else if (exercised == VERDICT_UNKNOWN) {
        g_ptr_array_add(decision->notes, g_strdup("whether the trigger ever occurs was not found out"));
    }
}

static void give_up(const struct session *session, struct decision *decision)
{
    const char *reason = budget_reason(session->budget);
    if (reason == NULL)
        reason = budget_reason(session->options->search.budget);
    if (reason == NULL)
        reason = session->graph->failed || session->graph->count < session->limit
                     ? "the process could not be explored"
                     : "too many states";
    decision_give_up(decision, reason);
}

static bool explain_value(struct session *session, const struct formula *formula, bool value,
                          struct decision *decision)
{
    struct explanation explanation;
    explanation_init(&explanation, &session->evaluator, formula, decision);
    explanation_extend(&explanation, formula, value);
    return explanation_finish(&explanation);
}

static void look_at_time(struct session *session, struct decision *decision)
{
    const struct nodes *live = evaluate_live(&session->evaluator, POSSIBLY);
    g_autofree struct nodes *stuck = nodes_invert(nodes_copy(live));
    if (!evaluator_is_sound(&session->evaluator) || nodes_are_none(stuck))
        return;
    decision->time_can_stop = true;
    if (session->options->advise)
        g_ptr_array_add(decision->notes,
                        g_strdup(nodes_has(live, 0)
                                     ? "time can stop, and A and E leave out the runs on which it does"
                                     : "time stops on every run, so every A holds and no E does"));
}

static size_t advice_limit(const struct session *session)
{
    return MIN(session->limit, MAX(ADVICE_NODES, (size_t)session->graph->count * ADVICE_FACTOR));
}

/* A formula that was made here does not outlive the call, so no finding may point to it. */
static void look_for_vacuity(struct session *session, const struct formula *formula,
                             struct decision *decision)
{
    struct formula_pool *pool = formula_pool_new(formula->tock_nanoseconds);
    const struct formula *exercise = formula_exercise(pool, formula);
    enum verdict exercised = exercise == NULL
                                 ? VERDICT_UNKNOWN
                                 : explore_until_sure(&session->evaluator, exercise, advice_limit(session),
                                                      &session->options->search);
    if (exercised == VERDICT_PASS && decision->result.counterexample == NULL) {
        if (!explain_value(session, exercise, true, decision))
            forget_explanation(decision);
        g_array_set_size(decision->findings, 0);
    }
    if (exercise != NULL)
        decision_note_trigger(decision, exercised);
    formula_pool_free(pool);
}

static char *look_for_bound(struct session *session, const struct formula *formula, size_t limit)
{
    if (!delay_has_response(formula) || !explore_all(&session->evaluator, limit, &session->options->search))
        return NULL;
    return delay_advice(&session->evaluator, formula);
}

static void conclude(struct session *session, const struct formula *formula, struct decision *decision)
{
    bool holds = decision->result.verdict == VERDICT_PASS;
    if ((!holds || formula_has_witness(formula)) && !explain_value(session, formula, holds, decision)) {
        give_up(session, decision);
        return;
    }
    look_at_time(session, decision);
    if (holds && decision->time_can_stop && !formula->propositional && !formula_has_modality(formula))
        decision->vacuous = !nodes_has(evaluate_live(&session->evaluator, POSSIBLY), 0);
    if (!session->options->advise || decision->vacuous)
        return;
    char *bound = holds ? NULL : look_for_bound(session, formula, advice_limit(session));
    if (bound != NULL)
        g_ptr_array_add(decision->notes, bound);
    if (holds)
        look_for_vacuity(session, formula, decision);
}

struct decision decide_formula(struct machine *machine, const struct formula *formula,
                               const struct decide_options *options)
{
    struct decision decision = decision_new();
    struct session session;
    session_open(&session, machine, formula, NULL, options);
    decision.result.verdict =
        explore_until_sure(&session.evaluator, formula, session.limit, &options->search);
    decision.result.reached = session.graph->reached;
    if (decision.result.verdict == VERDICT_UNKNOWN)
        give_up(&session, &decision);
    else
        conclude(&session, formula, &decision);
    session_close(&session);
    return decision;
}

struct decision decide_delay(struct machine *machine, const struct formula *from, const struct formula *to,
                             bool greatest, const struct decide_options *options)
{
    struct decision decision = decision_new();
    struct session session;
    session_open(&session, machine, from, to, options);
    if (explore_all(&session.evaluator, session.limit, &options->search) &&
        delay_measure(&session.evaluator, from, to, greatest, &decision)) {
        decision.result.verdict = VERDICT_PASS;
        look_at_time(&session, &decision);
    } else {
        give_up(&session, &decision);
    }
    decision.result.reached = session.graph->reached;
    session_close(&session);
    return decision;
}

char *advise_bound(struct machine *machine, const struct formula *formula,
                   const struct decide_options *options)
{
    struct session session;
    session_open(&session, machine, formula, NULL, options);
    char *advice = look_for_bound(&session, formula, session.limit);
    session_close(&session);
    return advice;
}

/* The run is read as a machine of its own, which may go on in any way after its end. */
static struct decision decide_along(const struct formula *formula, const GArray *run, struct budget *budget)
{
    struct decision decision = decision_new();
    struct lts_builder builder = {.budget = budget};
    for (guint i = 0; i < run->len; i++)
        lts_builder_add(&builder, i, g_array_index(run, struct run_step, i).event, i + 1);
    struct lts *line = lts_builder_finish(&builder, run->len + 1);
    if (line == NULL)
        return decision;
    struct decide_options options = {.search.budget = budget, .timed = true, .timelock_free = true};
    struct machine *machine = lts_as_machine(line);
    struct session session;
    session_open(&session, machine, formula, NULL, &options);
    session.graph->dead_ends_are_open = true;
    decision.result.verdict = explore_until_sure(&session.evaluator, formula, SIZE_MAX, &options.search);
    if (decision.result.verdict == VERDICT_FAIL)
        explain_value(&session, formula, false, &decision);
    session_close(&session);
    machine_free(machine);
    lts_free(line);
    return decision;
}

bool trace_refutes(const struct formula *formula, const GArray *run, struct budget *budget)
{
    struct decision decision = decide_along(formula, run, budget);
    bool refutes = decision.result.verdict == VERDICT_FAIL;
    decision_clear(&decision);
    return refutes;
}

GPtrArray *explain_broken_trace(const struct formula *formula, const GArray *run, struct budget *budget)
{
    struct decision decision = decide_along(formula, run, budget);
    GPtrArray *sentences = g_steal_pointer(&decision.explanation);
    decision_clear(&decision);
    g_autofree char *reason = NULL;
    if (sentences->len == 0 && formula_fragment(formula, &reason) == FRAGMENT_SUFFICIENT)
        g_ptr_array_add(sentences,
                        g_strdup_printf("this breaks the monitor, but perhaps not the formula: %s", reason));
    return sentences;
}
