/* Whatever can start an expression: literals, brackets, prefix operators and replicated operators. */
#include "cspt/syntax/parser.h"

/* Consumes the current token. */
static struct node *start(struct parser *parser, enum node_kind kind)
{
    struct node *node = parser_new_node(parser, kind, parser->token.span);
    parser_advance(parser);
    return node;
}

static struct node *parse_integer(struct parser *parser)
{
    g_autofree char *digits = span_text(parser->token.span);
    struct node *node = start(parser, NODE_INTEGER);
    gint64 value = 0;
    if (!g_ascii_string_to_signed(digits, 10, 0, INT64_MAX, &value, NULL))
        parser_fail(parser, node->span, "use a smaller one", "this number is too large");
    node->integer = value;
    return node;
}

static struct node *parse_quoted(struct parser *parser, enum node_kind kind)
{
    struct node *node = start(parser, kind);
    g_autofree char *quoted =
        span_text((struct span){node->span.source, node->span.start + 1, node->span.end - 1});
    g_autofree char *bytes = g_strcompress(quoted);
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    if (kind == NODE_STRING)
        node->text = forest_name(parser->forest, text);
    else if (g_utf8_strlen(text, -1) == 1)
        node->integer = g_utf8_get_char(text);
    else
        parser_fail(parser, node->span, "put a string between double quotes",
                    "single quotes hold exactly one character");
    return node;
}

static struct node *parse_parentheses(struct parser *parser)
{
    struct span first = parser->token.span;
    struct nodes items = parse_arguments(parser);
    if (items.count == 1) {
        items.at[0]->parenthesised = true;
        items.at[0]->span.start = first.start;
        return parser_finish(parser, items.at[0]);
    }
    struct node *tuple = parser_finish(parser, parser_new_node(parser, NODE_TUPLE, first));
    tuple->items = items;
    if (items.count == 0)
        parser_fail(parser, tuple->span, NULL, "expected an expression between the parentheses");
    return tuple;
}

/* A set, a sequence or a closure, whose `opening` has been consumed. `range` is `kind` if it has no ranges.
 */
static struct node *parse_collection(struct parser *parser, struct token opening, enum node_kind kind,
                                     enum node_kind range, enum token_kind closing)
{
    struct node *node = parser_new_node(parser, kind, opening.span);
    enum enclosure outer = parser->enclosure;
    parser->enclosure = kind == NODE_SEQUENCE ? IN_SEQUENCE : IN_BRACKETS;
    if (parser->token.kind != closing && parser->token.kind != TOKEN_GREATER_OR_EQUAL) {
        node->items = parse_list(parser, parse_whole);
        if (range != kind && node->items.count == 1 && parser_skip(parser, TOKEN_DOTS)) {
            node->kind = range;
            node->left = node->items.at[0];
            node->items = (struct nodes){0};
            if (parser->token.kind != closing && parser->token.kind != TOKEN_BAR)
                node->right = parse_whole(parser);
        }
        if (parser_skip(parser, TOKEN_BAR))
            node->statements = parse_statements(parser);
    }
    parser->enclosure = outer;
    if (closing == TOKEN_GREATER && parser->token.kind == TOKEN_GREATER_OR_EQUAL)
        parser_split(parser);
    else
        parser_close(parser, closing, opening);
    return parser_finish(parser, node);
}

static struct node *parse_map(struct parser *parser)
{
    struct token opening = parser->token;
    struct node *node = start(parser, NODE_MAP);
    if (parser->token.kind != TOKEN_BAR)
        parse_pairs(parser, node, TOKEN_YIELDS, NULL);
    parser_close(parser, TOKEN_BAR, opening);
    parser_close(parser, TOKEN_CLOSE, opening);
    return parser_finish(parser, node);
}

static struct node *parse_unary(struct parser *parser, enum node_kind kind, enum level operand)
{
    struct node *node = start(parser, kind);
    node->left = parse_level(parser, operand);
    return parser_finish(parser, node);
}

/* The last part of a construct that runs as far to the right as it can. */
static struct node *finish_with_body(struct parser *parser, struct node *node)
{
    node->right = parse_whole(parser);
    return parser_finish(parser, node);
}

static struct node *parse_if(struct parser *parser)
{
    struct token opening = parser->token;
    struct node *node = start(parser, NODE_IF);
    node->condition = parse_enclosed(parser);
    parser_close(parser, TOKEN_THEN, opening);
    node->left = parse_enclosed(parser);
    parser_close(parser, TOKEN_ELSE, opening);
    return finish_with_body(parser, node);
}

static struct node *parse_let(struct parser *parser)
{
    struct token opening = parser->token;
    struct node *node = start(parser, NODE_LET);
    parser->let_depth++;
    node->items = parse_declarations(parser);
    parser->let_depth--;
    parser_close(parser, TOKEN_WITHIN, opening);
    return finish_with_body(parser, node);
}

static struct node *parse_lambda(struct parser *parser)
{
    struct node *node = start(parser, NODE_LAMBDA);
    node->items = parse_list(parser, parse_enclosed);
    parser_require(parser, TOKEN_AT);
    return finish_with_body(parser, node);
}

static struct node *parse_replicated(struct parser *parser, enum node_kind kind)
{
    struct token opening = parser->token;
    struct node *node = start(parser, kind);
    if (kind == NODE_REPLICATED_PARALLEL || kind == NODE_REPLICATED_SYNCHRONISING_CHOICE) {
        node->events = parse_enclosed(parser);
        parser_close(parser, kind == NODE_REPLICATED_PARALLEL ? TOKEN_CLOSE_PARALLEL : TOKEN_CLOSE_CHOICE,
                     opening);
    } else if (kind == NODE_REPLICATED_LINKED) {
        node->left = parser_new_node(parser, NODE_LINKS, parser->token.span);
        parse_pairs(parser, node->left, TOKEN_LINK, NULL);
        parser_finish(parser, node->left);
        parser_close(parser, TOKEN_CLOSE_SQUARE, opening);
    }
    node->statements = parse_statements(parser);
    if (!parser_skip(parser, TOKEN_AT))
        parser_fail(parser, opening.span, "put a process before it, or replicate it as in '[] x : S @ P(x)'",
                    "'%s' has no process on its left", token_spelling(opening.kind));
    if (kind == NODE_REPLICATED_ALPHABETISED) {
        opening = parser->token;
        parser_require(parser, TOKEN_OPEN_SQUARE);
        node->events = parse_enclosed(parser);
        parser_close(parser, TOKEN_CLOSE_SQUARE, opening);
    }
    return finish_with_body(parser, node);
}

struct node *parse_operand(struct parser *parser)
{
    struct token token = parser->token;
    struct node *node = NULL;
    switch (token.kind) {
    case TOKEN_NAME:
        node = parser_new_node(parser, NODE_NAME, token.span);
        node->text = parser_token_text(parser);
        parser_advance(parser);
        return node;
    case TOKEN_INTEGER:
        return parse_integer(parser);
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        node = start(parser, NODE_BOOLEAN);
        node->integer = token.kind == TOKEN_TRUE;
        return node;
    case TOKEN_CHARACTER:
        return parse_quoted(parser, NODE_CHARACTER);
    case TOKEN_STRING:
        return parse_quoted(parser, NODE_STRING);
    case TOKEN_WILDCARD:
        return start(parser, NODE_WILDCARD);
    case TOKEN_OPEN:
        return parse_parentheses(parser);
    case TOKEN_OPEN_SET:
        parser_advance(parser);
        return parse_collection(parser, token, NODE_SET, NODE_SET_RANGE, TOKEN_CLOSE_SET);
    case TOKEN_OPEN_CLOSURE:
        parser_advance(parser);
        return parse_collection(parser, token, NODE_CLOSURE, NODE_CLOSURE, TOKEN_CLOSE_CLOSURE);
    case TOKEN_LESS:
    case TOKEN_FROM: /* <-1, 0> */
        parser_split(parser);
        return parse_collection(parser, token, NODE_SEQUENCE, NODE_SEQUENCE_RANGE, TOKEN_GREATER);
    case TOKEN_OPEN_MAP:
        return parse_map(parser);
    case TOKEN_MINUS:
        return parse_unary(parser, NODE_NEGATE, LEVEL_MULTIPLY);
    case TOKEN_HASH:
        return parse_unary(parser, NODE_LENGTH, LEVEL_CONCATENATE);
    case TOKEN_NOT:
        return parse_unary(parser, NODE_NOT, LEVEL_COMPARE);
    case TOKEN_IF:
        return parse_if(parser);
    case TOKEN_LET:
        return parse_let(parser);
    case TOKEN_BACKSLASH:
        return parse_lambda(parser);
    case TOKEN_EXTERNAL_CHOICE:
        return parse_replicated(parser, NODE_REPLICATED_EXTERNAL_CHOICE);
    case TOKEN_OPEN_CHOICE:
        return parse_replicated(parser, NODE_REPLICATED_SYNCHRONISING_CHOICE);
    case TOKEN_INTERNAL_CHOICE:
        return parse_replicated(parser, NODE_REPLICATED_INTERNAL_CHOICE);
    case TOKEN_INTERLEAVE:
        return parse_replicated(parser, NODE_REPLICATED_INTERLEAVE);
    case TOKEN_OPEN_PARALLEL:
        return parse_replicated(parser, NODE_REPLICATED_PARALLEL);
    case TOKEN_BARS:
        return parse_replicated(parser, NODE_REPLICATED_ALPHABETISED);
    case TOKEN_SEMICOLON:
        return parse_replicated(parser, NODE_REPLICATED_SEQUENTIAL);
    case TOKEN_OPEN_SQUARE:
        return parse_replicated(parser, NODE_REPLICATED_LINKED);
    default:
        if (token.kind == TOKEN_STAR && parser->time == TIME_NATIVE)
            return start(parser, NODE_STAR);
        parser_unexpected(parser, "an expression", NULL);
        return parser_new_node(parser, NODE_ERROR, token.span);
    }
}
