#include "cspt/syntax/lexer.h"

#include <glib.h>
#include <string.h>

static const char *const spellings[TOKEN_COUNT] = {
    [TOKEN_AND] = "and",
    [TOKEN_ASSERT] = "assert",
    [TOKEN_CHANNEL] = "channel",
    [TOKEN_DATATYPE] = "datatype",
    [TOKEN_ELSE] = "else",
    [TOKEN_ENDMODULE] = "endmodule",
    [TOKEN_EXPORTS] = "exports",
    [TOKEN_EXTERNAL] = "external",
    [TOKEN_FALSE] = "false",
    [TOKEN_IF] = "if",
    [TOKEN_INCLUDE] = "include",
    [TOKEN_INSTANCE] = "instance",
    [TOKEN_LET] = "let",
    [TOKEN_MODULE] = "module",
    [TOKEN_NAMETYPE] = "nametype",
    [TOKEN_NOT] = "not",
    [TOKEN_OR] = "or",
    [TOKEN_PRINT] = "print",
    [TOKEN_SUBTYPE] = "subtype",
    [TOKEN_THEN] = "then",
    [TOKEN_TIMED] = "Timed",
    [TOKEN_TRANSPARENT] = "transparent",
    [TOKEN_TRUE] = "true",
    [TOKEN_WITHIN] = "within",
    [TOKEN_OPEN] = "(",
    [TOKEN_CLOSE] = ")",
    [TOKEN_OPEN_SET] = "{",
    [TOKEN_CLOSE_SET] = "}",
    [TOKEN_OPEN_SQUARE] = "[",
    [TOKEN_CLOSE_SQUARE] = "]",
    [TOKEN_OPEN_CLOSURE] = "{|",
    [TOKEN_CLOSE_CLOSURE] = "|}",
    [TOKEN_OPEN_MAP] = "(|",
    [TOKEN_OPEN_RENAME] = "[[",
    [TOKEN_OPEN_PARALLEL] = "[|",
    [TOKEN_CLOSE_PARALLEL] = "|]",
    [TOKEN_CLOSE_EXCEPTION] = "|>",
    [TOKEN_OPEN_CHOICE] = "[+",
    [TOKEN_CLOSE_CHOICE] = "+]",
    [TOKEN_OPEN_INTERRUPT] = "/+",
    [TOKEN_CLOSE_INTERRUPT] = "+\\",
    [TOKEN_COMMA] = ",",
    [TOKEN_DOT] = ".",
    [TOKEN_DOTS] = "..",
    [TOKEN_COLON] = ":",
    [TOKEN_COLONS] = "::",
    [TOKEN_DEFINE] = "=",
    [TOKEN_BAR] = "|",
    [TOKEN_BARS] = "||",
    [TOKEN_INTERLEAVE] = "|||",
    [TOKEN_AT] = "@",
    [TOKEN_BOTH] = "@@",
    [TOKEN_WILDCARD] = "_",
    [TOKEN_FROM] = "<-",
    [TOKEN_LINK] = "<->",
    [TOKEN_YIELDS] = "=>",
    [TOKEN_EXTENDS] = "=>*",
    [TOKEN_PLUS] = "+",
    [TOKEN_MINUS] = "-",
    [TOKEN_STAR] = "*",
    [TOKEN_SLASH] = "/",
    [TOKEN_PERCENT] = "%",
    [TOKEN_CARET] = "^",
    [TOKEN_HASH] = "#",
    [TOKEN_EQUAL] = "==",
    [TOKEN_UNEQUAL] = "!=",
    [TOKEN_LESS] = "<",
    [TOKEN_LESS_OR_EQUAL] = "<=",
    [TOKEN_GREATER] = ">",
    [TOKEN_GREATER_OR_EQUAL] = ">=",
    [TOKEN_INPUT] = "?",
    [TOKEN_OUTPUT] = "!",
    [TOKEN_CHOOSE] = "$",
    [TOKEN_ARROW] = "->",
    [TOKEN_MARK] = "><",
    [TOKEN_GUARD] = "&",
    [TOKEN_SEMICOLON] = ";",
    [TOKEN_SLIDE] = "[>",
    [TOKEN_INTERRUPT] = "/\\",
    [TOKEN_EXTERNAL_CHOICE] = "[]",
    [TOKEN_INTERNAL_CHOICE] = "|~|",
    [TOKEN_BACKSLASH] = "\\",
    [TOKEN_PROJECT] = "|\\",
    [TOKEN_SATISFIES] = "|=",
};

const char *token_spelling(enum token_kind kind)
{
    return spellings[kind];
}

/* NUL past the end. */
static char peek(struct span text, uint32_t offset)
{
    return text.start + offset < text.end ? text.source->text[text.start + offset] : '\0';
}

static bool begins(struct span text, const char *prefix)
{
    for (uint32_t i = 0; prefix[i] != '\0'; i++)
        if (peek(text, i) != prefix[i])
            return false;
    return true;
}

static bool is_line_end(char character)
{
    return character == '\n' || character == '\r';
}

/* False, with `text` as it was, if the comment never ends. */
static bool skip_block_comment(struct span *text, bool *new_line)
{
    size_t depth = 0;
    for (struct span rest = *text; rest.start < rest.end; rest.start++) {
        *new_line |= is_line_end(peek(rest, 0));
        if (begins(rest, "{-")) {
            depth++;
            rest.start++;
        } else if (begins(rest, "-}")) {
            rest.start++;
            if (--depth == 0) {
                text->start = rest.start + 1;
                return true;
            }
        }
    }
    return false;
}

static void skip_space(struct span *text, bool *new_line)
{
    for (;;) {
        char first = peek(*text, 0);
        if (g_ascii_isspace(first) || first == '\v') {
            *new_line |= is_line_end(first);
            text->start++;
        } else if (begins(*text, "--")) {
            while (text->start < text->end && !is_line_end(peek(*text, 0)))
                text->start++;
        } else if (!begins(*text, "{-") || !skip_block_comment(text, new_line)) {
            return;
        }
    }
}

static bool continues_name(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '\'';
}

static enum token_kind scan_word(struct span text, uint32_t *length)
{
    for (;;) {
        while (continues_name(peek(text, *length)))
            ++*length;
        if (peek(text, *length) != ':' || peek(text, *length + 1) != ':' ||
            !g_ascii_isalpha(peek(text, *length + 2)))
            break;
        *length += 2;
    }
    for (enum token_kind kind = TOKEN_FIRST_KEYWORD; kind <= TOKEN_LAST_KEYWORD; kind++)
        if (begins(text, spellings[kind]) && strlen(spellings[kind]) == *length)
            return kind;
    return TOKEN_NAME;
}

static enum token_kind scan_quoted(struct span text, uint32_t *length)
{
    char quote = peek(text, 0);
    for (bool escaped = false; escaped || peek(text, *length) != quote; ++*length) {
        char character = peek(text, *length);
        if (character == '\0' || is_line_end(character))
            return TOKEN_OPEN_QUOTE;
        escaped = !escaped && character == '\\';
    }
    ++*length;
    return quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
}

/* The length of `[T=`, `[FD=` or the like at the start of `text`, or 0. */
static uint32_t refinement_length(struct span text)
{
    char model = peek(text, 1);
    if (peek(text, 0) != '[' || model == '\0' || strchr("TFRV", model) == NULL)
        return 0;
    uint32_t sign = model != 'T' && peek(text, 2) == 'D' ? 3 : 2;
    return peek(text, sign) == '=' && peek(text, sign + 1) != '=' ? sign + 1 : 0;
}

static enum token_kind scan_mark(struct span text, uint32_t *length)
{
    /* The longest match would misread these: `(|| x`, `(|~| x` and `<1>==s`. */
    if (begins(text, "(||") || begins(text, "(|~"))
        return TOKEN_OPEN;
    if (begins(text, ">=="))
        return TOKEN_GREATER;
    enum token_kind found = TOKEN_BAD_CHARACTER;
    char first = peek(text, 0);
    for (enum token_kind kind = TOKEN_LAST_KEYWORD + 1; kind < TOKEN_COUNT; kind++) {
        if (spellings[kind][0] == first && begins(text, spellings[kind]) &&
            strlen(spellings[kind]) >= *length) {
            found = kind;
            *length = (uint32_t)strlen(spellings[kind]);
        }
    }
    while (found == TOKEN_BAD_CHARACTER && *length < 4 && (peek(text, *length) & 0xc0) == 0x80)
        ++*length;
    return found;
}

struct token lexer_next(struct span text)
{
    struct token token = {0};
    skip_space(&text, &token.starts_line);
    char first = peek(text, 0);
    uint32_t length = 1;
    if (text.start >= text.end) {
        length = 0;
    } else if (g_ascii_isalpha(first) || (first == '_' && continues_name(peek(text, 1)))) {
        token.kind = scan_word(text, &length);
    } else if (g_ascii_isdigit(first)) {
        token.kind = TOKEN_INTEGER;
        while (g_ascii_isdigit(peek(text, length)))
            length++;
    } else if (first == '"' || first == '\'') {
        token.kind = scan_quoted(text, &length);
    } else if (begins(text, "{-")) {
        token.kind = TOKEN_OPEN_COMMENT;
        length = text.end - text.start;
    } else if (refinement_length(text) != 0) {
        token.kind = TOKEN_REFINES;
        length = refinement_length(text);
    } else {
        token.kind = scan_mark(text, &length);
    }
    token.span = (struct span){text.source, text.start, text.start + length};
    return token;
}
