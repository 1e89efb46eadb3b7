/* Digitisation (Henzinger, Manna and Pnueli, ICALP 1992), with roundings that may jump more than once in a
 * period. Throughout, `holds` says whether the formula is to be true or false. */
#include "cctl2cspt/digitisation.h"

struct setting {
    struct model_clocks clocks;
    bool is_linear;    /* the formula speaks of one run, whether it says A or E */
    bool is_monitored; /* as in formula_cuts */
};

static unsigned plus(unsigned left, unsigned right)
{
    return MIN(left + right, CUTS_NEVER_ENOUGH);
}

uint64_t period_of_both(uint64_t left, uint64_t right)
{
    return right == 0 ? left : period_of_both(right, left % right);
}

static bool is_path(const struct formula *formula)
{
    return formula->kind >= FORMULA_EVENTUALLY && formula->kind <= FORMULA_SUCCESSOR;
}

static bool is_connective(const struct formula *formula)
{
    return formula->kind >= FORMULA_NOT && formula->kind <= FORMULA_IMPLIES;
}

static bool has_bound(const struct formula *formula)
{
    return is_path(formula) && (formula->low > 0 || formula->high != FORMULA_UNBOUNDED);
}

/* `lasts at least` compares the two ends of one period, however often its expansion repeats this part. */
static bool is_condition(const struct formula *formula)
{
    return formula->propositional || (formula->is_least_duration && formula->right->propositional);
}

static bool has_least_duration(const struct formula *formula)
{
    return formula != NULL && (formula->is_least_duration || has_least_duration(formula->left) ||
                               has_least_duration(formula->right));
}

static bool left_holds(const struct formula *formula, bool holds)
{
    return holds != (formula->kind == FORMULA_IMPLIES);
}

static bool right_holds(const struct formula *formula, bool holds)
{
    return holds != (formula->kind == FORMULA_NOT);
}

uint64_t formula_period(const struct formula *formula, uint64_t divisor)
{
    if (formula == NULL)
        return divisor;
    if (is_path(formula)) {
        divisor = period_of_both(divisor, formula->low);
        if (formula->high != FORMULA_UNBOUNDED)
            divisor = period_of_both(divisor, formula->high + formula->is_least_duration);
    }
    return formula_period(formula->right, formula_period(formula->left, divisor));
}

/* Whether it asks only that some runs exist, with no bound. What a later instant of a wait allows, an earlier
 * one then does too. */
static bool is_untimed_possibility(const struct formula *formula, bool holds)
{
    if (formula == NULL || is_condition(formula))
        return true;
    return (is_connective(formula) || (is_path(formula) && !has_bound(formula) && formula->all != holds)) &&
           is_untimed_possibility(formula->left, left_holds(formula, holds)) &&
           is_untimed_possibility(formula->right, right_holds(formula, holds));
}

/* What one run must show, for an operator to be true (under E) or false (under A). */
struct demands {
    const struct formula *throughout, *once; /* the operands that it needs at many positions, and at one */
    unsigned ends;                           /* how many ends of the bound must keep positions out */
};

static struct demands demands_of(const struct formula *formula, bool holds)
{
    const struct formula *left = formula->left, *right = formula->right;
    unsigned opens = formula->low > 0, closes = formula->high != FORMULA_UNBOUNDED;
    switch (formula->kind) {
    case FORMULA_EVENTUALLY:
    case FORMULA_UNTIL:
        return holds ? (struct demands){left, right, 0} : (struct demands){right, left, opens + closes};
    case FORMULA_ALWAYS:
    case FORMULA_RELEASE:
        return holds ? (struct demands){right, left, opens + closes}
                     : (struct demands){left, right, left != NULL ? opens : 0};
    case FORMULA_WEAK_UNTIL:
        return holds ? (struct demands){left, right, closes} : (struct demands){right, left, opens};
    case FORMULA_AFTER:
        return (struct demands){NULL, right,
                                event_set_has(formula->events, EVENT_TOCK) ? CUTS_NEVER_ENOUGH : 0};
    default:
        return (struct demands){NULL, right,
                                left != NULL && !left->propositional ? CUTS_NEVER_ENOUGH : formula->high > 0};
    }
}

/* A monitor reads `f U (p & g)` as "g at the first p", so a run that breaks it needs g false at one position.
 */
static bool goes_by_first(const struct formula *formula, bool holds, struct setting setting)
{
    return setting.is_monitored && !holds && formula->all && !is_condition(formula->right) &&
           (formula->kind == FORMULA_UNTIL || formula->kind == FORMULA_WEAK_UNTIL ||
            formula->kind == FORMULA_EVENTUALLY);
}

static unsigned cuts_to_lift(const struct formula *formula, bool holds, struct setting setting,
                             bool is_at_start);

/* The cuts that a rounding needs, so that what holds at a position also holds at its image on the grid. */
static unsigned cuts_to_round(const struct formula *formula, bool holds, struct setting setting)
{
    if (formula == NULL || is_condition(formula) || formula->kind == FORMULA_VARIABLE)
        return 0;
    if (is_connective(formula)) {
        unsigned left = cuts_to_round(formula->left, left_holds(formula, holds), setting),
                 right = cuts_to_round(formula->right, right_holds(formula, holds), setting);
        return (formula->kind == FORMULA_AND) == holds ? plus(left, right) : MAX(left, right);
    }
    if (formula->kind == FORMULA_IFF || formula->is_least_duration)
        return CUTS_NEVER_ENOUGH;
    if (formula->kind == FORMULA_LEAST || formula->kind == FORMULA_GREATEST)
        return cuts_to_round(formula->right, holds, setting) == 0 ? 0 : CUTS_NEVER_ENOUGH;
    if (formula->all != holds || setting.is_linear) {
        struct demands demands = demands_of(formula, holds);
        unsigned throughout = cuts_to_round(demands.throughout, holds, setting),
                 once = plus(cuts_to_round(demands.once, holds, setting), demands.ends);
        if (throughout > 0 && !goes_by_first(formula, holds, setting))
            return CUTS_NEVER_ENOUGH;
        return throughout > 0 ? MAX(once, plus(throughout, formula->low > 0)) : once;
    }
    /* That no run exists from a state carries over if the rounding keeps the state's clocks apart. */
    if (is_untimed_possibility(formula, !holds))
        return setting.clocks.has_waits ? setting.clocks.count : 0;
    bool is_closed = (holds ? formula->universal : formula->existential) &&
                     formula->oldest_variable == FORMULA_CLOSED &&
                     cuts_to_round(formula, !holds, setting) == 0;
    return is_closed && cuts_to_lift(formula, !holds, setting, false) == 1 ? plus(setting.clocks.count, 1)
                                                                           : CUTS_NEVER_ENOUGH;
}

/* The same, so that what holds at a position of the grid also holds there in the finer time. A rounding must
 * leave that position where it is, and anywhere but at the start only those with one cut in each tock do. */
static unsigned cuts_to_lift(const struct formula *formula, bool holds, struct setting setting,
                             bool is_at_start)
{
    if (formula == NULL || is_condition(formula))
        return 1;
    if (is_connective(formula)) {
        unsigned left = cuts_to_lift(formula->left, left_holds(formula, holds), setting, is_at_start),
                 right = cuts_to_lift(formula->right, right_holds(formula, holds), setting, is_at_start);
        return MAX(left, right);
    }
    if ((is_path(formula) || formula->kind == FORMULA_AFTER) && formula->all != holds) {
        struct demands demands = demands_of(formula, holds);
        bool fills_waits = is_untimed_possibility(demands.throughout, holds) ||
                           (goes_by_first(formula, holds, setting) &&
                            cuts_to_lift(demands.throughout, holds, setting, false) == 1);
        return demands.ends < CUTS_NEVER_ENOUGH && fills_waits
                   ? cuts_to_lift(demands.once, holds, setting, false)
                   : CUTS_NEVER_ENOUGH;
    }
    unsigned cuts = plus(cuts_to_round(formula, !holds, setting), !holds ? 0 : has_least_duration(formula));
    return cuts <= 1 ? 1 : is_at_start ? cuts : CUTS_NEVER_ENOUGH;
}

static bool is_momentary(const struct formula *formula)
{
    if (formula->kind == FORMULA_AND)
        return is_momentary(formula->left) || is_momentary(formula->right);
    if (formula->kind == FORMULA_OR)
        return is_momentary(formula->left) && is_momentary(formula->right);
    return formula->kind == FORMULA_EVENTS;
}

static bool is_untimed(const struct formula *formula)
{
    return formula == NULL || (!has_bound(formula) && formula->kind != FORMULA_AFTER &&
                               is_untimed(formula->left) && is_untimed(formula->right));
}

/* Whether it says that something does not happen within its bound. If that is so at the end of a wait, it was
 * so during the wait. */
static bool forbids(const struct formula *formula, bool holds)
{
    return holds ? formula->kind == FORMULA_ALWAYS
                 : formula->kind == FORMULA_EVENTUALLY || formula->kind == FORMULA_UNTIL;
}

/* Where all events fall on the grid: whether each bound that matters counts from a position of the grid, and
 * not from within a wait. */
static bool counts_from_grid(const struct formula *formula, bool holds, bool is_on_grid)
{
    if (formula == NULL || is_condition(formula) || formula->kind == FORMULA_VARIABLE)
        return true;
    if (is_connective(formula)) {
        bool is_triggered =
            formula->kind != FORMULA_OR && formula->left != NULL && is_momentary(formula->left);
        return counts_from_grid(formula->left, left_holds(formula, holds), is_on_grid) &&
               counts_from_grid(formula->right, right_holds(formula, holds), is_on_grid || is_triggered);
    }
    if (formula->kind == FORMULA_LEAST || formula->kind == FORMULA_GREATEST)
        return counts_from_grid(formula->right, holds, false);
    if (formula->kind == FORMULA_IFF)
        return is_untimed(formula);
    struct demands demands = demands_of(formula, holds);
    /* Within a wait no event comes next, so [e] is true and <e> is false. */
    bool is_safe = formula->kind == FORMULA_AFTER ? formula->all == holds
                                                  : !has_bound(formula) || forbids(formula, holds);
    return (is_on_grid || is_safe) && demands.ends < CUTS_NEVER_ENOUGH &&
           counts_from_grid(demands.throughout, holds, false) && counts_from_grid(demands.once, holds, true);
}

unsigned formula_cuts(const struct formula *formula, bool verdict, bool is_monitored,
                      struct model_clocks clocks)
{
    if (clocks.is_punctual && counts_from_grid(formula, verdict, true))
        return 1;
    return cuts_to_lift(formula, verdict, (struct setting){clocks, false, is_monitored}, true);
}

bool assumption_keeps_grid_runs(const struct formula *formula)
{
    return counts_from_grid(formula, true, true) ||
           cuts_to_round(formula, false, (struct setting){.is_linear = true}) + has_least_duration(formula) <=
               1;
}

/* A tock changes no condition, so it cannot break a bound that only keeps one true from now on. */
static bool has_deadline(const struct formula *formula, bool holds)
{
    if (is_untimed(formula))
        return false;
    bool only_keeps = formula->low == 0 && formula->kind == (holds ? FORMULA_ALWAYS : FORMULA_EVENTUALLY);
    return (has_bound(formula) && !only_keeps) || formula->kind == FORMULA_IFF ||
           (formula->kind == FORMULA_AFTER && event_set_has(formula->events, EVENT_TOCK)) ||
           has_deadline(formula->left, left_holds(formula, holds)) ||
           has_deadline(formula->right, right_holds(formula, holds));
}

bool assumption_may_stop_time(const struct formula *formula)
{
    return has_deadline(formula, true);
}

static const struct formula *closure_of(struct formula_pool *pool, const struct formula *formula)
{
    if (cuts_to_round(formula, true, (struct setting){.is_linear = true}) == 0)
        return formula;
    struct formula parts = *formula;
    bool keeps_shape = parts.kind == FORMULA_AND ||
                       (parts.kind == FORMULA_ALWAYS && !parts.is_least_duration) ||
                       (parts.kind == FORMULA_IMPLIES && parts.left->propositional) ||
                       (parts.kind == FORMULA_AFTER && !event_set_has(parts.events, EVENT_TOCK));
    if (parts.kind == FORMULA_ALWAYS) {
        parts.low += parts.low > 0;
        keeps_shape &= parts.low < parts.high;
        parts.high -= parts.high != FORMULA_UNBOUNDED;
    }
    if (!keeps_shape)
        return formula_connect(pool, FORMULA_TRUE, NULL, NULL);
    if (parts.kind == FORMULA_AND)
        parts.left = closure_of(pool, parts.left);
    parts.right = closure_of(pool, parts.right);
    return formula_new(pool, parts);
}

const struct formula *assumption_closure(struct formula_pool *pool, const struct formula *formula)
{
    /* A rounding may remove the tock between two events, so that one comes next after the other. */
    return formula_sees_other_events(formula) ? formula_connect(pool, FORMULA_TRUE, NULL, NULL)
                                              : closure_of(pool, formula);
}
