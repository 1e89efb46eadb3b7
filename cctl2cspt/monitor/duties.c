#include "cctl2cspt/monitor/duties.h"

#include "cctl2cspt/formula/text.h"

/* A monitor may have a state for each set of the clocks that it cannot merge. */
enum { MOST_HARMLESS_CLOCKS = 12 };

/* A list of clauses says what a formula asks at one position. NULL means that it is outside the fragment. */
static GArray *demands_of(struct duties *duties, const struct formula *formula, bool negated);

static const struct formula *constant(struct duties *duties, bool value)
{
    return formula_connect(duties->pool, value ? FORMULA_TRUE : FORMULA_FALSE, NULL, NULL);
}

static const struct formula *negation(struct duties *duties, const struct formula *formula)
{
    if (formula->kind <= FORMULA_FALSE)
        return constant(duties, formula->kind == FORMULA_FALSE);
    return formula->kind == FORMULA_NOT ? formula->right
                                        : formula_connect(duties->pool, FORMULA_NOT, NULL, formula);
}

static const struct formula *conjunction(struct duties *duties, const struct formula *left,
                                         const struct formula *right)
{
    if (left->kind == FORMULA_TRUE || right->kind == FORMULA_FALSE)
        return right;
    if (right->kind == FORMULA_TRUE || left->kind == FORMULA_FALSE)
        return left;
    return formula_connect(duties->pool, FORMULA_AND, left, right);
}

static GArray *new_list(struct duties *duties)
{
    GArray *list = g_array_new(false, false, sizeof(struct clause));
    g_ptr_array_add(duties->lists, list);
    return list;
}

static GArray *add_clause(GArray *list, const struct formula *condition, uint32_t duty)
{
    if (condition->kind != FORMULA_FALSE)
        g_array_append_val(list, ((struct clause){condition, duty}));
    return list;
}

enum selection { ALL_CLAUSES, DUTIES_ONLY };

static void add_guarded(struct duties *duties, GArray *list, const struct formula *guard,
                        const GArray *clauses, enum selection selection)
{
    for (guint i = 0; i < clauses->len; i++) {
        struct clause clause = g_array_index(clauses, struct clause, i);
        if (selection == ALL_CLAUSES || clause.duty != DUTY_BROKEN)
            add_clause(list, conjunction(duties, guard, clause.condition), clause.duty);
    }
}

/* Where the clauses break the monitor on the spot. */
static const struct formula *failure_of(struct duties *duties, const GArray *clauses)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    for (guint i = 0; i < clauses->len; i++)
        if (g_array_index(clauses, struct clause, i).duty == DUTY_BROKEN)
            g_ptr_array_add(conditions, (void *)g_array_index(clauses, struct clause, i).condition);
    return formula_join(duties->pool, FORMULA_OR, (const struct formula *const *)conditions->pdata,
                        conditions->len);
}

static bool begins_duty(const GArray *clauses)
{
    for (guint i = 0; i < clauses->len; i++)
        if (g_array_index(clauses, struct clause, i).duty != DUTY_BROKEN)
            return true;
    return false;
}

/* Lowers the fragment. `problem` follows the text of the formula. */
static GArray *limit(struct duties *duties, enum fragment fragment, const struct formula *formula,
                     const char *problem)
{
    if (fragment < duties->fragment) {
        g_autofree char *text = formula_excerpt(formula);
        g_free(duties->reason);
        duties->reason = g_strdup_printf("%s %s", text, problem);
        duties->fragment = fragment;
    }
    return NULL;
}

static GArray *both(struct duties *duties, const GArray *first, const GArray *second)
{
    GArray *list = new_list(duties);
    g_array_append_vals(list, first->data, first->len);
    return g_array_append_vals(list, second->data, second->len);
}

static GArray *either(struct duties *duties, const struct formula *formula, const GArray *first,
                      const GArray *second)
{
    if (begins_duty(first) && !begins_duty(second))
        return either(duties, formula, second, first);
    GArray *list = new_list(duties);
    const struct formula *first_fails = failure_of(duties, first);
    add_guarded(duties, list, first_fails, second, ALL_CLAUSES);
    if (!begins_duty(first))
        return list;
    const struct formula *first_holds = negation(duties, first_fails);
    if (formula_can_hold(conjunction(duties, first_holds, negation(duties, failure_of(duties, second)))))
        return limit(duties, FRAGMENT_NONE, formula,
                     "offers a choice between two futures, which no single trace settles");
    add_guarded(duties, list, first_holds, first, DUTIES_ONLY);
    return list;
}

static GArray *demands_of_connective(struct duties *duties, const struct formula *formula, bool negated)
{
    GArray *left = demands_of(duties, formula->left, negated != (formula->kind == FORMULA_IMPLIES));
    GArray *right = left == NULL ? NULL : demands_of(duties, formula->right, negated);
    if (right == NULL)
        return NULL;
    return (formula->kind == FORMULA_AND) != negated ? both(duties, left, right)
                                                     : either(duties, formula, left, right);
}

static GArray *begin(struct duties *duties, struct duty duty)
{
    g_array_append_val(duties->items, duty);
    return add_clause(new_list(duties), constant(duties, true), duties->items->len - 1);
}

/* What the operands of a temporal operator ask, each with the one sign that it has there. */
struct operands {
    const GArray *left, *right;
};

static GArray *demands_of_condition(struct duties *duties, struct condition condition,
                                    struct operands operands)
{
    const GArray *nothing = new_list(duties);
    if (condition.never)
        return add_clause(new_list(duties), constant(duties, true), DUTY_BROKEN);
    return both(duties, condition.left != 0 ? operands.left : nothing,
                condition.right != 0 ? operands.right : nothing);
}

/* The monitor takes the first position where the goal can begin. If the goal fails from there, the run has no
 * second chance only where `hold` fails there too. */
static bool first_chance_is_last(struct duties *duties, const struct stage *stage, struct operands operands,
                                 const struct formula *ends, const GArray *hold)
{
    bool left_adds = stage->goal.left != 0 && stage->hold.left == 0 && begins_duty(operands.left);
    bool right_adds = stage->goal.right != 0 && stage->hold.right == 0 && begins_duty(operands.right);
    return !(left_adds || right_adds) ||
           !formula_can_hold(conjunction(duties, ends, negation(duties, failure_of(duties, hold))));
}

static GArray *begin_stage(struct duties *duties, struct duty duty, const struct stage *stage,
                           struct operands operands)
{
    if (stage->length == FORMULA_UNBOUNDED && !stage->forever)
        return limit(duties, FRAGMENT_NONE, duty.formula, "has no deadline, so no finite trace breaks it");
    const GArray *hold = demands_of_condition(duties, stage->hold, operands);
    const GArray *goal = demands_of_condition(duties, stage->goal, operands);
    duty.ends = negation(duties, failure_of(duties, goal));
    if (!first_chance_is_last(duties, stage, operands, duty.ends, hold)) {
        if (duty.ends->kind == FORMULA_TRUE)
            return limit(duties, FRAGMENT_NONE, duty.formula,
                         "leaves open from which position its temporal operand is to hold");
        limit(duties, FRAGMENT_SUFFICIENT, duty.formula,
              "could be met at several positions, and the monitor insists on the first");
    }
    duty.length = stage->length;
    duty.stronger = stage->stronger;
    duty.owed = !stage->forever;
    duty.during = new_list(duties);
    add_guarded(duties, duty.during, duty.ends, goal, DUTIES_ONLY);
    add_guarded(duties, duty.during, negation(duties, duty.ends), hold, ALL_CLAUSES);
    if (stage->length == FORMULA_UNBOUNDED)
        duty.afterwards = new_list(duties);
    return begin(duties, duty);
}

static GArray *demands_of_temporal(struct duties *duties, const struct formula *formula, bool negated)
{
    struct stage stages[2];
    size_t count = formula_stages(formula, negated, stages);
    struct operands operands = {.right = demands_of(duties, formula->right, negated)};
    if (operands.right == NULL)
        return NULL;
    if (formula->left != NULL &&
        (operands.left =
             demands_of(duties, formula->left, negated != (formula->kind == FORMULA_CONDITIONAL))) == NULL)
        return NULL;
    if (count == 0)
        return (GArray *)operands.right;
    GArray *next = demands_of_condition(duties, stages[count - 1].then, operands);
    for (size_t i = count; i-- > 0 && next != NULL;)
        next = begin_stage(duties, (struct duty){formula, .opening = i + 1 < count, .afterwards = next},
                           &stages[i], operands);
    return next;
}

static GArray *demands_of(struct duties *duties, const struct formula *formula, bool negated)
{
    if (formula->propositional)
        return add_clause(new_list(duties), negated ? formula : negation(duties, formula), DUTY_BROKEN);
    if (formula->kind == FORMULA_NOT)
        return demands_of(duties, formula->right, !negated);
    if (formula->kind == FORMULA_IFF || formula->kind >= FORMULA_LEAST)
        return limit(duties, FRAGMENT_NONE, formula,
                     formula->kind == FORMULA_IFF ? "is not universal" : "is a fixpoint");
    if (formula->kind < FORMULA_IFF)
        return demands_of_connective(duties, formula, negated);
    if (formula->all == negated)
        return limit(duties, FRAGMENT_NONE, formula,
                     negated ? "is negated, and so asks for a run to exist" : "asks for a run to exist");
    if (formula->kind != FORMULA_AFTER)
        return demands_of_temporal(duties, formula, negated);
    GArray *afterwards = demands_of(duties, formula->right, negated);
    return afterwards == NULL
               ? NULL
               : begin(duties, (struct duty){formula, .afterwards = afterwards, .events = formula->events});
}

struct duties *duties_new(const struct formula *formula)
{
    struct duties *duties = g_new(struct duties, 1);
    *duties = (struct duties){
        .fragment = FRAGMENT_EXACT,
        .items = g_array_new(false, false, sizeof(struct duty)),
        .pool = formula_pool_new(formula->tock_nanoseconds),
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
    };
    fluents_init(&duties->fluents);
    fluents_add(&duties->fluents, formula);
    duties->start = demands_of(duties, formula, false);
    return duties;
}

void duties_free(struct duties *duties)
{
    g_free(duties->reason);
    fluents_clear(&duties->fluents);
    g_array_unref(duties->items);
    formula_pool_free(duties->pool);
    g_ptr_array_unref(duties->lists);
    g_free(duties);
}

enum fragment formula_fragment(const struct formula *formula, char **reason)
{
    struct duties *duties = duties_new(formula);
    enum fragment fragment = duties->fragment;
    if (reason != NULL)
        *reason = g_steal_pointer(&duties->reason);
    duties_free(duties);
    return fragment;
}

bool formula_can_crowd_monitor(const struct formula *formula)
{
    struct duties *duties = duties_new(formula);
    uint64_t clocks = 0;
    for (guint i = 0; i < duties->items->len; i++)
        if (duty_at(duties, i)->stronger == STRONGER_NEITHER)
            clocks = MAX(clocks, duty_at(duties, i)->length);
    duties_free(duties);
    return clocks > MOST_HARMLESS_CLOCKS;
}

bool duties_apply(const struct duties *duties, const GArray *clauses, const uint64_t *values,
                  event_id position, bool *begun)
{
    bool broken = false;
    for (guint i = 0; clauses != NULL && i < clauses->len; i++) {
        struct clause clause = g_array_index(clauses, struct clause, i);
        if (fluents_evaluate(&duties->fluents, values, 0, position, clause.condition))
            *(clause.duty == DUTY_BROKEN ? &broken : &begun[clause.duty]) = true;
    }
    return !broken;
}
