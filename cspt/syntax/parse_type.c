/* The types that annotations state. They reuse the nodes of the expressions they look like. */
#include "cspt/syntax/parser.h"

static struct node *parse_type(struct parser *parser);

static struct node *parse_type_name(struct parser *parser)
{
    if (parser->token.kind != TOKEN_NAME)
        parser_unexpected(parser, "a type", NULL);
    return parse_operand(parser);
}

static struct node *parse_parenthesised_type(struct parser *parser)
{
    struct token opening = parser->token;
    struct node *node = parser_new_node(parser, NODE_TUPLE, opening.span);
    parser_advance(parser);
    if (parser->token.kind != TOKEN_CLOSE)
        node->items = parse_list(parser, parse_type);
    parser_close(parser, TOKEN_CLOSE, opening);
    if (node->items.count == 0 || parser->token.kind == TOKEN_ARROW) {
        parser_require(parser, TOKEN_ARROW);
        node->kind = NODE_TYPE_FUNCTION;
        node->right = parse_type(parser);
    } else if (node->items.count == 1) {
        return node->items.at[0];
    }
    return parser_finish(parser, node);
}

static struct node *parse_container_type(struct parser *parser, enum node_kind kind, enum token_kind closing)
{
    struct token opening = parser->token;
    struct node *node = parser_new_node(parser, kind, opening.span);
    parser_advance(parser);
    struct node *element = parse_type(parser);
    node->items = forest_nodes(parser->forest, &element, 1);
    parser_close(parser, closing, opening);
    if (kind == NODE_MAP && element->kind != NODE_TYPE_DOTABLE)
        parser_fail(parser, element->span, NULL, "expected the type of a map, as in (| Int => Bool |)");
    if (kind == NODE_MAP)
        parser_close(parser, TOKEN_CLOSE, opening);
    return parser_finish(parser, node);
}

static struct node *parse_simple_type(struct parser *parser)
{
    switch (parser->token.kind) {
    case TOKEN_OPEN:
        return parse_parenthesised_type(parser);
    case TOKEN_OPEN_SET:
        return parse_container_type(parser, NODE_SET, TOKEN_CLOSE_SET);
    case TOKEN_LESS:
        return parse_container_type(parser, NODE_SEQUENCE, TOKEN_GREATER);
    case TOKEN_OPEN_MAP:
        return parse_container_type(parser, NODE_MAP, TOKEN_BAR);
    default:
        return parse_type_name(parser);
    }
}

static struct node *parse_dotted_type(struct parser *parser)
{
    struct node *first = parse_simple_type(parser);
    if (parser->token.kind != TOKEN_DOT)
        return first;
    struct node *node = parser_new_node(parser, NODE_DOT, first->span);
    guint mark = parser->pending->len;
    g_ptr_array_add(parser->pending, first);
    while (parser_skip(parser, TOKEN_DOT))
        g_ptr_array_add(parser->pending, parse_simple_type(parser));
    node->items = parser_take(parser, mark);
    return parser_finish(parser, node);
}

static struct node *parse_type(struct parser *parser)
{
    parser_descend(parser);
    struct node *type = parse_dotted_type(parser);
    enum token_kind sign = parser->token.kind;
    if (parser_skip(parser, TOKEN_YIELDS) || parser_skip(parser, TOKEN_EXTENDS)) {
        struct node *node = parser_new_node(
            parser, sign == TOKEN_YIELDS ? NODE_TYPE_DOTABLE : NODE_TYPE_EXTENDABLE, type->span);
        node->left = type;
        node->right = parse_type(parser);
        type = parser_finish(parser, node);
    }
    parser->depth--;
    return type;
}

static struct node *parse_constraint(struct parser *parser)
{
    struct node *node = parser_new_node(parser, NODE_PAIR, parser->token.span);
    node->left = parse_type_name(parser);
    node->right = parse_type_name(parser);
    return parser_finish(parser, node);
}

struct node *parse_type_scheme(struct parser *parser)
{
    struct token opening = parser->token;
    struct node *scheme = parser_new_node(parser, NODE_TYPE_SCHEME, opening.span);
    struct token first = opening.kind == TOKEN_OPEN ? parser_after(parser, opening) : opening;
    struct token second = parser_after(parser, first);
    if (first.kind == TOKEN_NAME && second.kind == TOKEN_NAME && !second.starts_line) {
        bool parenthesised = parser_skip(parser, TOKEN_OPEN);
        scheme->items = parse_list(parser, parse_constraint);
        if (parenthesised)
            parser_close(parser, TOKEN_CLOSE, opening);
        parser_require(parser, TOKEN_YIELDS);
    }
    scheme->right = parse_type(parser);
    return parser_finish(parser, scheme);
}
