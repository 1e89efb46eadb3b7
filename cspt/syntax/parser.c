/* The parser's view of the tokens, its error messages and its entry points. */
#include "cspt/syntax/parser.h"

#include <stdlib.h>
#include <string.h>

#include "cspt/base/thread.h"

static void read_from(struct parser *parser, uint32_t offset)
{
    if (parser->failed)
        return;
    parser->consumed = offset;
    parser->token = lexer_next((struct span){parser->text.source, offset, parser->text.end});
}

void parser_start(struct parser *parser, struct span text)
{
    parser->text = text;
    parser->failed = false;
    read_from(parser, text.start);
    parser->token.starts_line = true;
}

void parser_advance(struct parser *parser)
{
    read_from(parser, parser->token.span.end);
}

void parser_split(struct parser *parser)
{
    read_from(parser, parser->token.span.start + 1);
}

struct token parser_after(const struct parser *parser, struct token token)
{
    return lexer_next((struct span){parser->text.source, token.span.end, parser->text.end});
}

bool parser_skip(struct parser *parser, enum token_kind kind)
{
    if (parser->token.kind != kind)
        return false;
    parser_advance(parser);
    return true;
}

bool token_is_word(struct token token, const char *word)
{
    size_t length = token.span.end - token.span.start;
    return token.kind == TOKEN_NAME && length == strlen(word) &&
           memcmp(token.span.source->text + token.span.start, word, length) == 0;
}

bool parser_accept_word(struct parser *parser, const char *word)
{
    return token_is_word(parser->token, word) && parser_skip(parser, TOKEN_NAME);
}

const char *parser_token_text(struct parser *parser)
{
    g_autofree char *text = span_text(parser->token.span);
    return forest_name(parser->forest, text);
}

static void stop(struct parser *parser)
{
    parser->failed = true;
    parser->token.kind = TOKEN_END;
}

void parser_fail(struct parser *parser, struct span span, const char *hint, const char *format, ...)
{
    if (parser->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic *error = forest_error_list(parser->forest, span, format, arguments);
    va_end(arguments);
    if (hint != NULL)
        diagnostic_hint(error, "%s", hint);
    stop(parser);
}

static void fail_on_character(struct parser *parser)
{
    struct span span = parser->token.span;
    const char *bytes = span.source->text + span.start;
    gunichar character = g_utf8_get_char_validated(bytes, span.end - span.start);
    if (character > 0x10ffff || g_unichar_iscntrl(character)) {
        parser_fail(parser, span, "save the file as UTF-8 text", "unexpected byte 0x%02X", (guchar)bytes[0]);
        /* What follows is unlikely to be text either. */
        parser->text.end = parser->token.span.start;
        return;
    }
    const char *hint = g_unichar_isspace(character) ? "replace it with an ordinary space"
                       : character > 127            ? "outside comments and strings, CSPM is written in ASCII"
                                                    : "remove it";
    parser_fail(parser, span, hint, "unexpected character '%.*s' (U+%04X)", (int)(span.end - span.start),
                bytes, character);
}

/* What a sign that is out of place means in other notations. */
static const char *const slips[TOKEN_COUNT] = {
    [TOKEN_BARS] = "a parallel is 'P [| A |] Q', 'P [A || B] Q' or 'P ||| Q'; a disjunction is 'or'",
    [TOKEN_BAR] = "a choice is 'P [] Q' or 'P |~| Q'",
    [TOKEN_GUARD] = "a guard is 'condition & P'; a conjunction is 'and'",
    [TOKEN_DEFINE] = "a comparison is '==', and each definition starts on a line of its own",
    [TOKEN_DOTS] = "a range stands in brackets: '{0..3}' or '<0..3>'",
};

void parser_unexpected(struct parser *parser, const char *wanted, const char *hint)
{
    struct span span = parser->token.span;
    if (parser->token.kind == TOKEN_BAD_CHARACTER) {
        fail_on_character(parser);
    } else if (parser->token.kind == TOKEN_OPEN_COMMENT) {
        parser_fail(parser, (struct span){span.source, span.start, span.start + 2},
                    "close it with '-}'; for a set that starts with a negative number, write '{ -'",
                    "this comment is never closed");
    } else if (parser->token.kind == TOKEN_OPEN_QUOTE) {
        parser_fail(parser, span, "close it on the same line", "this quotation is never closed");
    } else if (parser->token.kind == TOKEN_END) {
        parser_fail(parser, (struct span){span.source, parser->consumed, parser->consumed}, hint,
                    "expected %s, but the text ends here", wanted);
    } else {
        const char *slip = slips[parser->token.kind];
        parser_fail(parser, span, slip != NULL && !parser->token.starts_line ? slip : hint,
                    "expected %s, but found '%.60s'", wanted, parser_token_text(parser));
    }
}

void parser_require(struct parser *parser, enum token_kind kind)
{
    if (parser_skip(parser, kind))
        return;
    g_autofree char *wanted = g_strdup_printf("'%s'", token_spelling(kind));
    parser_unexpected(parser, wanted, NULL);
}

void parser_close(struct parser *parser, enum token_kind kind, struct token opening)
{
    if (parser_skip(parser, kind) || parser->failed)
        return;
    struct position position = span_position(opening.span);
    g_autofree char *wanted = g_strdup_printf("'%s'", token_spelling(kind));
    g_autofree char *hint = g_strdup_printf("the '%s' at line %u, column %u is still open",
                                            token_spelling(opening.kind), position.line, position.column);
    parser_unexpected(parser, wanted, hint);
}

const char *parser_identifier(struct parser *parser, const char *what)
{
    const char *name = parser_token_text(parser);
    enum token_kind kind = parser->token.kind;
    if (kind != TOKEN_NAME || strchr(name, ':') != NULL) {
        bool reserved = kind >= TOKEN_FIRST_KEYWORD && kind <= TOKEN_LAST_KEYWORD;
        parser_unexpected(parser, what, reserved ? "that word is reserved; choose another name" : NULL);
    }
    parser_advance(parser);
    return name;
}

void parser_descend(struct parser *parser)
{
    if (++parser->depth > PARSE_DEEPEST_NESTING || thread_stack_is_low())
        parser_fail(parser, parser->token.span, "give names to its parts",
                    "this is nested too deeply (the limit is %d levels)", PARSE_DEEPEST_NESTING);
    else if (forest_is_full(parser->forest, parser->token.span))
        stop(parser);
}

struct node *parser_new_node(struct parser *parser, enum node_kind kind, struct span first)
{
    struct node *node = forest_node(parser->forest, kind, first);
    node->time = parser->time;
    return node;
}

struct node *parser_finish(struct parser *parser, struct node *node)
{
    node->span.end = MAX(node->span.start, parser->consumed);
    return node;
}

struct nodes parser_take(struct parser *parser, guint mark)
{
    struct nodes nodes = forest_nodes(parser->forest, (struct node **)parser->pending->pdata + mark,
                                      parser->pending->len - mark);
    g_ptr_array_set_size(parser->pending, (gint)mark);
    return nodes;
}

struct nodes parse_list(struct parser *parser, struct node *(*item)(struct parser *parser))
{
    guint mark = parser->pending->len;
    do
        g_ptr_array_add(parser->pending, item(parser));
    while (parser_skip(parser, TOKEN_COMMA));
    return parser_take(parser, mark);
}

static struct parser parser_open(struct forest *forest, struct span text, bool timed)
{
    struct parser parser = {.forest = forest,
                            .timed = timed,
                            .time = timed ? TIME_NATIVE : TIME_NONE,
                            .enclosure = IN_BRACKETS,
                            .pending = g_ptr_array_sized_new(16),
                            .including = g_ptr_array_new_with_free_func(free)};
    parser_start(&parser, text);
    return parser;
}

static void parser_end(struct parser *parser, const char *wanted)
{
    if (parser->token.kind != TOKEN_END)
        parser_unexpected(parser, wanted, NULL);
    g_ptr_array_unref(parser->pending);
    g_ptr_array_unref(parser->including);
}

struct nodes parse_script(struct forest *forest, const struct source *source, bool timed)
{
    struct parser parser = parser_open(forest, source_whole(source), timed);
    g_ptr_array_add(parser.including, realpath(source->path, NULL));
    struct nodes declarations = parse_declarations(&parser);
    parser_end(&parser, "a declaration");
    return declarations;
}

struct node *parse_lone_expression(struct forest *forest, struct span text, bool timed)
{
    struct parser parser = parser_open(forest, text, timed);
    struct node *expression = parse_whole(&parser);
    parser_end(&parser, "the end of the expression");
    return expression;
}

struct node *parse_lone_type(struct forest *forest, struct span text)
{
    struct parser parser = parser_open(forest, text, false);
    struct node *type = parse_type_scheme(&parser);
    parser_end(&parser, "the end of the type");
    return type;
}
