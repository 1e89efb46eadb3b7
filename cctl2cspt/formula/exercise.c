/* The formula whose witness exercises a requirement, after Beer, Ben-David, Eisner and Rodeh, "Efficient
 * detection of vacuity in ACTL formulas", CAV 1997. Only triggers are tested, and not every subformula: a
 * pass is vacuous if none of its triggers can occur. */
#include "cctl2cspt/formula.h"

static const struct formula *negation(struct formula_pool *pool, const struct formula *formula)
{
    return formula->kind == FORMULA_NOT ? formula->right : formula_connect(pool, FORMULA_NOT, NULL, formula);
}

static const struct formula *on_some_run(struct formula_pool *pool, const struct formula *formula,
                                         enum formula_kind kind, const struct formula *left,
                                         const struct formula *right)
{
    struct formula parts = *formula;
    parts.kind = kind;
    parts.all = false;
    parts.left = left;
    parts.right = right;
    return formula_new(pool, parts);
}

/* An existential formula that follows from `formula` wherever time can pass, and whose witness runs up to the
 * response. */
static const struct formula *response_of(struct formula_pool *pool, const struct formula *formula)
{
    if (formula->propositional)
        return formula;
    switch (formula->kind) {
    case FORMULA_AND: {
        const struct formula *left = response_of(pool, formula->left);
        return formula_connect(pool, FORMULA_AND, left, response_of(pool, formula->right));
    }
    case FORMULA_EVENTUALLY:
    case FORMULA_UNTIL:
        return on_some_run(pool, formula, FORMULA_EVENTUALLY, NULL, response_of(pool, formula->right));
    case FORMULA_NEXT:
    case FORMULA_SUCCESSOR:
        return on_some_run(pool, formula, FORMULA_NEXT, NULL, response_of(pool, formula->right));
    default:
        return formula_connect(pool, FORMULA_TRUE, NULL, NULL);
    }
}

/* NULL if the consequence is `false`: then the very point is that the trigger does not occur. */
static const struct formula *consequence_of(struct formula_pool *pool, const struct formula *formula)
{
    if (formula->kind == FORMULA_FALSE)
        return NULL;
    const struct formula *inner = formula_exercise(pool, formula);
    return inner != NULL ? inner : response_of(pool, formula);
}

static const struct formula *triggered(struct formula_pool *pool, const struct formula *trigger,
                                       const struct formula *consequence)
{
    const struct formula *then = consequence_of(pool, consequence);
    return then == NULL ? NULL : formula_connect(pool, FORMULA_AND, trigger, then);
}

static const struct formula *exercise_disjunction(struct formula_pool *pool, const struct formula *formula)
{
    /* `!req | AF ack` is an implication. `a | b` is not, and nor is `done | AF ack`. */
    const struct formula *left = formula->left, *right = formula->right;
    if (left->kind == FORMULA_NOT && left->propositional && !right->propositional)
        return triggered(pool, left->right, right);
    if (right->kind == FORMULA_NOT && right->propositional && !left->propositional)
        return triggered(pool, right->right, left);
    return NULL;
}

static const struct formula *exercise_conjunction(struct formula_pool *pool, const struct formula *formula)
{
    /* A side without a trigger says something in any case, unless it is plainly true. */
    const struct formula *left = formula_exercise(pool, formula->left);
    const struct formula *right = formula_exercise(pool, formula->right);
    if (left != NULL && right != NULL)
        return formula_connect(pool, FORMULA_OR, left, right);
    return formula->left->kind == FORMULA_TRUE ? right : formula->right->kind == FORMULA_TRUE ? left : NULL;
}

/* `A[!p W (p & f)]` asks for f at the first p. */
static const struct formula *exercise_first(struct formula_pool *pool, const struct formula *formula)
{
    const struct formula *left = formula->left, *right = formula->right;
    if (right->kind != FORMULA_AND || !right->left->propositional || formula->low != 0 ||
        !((left->kind == FORMULA_NOT && left->right == right->left) ||
          (right->left->kind == FORMULA_NOT && right->left->right == left)))
        return NULL;
    const struct formula *first = triggered(pool, right->left, right->right);
    return first == NULL ? NULL : on_some_run(pool, formula, FORMULA_UNTIL, left, first);
}

/* `A[f W closing]`, as a pattern's scope makes it. */
static const struct formula *exercise_scope(struct formula_pool *pool, const struct formula *formula)
{
    const struct formula *inner = formula_exercise(pool, formula->left);
    if (inner == NULL || formula->low != 0 || !formula->right->propositional)
        return NULL;
    const struct formula *open = negation(pool, formula->right);
    return on_some_run(pool, formula, FORMULA_UNTIL, open, formula_connect(pool, FORMULA_AND, open, inner));
}

const struct formula *formula_exercise(struct formula_pool *pool, const struct formula *formula)
{
    const struct formula *inner = NULL;
    switch (formula->kind) {
    case FORMULA_IMPLIES:
        return triggered(pool, formula->left, formula->right);
    case FORMULA_OR:
        return exercise_disjunction(pool, formula);
    case FORMULA_AND:
        return exercise_conjunction(pool, formula);
    case FORMULA_WEAK_UNTIL:
        return !formula->all ? NULL
               : formula->left->propositional && !formula->right->propositional
                   ? exercise_first(pool, formula)
                   : exercise_scope(pool, formula);
    case FORMULA_ALWAYS:
        inner = formula->all ? formula_exercise(pool, formula->right) : NULL;
        return inner == NULL ? NULL : on_some_run(pool, formula, FORMULA_EVENTUALLY, NULL, inner);
    case FORMULA_AFTER:
        inner = formula->all ? consequence_of(pool, formula->right) : NULL;
        return inner == NULL ? NULL : on_some_run(pool, formula, FORMULA_AFTER, NULL, inner);
    default:
        return NULL;
    }
}

bool formula_has_witness(const struct formula *formula)
{
    if (formula->universal)
        return false;
    if (formula->kind == FORMULA_AND || formula->kind == FORMULA_OR)
        return formula_has_witness(formula->left) || formula_has_witness(formula->right);
    return !formula->all;
}
