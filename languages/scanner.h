/* Reading the text of all these languages. There are no tokens: a parser asks whether the symbol that it
 * wants comes next, trying the longer of two first, so `[[` may be one symbol here and two there. To go back,
 * restore a copy of the scanner. The first error is the only one: after it the text seems to have ended. */
#ifndef LANGUAGES_SCANNER_H
#define LANGUAGES_SCANNER_H
#include "cspt/source/diagnostics.h"

enum { SCANNER_MAXIMUM_DEPTH = 500 };

/* Comments in the manner of C, and from `--` to the end of the line, are always skipped. */
enum scanner_dialect {
    SCAN_SLASH_COMMENTS = 1, /* so is the rest of a line after two slashes */
    SCAN_DECREMENT = 2,      /* `--` directly after a letter or digit is no comment */
};

struct scanner {
    const struct source *source;
    struct diagnostics *diagnostics;
    unsigned dialect, depth;
    uint32_t at;       /* the next symbol, past blanks and comments */
    uint32_t last_end; /* of the last symbol that was taken */
    bool failed;
};

struct scanner scanner_start(const struct source *source, unsigned dialect, struct diagnostics *diagnostics);
bool scan_at_end(const struct scanner *scanner);

/* A `text` that starts with a letter must be a whole word: letters, digits, `_` and all beyond ASCII. */
bool scan_sees(const struct scanner *scanner, const char *text);
bool scan_accept(struct scanner *scanner, const char *text);
bool scan_accept_any_case(struct scanner *scanner, const char *word);
bool scan_expect(struct scanner *scanner, const char *text);
/* Takes so many bytes, whatever they are. */
void scan_take(struct scanner *scanner, size_t length);

/* Takes the next word or character. */
void scan_skip(struct scanner *scanner);
/* A copy that has passed the next word or character, and reports no error. */
struct scanner scan_beyond(const struct scanner *scanner);

bool scan_sees_name(const struct scanner *scanner);
bool scan_sees_number(const struct scanner *scanner);
/* Both fail with "expected `what`" if something else comes next. A name is then NULL; free it with g_free. */
char *scan_name(struct scanner *scanner, const char *what);
bool scan_number(struct scanner *scanner, const char *what, int64_t *number);
/* The word after `$` or `%`, which may start with a digit. */
char *scan_word(struct scanner *scanner, const char *what);

/* The next word or character; and all that was taken since `at` was `start`. */
struct span scan_next_span(const struct scanner *scanner);
struct span scan_span_since(const struct scanner *scanner, uint32_t start);

/* Whether the word occurs anywhere in `source`. */
bool scan_finds_word(const struct source *source, struct span word);
/* Writes text that has been parsed on one line, without its comments, and cut off after about `longest`
 * bytes. */
void scan_write_plainly(struct span text, unsigned dialect, size_t longest, GString *out);

/* These return false. `hint` says how to mend it, or is NULL. */
bool scan_fail(struct scanner *scanner, struct span span, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* "expected `what`, but found ..." */
bool scan_expected(struct scanner *scanner, const char *what, const char *hint);

/* Around each recursion. False, after an error, beyond SCANNER_MAXIMUM_DEPTH; do not leave then. */
bool scan_enter(struct scanner *scanner);
void scan_leave(struct scanner *scanner);
#endif
