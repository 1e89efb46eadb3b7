/* Formulas, by recursive descent. Loosest first: <->, ->, |, &, and the prefix operators. A quantifier or a
 * fixpoint reaches as far to the right as it can. */
#include <string.h>

#include "cctl2cspt/syntax/parser.h"

enum { MAXIMUM_NESTING = 200 };

typedef const struct cctl_node *rule(struct cctl_parser *parser);
static rule parse_prefixed;

static const struct cctl_node *nested(struct cctl_parser *parser, rule *parse)
{
    if (parser->depth >= MAXIMUM_NESTING) {
        diagnostic_hint(diagnostics_error(parser->diagnostics, parser->at->span,
                                          "this formula is nested more than %d deep", MAXIMUM_NESTING),
                        "split it into several requirements");
        return NULL;
    }
    parser->depth++;
    const struct cctl_node *node = parse(parser);
    parser->depth--;
    return node;
}

/* Parses the last operand of `node`. */
static const struct cctl_node *finish(struct cctl_parser *parser, const struct token *first,
                                      struct cctl_node node, rule *parse)
{
    node.right = nested(parser, parse);
    return node.right == NULL ? NULL : cctl_node(parser, first, node);
}

static const struct cctl_node *parse_enclosed(struct cctl_parser *parser)
{
    bool outer = parser->and_ends_formula;
    parser->and_ends_formula = false;
    const struct cctl_node *node = cctl_formula(parser);
    parser->and_ends_formula = outer;
    return node;
}

static enum formula_kind temporal_operation(char letter)
{
    static const char letters[] = "FGUWRXCS";
    return FORMULA_EVENTUALLY + (strchr(letters, letter) - letters);
}

/* Whether the square bracket at `opening` can only hold events. */
static bool holds_events(const struct token *opening)
{
    if (token_is(opening + 1, "{"))
        return true;
    for (const struct token *token = opening + 1; token < opening + opening->length;
         token = token_skip(token))
        if (token->kind == TOKEN_STRING || token_is_one_of(token, "! ? @"))
            return true;
    return false;
}

static bool parse_bound(struct cctl_parser *parser, struct cctl_node *node)
{
    if (!token_is(parser->at, "[") || holds_events(parser->at))
        return true;
    parser->at++;
    if (!cctl_expression(parser, REACH_ARITHMETIC, "a bound", &node->high))
        return false;
    if (node->operation >= FORMULA_NEXT && token_is(parser->at, ",")) {
        diagnostic_hint(diagnostics_error(parser->diagnostics, parser->at->span,
                                          "X, C and S take one number, not an interval"),
                        "for an event within an interval, use AF[a,b]");
        return false;
    }
    if (node->operation < FORMULA_NEXT && cctl_accept(parser, ", ..")) {
        node->low = node->high;
        if (!cctl_expression(parser, REACH_ARITHMETIC, "the upper bound", &node->high))
            return false;
    }
    node->bound_may_be_events = node->low.first == NULL && node->high.first->kind == TOKEN_NAME;
    return cctl_expect(parser, "]", "to end the bound");
}

/* AG[a,b] f and its like. */
static const struct cctl_node *parse_unary_temporal(struct cctl_parser *parser)
{
    const struct token *first = parser->at++;
    struct cctl_node node = {.kind = NODE_OPERATOR, .operation = temporal_operation(first->text[1])};
    node.all = first->text[0] == 'A';
    return parse_bound(parser, &node) ? finish(parser, first, node, parse_prefixed) : NULL;
}

/* A[f U[a,b] g] and its like. */
static const struct cctl_node *parse_binary_temporal(struct cctl_parser *parser)
{
    const struct token *first = parser->at;
    struct cctl_node node = {.kind = NODE_OPERATOR, .all = token_is(first, "A")};
    parser->at += 2;
    if ((node.left = nested(parser, parse_enclosed)) == NULL)
        return NULL;
    if (!cctl_accept(parser, "U W R C S")) {
        cctl_expected(parser, "U, W, R, C or S", NULL);
        return NULL;
    }
    node.operation = temporal_operation(parser->at[-1].text[0]);
    if (!parse_bound(parser, &node) || (node.right = nested(parser, parse_enclosed)) == NULL)
        return NULL;
    return cctl_expect(parser, "]", "to end the path formula") ? cctl_node(parser, first, node) : NULL;
}

static const struct cctl_node *parse_modality(struct cctl_parser *parser)
{
    const struct token *first = parser->at++;
    struct cctl_node node = {.kind = NODE_OPERATOR, .operation = FORMULA_AFTER, .all = token_is(first, "[")};
    if ((node.left = cctl_atom(parser, REACH_EVENT)) == NULL ||
        !cctl_expect(parser, node.all ? "]" : ">", "after the event"))
        return NULL;
    return finish(parser, first, node, parse_prefixed);
}

/* From the variable on. `forall x : S, y : T . f` is two quantifiers. */
static const struct cctl_node *parse_quantified(struct cctl_parser *parser, enum formula_kind operation);

static const struct cctl_node *parse_forall(struct cctl_parser *parser)
{
    return parse_quantified(parser, FORMULA_AND);
}

static const struct cctl_node *parse_exists(struct cctl_parser *parser)
{
    return parse_quantified(parser, FORMULA_OR);
}

static const struct cctl_node *parse_quantified(struct cctl_parser *parser, enum formula_kind operation)
{
    const struct token *first = parser->at - 1;
    struct cctl_node node = {.kind = NODE_QUANTIFIER, .operation = operation};
    if ((node.variable = cctl_name(parser, "the name of a variable")) == NULL ||
        !cctl_expect(parser, ":", "after the variable") ||
        !cctl_expression(parser, REACH_SET, "a set of values", &node.phrase))
        return NULL;
    if (cctl_accept(parser, ","))
        return finish(parser, first, node, operation == FORMULA_AND ? parse_forall : parse_exists);
    return cctl_expect(parser, ".", "after the set") ? finish(parser, first, node, cctl_formula) : NULL;
}

static const struct cctl_node *parse_fixpoint(struct cctl_parser *parser)
{
    const struct token *first = parser->at;
    struct cctl_node node = {.kind = NODE_OPERATOR, .variable = first + 1};
    node.operation = token_is(first, "min") ? FORMULA_LEAST : FORMULA_GREATEST;
    parser->at += 3;
    return finish(parser, first, node, cctl_formula);
}

static const struct cctl_node *parse_prefixed(struct cctl_parser *parser)
{
    const struct token *first = parser->at;
    if (cctl_accept(parser, "! not"))
        return finish(parser, first, (struct cctl_node){.kind = NODE_OPERATOR, .operation = FORMULA_NOT},
                      parse_prefixed);
    if (cctl_accept(parser, "true false")) {
        enum formula_kind constant = token_is(first, "true") ? FORMULA_TRUE : FORMULA_FALSE;
        return cctl_node(parser, first, (struct cctl_node){.kind = NODE_OPERATOR, .operation = constant});
    }
    if (cctl_accept(parser, "forall exists"))
        return token_is(first, "forall") ? parse_forall(parser) : parse_exists(parser);
    if (token_is_one_of(first, "AG AF AX EG EF EX"))
        return parse_unary_temporal(parser);
    if (token_is_one_of(first, "A E") && token_is(first + 1, "["))
        return parse_binary_temporal(parser);
    if (token_is_one_of(first, "[ <"))
        return parse_modality(parser);
    if (token_is_one_of(first, "min max") && first[1].kind == TOKEN_NAME && token_is(first + 2, "."))
        return parse_fixpoint(parser);
    if (!token_is(first, "(") || token_is_one_of(token_skip(first), "+ - * / % == != < <= > >="))
        return cctl_atom(parser, REACH_COMPARISON);
    parser->at++;
    const struct cctl_node *inner = nested(parser, parse_enclosed);
    return inner != NULL && cctl_expect(parser, ")", "or an operator") ? inner : NULL;
}

static const struct cctl_node *parse_chain(struct cctl_parser *parser, enum formula_kind operation,
                                           const char *symbols, rule *parse)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    do {
        const struct cctl_node *operand = parse(parser);
        if (operand == NULL)
            return NULL;
        g_ptr_array_add(operands, (void *)operand);
    } while (cctl_accept(parser, symbols));
    return cctl_join(parser, operation, operands->pdata, operands->len);
}

static const struct cctl_node *parse_conjunction(struct cctl_parser *parser)
{
    return parse_chain(parser, FORMULA_AND, parser->and_ends_formula ? "& &&" : "& && and", parse_prefixed);
}

static const struct cctl_node *parse_implication(struct cctl_parser *parser)
{
    const struct token *first = parser->at;
    struct cctl_node node = {.kind = NODE_OPERATOR, .operation = FORMULA_IMPLIES};
    node.left = parse_chain(parser, FORMULA_OR, "| || or", parse_conjunction);
    return node.left != NULL && cctl_accept(parser, "->") ? finish(parser, first, node, parse_implication)
                                                          : node.left;
}

const struct cctl_node *cctl_formula(struct cctl_parser *parser)
{
    return parse_chain(parser, FORMULA_IFF, "<->", parse_implication);
}
