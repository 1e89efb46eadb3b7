/* Prefixes and guards, and the timing that CSP+T writes in front of an event. The head of a prefix is read as
 * an ordinary dotted expression, and taken apart here once the arrow shows what it is. `t.a` needs types to
 * be told from a channel with a field, so it is left to the type checker. */
#include <string.h>

#include "cspt/syntax/parser.h"

static struct node *parse_field(struct parser *parser)
{
    enum token_kind sign = parser->token.kind;
    struct node *field = parser_new_node(parser,
                                         sign == TOKEN_OUTPUT  ? NODE_OUTPUT
                                         : sign == TOKEN_INPUT ? NODE_INPUT
                                                               : NODE_CHOOSE,
                                         parser->token.span);
    parser_advance(parser);
    if (sign != TOKEN_OUTPUT)
        field->left = parse_level(parser, LEVEL_DOT);
    if (sign == TOKEN_OUTPUT || parser_skip(parser, TOKEN_COLON))
        field->right = parse_level(parser, LEVEL_DOT);
    return parser_finish(parser, field);
}

static bool at_field(const struct parser *parser)
{
    enum token_kind kind = parser->token.kind;
    return kind == TOKEN_INPUT || kind == TOKEN_OUTPUT || kind == TOKEN_CHOOSE;
}

static struct nodes parse_fields(struct parser *parser)
{
    guint mark = parser->pending->len;
    for (bool only_choices = true; at_field(parser);) {
        struct node *field = parse_field(parser);
        if (field->kind == NODE_CHOOSE && !only_choices)
            parser_fail(parser, field->span, "write earlier outputs with dots, or use a replicated '|~|'",
                        "a '$' field must come before every '?' and '!'");
        if (field->kind == NODE_CHOOSE && parser->time == TIME_SECTION)
            parser_fail(parser, field->span, "use a replicated '|~|'",
                        "a Timed section cannot hold a '$' field");
        only_choices &= field->kind == NODE_CHOOSE;
        g_ptr_array_add(parser->pending, field);
    }
    return parser_take(parser, mark);
}

static struct symbol *marker(struct parser *parser, const char *name, struct span span)
{
    struct symbol *symbol = forest_allocate(parser->forest, sizeof *symbol);
    *symbol = (struct symbol){.kind = SYMBOL_MARKER, .name = name, .span = span};
    return symbol;
}

static bool is_sum(const struct node *node)
{
    return (node->kind == NODE_ADD || node->kind == NODE_SUBTRACT);
}

/* Splits `v + a - b`, which was read as `(v + a) - b`, into the marker and the offset. */
static void split_start(struct parser *parser, struct node *window, struct node *start)
{
    struct node *name = start;
    if (is_sum(start)) {
        window->right = start;
        struct node **first_sum = &window->right;
        while (is_sum((*first_sum)->left))
            first_sum = &(*first_sum)->left;
        if ((*first_sum)->kind == NODE_ADD) {
            name = (*first_sum)->left;
            *first_sum = (*first_sum)->right;
        }
    }
    if (name->kind == NODE_NAME)
        window->symbol = marker(parser, name->text, name->span);
    else
        parser_fail(parser, start->span, "write 'v' or 'v + d', where an earlier '>< v' sets the marker",
                    "an interval must start at a marker");
}

/* Turns `I(...)` or `D(...)` into a timing, in place. */
static bool convert_interval(struct parser *parser, struct node *call)
{
    if (call->kind != NODE_APPLY || call->left->kind != NODE_NAME ||
        (strcmp(call->left->text, "I") != 0 && strcmp(call->left->text, "D") != 0))
        return false;
    const char *name = call->left->text;
    struct nodes arguments = call->items;
    call->kind = name[0] == 'I' ? NODE_WINDOW : NODE_DEADLINE;
    call->items = (struct nodes){0};
    if (arguments.count == 0 || arguments.count > 2) {
        parser_fail(parser, call->span, NULL, "expected %s(length) or %s(length, marker)", name, name);
        return true;
    }
    call->left = arguments.at[0];
    if (arguments.count == 2)
        split_start(parser, call, arguments.at[1]);
    return true;
}

static void take_timing(struct parser *parser, struct node *prefix)
{
    struct node *head = prefix->left;
    bool dotted = head->kind == NODE_DOT;
    if (dotted && convert_interval(parser, head->items.at[0])) {
        prefix->timing = node_take_first_part(&prefix->left);
    } else if (dotted && head->items.count == 2 && head->items.at[1]->kind == NODE_STAR) {
        prefix->kind = NODE_INSTANTIATE;
        prefix->timing = parser_new_node(parser, NODE_INSTANT, head->items.at[0]->span);
        prefix->timing->left = head->items.at[0];
    } else if (head->kind == NODE_STAR) {
        prefix->kind = NODE_INSTANTIATE;
    } else if (convert_interval(parser, head)) {
        prefix->kind = NODE_TIMEOUT;
        prefix->timing = head;
        if (head->kind == NODE_DEADLINE)
            parser_fail(parser, head->span, "write 'D(T).event -> P', or 'I(T) -> P' for a timeout",
                        "a deadline needs an event");
    }
    if (prefix->kind == NODE_PREFIX)
        return;
    prefix->left = NULL;
    if (prefix->items.count > 0)
        parser_fail(parser, prefix->items.at[0]->span, "name the channel first, as in 'I(T).c?x -> P'",
                    "this field belongs to no channel");
}

static struct node *duration_of_section(struct parser *parser, struct span span)
{
    struct node *duration = parser_new_node(parser, NODE_DURATION, span);
    if (parser->duration != NULL) {
        duration->left = parser_new_node(parser, NODE_NAME, span);
        duration->left->text = parser->duration;
    }
    return duration;
}

/* From the head up to and including the arrow or the `&`. */
static struct node *parse_link(struct parser *parser, struct node *head)
{
    struct node *node = parser_new_node(parser, NODE_PREFIX, head->span);
    if (parser_skip(parser, TOKEN_GUARD)) {
        node->kind = NODE_GUARD;
        node->condition = head;
        return node;
    }
    node->left = head;
    node->items = parse_fields(parser);
    if (parser->token.kind == TOKEN_MARK && parser->time != TIME_NATIVE)
        parser_fail(parser, parser->token.span, "use it in a .cspt file, outside Untimed and Timed sections",
                    "only CSP+T has markers");
    if (parser_skip(parser, TOKEN_MARK)) {
        struct span span = parser->token.span;
        node->symbol = marker(parser, parser_identifier(parser, "the name of a marker"), span);
    }
    parser_require(parser, TOKEN_ARROW);
    if (parser->time == TIME_NATIVE)
        take_timing(parser, node);
    else if (parser->time == TIME_SECTION)
        node->timing = duration_of_section(parser, head->span);
    return node;
}

static bool at_link(const struct parser *parser)
{
    enum token_kind kind = parser->token.kind;
    return kind == TOKEN_ARROW || kind == TOKEN_GUARD || kind == TOKEN_MARK || at_field(parser);
}

struct node *parse_prefixes(struct parser *parser, struct node *head)
{
    struct node *chain = parse_link(parser, head), *last = chain;
    for (head = parse_level(parser, LEVEL_DOT); at_link(parser); head = parse_level(parser, LEVEL_DOT)) {
        last->right = parse_link(parser, head);
        last = last->right;
    }
    last->right = head;
    for (struct node *link = chain; link != head; link = link->right)
        parser_finish(parser, link);
    return chain;
}
