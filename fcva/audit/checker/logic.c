/* Formulas and queries. The positions where a subformula holds follow from those of its operands and from the
 * lengths of some paths, which are witnesses. A set of positions is a flag for each, or NULL after a fault.
 */
#include <string.h>

#include "fcva/audit/checker/paths.h"
#include "fcva/audit/checker/positions.h"
#include "fcva/audit/checker/rules.h"

struct evaluation {
    struct checker *checker;
    struct witnesses *witnesses;
    struct positions positions;
    uint32_t count;
    bool *live;           /* from where time can pass for ever */
    GHashTable *closed;   /* from a formula without free variables to its set */
    GPtrArray *variables; /* the sets of the enclosing fixpoints */
};

/* A condition on the left and the right operand is the table of its values. */
enum { NO = 0, RIGHT = 0xa, LEFT = 0xc, YES = 0xf };

struct operands {
    const bool *left, *right;
};

static bool meets(struct operands operands, int table, uint32_t position)
{
    return (table & YES) >>
               (2 * (operands.left != NULL && operands.left[position]) + operands.right[position]) &
           1;
}

/* A run is on course while it keeps to `stay`, and has arrived at the first position with `goal`. */
struct leg {
    int stay, goal;
};

/* What some run must do for an operator to hold under E, or to fail under A: one leg before the lower bound,
 * and one within the bounds. With `outlasts`, it is enough to stay on course past the upper bound. */
static const struct course {
    struct leg early, late;
    bool outlasts;
} courses[][2] = {
    [FORMULA_EVENTUALLY] = {{{YES, NO}, {YES, RIGHT}, false}, {{YES, NO}, {~RIGHT, NO}, true}},
    [FORMULA_ALWAYS] = {{{YES, NO}, {RIGHT, NO}, true}, {{YES, NO}, {YES, ~RIGHT}, false}},
    [FORMULA_UNTIL] = {{{LEFT, NO}, {LEFT, RIGHT}, false}, {{YES, ~LEFT}, {~RIGHT, ~(LEFT | RIGHT)}, true}},
    [FORMULA_WEAK_UNTIL] = {{{LEFT, NO}, {LEFT, RIGHT}, true},
                            {{YES, ~LEFT}, {~RIGHT, ~(LEFT | RIGHT)}, false}},
    [FORMULA_RELEASE] = {{{YES, LEFT}, {RIGHT, (LEFT & RIGHT)}, true}, {{~LEFT, NO}, {~LEFT, ~RIGHT}, false}},
    [FORMULA_NEXT] = {{{YES, NO}, {NO, RIGHT}, false}, {{YES, NO}, {NO, ~RIGHT}, false}},
    [FORMULA_CONDITIONAL] = {{{YES, ~LEFT}, {NO, RIGHT}, false}, {{LEFT, NO}, {NO, ~RIGHT}, false}},
    [FORMULA_SUCCESSOR] = {{{LEFT, NO}, {NO, RIGHT}, false}, {{YES, ~LEFT}, {NO, ~RIGHT}, false}},
};

static bool *set_new(const struct evaluation *evaluation)
{
    checker_spend(evaluation->checker, 1 + evaluation->count / 4);
    return checker_allocate(evaluation->checker, evaluation->count, sizeof(bool));
}

static bool *set_copy(const struct evaluation *evaluation, const bool *set)
{
    bool *copy = set == NULL ? NULL : set_new(evaluation);
    return copy == NULL ? NULL : memcpy(copy, set, evaluation->count);
}

/* Takes `lengths`. */
static bool *set_within(const struct evaluation *evaluation, uint32_t *lengths, uint32_t least, uint32_t most)
{
    bool *set = lengths == NULL ? NULL : set_new(evaluation);
    for (uint32_t i = 0; set != NULL && i < evaluation->count; i++)
        set[i] = lengths[i] >= least && lengths[i] <= most;
    budget_release(lengths);
    return set;
}

/* The least time to the leg's goal; or the `longest` for which a run can stay on course, which is endless if
 * it can arrive. With `after_tock` time stands still, and a tock into that set is a goal too. */
static uint32_t *measure_leg(const struct evaluation *evaluation, struct operands operands, struct leg leg,
                             bool longest, const bool *after_tock)
{
    struct paths paths = paths_open(evaluation->checker, evaluation->count, longest);
    for (uint32_t i = 0; paths.base != NULL && i < evaluation->count; i++) {
        bool arrived = evaluation->live[i] && meets(operands, leg.goal, i);
        if (arrived)
            paths.base[i] = longest ? ENDLESS : 0;
        if (arrived || !meets(operands, leg.stay, i))
            continue;
        FOR_ROW (edge, whole_row(evaluation->positions.graph, i)) {
            if (!evaluation->live[edge->target])
                continue;
            if (after_tock == NULL || edge->event != EVENT_TOCK)
                paths_add(&paths, i, edge->target, edge->event == EVENT_TOCK);
            else if (after_tock[edge->target])
                paths.base[i] = 0;
        }
    }
    return paths_measure(&paths, evaluation->witnesses);
}

/* Takes `later`, the set that must hold after so many tocks, and goes back one tock at a time. Once a set
 * comes round again, whole periods are skipped (Brent's method). */
static bool *go_back(const struct evaluation *evaluation, struct operands operands, struct leg leg,
                     bool *later, uint64_t tocks)
{
    AUTO_RELEASE bool *saved = set_new(evaluation);
    for (uint64_t done = 0, saved_at = 0; saved != NULL && later != NULL && done < tocks; done++) {
        if (done > saved_at && memcmp(saved, later, evaluation->count) == 0 &&
            (tocks = done + (tocks - done) % (done - saved_at)) == done)
            break;
        if ((done & (done - 1)) == 0) {
            memcpy(saved, later, evaluation->count);
            saved_at = done;
        }
        AUTO_RELEASE bool *after = later;
        later = set_within(evaluation, measure_leg(evaluation, operands, leg, false, after), 0, 0);
    }
    return later;
}

/* Where the operator holds under E, or fails under A. */
static bool *follow_course(const struct evaluation *evaluation, const struct formula *formula,
                           struct operands operands)
{
    struct course course = courses[formula->kind][formula->all];
    uint64_t wait = formula->kind >= FORMULA_NEXT ? formula->high : formula->low;
    if (wait > formula->high) {
        wait = formula->high + 1;
        course = (struct course){course.early, {NO, course.outlasts ? YES : NO}, false};
    }
    uint32_t span = (uint32_t)MIN(formula->high - MIN(wait, formula->high), ENDLESS - 1);
    uint32_t *lengths = measure_leg(evaluation, operands, course.late, course.outlasts, NULL);
    bool *late = course.outlasts ? set_within(evaluation, lengths, span + 1, ENDLESS)
                                 : set_within(evaluation, lengths, 0, span);
    return wait == 0 ? late : go_back(evaluation, operands, course.early, late, wait);
}

/* Where <e> holds, or [e] fails. */
static bool *follow_event(const struct evaluation *evaluation, const struct formula *formula,
                          const bool *right)
{
    struct paths paths = paths_open(evaluation->checker, evaluation->count, false);
    for (uint32_t i = 0; paths.base != NULL && i < evaluation->count; i++) {
        FOR_ROW (edge, whole_row(evaluation->positions.graph, i)) {
            if (edge->event == EVENT_TAU)
                paths_add(&paths, i, edge->target, 1);
            else if (event_set_has(formula->events, edge->event) &&
                     right[position_settled(&evaluation->positions, edge->target)] != formula->all)
                paths.base[i] = 0;
        }
    }
    return set_within(evaluation, paths_measure(&paths, evaluation->witnesses), 0, ENDLESS - 1);
}

static bool *evaluate_locally(const struct evaluation *evaluation, const struct formula *formula,
                              struct operands operands)
{
    static const int tables[] = {[FORMULA_NOT] = ~RIGHT,
                                 [FORMULA_AND] = (LEFT & RIGHT),
                                 [FORMULA_OR] = LEFT | RIGHT,
                                 [FORMULA_IMPLIES] = ~LEFT | RIGHT,
                                 [FORMULA_IFF] = ~(LEFT ^ RIGHT)};
    guint fluent = 0;
    if (formula->kind == FORMULA_FLUENT)
        g_ptr_array_find(evaluation->positions.fluents, formula, &fluent);
    bool *set = set_new(evaluation);
    for (uint32_t i = 0; set != NULL && i < evaluation->count; i++) {
        if (operands.right != NULL)
            set[i] = meets(operands, tables[formula->kind], i);
        else if (formula->kind == FORMULA_EVENTS)
            set[i] = event_set_has(formula->events, position_key(&evaluation->positions, i)->event);
        else if (formula->kind == FORMULA_FLUENT)
            set[i] = position_key(&evaluation->positions, i)->fluents[fluent];
        else
            set[i] = formula->kind == FORMULA_TRUE;
    }
    return set;
}

static bool *evaluate(struct evaluation *evaluation, const struct formula *formula);

/* Each round adds or removes a position, unless the formula is not monotone. */
static bool *iterate(struct evaluation *evaluation, const struct formula *formula)
{
    GPtrArray *variables = evaluation->variables;
    g_ptr_array_set_size(variables, (gint)MAX(variables->len, formula->variable + 1));
    bool *outer = variables->pdata[formula->variable], *set = set_new(evaluation);
    if (set != NULL)
        memset(set, formula->kind == FORMULA_GREATEST, evaluation->count);
    for (uint64_t round = 0; set != NULL; round++) {
        AUTO_RELEASE bool *before = variables->pdata[formula->variable] = set;
        set = checker_expect(evaluation->checker, round <= evaluation->count, "a fixpoint is not monotone")
                  ? evaluate(evaluation, formula->right)
                  : NULL;
        if (set != NULL && memcmp(set, before, evaluation->count) == 0)
            break;
    }
    variables->pdata[formula->variable] = outer;
    return set;
}

static bool *evaluate_afresh(struct evaluation *evaluation, const struct formula *formula)
{
    if (formula->kind == FORMULA_LEAST || formula->kind == FORMULA_GREATEST)
        return iterate(evaluation, formula);
    if (formula->kind == FORMULA_VARIABLE)
        return set_copy(evaluation, formula->variable < evaluation->variables->len
                                        ? evaluation->variables->pdata[formula->variable]
                                        : NULL);
    AUTO_RELEASE bool *left = formula->left == NULL ? NULL : evaluate(evaluation, formula->left);
    AUTO_RELEASE bool *right = formula->right == NULL ? NULL : evaluate(evaluation, formula->right);
    if ((left == NULL) != (formula->left == NULL) || (right == NULL) != (formula->right == NULL))
        return NULL;
    if (formula->kind < FORMULA_EVENTUALLY || right == NULL)
        return evaluate_locally(evaluation, formula, (struct operands){left, right});
    bool *set = formula->kind == FORMULA_AFTER
                    ? follow_event(evaluation, formula, right)
                    : follow_course(evaluation, formula, (struct operands){left, right});
    for (uint32_t i = 0; set != NULL && i < evaluation->count; i++)
        set[i] = set[i] != formula->all;
    return set;
}

static bool *evaluate(struct evaluation *evaluation, const struct formula *formula)
{
    if (formula->propositional || formula->oldest_variable != FORMULA_CLOSED)
        return evaluate_afresh(evaluation, formula);
    if (!g_hash_table_contains(evaluation->closed, formula))
        g_hash_table_insert(evaluation->closed, (void *)formula, evaluate_afresh(evaluation, formula));
    return set_copy(evaluation, g_hash_table_lookup(evaluation->closed, formula));
}

/* False if the node's automaton does not show all that the claim can see, and then there is nothing to close.
 */
static bool evaluation_open(struct evaluation *evaluation, struct checker *checker, const struct node *node,
                            const struct task *task)
{
    const struct automaton *automaton = whole_part(checker, node);
    if (automaton == NULL || automaton->provenance.confined ||
        !provenance_fits(checker, &automaton->provenance, task, SAME_BRANCHING))
        return false;
    g_autofree struct event_set *concealed =
        event_set_difference(automaton->provenance.events, automaton->provenance.alphabet);
    if (!checker_expect(checker,
                        task->statement->sees_others ? concealed->count == 0
                                                     : !events_overlap(concealed, task->statement->mentioned),
                        "the certificate does not show all the events that the claim is about"))
        return false;
    *evaluation = (struct evaluation){
        checker, node->witnesses, positions_open(checker, automaton, task->statement),
        .closed = g_hash_table_new_full(NULL, NULL, NULL, budget_release), .variables = g_ptr_array_new()};
    evaluation->count = evaluation->positions.graph->count;
    AUTO_RELEASE bool *everywhere = evaluation->live = set_new(evaluation);
    if (everywhere != NULL) {
        struct operands none = {NULL, memset(everywhere, true, evaluation->count)};
        evaluation->live = set_within(
            evaluation, measure_leg(evaluation, none, (struct leg){YES, NO}, true, NULL), ENDLESS, ENDLESS);
    }
    return true;
}

static void evaluation_close(struct evaluation *evaluation)
{
    positions_close(&evaluation->positions);
    budget_release(evaluation->live);
    g_hash_table_unref(evaluation->closed);
    g_ptr_array_unref(evaluation->variables);
}

bool judge_formula(struct checker *checker, const struct node *node, struct task *task)
{
    struct evaluation evaluation;
    if (task->kind != TASK_FORMULA || task->statement->claim->formula == NULL ||
        !evaluation_open(&evaluation, checker, node, task))
        return false;
    AUTO_RELEASE bool *holds =
        evaluation.live == NULL ? NULL : evaluate(&evaluation, task->statement->claim->formula);
    evaluation_close(&evaluation);
    return holds != NULL && checker_require(checker, holds[0] == task->passed, FAULT_REFUTED,
                                            task->passed ? "the formula is false" : "the formula is true");
}

/* Over the live positions where `from` becomes true. */
static uint32_t extreme_delay(const struct evaluation *evaluation, const bool *from, const uint32_t *delays,
                              bool longest)
{
    uint32_t extreme = from[0] && evaluation->live[0] ? delays[0] : longest ? 0 : ENDLESS;
    for (uint32_t i = 0; i < evaluation->count; i++) {
        FOR_ROW (edge, whole_row(evaluation->positions.graph, i)) {
            if (from[i] || !from[edge->target] || !evaluation->live[edge->target])
                continue;
            uint32_t delay = delays[position_settled(&evaluation->positions, edge->target)];
            extreme = longest ? MAX(extreme, delay) : MIN(extreme, delay);
        }
    }
    return extreme;
}

bool judge_delay(struct checker *checker, const struct node *node, struct task *task)
{
    struct evaluation evaluation;
    if (task->kind != TASK_DELAY || !task->passed || task->statement->claim->from == NULL ||
        !evaluation_open(&evaluation, checker, node, task))
        return false;
    const struct claim *claim = task->statement->claim;
    bool longest = claim->kind == CLAIM_MAX_DELAY;
    AUTO_RELEASE bool *from = evaluation.live == NULL ? NULL : evaluate(&evaluation, claim->from);
    AUTO_RELEASE bool *to = from == NULL ? NULL : evaluate(&evaluation, claim->to);
    AUTO_RELEASE uint32_t *delays =
        to == NULL ? NULL
                   : measure_leg(&evaluation, (struct operands){NULL, to},
                                 (struct leg){~RIGHT, longest ? NO : RIGHT}, longest, NULL);
    uint32_t delay = delays == NULL ? 0 : extreme_delay(&evaluation, from, delays, longest);
    evaluation_close(&evaluation);
    return delays != NULL &&
           checker_require(checker, task->statement->value == (delay == ENDLESS ? VALUE_ENDLESS : delay),
                           FAULT_REFUTED, "the delay has another value");
}
