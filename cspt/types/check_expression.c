/* The types of expressions and patterns. The expected type is passed down, so that an error points at the
 * smallest part that is wrong. */
#include "cspt/types/checker.h"

struct type *infer_type(struct checker *checker, struct node *node)
{
    struct type *type = fresh(checker, 0);
    check_node(checker, node, type);
    return type_resolve(type);
}

/* Requires `expected` to be a `kind` of `count` parts, and returns it as one. */
static struct type *expect_shape(struct checker *checker, const struct node *node, struct type *expected,
                                 enum type_kind kind, size_t count)
{
    struct type *known = type_resolve(expected);
    if (known->kind == kind && known->count == count)
        return known;
    struct type *shape = type_new(&checker->typing, kind, count);
    for (size_t i = 0; i < count; i++)
        shape->parts[i] = known->kind == TYPE_ANY ? known : fresh(checker, 0);
    struct equation equation = {expected, shape, node->span};
    if (!type_unify(&checker->typing, equation))
        report_mismatch(checker, equation);
    return shape;
}

static void check_all(struct checker *checker, struct nodes nodes, struct type *expected)
{
    for (size_t i = 0; i < nodes.count; i++)
        check_node(checker, nodes.at[i], expected);
}

void check_statements(struct checker *checker, struct nodes statements, enum type_kind collection)
{
    for (size_t i = 0; i < statements.count; i++) {
        struct node *statement = statements.at[i];
        if (statement->kind != NODE_GENERATOR) {
            check_node(checker, statement, basic(checker, TYPE_BOOL));
            continue;
        }
        struct type *member = fresh(checker, 0);
        check_node(checker, statement->right, type_of(&checker->typing, collection, member));
        check_node(checker, statement->left, member);
    }
}

struct type *check_parameters(struct checker *checker, const struct node *parameters, struct type *expected)
{
    size_t count = parameters->items.count;
    struct type *function = expect_shape(checker, parameters, expected, TYPE_FUNCTION, count + 1);
    for (size_t i = 0; i < count; i++)
        check_node(checker, parameters->items.at[i], function->parts[i]);
    return function->parts[count];
}

static void require_class(struct checker *checker, const struct node *node, struct type *type,
                          unsigned classes)
{
    expect_type(checker, node->span, type, fresh(checker, classes));
}

/* A literal, a comprehension or a range. */
static void check_collection(struct checker *checker, struct node *node, struct type *expected,
                             enum type_kind kind)
{
    struct type *known = type_resolve(expected);
    bool fits = known->kind == kind || known->kind == TYPE_VARIABLE || known->kind == TYPE_ANY;
    /* If it cannot fit, find its own type first, so that the message shows that in full. */
    struct type *member = fits ? expect_shape(checker, node, expected, kind, 1)->parts[0] : fresh(checker, 0);
    check_statements(checker, node->statements, kind);
    check_all(checker, node->items, member);
    if (node->left != NULL) {
        expect_type(checker, node->span, member, basic(checker, TYPE_INT));
        check_node(checker, node->left, basic(checker, TYPE_INT));
        check_node(checker, node->right, basic(checker, TYPE_INT));
    }
    if (kind == TYPE_SET)
        require_class(checker, node, member, CLASS_SET);
    if (!fits)
        expect_type(checker, node->span, expected, type_of(&checker->typing, kind, member));
}

static void check_closure(struct checker *checker, struct node *node, struct type *expected)
{
    struct type *member = fresh(checker, CLASS_YIELDABLE);
    check_statements(checker, node->statements, TYPE_SET);
    for (size_t i = 0; i < node->items.count; i++)
        check_node(checker, node->items.at[i],
                   type_pair(&checker->typing, TYPE_DOTABLE, fresh(checker, CLASS_OPTIONAL), member));
    expect_type(checker, node->span, expected, set_of(checker, member));
}

static void check_map(struct checker *checker, struct node *node, struct type *expected)
{
    struct type *map = expect_shape(checker, node, expected, TYPE_MAP, 2);
    for (size_t i = 0; i < node->items.count; i++) {
        check_node(checker, node->items.at[i]->left, map->parts[0]);
        check_node(checker, node->items.at[i]->right, map->parts[1]);
    }
    require_class(checker, node, map->parts[0], CLASS_SET);
}

static void check_tuple(struct checker *checker, struct node *node, struct type *expected)
{
    struct type *tuple = expect_shape(checker, node, expected, TYPE_TUPLE, node->items.count);
    for (size_t i = 0; i < node->items.count; i++)
        check_node(checker, node->items.at[i], tuple->parts[i]);
}

static void report_bad_call(struct checker *checker, const struct node *call, struct type *callee)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_autofree char *shown = type_show(&checker->typing, callee, variables);
    g_autofree char *what =
        call->left->kind == NODE_NAME ? g_strdup_printf("'%s'", call->left->text) : g_strdup("this");
    struct diagnostic *error =
        callee->kind == TYPE_FUNCTION
            ? forest_error(checker->forest, call->span,
                           "%s takes %u argument%s, but is given %u; its type is %s", what, callee->count - 1,
                           callee->count == 2 ? "" : "s", call->items.count, shown)
            : forest_error(checker->forest, call->span, "%s is given arguments, but its type is %s", what,
                           shown);
    if (callee->kind == TYPE_DOTABLE)
        diagnostic_hint(error, "fields are joined with dots, as in 'c.1.2'");
    if (call->left->kind == NODE_NAME && call->left->symbol->span.source != NULL)
        diagnostic_note(error, call->left->symbol->span, "it is declared here");
}

/* Some scripts from before FDR checked types pass one dotted value for all the arguments. */
static bool check_dotted_call(struct checker *checker, struct node *call, struct type *callee)
{
    struct typing *typing = &checker->typing;
    uint32_t count = callee->count - 1;
    struct type *parts = callee->parts[count - 1];
    for (size_t i = count - 1; i-- > 0;)
        parts = type_pair(typing, TYPE_DOT, callee->parts[i], parts);
    struct type *argument = type_reduce(typing, infer_type(checker, call->items.at[0]));
    if (argument == NULL || (argument->kind != TYPE_DOT && argument->kind != TYPE_VARIABLE) ||
        !type_unify(typing, (struct equation){parts, argument, call->span})) {
        report_bad_call(checker, call, callee);
        return false;
    }
    struct diagnostic *warning =
        diagnostics_warning(checker->forest->diagnostics, call->span,
                            "the function takes %u arguments, so this one is split at its dots", count);
    diagnostic_hint(warning, "FDR4 refuses this: pass each argument, or join the parameters with dots");
    struct node *function = call->left;
    unpack_value(checker, call, call->items.at[0], NODE_DOT, count, NODE_APPLY)->left = function;
    return true;
}

static struct type *infer_call(struct checker *checker, struct node *call)
{
    size_t count = call->items.count;
    struct type *callee = infer_type(checker, call->left);
    if (callee->kind == TYPE_FUNCTION && callee->count > 2 && count == 1 && call->time != TIME_NATIVE)
        return check_dotted_call(checker, call, callee) ? callee->parts[callee->count - 1]
                                                        : basic(checker, TYPE_ANY);
    if (callee->kind != TYPE_VARIABLE && callee->kind != TYPE_ANY &&
        (callee->kind != TYPE_FUNCTION || callee->count != count + 1)) {
        report_bad_call(checker, call, callee);
        callee = basic(checker, TYPE_ANY);
    }
    callee = expect_shape(checker, call->left, callee, TYPE_FUNCTION, count + 1);
    for (size_t i = 0; i < count; i++)
        check_node(checker, call->items.at[i], callee->parts[i]);
    return callee->parts[count];
}

static void check_annotated(struct checker *checker, struct node *node, struct type *expected)
{
    guint mark = checker->named_types->len;
    struct type *stated = annotated_type(checker, node->right, TYPE_VARIABLE);
    g_ptr_array_set_size(checker->named_types, (gint)mark);
    check_node(checker, node->left, stated);
    expect_type(checker, node->span, expected, stated);
    *node = *node->left;
}

/* Both operands have the type `operand`; `right` may be NULL. */
static struct type *infer_operation(struct checker *checker, struct node *node, struct type *operand,
                                    enum type_kind result)
{
    check_node(checker, node->left, operand);
    check_node(checker, node->right, operand);
    return basic(checker, result);
}

static struct type *infer_comparison(struct checker *checker, struct node *node, unsigned classes)
{
    struct type *operand = infer_type(checker, node->left);
    check_node(checker, node->right, operand);
    require_class(checker, node, operand, classes);
    return basic(checker, TYPE_BOOL);
}

/* The type of a node whose parts learn nothing from what is expected of it; NULL for any other. */
static struct type *infer_directly(struct checker *checker, struct node *node)
{
    switch (node->kind) {
    case NODE_INTEGER:
        return basic(checker, TYPE_INT);
    case NODE_BOOLEAN:
        return basic(checker, TYPE_BOOL);
    case NODE_CHARACTER:
        return basic(checker, TYPE_CHAR);
    case NODE_STRING:
        return type_of(&checker->typing, TYPE_SEQUENCE, basic(checker, TYPE_CHAR));
    case NODE_ERROR:
        return basic(checker, TYPE_ANY);
    case NODE_NAME:
        return symbol_use(checker, node->symbol);

    case NODE_APPLY:
        return infer_call(checker, node);
    case NODE_LENGTH:
        return infer_operation(checker, node, type_of(&checker->typing, TYPE_SEQUENCE, fresh(checker, 0)),
                               TYPE_INT);
    case NODE_NEGATE:
    case NODE_ADD:
    case NODE_SUBTRACT:
    case NODE_MULTIPLY:
    case NODE_DIVIDE:
    case NODE_REMAINDER:
        return infer_operation(checker, node, basic(checker, TYPE_INT), TYPE_INT);
    case NODE_NOT:
    case NODE_AND:
    case NODE_OR:
        return infer_operation(checker, node, basic(checker, TYPE_BOOL), TYPE_BOOL);
    case NODE_EQUAL:
    case NODE_UNEQUAL:
        return infer_comparison(checker, node, CLASS_EQ);
    case NODE_LESS:
    case NODE_LESS_OR_EQUAL:
    case NODE_GREATER:
    case NODE_GREATER_OR_EQUAL:
        return infer_comparison(checker, node, CLASS_ORD);
    default:
        return NULL;
    }
}

/* Whether `right` remains to be checked, against what is then in `*expected`. */
static bool check_all_but_right(struct checker *checker, struct node *node, struct type **expected)
{
    struct type *found = infer_directly(checker, node);
    if (found != NULL) {
        const char *outer = checker->advice;
        checker->advice = advice_for(checker, node);
        expect_type(checker, node->span, *expected, found);
        checker->advice = outer;
        return false;
    }
    switch (node->kind) {
    case NODE_WILDCARD:
        return false;
    case NODE_DOT:
        check_dotted(checker, node, *expected);
        return false;
    case NODE_VARIABLE:
        if (node->symbol->kind == SYMBOL_DEFINITION)
            expect_type(checker, node->span, defined_type(checker, node->symbol), *expected);
        else
            symbol_set_type(checker, node->symbol, *expected);
        return false;
    case NODE_SET:
    case NODE_SET_RANGE:
        check_collection(checker, node, *expected, TYPE_SET);
        return false;
    case NODE_SEQUENCE:
    case NODE_SEQUENCE_RANGE:
        check_collection(checker, node, *expected, TYPE_SEQUENCE);
        return false;
    case NODE_CLOSURE:
        check_closure(checker, node, *expected);
        return false;
    case NODE_MAP:
        check_map(checker, node, *expected);
        return false;
    case NODE_TUPLE:
        check_tuple(checker, node, *expected);
        return false;

    case NODE_ANNOTATED:
        check_annotated(checker, node, *expected);
        return false;
    case NODE_CONCATENATE:
        *expected = expect_shape(checker, node, *expected, TYPE_SEQUENCE, 1);
        check_node(checker, node->left, *expected);
        return true;
    case NODE_IF:
    case NODE_BOTH:
        check_node(checker, node->condition, basic(checker, TYPE_BOOL));
        check_node(checker, node->left, *expected);
        return true;
    case NODE_LAMBDA:
        *expected = check_parameters(checker, node, *expected);
        return true;
    case NODE_LET:
        check_definitions(checker, node->items);
        return true;
    default:
        expect_type(checker, node->span, *expected, basic(checker, TYPE_PROC));
        *expected = basic(checker, TYPE_PROC);
        check_operator(checker, node);
        return true;
    }
}

void check_node(struct checker *checker, struct node *node, struct type *expected)
{
    if (node == NULL || forest_is_too_deep(checker->forest, node))
        return;
    while (node != NULL && !forest_gave_up(checker->forest) && check_all_but_right(checker, node, &expected))
        node = node->right;
}
