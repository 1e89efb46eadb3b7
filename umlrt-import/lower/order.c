/* C++ leaves open the order in which operands and arguments are evaluated. We take one, and say so wherever
 * another could give a different result. */
#include "umlrt-import/lower/code.h"

struct accesses {
    GHashTable *read, *written; /* sets of struct variable */
    bool has_event;
};

static void add_reads(struct accesses *accesses, const struct term *term)
{
    if (term == NULL)
        return;
    if (term->variable != NULL)
        g_hash_table_add(accesses->read, term->variable);
    add_reads(accesses, term->condition);
    add_reads(accesses, term->left);
    add_reads(accesses, term->right);
}

static void add_place(struct term **place, void *accesses)
{
    add_reads(accesses, *place);
}

static void add_value(struct accesses *accesses, const struct operand *value)
{
    /* An array is passed by its address. */
    if (value == NULL || value->is_address)
        return;
    add_reads(accesses, value->value);
    if (value->members != NULL && value->kind != OPERAND_ARRAY)
        UML_EACH (const struct operand, member, value->members)
            add_value(accesses, member);
}

static void add_part(struct builder *builder, struct accesses *accesses, const struct evaluation *part)
{
    for (unsigned i = part->first_node; i < part->end_node; i++) {
        struct node *node = builder->built->pdata[i];
        node_visit_terms(node, add_place, accesses);
        if (node->kind == NODE_ASSIGN && node->variable != builder->changed)
            g_hash_table_add(accesses->written, node->variable);
        accesses->has_event |= node->kind == NODE_DELAY || node->kind == NODE_WAIT ||
                               (node->kind == NODE_EMIT && node->event->channel->role != ROLE_RANDOM);
    }
    add_value(accesses, part->value);
}

static bool meets(GHashTable *some, GHashTable *others)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, some);
    for (void *variable; g_hash_table_iter_next(&iterator, &variable, NULL);)
        if (g_hash_table_contains(others, variable))
            return true;
    return false;
}

static bool interferes(struct builder *builder, const struct evaluation *part, const struct accesses *earlier)
{
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL), written = g_hash_table_new(NULL, NULL);
    struct accesses own = {read, written, false};
    add_part(builder, &own, part);
    return (own.has_event && earlier->has_event) || meets(read, earlier->written) ||
           meets(written, earlier->written) || meets(written, earlier->read);
}

struct evaluation lower_unordered(struct builder *builder, const struct action_expression *expression)
{
    unsigned first_node = builder->built->len;
    struct operand *value = lower_expression(builder, expression);
    return (struct evaluation){value, first_node, builder->built->len};
}

void order_check(struct builder *builder, const struct action_expression *whole,
                 const struct evaluation *parts, size_t count)
{
    if (count < 2 || parts[0].first_node == parts[count - 1].end_node)
        return;
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL), written = g_hash_table_new(NULL, NULL);
    struct accesses earlier = {read, written, false};
    for (size_t i = 1; i < count; i++) {
        add_part(builder, &earlier, &parts[i - 1]);
        if (interferes(builder, &parts[i], &earlier)) {
            build_note(builder, NOTE_ABSTRACTION,
                       pool_format(builder->pool,
                                   "in '%s', the order of evaluation matters: changes are assumed to come "
                                   "first",
                                   expression_text(builder, whole)));
            return;
        }
    }
}

GPtrArray *lower_arguments(struct builder *builder, const struct action_expression *whole,
                           const struct evaluation *callee)
{
    GPtrArray *operands = uml_pool_list(builder->pool);
    g_autofree struct evaluation *parts = g_new(struct evaluation, whole->arguments->len + 1);
    size_t count = 0;
    if (callee != NULL)
        parts[count++] = (struct evaluation){NULL, callee->first_node, callee->end_node};
    UML_EACH (const struct action_expression, argument, whole->arguments) {
        parts[count] = lower_unordered(builder, argument);
        g_ptr_array_add(operands, parts[count++].value);
    }
    order_check(builder, whole, parts, count);
    return operands;
}
