/* Null pointers. What a pointer leads to is not followed, but a flag beside it says whether the model's own
 * code has left it null. Whatever comes from outside code clears that flag. */
#include "umlrt-import/lower/operand.h"

/* `&p` shares the flag of `p`, and is itself never null. */
static bool is_flagged(const struct operand *operand)
{
    return operand->null_flag != NULL && !operand->is_address;
}

struct operand *null_follow(struct builder *builder, struct operand *pointer)
{
    pointer->null_flag =
        builder_flag(builder, pool_format(builder->pool, "%s is null", pointer->name), SORT_BOOLEAN);
    return pointer;
}

struct term *null_test(struct builder *builder, const struct operand *operand)
{
    if (is_flagged(operand))
        return builder_read(builder, operand->null_flag);
    return term_boolean(builder->pool, operand->kind == OPERAND_SCALAR && !operand->is_address &&
                                           operand->value->sort == SORT_INTEGER &&
                                           term_is(operand->value, 0));
}

void null_set(struct builder *builder, const struct operand *pointer, struct term *is_null)
{
    if (!is_flagged(pointer))
        return;
    pointer->null_flag->is_overwritten = true;
    build_assign(builder, pointer->null_flag, is_null);
}

void null_leave_unset(struct builder *builder, const struct operand *pointer)
{
    g_ptr_array_add(builder->unset_pointers,
                    build_assign(builder, pointer->null_flag, term_boolean(builder->pool, false)));
}

void null_forget(struct builder *builder, const struct operand *operand)
{
    if (operand->null_flag != NULL)
        build_set(builder, operand->null_flag, false);
    else if (operand->kind >= OPERAND_RECORD && operand->kind <= OPERAND_SELECTION)
        UML_EACH (const struct operand, member, operand->members)
            null_forget(builder, member);
}

struct operand *null_check(struct builder *builder, const struct operand *pointer)
{
    struct operand *checked = operand_new(builder, *pointer);
    if (!is_flagged(pointer))
        return checked;
    const struct node *before = builder->at;
    build_check(builder, term_not(builder->pool, null_test(builder, pointer)),
                pool_format(builder->pool, "the null pointer '%s' is followed", pointer->name));
    before->next->is_kept = true;
    checked->null_flag = NULL;
    return checked;
}

void nulls_finish(struct builder *builder)
{
    UML_EACH (struct node, node, builder->unset_pointers)
        node->term = term_boolean(builder->pool, node->variable->is_overwritten);
}
