/* What the parsers of files, formulas and patterns share. A function that fails has added an error. */
#ifndef CCTL2CSPT_SYNTAX_PARSER_H
#define CCTL2CSPT_SYNTAX_PARSER_H
#include "cctl2cspt/syntax/tree.h"

struct cctl_parser {
    struct requirements *file;
    const struct token *at;
    struct span block;    /* that is being read, or NO_SPAN */
    const char *instance; /* of the enclosing component block */
    unsigned depth;
    bool and_ends_formula; /* as in `between a and b` */
    struct diagnostics *diagnostics;
};

/* A copy that lives as long as the file. */
void *cctl_keep(struct cctl_parser *parser, const void *value, size_t bytes);
/* The node gets the span from `first` up to where the parser stands. */
const struct cctl_node *cctl_node(struct cctl_parser *parser, const struct token *first,
                                  struct cctl_node node);
/* Consumes the next token if it is one of `texts`, a list with spaces between its items. */
bool cctl_accept(struct cctl_parser *parser, const char *texts);
bool cctl_expect(struct cctl_parser *parser, const char *text, const char *place);
/* "expected ..., but found ...", with a hint on a near one of `keywords` (or NULL) or on a common slip. */
struct diagnostic *cctl_expected(struct cctl_parser *parser, const char *expected, const char *keywords);
const struct token *cctl_name(struct cctl_parser *parser, const char *what);
/* Whether a claim or a definition begins at `token`. */
bool cctl_sees_declaration(const struct token *token);

enum expression_reach {
    REACH_SET,        /* up to a dot */
    REACH_EVENT,      /* one dotted operand */
    REACH_ARITHMETIC, /* and + - * / % */
    REACH_COMPARISON,
};
/* Finds where an expression of the model ends, without parsing it. */
bool cctl_expression(struct cctl_parser *parser, enum expression_reach reach, const char *what,
                     struct phrase *phrase);
const struct cctl_node *cctl_atom(struct cctl_parser *parser, enum expression_reach reach);
const struct cctl_node *cctl_formula(struct cctl_parser *parser);
const struct cctl_node *cctl_formula_or_pattern(struct cctl_parser *parser);
/* The balanced tree of the operands, of which there is at least one. */
const struct cctl_node *cctl_join(struct cctl_parser *parser, enum formula_kind operation,
                                  void *const *operands, size_t count);
#endif
