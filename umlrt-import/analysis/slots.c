#include <string.h>

#include "umlrt-import/analysis/slots.h"

struct values *slots_at(const struct slots *slots, struct values *state, const struct variable *variable)
{
    return &state[slots->of[variable->position]];
}

struct values *slots_copy(const struct slots *slots, const struct values *state)
{
    return g_memdup2(state, (slots->count + 1) * sizeof *state);
}

/* The variable that has the term's value in this state, or NULL. */
static const struct variable *subject_of(const struct slots *slots, const struct values *state,
                                         struct term *term)
{
    if (term->operation != ACTION_WRAP || term->left->variable == NULL)
        return term->variable;
    int64_t low, high;
    action_wrap_limits(term->right->value, &low, &high);
    struct values values = slots_evaluate(slots, state, term->left);
    return values_low(&values) >= low && values_high(&values) <= high ? term->left->variable : NULL;
}

static bool narrow_comparison(const struct slots *slots, struct values *state, struct term *term,
                              bool outcome)
{
    enum action_operator comparison = outcome ? term->operation : term_opposite(term->operation);
    struct values left = slots_evaluate(slots, state, term->left),
                  right = slots_evaluate(slots, state, term->right);
    left = values_filter(&left, comparison, &right);
    right = values_filter(&right, term_mirror(comparison), &left);
    const struct variable *first = subject_of(slots, state, term->left),
                          *second = subject_of(slots, state, term->right);
    if (first != NULL)
        *slots_at(slots, state, first) = left;
    if (second != NULL)
        *slots_at(slots, state, second) = right;
    return !values_is_empty(&left) && !values_is_empty(&right);
}

bool slots_narrow(const struct slots *slots, struct values *state, struct term *term, bool outcome)
{
    if (term->kind == TERM_NOT)
        return slots_narrow(slots, state, term->left, !outcome);
    if (term_is_comparison(term))
        return narrow_comparison(slots, state, term, outcome);
    if (term->kind == TERM_BINARY && (term->operation == ACTION_AND) == outcome)
        return slots_narrow(slots, state, term->left, outcome) &&
               slots_narrow(slots, state, term->right, outcome);
    struct values values = slots_evaluate(slots, state, term);
    if (term->variable != NULL)
        *slots_at(slots, state, term->variable) = values_between(outcome, outcome);
    return values_has(&values, outcome);
}

static struct values evaluate_conditional(const struct slots *slots, const struct values *state,
                                          struct term *term)
{
    struct values result = {0};
    for (int outcome = 0; outcome < 2; outcome++) {
        g_autofree struct values *branch = slots_copy(slots, state);
        if (slots_narrow(slots, branch, term->condition, outcome)) {
            struct values values = slots_evaluate(slots, branch, outcome ? term->left : term->right);
            values_join(&result, &values);
        }
    }
    return result;
}

static struct values evaluate_binary(const struct slots *slots, const struct values *state, struct term *term)
{
    struct values left = slots_evaluate(slots, state, term->left),
                  right = slots_evaluate(slots, state, term->right);
    term->has_negative |= values_low(&left) < 0 || values_low(&right) < 0;
    if (term->is_not_negative)
        left = values_clip(&left, 0, INT64_MAX);
    if (term->met != NULL)
        values_join(term->met, &left);
    if (term->sort != SORT_BOOLEAN)
        return values_apply(term->operation, &left, &right);
    if (!term_is_comparison(term)) {
        bool decisive = term->operation == ACTION_OR;
        struct values result = values_clip(&left, decisive, decisive);
        if (values_has(&left, !decisive))
            values_join(&result, &right);
        return result;
    }
    struct values holding = values_filter(&left, term->operation, &right);
    struct values failing = values_filter(&left, term_opposite(term->operation), &right);
    return values_between(values_is_empty(&failing), !values_is_empty(&holding));
}

static struct values evaluate_text(const struct slots *slots, const struct values *state, struct term *term)
{
    struct values strings = slots_evaluate(slots, state, term->left), results = {0};
    struct values places = term->right != NULL ? slots_evaluate(slots, state, term->right) : results;
    values_join(term->met, &strings);
    for (guint number = 0; number < term->texts->len; number++) {
        if (!values_has(&strings, number))
            continue;
        const char *text = term->texts->pdata[number];
        int64_t length = (int64_t)strlen(text);
        if (term->right == NULL)
            values_add(&results, length);
        else if (values_low(&places) < 0 || values_high(&places) >= length)
            values_add(&results, 0);
        for (int64_t i = 0; i < length; i++)
            if (values_has(&places, i))
                values_add(&results, text[i]);
    }
    return results;
}

struct values slots_evaluate(const struct slots *slots, const struct values *state, struct term *term)
{
    struct values values = {0};
    switch (term->kind) {
    case TERM_VARIABLE:
        return state[slots->of[term->variable->position]];
    case TERM_NOT:
        values = slots_evaluate(slots, state, term->left);
        return values_between(!values_has(&values, true), values_has(&values, false));
    case TERM_BINARY:
        return evaluate_binary(slots, state, term);
    case TERM_CONDITIONAL:
        return evaluate_conditional(slots, state, term);
    case TERM_TEXT:
        return evaluate_text(slots, state, term);
    case TERM_CONVERSION:
        return slots_evaluate(slots, state, term->left);
    case TERM_INSTANCE:
        for (unsigned i = 0; i < term->table_length; i++)
            values_add(&values, term->table[i]);
        return values;
    default:
        return values_between(term->value, term->value);
    }
}

static struct term *spell_wrap(struct uml_pool *pool, const struct term *wrap, struct term *value)
{
    int64_t low, high;
    action_wrap_limits(wrap->right->value, &low, &high);
    if (values_low(wrap->met) >= low && values_high(wrap->met) <= high)
        return value;
    struct term *above = term_with(pool, value, ACTION_ADD, -low);
    above = values_low(wrap->met) >= low ? term_with(pool, above, ACTION_REMAINDER, high - low + 1)
                                         : term_with(pool, above, ACTION_BIT_AND, high - low);
    return term_with(pool, above, ACTION_SUBTRACT, -low);
}

struct term *slots_spell_out(struct term *term, void *pool)
{
    if (term->met == NULL)
        return NULL;
    struct term *left = term_rewrite(pool, term->left, slots_spell_out, pool), *part = NULL;
    if (term->kind != TERM_TEXT)
        return spell_wrap(pool, term, left);
    struct term *index = term_rewrite(pool, term->right, slots_spell_out, pool);
    for (guint number = 0; number < term->texts->len; number++) {
        if (!values_has(term->met, number))
            continue;
        struct term *string = term_constant(pool, SORT_STRING, number);
        struct term *own = term_text_part(pool, term->texts, string, index);
        part = part == NULL
                   ? own
                   : term_conditional(pool, term_operation(pool, ACTION_EQUAL, left, string), own, part);
    }
    return part != NULL ? part : term_integer(pool, 0);
}
