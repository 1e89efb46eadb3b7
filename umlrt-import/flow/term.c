#include "umlrt-import/flow/term.h"

#include <math.h>
#include <string.h>

#include "umlrt-import/flow/allocate.h"

/* A larger term is taken as unknown, so that the functions on terms may recurse. */
enum { LARGEST_TERM = 4000 };

static struct term *make(struct uml_pool *pool, struct term shape)
{
    const struct term *operands[] = {shape.condition, shape.left, shape.right};
    shape.size = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        if (operands[i] != NULL) {
            shape.size += operands[i]->size;
            shape.has_unknown |= operands[i]->has_unknown;
        }
    if (shape.size > LARGEST_TERM)
        return term_unknown(pool, shape.sort, "a very long expression");
    struct term *term = pool_allocate(pool, sizeof *term);
    *term = shape;
    if (shape.kind == TERM_TEXT || shape.operation == ACTION_WRAP)
        term->met = UML_NEW(pool, struct values);
    return term;
}

struct term *term_constant(struct uml_pool *pool, enum sort sort, int64_t value)
{
    return make(pool, (struct term){.sort = sort, .value = value, .real = (double)value});
}

struct term *term_integer(struct uml_pool *pool, int64_t value)
{
    return term_constant(pool, SORT_INTEGER, value);
}

struct term *term_boolean(struct uml_pool *pool, bool value)
{
    return term_constant(pool, SORT_BOOLEAN, value);
}

struct term *term_real(struct uml_pool *pool, double value)
{
    if (!isfinite(value))
        return term_unknown(pool, SORT_REAL, "a real that is not finite");
    return make(pool, (struct term){.sort = SORT_REAL, .real = value});
}

struct term *term_variable(struct uml_pool *pool, struct variable *variable)
{
    return make(pool, (struct term){.kind = TERM_VARIABLE, .sort = variable->sort, .variable = variable});
}

struct term *term_unknown(struct uml_pool *pool, enum sort sort, const char *text)
{
    return make(pool, (struct term){.kind = TERM_UNKNOWN, .sort = sort, .text = text, .has_unknown = true});
}

struct term *term_nonzero(struct uml_pool *pool, const char *text)
{
    struct term *term = term_unknown(pool, SORT_INTEGER, text);
    term->value = 1;
    return term;
}

struct term *term_instance(struct uml_pool *pool, enum sort sort, const int64_t *table, unsigned length,
                           const char *text)
{
    for (unsigned i = 1; i < length; i++)
        if (table[i] != table[0])
            return make(pool, (struct term){.kind = TERM_INSTANCE,
                                            .sort = sort,
                                            .table = table,
                                            .table_length = length,
                                            .text = text});
    return term_constant(pool, sort, table[0]);
}

bool term_is(const struct term *term, int64_t value)
{
    return term->kind == TERM_CONSTANT && term->sort != SORT_REAL && term->value == value;
}

static bool is_comparison(enum action_operator operation)
{
    return operation >= ACTION_LESS && operation <= ACTION_NOT_EQUAL;
}

bool term_is_comparison(const struct term *term)
{
    return term->kind == TERM_BINARY && is_comparison(term->operation);
}

bool term_orders_reals(const struct term *term)
{
    return term_is_comparison(term) && term->operation < ACTION_EQUAL && term->left->sort == SORT_REAL;
}

bool term_reads(const struct term *term, const struct variable *variable)
{
    return term != NULL && (term->variable == variable || term_reads(term->condition, variable) ||
                            term_reads(term->left, variable) || term_reads(term->right, variable));
}

bool term_is_assigned_since(const struct term *term, size_t moment)
{
    return term != NULL &&
           ((term->variable != NULL && term->variable->last_assigned > moment) ||
            term_is_assigned_since(term->condition, moment) || term_is_assigned_since(term->left, moment) ||
            term_is_assigned_since(term->right, moment));
}

enum action_operator term_mirror(enum action_operator operation)
{
    static const enum action_operator mirrored[] = {
        ACTION_GREATER, ACTION_GREATER_EQUAL, ACTION_LESS, ACTION_LESS_EQUAL, ACTION_EQUAL, ACTION_NOT_EQUAL};
    return mirrored[operation - ACTION_LESS];
}

enum action_operator term_opposite(enum action_operator operation)
{
    static const enum action_operator opposite[] = {ACTION_GREATER_EQUAL, ACTION_GREATER,   ACTION_LESS_EQUAL,
                                                    ACTION_LESS,          ACTION_NOT_EQUAL, ACTION_EQUAL};
    return opposite[operation - ACTION_LESS];
}

struct term *term_convert(struct uml_pool *pool, struct term *term, enum sort sort)
{
    if (term->sort == sort)
        return term;
    if (term->kind == TERM_UNKNOWN && (term->value == 0 || sort != SORT_BOOLEAN))
        return term_unknown(pool, sort, term->text);
    if (term->sort == SORT_STRING || sort == SORT_STRING)
        return term_unknown(pool, sort, "a string used as a number or the reverse");
    if (sort == SORT_BOOLEAN)
        return term_with(pool, term, ACTION_NOT_EQUAL, 0);
    if (term->kind == TERM_CONSTANT && term->sort != SORT_REAL)
        return term_constant(pool, sort, term->value);
    if (term->kind == TERM_CONSTANT && fabs(term->real) < 1e18)
        return term_integer(pool, (int64_t)term->real);
    if (term->kind == TERM_CONVERSION && term->left->sort != SORT_REAL)
        return term_convert(pool, term->left, sort);
    return make(pool, (struct term){.kind = TERM_CONVERSION, .sort = sort, .left = term});
}

struct term *term_not(struct uml_pool *pool, struct term *term)
{
    term = term_convert(pool, term, SORT_BOOLEAN);
    if (term->kind == TERM_CONSTANT)
        return term_boolean(pool, term->value == 0);
    if (term->kind == TERM_NOT)
        return term->left;
    if (term_is_comparison(term) && !term_orders_reals(term))
        return term_operation(pool, term_opposite(term->operation), term->left, term->right);
    return make(pool, (struct term){.kind = TERM_NOT, .sort = SORT_BOOLEAN, .left = term});
}

static struct term *binary(struct uml_pool *pool, enum sort sort, enum action_operator operation,
                           struct term *left, struct term *right)
{
    return make(pool,
                (struct term){
                    .kind = TERM_BINARY, .sort = sort, .operation = operation, .left = left, .right = right});
}

static struct term *logical(struct uml_pool *pool, enum action_operator operation, struct term *left,
                            struct term *right)
{
    bool decisive = operation == ACTION_OR;
    left = term_convert(pool, left, SORT_BOOLEAN);
    right = term_convert(pool, right, SORT_BOOLEAN);
    if (term_is(left, decisive) || term_is(right, !decisive))
        return left;
    if (term_is(right, decisive) || term_is(left, !decisive))
        return right;
    return binary(pool, SORT_BOOLEAN, operation, left, right);
}

/* A whole number against a real constant needs no reals. */
static struct term *compare_whole(struct uml_pool *pool, enum action_operator operation, struct term *whole,
                                  double real)
{
    if (real != floor(real) && operation >= ACTION_EQUAL)
        return term_boolean(pool, operation == ACTION_NOT_EQUAL);
    bool upwards = operation == ACTION_LESS || operation == ACTION_GREATER_EQUAL;
    return term_with(pool, whole, operation, (int64_t)(upwards ? ceil(real) : floor(real)));
}

static struct term *compare(struct uml_pool *pool, enum action_operator operation, struct term *left,
                            struct term *right)
{
    if (left->kind == TERM_CONSTANT && right->kind != TERM_CONSTANT)
        return compare(pool, term_mirror(operation), right, left);
    enum sort sort = MAX(left->sort, right->sort);
    if (sort == SORT_STRING && operation < ACTION_EQUAL)
        return term_unknown(pool, SORT_BOOLEAN, "the order of two strings");
    if (sort == SORT_BOOLEAN && operation < ACTION_EQUAL)
        sort = SORT_INTEGER;
    left = term_convert(pool, left, sort);
    right = term_convert(pool, right, sort);
    if (right->kind != TERM_CONSTANT)
        return binary(pool, SORT_BOOLEAN, operation, left, right);
    if (left->kind == TERM_CONSTANT && sort == SORT_INTEGER)
        return term_boolean(
            pool, action_compare(operation, (left->value > right->value) - (left->value < right->value), 0));
    if (left->kind == TERM_CONSTANT)
        return term_boolean(pool, action_compare(operation, left->real, right->real));
    if (left->kind == TERM_UNKNOWN && left->value != 0 && term_is(right, 0) && operation >= ACTION_EQUAL)
        return term_boolean(pool, operation == ACTION_NOT_EQUAL);
    if (sort == SORT_REAL && left->kind == TERM_CONVERSION && fabs(right->real) < 1e15)
        return compare_whole(pool, operation, left->left, right->real);
    struct term *truth = left->kind == TERM_CONVERSION ? left->left : left;
    if (truth->sort == SORT_BOOLEAN)
        return term_conditional(pool, truth, term_boolean(pool, action_compare(operation, 1, right->real)),
                                term_boolean(pool, action_compare(operation, 0, right->real)));
    if (left->kind == TERM_CONDITIONAL && left->left->kind == TERM_CONSTANT)
        return term_conditional(pool, left->condition, compare(pool, operation, left->left, right),
                                compare(pool, operation, left->right, right));
    return binary(pool, SORT_BOOLEAN, operation, left, right);
}

static struct term *real_arithmetic(struct uml_pool *pool, enum action_operator operation, struct term *left,
                                    struct term *right)
{
    if (left->kind == TERM_CONSTANT && right->kind == TERM_CONSTANT)
        switch (operation) {
        case ACTION_ADD:
            return term_real(pool, left->real + right->real);
        case ACTION_SUBTRACT:
            return term_real(pool, left->real - right->real);
        case ACTION_MULTIPLY:
            return term_real(pool, left->real * right->real);
        case ACTION_DIVIDE:
            if (right->real != 0)
                return term_real(pool, left->real / right->real);
            break;
        default:
            break;
        }
    return binary(pool, SORT_REAL, operation, left, right);
}

struct term *term_operation(struct uml_pool *pool, enum action_operator operation, struct term *left,
                            struct term *right)
{
    if (operation == ACTION_AND || operation == ACTION_OR)
        return logical(pool, operation, left, right);
    if (is_comparison(operation))
        return compare(pool, operation, left, right);
    enum sort sort = MAX(SORT_INTEGER, MAX(left->sort, right->sort));
    if (sort == SORT_STRING)
        return term_unknown(pool, SORT_STRING, "a computed string");
    left = term_convert(pool, left, sort);
    right = term_convert(pool, right, sort);
    if (sort == SORT_REAL)
        return real_arithmetic(pool, operation, left, right);
    int64_t value;
    if (left->kind == TERM_CONSTANT && right->kind == TERM_CONSTANT &&
        values_compute(operation, left->value, right->value, &value))
        return term_integer(pool, value);
    bool adds = operation == ACTION_ADD, multiplies = operation == ACTION_MULTIPLY;
    if (((adds || operation == ACTION_SUBTRACT) && term_is(right, 0)) || (multiplies && term_is(left, 0)) ||
        ((multiplies || operation == ACTION_DIVIDE) && term_is(right, 1)))
        return left;
    if ((adds && term_is(left, 0)) || (multiplies && (term_is(left, 1) || term_is(right, 0))))
        return right;
    return binary(pool, SORT_INTEGER, operation, left, right);
}

struct term *term_conditional(struct uml_pool *pool, struct term *condition, struct term *left,
                              struct term *right)
{
    enum sort sort = MAX(left->sort, right->sort);
    condition = term_convert(pool, condition, SORT_BOOLEAN);
    left = term_convert(pool, left, sort);
    right = term_convert(pool, right, sort);
    if (condition->kind == TERM_CONSTANT)
        return condition->value != 0 ? left : right;
    if (left->kind == TERM_CONSTANT && right->kind == TERM_CONSTANT && left->real == right->real)
        return left;
    if (sort == SORT_BOOLEAN && left->kind == TERM_CONSTANT)
        return left->value != 0 ? logical(pool, ACTION_OR, condition, right)
                                : logical(pool, ACTION_AND, term_not(pool, condition), right);
    return make(
        pool,
        (struct term){
            .kind = TERM_CONDITIONAL, .sort = sort, .condition = condition, .left = left, .right = right});
}

struct term *term_with(struct uml_pool *pool, struct term *term, enum action_operator operation,
                       int64_t number)
{
    return term_operation(pool, operation, term, term_integer(pool, number));
}

struct term *term_within(struct uml_pool *pool, struct term *term, int64_t low, int64_t high)
{
    return logical(pool, ACTION_AND, term_with(pool, term, ACTION_GREATER_EQUAL, low),
                   term_with(pool, term, ACTION_LESS_EQUAL, high));
}

struct values term_limits(const struct term *term)
{
    if (term->sort == SORT_BOOLEAN && term->kind != TERM_CONSTANT)
        return values_between(false, true);
    if (term->kind == TERM_CONSTANT)
        return values_between(term->value, term->value);
    if (term->kind == TERM_VARIABLE)
        return values_between(term->variable->minimum, term->variable->maximum);
    if (term->kind == TERM_CONVERSION && term->left->sort == SORT_BOOLEAN)
        return term_limits(term->left);
    if (term->kind == TERM_TEXT)
        return values_between(0, term->right != NULL ? INT8_MAX : INT32_MAX);
    if (term->kind != TERM_BINARY && term->kind != TERM_CONDITIONAL)
        return values_between(INT32_MIN, INT32_MAX);
    struct values left = term_limits(term->left), right = term_limits(term->right);
    if (term->kind == TERM_BINARY)
        return values_apply(term->operation, &left, &right);
    values_join(&left, &right);
    return left;
}

bool term_fits(const struct term *term, int64_t low, int64_t high)
{
    struct values limits = term_limits(term);
    return values_low(&limits) >= low && values_high(&limits) <= high;
}

struct term *term_wrap(struct uml_pool *pool, struct term *term, int64_t low, int64_t high)
{
    if (term->sort != SORT_INTEGER || term->kind == TERM_UNKNOWN || term_fits(term, low, high))
        return term;
    return term_with(pool, term, ACTION_WRAP, low < 0 ? low : high);
}

struct term *term_text_part(struct uml_pool *pool, const GPtrArray *texts, struct term *string,
                            struct term *index)
{
    if (string->kind != TERM_CONSTANT)
        return make(
            pool,
            (struct term){
                .kind = TERM_TEXT, .sort = SORT_INTEGER, .left = string, .right = index, .texts = texts});
    const char *text = string->value >= 0 && string->value < texts->len ? texts->pdata[string->value] : "";
    int64_t length = (int64_t)strlen(text);
    if (index == NULL)
        return term_integer(pool, length);
    struct term *character = term_integer(pool, 0);
    for (int64_t i = length; i-- > 0;)
        character = term_conditional(pool, term_with(pool, index, ACTION_EQUAL, i),
                                     (guchar)text[i] <= INT8_MAX
                                         ? term_integer(pool, text[i])
                                         : term_unknown(pool, SORT_INTEGER, "a character beyond ASCII"),
                                     character);
    return character;
}

struct term *term_rewrite(struct uml_pool *pool, struct term *term, term_replacer *replace, void *data)
{
    if (term == NULL)
        return NULL;
    struct term *replacement = replace(term, data);
    if (replacement != NULL)
        return replacement;
    struct term *condition = term_rewrite(pool, term->condition, replace, data);
    struct term *left = term_rewrite(pool, term->left, replace, data);
    struct term *right = term_rewrite(pool, term->right, replace, data);
    if (left == NULL || (condition == term->condition && left == term->left && right == term->right))
        return term;
    if (term->kind == TERM_TEXT)
        return term_text_part(pool, term->texts, left, right);
    if (right == NULL)
        return term->kind == TERM_NOT ? term_not(pool, left) : term_convert(pool, left, term->sort);
    if (condition != NULL)
        return term_conditional(pool, condition, left, right);
    struct term *rebuilt = term_operation(pool, term->operation, left, right);
    rebuilt->has_negative |= term->has_negative;
    if (term->is_not_negative)
        rebuilt->is_not_negative = true;
    return rebuilt;
}
