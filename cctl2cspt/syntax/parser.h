/* What the parsers of files, formulas and patterns share. A function that fails has added an error. */
#ifndef CCTL2CSPT_SYNTAX_PARSER_H
#define CCTL2CSPT_SYNTAX_PARSER_H
#include "cctl2cspt/syntax/tree.h"

struct parser {
    struct requirements *file;
    const struct token *at;
    const char *instance; /* of the enclosing component block */
    unsigned depth;
    bool and_ends_formula; /* as in `between a and b` */
    struct diagnostics *diagnostics;
};

/* A copy that lives as long as the file. */
void *parser_keep(struct parser *parser, const void *value, size_t bytes);
/* The node gets the span from `first` up to where the parser stands. */
const struct node *parser_node(struct parser *parser, const struct token *first, struct node node);
/* Consumes the next token if it is one of `texts`, a list with spaces between its items. */
bool parser_accept(struct parser *parser, const char *texts);
bool parser_expect(struct parser *parser, const char *text, const char *place);
/* "expected ..., but found ...", with a hint on a near one of `keywords` (or NULL) or on a common slip. */
struct diagnostic *parser_expected(struct parser *parser, const char *expected, const char *keywords);
const struct token *parser_name(struct parser *parser, const char *what);
/* Whether a claim or a definition begins at `token`. */
bool parser_sees_declaration(const struct token *token);

enum expression_reach {
    REACH_SET,        /* up to a dot */
    REACH_EVENT,      /* one dotted operand */
    REACH_ARITHMETIC, /* and + - * / % */
    REACH_COMPARISON,
};
/* Finds where an expression of the model ends, without parsing it. */
bool parse_expression(struct parser *parser, enum expression_reach reach, const char *what,
                      struct phrase *phrase);
const struct node *parse_atom(struct parser *parser, enum expression_reach reach);
const struct node *parse_formula(struct parser *parser);
const struct node *parse_formula_or_pattern(struct parser *parser);
/* The balanced tree of the operands, of which there is at least one. */
const struct node *parser_join(struct parser *parser, enum formula_kind operation, void *const *operands,
                               size_t count);
#endif
