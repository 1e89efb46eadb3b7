/* The syntax tree of a .cctl file. Expressions of the model stay phrases, for the script to evaluate. */
#ifndef CCTL2CSPT_SYNTAX_TREE_H
#define CCTL2CSPT_SYNTAX_TREE_H
#include "cctl2cspt/claims.h"
#include "cctl2cspt/syntax/token.h"

enum node_kind {
    NODE_ATOM,       /* `phrase` */
    NODE_SET,        /* `phrase` is {a, b}, and `right` is a | b */
    NODE_OPERATOR,   /* any `operation`; the events of FORMULA_AFTER are `left` */
    NODE_QUANTIFIER, /* `variable` : `phrase` . `right`, joined by `operation` */
    NODE_PATTERN,
};

enum pattern_kind {
    PATTERN_NEVER,      /* right */
    PATTERN_INITIALLY,  /* right */
    PATTERN_ALWAYS,     /* right */
    PATTERN_PRECEDENCE, /* left precedes right */
    PATTERN_RESPONSE,   /* whenever left then right within low to high */
    PATTERN_SHORTEST,   /* right lasts at least high */
    PATTERN_LONGEST,    /* right lasts at most high */
    PATTERN_RECURRENCE, /* right recurs every high */
};

struct cctl_node {
    enum node_kind kind;
    enum formula_kind operation;
    bool all;
    struct span span;
    const struct cctl_node *left, *right;
    struct phrase phrase, low, high;
    /* `high` is as in `AG [x] f`: a bound if it is a number, and else the events of a modality. */
    bool bound_may_be_events;
    const struct token *variable;
    enum pattern_kind pattern;
    const struct cctl_node *opens, *closes; /* a pattern's scope: after, before, or both for between */
};

enum definition_kind { DEFINITION_CONSTANT, DEFINITION_ABBREVIATION, DEFINITION_FLUENT };

struct definition {
    enum definition_kind kind;
    const struct token *name;
    const struct token *parameters; /* the opening parenthesis, or NULL */
    struct phrase value;
    const struct cctl_node *body, *until; /* a fluent is from `body` to `until` */
    bool initially;
};

struct written_claim {
    enum claim_role role;
    enum claim_kind kind;
    const struct token *name, *description;
    struct phrase whole, body;
    const struct cctl_node *formula, *from, *to;
};

struct block {
    enum claim_owner owner;
    struct phrase header;
    GPtrArray *definitions, *claims;
};

struct requirements {
    struct source *source; /* NULL for a formula on its own */
    GStringChunk *texts;
    GArray *tokens;
    GPtrArray *memory; /* nodes, definitions and claims */
    GPtrArray *definitions, *blocks;
    GArray *durations, *atoms, *model_lines, *written_definitions;
    bool has_model_block, allows_bare_atoms;
    const struct cctl_node *formula; /* of requirements_parse_formula */
};

/* One formula or pattern. Borrows the source of `text`. NULL after an error. */
struct requirements *requirements_parse_formula(struct span text, struct diagnostics *diagnostics);
#endif
