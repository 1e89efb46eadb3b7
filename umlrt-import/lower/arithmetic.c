/* C++'s whole numbers as unbounded ones. A result of unsigned type that would wrap round stands as the
 * negative number that it is congruent to. That is right for sums, products and bits, and once it is stored
 * in an int; any use that could tell the two apart is checked. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "umlrt-import/lower/operand.h"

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

static void check_not_negative(struct builder *builder, const struct operand *operand, const char *text)
{
    struct term *value = operand_value(builder, operand);
    if (value->sort == SORT_INTEGER && (value->variable == NULL || value->variable->minimum < 0))
        build_check(builder, term_with(builder->pool, value, ACTION_GREATER_EQUAL, 0),
                    pool_format(builder->pool, "'%s' takes a negative number as unsigned", text));
}

void arithmetic_check_conversion(struct builder *builder, const struct operand *source,
                                 const struct uml_type *type)
{
    const struct uml_type *own = promoted_type(source);
    if (is_unsigned(own) && type != NULL && (type->kind == UML_TYPE_REAL || type->maximum > own->maximum))
        check_not_negative(builder, source, pool_format(builder->pool, "a conversion to %s", type->name));
}

static bool is_float(const struct uml_type *type)
{
    return type != NULL && is_among(type->name, "float Float EFloat");
}

struct term *arithmetic_round(struct builder *builder, const struct operand *source,
                              const struct uml_type *type)
{
    struct term *value = operand_value(builder, source);
    if (!is_float(type) || is_float(operand_shape(source)->type) || value->has_unknown)
        return value;
    return value->kind == TERM_CONSTANT && fabs(value->real) <= FLT_MAX
               ? term_real(builder->pool, (float)value->real)
               : term_unknown(builder->pool, SORT_REAL, "a number rounded to float");
}

struct operand *arithmetic_result(struct builder *builder, struct term *value, const struct operand *left,
                                  const struct operand *right)
{
    struct operand *result = operand_of(builder, value);
    if (value->sort == SORT_INTEGER)
        result->type = common_type(promoted_type(left), promoted_type(right));
    return result;
}

static bool tells_apart(enum action_operator operation, const struct term *left, const struct term *right)
{
    if (operation == ACTION_EQUAL || operation == ACTION_NOT_EQUAL)
        return left->value > INT32_MAX || right->value > INT32_MAX;
    return operation == ACTION_DIVIDE || operation == ACTION_REMAINDER ||
           (operation >= ACTION_SHIFT_RIGHT && operation <= ACTION_GREATER_EQUAL);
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

struct operand *arithmetic_apply(struct builder *builder, enum action_operator operation,
                                 const struct operand *left, const struct operand *right, const char *text)
{
    struct term *first = operand_value(builder, left), *second = operand_value(builder, right);
    bool is_shift = operation == ACTION_SHIFT_LEFT || operation == ACTION_SHIFT_RIGHT;
    const struct operand *peer = is_shift ? left : right;
    const struct uml_type *type = MAX(first->sort, second->sort) == SORT_REAL
                                      ? uml_type_named(builder->translation->model, "double")
                                      : common_type(promoted_type(left), promoted_type(peer));
    const struct operand *operands[] = {left, peer};
    for (size_t i = 0; i < 2; i++)
        if (is_unsigned(type) && type->kind == UML_TYPE_INTEGER && tells_apart(operation, first, second))
            check_not_negative(builder, operands[i], text);
        else
            arithmetic_check_conversion(builder, operands[i], type);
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
    bool grows = operation == ACTION_MULTIPLY || operation == ACTION_SHIFT_LEFT ||
                 (operation == ACTION_ADD && MAX(first->value, second->value) > INT32_MAX);
    if (grows && result->type != NULL && result->type->maximum == UINT32_MAX)
        build_check(builder, term_with(builder->pool, result->value, ACTION_LESS_EQUAL, UINT32_MAX),
                    pool_format(builder->pool, "'%s' overflows as unsigned", text));
    if (result->value->sort == SORT_REAL && !is_double(builder, left) && !is_double(builder, right)) {
        const struct uml_type *single = uml_type_named(builder->translation->model, "float");
        result->value = arithmetic_round(builder, result, single);
        result->type = single;
    }
    return result;
}
