/* The condition of an #if. A name that is left in it may be one of the build's flags, so it has any value. */
#include "umlrt-import/action/compute.h"
#include "umlrt-import/action/grammar.h"

static bool evaluate(const struct action_expression *expression, int64_t *value);

static bool evaluate_binary(const struct action_expression *expression, int64_t *value)
{
    int64_t left = 0, right = 0;
    bool has_left = evaluate(expression->left, &left), has_right = evaluate(expression->right, &right);
    bool decisive = expression->operator== ACTION_OR;
    if ((decisive || expression->operator== ACTION_AND) &&
        ((has_left && (left != 0) == decisive) || (has_right && (right != 0) == decisive))) {
        *value = decisive;
        return true;
    }
    /* A negative number may be taken as unsigned. */
    return has_left && has_right && action_compute(expression->operator, left, right, value) && *value >= 0;
}

static bool evaluate(const struct action_expression *expression, int64_t *value)
{
    *value = expression->value;
    if (expression->kind == ACTION_BINARY)
        return evaluate_binary(expression, value);
    if (expression->operator!= ACTION_NOT)
        return expression->kind == ACTION_INTEGER || expression->kind == ACTION_BOOLEAN;
    bool is_known = evaluate(expression->left, value);
    *value = *value == 0;
    return is_known;
}

bool action_condition(const GArray *words, struct uml_pool *pool, bool *holds)
{
    g_autoptr(GArray) omitted = g_array_new(FALSE, FALSE, sizeof(struct span));
    struct reading reading = {.pool = pool,
                              .words = &g_array_index(words, struct word, 0),
                              .count = words->len,
                              .omitted = omitted};
    struct action_statement *holder = grammar_statement_node(&reading, ACTION_EXPRESSION, 0);
    holder->expression = grammar_expression(&reading);
    int64_t value = 0;
    bool is_known = reading.fault == NULL && reading_peek(&reading, 0)->kind == WORD_END &&
                    !action_is_too_deep(holder) && evaluate(holder->expression, &value);
    *holds = value != 0;
    return is_known;
}
