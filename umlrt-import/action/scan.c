/* Cuts action code into words, and finds where each stands in the file that holds the code. */
#include "umlrt-import/action/tokens.h"

struct scanner {
    const char *text, *at;
    struct uml_pool *pool;
};

bool word_is_among(const struct word *word, const char *choices)
{
    if (word->kind != WORD_NAME && word->kind != WORD_SYMBOL)
        return false;
    size_t length = strlen(word->text);
    for (const char *choice = choices; *choice != '\0';) {
        size_t width = strcspn(choice, " ");
        if (width == length && memcmp(choice, word->text, length) == 0)
            return true;
        choice += width + (choice[width] == ' ');
    }
    return false;
}

bool word_is_service(const struct word *word)
{
    return word_is_among(word,
                         "send sendAt invoke invokeAt reply raise informIn informEvery informAt cancelTimer "
                         "defer recall recallAll incarnate destroy import deport exit abort");
}

/* The offset in the file of each byte of the text, or NULL if the span does not hold the text. */
static uint32_t *align(const struct action_code *code, size_t length)
{
    if (code->span.source == NULL)
        return NULL;
    const char *file = code->span.source->text;
    g_autofree uint32_t *offsets = g_new(uint32_t, length + 1);
    uint32_t raw = code->span.start, end = code->span.end;
    bool is_escaped = end - raw != length;
    for (size_t i = 0; i < length; i++) {
        if (raw >= end)
            return NULL;
        offsets[i] = raw;
        const char *semicolon = is_escaped && file[raw] == '&' ? memchr(file + raw, ';', end - raw) : NULL;
        if (semicolon != NULL) {
            while ((code->text[i + 1] & 0xc0) == 0x80)
                offsets[++i] = raw;
            raw = (uint32_t)(semicolon - file) + 1;
        } else if (is_escaped && file[raw] == '\r' && file[raw + 1] == '\n') {
            raw += 2;
        } else if (file[raw] == code->text[i] || g_ascii_isspace(file[raw])) {
            raw++;
        } else {
            return NULL;
        }
    }
    offsets[length] = MIN(raw, end);
    return g_steal_pointer(&offsets);
}

/* Stops at a comment that never ends. */
static void skip_blanks(struct scanner *scanner, struct word *word)
{
    for (const char *end;; word->follows_blank = true) {
        const char *at = scanner->at;
        if (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r')) {
            scanner->at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
        } else if (*at != '\0' && g_unichar_isspace(g_utf8_get_char(at))) {
            word->starts_line |= *at == '\n' || *at == '\r';
            scanner->at = g_utf8_next_char(at);
        } else if (at[0] == '/' && at[1] == '/') {
            scanner->at += strcspn(at, "\r\n");
            while (scanner->at[-1] == '\\' && *scanner->at != '\0') {
                scanner->at += scanner->at[0] == '\r' && scanner->at[1] == '\n' ? 2 : 1;
                scanner->at += strcspn(scanner->at, "\r\n");
            }
        } else if (at[0] == '/' && at[1] == '*' && (end = strstr(at + 2, "*/")) != NULL) {
            scanner->at = end + 2;
        } else {
            return;
        }
    }
}

static bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (byte & 0x80) != 0;
}

static void take(struct scanner *scanner, struct word *word, enum word_kind kind, size_t length)
{
    word->kind = kind;
    word->text = uml_pool_take(scanner->pool, g_strndup(scanner->at, length));
    scanner->at += length;
}

static void fault(struct scanner *scanner, struct word *word, size_t length, const char *message)
{
    word->kind = WORD_FAULT;
    word->text = message;
    scanner->at += length;
}

static void append_escape(GString *content, const char **at)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const char *letter = strchr(letters, **at);
    bool is_hexadecimal = **at == 'x';
    if (is_hexadecimal || (**at >= '0' && **at <= '7')) {
        unsigned base = is_hexadecimal ? 16 : 8, value = 0;
        *at += is_hexadecimal;
        for (int left = is_hexadecimal ? 2 : 3; left > 0 && (unsigned)g_ascii_xdigit_value(**at) < base;
             left--)
            value = value * base + (unsigned)g_ascii_xdigit_value(*(*at)++);
        g_string_append_unichar(content, value);
    } else if (**at == '\r' || **at == '\n') {
        *at += (*at)[0] == '\r' && (*at)[1] == '\n' ? 2 : 1;
    } else {
        g_string_append_c(content, letter != NULL ? meanings[letter - letters] : **at);
        ++*at;
    }
}

static void scan_quoted(struct scanner *scanner, struct word *word)
{
    g_autoptr(GString) content = g_string_new(NULL);
    char quote = *scanner->at;
    bool has_raw_byte = false;
    const char *at = scanner->at + 1;
    while (*at != quote) {
        if (*at == '\0' || *at == '\n' || *at == '\r') {
            fault(scanner, word, 1, "this quotation mark is not closed on its line");
            return;
        }
        char byte = *at++;
        if (byte == '\\' && *at != '\0') {
            has_raw_byte |= g_ascii_tolower(*at) == 'u';
            append_escape(content, &at);
            has_raw_byte |= content->len > 0 && (guchar)content->str[content->len - 1] > G_MAXINT8;
        } else {
            g_string_append_c(content, byte);
        }
    }
    word->kind = quote == '"' ? WORD_STRING : WORD_CHARACTER;
    word->text = uml_pool_text(scanner->pool, content->str);
    scanner->at = at + 1;
    /* A text has no place for what follows a zero, nor for a byte that is no character. */
    if (quote == '"' && (has_raw_byte || strlen(content->str) + 1 < content->len)) {
        word->kind = WORD_NAME;
        word->text = "a string of bytes";
    }
}

/* R"tag(content)tag" */
static void scan_raw_string(struct scanner *scanner, struct word *word)
{
    const char *tag = scanner->at + 2, *open = tag + strcspn(tag, "( \n\"");
    g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)(open - tag), tag);
    const char *end = *open == '(' ? strstr(open, closing) : NULL;
    if (end == NULL) {
        fault(scanner, word, strlen(scanner->at), "this raw string is not closed");
        return;
    }
    scanner->at = open + 1;
    take(scanner, word, WORD_STRING, (size_t)(end - scanner->at));
    scanner->at += strlen(closing);
}

static void scan_number(struct scanner *scanner, struct word *word)
{
    const char *at = scanner->at;
    bool is_hexadecimal = g_ascii_strncasecmp(at, "0x", 2) == 0;
    for (at++; g_ascii_isalnum(*at) || *at == '.' || (*at == '\'' && g_ascii_isalnum(at[1])) ||
               ((*at == '+' || *at == '-') && g_ascii_tolower(at[-1]) == (is_hexadecimal ? 'p' : 'e'));)
        at++;
    take(scanner, word, WORD_NUMBER, (size_t)(at - scanner->at));
}

static void scan_name(struct scanner *scanner, struct word *word)
{
    static const char *const spelt_out[][2] = {{"and", "&&"},    {"or", "||"},  {"not", "!"},
                                               {"not_eq", "!="}, {"xor", "^"},  {"bitand", "&"},
                                               {"bitor", "|"},   {"compl", "~"}};
    const char *end = scanner->at;
    while (is_name_byte(*end) && !g_unichar_isspace(g_utf8_get_char(end)))
        end = g_utf8_next_char(end);
    take(scanner, word, WORD_NAME, (size_t)(end - scanner->at));
    if ((*end == '"' || *end == '\'') && word_is_among(word, "L u U u8"))
        scan_quoted(scanner, word);
    for (size_t i = 0; i < G_N_ELEMENTS(spelt_out); i++)
        if (word_is(word, spelt_out[i][0])) {
            word->kind = WORD_SYMBOL;
            word->text = spelt_out[i][1];
        }
}

static void scan_symbol(struct scanner *scanner, struct word *word)
{
    static const char *const long_symbols[] = {"<<=", ">>=", "...", "::", "->", "++", "--", "<<",
                                               ">>",  "<=",  ">=",  "==", "!=", "&&", "||", "+=",
                                               "-=",  "*=",  "/=",  "%=", "&=", "|=", "^=", "##"};
    size_t length = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(long_symbols) && length == 1; i++)
        if (strncmp(scanner->at, long_symbols[i], strlen(long_symbols[i])) == 0)
            length = strlen(long_symbols[i]);
    take(scanner, word, WORD_SYMBOL, length);
}

static void scan_word(struct scanner *scanner, struct word *word)
{
    const char *at = scanner->at;
    if (*at == '\0')
        take(scanner, word, WORD_END, 0);
    else if (at[0] == '/' && at[1] == '*')
        fault(scanner, word, strlen(at), "this comment is not closed");
    else if (at[0] == 'R' && at[1] == '"')
        scan_raw_string(scanner, word);
    else if (*at == '"' || *at == '\'')
        scan_quoted(scanner, word);
    else if (g_ascii_isdigit(*at) || (at[0] == '.' && g_ascii_isdigit(at[1])))
        scan_number(scanner, word);
    else if (is_name_byte(*at))
        scan_name(scanner, word);
    else
        scan_symbol(scanner, word);
}

GArray *action_scan(const struct action_code *code, struct uml_pool *pool)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(struct word));
    g_autofree uint32_t *offsets = align(code, strlen(code->text));
    struct scanner scanner = {code->text, code->text, pool};
    struct word word;
    do {
        word = (struct word){.span = code->span, .starts_line = words->len == 0};
        skip_blanks(&scanner, &word);
        const char *start = scanner.at;
        if (words->len > ACTION_MAXIMUM_TOKENS && *start != '\0')
            fault(&scanner, &word, strlen(start), "the code is longer than a million tokens");
        else
            scan_word(&scanner, &word);
        if (offsets != NULL)
            word.span = (struct span){code->span.source, offsets[start - code->text],
                                      offsets[scanner.at - code->text]};
        g_array_append_val(words, word);
    } while (word.kind != WORD_END);
    return words;
}
