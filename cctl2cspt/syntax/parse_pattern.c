/* Requirements in plain words: a body, with a scope before or after it. */
#include "cctl2cspt/syntax/parser.h"

#define SCOPES "globally before after between"
#define VERBS "precedes lasts recurs"

/* A channel may be called `never` or `after` too. Then no formula comes right behind the word. */
static bool sees_keyword(const struct cctl_parser *parser, const char *keywords)
{
    const struct token *next = parser->at + 1;
    if (!token_is_one_of(parser->at, keywords) || next->kind == TOKEN_END || cctl_sees_declaration(next))
        return false;
    if (next->kind == TOKEN_SYMBOL)
        return token_is_one_of(next, "( { ,") ||
               (next->spaced && token_is_one_of(next, "! @ [ < forall exists"));
    return !token_is_one_of(next, "and or " VERBS);
}

static bool parse_scope(struct cctl_parser *parser, struct cctl_node *pattern)
{
    const struct token *scope = parser->at++;
    if (token_is_one_of(scope, "after between")) {
        parser->and_ends_formula = token_is(scope, "between");
        pattern->opens = cctl_formula(parser);
        parser->and_ends_formula = false;
        if (pattern->opens == NULL)
            return false;
    }
    if (token_is(scope, "between") && !cctl_expect(parser, "and", "and what ends the scope"))
        return false;
    return !token_is_one_of(scope, "before between") || (pattern->closes = cctl_formula(parser)) != NULL;
}

static bool parse_duration(struct cctl_parser *parser, struct phrase *duration)
{
    return cctl_expression(parser, REACH_ARITHMETIC, "a duration", duration);
}

static bool parse_response(struct cctl_parser *parser, struct cctl_node *pattern)
{
    pattern->pattern = PATTERN_RESPONSE;
    if ((pattern->left = cctl_formula(parser)) == NULL)
        return false;
    cctl_accept(parser, ",");
    if (!cctl_expect(parser, "then", "after the trigger"))
        return false;
    bool unbounded = sees_keyword(parser, "eventually") && cctl_accept(parser, "eventually");
    if ((pattern->right = cctl_formula(parser)) == NULL)
        return false;
    if (unbounded || cctl_accept(parser, "eventually"))
        return true;
    if (!cctl_accept(parser, "within")) {
        cctl_expected(parser, "'within' and a duration, or 'eventually'", "within eventually");
        return false;
    }
    if (!parse_duration(parser, &pattern->high))
        return false;
    if (!cctl_accept(parser, "to .."))
        return true;
    pattern->low = pattern->high;
    return parse_duration(parser, &pattern->high);
}

/* The subject has been read into `right`, and one of VERBS comes next. */
static bool parse_predicate(struct cctl_parser *parser, struct cctl_node *pattern)
{
    if (cctl_accept(parser, "precedes")) {
        pattern->pattern = PATTERN_PRECEDENCE;
        pattern->left = pattern->right;
        return (pattern->right = cctl_formula(parser)) != NULL;
    }
    if (cctl_accept(parser, "recurs")) {
        pattern->pattern = PATTERN_RECURRENCE;
        if (cctl_accept(parser, "at") && !cctl_expect(parser, "least", "in 'recurs at least every'"))
            return false;
        return cctl_expect(parser, "every", "after 'recurs'") && parse_duration(parser, &pattern->high);
    }
    parser->at++;
    if (!cctl_expect(parser, "at", "in 'lasts at least' or 'lasts at most'"))
        return false;
    pattern->pattern = token_is(parser->at, "least") ? PATTERN_SHORTEST : PATTERN_LONGEST;
    if (cctl_accept(parser, "least most"))
        return parse_duration(parser, &pattern->high);
    cctl_expected(parser, "'least' or 'most'", "least most");
    return false;
}

const struct cctl_node *cctl_formula_or_pattern(struct cctl_parser *parser)
{
    const struct token *first = parser->at;
    struct cctl_node pattern = {.kind = NODE_PATTERN};
    if (sees_keyword(parser, "initially")) {
        parser->at++;
        pattern.pattern = PATTERN_INITIALLY;
        return (pattern.right = cctl_formula(parser)) != NULL ? cctl_node(parser, first, pattern) : NULL;
    }
    bool scoped = sees_keyword(parser, SCOPES), parsed = false;
    if (scoped && !parse_scope(parser, &pattern))
        return NULL;
    if (scoped)
        cctl_accept(parser, ",");

    if (sees_keyword(parser, "whenever")) {
        parser->at++;
        parsed = parse_response(parser, &pattern);
    } else if (sees_keyword(parser, "never always")) {
        pattern.pattern = token_is(parser->at++, "never") ? PATTERN_NEVER : PATTERN_ALWAYS;
        parsed = (pattern.right = cctl_formula(parser)) != NULL;
    } else if ((pattern.right = cctl_formula(parser)) != NULL) {
        if (token_is_one_of(parser->at, VERBS))
            parsed = parse_predicate(parser, &pattern);
        else if (scoped)
            cctl_expected(parser, "'precedes', 'lasts' or 'recurs'", VERBS);
        else
            return pattern.right;
    }
    if (parsed && !scoped && token_is(parser->at, ",") && token_is_one_of(parser->at + 1, SCOPES))
        parser->at++;
    if (parsed && !scoped && token_is_one_of(parser->at, SCOPES))
        parsed = parse_scope(parser, &pattern);
    return parsed ? cctl_node(parser, first, pattern) : NULL;
}
