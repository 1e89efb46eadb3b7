#include "cctl2cspt/direct/evaluate.h"

enum { MAXIMUM_LEADS = 4 };

void evaluator_init(struct evaluator *evaluator, struct graph *graph, bool timelock_free)
{
    *evaluator = (struct evaluator){
        .graph = graph,
        .paths.graph = graph,
        .every_run_counts = timelock_free || !graph->timed,
        .known = {g_hash_table_new_full(NULL, NULL, NULL, g_free),
                  g_hash_table_new_full(NULL, NULL, NULL, g_free)},
        .variables = g_ptr_array_new(),
        .leads = g_array_new(false, false, sizeof(struct lead)),
    };
}

static void forget(struct evaluator *evaluator)
{
    g_clear_pointer(&evaluator->open, g_free);
    for (enum certainty certainty = SURELY; certainty <= POSSIBLY; certainty++) {
        g_clear_pointer(&evaluator->live[certainty], g_free);
        g_hash_table_remove_all(evaluator->known[certainty]);
    }
    budget_refund(evaluator->graph->budget, evaluator->known_bytes);
    evaluator->known_bytes = 0;
    g_array_set_size(evaluator->leads, 0);
}

void evaluator_clear(struct evaluator *evaluator)
{
    forget(evaluator);
    paths_clear(&evaluator->paths);
    g_hash_table_unref(evaluator->known[SURELY]);
    g_hash_table_unref(evaluator->known[POSSIBLY]);
    g_ptr_array_unref(evaluator->variables);
    g_array_unref(evaluator->leads);
}

bool evaluator_restart(struct evaluator *evaluator)
{
    forget(evaluator);
    if (evaluator->graph->failed || !paths_prepare(&evaluator->paths))
        return false;
    evaluator->open = graph_open_nodes(evaluator->graph);
    return true;
}

bool evaluator_is_sound(const struct evaluator *evaluator)
{
    return !evaluator->graph->failed && budget_is_open(evaluator->graph->budget);
}

void evaluator_set_variable(struct evaluator *evaluator, uint32_t variable, const struct nodes *holds)
{
    g_ptr_array_set_size(evaluator->variables, MAX(evaluator->variables->len, variable + 1));
    evaluator->variables->pdata[variable] = (void *)holds;
}

/* With nothing open the two answers are the same, and are worked out once. */
static enum certainty needed(const struct evaluator *evaluator, enum certainty certainty)
{
    return evaluator->graph->open_count == 0 ? SURELY : certainty;
}

const struct nodes *evaluate_live(struct evaluator *evaluator, enum certainty certainty)
{
    struct nodes **live = &evaluator->live[needed(evaluator, certainty)];
    if (*live != NULL)
        return *live;
    if (evaluator->every_run_counts)
        return *live = nodes_new(evaluator->graph->count, true);
    g_autofree struct nodes *none = nodes_new(evaluator->graph->count, false);
    return *live = paths_lasting(&evaluator->paths, NULL,
                                 needed(evaluator, certainty) == SURELY ? none : evaluator->open,
                                 CYCLE_WITH_TOCK);
}

static void add_lead(struct evaluator *evaluator, struct lead lead)
{
    if (lead.node != NO_NODE && evaluator->leads->len < MAXIMUM_LEADS)
        g_array_append_val(evaluator->leads, lead);
}

static struct nodes *keep_live(struct evaluator *evaluator, struct nodes *nodes, enum certainty certainty)
{
    if (evaluator->every_run_counts || nodes_are_none(nodes))
        return nodes;
    if (certainty == SURELY && evaluator->graph->open_count > 0) {
        g_autofree struct nodes *undecided = nodes_copy(evaluate_live(evaluator, SURELY));
        nodes_keep(nodes_toggle(undecided, evaluate_live(evaluator, POSSIBLY)), nodes);
        add_lead(evaluator, (struct lead){.node = nodes_next(undecided, 0)});
    }
    return nodes_keep(nodes, evaluate_live(evaluator, certainty));
}

/* The operands of a temporal operator, each with the one sign that it has there. */
struct operands {
    struct nodes *left, *right;
};

static struct nodes *nodes_of_condition(const struct graph *graph, struct condition condition,
                                        struct operands operands)
{
    struct nodes *nodes = nodes_new(graph->count, !condition.never);
    if (condition.left != 0)
        nodes_keep(nodes, operands.left);
    return condition.right != 0 ? nodes_keep(nodes, operands.right) : nodes;
}

void stage_sets_clear(struct stage_sets *sets)
{
    g_free(sets->hold);
    g_free(sets->goal);
    g_free(sets->then);
}

bool stage_cycle_kind(const struct graph *graph, const struct stage *stage, enum cycle_kind *kind)
{
    bool unbounded = stage->length == FORMULA_UNBOUNDED;
    *kind = graph->timed ? CYCLE_WITH_TOCK : unbounded ? CYCLE_ANY : CYCLE_INSTANT;
    return stage->forever && (unbounded || !graph->timed);
}

/* An open node where the stage is still under way may lie on a cycle that settles it. */
static void add_lead_to_cycle(struct evaluator *evaluator, const struct formula *formula,
                              struct condition hold, uint32_t node)
{
    const struct formula *held = hold.left != 0 ? formula->left : hold.right != 0 ? formula->right : NULL;
    add_lead(evaluator, (struct lead){node, held != NULL && held->propositional ? held : NULL,
                                      hold.left + hold.right > 0});
}

/* Frees the sets. */
static struct nodes *evaluate_stage(struct evaluator *evaluator, const struct formula *formula,
                                    const struct stage *stage, struct stage_sets sets,
                                    enum certainty certainty)
{
    struct paths *paths = &evaluator->paths;
    bool unbounded = stage->length == FORMULA_UNBOUNDED;
    uint64_t tocks = unbounded ? PATHS_ANY_TIME : stage->length - 1;
    g_autofree struct nodes *open = nodes_keep(nodes_copy(evaluator->open), sets.hold);
    if (certainty == POSSIBLY)
        nodes_join(sets.goal, open);
    enum cycle_kind kind = CYCLE_ANY;
    bool may_stay = stage_cycle_kind(evaluator->graph, stage, &kind);
    if (may_stay && !unbounded) {
        g_autofree struct nodes *cycles = paths_cycles(paths, sets.hold, kind);
        nodes_join(sets.goal, cycles);
    }
    struct nodes *holds = may_stay && unbounded
                              ? paths_lasting(paths, sets.hold, sets.goal, kind)
                              : paths_reaching(paths, sets.hold, sets.goal, EDGES_ALL, tocks);
    if (may_stay && certainty == SURELY)
        add_lead_to_cycle(evaluator, formula, stage->hold, nodes_next(open, 0));
    if (!unbounded) {
        g_autofree struct nodes *waiting = paths_waiting(paths, sets.hold, sets.then, stage->length);
        nodes_join(holds, waiting);
    }
    stage_sets_clear(&sets);
    return holds;
}

struct stage_sets evaluate_stage_sets(struct evaluator *evaluator, const struct formula *formula,
                                      size_t index, enum certainty certainty)
{
    const struct graph *graph = evaluator->graph;
    struct stage stages[2];
    size_t at = formula_stages(formula, formula->all, stages) - 1;
    g_autofree struct nodes *right = evaluate_formula(evaluator, formula->right, !formula->all, certainty);
    g_autofree struct nodes *left =
        formula->left == NULL
            ? NULL
            : evaluate_formula(evaluator, formula->left,
                               formula->all == (formula->kind == FORMULA_CONDITIONAL), certainty);
    struct operands operands = {left, right};
    struct nodes *then = stages[at].length == FORMULA_UNBOUNDED
                             ? nodes_new(graph->count, false)
                             : nodes_of_condition(graph, stages[at].then, operands);
    for (;; at--) {
        struct stage_sets sets = {
            nodes_of_condition(graph, stages[at].hold, operands),
            keep_live(evaluator, nodes_of_condition(graph, stages[at].goal, operands), certainty),
            keep_live(evaluator, then, certainty)};
        if (at == index)
            return sets;
        then = evaluate_stage(evaluator, formula, &stages[at], sets, certainty);
    }
}

/* A is the negation of E with the negated path formula. */
static struct nodes *evaluate_temporal(struct evaluator *evaluator, const struct formula *formula,
                                       enum certainty certainty)
{
    struct stage stages[2];
    if (formula_stages(formula, formula->all, stages) == 0) {
        struct nodes *some = evaluate_formula(evaluator, formula->right, !formula->all,
                                              certainty_for(!formula->all, certainty));
        keep_live(evaluator, some, certainty_for(!formula->all, certainty));
        return formula->all ? nodes_invert(some) : some;
    }
    certainty = certainty_for(!formula->all, certainty);
    struct nodes *some = evaluate_stage(evaluator, formula, &stages[0],
                                        evaluate_stage_sets(evaluator, formula, 0, certainty), certainty);
    return formula->all ? nodes_invert(some) : some;
}

struct nodes *evaluate_event_sources(const struct graph *graph, const struct event_set *events,
                                     const struct nodes *after)
{
    struct nodes *sources = nodes_new(graph->count, false);
    for (uint32_t node = 0; node < graph->count; node++)
        FOR_LEAVING (edge, graph, node)
            if (!edge_is_internal(edge->event) && event_set_has(events, edge->event) &&
                nodes_has(after, graph_settle(graph, edge->target)))
                nodes_put(sources, node, true);
    return sources;
}

static struct nodes *evaluate_modality(struct evaluator *evaluator, const struct formula *formula,
                                       enum certainty certainty)
{
    certainty = certainty_for(!formula->all, certainty);
    g_autofree struct nodes *after = evaluate_formula(evaluator, formula->right, !formula->all, certainty);
    g_autofree struct nodes *sources = evaluate_event_sources(evaluator->graph, formula->events, after);
    if (certainty == POSSIBLY)
        nodes_join(sources, evaluator->open);
    struct nodes *some = paths_reaching(&evaluator->paths, NULL, sources, EDGES_INTERNAL, 0);
    return formula->all ? nodes_invert(some) : some;
}

static struct nodes *evaluate_both(struct evaluator *evaluator, const struct formula *formula,
                                   bool left_value, bool right_value, enum certainty certainty)
{
    struct nodes *left = evaluate_formula(evaluator, formula->left, left_value, certainty);
    if (nodes_are_none(left))
        return left;
    g_autofree struct nodes *right = evaluate_formula(evaluator, formula->right, right_value, certainty);
    return nodes_keep(left, right);
}

static struct nodes *evaluate_true(struct evaluator *evaluator, const struct formula *formula,
                                   enum certainty certainty)
{
    switch (formula->kind) {
    case FORMULA_TRUE:
    case FORMULA_FALSE:
        return nodes_new(evaluator->graph->count, formula->kind == FORMULA_TRUE);
    case FORMULA_EVENTS:
    case FORMULA_FLUENT:
        return graph_nodes_of_atom(evaluator->graph, formula);
    case FORMULA_NOT:
        return evaluate_formula(evaluator, formula->right, false, certainty);
    case FORMULA_AND:
        return evaluate_both(evaluator, formula, true, true, certainty);
    case FORMULA_OR:
    case FORMULA_IMPLIES:
        return nodes_invert(evaluate_both(evaluator, formula, formula->kind == FORMULA_IMPLIES, false,
                                          certainty_for(false, certainty)));
    case FORMULA_IFF: {
        g_autofree struct nodes *neither = evaluate_both(evaluator, formula, false, false, certainty);
        return nodes_join(evaluate_both(evaluator, formula, true, true, certainty), neither);
    }
    case FORMULA_AFTER:
        return evaluate_modality(evaluator, formula, certainty);
    case FORMULA_LEAST:
    case FORMULA_GREATEST:
        return evaluate_fixpoint(evaluator, formula, certainty, NULL);
    case FORMULA_VARIABLE:
        return nodes_copy(evaluator->variables->pdata[formula->variable]);
    default:
        return evaluate_temporal(evaluator, formula, certainty);
    }
}

struct nodes *evaluate_formula(struct evaluator *evaluator, const struct formula *formula, bool value,
                               enum certainty certainty)
{
    struct graph *graph = evaluator->graph;
    if (!evaluator_is_sound(evaluator))
        return nodes_new(graph->count, false);
    certainty = needed(evaluator, certainty_for(value, certainty));
    bool worth_keeping = formula->kind >= FORMULA_IFF && formula->oldest_variable == FORMULA_CLOSED;
    const struct nodes *known =
        worth_keeping ? g_hash_table_lookup(evaluator->known[certainty], formula) : NULL;
    struct nodes *holds = known != NULL ? nodes_copy(known) : evaluate_true(evaluator, formula, certainty);
    if (known == NULL && worth_keeping && budget_charge(graph->budget, graph->count / 8)) {
        evaluator->known_bytes += graph->count / 8;
        g_hash_table_insert(evaluator->known[certainty], (void *)formula, nodes_copy(holds));
    }
    return value ? holds : nodes_invert(holds);
}
