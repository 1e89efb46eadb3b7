/* Building formulas, and what can be read off their shape. */
#include "cctl2cspt/formula.h"

struct formula_pool {
    GPtrArray *blocks;
    int64_t tock_nanoseconds;
};

struct formula_pool *formula_pool_new(int64_t tock_nanoseconds)
{
    struct formula_pool *pool = g_new(struct formula_pool, 1);
    *pool = (struct formula_pool){g_ptr_array_new_with_free_func(g_free), tock_nanoseconds};
    return pool;
}

void formula_pool_free(struct formula_pool *pool)
{
    if (pool == NULL)
        return;
    g_ptr_array_unref(pool->blocks);
    g_free(pool);
}

static void *keep(struct formula_pool *pool, void *block)
{
    if (block != NULL)
        g_ptr_array_add(pool->blocks, block);
    return block;
}

static const struct event_set *keep_set(struct formula_pool *pool, const struct event_set *set)
{
    return set == NULL ? NULL : keep(pool, event_set_new(set->items, set->count));
}

static void absorb_operand(struct formula *formula, const struct formula *operand, bool negated)
{
    if (operand == NULL)
        return;
    formula->depth = MAX(formula->depth, operand->depth + 1);
    formula->size = MIN(formula->size + operand->size, UINT32_MAX / 4);
    formula->oldest_variable = MIN(formula->oldest_variable, operand->oldest_variable);
    formula->propositional &= operand->propositional;
    formula->universal &= negated ? operand->existential : operand->universal;
    formula->existential &= negated ? operand->universal : operand->existential;
}

const struct formula *formula_new(struct formula_pool *pool, struct formula parts)
{
    enum formula_kind kind = parts.kind;
    bool quantified = kind >= FORMULA_EVENTUALLY && kind <= FORMULA_AFTER;
    parts.events = keep_set(pool, parts.events);
    parts.until = keep_set(pool, parts.until);
    parts.name = keep(pool, g_strdup(parts.name));
    parts.tock_nanoseconds = pool->tock_nanoseconds;
    parts.depth = parts.size = 1;
    parts.oldest_variable = kind == FORMULA_VARIABLE ? parts.variable : FORMULA_CLOSED;
    parts.propositional = kind <= FORMULA_IFF;
    parts.universal = !quantified || parts.all;
    parts.existential = !quantified || !parts.all;
    absorb_operand(&parts, parts.left, kind == FORMULA_IMPLIES || kind == FORMULA_CONDITIONAL);
    absorb_operand(&parts, parts.right, kind == FORMULA_NOT);
    if ((kind == FORMULA_LEAST || kind == FORMULA_GREATEST) && parts.oldest_variable == parts.variable)
        parts.oldest_variable = FORMULA_CLOSED;
    if (kind == FORMULA_IFF)
        parts.universal = parts.existential = parts.universal && parts.existential;
    return keep(pool, g_memdup2(&parts, sizeof parts));
}

const struct formula *formula_connect(struct formula_pool *pool, enum formula_kind kind,
                                      const struct formula *left, const struct formula *right)
{
    return formula_new(pool, (struct formula){.kind = kind, .left = left, .right = right});
}

const struct formula *formula_join(struct formula_pool *pool, enum formula_kind kind,
                                   const struct formula *const *operands, size_t count)
{
    if (count == 0)
        return formula_connect(pool, kind == FORMULA_AND ? FORMULA_TRUE : FORMULA_FALSE, NULL, NULL);
    if (count == 1)
        return operands[0];
    size_t half = (count + 1) / 2;
    const struct formula *left = formula_join(pool, kind, operands, half);
    return formula_connect(pool, kind, left, formula_join(pool, kind, operands + half, count - half));
}

void formula_conjuncts(const struct formula *formula, GPtrArray *conjuncts)
{
    if (formula->kind != FORMULA_AND) {
        g_ptr_array_add(conjuncts, (void *)formula);
        return;
    }
    formula_conjuncts(formula->left, conjuncts);
    formula_conjuncts(formula->right, conjuncts);
}

static void collect_set(const struct event_set *set, GArray *events)
{
    for (size_t i = 0; set != NULL && i < set->count; i++)
        if (set->items[i] != EVENT_TOCK)
            g_array_append_val(events, set->items[i]);
}

static void collect_events(const struct formula *formula, GArray *events)
{
    if (formula == NULL)
        return;
    collect_set(formula->events, events);
    collect_set(formula->until, events);
    collect_events(formula->left, events);
    collect_events(formula->right, events);
}

struct event_set *formula_events(const struct formula *formula)
{
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(event_id));
    collect_events(formula, events);
    return event_set_new((const event_id *)events->data, events->len);
}

static bool find_outside(const struct event_set *set, const struct event_set *alphabet, event_id *event)
{
    for (size_t i = 0; set != NULL && i < set->count; i++)
        if (set->items[i] != EVENT_TOCK && !event_set_has(alphabet, set->items[i])) {
            *event = set->items[i];
            return true;
        }
    return false;
}

const struct formula *formula_atom_outside(const struct formula *formula, const struct event_set *alphabet,
                                           event_id *event)
{
    if (formula == NULL)
        return NULL;
    if (find_outside(formula->events, alphabet, event) || find_outside(formula->until, alphabet, event))
        return formula;
    const struct formula *found = formula_atom_outside(formula->left, alphabet, event);
    return found != NULL ? found : formula_atom_outside(formula->right, alphabet, event);
}

bool formula_has_modality(const struct formula *formula)
{
    return formula != NULL && (formula->kind == FORMULA_AFTER || formula_has_modality(formula->left) ||
                               formula_has_modality(formula->right));
}

/* Whether it has the same value at a foreign event as in the state before. */
static bool is_condition(const struct formula *formula)
{
    return formula == NULL || (formula->propositional && formula->kind != FORMULA_EVENTS &&
                               is_condition(formula->left) && is_condition(formula->right));
}

/* `renewed` says that the formula is demanded again after every foreign event. Only there can such an event
 * not be used to slip past a [e]. */
static bool sees_other_events(const struct formula *formula, bool renewed)
{
    if (formula == NULL || formula->propositional)
        return false;
    const struct formula *left = formula->left, *right = formula->right;
    switch (formula->kind) {
    case FORMULA_AFTER:
        return !(renewed && formula->all) || sees_other_events(right, false);
    case FORMULA_ALWAYS:
        return sees_other_events(right, formula->all);
    case FORMULA_AND:
        return sees_other_events(left, renewed) || sees_other_events(right, renewed);
    case FORMULA_IMPLIES:
    case FORMULA_OR:
        return sees_other_events(left, renewed && formula->kind == FORMULA_OR && is_condition(right)) ||
               sees_other_events(right, renewed && is_condition(left));
    default:
        return sees_other_events(left, false) || sees_other_events(right, false);
    }
}

bool formula_sees_other_events(const struct formula *formula)
{
    return sees_other_events(formula, false);
}
