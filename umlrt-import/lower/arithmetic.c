/* C++'s whole numbers as unbounded ones. A result of unsigned type that would wrap round stands as the
 * negative number that it is congruent to. That is right for sums, products and bits, and once it is stored
 * in an int; any use that could tell the two apart is checked. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "umlrt-import/lower/operand.h"

/* A float holds every whole number up to this. */
enum { FLOAT_EXACT = 1 << FLT_MANT_DIG };

/* NULL for the types that C++ promotes to int. */
static const struct uml_type *promoted_type(const struct operand *operand)
{
    const struct uml_type *type = operand_shape(operand)->type;
    return type != NULL && type->kind == UML_TYPE_INTEGER && type->maximum > INT32_MAX && !operand->is_address
               ? type
               : NULL;
}

static const struct uml_type *common_type(const struct uml_type *left, const struct uml_type *right)
{
    if (left == NULL || right == NULL)
        return left != NULL ? left : right;
    return left->maximum > right->maximum || (left->maximum == right->maximum && left->minimum == 0) ? left
                                                                                                     : right;
}

static bool is_unsigned(const struct uml_type *type)
{
    return type != NULL && type->minimum == 0;
}

/* `is_harmless` may be NULL. */
static void check_not_negative(struct builder *builder, const struct operand *operand,
                               struct term *is_harmless, const char *text)
{
    struct uml_pool *pool = builder->pool;
    struct term *value = operand_value(builder, operand);
    if (value->sort != SORT_INTEGER || (value->variable != NULL && value->variable->minimum >= 0))
        return;
    struct term *is_right = term_with(pool, value, ACTION_GREATER_EQUAL, 0);
    build_check(builder,
                is_harmless != NULL ? term_operation(pool, ACTION_OR, is_harmless, is_right) : is_right,
                pool_format(pool, "'%s' takes a negative number as unsigned", text));
}

static void check_widening(struct builder *builder, const struct operand *source, const struct uml_type *type)
{
    const struct uml_type *own = promoted_type(source);
    if (is_unsigned(own) && type != NULL && (type->kind == UML_TYPE_REAL || type->maximum > own->maximum))
        check_not_negative(builder, source, NULL,
                           pool_format(builder->pool, "a conversion to %s", type->name));
}

static bool is_float(const struct uml_type *type)
{
    return type != NULL && is_among(type->name, "float Float EFloat");
}

static struct term *round_to_float(struct builder *builder, const struct operand *source)
{
    struct uml_pool *pool = builder->pool;
    struct term *value = operand_value(builder, source);
    if (is_float(operand_shape(source)->type) || value->has_unknown)
        return value;
    if (value->kind == TERM_CONSTANT && fabs(value->real) <= FLT_MAX)
        return term_real(pool, (float)value->real);
    struct term *rounded = term_unknown(pool, SORT_REAL, "a number rounded to float");
    return value->sort <= SORT_INTEGER
               ? term_conditional(pool, term_within(pool, value, -FLOAT_EXACT, FLOAT_EXACT), value, rounded)
               : rounded;
}

static bool has_32_bits(const struct uml_type *type)
{
    return type != NULL && type->kind == UML_TYPE_INTEGER &&
           (type->maximum == INT32_MAX || type->maximum == UINT32_MAX);
}

static struct term *wrap(struct builder *builder, const struct term *constant, bool is_signed)
{
    int64_t bits = constant->value & UINT32_MAX;
    return term_integer(builder->pool, is_signed && bits > INT32_MAX ? bits - UINT32_MAX - 1 : bits);
}

struct term *arithmetic_convert(struct builder *builder, const struct operand *source,
                                const struct uml_type *type)
{
    struct term *value = operand_value(builder, source);
    const struct uml_type *own = promoted_type(source);
    if (has_32_bits(type) && value->kind == TERM_CONSTANT && value->sort == SORT_INTEGER)
        return value->value >= type->minimum && value->value <= type->maximum
                   ? value
                   : wrap(builder, value, !is_unsigned(type));
    check_widening(builder, source, type);
    /* A variable's range lets through constants that are too large for the script. */
    if (has_32_bits(type) && own != NULL && own->maximum > type->maximum)
        build_check(builder, term_within(builder->pool, value, INT32_MIN, type->maximum),
                    pool_format(builder->pool, "a conversion to %s overflows", type->name));
    return is_float(type) ? round_to_float(builder, source) : value;
}

struct operand *arithmetic_result(struct builder *builder, struct term *value, const struct operand *left,
                                  const struct operand *right)
{
    struct operand *result = operand_of(builder, value);
    if (value->sort == SORT_INTEGER)
        result->type = common_type(promoted_type(left), promoted_type(right));
    return result;
}

/* Constants wrap round as in C++. Any other result must fit in 32 bits, with a sign or without. */
static void fit_unsigned(struct builder *builder, struct operand *result, const char *text)
{
    struct term *fits = term_within(builder->pool, result->value, INT32_MIN, UINT32_MAX);
    if (term_is(fits, false))
        result->value = wrap(builder, result->value, false);
    else
        build_check(builder, fits, pool_format(builder->pool, "'%s' overflows as unsigned", text));
}

/* Of the ways in which an int overflows, C++ defines only this one. */
static void fit_shifted(struct builder *builder, struct operand *result, const char *text)
{
    if (result->value->kind == TERM_CONSTANT && result->value->value <= UINT32_MAX)
        result->value = wrap(builder, result->value, true);
    else
        build_check(builder, term_with(builder->pool, result->value, ACTION_LESS_EQUAL, INT32_MAX),
                    pool_format(builder->pool, "'%s' overflows", text));
}

static bool needs_sign(enum action_operator operation)
{
    return operation == ACTION_DIVIDE || operation == ACTION_REMAINDER ||
           (operation >= ACTION_SHIFT_RIGHT && operation <= ACTION_GREATER_EQUAL);
}

/* A constant whose sign matters to an operation on 32 unsigned bits loses it, as in C++. */
static const struct operand *as_unsigned(struct builder *builder, enum action_operator operation,
                                         const struct operand *operand, const struct term *other)
{
    const struct term *value = operand_value(builder, operand);
    bool compares =
        (operation == ACTION_EQUAL || operation == ACTION_NOT_EQUAL) && other->kind == TERM_CONSTANT;
    return value->kind == TERM_CONSTANT && value->value < 0 && (needs_sign(operation) || compares)
               ? arithmetic_result(builder, wrap(builder, value, false), operand, operand)
               : operand;
}

static void check_unsigned(struct builder *builder, enum action_operator operation,
                           const struct operand *operand, const struct operand *other, const char *text)
{
    struct uml_pool *pool = builder->pool;
    if (needs_sign(operation))
        check_not_negative(builder, operand, NULL, text);
    else if ((operation == ACTION_EQUAL || operation == ACTION_NOT_EQUAL) && promoted_type(other) != NULL)
        check_not_negative(builder, operand,
                           term_with(pool, operand_value(builder, other), ACTION_LESS_EQUAL, INT32_MAX),
                           text);
}

/* Made of numbers and of names in capitals that the model does not define, such as `RAND_MAX / 2`. */
static bool is_header_constant(const struct term *term)
{
    if (term->kind == TERM_BINARY)
        return is_header_constant(term->left) &&
               (term->right->kind == TERM_CONSTANT || is_header_constant(term->right));
    return term->kind == TERM_UNKNOWN &&
           term->text[strspn(term->text, G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0';
}

static bool is_double(struct builder *builder, const struct operand *operand)
{
    return operand_value(builder, operand)->sort == SORT_REAL && !is_float(operand_shape(operand)->type);
}

/* What the operand is worth beside a float. Rounding cannot carry a number past a small constant. */
static struct term *beside_float(struct builder *builder, enum action_operator operation,
                                 const struct operand *operand, const struct term *other)
{
    bool compares = operation >= ACTION_LESS && operation <= ACTION_NOT_EQUAL;
    return compares && other->kind == TERM_CONSTANT && fabs(other->real) < FLOAT_EXACT
               ? operand_value(builder, operand)
               : round_to_float(builder, operand);
}

struct operand *arithmetic_apply(struct builder *builder, enum action_operator operation,
                                 const struct operand *left, const struct operand *right, const char *text)
{
    struct term *first = operand_value(builder, left), *second = operand_value(builder, right);
    bool is_shift = operation == ACTION_SHIFT_LEFT || operation == ACTION_SHIFT_RIGHT;
    const struct operand *peer = is_shift ? left : right;
    const struct uml_type *type = MAX(first->sort, second->sort) == SORT_REAL
                                      ? uml_type_named(builder->translation->model, "double")
                                      : common_type(promoted_type(left), promoted_type(peer));
    if (has_32_bits(type)) {
        left = as_unsigned(builder, operation, left, second);
        right = is_shift ? right : as_unsigned(builder, operation, right, first);
        peer = is_shift ? left : right;
        first = operand_value(builder, left);
        second = operand_value(builder, right);
    }
    const struct operand *operands[] = {left, peer};
    for (size_t i = 0; i < 2; i++) {
        check_widening(builder, operands[i], type);
        if (is_unsigned(type) && type->kind == UML_TYPE_INTEGER)
            check_unsigned(builder, operation, operands[i], operands[1 - i], text);
    }
    bool is_single = MAX(first->sort, second->sort) == SORT_REAL && !is_double(builder, left) &&
                     !is_double(builder, right);
    if (is_single) {
        first = beside_float(builder, operation, left, second);
        second = beside_float(builder, operation, right, first);
    }
    if ((operation == ACTION_DIVIDE || operation == ACTION_REMAINDER) &&
        MAX(first->sort, second->sort) <= SORT_INTEGER)
        build_requirement(
            builder, term_convert(builder->pool, second, SORT_BOOLEAN),
            pool_format(builder->pool, "'%s' divides by zero", text),
            is_header_constant(second)
                ? NULL
                : pool_format(builder->pool, "the divisor in '%s' is assumed not to be zero", text));
    if (is_shift && second->sort == SORT_INTEGER)
        build_check(builder, term_with(builder->pool, second, ACTION_GREATER_EQUAL, 0),
                    pool_format(builder->pool, "'%s' shifts by a negative number", text));
    struct operand *result =
        arithmetic_result(builder, term_operation(builder->pool, operation, first, second), left, peer);
    if (has_32_bits(result->type))
        fit_unsigned(builder, result, text);
    else if (operation == ACTION_SHIFT_LEFT && result->type == NULL && result->value->sort == SORT_INTEGER)
        fit_shifted(builder, result, text);
    if (is_single && result->value->sort == SORT_REAL) {
        result->value = round_to_float(builder, result);
        result->type = uml_type_named(builder->translation->model, "float");
    }
    return result;
}
