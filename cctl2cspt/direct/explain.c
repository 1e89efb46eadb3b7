/* Why a formula has its value: one run, which follows the formula inwards for as long as a single run can
 * show anything, that is, through a true E or a false A. Where two operands would need different runs, it
 * follows one, and only states the other. */
#include "cctl2cspt/direct/explanation.h"

/* A formula and the value to be explained; `formula` is NULL when there is nothing more. */
struct point {
    const struct formula *formula;
    bool value;
};

/* A fixpoint that is being unfolded. */
struct unfolding {
    const struct formula *fixpoint;
    struct nodes *holds;
    uint32_t *ranks;     /* if its value needs a finite reason */
    GHashTable *visited; /* otherwise: from a node to the length of the trail there */
};

struct explainer {
    struct explanation *explanation;
    struct evaluator *evaluator;
    struct trail *trail;
    const struct formula *broken;    /* the AG or R whose operand is being explained, or NULL */
    GPtrArray *unfoldings;           /* by variable */
    uint64_t unfolded;               /* nodes evaluated for them */
    const struct formula *mentioned; /* last, and how long the trail was then */
    size_t mentioned_at;
};

#define MOST_UNFOLDED 100000000
static const struct point finished = {NULL, false};

static bool surely(struct explainer *explainer, struct point point, uint32_t node)
{
    if (point.formula->propositional)
        return graph_holds(explainer->evaluator->graph, node, point.formula) == point.value;
    g_autofree struct nodes *nodes =
        evaluate_formula(explainer->evaluator, point.formula, point.value, SURELY);
    return nodes_has(nodes, node);
}

static bool surely_here(struct explainer *explainer, struct point point)
{
    return surely(explainer, point, trail_end(explainer->trail));
}

/* What has a free variable may come up on every turn of a fixpoint, and goes without words. */
static bool is_closed(const struct formula *formula)
{
    return formula->oldest_variable == FORMULA_CLOSED;
}

static bool has_run(struct point point)
{
    return !is_closed(point.formula) ||
           !(point.value ? point.formula->universal : point.formula->existential);
}

static void state_point(struct explainer *explainer, struct point point)
{
    struct explanation *explanation = explainer->explanation;
    const struct formula *formula = point.formula;
    bool unreachable = formula->kind == FORMULA_EVENTUALLY && !formula->all && !point.value;
    const char *bound = formula->low > 0 || formula->high != FORMULA_UNBOUNDED ? " within the bound" : "";
    if (formula->propositional)
        explanation_say(explanation, "%s %s", explanation_facts(explanation, formula),
                        explanation_now(explanation));
    else if (unreachable && explainer->trail->edges->len == 0)
        explanation_say(explanation, "no run reaches %s%s", explanation_formula(explanation, formula->right),
                        bound);
    else if (unreachable)
        explanation_say(explanation, "from where the run stands %s, nothing leads to %s%s",
                        explanation_now(explanation), explanation_formula(explanation, formula->right),
                        bound);
    else
        explanation_say(explanation, "%s %s %s", explanation_formula(explanation, formula),
                        point.value ? "holds" : "does not hold", explanation_now(explanation));
}

/* States something beside the main line, unless it has just been said, or is inside a fixpoint and would be
 * said on every turn. */
static void mention(struct explainer *explainer, struct point point)
{
    while (point.formula->kind == FORMULA_NOT && point.formula->propositional)
        point = (struct point){point.formula->right, !point.value};
    explanation_find(explainer->explanation, point.formula, point.value);
    bool repeated =
        explainer->mentioned == point.formula && explainer->mentioned_at == explainer->trail->edges->len;
    if (explainer->unfolded > 0 || point.formula->kind <= FORMULA_FALSE || repeated)
        return;
    explainer->mentioned = point.formula;
    explainer->mentioned_at = explainer->trail->edges->len;
    state_point(explainer, point);
    if (has_run(point))
        g_string_append(explainer->explanation->sentence, " (by a run that is not shown)");
}

static struct point follow_both(struct explainer *explainer, struct point first, struct point second)
{
    bool swap = !has_run(second) &&
                (has_run(first) || (second.formula->propositional && !first.formula->propositional));
    mention(explainer, swap ? second : first);
    return swap ? first : second;
}

static struct point follow_either(struct explainer *explainer, struct point first, struct point second)
{
    if (second.formula->propositional && !first.formula->propositional)
        return follow_either(explainer, second, first);
    if (surely_here(explainer, first)) {
        bool second_says_more = !first.formula->propositional && !has_run(first) && has_run(second);
        return second_says_more && surely_here(explainer, second) ? second : first;
    }
    if (first.formula->propositional)
        mention(explainer, (struct point){first.formula, !first.value});
    return second;
}

static struct point follow_connective(struct explainer *explainer, struct point point)
{
    const struct formula *formula = point.formula;
    struct point left = {formula->left, point.value != (formula->kind == FORMULA_IMPLIES)},
                 right = {formula->right, point.value};
    if (formula->kind == FORMULA_IFF) {
        left.value = surely_here(explainer, (struct point){formula->left, true});
        right.value = left.value == point.value;
    }
    bool needs_both = formula->kind == FORMULA_IFF || (formula->kind == FORMULA_AND) == point.value;
    return (needs_both ? follow_both : follow_either)(explainer, left, right);
}

static struct point break_off(struct explainer *explainer, struct point point)
{
    state_point(explainer, point);
    explanation_break_off(explainer->explanation);
    return finished;
}

static struct point follow_modality(struct explainer *explainer, struct point point)
{
    const struct graph *graph = explainer->evaluator->graph;
    const struct formula *formula = point.formula;
    g_autofree struct nodes *after =
        evaluate_formula(explainer->evaluator, formula->right, point.value, SURELY);
    g_autofree struct nodes *sources = evaluate_event_sources(graph, formula->events, after);
    if (!trail_reach(explainer->trail, NULL, sources, EDGES_INTERNAL, false))
        return break_off(explainer, point);
    FOR_LEAVING (edge, graph, trail_end(explainer->trail))
        if (event_set_has(formula->events, edge->event) &&
            nodes_has(after, graph_settle(graph, edge->target))) {
            trail_take(explainer->trail, *edge);
            break;
        }
    trail_settle(explainer->trail);
    if (is_closed(formula))
        explanation_say(explainer->explanation, "%s %s", formula->name,
                        explanation_now(explainer->explanation));
    return (struct point){formula->right, point.value};
}

/* Where the run stood when a temporal operator began. */
struct beginning {
    uint64_t time;
    const char *when;
    size_t edges; /* at its last stage */
};

static const char *not_come(const struct formula *awaited)
{
    return awaited->kind == FORMULA_EVENTS ? "had not come" : "had not held";
}

/* In a nested until, the condition of the right operand may have held without the rest. */
static void mention_missed_chance(struct explainer *explainer, const struct formula *awaited,
                                  size_t first_edge)
{
    if (!is_closed(awaited) || awaited->kind != FORMULA_AND || awaited->propositional ||
        !awaited->left->propositional)
        return;
    for (size_t edges = first_edge; edges < explainer->trail->edges->len; edges++)
        if (graph_holds(explainer->evaluator->graph, trail_node(explainer->trail, edges), awaited->left)) {
            explanation_say(explainer->explanation,
                            "%s held on the way, but never at a position where %s held too",
                            explanation_formula(explainer->explanation, awaited->left),
                            explanation_formula(explainer->explanation, awaited->right));
            return;
        }
}

static struct point end_at_goal(struct explainer *explainer, const struct formula *formula,
                                struct condition goal, struct beginning beginning)
{
    struct explanation *explanation = explainer->explanation;
    struct point left = {formula->left, goal.left > 0}, right = {formula->right, goal.right > 0};
    if (formula->all && goal.left == 0)
        explainer->broken = formula;
    if (formula->all && goal.left != 0 && is_closed(formula)) {
        if (formula->kind == FORMULA_SUCCESSOR)
            explanation_say(explanation, "%s had to hold until %s",
                            explanation_formula(explanation, formula->left),
                            explanation_time(explanation, beginning.time + formula->high));
        else if (goal.right == 0)
            explanation_say(explanation, "%s had to hold until %s at least",
                            explanation_formula(explanation, formula->left),
                            explanation_time(explanation, beginning.time + formula->low));
        else
            explanation_say(explanation, "%s had to hold until %s",
                            explanation_formula(explanation, formula->left),
                            explanation_formula(explanation, formula->right));
    }
    if (goal.left == 0 || goal.right == 0)
        return goal.left != 0 ? left : right;
    if (!formula->all)
        return follow_both(explainer, left, right);
    /* The run goes on into the right operand only if that has begun here. */
    const struct formula *guard = right.formula->kind == FORMULA_AND ? right.formula->left : right.formula;
    if (!right.formula->propositional &&
        (!guard->propositional || surely_here(explainer, (struct point){guard, true})))
        return follow_both(explainer, left, right);
    mention_missed_chance(explainer, right.formula, beginning.edges);
    explanation_find(explanation, right.formula, right.value);
    return left;
}

static struct point end_at_bound(struct explainer *explainer, const struct formula *formula,
                                 struct condition then, struct beginning beginning)
{
    struct explanation *explanation = explainer->explanation;
    const char *right = explanation_formula(explanation, formula->right),
               *last = explanation_time(explanation, beginning.time + formula->high);
    if (then.right != 0) {
        if (formula->all && is_closed(formula))
            explanation_say(explanation, "%s was due as the time reached %s", right, last);
        return (struct point){formula->right, then.right > 0};
    }
    if (!formula->all)
        explanation_say(explanation, "on this run nothing breaks %s, whose bound ends at %s",
                        explanation_formula(explanation, formula), last);
    else if (formula->low == 0)
        explanation_say(explanation, "%s was due by %s and %s", right, last, not_come(formula->right));
    else if (formula->low == formula->high)
        explanation_say(explanation, "%s was due at exactly %s and %s then", right, last,
                        not_come(formula->right));
    else
        explanation_say(explanation, "%s was due between %s and %s and %s in that time", right,
                        explanation_time(explanation, beginning.time + formula->low), last,
                        not_come(formula->right));
    if (formula->all)
        mention_missed_chance(explainer, formula->right, beginning.edges);
    return finished;
}

static struct point end_in_loop(struct explainer *explainer, const struct formula *formula,
                                const struct stage *stage, struct beginning beginning)
{
    struct explanation *explanation = explainer->explanation;
    if (!formula->all)
        explanation_say(explanation, "nothing ever breaks %s: %s", explanation_formula(explanation, formula),
                        explanation_ending(explanation));
    else if (stage->hold.right == 0)
        explanation_say(explanation, "the time that %s speaks of never comes: %s",
                        explanation_formula(explanation, formula), explanation_ending(explanation));
    else
        explanation_say(explanation, "%s is awaited %s and never %s: %s",
                        explanation_formula(explanation, formula->right), beginning.when,
                        formula->right->kind == FORMULA_EVENTS ? "comes" : "holds",
                        explanation_ending(explanation));
    if (formula->all && stage->hold.right != 0)
        mention_missed_chance(explainer, formula->right, beginning.edges);
    return finished;
}

enum outcome { OUTCOME_GOAL, OUTCOME_BOUND, OUTCOME_LOOP, OUTCOME_CUT };

static bool can_reach(struct explainer *explainer, const struct nodes *through, const struct nodes *targets,
                      const struct stage *stage)
{
    g_autofree struct nodes *reaching =
        paths_reaching(&explainer->evaluator->paths, through, targets, EDGES_ALL,
                       stage->length == FORMULA_UNBOUNDED ? PATHS_ANY_TIME : stage->length - 1);
    return nodes_has(reaching, trail_end(explainer->trail));
}

static enum outcome walk_stage(struct explainer *explainer, const struct stage *stage, struct stage_sets sets)
{
    struct trail *trail = explainer->trail;
    bool bounded = stage->length != FORMULA_UNBOUNDED;
    if (!evaluator_is_sound(explainer->evaluator))
        return OUTCOME_CUT;
    if (can_reach(explainer, sets.hold, sets.goal, stage))
        return trail_reach(trail, sets.hold, sets.goal, EDGES_ALL, bounded) ? OUTCOME_GOAL : OUTCOME_CUT;
    enum cycle_kind kind = CYCLE_ANY;
    if (stage_cycle_kind(explainer->evaluator->graph, stage, &kind)) {
        g_autofree struct nodes *cycles = paths_cycles(trail->paths, sets.hold, kind);
        if (can_reach(explainer, sets.hold, cycles, stage))
            return trail_loop(trail, sets.hold, kind, bounded) ? OUTCOME_LOOP : OUTCOME_CUT;
    }
    return trail_wait(trail, sets.hold, sets.then, stage->length) ? OUTCOME_BOUND : OUTCOME_CUT;
}

static struct point follow_temporal(struct explainer *explainer, struct point point)
{
    const struct formula *formula = point.formula;
    struct stage stages[2];
    size_t count = formula_stages(formula, formula->all, stages);
    struct beginning beginning = {.time = explainer->trail->time,
                                  .when = explanation_now(explainer->explanation)};
    explainer->broken = NULL;
    for (size_t i = 0; i < count; i++) {
        beginning.edges = explainer->trail->edges->len;
        struct stage_sets sets = evaluate_stage_sets(explainer->evaluator, formula, i, SURELY);
        enum outcome outcome = walk_stage(explainer, &stages[i], sets);
        stage_sets_clear(&sets);
        if (outcome == OUTCOME_GOAL)
            return end_at_goal(explainer, formula, stages[i].goal, beginning);
        if (outcome == OUTCOME_LOOP)
            return end_in_loop(explainer, formula, &stages[i], beginning);
        if (outcome == OUTCOME_CUT) {
            explanation_say(explainer->explanation, "%s %s from %s on",
                            explanation_formula(explainer->explanation, formula),
                            point.value ? "holds" : "fails",
                            explanation_time(explainer->explanation, beginning.time));
            explanation_break_off(explainer->explanation);
            return finished;
        }
    }
    return count == 0 ? (struct point){formula->right, point.value}
                      : end_at_bound(explainer, formula, stages[count - 1].then, beginning);
}

static void free_unfolding(void *pointer)
{
    struct unfolding *unfolding = pointer;
    if (unfolding == NULL)
        return;
    g_free(unfolding->holds);
    budget_release(unfolding->ranks);
    g_hash_table_unref(unfolding->visited);
    g_free(unfolding);
}

/* A true `min` or a false `max` must get somewhere, so its variable is cut down to the nodes that changed
 * earlier than this one. The others may go round for ever. */
static struct point unfold(struct explainer *explainer, struct unfolding *unfolding, bool value)
{
    struct trail *trail = explainer->trail;
    uint32_t here = trail_end(trail), count = explainer->evaluator->graph->count;
    void *earlier = NULL;
    if ((explainer->unfolded += count + 1000) > MOST_UNFOLDED || !evaluator_is_sound(explainer->evaluator))
        return break_off(explainer, (struct point){unfolding->fixpoint, value});
    if (unfolding->ranks != NULL) {
        for (uint32_t node = 0; node < count; node++)
            nodes_put(unfolding->holds, node,
                      (unfolding->ranks[node] != 0 && unfolding->ranks[node] < unfolding->ranks[here]) ==
                          value);
    } else if (g_hash_table_lookup_extended(unfolding->visited, GUINT_TO_POINTER(here), NULL, &earlier)) {
        trail->loop_start = GPOINTER_TO_SIZE(earlier);
        explanation_say(explainer->explanation, "%s %s unfolded for ever", unfolding->fixpoint->name,
                        value ? "can be" : "has to be");
        return finished;
    }
    g_hash_table_insert(unfolding->visited, GUINT_TO_POINTER(here), GSIZE_TO_POINTER(trail->edges->len));
    evaluator_set_variable(explainer->evaluator, unfolding->fixpoint->variable, unfolding->holds);
    return (struct point){unfolding->fixpoint->right, value};
}

static struct point follow_fixpoint(struct explainer *explainer, struct point point)
{
    const struct graph *graph = explainer->evaluator->graph;
    const struct formula *fixpoint = point.formula;
    if (is_closed(fixpoint))
        state_point(explainer, point);
    struct unfolding *unfolding = g_new(struct unfolding, 1);
    *unfolding = (struct unfolding){.fixpoint = fixpoint, .visited = g_hash_table_new(NULL, NULL)};
    g_ptr_array_set_size(explainer->unfoldings, fixpoint->variable);
    g_ptr_array_add(explainer->unfoldings, unfolding);
    if ((fixpoint->kind == FORMULA_LEAST) == point.value)
        unfolding->ranks = budget_allocate(graph->budget, graph->count, sizeof *unfolding->ranks);
    unfolding->holds = evaluate_fixpoint(explainer->evaluator, fixpoint, certainty_for(point.value, SURELY),
                                         unfolding->ranks);
    return unfold(explainer, unfolding, point.value);
}

static struct point follow(struct explainer *explainer, struct point point)
{
    const struct formula *formula = point.formula;
    if (formula->kind == FORMULA_NOT && !formula->propositional)
        return (struct point){formula->right, !point.value};
    if (formula->kind == FORMULA_VARIABLE)
        return unfold(explainer, explainer->unfoldings->pdata[formula->variable], point.value);
    if (formula->kind >= FORMULA_LEAST && has_run(point))
        return follow_fixpoint(explainer, point);
    if (formula->kind <= FORMULA_IFF && !formula->propositional)
        return follow_connective(explainer, point);
    if (formula->kind >= FORMULA_EVENTUALLY && formula->kind <= FORMULA_AFTER && formula->all != point.value)
        return (formula->kind == FORMULA_AFTER ? follow_modality : follow_temporal)(explainer, point);
    bool says_nothing = formula->kind <= FORMULA_FALSE && explainer->explanation->sentence->len > 0;
    if (!says_nothing)
        state_point(explainer, point);
    if (explainer->broken != NULL && formula->propositional)
        g_string_append_printf(explainer->explanation->sentence, ", which breaks %s",
                               explanation_formula(explainer->explanation, explainer->broken));
    return finished;
}

void explanation_extend(struct explanation *explanation, const struct formula *formula, bool value)
{
    g_autoptr(GPtrArray) unfoldings = g_ptr_array_new_with_free_func(free_unfolding);
    struct explainer explainer = {explanation, explanation->evaluator, &explanation->trail,
                                  .unfoldings = unfoldings};
    for (struct point point = {formula, value}; point.formula != NULL; point = follow(&explainer, point)) {
        if (!evaluator_is_sound(explanation->evaluator)) {
            explanation_break_off(explanation);
            return;
        }
        explanation_find(explanation, point.formula, point.value);
    }
}
