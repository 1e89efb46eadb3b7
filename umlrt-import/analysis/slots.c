#include "umlrt-import/analysis/slots.h"

struct values *slots_at(const struct slots *slots, struct values *state, const struct variable *variable)
{
    return &state[slots->of[variable->position]];
}

struct values *slots_copy(const struct slots *slots, const struct values *state)
{
    return g_memdup2(state, (slots->count + 1) * sizeof *state);
}

static bool narrow_comparison(const struct slots *slots, struct values *state, struct term *term,
                              bool outcome)
{
    enum action_operator comparison = outcome ? term->operation : term_opposite(term->operation);
    struct values left = slots_evaluate(slots, state, term->left),
                  right = slots_evaluate(slots, state, term->right);
    left = values_filter(&left, comparison, &right);
    right = values_filter(&right, term_mirror(comparison), &left);
    if (term->left->variable != NULL)
        *slots_at(slots, state, term->left->variable) = left;
    if (term->right->variable != NULL)
        *slots_at(slots, state, term->right->variable) = right;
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
