/* The sets that stand for types in channels, datatypes and nametypes. There a tuple of sets, or sets joined
 * by dots, is their product, even if it is the value of a name. */
#include "cspt/types/checker.h"

static struct node *node_like(struct checker *checker, enum node_kind kind, const struct node *model)
{
    struct node *node = forest_node(checker->forest, kind, model->span);
    node->time = model->time;
    return node;
}

struct node *unpack_value(struct checker *checker, struct node *node, struct node *value,
                          enum node_kind pattern_kind, uint32_t count, enum node_kind body_kind)
{
    struct forest *forest = checker->forest;
    struct node *lambda = node_like(checker, NODE_LAMBDA, node),
                *pattern = node_like(checker, pattern_kind, node);
    struct node *body = node_like(checker, body_kind, node);
    pattern->items = (struct nodes){count, forest_allocate(forest, count * sizeof(struct node *))};
    body->items = forest_nodes(forest, pattern->items.at, count);
    for (uint32_t i = 0; i < count; i++) {
        struct node *variable = pattern->items.at[i] = node_like(checker, NODE_VARIABLE, node);
        struct node *use = body->items.at[i] = node_like(checker, NODE_NAME, node);
        use->text = variable->text = "part";
        use->symbol = variable->symbol = forest_symbol(forest, SYMBOL_VARIABLE, variable->text, node->span);
    }
    lambda->items = forest_nodes(forest, &pattern, 1);
    lambda->right = body;
    *node = (struct node){.kind = NODE_APPLY,
                          .time = node->time,
                          .id = node->id,
                          .span = node->span,
                          .left = lambda,
                          .items = forest_nodes(forest, &value, 1)};
    return body;
}

/* Makes the product that `node`, a tuple or a dotted value of type `type`, stands for. */
static struct node *unpack_product(struct checker *checker, struct node *node, struct type *type)
{
    bool tuple = type->kind == TYPE_TUPLE;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (size_t i = 0; tuple && i < type->count; i++)
        g_ptr_array_add(parts, type->parts[i]);
    for (struct type *part = NULL;
         !tuple && checker->typing.fuel > 0 && type_split(&checker->typing, type, &part, &type);)
        g_ptr_array_add(parts, part);
    struct node *value = node_like(checker, node->kind, node);
    uint32_t id = value->id;
    *value = *node;
    value->id = id;
    struct node *product = unpack_value(checker, node, value, tuple ? NODE_TUPLE : NODE_DOT, parts->len,
                                        tuple ? NODE_TUPLE_PRODUCT : NODE_DOT_PRODUCT);
    for (guint i = 0; i < parts->len; i++)
        symbol_set_type(checker, product->items.at[i]->symbol, parts->pdata[i]);
    return product;
}

struct type *infer_member(struct checker *checker, struct node *node)
{
    struct typing *typing = &checker->typing;
    if (forest_is_too_deep(checker->forest, node) || forest_is_full(checker->forest, node->span))
        return basic(checker, TYPE_ANY);
    if (node->kind != NODE_TUPLE_PRODUCT && node->kind != NODE_DOT_PRODUCT) {
        struct type *type = infer_type(checker, node), *member = fresh(checker, 0);
        if (type->kind != TYPE_TUPLE && type->kind != TYPE_DOT)
            return expect_type(checker, node->span, set_of(checker, member), type) ? member
                                                                                   : basic(checker, TYPE_ANY);
        node = unpack_product(checker, node, type);
    }
    struct type *tuple = type_new(typing, TYPE_TUPLE, node->items.count),
                *dotted = basic(checker, TYPE_NOTHING);
    for (size_t i = 0; i < tuple->count; i++)
        tuple->parts[i] = infer_member(checker, node->items.at[i]);
    for (size_t i = tuple->count; node->kind == NODE_DOT_PRODUCT && i-- > 0;)
        dotted = type_pair(typing, TYPE_DOT, tuple->parts[i], dotted);
    return node->kind == NODE_DOT_PRODUCT ? dotted : tuple;
}
