/* What the patterns stand for. The catalogue follows Dwyer, Avrunin and Corbett (ICSE 1999) and, for time,
 * Konrad and Cheng (ICSE 2005). Unlike theirs, a scope is in force whether or not it ever closes: that is the
 * stricter reading, and keeps every bounded pattern within reach of T(phi). */
#include "cctl2cspt/bind/binder.h"

struct pattern {
    struct formula_pool *pool;
    const struct formula *left, *right, *opens, *closes;
    struct formula interval;
};

static const struct formula *negation(const struct pattern *pattern, const struct formula *formula)
{
    return formula->kind == FORMULA_NOT ? formula->right
                                        : formula_connect(pattern->pool, FORMULA_NOT, NULL, formula);
}

static const struct formula *implication(const struct pattern *pattern, const struct formula *left,
                                         const struct formula *right)
{
    return formula_connect(pattern->pool, FORMULA_IMPLIES, left, right);
}

static const struct formula *unbounded(const struct pattern *pattern, enum formula_kind kind,
                                       const struct formula *left, const struct formula *right)
{
    return formula_new(pattern->pool, (struct formula){.kind = kind,
                                                       .all = true,
                                                       .left = left,
                                                       .right = right,
                                                       .high = FORMULA_UNBOUNDED,
                                                       .span = pattern->interval.span});
}

static const struct formula *bounded(const struct pattern *pattern, enum formula_kind kind,
                                     const struct formula *left, const struct formula *right)
{
    struct formula parts = pattern->interval;
    parts.kind = kind;
    parts.left = left;
    parts.right = right;
    return formula_new(pattern->pool, parts);
}

static const struct formula *or_closed(const struct pattern *pattern, const struct formula *formula)
{
    return pattern->closes == NULL ? formula
                                   : formula_connect(pattern->pool, FORMULA_OR, formula, pattern->closes);
}

static const struct formula *and_open(const struct pattern *pattern, const struct formula *formula)
{
    return pattern->closes == NULL
               ? formula
               : formula_connect(pattern->pool, FORMULA_AND, formula, negation(pattern, pattern->closes));
}

/* At every position from here to the end of the scope. */
static const struct formula *throughout(const struct pattern *pattern, const struct formula *formula)
{
    return pattern->closes == NULL ? unbounded(pattern, FORMULA_ALWAYS, NULL, formula)
                                   : unbounded(pattern, FORMULA_WEAK_UNTIL, formula, pattern->closes);
}

static const struct formula *response(const struct pattern *pattern)
{
    const struct formula *answer =
        pattern->closes == NULL
            ? bounded(pattern, FORMULA_EVENTUALLY, NULL, pattern->right)
            : bounded(pattern, FORMULA_UNTIL, negation(pattern, pattern->closes), pattern->right);
    return throughout(pattern, implication(pattern, pattern->left, answer));
}

/* A condition that begins at t and ends at t + d or later holds at every position up to t + d - 1. */
static const struct formula *lasts(const struct pattern *pattern)
{
    struct pattern shorter = *pattern;
    shorter.interval.high -= shorter.interval.high != FORMULA_UNBOUNDED;
    shorter.interval.is_least_duration = shorter.interval.high != FORMULA_UNBOUNDED;
    return bounded(&shorter, FORMULA_ALWAYS, NULL, pattern->right);
}

/* For each period that begins after this position and within the scope, `demand` holds where it begins. */
static const struct formula *at_later_onsets(const struct pattern *pattern, const struct formula *demand)
{
    const struct formula *holds = pattern->right, *absent = negation(pattern, holds);
    const struct formula *begins =
        formula_connect(pattern->pool, FORMULA_AND, or_closed(pattern, holds), or_closed(pattern, demand));
    return throughout(pattern,
                      implication(pattern, absent,
                                  unbounded(pattern, FORMULA_WEAK_UNTIL, and_open(pattern, absent), begins)));
}

/* The same for a period that is under way at this position too. */
static const struct formula *at_onsets(const struct pattern *pattern, const struct formula *demand)
{
    return formula_connect(pattern->pool, FORMULA_AND,
                           implication(pattern, and_open(pattern, pattern->right), demand),
                           at_later_onsets(pattern, demand));
}

/* Where a scope opens, a period that begins there looks like one that is under way. Only from before the
 * scope can the two be told apart. */
static const struct formula *period_that_opens_scope(const struct pattern *pattern)
{
    struct pattern global = *pattern;
    global.opens = global.closes = NULL;
    return at_onsets(&global, implication(pattern, and_open(pattern, pattern->opens), lasts(pattern)));
}

/* What must hold where the scope opens. */
static const struct formula *body(const struct pattern *pattern, enum pattern_kind kind)
{
    const struct formula *right = pattern->right;
    switch (kind) {
    case PATTERN_NEVER:
        return throughout(pattern, negation(pattern, right));
    case PATTERN_INITIALLY:
        return right;
    case PATTERN_ALWAYS:
        return throughout(pattern, right);
    case PATTERN_PRECEDENCE:
        return unbounded(pattern, FORMULA_WEAK_UNTIL, negation(pattern, right),
                         or_closed(pattern, pattern->left));
    case PATTERN_RESPONSE:
        return response(pattern);
    case PATTERN_SHORTEST:
        return (pattern->opens == NULL ? at_onsets : at_later_onsets)(pattern, lasts(pattern));
    case PATTERN_LONGEST:
        return throughout(pattern, implication(pattern, right,
                                               bounded(pattern, FORMULA_EVENTUALLY, NULL,
                                                       or_closed(pattern, negation(pattern, right)))));
    default:
        return throughout(pattern, bounded(pattern, FORMULA_EVENTUALLY, NULL, or_closed(pattern, right)));
    }
}

static const struct formula *scoped(const struct pattern *pattern, enum pattern_kind kind)
{
    if (kind == PATTERN_SHORTEST && pattern->interval.high == 0)
        return formula_connect(pattern->pool, FORMULA_TRUE, NULL, NULL);
    const struct formula *inside = body(pattern, kind), *opens = pattern->opens;
    if (opens == NULL)
        return inside;
    /* Every other body that holds from the first opening on also holds from each later one. */
    if (kind == PATTERN_PRECEDENCE && pattern->closes == NULL)
        return unbounded(pattern, FORMULA_WEAK_UNTIL, negation(pattern, opens),
                         formula_connect(pattern->pool, FORMULA_AND, opens, inside));
    const struct formula *each =
        unbounded(pattern, FORMULA_ALWAYS, NULL, implication(pattern, and_open(pattern, opens), inside));
    return kind == PATTERN_SHORTEST
               ? formula_connect(pattern->pool, FORMULA_AND, each, period_that_opens_scope(pattern))
               : each;
}

static bool bind_part(struct binder *binder, struct context context, const struct cctl_node *node,
                      const struct formula **part)
{
    /* A part may stand both negated and not, so no rounding of its own bounds would be safe. */
    context.equivalences++;
    return node == NULL || (*part = bind_formula(binder, context, node)) != NULL;
}

const struct formula *bind_pattern(struct binder *binder, struct context context,
                                   const struct cctl_node *node)
{
    struct pattern pattern = {.pool = binder->pool, .interval = {.all = true, .span = node->span}};
    pattern.interval.kind = node->pattern == PATTERN_SHORTEST ? FORMULA_ALWAYS : FORMULA_EVENTUALLY;
    if (!bind_part(binder, context, node->left, &pattern.left) ||
        !bind_part(binder, context, node->right, &pattern.right) ||
        !bind_part(binder, context, node->opens, &pattern.opens) ||
        !bind_part(binder, context, node->closes, &pattern.closes) ||
        !bind_interval(binder, context, node, &pattern.interval))
        return NULL;
    if ((node->pattern == PATTERN_SHORTEST || node->pattern == PATTERN_LONGEST) &&
        pattern.right->kind == FORMULA_EVENTS) {
        diagnostic_hint(diagnostics_error(binder->diagnostics, node->right->span,
                                          "an event takes no time, so it cannot last"),
                        "name the phase with 'prop p = from A to B'");
        return NULL;
    }
    return scoped(&pattern, node->pattern);
}
