#include "cctl2cspt/syntax/token.h"

#include <string.h>

#include "cctl2cspt/requirements.h"

struct lexer {
    const struct source *source;
    const char *at, *end;
    GStringChunk *texts;
    GArray *tokens;
    GArray *open; /* indices of the brackets that are not closed yet */
    struct diagnostics *diagnostics;
};

static struct span span_from(const struct lexer *lexer, const char *start)
{
    return (struct span){lexer->source, start - lexer->source->text, lexer->at - lexer->source->text};
}

static bool take(struct lexer *lexer, const char *text)
{
    size_t length = strlen(text);
    if ((size_t)(lexer->end - lexer->at) < length || memcmp(lexer->at, text, length) != 0)
        return false;
    lexer->at += length;
    return true;
}

/* 0 at the end, and for bytes that are not UTF-8. */
static gunichar peek(const struct lexer *lexer)
{
    gunichar character =
        lexer->at < lexer->end ? g_utf8_get_char_validated(lexer->at, lexer->end - lexer->at) : 0;
    return g_unichar_validate(character) ? character : 0;
}

static void advance(struct lexer *lexer)
{
    lexer->at = peek(lexer) == 0 ? lexer->at + 1 : g_utf8_next_char(lexer->at);
}

static bool is_name_character(gunichar character)
{
    return g_unichar_isalnum(character) || g_unichar_ismark(character) || character == '_' ||
           character == '\'';
}

static bool is_line_break(gunichar character)
{
    return character == '\n' || character == '\r';
}

static bool skip_block_comment(struct lexer *lexer, const char *start)
{
    struct span opening = span_from(lexer, start);
    for (size_t depth = 1; depth > 0;) {
        if (lexer->at == lexer->end) {
            diagnostic_hint(diagnostics_error(lexer->diagnostics, opening, "this comment is never closed"),
                            "end it with -}");
            return false;
        }
        if (take(lexer, "{-"))
            depth++;
        else if (take(lexer, "-}"))
            depth--;
        else
            lexer->at++;
    }
    return true;
}

static bool skip_space(struct lexer *lexer, struct token *token)
{
    for (;; token->spaced = true) {
        const char *start = lexer->at;
        if (g_unichar_isspace(peek(lexer))) {
            token->starts_line |= is_line_break(peek(lexer));
            advance(lexer);
        } else if (take(lexer, "--")) {
            while (lexer->at < lexer->end && !is_line_break(*lexer->at))
                lexer->at++;
        } else if (lexer->end - start > 2 && !g_ascii_isdigit(start[2]) && take(lexer, "{-")) {
            if (!skip_block_comment(lexer, start))
                return false;
        } else {
            return true;
        }
    }
}

static void skip_digits(struct lexer *lexer)
{
    while (lexer->at < lexer->end && g_ascii_isdigit(*lexer->at))
        lexer->at++;
}

/* The nanoseconds in the unit that comes next, or 0. */
static int64_t take_unit(struct lexer *lexer)
{
    static const struct {
        const char *name;
        int64_t nanoseconds;
    } units[] = {{"ns", 1},       {"us", 1000},      {"\u00b5s", 1000},    {"\u03bcs", 1000},
                 {"ms", 1000000}, {"s", 1000000000}, {"min", 60000000000}, {"h", 3600000000000}};
    while (take(lexer, " ") || take(lexer, "\u00a0"))
        continue;
    const char *start = lexer->at;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (take(lexer, units[i].name) && !is_name_character(peek(lexer)))
            return units[i].nanoseconds;
        lexer->at = start;
    }
    return 0;
}

static int64_t nanoseconds_of(const char *digits, const char *end, int64_t unit)
{
    __int128 value = 0, scale = 1;
    if (end - digits > 20)
        return -1;
    for (bool fraction = false; digits < end; digits++) {
        if (*digits == '.') {
            fraction = true;
            continue;
        }
        value = value * 10 + (*digits - '0');
        scale *= fraction ? 10 : 1;
    }
    value *= unit;
    return value % scale != 0 || value / scale > INT64_MAX ? -1 : (int64_t)(value / scale);
}

int64_t duration_read(const char **text, const char *end, bool *has_unit)
{
    struct lexer lexer = {.at = *text, .end = end};
    const char *start = *text;
    skip_digits(&lexer);
    if (end - lexer.at > 1 && g_ascii_isdigit(lexer.at[1]) && take(&lexer, "."))
        skip_digits(&lexer);
    const char *digits_end = lexer.at;
    int64_t unit = take_unit(&lexer);
    *has_unit = unit != 0;
    *text = *has_unit ? lexer.at : digits_end;
    return digits_end == start ? -1
                               : nanoseconds_of(start, digits_end, *has_unit ? unit : DURATION_OF_BARE_ONE);
}

/* A dot belongs to a number only if a unit follows: `send.1.2` has three parts. */
static void read_number(struct lexer *lexer, struct token *token)
{
    const char *after = lexer->at;
    bool has_unit = false;
    int64_t nanoseconds = duration_read(&after, lexer->end, &has_unit);
    token->kind = has_unit ? TOKEN_DURATION : TOKEN_NUMBER;
    if (has_unit) {
        token->nanoseconds = nanoseconds;
        lexer->at = after;
    } else {
        skip_digits(lexer);
    }
}

/* Only the code in a `model` block may need several lines, so elsewhere a missing quote shows at once. */
static bool in_model_block(const struct lexer *lexer)
{
    guint opening = lexer->open->len == 0 ? 0 : g_array_index(lexer->open, guint, 0);
    return opening > 0 && token_is(&g_array_index(lexer->tokens, struct token, opening - 1), "model");
}

static bool read_string(struct lexer *lexer)
{
    const char *start = lexer->at - 1;
    while (!take(lexer, "\"")) {
        take(lexer, "\\");
        if (lexer->at == lexer->end || (is_line_break(*lexer->at) && !in_model_block(lexer))) {
            diagnostic_hint(
                diagnostics_error(lexer->diagnostics, span_from(lexer, start), "this text is never closed"),
                "end it with \" on the same line");
            return false;
        }
        lexer->at++;
    }
    return true;
}

static void read_symbol(struct lexer *lexer, struct token *token)
{
    static const char *const spellings[][2] = {
        {"<->", "<->"},    {"->", "->"},         {"&&", "&&"},         {"||", "||"},     {"==", "=="},
        {"!=", "!="},      {"<=", "<="},         {">=", ">="},         {"::", "::"},     {"..", ".."},
        {"\u00ac", "!"},   {"\u2227", "&"},      {"\u2228", "|"},      {"\u2192", "->"}, {"\u2194", "<->"},
        {"\u221e", "inf"}, {"\u2200", "forall"}, {"\u2203", "exists"},
    };
    token->kind = TOKEN_SYMBOL;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (take(lexer, spellings[i][0])) {
            token->text = spellings[i][1];
            return;
        }
    advance(lexer);
}

static bool read_token(struct lexer *lexer, struct token *token)
{
    if (!skip_space(lexer, token))
        return false;
    const char *start = lexer->at;
    if (lexer->at == lexer->end) {
        token->kind = TOKEN_END;
    } else if (g_ascii_isdigit(*start)) {
        read_number(lexer, token);
    } else if (is_name_character(peek(lexer))) {
        token->kind = TOKEN_NAME;
        while (is_name_character(peek(lexer)))
            advance(lexer);
    } else if (take(lexer, "\"")) {
        token->kind = TOKEN_STRING;
        if (!read_string(lexer))
            return false;
    } else if (peek(lexer) == 0) {
        lexer->at++;
        diagnostic_hint(
            diagnostics_error(lexer->diagnostics, span_from(lexer, start), "this is not UTF-8 text"),
            "save the file as UTF-8");
        return false;
    } else {
        read_symbol(lexer, token);
    }
    token->span = span_from(lexer, start);
    if (token->text == NULL) {
        g_autofree char *text = span_text(token->span);
        token->text = g_string_chunk_insert_const(lexer->texts, text);
    }
    return true;
}

/* Pairs the last token with the bracket that it closes. */
static bool match_bracket(struct lexer *lexer)
{
    guint index = lexer->tokens->len - 1;
    struct token *token = &g_array_index(lexer->tokens, struct token, index);
    if (token_is_one_of(token, "( [ {"))
        g_array_append_val(lexer->open, index);
    if (token->kind != TOKEN_END && !token_is_one_of(token, ") ] }"))
        return true;
    if (lexer->open->len == 0) {
        if (token->kind != TOKEN_END)
            diagnostics_error(lexer->diagnostics, token->span, "this '%s' closes nothing", token->text);
        return token->kind == TOKEN_END;
    }
    guint opened = g_array_index(lexer->open, guint, lexer->open->len - 1);
    struct token *opening = &g_array_index(lexer->tokens, struct token, opened);
    const char *closing = token_is(opening, "(") ? ")" : token_is(opening, "[") ? "]" : "}";
    if (!token_is(token, closing)) {
        struct diagnostic *error =
            diagnostics_error(lexer->diagnostics, opening->span, "this '%s' is never closed", opening->text);
        if (token->kind != TOKEN_END)
            diagnostic_note(error, token->span, "this '%s' comes first", token->text);
        diagnostic_hint(error, "add the missing '%s'", closing);
        return false;
    }
    opening->length = index - opened;
    g_array_set_size(lexer->open, lexer->open->len - 1);
    return true;
}

GArray *tokens_read(struct span text, GStringChunk *texts, struct diagnostics *diagnostics)
{
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(struct token));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(guint));
    const char *bytes = text.source->text;
    struct lexer lexer = {
        text.source, bytes + MAX(text.start, text.source->start), bytes + text.end, texts, tokens, open,
        diagnostics};
    for (;;) {
        struct token token = {0};
        if (!read_token(&lexer, &token))
            return NULL;
        g_array_append_val(tokens, token);
        if (!match_bracket(&lexer))
            return NULL;
        if (token.kind == TOKEN_END)
            return g_steal_pointer(&tokens);
    }
}

bool token_is(const struct token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

bool token_is_one_of(const struct token *token, const char *texts)
{
    size_t wanted = strlen(token->text);
    while (*texts != '\0') {
        size_t length = strcspn(texts, " ");
        if (length == wanted && memcmp(texts, token->text, length) == 0)
            return true;
        texts += length + (texts[length] == ' ');
    }
    return false;
}

char *token_unquoted(const struct token *token)
{
    if (token->kind != TOKEN_STRING)
        return g_strdup(token->text);
    GString *text = g_string_new(NULL);
    for (const char *at = token->text + 1; at[0] != '\0' && at[1] != '\0'; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        g_string_append_c(text, *at);
    }
    return g_string_free(text, false);
}

struct span phrase_span(struct phrase phrase)
{
    struct span span = phrase.first->span;
    if (phrase.end > phrase.first)
        span.end = phrase.end[-1].span.end;
    return span;
}

char *phrase_text(struct phrase phrase)
{
    GString *text = g_string_new(NULL);
    for (const struct token *token = phrase.first; token < phrase.end; token++) {
        if (token->spaced && token != phrase.first)
            g_string_append_c(text, ' ');
        g_string_append(text, token->text);
    }
    return g_string_free(text, false);
}

GArray *phrase_items(const struct token *opening)
{
    GArray *items = g_array_new(false, false, sizeof(struct phrase));
    const struct token *closing = opening + opening->length;
    for (const struct token *at = opening; at != closing && opening + 1 != closing;) {
        struct phrase item = {++at, NULL};
        while (at != closing && !token_is(at, ","))
            at = token_skip(at);
        item.end = at;
        g_array_append_val(items, item);
    }
    return items;
}
