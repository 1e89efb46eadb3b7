/* Least and greatest delays as shortest and longest paths (Campos, Clarke, Marrero, Minea and Hiraishi, RTSS
 * 1994), over the runs that A and E range over. */
#include "cctl2cspt/direct/delay.h"

#include "cctl2cspt/direct/explanation.h"
#include "cctl2cspt/formula/text.h"

struct measure {
    struct evaluator *evaluator;
    struct nodes *arrived, *waiting; /* the live nodes where the awaited formula holds, and does not */
    struct nodes *endless;           /* from where it can be awaited for ever */
    enum cycle_kind kind;
};

/* Leaves the delays in the `distance` of the evaluator's paths. */
static struct measure measure_to(struct evaluator *evaluator, const struct formula *to, bool greatest)
{
    struct paths *paths = &evaluator->paths;
    const struct nodes *live = evaluate_live(evaluator, SURELY);
    struct measure measure = {evaluator, nodes_keep(evaluate_formula(evaluator, to, true, SURELY), live),
                              NULL, NULL, evaluator->graph->timed ? CYCLE_WITH_TOCK : CYCLE_ANY};
    measure.waiting = nodes_toggle(nodes_copy(live), measure.arrived);
    if (greatest) {
        g_autofree struct nodes *cycles = paths_cycles(paths, measure.waiting, measure.kind);
        measure.endless = paths_reaching(paths, measure.waiting, cycles, EDGES_ALL, PATHS_ANY_TIME);
        paths_longest(paths, measure.waiting, measure.arrived);
    } else {
        measure.endless =
            nodes_invert(paths_reaching(paths, measure.waiting, measure.arrived, EDGES_ALL, PATHS_ANY_TIME));
    }
    return measure;
}

static void measure_clear(struct measure *measure)
{
    g_free(measure->arrived);
    g_free(measure->waiting);
    g_free(measure->endless);
}

static uint64_t delay_from(const struct measure *measure, uint32_t node)
{
    return nodes_has(measure->endless, node) ? DELAY_INFINITE : measure->evaluator->paths.distance[node];
}

/* The extreme delay from the nodes in `starts`; with `settled`, from the state after those that are events.
 */
static uint64_t extreme_delay(const struct measure *measure, const struct nodes *starts, bool greatest,
                              bool settled)
{
    uint64_t extreme = greatest ? 0 : DELAY_INFINITE;
    FOR_NODES (node, starts) {
        uint64_t delay = delay_from(measure, settled ? graph_settle(measure->evaluator->graph, node) : node);
        extreme = greatest ? MAX(extreme, delay) : MIN(extreme, delay);
    }
    return extreme;
}

/* The nodes of `holds` that are the initial one, or come right after a node outside it. */
static struct nodes *onsets_of(const struct graph *graph, const struct nodes *holds)
{
    struct nodes *onsets = nodes_new(graph->count, false);
    nodes_put(onsets, 0, true);
    for (uint32_t node = 0; node < graph->count; node++)
        if (!nodes_has(holds, node))
            FOR_LEAVING (edge, graph, node)
                nodes_put(onsets, edge->target, true);
    return nodes_keep(onsets, holds);
}

/* Up to one of `starts`, by an edge from outside `holds`. */
static bool walk_to_onset(struct trail *trail, const struct nodes *holds, const struct nodes *starts)
{
    const struct graph *graph = trail->paths->graph;
    if (nodes_has(starts, 0))
        return true;
    g_autofree struct nodes *before = nodes_new(graph->count, false);
    for (uint32_t node = 0; node < graph->count; node++)
        FOR_LEAVING (edge, graph, node)
            if (!nodes_has(holds, node) && nodes_has(starts, edge->target))
                nodes_put(before, node, true);
    if (!trail_reach(trail, NULL, before, EDGES_ALL, false))
        return false;
    const struct lts_edge *edge = graph->edges + graph->ranges[trail_end(trail)].first;
    while (!nodes_has(starts, edge->target))
        edge++;
    trail_take(trail, *edge);
    return true;
}

static bool walk_delay(struct trail *trail, const struct measure *measure, uint64_t delay, bool greatest)
{
    if (delay == DELAY_INFINITE)
        return trail_loop(trail, measure->waiting, measure->kind, false);
    if (greatest && delay > 0) {
        g_autofree struct nodes *arriving =
            paths_reaching(trail->paths, measure->waiting, measure->arrived, EDGES_ALL, 0);
        if (!trail_wait(trail, measure->waiting, arriving, delay))
            return false;
    }
    return trail_reach(trail, measure->waiting, measure->arrived, EDGES_ALL, true);
}

static void say_holds(struct explanation *explanation, const struct formula *formula)
{
    explanation_find(explanation, formula, true);
    explanation_say(explanation, "%s %s",
                    formula->propositional ? explanation_facts(explanation, formula)
                                           : explanation_formula(explanation, formula),
                    explanation_now(explanation));
}

static bool explain_delay(const struct measure *measure, const struct formula *from, const struct formula *to,
                          const struct nodes *starts, bool greatest, struct decision *decision)
{
    struct explanation explanation;
    explanation_init(&explanation, measure->evaluator, from, decision);
    g_autofree struct nodes *holds = evaluate_formula(measure->evaluator, from, true, SURELY);
    bool shown = walk_to_onset(&explanation.trail, holds, starts);
    if (shown) {
        say_holds(&explanation, from);
        trail_settle(&explanation.trail);
        shown = walk_delay(&explanation.trail, measure, decision->delay, greatest);
    }
    if (!shown)
        explanation_break_off(&explanation);
    else if (decision->delay == DELAY_INFINITE)
        explanation_say(&explanation, "%s never follows: %s", explanation_formula(&explanation, to),
                        explanation_ending(&explanation));
    else
        say_holds(&explanation, to);
    return explanation_finish(&explanation);
}

bool delay_measure(struct evaluator *evaluator, const struct formula *from, const struct formula *to,
                   bool greatest, struct decision *decision)
{
    g_autofree struct nodes *holds = evaluate_formula(evaluator, from, true, SURELY);
    g_autofree struct nodes *starts =
        nodes_keep(onsets_of(evaluator->graph, holds), evaluate_live(evaluator, SURELY));
    struct measure measure = measure_to(evaluator, to, greatest);
    bool measured = evaluator_is_sound(evaluator);
    if (measured) {
        decision->delay = extreme_delay(&measure, starts, greatest, true);
        decision->vacuous = nodes_are_none(starts);
        FOR_NODES (node, starts)
            nodes_put(starts, node,
                      delay_from(&measure, graph_settle(evaluator->graph, node)) == decision->delay);
    }
    if (decision->vacuous) {
        g_autofree char *text = formula_excerpt(from);
        g_ptr_array_add(decision->notes,
                        g_strdup_printf("%s never occurs, so there is no delay to measure", text));
    } else if (measured) {
        measured = explain_delay(&measure, from, to, starts, greatest, decision);
    }
    measure_clear(&measure);
    return measured;
}

/* `AG (trigger -> AF[a,b] f)`, `AG AF[a,b] f`, or `AF[a,b] f` at the start. */
struct response {
    const struct formula *trigger; /* NULL for everywhere */
    const struct formula *deadline;
    bool only_at_start;
};

static bool read_response(const struct formula *formula, struct response *response)
{
    *response = (struct response){.only_at_start = true};
    if (formula->kind == FORMULA_ALWAYS && formula->all && formula->low == 0 &&
        formula->high == FORMULA_UNBOUNDED) {
        response->only_at_start = false;
        formula = formula->right;
        if (formula->kind == FORMULA_IMPLIES) {
            response->trigger = formula->left;
            formula = formula->right;
        }
    }
    response->deadline = formula;
    return formula->kind == FORMULA_EVENTUALLY && formula->all && formula->high != FORMULA_UNBOUNDED;
}

/* `AG (f & g)` has the conjuncts of f and g, each under the same AG. */
static void collect_responses(const struct formula *formula, GArray *responses)
{
    struct response response;
    if (formula->kind == FORMULA_AND) {
        collect_responses(formula->left, responses);
        collect_responses(formula->right, responses);
    } else if (formula->kind == FORMULA_ALWAYS && formula->right->kind == FORMULA_AND) {
        struct formula half = *formula;
        half.right = formula->right->left;
        collect_responses(&half, responses);
        half.right = formula->right->right;
        collect_responses(&half, responses);
    } else if (read_response(formula, &response)) {
        g_array_append_val(responses, response);
    }
}

bool delay_has_response(const struct formula *formula)
{
    g_autoptr(GArray) responses = g_array_new(false, false, sizeof(struct response));
    collect_responses(formula, responses);
    return responses->len > 0;
}

static uint64_t response_time(struct evaluator *evaluator, const struct response *response,
                              const struct nodes *starts, bool greatest)
{
    struct measure measure = measure_to(evaluator, response->deadline->right, greatest);
    uint64_t time = evaluator_is_sound(evaluator) ? extreme_delay(&measure, starts, greatest, false) : 0;
    measure_clear(&measure);
    return time;
}

static char *advice_for(const struct response *response, uint64_t least, uint64_t greatest)
{
    const struct formula *deadline = response->deadline;
    g_autofree char *awaited = formula_excerpt(deadline->right);
    g_autofree char *trigger = response->trigger != NULL
                                   ? formula_excerpt(response->trigger)
                                   : g_strdup(response->only_at_start ? "the start" : "any position");
    if (greatest == DELAY_INFINITE)
        return g_strdup_printf("no bound would hold: after %s, %s may never follow", trigger, awaited);
    g_autofree char *low = formula_bound_text(deadline, MIN(least, deadline->low));
    g_autofree char *high = formula_bound_text(deadline, MAX(greatest, deadline->high));
    g_autofree char *soonest = formula_time_text(deadline, least),
                    *latest = formula_time_text(deadline, greatest);
    if (least == greatest)
        return g_strdup_printf("the bound [%s,%s] would hold: from %s to %s it takes exactly %s", low, high,
                               trigger, awaited, latest);
    return g_strdup_printf("the bound [%s,%s] would hold: from %s to %s it takes between %s and %s", low,
                           high, trigger, awaited, soonest, latest);
}

char *delay_advice(struct evaluator *evaluator, const struct formula *formula)
{
    g_autoptr(GArray) responses = g_array_new(false, false, sizeof(struct response));
    collect_responses(formula, responses);
    for (guint i = 0; i < responses->len; i++) {
        const struct response *response = &g_array_index(responses, struct response, i);
        g_autofree struct nodes *starts = response->trigger != NULL
                                              ? evaluate_formula(evaluator, response->trigger, true, SURELY)
                                              : nodes_new(evaluator->graph->count, !response->only_at_start);
        if (response->only_at_start)
            nodes_put(starts, 0, true);
        nodes_keep(starts, evaluate_live(evaluator, SURELY));
        g_autofree struct nodes *late =
            nodes_keep(evaluate_formula(evaluator, response->deadline, false, SURELY), starts);
        if (nodes_are_none(late))
            continue;
        uint64_t least = response_time(evaluator, response, starts, false),
                 greatest = response_time(evaluator, response, starts, true);
        return evaluator_is_sound(evaluator) ? advice_for(response, least, greatest) : NULL;
    }
    return NULL;
}
