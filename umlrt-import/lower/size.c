/* `sizeof`, where every target agrees on it. */
#include "umlrt-import/lower/code.h"

/* 0 if it is not known. */
static int64_t bytes_of_type(const struct uml_type *type)
{
    if (type == NULL || type->kind != UML_TYPE_INTEGER)
        return 0;
    return (g_bit_storage((gulong)type->maximum) + CHAR_BIT - 1) / CHAR_BIT;
}

int64_t size_in_bytes(const struct operand *operand)
{
    const struct operand *shape = operand_shape(operand);
    if (operand->is_address || operand->is_pointer)
        return 0;
    if (shape->kind == OPERAND_ARRAY && shape->members->len > 0)
        return size_in_bytes(shape->members->pdata[0]) * shape->members->len;
    return shape->variable != NULL ? bytes_of_type(shape->type) : 0;
}

static struct operand *as_size(struct builder *builder, int64_t size)
{
    struct operand *result = operand_of(builder, term_integer(builder->pool, size));
    result->type = uml_type_named(builder->translation->model, "size_t");
    return result;
}

struct operand *size_of(struct builder *builder, const struct action_expression *expression)
{
    int64_t size = 0;
    if (expression->left != NULL)
        size = size_in_bytes(lower_aside(builder, expression->left).value);
    else if (expression->type.name != NULL && expression->type.pointers == 0)
        size = bytes_of_type(lookup_type(builder, &expression->type));
    return size > 0 ? as_size(builder, size) : operand_opaque(builder, "sizeof(...)");
}

struct operand *size_count(struct builder *builder, const struct action_expression *expression)
{
    if (expression->operator!= ACTION_DIVIDE || expression->left->kind != ACTION_SIZEOF ||
        expression->right->kind != ACTION_SIZEOF)
        return NULL;
    const struct action_expression *whole = expression->left->left, *part = expression->right->left;
    if (whole == NULL || part == NULL || whole->kind != ACTION_NAME ||
        (part->kind != ACTION_INDEX && part->operator!= ACTION_DEREFERENCE) ||
        part->left->kind != ACTION_NAME || !g_str_equal(part->left->name, whole->name))
        return NULL;
    const struct operand *array = lookup_name(builder, whole->name);
    unsigned count = array == NULL || array->is_pointer ? 0
                     : array->kind == OPERAND_ARRAY     ? array->members->len
                                                        : array->length;
    return count > 0 ? as_size(builder, count) : NULL;
}
