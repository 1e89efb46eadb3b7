#include "cspt/evaluate/expression.h"

#include "cspt/evaluate/build.h"
#include "cspt/evaluate/dot.h"
#include "cspt/evaluate/relation.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/set.h"

const struct value *evaluate_as(struct script *script, const struct node *node, enum value_kind kind)
{
    const struct value *value = evaluate(script, node);
    if (kind_of(value) != kind) {
        script->context.at = node;
        fail_kind(script, value, kind);
    }
    return value;
}

static const struct value *checked_integer(struct script *script, const struct node *node, int64_t integer,
                                           bool overflowed)
{
    if (overflowed || integer > INTEGER_MAXIMUM || integer < INTEGER_MINIMUM) {
        script->context.at = node;
        fail(script, "integer overflow: an integer must lie between -2^61 and 2^61 - 1");
    }
    return value_integer(integer);
}

static const struct value *evaluate_arithmetic(struct script *script, const struct node *node)
{
    int64_t left = integer_of(evaluate_as(script, node->left, VALUE_INTEGER));
    if (node->kind == NODE_NEGATE)
        return checked_integer(script, node, -left, false);
    int64_t right = integer_of(evaluate_as(script, node->right, VALUE_INTEGER)), product = 0;
    if (node->kind == NODE_ADD || node->kind == NODE_SUBTRACT)
        return checked_integer(script, node, node->kind == NODE_ADD ? left + right : left - right, false);
    if (node->kind == NODE_MULTIPLY) {
        bool overflowed = __builtin_mul_overflow(left, right, &product);
        return checked_integer(script, node, product, overflowed);
    }
    if (right == 0) {
        script->context.at = node;
        fail(script, "division by zero");
    }
    /* Rounded down, so that a remainder has the sign of the divisor. */
    int64_t quotient = left / right - (left % right != 0 && (left < 0) != (right < 0));
    return checked_integer(script, node, node->kind == NODE_DIVIDE ? quotient : left - quotient * right,
                           false);
}

static bool evaluate_comparison(struct script *script, const struct node *node)
{
    const struct value *left = evaluate(script, node->left), *right = evaluate(script, node->right);
    script->context.at = node;
    if (node->kind == NODE_EQUAL || node->kind == NODE_UNEQUAL)
        return values_equal(script, left, right) == (node->kind == NODE_EQUAL);
    bool ascending = node->kind == NODE_LESS || node->kind == NODE_LESS_OR_EQUAL;
    bool strict = node->kind == NODE_LESS || node->kind == NODE_GREATER;
    const struct value *low = ascending ? left : right, *high = ascending ? right : left;
    if (kind_of(low) == VALUE_INTEGER && kind_of(high) == VALUE_INTEGER)
        return integer_of(low) + strict <= integer_of(high);
    return value_at_most(script, low, high) && !(strict && value_at_most(script, high, low));
}

static struct list *delay_all(struct script *script, const struct nodes *nodes)
{
    struct list *values = list_open(script);
    for (size_t i = 0; i < nodes->count; i++)
        list_add(script, values, delay(script, nodes->at[i]));
    return values;
}

static const struct value *evaluate_dot(struct script *script, const struct node *node)
{
    struct list *atoms = list_open(script);
    for (size_t i = 0; i < node->items.count; i++)
        add_atoms(script, atoms, evaluate(script, node->items.at[i]));
    return value_from(script, VALUE_DOT, 0, NULL, atoms);
}

static const struct value *evaluate_product(struct script *script, const struct node *node)
{
    struct list *factors = list_open(script);
    for (size_t i = 0; i < node->items.count; i++) {
        const struct value *set = evaluate(script, node->items.at[i]);
        script->context.at = node->items.at[i];
        if (node->kind == NODE_DOT_PRODUCT)
            add_field_sets(script, factors, set);
        else
            list_add(script, factors, expect_set(script, set));
    }
    return value_from(script, VALUE_RULE, node->kind == NODE_DOT_PRODUCT ? RULE_DOTS : RULE_TUPLES, NULL,
                      factors);
}

static const struct value *evaluate_map(struct script *script, const struct node *node)
{
    struct list *entries = list_open(script);
    for (size_t i = 0; i < node->items.count; i++) {
        list_add(script, entries, evaluate(script, node->items.at[i]->left));
        list_add(script, entries, delay(script, node->items.at[i]->right));
    }
    return map_from(script, entries);
}

static const struct value *evaluate_application(struct script *script, const struct node *node)
{
    if (is_named_process(script, node))
        return value_process(build_call(script, node));
    const struct value *function = evaluate(script, node->left);
    struct list *arguments = list_open(script);
    bool strict = kind_of(function) == VALUE_BUILTIN;
    for (size_t i = 0; i < node->items.count; i++)
        list_add(script, arguments,
                 strict ? evaluate(script, node->items.at[i]) : delay(script, node->items.at[i]));
    script->context.at = node;
    return apply(script, function, arguments);
}

static const struct value *evaluate_let(struct script *script, const struct node *node)
{
    size_t mark = script->trail_count;
    enter_let(script, node);
    const struct value *value = evaluate(script, node->right);
    trail_undo(script, mark);
    return value;
}

/* For the kinds that are worth keeping when they depend on no variable. */
static const struct value *evaluate_once(struct script *script, const struct node *node)
{
    struct node_facts *facts = facts_of(script, node);
    if (facts->constant != NULL)
        return facts->constant;
    const struct value *value = node->kind == NODE_APPLY    ? evaluate_application(script, node)
                                : node->kind == NODE_STRING ? sequence_of_text(script, node->text)
                                : node->kind == NODE_DOT    ? evaluate_dot(script, node)
                                : node->kind == NODE_MAP    ? evaluate_map(script, node)
                                                            : evaluate_collection(script, node);
    if ((facts->free.at != NULL ? facts->free : free_symbols(script, node)).count == 0)
        facts->constant = value;
    return value;
}

static const struct value *evaluate_lambda(struct script *script, const struct node *node)
{
    struct list *items = list_open(script);
    capture(script, items, node);
    return value_from(script, VALUE_FUNCTION, 0, node, items);
}

static const struct value *evaluate_concatenation(struct script *script, const struct node *node)
{
    const struct value *first = evaluate_as(script, node->left, VALUE_SEQUENCE);
    const struct value *second = delay(script, node->right);
    script->context.at = node;
    return sequence_append(script, first, second);
}

const struct value *evaluate(struct script *script, const struct node *node)
{
    check_depth(script);
    switch (node->kind) {
    case NODE_INTEGER:
        return checked_integer(script, node, node->integer, false);
    case NODE_BOOLEAN:
        return value_boolean(node->integer != 0);
    case NODE_CHARACTER:
        return value_character(node->integer);
    case NODE_NAME:
        script->context.at = node;
        return force(script, look_up(script, node));
    case NODE_TUPLE:
        return value_from(script, VALUE_TUPLE, 0, NULL, delay_all(script, &node->items));
    case NODE_STRING:
    case NODE_DOT:
    case NODE_SET:
    case NODE_SEQUENCE:
    case NODE_SET_RANGE:
    case NODE_SEQUENCE_RANGE:
    case NODE_CLOSURE:
    case NODE_MAP:
    case NODE_APPLY:
        return evaluate_once(script, node);
    case NODE_CONCATENATE:
        return evaluate_concatenation(script, node);
    case NODE_LAMBDA:
        return evaluate_lambda(script, node);
    case NODE_LET:
        return evaluate_let(script, node);
    case NODE_IF:
        return evaluate(script, evaluate_condition(script, node->condition) ? node->left : node->right);
    case NODE_LENGTH:
        return value_integer(
            (int64_t)sequence_length(script, evaluate_as(script, node->left, VALUE_SEQUENCE)));
    case NODE_NEGATE:
    case NODE_ADD:
    case NODE_SUBTRACT:
    case NODE_MULTIPLY:
    case NODE_DIVIDE:
    case NODE_REMAINDER:
        return evaluate_arithmetic(script, node);
    case NODE_EQUAL:
    case NODE_UNEQUAL:
    case NODE_LESS:
    case NODE_LESS_OR_EQUAL:
    case NODE_GREATER:
    case NODE_GREATER_OR_EQUAL:
        return value_boolean(evaluate_comparison(script, node));
    case NODE_NOT:
        return value_boolean(!evaluate_condition(script, node->left));
    case NODE_AND:
        return value_boolean(evaluate_condition(script, node->left) &&
                             evaluate_condition(script, node->right));
    case NODE_OR:
        return value_boolean(evaluate_condition(script, node->left) ||
                             evaluate_condition(script, node->right));
    case NODE_DOT_PRODUCT:
    case NODE_TUPLE_PRODUCT:
        return evaluate_product(script, node);
    default:
        g_assert(node->kind >= NODE_PREFIX && node->kind <= NODE_REPLICATED_LINKED);
        return value_process(build_closure(script, node));
    }
}
