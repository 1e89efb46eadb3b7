#include "cctl2cspt/zones/evaluate.h"

#include "cctl2cspt/zones/positions.h"

enum { STRIDE_GROWTH = 8 };

static zone_set where_satisfied(struct zone_space *space, const struct formula *propositional, bool value)
{
    zone_set set = zone_set_new(space);
    for (size_t i = 0; i < space->graph->place_count; i++)
        if (position_satisfies(space->graph->places[i]->location, propositional) == value)
            set[i] = space->all[i];
    return set;
}

zone_set zone_evaluate_settled(struct zone_evaluator *evaluator, zone_set set)
{
    struct zone_space *space = evaluator->space;
    zone_set settled = zone_set_new(space);
    /* An event's position has one edge, which changes no clock. */
    for (size_t i = 0; i < space->graph->place_count; i++) {
        const struct location *position = space->graph->places[i]->location;
        size_t after = position_event(position) == EVENT_TAU
                           ? i
                           : zone_graph_target(space->graph, &position->edges[0])->number;
        settled[i] = set[after] == space->all[after] ? space->all[i] : set[after];
    }
    return settled;
}

/* The greatest set from which, within `hold`, some time can pass and lead back into it. How much makes no
 * difference to the result. A growing stride wears away a long wait before a deadline in few rounds. */
zone_set zone_evaluate_lasting(struct zone_evaluator *evaluator, zone_set hold)
{
    struct zone_space *space = evaluator->space;
    int64_t longest = space->graph->automaton->largest_constant + 1;
    zone_set lasting = hold;
    for (int64_t stride = 1;; stride = MIN(stride * STRIDE_GROWTH, longest)) {
        zone_set later = zone_set_within(space, lasting, stride, NO_BOUND);
        zone_set fewer = zone_set_at(space, zone_set_until(space, lasting, later), 0);
        if (zone_set_includes(space, fewer, lasting))
            return lasting;
        lasting = fewer;
    }
}

/* Each operand has the one sign that it has in the stages. */
static zone_set where_condition(struct zone_evaluator *evaluator, const struct formula *formula,
                                struct condition condition)
{
    struct zone_space *space = evaluator->space;
    zone_set set = condition.never ? zone_set_new(space) : space->all;
    if (condition.left != 0)
        set = zone_set_and(space, set, zone_evaluate(evaluator, formula->left, condition.left > 0));
    if (condition.right != 0)
        set = zone_set_and(space, set, zone_evaluate(evaluator, formula->right, condition.right > 0));
    return set;
}

static zone_set where_stage_begins(struct zone_evaluator *evaluator, const struct formula *formula,
                                   size_t index)
{
    struct zone_space *space = evaluator->space;
    struct zone_stage stage = zone_evaluate_stage(evaluator, formula, index);
    zone_set reaching = zone_reach_states(space, zone_reach(space, stage.paths));
    if (stage.stage.length != FORMULA_UNBOUNDED)
        return zone_set_at(space, reaching, 0);
    return stage.stage.forever
               ? zone_set_or(space, reaching, zone_evaluate_lasting(evaluator, stage.paths.hold))
               : reaching;
}

struct zone_stage zone_evaluate_stage(struct zone_evaluator *evaluator, const struct formula *formula,
                                      size_t index)
{
    struct zone_space *space = evaluator->space;
    struct stage stages[2];
    size_t count = formula_stages(formula, formula->all, stages);
    struct stage stage = stages[index];
    zone_set hold = where_condition(evaluator, formula, stage.hold),
             goal = where_condition(evaluator, formula, stage.goal);
    if (stage.length == FORMULA_UNBOUNDED)
        return (struct zone_stage){stage, {hold, .goal = goal}};
    int64_t length = (int64_t)stage.length;
    timed_note_constant(space->graph->automaton, length);
    zone_set then = index + 1 < count ? where_stage_begins(evaluator, formula, index + 1)
                                      : where_condition(evaluator, formula, stage.then);
    goal = zone_set_or(space, zone_set_within(space, goal, 0, length - 1),
                       zone_set_within(space, then, length, length));
    return (struct zone_stage){stage, {zone_set_within(space, hold, 0, length - 1), .goal = goal}};
}

struct zone_paths zone_evaluate_modality(struct zone_evaluator *evaluator, const struct formula *formula)
{
    struct zone_space *space = evaluator->space;
    zone_set after = zone_evaluate(evaluator, formula->right, !formula->all);
    zone_set sources =
        zone_set_before_events(space, zone_evaluate_settled(evaluator, after), formula->events);
    if (event_set_has(formula->events, EVENT_TOCK))
        sources = zone_set_or(space, sources, zone_set_before_tock(space, after));
    return (struct zone_paths){space->all, sources, .no_tock = true, .no_event = true};
}

static zone_set where_fixpoint(struct zone_evaluator *evaluator, const struct formula *formula)
{
    struct zone_space *space = evaluator->space;
    bool least = formula->kind == FORMULA_LEAST;
    /* A closed formula inside another numbers its variables afresh. */
    zone_set outer = evaluator->variables[formula->variable], set = least ? zone_set_new(space) : space->all;
    for (bool stable = false; !stable;) {
        evaluator->variables[formula->variable] = set;
        zone_set next = zone_evaluate(evaluator, formula->right, true);
        stable = least ? zone_set_includes(space, set, next) : zone_set_includes(space, next, set);
        set = least ? zone_set_or(space, set, next) : zone_set_and(space, set, next);
    }
    evaluator->variables[formula->variable] = outer;
    return set;
}

static zone_set where_both(struct zone_evaluator *evaluator, const struct formula *formula, bool left,
                           bool right)
{
    zone_set first = zone_evaluate(evaluator, formula->left, left);
    return zone_set_and(evaluator->space, first, zone_evaluate(evaluator, formula->right, right));
}

/* Where it has the value that a run can show, if there is such a value. */
static zone_set where_shown(struct zone_evaluator *evaluator, const struct formula *formula)
{
    struct zone_space *space = evaluator->space;
    struct stage stages[2];
    switch (formula->kind) {
    case FORMULA_AND:
        return where_both(evaluator, formula, true, true);
    case FORMULA_OR:
    case FORMULA_IMPLIES:
        return where_both(evaluator, formula, formula->kind == FORMULA_IMPLIES, false);
    case FORMULA_IFF: {
        zone_set neither = where_both(evaluator, formula, false, false);
        return zone_set_or(space, neither, where_both(evaluator, formula, true, true));
    }
    case FORMULA_AFTER:
        return zone_reach_states(space, zone_reach(space, zone_evaluate_modality(evaluator, formula)));
    case FORMULA_LEAST:
    case FORMULA_GREATEST:
        return where_fixpoint(evaluator, formula);
    case FORMULA_VARIABLE:
        return evaluator->variables[formula->variable];
    default:
        return formula_stages(formula, formula->all, stages) == 0
                   ? zone_evaluate(evaluator, formula->right, !formula->all)
                   : where_stage_begins(evaluator, formula, 0);
    }
}

zone_set zone_evaluate(struct zone_evaluator *evaluator, const struct formula *formula, bool value)
{
    if (formula->propositional)
        return where_satisfied(evaluator->space, formula, value);
    if (formula->kind == FORMULA_NOT)
        return zone_evaluate(evaluator, formula->right, !value);
    zone_set set = g_hash_table_lookup(evaluator->known, formula);
    if (set == NULL)
        set = where_shown(evaluator, formula);
    if (formula->oldest_variable == FORMULA_CLOSED)
        g_hash_table_insert(evaluator->known, (void *)formula, set);
    bool has_path = formula_is_temporal(formula) || formula->kind == FORMULA_AFTER;
    bool shown = has_path ? !formula->all : formula->kind != FORMULA_OR && formula->kind != FORMULA_IMPLIES;
    return value == shown ? set : zone_set_not(evaluator->space, set);
}
