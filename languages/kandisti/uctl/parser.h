/* What the parsers of state formulas and of action formulas share. After an error, which shows in the
 * scanner, they still return a tree, which must not be used. */
#ifndef LANGUAGES_KANDISTI_UCTL_PARSER_H
#define LANGUAGES_KANDISTI_UCTL_PARSER_H
#include "languages/kandisti/uctl/formula.h"

struct uctl_parser {
    struct scanner *scanner;
    const struct uctl_syntax *syntax;
    const struct uctl_variable *scope;
    const struct uctl_recursion *recursions; /* the fixpoints around, innermost first */
};

/* Returns `block`, which now lasts as long as the formula. */
void *uctl_keep(struct uctl_parser *parser, void *block);
bool uctl_accept_not(struct scanner *scanner);
bool uctl_accept_and(struct scanner *scanner);
bool uctl_accept_or(struct scanner *scanner);
/* Takes `%x` if it comes next. The context is the parser. */
bool uctl_accept_variable(void *context, uint32_t *slot);

const struct uctl_action *uctl_action_new(struct uctl_parser *parser, enum uctl_action_kind kind,
                                          const struct uctl_action *left, const struct uctl_action *right);
/* The action `a and not may`. */
const struct uctl_action *uctl_action_mandatory(struct uctl_parser *parser, const struct uctl_action *action);
/* Adds what the action binds to the scope. The caller takes it out again. */
const struct uctl_action *uctl_parse_action(struct uctl_parser *parser);
const struct uctl_action *uctl_parse_state_label(struct uctl_parser *parser);
#endif
