/* Least and greatest fixpoints. Where the variable stands only under connectives and modalities, each change
 * is passed on to just the nodes that it concerns, in linear time (Cleaveland and Steffen, FMSD 2, 1993); a
 * modality counts its witnesses for each component of internal steps. Anything else is iterated in full. */
#include "cctl2cspt/direct/evaluate.h"

/* One subformula. By monotonicity, its value changes at most once at each node. */
struct part {
    const struct formula *formula;
    struct part *parent, *left, *right;
    struct nodes *holds;
    uint32_t *witnesses; /* of a modality: for each component, its edges that make the <e> form true */
};

struct solver {
    struct evaluator *evaluator;
    const struct graph *graph;
    const struct paths *paths;
    uint32_t variable;
    GPtrArray *parts, *occurrences;
    GArray *changes; /* of struct change: made, but not passed on */
};

struct change {
    struct part *part;
    uint32_t node;
};

static bool mentions(const struct formula *formula, uint32_t variable)
{
    if (formula == NULL || formula->oldest_variable > variable)
        return false;
    return formula->kind == FORMULA_VARIABLE
               ? formula->variable == variable
               : mentions(formula->left, variable) || mentions(formula->right, variable);
}

static bool is_modal_in(const struct formula *formula, uint32_t variable)
{
    if (!mentions(formula, variable) || formula->kind == FORMULA_VARIABLE)
        return true;
    return (formula->kind < FORMULA_IFF || formula->kind == FORMULA_AFTER) &&
           is_modal_in(formula->left, variable) && is_modal_in(formula->right, variable);
}

static void free_part(void *pointer)
{
    struct part *part = pointer;
    g_free(part->holds);
    budget_release(part->witnesses);
    g_free(part);
}

/* Operands come before their operator in `parts`. A modality has no witnesses yet. */
static struct part *add_part(struct solver *solver, const struct formula *formula, enum certainty certainty)
{
    if (formula == NULL)
        return NULL;
    struct part *part = g_new0(struct part, 1);
    part->formula = formula;
    part->holds = evaluate_formula(solver->evaluator, formula, true, certainty);
    if (formula->kind == FORMULA_VARIABLE && formula->variable == solver->variable) {
        g_ptr_array_add(solver->occurrences, part);
    } else if (mentions(formula, solver->variable)) {
        part->left =
            add_part(solver, formula->left, certainty_for(formula->kind != FORMULA_IMPLIES, certainty));
        part->right =
            add_part(solver, formula->right, certainty_for(formula->kind != FORMULA_NOT, certainty));
        part->right->parent = part;
        if (part->left != NULL)
            part->left->parent = part;
    }
    g_ptr_array_add(solver->parts, part);
    return part;
}

static bool is_witness(const struct part *part, uint32_t node)
{
    return nodes_has(part->holds, node) != part->parent->formula->all;
}

static bool count_witnesses(struct solver *solver, struct part *part)
{
    const struct graph *graph = solver->graph;
    const uint32_t *component = solver->paths->component;
    const struct formula *formula = part->formula;
    if ((part->witnesses = budget_allocate(graph->budget, graph->count, sizeof *part->witnesses)) == NULL)
        return false;
    for (uint32_t node = 0; node < graph->count; node++) {
        /* An open node has been given its value for good. */
        part->witnesses[component[node]] +=
            graph_is_open(graph, node) && nodes_has(part->holds, node) != formula->all;
        FOR_LEAVING (edge, graph, node)
            part->witnesses[component[node]] +=
                edge_is_internal(edge->event)
                    ? component[edge->target] != component[node] &&
                          nodes_has(part->holds, edge->target) != formula->all
                    : event_set_has(formula->events, edge->event) &&
                          is_witness(part->right, graph_settle(graph, edge->target));
    }
    return true;
}

static void change(struct solver *solver, struct part *part, uint32_t node)
{
    nodes_put(part->holds, node, !nodes_has(part->holds, node));
    g_array_append_val(solver->changes, ((struct change){part, node}));
}

static void adjust_witnesses(struct solver *solver, struct part *part, uint32_t node, bool gained)
{
    const struct paths *paths = solver->paths;
    uint32_t first = paths->component[node];
    if (gained ? part->witnesses[first]++ != 0 : --part->witnesses[first] != 0)
        return;
    for (uint32_t i = first; i < solver->graph->count && paths->component[paths->order[i]] == first; i++)
        change(solver, part, paths->order[i]);
}

/* The operand of `modality` has changed in the state that `node` is, or that follows it. */
static void pass_over_events(struct solver *solver, struct part *modality, uint32_t node, bool gained)
{
    FOR_ENTERING (edge, solver->graph, node) {
        if (edge->event == EDGE_SETTLE)
            pass_over_events(solver, modality, edge->target, gained);
        else if (!edge_is_internal(edge->event) && event_set_has(modality->formula->events, edge->event))
            adjust_witnesses(solver, modality, edge->target, gained);
    }
}

static bool connective_holds(const struct part *part, uint32_t node)
{
    bool right = nodes_has(part->right->holds, node);
    if (part->formula->kind == FORMULA_NOT)
        return !right;
    bool left = nodes_has(part->left->holds, node);
    return part->formula->kind == FORMULA_AND ? left && right
                                              : left == (part->formula->kind == FORMULA_OR) || right;
}

static void pass_on(struct solver *solver, struct part *part, uint32_t node)
{
    const uint32_t *component = solver->paths->component;
    if (part->witnesses != NULL)
        FOR_ENTERING (edge, solver->graph, node)
            if (edge_is_internal(edge->event) && component[edge->target] != component[node])
                adjust_witnesses(solver, part, edge->target,
                                 nodes_has(part->holds, node) != part->formula->all);
    struct part *parent = part->parent;
    if (parent == NULL)
        return;
    if (parent->witnesses == NULL && connective_holds(parent, node) != nodes_has(parent->holds, node))
        change(solver, parent, node);
    if (parent->witnesses != NULL && !graph_is_event(solver->graph, node))
        pass_over_events(solver, parent, node, is_witness(part, node));
}

/* The variable changes node by node, first come first served, so that ranks follow short paths. */
static void propagate(struct solver *solver, struct part *body, struct nodes *holds, uint32_t *ranks)
{
    uint32_t *queue = solver->paths->spare, count = 0;
    g_autofree struct nodes *changed = nodes_toggle(nodes_copy(holds), body->holds);
    FOR_NODES (node, changed)
        queue[count++] = node;
    for (uint32_t i = 0; i < count && (i % 4096 != 0 || budget_is_open(solver->graph->budget)); i++) {
        nodes_put(holds, queue[i], nodes_has(body->holds, queue[i]));
        if (ranks != NULL)
            ranks[queue[i]] = i + 1;
        for (guint k = 0; k < solver->occurrences->len; k++)
            change(solver, solver->occurrences->pdata[k], queue[i]);
        while (solver->changes->len > 0) {
            struct change last = g_array_index(solver->changes, struct change, solver->changes->len - 1);
            g_array_set_size(solver->changes, solver->changes->len - 1);
            if (last.part == body)
                queue[count++] = last.node;
            pass_on(solver, last.part, last.node);
        }
    }
}

static void solve_modal(struct evaluator *evaluator, const struct formula *fixpoint, enum certainty certainty,
                        struct nodes *holds, uint32_t *ranks)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(free_part), occurrences = g_ptr_array_new();
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
    struct solver solver = {evaluator,   evaluator->graph, &evaluator->paths, fixpoint->variable, parts,
                            occurrences, changes};
    struct part *body = add_part(&solver, fixpoint->right, certainty);
    if (!graph_reverse(evaluator->graph) || !evaluator_is_sound(evaluator))
        return;
    paths_components(&evaluator->paths, NULL, EDGES_INTERNAL);
    for (guint i = 0; i < parts->len; i++) {
        struct part *part = parts->pdata[i];
        if (part->formula->kind == FORMULA_AFTER && part->right != NULL && !count_witnesses(&solver, part))
            return;
    }
    propagate(&solver, body, holds, ranks);
}

static void iterate(struct evaluator *evaluator, const struct formula *fixpoint, enum certainty certainty,
                    struct nodes *holds, uint32_t *ranks)
{
    for (uint32_t round = 1; evaluator_is_sound(evaluator); round++) {
        g_autofree struct nodes *changed =
            nodes_toggle(evaluate_formula(evaluator, fixpoint->right, true, certainty), holds);
        if (nodes_are_none(changed))
            return;
        nodes_toggle(holds, changed);
        if (ranks != NULL)
            FOR_NODES (node, changed)
                ranks[node] = round;
    }
}

struct nodes *evaluate_fixpoint(struct evaluator *evaluator, const struct formula *fixpoint,
                                enum certainty certainty, uint32_t *ranks)
{
    struct nodes *holds = nodes_new(evaluator->graph->count, fixpoint->kind == FORMULA_GREATEST);
    evaluator_set_variable(evaluator, fixpoint->variable, holds);
    (is_modal_in(fixpoint->right, fixpoint->variable) ? solve_modal : iterate)(evaluator, fixpoint, certainty,
                                                                               holds, ranks);
    return holds;
}
