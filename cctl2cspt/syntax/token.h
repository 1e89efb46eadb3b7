/* The words of a .cctl file. Keywords are ordinary names that the parser knows by their place. */
#ifndef CCTL2CSPT_SYNTAX_TOKEN_H
#define CCTL2CSPT_SYNTAX_TOKEN_H
#include "cspt/source/diagnostics.h"

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_DURATION, TOKEN_STRING, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    bool spaced;      /* space or a comment comes before it */
    bool starts_line; /* and that has a line break */
    uint32_t length;  /* of an opening bracket: how many tokens further on it is closed */
    struct span span;
    const char *text;    /* valid UTF-8; a mathematical symbol is given in ASCII */
    int64_t nanoseconds; /* TOKEN_DURATION; -1 if it is not a whole number of them, or too many */
};

/* The tokens from `first` up to `end`. Both are NULL where something optional was left out. */
struct phrase {
    const struct token *first, *end;
};

/* Of struct token, ending with TOKEN_END, with all brackets matched. Texts go into `texts`. NULL after an
 * error. */
GArray *tokens_read(struct span text, GStringChunk *texts, struct diagnostics *diagnostics);

bool token_is(const struct token *token, const char *text);
/* `texts` is a list with a space between its items. */
bool token_is_one_of(const struct token *token, const char *texts);
/* The next token, or the one after the closing bracket. */
static inline const struct token *token_skip(const struct token *token)
{
    return token + token->length + 1;
}
/* A string without its quotes and escapes, or any other token as it is. Free with g_free. */
char *token_unquoted(const struct token *token);

struct span phrase_span(struct phrase phrase);
/* On one line, without comments. Free with g_free. */
char *phrase_text(struct phrase phrase);
/* Of struct phrase: the parts between the commas inside the bracket `opening`. */
GArray *phrase_items(const struct token *opening);
#endif
