#include "languages/scanner.h"

#include <string.h>

static bool is_letter(char c)
{
    return g_ascii_isalpha(c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_word_character(char c)
{
    return is_letter(c) || g_ascii_isdigit(c);
}

static const char *next_text(const struct scanner *scanner)
{
    return scanner->source->text + scanner->at;
}

/* Text pasted from a page or a paper often has spaces that do not break. */
static size_t blank_length(const char *text)
{
    return g_ascii_isspace(text[0]) ? 1 : text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_character(text[length]) && blank_length(text + length) == 0)
        length++;
    return length;
}

static bool sees_line_comment(const struct scanner *scanner)
{
    const char *text = next_text(scanner);
    if (text[0] == '/' && text[1] == '/')
        return scanner->dialect & SCAN_SLASH_COMMENTS;
    return text[0] == '-' && text[1] == '-' &&
           !(scanner->dialect & SCAN_DECREMENT && scanner->at > 0 && g_ascii_isalnum(text[-1]));
}

static void skip_blanks(struct scanner *scanner)
{
    const struct source *source = scanner->source;
    while (!scan_at_end(scanner)) {
        const char *text = next_text(scanner);
        if (blank_length(text) > 0) {
            scanner->at += blank_length(text);
        } else if (sees_line_comment(scanner)) {
            while (!scan_at_end(scanner) && *next_text(scanner) != '\n' && *next_text(scanner) != '\r')
                scanner->at++;
        } else if (text[0] == '/' && text[1] == '*') {
            const char *close = memmem(text + 2, source->length - scanner->at - 2, "*/", 2);
            if (close == NULL)
                scan_fail(scanner, (struct span){source, scanner->at, scanner->at + 2}, "end it with `*/`",
                          "this comment never ends");
            else
                scanner->at = close + 2 - source->text;
        } else {
            return;
        }
    }
}

void scan_take(struct scanner *scanner, size_t length)
{
    scanner->last_end = scanner->at += length;
    skip_blanks(scanner);
}

struct scanner scanner_start(const struct source *source, unsigned dialect, struct diagnostics *diagnostics)
{
    struct scanner scanner = {
        .source = source, .diagnostics = diagnostics, .dialect = dialect, .at = source->start};
    scan_take(&scanner, 0);
    return scanner;
}

bool scan_at_end(const struct scanner *scanner)
{
    return scanner->at >= scanner->source->length;
}

bool scan_sees(const struct scanner *scanner, const char *text)
{
    size_t length = strlen(text);
    return strncmp(next_text(scanner), text, length) == 0 &&
           (!is_letter(text[0]) || word_length(next_text(scanner) + length) == 0);
}

bool scan_accept(struct scanner *scanner, const char *text)
{
    if (!scan_sees(scanner, text))
        return false;
    scan_take(scanner, strlen(text));
    return true;
}

bool scan_accept_any_case(struct scanner *scanner, const char *word)
{
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(next_text(scanner), word, length) != 0 ||
        word_length(next_text(scanner) + length) != 0)
        return false;
    scan_take(scanner, length);
    return true;
}

bool scan_expect(struct scanner *scanner, const char *text)
{
    if (scan_accept(scanner, text))
        return true;
    g_autofree char *what = g_strdup_printf("`%s`", text);
    g_autofree char *hint = g_strdup_printf("write `%s` here, or mend what comes before", text);
    return scan_expected(scanner, what, hint);
}

void scan_skip(struct scanner *scanner)
{
    struct span next = scan_next_span(scanner);
    scan_take(scanner, next.end - next.start);
}

struct scanner scan_beyond(const struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    ahead.failed = true;
    scan_skip(&ahead);
    return ahead;
}

bool scan_sees_name(const struct scanner *scanner)
{
    return is_letter(*next_text(scanner));
}

bool scan_sees_number(const struct scanner *scanner)
{
    return g_ascii_isdigit(*next_text(scanner));
}

char *scan_word(struct scanner *scanner, const char *what)
{
    size_t length = word_length(next_text(scanner));
    if (length == 0) {
        scan_expected(scanner, what, NULL);
        return NULL;
    }
    char *word = span_text(scan_next_span(scanner));
    scan_take(scanner, length);
    return word;
}

char *scan_name(struct scanner *scanner, const char *what)
{
    if (scan_sees_name(scanner))
        return scan_word(scanner, what);
    scan_expected(scanner, what, NULL);
    return NULL;
}

bool scan_number(struct scanner *scanner, const char *what, int64_t *number)
{
    if (!scan_sees_number(scanner))
        return scan_expected(scanner, what, NULL);
    const char *text = next_text(scanner);
    size_t length = 0;
    for (*number = 0; g_ascii_isdigit(text[length]); length++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, text[length] - '0', number))
            return scan_fail(scanner, scan_next_span(scanner), "use a number of at most 18 digits",
                             "this number is too large");
    scan_take(scanner, length);
    return true;
}

struct span scan_next_span(const struct scanner *scanner)
{
    size_t length = scan_at_end(scanner) ? 0 : MAX(1, word_length(next_text(scanner)));
    return (struct span){scanner->source, scanner->at, scanner->at + length};
}

struct span scan_span_since(const struct scanner *scanner, uint32_t start)
{
    return (struct span){scanner->source, start, MAX(start, scanner->last_end)};
}

bool scan_finds_word(const struct source *source, struct span word)
{
    const char *end = source->text + source->length, *wanted = word.source->text + word.start;
    size_t length = word.end - word.start;
    for (const char *at = source->text; (at = memmem(at, end - at, wanted, length)) != NULL; at++)
        if (word_length(at + length) == 0 &&
            (at == source->text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_')))
            return true;
    return false;
}

void scan_write_plainly(struct span text, unsigned dialect, size_t longest, GString *out)
{
    struct scanner scanner = {
        .source = text.source, .dialect = dialect, .at = text.start, .last_end = text.start, .failed = true};
    for (size_t start = out->len; scanner.at < text.end && out->len - start < longest;) {
        struct span symbol = scan_next_span(&scanner);
        g_autofree char *spelling = span_text(symbol);
        g_string_append_printf(out, "%s%s", scanner.at > scanner.last_end ? " " : "", spelling);
        scan_take(&scanner, symbol.end - symbol.start);
    }
    if (scanner.at < text.end)
        g_string_append(out, " ...");
}

bool scan_fail(struct scanner *scanner, struct span span, const char *hint, const char *format, ...)
{
    if (!scanner->failed) {
        va_list arguments;
        va_start(arguments, format);
        struct diagnostic *error =
            diagnostics_add_list(scanner->diagnostics, SEVERITY_ERROR, span, format, arguments);
        va_end(arguments);
        if (hint != NULL)
            diagnostic_hint(error, "%s", hint);
    }
    scanner->failed = true;
    scanner->at = scanner->source->length;
    return false;
}

bool scan_expected(struct scanner *scanner, const char *what, const char *hint)
{
    if (scan_at_end(scanner))
        return scan_fail(scanner, scan_span_since(scanner, scanner->last_end), hint,
                         "expected %s, but the text ends", what);
    struct span span = scan_next_span(scanner);
    if (g_ascii_iscntrl(*next_text(scanner)))
        return scan_fail(scanner, span, "save the file as plain text in UTF-8",
                         "expected %s, but found the byte %d", what, *next_text(scanner));
    g_autofree char *found = span_text(span);
    return scan_fail(scanner, span, hint, "expected %s, but found `%s`", what, found);
}

bool scan_enter(struct scanner *scanner)
{
    if (scanner->depth >= SCANNER_MAXIMUM_DEPTH)
        return scan_fail(scanner, scan_next_span(scanner), "split it into smaller parts",
                         "this is nested more than %d deep", SCANNER_MAXIMUM_DEPTH);
    scanner->depth++;
    return true;
}

void scan_leave(struct scanner *scanner)
{
    scanner->depth--;
}
