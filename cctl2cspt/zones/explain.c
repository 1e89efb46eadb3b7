#include "cctl2cspt/zones/explain.h"

#include "cctl2cspt/formula/text.h"
#include "cctl2cspt/zones/positions.h"

enum { TURNS_OF_ONE_STRIDE = 256, STRIDE_GROWTH = 64 };

void zone_explain_value(struct zone_explanation *explanation, const struct formula *formula, bool value)
{
    g_autofree char *text = formula_excerpt(formula),
                    *time = formula_time_text(formula, explanation->walk.time);
    g_ptr_array_add(explanation->sentences,
                    g_strdup_printf("%s %s at %s", text, value ? "holds" : "fails", time));
}

void zone_explain_settle(struct zone_explanation *explanation)
{
    const struct location *position = explanation->walk.place->location;
    if (position_event(position) != EVENT_TAU)
        zone_walk_take(&explanation->walk, &position->edges[0]);
}

struct lap {
    struct zone_space *space;
    struct zone_reach reach;
};

static void take_lap(struct zone_walk *walk, void *context)
{
    const struct lap *lap = context;
    zone_explain_set_spare_clock(walk, 0);
    zone_walk_follow(walk, lap->space, lap->reach);
}

/* Short laps give a short loop. But a process that idles comes back to a state only once its clocks are past
 * all their bounds, which takes long laps. */
void zone_explain_lasting(struct zone_explanation *explanation, zone_set lasting)
{
    struct zone_space *space = explanation->evaluator->space;
    int64_t longest = space->graph->automaton->largest_constant + 1;
    for (int64_t stride = 1;; stride = MIN(stride * STRIDE_GROWTH, longest)) {
        zone_set later = zone_set_within(space, lasting, stride, NO_BOUND);
        struct lap lap = {space, zone_reach(space, (struct zone_paths){lasting, .goal = later})};
        if (zone_walk_loop(&explanation->walk, take_lap, &lap, TURNS_OF_ONE_STRIDE))
            return;
        if (stride == longest || zone_walk_is_long(&explanation->walk))
            break;
    }
    g_ptr_array_add(
        explanation->sentences,
        g_strdup("the run can go on like this for ever, but takes too long to repeat itself to be shown"));
}

static void explain_condition(struct zone_explanation *explanation, const struct formula *formula,
                              struct condition condition)
{
    if (condition.right != 0)
        zone_explain(explanation, formula->right, condition.right > 0);
    else if (condition.left != 0)
        zone_explain(explanation, formula->left, condition.left > 0);
}

static void explain_stage(struct zone_explanation *explanation, const struct formula *formula, size_t index,
                          size_t count)
{
    struct zone_space *space = explanation->evaluator->space;
    struct zone_walk *walk = &explanation->walk;
    struct zone_stage stage = zone_evaluate_stage(explanation->evaluator, formula, index);
    struct zone_reach reach = zone_reach(space, stage.paths);
    zone_explain_set_spare_clock(walk, 0);
    if (!zone_walk_is_in(walk, zone_reach_states(space, reach))) {
        zone_explain_value(explanation, formula, !formula->all);
        zone_explain_lasting(explanation, zone_evaluate_lasting(explanation->evaluator, stage.paths.hold));
        return;
    }
    /* Of an unbounded operator it is enough to say what the run leads to. */
    if (index == 0 && (formula->low > 0 || stage.stage.length != FORMULA_UNBOUNDED))
        zone_explain_value(explanation, formula, !formula->all);
    zone_walk_follow(walk, space, reach);
    if ((uint64_t)walk->values[walk->place->size - 1] != stage.stage.length)
        explain_condition(explanation, formula, stage.stage.goal);
    else if (index + 1 < count)
        explain_stage(explanation, formula, index + 1, count);
    else
        explain_condition(explanation, formula, stage.stage.then);
}

static void explain_modality(struct zone_explanation *explanation, const struct formula *formula)
{
    struct zone_evaluator *evaluator = explanation->evaluator;
    zone_walk_follow(&explanation->walk, evaluator->space,
                     zone_reach(evaluator->space, zone_evaluate_modality(evaluator, formula)));
    zone_set after =
        zone_evaluate_settled(evaluator, zone_evaluate(evaluator, formula->right, !formula->all));
    if (zone_walk_step_into(&explanation->walk, formula->events, after))
        zone_explain_settle(explanation);
    else
        zone_walk_wait(&explanation->walk, 1);
    zone_explain(explanation, formula->right, !formula->all);
}

static bool has_value(struct zone_explanation *explanation, const struct formula *formula, bool value)
{
    return zone_walk_is_in(&explanation->walk, zone_evaluate(explanation->evaluator, formula, value));
}

static void explain_connective(struct zone_explanation *explanation, const struct formula *formula,
                               bool value)
{
    bool left_value = value != (formula->kind == FORMULA_IMPLIES);
    bool needs_both = value == (formula->kind == FORMULA_AND);
    bool by_left =
        needs_both ? formula->right->propositional : has_value(explanation, formula->left, left_value);
    if (needs_both)
        zone_explain_value(explanation, by_left ? formula->right : formula->left,
                           by_left ? value : left_value);
    zone_explain(explanation, by_left ? formula->left : formula->right, by_left ? left_value : value);
}

void zone_explain(struct zone_explanation *explanation, const struct formula *formula, bool value)
{
    struct stage stages[2];
    enum formula_kind kind = formula->kind;
    bool has_run = formula->all != value && (formula_is_temporal(formula) || kind == FORMULA_AFTER);
    size_t count = has_run && kind != FORMULA_AFTER ? formula_stages(formula, formula->all, stages) : 0;
    if (kind == FORMULA_NOT || (has_run && kind != FORMULA_AFTER && count == 0))
        zone_explain(explanation, formula->right, value != (kind == FORMULA_NOT));
    else if (!formula->propositional && kind >= FORMULA_AND && kind <= FORMULA_IMPLIES)
        explain_connective(explanation, formula, value);
    else if (!has_run)
        zone_explain_value(explanation, formula, value);
    else if (kind == FORMULA_AFTER)
        explain_modality(explanation, formula);
    else
        explain_stage(explanation, formula, 0, count);
}
