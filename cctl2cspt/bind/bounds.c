/* Bounds and durations. The script does plain arithmetic; only sums and multiples of durations are ours,
 * since CSPM has no units. */
#include <inttypes.h>

#include "cctl2cspt/bind/binder.h"
#include "cctl2cspt/formula/text.h"

/* A number, or so many nanoseconds. */
struct quantity {
    int64_t amount;
    bool is_duration;
};

enum { MAXIMUM_OPERATORS = 200 };

static bool mentions_duration(const struct binder *binder, const struct entry *names, struct phrase phrase)
{
    for (const struct token *token = phrase.first; token < phrase.end; token++) {
        const struct entry *entry =
            token->kind == TOKEN_NAME ? binder_find(binder, names, token->text) : NULL;
        if (token->kind == TOKEN_DURATION || (entry != NULL && entry->kind == ENTRY_DURATION))
            return true;
    }
    return false;
}

/* The last of `symbols` that stands between two operands outside all brackets, or NULL. */
static const struct token *last_operator(struct phrase phrase, const char *symbols)
{
    const struct token *found = NULL;
    for (const struct token *token = token_skip(phrase.first); token < phrase.end; token = token_skip(token))
        if (token_is_one_of(token, symbols) && !token_is_one_of(token - 1, "+ - * / %") &&
            token + 1 < phrase.end)
            found = token;
    return found;
}

/* NULL, or what is wrong. */
static const char *combine(char operation, struct quantity left, struct quantity right,
                           struct quantity *result)
{
    static const char *const too_large = "this duration is too large";
    result->is_duration = left.is_duration || right.is_duration;
    if (operation == '*') {
        if (left.is_duration && right.is_duration)
            return "two durations cannot be multiplied";
        return __builtin_mul_overflow(left.amount, right.amount, &result->amount) ? too_large : NULL;
    }
    if (operation == '/') {
        if (right.amount <= 0 || (right.is_duration && !left.is_duration) || left.amount % right.amount != 0)
            return "this division has no exact result";
        *result = (struct quantity){left.amount / right.amount, left.is_duration && !right.is_duration};
        return NULL;
    }
    if (left.is_duration != right.is_duration && (left.is_duration ? right : left).amount != 0)
        return "a duration and a bare number do not add up; give the number a unit";
    bool overflows = operation == '+' ? __builtin_add_overflow(left.amount, right.amount, &result->amount)
                                      : __builtin_sub_overflow(left.amount, right.amount, &result->amount);
    return overflows ? too_large : NULL;
}

static bool measure(struct binder *binder, const struct entry *names, struct phrase phrase, unsigned depth,
                    struct quantity *result)
{
    const struct token *first = phrase.first;
    if (!mentions_duration(binder, names, phrase)) {
        const struct value *value = binder_evaluate(binder, names, phrase);
        result->is_duration = false;
        return value != NULL && script_integer(binder->script, value, phrase_span(phrase), &result->amount,
                                               binder->diagnostics);
    }
    if (first + 1 == phrase.end) {
        bool literal = first->kind == TOKEN_DURATION;
        *result = (struct quantity){
            literal ? first->nanoseconds : binder_find(binder, names, first->text)->nanoseconds, true};
        return true;
    }
    const struct token *symbol = last_operator(phrase, "+ -");
    symbol = symbol != NULL ? symbol : last_operator(phrase, "* /");
    const char *problem = "durations can only be added, subtracted, multiplied and divided";
    struct quantity left, right;
    if (depth > MAXIMUM_OPERATORS) {
        problem = "this duration has too many operators";
    } else if (token_is(first, "(") && token_skip(first) == phrase.end) {
        return measure(binder, names, (struct phrase){first + 1, phrase.end - 1}, depth + 1, result);
    } else if (symbol != NULL) {
        if (!measure(binder, names, (struct phrase){first, symbol}, depth + 1, &left) ||
            !measure(binder, names, (struct phrase){symbol + 1, phrase.end}, depth + 1, &right))
            return false;
        problem = combine(symbol->text[0], left, right, result);
    }
    if (problem != NULL)
        diagnostics_error(binder->diagnostics, phrase_span(phrase), "%s", problem);
    return problem == NULL;
}

bool bind_constant(struct binder *binder, const struct entry *names, struct phrase phrase,
                   struct entry *entry)
{
    entry->kind = ENTRY_VALUE;
    if (!mentions_duration(binder, names, phrase))
        return (entry->value = binder_evaluate(binder, names, phrase)) != NULL;
    struct quantity quantity;
    if (!measure(binder, names, phrase, 0, &quantity))
        return false;
    if (quantity.is_duration) {
        entry->kind = ENTRY_DURATION;
        entry->nanoseconds = quantity.amount;
        return true;
    }
    g_autofree char *number = g_strdup_printf("%" PRId64, quantity.amount);
    return (entry->value = script_evaluate_text(binder->script, number, binder->diagnostics)) != NULL;
}

static bool is_infinity(struct phrase phrase)
{
    return phrase.first + 1 == phrase.end && token_is(phrase.first, "inf");
}

bool binder_is_time(struct binder *binder, const struct entry *names, struct phrase phrase)
{
    if (is_infinity(phrase) || mentions_duration(binder, names, phrase))
        return true;
    struct binder quiet = *binder;
    quiet.diagnostics = diagnostics_new();
    struct quantity quantity;
    bool number = measure(&quiet, names, phrase, 0, &quantity);
    diagnostics_free(quiet.diagnostics);
    return number;
}

static bool round_to_tocks(struct binder *binder, struct span span, enum rounding rounding, int64_t *amount)
{
    struct formula clock = {.tock_nanoseconds = binder->vocabulary->tock_nanoseconds};
    bool fits = *amount % clock.tock_nanoseconds == 0;
    *amount = *amount / clock.tock_nanoseconds + (!fits && rounding == ROUND_UP);
    if (fits)
        return true;
    g_autofree char *tock = formula_time_text(&clock, 1), *rounded = formula_time_text(&clock, *amount);
    struct diagnostic *problem =
        rounding == ROUND_NEVER
            ? diagnostics_error(binder->diagnostics, span, "this is not a multiple of the tick, %s", tock)
            : diagnostics_warning(
                  binder->diagnostics, span,
                  "this is not a multiple of the tick, %s; it is taken as %s, on the safe side", tock,
                  rounded);
    diagnostic_hint(problem, "choose a --tick that divides it");
    return rounding != ROUND_NEVER;
}

/* As in struct vocabulary. */
static int64_t tock_length(const struct binder *binder)
{
    return binder->vocabulary == NULL ? 0 : binder->vocabulary->tock_nanoseconds;
}

/* How many tocks a bare 1 stands for. */
static int64_t tocks_in_unit(const struct binder *binder)
{
    return tock_length(binder) < 0 ? DURATION_OF_BARE_ONE / -tock_length(binder) : 1;
}

static bool bind_bound(struct binder *binder, const struct entry *names, struct phrase phrase,
                       enum rounding rounding, uint64_t *tocks)
{
    struct span span = phrase_span(phrase);
    bool has_units = tock_length(binder) > 0;
    struct quantity quantity;
    if (!measure(binder, names, phrase, 0, &quantity))
        return false;
    if (quantity.amount < 0) {
        diagnostics_error(binder->diagnostics, span, "a bound cannot be negative");
        return false;
    }
    if (quantity.amount != 0 && quantity.is_duration != has_units) {
        if (has_units)
            diagnostic_hint(diagnostics_error(binder->diagnostics, span, "this bound needs a unit"),
                            "write %" PRId64 "s or %" PRId64 "ms, say", quantity.amount, quantity.amount);
        else
            diagnostic_hint(diagnostics_error(binder->diagnostics, span, "time has no units in this model"),
                            "write a bare number, which counts tocks");
        return false;
    }
    if (has_units && !round_to_tocks(binder, span, rounding, &quantity.amount))
        return false;
    if (quantity.amount > FORMULA_MAXIMUM_BOUND / tocks_in_unit(binder)) {
        diagnostic_hint(diagnostics_error(binder->diagnostics, span,
                                          "a bound can be at most %" PRId64 " units of time",
                                          FORMULA_MAXIMUM_BOUND),
                        "write inf for no bound");
        return false;
    }
    *tocks = quantity.amount * tocks_in_unit(binder);
    return true;
}

/* `grows_stricter` says whether the operator demands more as this end of its interval grows. */
static enum rounding safe_rounding(struct context context, enum formula_kind kind, bool grows_stricter)
{
    if (context.equivalences > 0 || kind >= FORMULA_NEXT)
        return ROUND_NEVER;
    return grows_stricter == (context.negations % 2 == 0) ? ROUND_UP : ROUND_DOWN;
}

bool bind_interval(struct binder *binder, struct context context, const struct cctl_node *node,
                   struct formula *parts)
{
    enum formula_kind kind = parts->kind;
    bool forbids = kind == FORMULA_ALWAYS || kind == FORMULA_RELEASE;
    parts->low = 0;
    parts->high = kind >= FORMULA_NEXT ? (uint64_t)tocks_in_unit(binder) : FORMULA_UNBOUNDED;
    if (node->high.first == NULL) {
        if (kind < FORMULA_NEXT || tock_length(binder) <= 0 || binder->vocabulary->is_tock_given)
            return true;
        diagnostic_hint(diagnostics_error(binder->diagnostics, node->span,
                                          "this speaks of the next tick, and the model has none"),
                        "say how much later, as in AX[10ms], or give --tick");
        return false;
    }
    struct phrase finite = kind >= FORMULA_NEXT ? node->high : node->low;
    if (finite.first != NULL && is_infinity(finite)) {
        diagnostics_error(binder->diagnostics, phrase_span(finite),
                          "only the upper end of an interval can be inf");
        return false;
    }
    if (node->low.first != NULL &&
        !bind_bound(binder, context.names, node->low, safe_rounding(context, kind, !forbids), &parts->low))
        return false;
    if (!is_infinity(node->high) &&
        !bind_bound(binder, context.names, node->high,
                    safe_rounding(context, kind, forbids || kind == FORMULA_WEAK_UNTIL), &parts->high))
        return false;
    if (parts->low <= parts->high)
        return true;
    struct formula clock = {.tock_nanoseconds = tock_length(binder)};
    g_autofree char *low = formula_bound_text(&clock, parts->low),
                    *high = formula_bound_text(&clock, parts->high);
    diagnostic_hint(diagnostics_error(binder->diagnostics,
                                      phrase_span((struct phrase){node->low.first, node->high.end}),
                                      "the interval [%s,%s] is empty", low, high),
                    "the lower bound comes first");
    return false;
}
