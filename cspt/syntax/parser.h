/* What the files of the parser share. It descends recursively, and climbs precedences for the operators.
 *
 * After an error the current token reads as the end of the text, so every rule unwinds by its ordinary exit
 * and returns a node, never NULL. The list of declarations then picks a line at which to go on. */
#ifndef CSPT_SYNTAX_PARSER_H
#define CSPT_SYNTAX_PARSER_H
#include "cspt/syntax/lexer.h"
#include "cspt/syntax/parse.h"

/* What most closely surrounds the current token. */
enum enclosure {
    IN_DECLARATION, /* a line that starts with `(`, `<` or `-` starts another one */
    IN_BRACKETS,
    IN_SEQUENCE, /* `>` closes it */
};

/* From the loosest to the tightest. */
enum level {
    LEVEL_NONE,
    LEVEL_BOTH,
    LEVEL_HIDE,
    LEVEL_INTERLEAVE,
    LEVEL_PARALLEL,
    LEVEL_INTERNAL_CHOICE,
    LEVEL_EXTERNAL_CHOICE,
    LEVEL_INTERRUPT,
    LEVEL_SLIDE,
    LEVEL_SEQUENTIAL,
    LEVEL_PREFIX,
    LEVEL_DOT,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_COMPARE,
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_CONCATENATE,
    LEVEL_POSTFIX,
};

struct parser {
    struct forest *forest;
    struct span text;
    struct token token;
    uint32_t consumed; /* where the token before it ends */
    bool failed;
    bool timed; /* the script is CSP+T */
    enum time_kind time;
    const char *duration; /* the binding that holds the function of the Timed section, or NULL */
    enum enclosure enclosure;
    unsigned depth, let_depth, module_depth;
    GPtrArray *pending;   /* the items of the lists being read, innermost last */
    GPtrArray *including; /* the real paths of the files being read */
    size_t include_count, included_bytes;
};

/* parser.c */
void parser_start(struct parser *parser, struct span text);
void parser_advance(struct parser *parser);
/* Consumes only the first character of the current token. */
void parser_split(struct parser *parser);
struct token parser_after(const struct parser *parser, struct token token);
bool parser_skip(struct parser *parser, enum token_kind kind);
void parser_require(struct parser *parser, enum token_kind kind);
/* Also points at the `opening` bracket if it fails. */
void parser_close(struct parser *parser, enum token_kind kind, struct token opening);
bool token_is_word(struct token token, const char *word);
bool parser_accept_word(struct parser *parser, const char *word);
/* An unqualified name; `what` says what it should name. */
const char *parser_identifier(struct parser *parser, const char *what);
const char *parser_token_text(struct parser *parser);
/* These do nothing after the first error. `hint` may be NULL. */
void parser_fail(struct parser *parser, struct span span, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void parser_unexpected(struct parser *parser, const char *wanted, const char *hint);
/* Counts a level of nesting, which the caller takes off `depth` again. Past a limit, the parser has failed.
 */
void parser_descend(struct parser *parser);

/* A node that starts with `first`; parser_finish extends it over all that has been consumed. */
struct node *parser_new_node(struct parser *parser, enum node_kind kind, struct span first);
struct node *parser_finish(struct parser *parser, struct node *node);
/* Takes the pending items from `mark` on. */
struct nodes parser_take(struct parser *parser, guint mark);
/* One or more, separated by commas. */
struct nodes parse_list(struct parser *parser, struct node *(*item)(struct parser *parser));

/* parse_operator.c */
struct node *parse_whole(struct parser *parser);
/* Takes no operator looser than `level`. */
struct node *parse_level(struct parser *parser, enum level level);
struct node *parse_enclosed(struct parser *parser);
/* `(a, b)` or `()`. */
struct nodes parse_arguments(struct parser *parser);
struct nodes parse_statements(struct parser *parser);
/* `a <-> b, c <-> d | statements` into `node`. `first` is the first expression if it has been read. */
void parse_pairs(struct parser *parser, struct node *node, enum token_kind sign, struct node *first);

/* parse_operand.c */
struct node *parse_operand(struct parser *parser);

/* parse_prefix.c: the chain of prefixes and guards that `head` starts. */
struct node *parse_prefixes(struct parser *parser, struct node *head);

/* parse_declaration.c: reads up to a token that cannot start one. */
struct nodes parse_declarations(struct parser *parser);

/* parse_assertion.c */
struct node *parse_assertion(struct parser *parser);

/* parse_type.c */
struct node *parse_type_scheme(struct parser *parser);
#endif
