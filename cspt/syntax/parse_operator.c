/* Infix and postfix operators, by precedence climbing. The levels are FDR's. */
#include "cspt/syntax/parser.h"

static const struct {
    enum level level;
    enum node_kind kind;
} operators[TOKEN_COUNT] = {
    [TOKEN_BOTH] = {LEVEL_BOTH, NODE_BOTH},
    [TOKEN_BACKSLASH] = {LEVEL_HIDE, NODE_HIDE},
    [TOKEN_PROJECT] = {LEVEL_HIDE, NODE_PROJECT},
    [TOKEN_INTERLEAVE] = {LEVEL_INTERLEAVE, NODE_INTERLEAVE},
    [TOKEN_OPEN_PARALLEL] = {LEVEL_PARALLEL, NODE_PARALLEL},
    [TOKEN_OPEN_SQUARE] = {LEVEL_PARALLEL, NODE_ALPHABETISED},
    [TOKEN_INTERNAL_CHOICE] = {LEVEL_INTERNAL_CHOICE, NODE_INTERNAL_CHOICE},
    [TOKEN_EXTERNAL_CHOICE] = {LEVEL_EXTERNAL_CHOICE, NODE_EXTERNAL_CHOICE},
    [TOKEN_OPEN_CHOICE] = {LEVEL_EXTERNAL_CHOICE, NODE_SYNCHRONISING_CHOICE},
    [TOKEN_INTERRUPT] = {LEVEL_INTERRUPT, NODE_INTERRUPT},
    [TOKEN_OPEN_INTERRUPT] = {LEVEL_INTERRUPT, NODE_SYNCHRONISING_INTERRUPT},
    [TOKEN_SLIDE] = {LEVEL_SLIDE, NODE_SLIDING_CHOICE},
    [TOKEN_SEMICOLON] = {LEVEL_SEQUENTIAL, NODE_SEQUENTIAL},
    [TOKEN_ARROW] = {LEVEL_PREFIX, NODE_PREFIX},
    [TOKEN_GUARD] = {LEVEL_PREFIX, NODE_PREFIX},
    [TOKEN_MARK] = {LEVEL_PREFIX, NODE_PREFIX},
    [TOKEN_INPUT] = {LEVEL_PREFIX, NODE_PREFIX},
    [TOKEN_OUTPUT] = {LEVEL_PREFIX, NODE_PREFIX},
    [TOKEN_CHOOSE] = {LEVEL_PREFIX, NODE_PREFIX},
    [TOKEN_DOT] = {LEVEL_DOT, NODE_DOT},
    [TOKEN_OR] = {LEVEL_OR, NODE_OR},
    [TOKEN_AND] = {LEVEL_AND, NODE_AND},
    [TOKEN_EQUAL] = {LEVEL_COMPARE, NODE_EQUAL},
    [TOKEN_UNEQUAL] = {LEVEL_COMPARE, NODE_UNEQUAL},
    [TOKEN_LESS] = {LEVEL_COMPARE, NODE_LESS},
    [TOKEN_LESS_OR_EQUAL] = {LEVEL_COMPARE, NODE_LESS_OR_EQUAL},
    [TOKEN_GREATER] = {LEVEL_COMPARE, NODE_GREATER},
    [TOKEN_GREATER_OR_EQUAL] = {LEVEL_COMPARE, NODE_GREATER_OR_EQUAL},
    [TOKEN_PLUS] = {LEVEL_ADD, NODE_ADD},
    [TOKEN_MINUS] = {LEVEL_ADD, NODE_SUBTRACT},
    [TOKEN_STAR] = {LEVEL_MULTIPLY, NODE_MULTIPLY},
    [TOKEN_SLASH] = {LEVEL_MULTIPLY, NODE_DIVIDE},
    [TOKEN_PERCENT] = {LEVEL_MULTIPLY, NODE_REMAINDER},
    [TOKEN_CARET] = {LEVEL_CONCATENATE, NODE_CONCATENATE},
    [TOKEN_OPEN] = {LEVEL_POSTFIX, NODE_APPLY},
    [TOKEN_OPEN_RENAME] = {LEVEL_POSTFIX, NODE_RENAME},
    [TOKEN_COLONS] = {LEVEL_POSTFIX, NODE_ANNOTATED},
};

/* Inside `< >`, a `>` compares only where what follows could not follow a sequence. */
static bool greater_compares(const struct parser *parser)
{
    struct token next = parser_after(parser, parser->token);
    if (next.starts_line || token_is_word(next, "inputs") || token_is_word(next, "outputs") ||
        token_is_word(next, "labels"))
        return false;
    return next.kind == TOKEN_NAME || next.kind == TOKEN_INTEGER || next.kind == TOKEN_CHARACTER ||
           next.kind == TOKEN_HASH || next.kind == TOKEN_OPEN;
}

static enum level level_of_token(const struct parser *parser)
{
    enum token_kind kind = parser->token.kind;
    if (parser->enclosure == IN_DECLARATION && parser->token.starts_line &&
        (kind == TOKEN_OPEN || kind == TOKEN_LESS || kind == TOKEN_MINUS))
        return LEVEL_NONE;
    if (parser->enclosure == IN_SEQUENCE && kind == TOKEN_GREATER && !greater_compares(parser))
        return LEVEL_NONE;
    return operators[kind].level;
}

struct node *parse_whole(struct parser *parser)
{
    return parse_level(parser, LEVEL_BOTH);
}

struct node *parse_enclosed(struct parser *parser)
{
    enum enclosure outer = parser->enclosure;
    parser->enclosure = IN_BRACKETS;
    struct node *node = parse_whole(parser);
    parser->enclosure = outer;
    return node;
}

struct nodes parse_arguments(struct parser *parser)
{
    struct token opening = parser->token;
    struct nodes arguments = {0};
    parser_require(parser, TOKEN_OPEN);
    if (parser->token.kind != TOKEN_CLOSE)
        arguments = parse_list(parser, parse_enclosed);
    parser_close(parser, TOKEN_CLOSE, opening);
    return arguments;
}

static struct node *parse_statement(struct parser *parser)
{
    struct node *first = parse_whole(parser);
    if (!parser_skip(parser, TOKEN_FROM) && !parser_skip(parser, TOKEN_COLON))
        return first;
    struct node *generator = parser_new_node(parser, NODE_GENERATOR, first->span);
    generator->left = first;
    generator->right = parse_whole(parser);
    return parser_finish(parser, generator);
}

struct nodes parse_statements(struct parser *parser)
{
    return parse_list(parser, parse_statement);
}

void parse_pairs(struct parser *parser, struct node *node, enum token_kind sign, struct node *first)
{
    enum enclosure outer = parser->enclosure;
    parser->enclosure = IN_BRACKETS;
    guint mark = parser->pending->len;
    do {
        struct node *left = first != NULL ? g_steal_pointer(&first) : parse_whole(parser);
        struct node *pair = parser_new_node(parser, NODE_PAIR, left->span);
        pair->left = left;
        parser_require(parser, sign);
        pair->right = parse_whole(parser);
        g_ptr_array_add(parser->pending, parser_finish(parser, pair));
    } while (parser_skip(parser, TOKEN_COMMA));
    node->items = parser_take(parser, mark);
    if (sign != TOKEN_YIELDS && parser_skip(parser, TOKEN_BAR))
        node->statements = parse_statements(parser);
    parser->enclosure = outer;
}

static void add_dotted(struct parser *parser, struct node *item)
{
    if (item->kind != NODE_DOT)
        g_ptr_array_add(parser->pending, item);
    for (size_t i = 0; item->kind == NODE_DOT && i < item->items.count; i++)
        g_ptr_array_add(parser->pending, item->items.at[i]);
}

/* Dot associates, so parentheses around dotted parts are dropped. */
static void parse_dots(struct parser *parser, struct node *node, struct node *first)
{
    guint mark = parser->pending->len;
    add_dotted(parser, first);
    while (parser_skip(parser, TOKEN_DOT))
        add_dotted(parser, parse_level(parser, LEVEL_DOT + 1));
    node->items = parser_take(parser, mark);
}

/* What stands inside an operator such as `[| A |]`, whose `opening` has been consumed. */
static void parse_operator_inside(struct parser *parser, struct node *node, struct token opening)
{
    struct node *first = parse_enclosed(parser);
    if (node->kind == NODE_ALPHABETISED && parser->token.kind == TOKEN_LINK) {
        node->kind = NODE_LINKED;
        parse_pairs(parser, node, TOKEN_LINK, first);
        parser_close(parser, TOKEN_CLOSE_SQUARE, opening);
        return;
    }
    node->events = first;
    if (node->kind == NODE_ALPHABETISED) {
        if (!parser_skip(parser, TOKEN_BARS))
            parser_unexpected(
                parser, "'||' or '<->'",
                "a parallel is 'P [A || B] Q'; a refinement is '[T=', '[F=' or '[FD=', with no spaces");
        node->right_events = parse_enclosed(parser);
        parser_close(parser, TOKEN_CLOSE_SQUARE, opening);
    } else if (node->kind == NODE_SYNCHRONISING_CHOICE) {
        parser_close(parser, TOKEN_CLOSE_CHOICE, opening);
    } else if (node->kind == NODE_SYNCHRONISING_INTERRUPT) {
        parser_close(parser, TOKEN_CLOSE_INTERRUPT, opening);
    } else if (parser_skip(parser, TOKEN_CLOSE_EXCEPTION)) {
        node->kind = NODE_EXCEPTION;
    } else {
        parser_close(parser, TOKEN_CLOSE_PARALLEL, opening);
    }
}

static struct node *parse_operator(struct parser *parser, struct node *left)
{
    struct token sign = parser->token;
    enum level level = operators[sign.kind].level;
    struct node *node = parser_new_node(parser, operators[sign.kind].kind, left->span);
    if (node->kind == NODE_DOT) {
        parse_dots(parser, node, left);
        return parser_finish(parser, node);
    }
    node->left = left;
    if (node->kind != NODE_APPLY)
        parser_advance(parser);
    switch (node->kind) {
    case NODE_APPLY:
        node->items = parse_arguments(parser);
        break;
    case NODE_ANNOTATED:
        node->right = parse_type_scheme(parser);
        break;
    case NODE_RENAME:
        if (parser->token.kind != TOKEN_CLOSE_SQUARE)
            parse_pairs(parser, node, TOKEN_FROM, NULL);
        parser_close(parser, TOKEN_CLOSE_SQUARE, sign);
        parser_close(parser, TOKEN_CLOSE_SQUARE, sign);
        break;
    case NODE_HIDE:
    case NODE_PROJECT:
        /* The set takes no process operator, so `P \ A ||| Q` hides in P alone. */
        node->events = parse_level(parser, LEVEL_DOT);
        break;
    case NODE_PARALLEL:
    case NODE_ALPHABETISED:
    case NODE_SYNCHRONISING_CHOICE:
    case NODE_SYNCHRONISING_INTERRUPT:
        parse_operator_inside(parser, node, sign);
        node->right = parse_level(parser, level + 1);
        break;
    default:
        node->right = parse_level(parser, level + 1);
    }
    if (level == LEVEL_COMPARE && level_of_token(parser) == LEVEL_COMPARE)
        parser_fail(parser, parser->token.span, "join them with 'and', or add parentheses",
                    "comparisons cannot be chained");
    return parser_finish(parser, node);
}

struct node *parse_level(struct parser *parser, enum level level)
{
    parser_descend(parser);
    struct node *left = parse_operand(parser);
    for (enum level next = level_of_token(parser); next >= level; next = level_of_token(parser))
        left = next == LEVEL_PREFIX ? parse_prefixes(parser, left) : parse_operator(parser, left);
    parser->depth--;
    return left;
}
