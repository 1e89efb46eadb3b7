/* Loops. One that counts towards a bound is sure to end, so the slicer may drop it. Any other that tests an
 * unknown value may be polling a device, and so may take any time. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"

/* Of struct node: those that `head` leads to, up to `stop` or the open end of what has been built. */
static GPtrArray *reach(struct node *head, const struct node *stop, const struct node *other_stop)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(nodes, head);
    g_hash_table_add(seen, head);
    UML_EACH (struct node, node, nodes) {
        struct node **next;
        for (unsigned i = 0; node != stop && node != other_stop && (next = node_successor(node, i)) != NULL;
             i++)
            if (*next != NULL && g_hash_table_add(seen, *next))
                g_ptr_array_add(nodes, *next);
    }
    return nodes;
}

struct round {
    struct node *head, *end, *exit;
    GPtrArray *nodes; /* of struct node */
};

static bool always_passes(const struct round *round, const struct node *node)
{
    g_autoptr(GPtrArray) others = reach(round->head, node, round->end);
    return !g_ptr_array_find(others, round->end, NULL);
}

static const struct term *unwrapped(const struct term *term)
{
    return term->operation == ACTION_WRAP ? unwrapped(term->left) : term;
}

/* How far each round moves the counter, if nothing else that `bound` reads changes; else 0. */
static int64_t stride_of(const struct round *round, const struct variable *counter, const struct term *bound)
{
    const struct node *step = NULL;
    UML_EACH (const struct node, node, round->nodes) {
        if (node->kind != NODE_ASSIGN)
            continue;
        if (term_reads(bound, node->variable) || (node->variable == counter && step != NULL))
            return 0;
        step = node->variable == counter ? node : step;
    }
    const struct term *sum = step != NULL ? unwrapped(step->term) : NULL;
    if (sum == NULL || (sum->operation != ACTION_ADD && sum->operation != ACTION_SUBTRACT) ||
        sum->left->variable != counter || sum->right->kind != TERM_CONSTANT || !always_passes(round, step))
        return 0;
    return sum->operation == ACTION_ADD ? sum->right->value : -sum->right->value;
}

/* Whether the counter must pass the bound before it can wrap round. A signed one would overflow, which is a
 * fault. */
static bool reaches_bound(const struct variable *counter, enum action_operator comparison,
                          const struct term *bound, int64_t stride)
{
    bool rises = comparison == ACTION_LESS || comparison == ACTION_LESS_EQUAL;
    bool is_strict = comparison == ACTION_LESS || comparison == ACTION_GREATER;
    const struct uml_type *type = counter->type;
    if (stride == 0 || comparison >= ACTION_EQUAL || rises != (stride > 0))
        return false;
    if (type == NULL || type->minimum <= INT32_MIN || (rises && type->maximum > UINT32_MAX))
        return true;
    if (bound->has_unknown)
        return is_strict && ABS(stride) == 1 && type->maximum > INT32_MAX;
    return rises ? term_fits(bound, INT64_MIN, type->maximum - stride + is_strict)
                 : term_fits(bound, type->minimum - stride - is_strict, INT64_MAX);
}

/* Whether the loop goes on only while this holds, which it cannot do for ever. */
static bool counts(const struct round *round, const struct term *test)
{
    if (test->operation == ACTION_AND)
        return counts(round, test->left) || counts(round, test->right);
    if (!term_is_comparison(test) || test->left->sort != SORT_INTEGER)
        return false;
    const struct variable *left = unwrapped(test->left)->variable, *right = unwrapped(test->right)->variable;
    return (left != NULL &&
            reaches_bound(left, test->operation, test->right, stride_of(round, left, test->right))) ||
           (right != NULL && reaches_bound(right, term_mirror(test->operation), test->left,
                                           stride_of(round, right, test->left)));
}

/* `it != list.end()` */
static bool walks_container(const struct action_statement *loop)
{
    const struct action_expression *test = loop->expression;
    return loop->step != NULL && test != NULL &&
           test->operator== ACTION_NOT_EQUAL && test->right->kind == ACTION_CALL &&
           test->right->left->name != NULL && is_among(test->right->left->name, "end cend rend crend");
}

static bool mark_counted(const struct round *round, const struct action_statement *loop)
{
    UML_EACH (struct node, node, round->nodes)
        if (node->kind == NODE_BRANCH && node->other == round->exit &&
            (walks_container(loop) || counts(round, node->term)) && always_passes(round, node))
            return node->is_counted = true;
    return false;
}

static bool is_unknown(const struct term *term, GHashTable *unknown)
{
    return term != NULL && (term->has_unknown ||
                            (term->variable != NULL && (term->variable->is_volatile ||
                                                        g_hash_table_contains(unknown, term->variable))) ||
                            is_unknown(term->condition, unknown) || is_unknown(term->left, unknown) ||
                            is_unknown(term->right, unknown));
}

static bool polls(const struct round *round)
{
    g_autoptr(GHashTable) unknown = g_hash_table_new(NULL, NULL);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        UML_EACH (const struct node, node, round->nodes)
            if (node->kind == NODE_ASSIGN && is_unknown(node->term, unknown))
                has_grown |= g_hash_table_add(unknown, node->variable);
    }
    bool tests_unknown = false;
    UML_EACH (const struct node, node, round->nodes) {
        if (node->kind == NODE_DELAY && node->term->has_unknown && always_passes(round, node))
            return false;
        tests_unknown |= node->kind == NODE_BRANCH && is_unknown(node->term, unknown);
    }
    return tests_unknown;
}

void lower_loop(struct builder *builder, const struct action_statement *loop)
{
    struct frame *frame = builder->frame, outer = *frame;
    lower_statement(builder, loop->start);
    struct round round = {
        .head = build_label(builder, pool_format(builder->pool, "%s loop", builder->like.name))};
    round.exit = frame->on_break = build_label(builder, NULL);
    frame->on_continue = build_label(builder, NULL);
    build_at(builder, round.head);
    if (loop->kind != ACTION_DO && loop->expression != NULL)
        lower_test(builder, loop->expression, round.exit);
    lower_statement(builder, loop->body);
    build_at(builder, frame->on_continue);
    if (loop->step != NULL)
        lower_expression(builder, loop->step);
    if (loop->kind == ACTION_DO)
        lower_test(builder, loop->expression, round.exit);
    round.end = builder->at;
    g_autoptr(GPtrArray) nodes = round.nodes = reach(round.head, NULL, NULL);
    builder->like.span = loop->span;
    if (!mark_counted(&round, loop) && polls(&round))
        build_pause(builder, "the end of a loop that tests an unknown value");
    build_jump(builder, round.head);
    builder->at = round.exit;
    frame->on_break = outer.on_break;
    frame->on_continue = outer.on_continue;
}

void lower_for_each(struct builder *builder, const struct action_statement *loop)
{
    struct frame *frame = builder->frame, outer = *frame;
    const struct action_variable *declared = loop->variables->pdata[0];
    const struct operand *range = lower_expression(builder, loop->expression), *shape = operand_shape(range);
    struct variable *position = builder_temporary(builder, "position", SORT_INTEGER);
    struct node *head = build_label(builder, pool_format(builder->pool, "%s loop", builder->like.name));
    frame->on_break = build_label(builder, NULL);
    frame->on_continue = build_label(builder, NULL);
    build_set(builder, position, 0);
    build_at(builder, head);
    bool is_known = shape->kind == OPERAND_ARRAY;
    bool is_text =
        shape->type != NULL && shape->type->kind == UML_TYPE_STRING && range->kind == OPERAND_SCALAR;
    struct term *length = is_known  ? term_integer(builder->pool, shape->members->len)
                          : is_text ? characters_length(builder, range, range->name)->value
                                    : term_unknown(builder->pool, SORT_INTEGER, "the length of a container");
    build_unless(builder,
                 length->has_unknown
                     ? length
                     : term_operation(builder->pool, ACTION_LESS, builder_read(builder, position), length),
                 frame->on_break);
    head->next->is_counted = true;
    struct operand *item =
        is_known ? operand_element(builder, range, builder_read(builder, position))
        : is_text && !declared->type.is_reference
            ? text_character(builder, range, builder_read(builder, position), declared->name)
            : operand_opaque(builder, declared->name);
    if (!is_known && declared->type.is_reference && !declared->type.is_const)
        operand_escape(builder, range);
    if (!declared->type.is_reference ||
        declaration_copies(builder, &declared->type, lookup_type(builder, &declared->type), item)) {
        bool is_deduced = strcmp(declared->type.name, "auto") == 0 || declared->type.pointers > 0;
        struct operand *copy = storage_new(
            builder, declared->name,
            is_deduced ? declaration_deduce(builder, item) : lookup_type(builder, &declared->type), 1, NULL);
        outside_store(builder, copy, item);
        item = copy;
    }
    item = object_seen_as(builder, item, lookup_type(builder, &declared->type)->class);
    g_ptr_array_add(frame->locals, operand_named(builder, item, declared->name));
    lower_statement(builder, loop->body);
    build_at(builder, frame->on_continue);
    build_assign(builder, position, term_with(builder->pool, builder_read(builder, position), ACTION_ADD, 1));
    build_jump(builder, head);
    builder->at = frame->on_break;
    frame->on_break = outer.on_break;
    frame->on_continue = outer.on_continue;
}
