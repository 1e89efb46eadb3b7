/* C++'s whole numbers, with an int of 32 bits and a long of 64. Unsigned results and conversions wrap round,
 * and signed results are checked. The script has no room for 2^64, so an `unsigned long` that would wrap
 * round stands as the negative number that it is congruent to. That is right for sums, products and bits, and
 * once it is stored in a narrower type; comparisons allow for it, and any other use that could tell the two
 * apart is checked. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "umlrt-import/lower/operand.h"

/* A float holds every whole number up to this. */
enum { FLOAT_EXACT = 1 << FLT_MANT_DIG };
/* Any unsigned times a number below this fits the script's integers. */
enum { SMALL_FACTOR = 1 << 28, HALF_BITS = 16, INT_BITS = 32 };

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

static bool is_unsigned_int(const struct uml_type *type)
{
    return type != NULL && type->kind == UML_TYPE_INTEGER && type->maximum == UINT32_MAX;
}

static bool is_unsigned_long(const struct uml_type *type)
{
    return type != NULL && type->kind == UML_TYPE_INTEGER && type->minimum == 0 && type->maximum > UINT32_MAX;
}

static void check_not_negative(struct builder *builder, const struct operand *operand, const char *text)
{
    struct term *value = operand_value(builder, operand);
    if (value->sort == SORT_INTEGER && !term_fits(value, 0, INT64_MAX))
        build_check(builder, term_with(builder->pool, value, ACTION_GREATER_EQUAL, 0),
                    pool_format(builder->pool, "'%s' takes a negative number as unsigned", text));
}

static void check_widening(struct builder *builder, const struct operand *source, const struct uml_type *type)
{
    const struct uml_type *own = promoted_type(source);
    if (is_unsigned_long(own) && type != NULL && type->kind == UML_TYPE_REAL)
        check_not_negative(builder, source, pool_format(builder->pool, "a conversion to %s", type->name));
}

static bool is_float(const struct uml_type *type)
{
    return type != NULL && is_among(type->name, "float Float EFloat");
}

static bool is_double(struct builder *builder, const struct operand *operand)
{
    return operand_value(builder, operand)->sort == SORT_REAL && !is_float(operand_shape(operand)->type);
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

/* Whether a plain char is signed depends on the target, so it has only the values that both kinds hold. */
static bool wraps(const struct uml_type *type)
{
    return type != NULL && type->kind == UML_TYPE_INTEGER && type->maximum <= UINT32_MAX &&
           (type->minimum < 0 || type->maximum > INT8_MAX);
}

struct term *arithmetic_convert(struct builder *builder, const struct operand *source,
                                const struct uml_type *type)
{
    struct term *value = operand_value(builder, source);
    check_widening(builder, source, type);
    if (wraps(type) && value->sort == SORT_REAL && value->kind == TERM_CONSTANT)
        build_overflow_check(builder, value = term_convert(builder->pool, value, SORT_INTEGER), type->minimum,
                             type->maximum,
                             pool_format(builder->pool, "a conversion to %s overflows", type->name));
    /* What has passed the check of an int needs no other. */
    bool is_within = wraps(type) && type->maximum == INT32_MAX && promoted_type(source) == NULL;
    if (wraps(type) && !is_within)
        return term_wrap(builder->pool, value, type->minimum, type->maximum);
    return is_float(type) ? round_to_float(builder, source) : value;
}

struct operand *arithmetic_result(struct builder *builder, struct term *value, const struct operand *left,
                                  const struct operand *right)
{
    struct operand *result = operand_of(builder, value);
    if (value->sort == SORT_INTEGER)
        result->type = common_type(promoted_type(left), promoted_type(right));
    if (is_unsigned_int(result->type))
        result->value = term_wrap(builder->pool, value, 0, UINT32_MAX);
    return result;
}

struct operand *arithmetic_either(struct builder *builder, struct term *value, const struct operand *left,
                                  const struct operand *right)
{
    struct operand *result = arithmetic_result(builder, value, left, right);
    const struct uml_type *one = operand_shape(left)->type, *other = operand_shape(right)->type;
    if (left->is_address || right->is_address)
        return result;
    if (value->sort == SORT_REAL && !is_double(builder, left) && !is_double(builder, right)) {
        result->type = is_float(one) ? one : other;
        if (!is_float(one) || !is_float(other))
            result->value = round_to_float(builder, operand_of(builder, value));
    } else if (one != NULL && other != NULL && one->kind == UML_TYPE_INTEGER && other->kind == one->kind &&
               one->minimum == other->minimum && one->maximum == other->maximum) {
        result->type = one;
    }
    return result;
}

static struct term *is_negative(struct uml_pool *pool, struct term *value)
{
    return value->has_unknown || term_fits(value, 0, INT64_MAX) ? term_boolean(pool, false)
                                                                : term_with(pool, value, ACTION_LESS, 0);
}

/* Of two unsigned longs, one that stands as a negative number is the greater. */
static struct term *order_unsigned_longs(struct uml_pool *pool, enum action_operator operation,
                                         struct term *left, struct term *right)
{
    bool rises = operation == ACTION_LESS || operation == ACTION_LESS_EQUAL;
    struct term *plain = term_operation(pool, operation, left, right);
    struct term *lesser = is_negative(pool, rises ? left : right),
                *greater = is_negative(pool, rises ? right : left);
    if (term_is(greater, false))
        return term_operation(pool, ACTION_AND, term_not(pool, lesser), plain);
    return term_conditional(pool, lesser, term_operation(pool, ACTION_AND, greater, plain),
                            term_operation(pool, ACTION_OR, greater, plain));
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

/* What the operand is worth beside a float. Rounding cannot carry a number past a small constant. */
static struct term *beside_float(struct builder *builder, enum action_operator operation,
                                 const struct operand *operand, const struct term *other)
{
    bool compares = operation >= ACTION_LESS && operation <= ACTION_NOT_EQUAL;
    return compares && other->kind == TERM_CONSTANT && fabs(other->real) < FLOAT_EXACT
               ? operand_value(builder, operand)
               : round_to_float(builder, operand);
}

static struct operand *apply_to_reals(struct builder *builder, enum action_operator operation,
                                      const struct operand *left, const struct operand *right)
{
    struct uml_model *model = builder->translation->model;
    struct term *first = operand_value(builder, left), *second = operand_value(builder, right);
    check_widening(builder, left, uml_type_named(model, "double"));
    check_widening(builder, right, uml_type_named(model, "double"));
    bool is_single = !is_double(builder, left) && !is_double(builder, right);
    if (is_single) {
        first = beside_float(builder, operation, left, second);
        second = beside_float(builder, operation, right, first);
    }
    struct operand *result = operand_of(builder, term_operation(builder->pool, operation, first, second));
    bool overflows = !first->has_unknown && !second->has_unknown && result->value->kind == TERM_UNKNOWN;
    builder->translation->may_make_nan |=
        overflows || (operation == ACTION_DIVIDE && !is_header_constant(second) &&
                      (second->kind != TERM_CONSTANT || second->real == 0));
    if (is_single && result->value->sort == SORT_REAL) {
        result->value = round_to_float(builder, result);
        result->type = uml_type_named(model, "float");
    }
    return result;
}

/* Congruent to the product of two unsigned ints, which itself may not fit the script's integers. */
static struct term *unsigned_product(struct uml_pool *pool, struct term *left, struct term *right)
{
    struct term *whole = term_operation(pool, ACTION_MULTIPLY, left, right);
    if (term_fits(left, 0, SMALL_FACTOR) || term_fits(right, 0, SMALL_FACTOR))
        return whole;
    struct term *upper =
        term_operation(pool, ACTION_MULTIPLY, left, term_with(pool, right, ACTION_DIVIDE, 1 << HALF_BITS));
    struct term *lower =
        term_operation(pool, ACTION_MULTIPLY, left, term_with(pool, right, ACTION_REMAINDER, 1 << HALF_BITS));
    upper = term_with(pool, term_wrap(pool, upper, 0, UINT16_MAX), ACTION_MULTIPLY, 1 << HALF_BITS);
    return term_conditional(pool, term_with(pool, left, ACTION_LESS, SMALL_FACTOR), whole,
                            term_operation(pool, ACTION_ADD, upper, lower));
}

/* Congruent to the result, which is still to be wrapped. */
static struct term *apply_to_unsigned(struct uml_pool *pool, enum action_operator operation,
                                      struct term *left, struct term *right)
{
    if (operation == ACTION_SHIFT_LEFT)
        return unsigned_product(pool, left, term_operation(pool, operation, term_integer(pool, 1), right));
    if (operation != ACTION_ADD && operation != ACTION_SUBTRACT) {
        left = term_wrap(pool, left, 0, UINT32_MAX);
        right = term_wrap(pool, right, 0, UINT32_MAX);
    }
    return operation == ACTION_MULTIPLY ? unsigned_product(pool, left, right)
                                        : term_operation(pool, operation, left, right);
}

/* `type` is NULL for int. A shift may reach an int's sign. */
static struct term *apply_to_signed(struct builder *builder, enum action_operator operation,
                                    struct term *left, struct term *right, const struct uml_type *type,
                                    const char *text)
{
    struct uml_pool *pool = builder->pool;
    struct term *result = term_operation(pool, operation, left, right);
    const char *overflows = pool_format(pool, "'%s' overflows", text);
    bool is_shift = operation == ACTION_SHIFT_LEFT;
    if (operation > ACTION_SHIFT_LEFT || operation == ACTION_REMAINDER || is_unsigned_long(type))
        return result;
    if (type != NULL)
        build_overflow_check(builder, result, -LARGEST_VALUE, LARGEST_VALUE,
                             pool_format(pool, "%s 53 bits", overflows));
    else
        build_overflow_check(builder, result, INT32_MIN, is_shift ? UINT32_MAX : INT32_MAX, overflows);
    return type == NULL && is_shift ? term_wrap(pool, result, INT32_MIN, INT32_MAX) : result;
}

struct operand *arithmetic_apply(struct builder *builder, enum action_operator operation,
                                 const struct operand *left, const struct operand *right, const char *text)
{
    struct uml_pool *pool = builder->pool;
    struct term *first = operand_value(builder, left), *second = operand_value(builder, right);
    enum sort sort = MAX(first->sort, second->sort);
    if (sort == SORT_REAL)
        return apply_to_reals(builder, operation, left, right);
    if (sort == SORT_STRING)
        return operand_of(builder, term_operation(pool, operation, first, second));
    bool is_shift = operation == ACTION_SHIFT_LEFT || operation == ACTION_SHIFT_RIGHT;
    const struct operand *peer = is_shift ? left : right;
    const struct uml_type *type = common_type(promoted_type(left), promoted_type(peer));
    bool divides = operation == ACTION_DIVIDE || operation == ACTION_REMAINDER;
    if (is_unsigned_long(type) && operation >= ACTION_LESS && operation <= ACTION_GREATER_EQUAL)
        return operand_of(builder, order_unsigned_longs(pool, operation, first, second));
    if (is_unsigned_long(type) && (divides || operation == ACTION_SHIFT_RIGHT)) {
        check_not_negative(builder, left, text);
        check_not_negative(builder, peer, text);
    }
    if (divides && !is_header_constant(second))
        build_requirement(builder, term_convert(pool, second, SORT_BOOLEAN),
                          pool_format(pool, "'%s' divides by zero", text));
    if (is_shift)
        build_overflow_check(builder, second, 0,
                             (type == NULL || is_unsigned_int(type) ? 1 : 2) * INT_BITS - 1,
                             pool_format(pool, "'%s' shifts by a negative number or by too much", text));
    struct term *result = is_unsigned_int(type)
                              ? apply_to_unsigned(pool, operation, first, second)
                              : apply_to_signed(builder, operation, first, second, type, text);
    return arithmetic_result(builder, result, left, peer);
}
