/* The built-in binary operators, on whatever they are given: times, strings, pointers, streams or numbers. */
#include <string.h>

#include "umlrt-import/lower/frame.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/operand.h"
#include "umlrt-import/lower/outside.h"

static struct operand *compute_times(struct builder *builder, enum action_operator operation,
                                     const struct operand *left, const struct operand *right)
{
    bool is_left = operand_nanoseconds(builder, left) != NULL,
         is_right = operand_nanoseconds(builder, right) != NULL;
    bool is_sum = is_left && is_right && (operation == ACTION_ADD || operation == ACTION_SUBTRACT);
    if (!is_sum && !(operation == ACTION_MULTIPLY && is_left != is_right))
        return NULL;
    struct term *parts[2];
    for (size_t i = 0; i < 2; i++) {
        const char *name = i == 0 ? "tv_sec" : "tv_nsec";
        struct term *first = operand_value(builder, is_left ? operand_member(builder, left, name) : left);
        struct term *second = operand_value(builder, is_right ? operand_member(builder, right, name) : right);
        if (first->sort == SORT_REAL || second->sort == SORT_REAL)
            return NULL;
        parts[i] = term_operation(builder->pool, operation, first, second);
    }
    return operand_timespec(builder, parts[0], parts[1]);
}

static bool is_pointer_arithmetic(struct builder *builder, const struct operand *pointer,
                                  const struct operand *offset)
{
    const struct uml_type *type = operand_shape(pointer)->type;
    bool is_buffer = type != NULL && type->kind == UML_TYPE_STRING && uml_type_is_pointer(type) &&
                     text_may_be_written(pointer);
    return (pointer->is_address || pointer->kind == OPERAND_ARRAY || is_buffer) &&
           operand_value(builder, offset)->sort != SORT_STRING;
}

/* `<<` or `>>` on what may be a stream. It yields that again. */
static struct operand *stream(struct builder *builder, const char *text, enum action_operator operation,
                              const struct operand *left, const struct operand *right)
{
    bool reads = operation == ACTION_SHIFT_RIGHT;
    if (reads && left->type != NULL && is_among(bare_name(left->type->name), "istream istream& iostream"))
        build_pause(builder, text);
    if (left->type != NULL && outside_may_bind(builder, left->type) &&
        strstr(left->type->name, "stream") == NULL)
        outside_bind(builder, right);
    else if (reads)
        operand_overwrite(builder, right, text);
    return operand_new(builder, (struct operand){.kind = left->kind, .name = text, .type = left->type});
}

/* NULL unless it moves a pointer within an array. */
static struct operand *advance(struct builder *builder, enum action_operator operation,
                               const struct operand *left, const struct operand *right)
{
    struct term *count = operand_value(builder, right);
    if (operation == ACTION_SUBTRACT && right->kind == OPERAND_SCALAR && count->sort == SORT_INTEGER)
        return operand_advance(
            builder, left, term_operation(builder->pool, operation, term_integer(builder->pool, 0), count));
    struct operand *moved = operation == ACTION_ADD ? operand_advance(builder, left, count) : NULL;
    return moved != NULL || operation != ACTION_ADD
               ? moved
               : operand_advance(builder, right, operand_value(builder, left));
}

struct operand *operator_apply(struct builder *builder, const char *text, enum action_operator operation,
                               const struct operand *left, const struct operand *right)
{
    if (left->is_address && right->is_address)
        return operand_opaque(builder, text);
    struct operand *special = compute_times(builder, operation, left, right);
    if (special == NULL)
        special = text_compare_pointers(builder, operation, left, right);
    if (special == NULL)
        special = frame_compare_ids(builder, operation, left, right);
    if (special != NULL)
        return special;
    bool is_shift = operation == ACTION_SHIFT_LEFT || operation == ACTION_SHIFT_RIGHT;
    if (is_shift && (left->kind == OPERAND_LOG || (left->kind == OPERAND_OPAQUE && left->value == NULL)))
        return stream(builder, text, operation, left, right);
    special = advance(builder, operation, left, right);
    if (special != NULL)
        return special;
    const struct operand *operands[] = {left, right};
    for (size_t i = 0; i < 2 && (operation == ACTION_EQUAL || operation == ACTION_NOT_EQUAL); i++)
        if (operands[i]->kind == OPERAND_DATA && term_is(operand_value(builder, operands[1 - i]), 0))
            return operand_of(builder,
                              term_with(builder->pool, operand_truth(builder, operands[i]), operation, 0));
    for (size_t i = 0; i < 2 && (operation == ACTION_EQUAL || operation == ACTION_NOT_EQUAL); i++)
        if (operands[i]->null_flag != NULL && term_is(operand_value(builder, operands[1 - i]), 0)) {
            struct term *truth = operand_truth(builder, operands[i]);
            return operand_of(builder, operation == ACTION_EQUAL ? term_not(builder->pool, truth) : truth);
        }
    for (size_t i = 0; i < 2 && operation < ACTION_LESS; i++)
        if (is_pointer_arithmetic(builder, operands[i], operands[1 - i]))
            operand_escape(builder, operands[i]);
    return arithmetic_apply(builder, operation, left, right, text);
}
