/* Splits text into tokens. It keeps no state, so the parser may look ahead or start again anywhere. */
#ifndef CSPT_SYNTAX_LEXER_H
#define CSPT_SYNTAX_LEXER_H
#include "cspt/source/source.h"

enum token_kind {
    TOKEN_END,
    TOKEN_BAD_CHARACTER,
    TOKEN_OPEN_COMMENT, /* never closed */
    TOKEN_OPEN_QUOTE,   /* not closed on its line */
    TOKEN_NAME,         /* perhaps qualified */
    TOKEN_INTEGER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_REFINES, /* [T=, [FD= and so on */
    TOKEN_AND,
    TOKEN_ASSERT,
    TOKEN_CHANNEL,
    TOKEN_DATATYPE,
    TOKEN_ELSE,
    TOKEN_ENDMODULE,
    TOKEN_EXPORTS,
    TOKEN_EXTERNAL,
    TOKEN_FALSE,
    TOKEN_IF,
    TOKEN_INCLUDE,
    TOKEN_INSTANCE,
    TOKEN_LET,
    TOKEN_MODULE,
    TOKEN_NAMETYPE,
    TOKEN_NOT,
    TOKEN_OR,
    TOKEN_PRINT,
    TOKEN_SUBTYPE,
    TOKEN_THEN,
    TOKEN_TIMED,
    TOKEN_TRANSPARENT,
    TOKEN_TRUE,
    TOKEN_WITHIN,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_SET,
    TOKEN_CLOSE_SET,
    TOKEN_OPEN_SQUARE,
    TOKEN_CLOSE_SQUARE,
    TOKEN_OPEN_CLOSURE,
    TOKEN_CLOSE_CLOSURE,
    TOKEN_OPEN_MAP,
    TOKEN_OPEN_RENAME,
    TOKEN_OPEN_PARALLEL,
    TOKEN_CLOSE_PARALLEL,
    TOKEN_CLOSE_EXCEPTION,
    TOKEN_OPEN_CHOICE,
    TOKEN_CLOSE_CHOICE,
    TOKEN_OPEN_INTERRUPT,
    TOKEN_CLOSE_INTERRUPT,
    TOKEN_COMMA,
    TOKEN_DOT,
    TOKEN_DOTS,
    TOKEN_COLON,
    TOKEN_COLONS,
    TOKEN_DEFINE,
    TOKEN_BAR,
    TOKEN_BARS,
    TOKEN_INTERLEAVE,
    TOKEN_AT,
    TOKEN_BOTH,
    TOKEN_WILDCARD,
    TOKEN_FROM,
    TOKEN_LINK,
    TOKEN_YIELDS,
    TOKEN_EXTENDS,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_PERCENT,
    TOKEN_CARET,
    TOKEN_HASH,
    TOKEN_EQUAL,
    TOKEN_UNEQUAL,
    TOKEN_LESS,
    TOKEN_LESS_OR_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_OR_EQUAL,
    TOKEN_INPUT,
    TOKEN_OUTPUT,
    TOKEN_CHOOSE,
    TOKEN_ARROW,
    TOKEN_MARK,
    TOKEN_GUARD,
    TOKEN_SEMICOLON,
    TOKEN_SLIDE,
    TOKEN_INTERRUPT,
    TOKEN_EXTERNAL_CHOICE,
    TOKEN_INTERNAL_CHOICE,
    TOKEN_BACKSLASH,
    TOKEN_PROJECT,
    TOKEN_SATISFIES,
    TOKEN_COUNT,
    TOKEN_FIRST_KEYWORD = TOKEN_AND,
    TOKEN_LAST_KEYWORD = TOKEN_WITHIN,
};

struct token {
    enum token_kind kind;
    bool starts_line;
    struct span span;
};

/* The first token of `text`, past spaces and comments. */
struct token lexer_next(struct span text);
/* NULL for the kinds that have many spellings. */
const char *token_spelling(enum token_kind kind);
#endif
