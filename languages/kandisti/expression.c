#include "languages/kandisti/expression.h"

static struct arithmetic *new_node(const struct arithmetic_parser *parser, uint32_t start,
                                   struct arithmetic node)
{
    node.span = scan_span_since(parser->scanner, start);
    if (node.left != NULL) {
        node.uses = node.left->uses | node.right->uses;
        node.height = 1 + MAX(node.left->height, node.right->height);
    }
    if (node.height > SCANNER_MAXIMUM_DEPTH)
        scan_fail(parser->scanner, node.span, "split it into smaller parts",
                  "this expression has more than %d operators on top of each other", SCANNER_MAXIMUM_DEPTH);
    struct arithmetic *copy = g_memdup2(&node, sizeof node);
    g_ptr_array_add(parser->blocks, copy);
    return copy;
}

static const struct arithmetic *parse_factor(const struct arithmetic_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at, variable = 0;
    if (scan_accept(scanner, "(")) {
        const struct arithmetic *inner = arithmetic_parse(parser);
        scan_expect(scanner, ")");
        return inner;
    }
    struct arithmetic node = {.kind = ARITHMETIC_LITERAL};
    if (!scan_sees(scanner, "->") && scan_accept(scanner, "-") && scan_enter(scanner)) {
        node.literal = datum_integer(parser->labels, 0);
        node = (struct arithmetic){.kind = ARITHMETIC_SUBTRACT, .left = new_node(parser, start, node)};
        node.right = parse_factor(parser);
        scan_leave(scanner);
    } else if (parser->accept_variable(parser->context, &variable)) {
        node = (struct arithmetic){
            .kind = ARITHMETIC_VARIABLE, .variable = variable, .uses = UINT64_C(1) << variable};
    } else {
        node.literal = literal_parse(scanner, parser->labels);
    }
    return new_node(parser, start, node);
}

/* ARITHMETIC_LITERAL if no operator of that level comes next. */
static enum arithmetic_operator accept_operator(struct scanner *scanner, bool of_products)
{
    if (scan_sees(scanner, "->") || scan_sees(scanner, "/="))
        return ARITHMETIC_LITERAL;
    if (!of_products)
        return scan_accept(scanner, "+")   ? ARITHMETIC_ADD
               : scan_accept(scanner, "-") ? ARITHMETIC_SUBTRACT
                                           : ARITHMETIC_LITERAL;
    return scan_accept(scanner, "*")                                  ? ARITHMETIC_MULTIPLY
           : scan_accept(scanner, "/")                                ? ARITHMETIC_DIVIDE
           : scan_accept(scanner, "mod") || scan_accept(scanner, "%") ? ARITHMETIC_MODULO
                                                                      : ARITHMETIC_LITERAL;
}

/* The operators of one expression, as far as they have been read. */
struct chain {
    enum arithmetic_operator last;
    bool grouping_matters;
};

static bool groups_either_way(enum arithmetic_operator first, enum arithmetic_operator second)
{
    return first == ARITHMETIC_LITERAL || first == ARITHMETIC_ADD ||
           (first == ARITHMETIC_SUBTRACT && second >= ARITHMETIC_MULTIPLY) ||
           (first == ARITHMETIC_MULTIPLY && second == ARITHMETIC_MULTIPLY);
}

static const struct arithmetic *parse_level(const struct arithmetic_parser *parser, bool of_products,
                                            struct chain *chain)
{
    uint32_t start = parser->scanner->at;
    const struct arithmetic *left = of_products ? parse_factor(parser) : parse_level(parser, true, chain);
    enum arithmetic_operator kind;
    while ((kind = accept_operator(parser->scanner, of_products)) != ARITHMETIC_LITERAL) {
        chain->grouping_matters |= !groups_either_way(chain->last, kind);
        chain->last = kind;
        const struct arithmetic *right =
            of_products ? parse_factor(parser) : parse_level(parser, true, chain);
        left = new_node(parser, start, (struct arithmetic){.kind = kind, .left = left, .right = right});
    }
    return left;
}

const struct arithmetic *arithmetic_parse(const struct arithmetic_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    unsigned depth = scanner->depth;
    struct chain chain = {ARITHMETIC_LITERAL, false};
    scan_enter(scanner);
    const struct arithmetic *expression = parse_level(parser, false, &chain);
    scanner->depth = depth;
    if (chain.grouping_matters && !scanner->failed)
        diagnostic_hint(diagnostics_warning(scanner->diagnostics, expression->span,
                                            "this is read with the usual precedence, but the KandISTI tools "
                                            "group it to the right"),
                        "add parentheses to say which is meant");
    return expression;
}

struct comparison comparison_parse(const struct arithmetic_parser *parser)
{
    struct comparison comparison = {.left = arithmetic_parse(parser)};
    if (!relation_accept(parser->scanner, &comparison.relation))
        scan_expected(parser->scanner, "a comparison", "write one of = /= < <= > >=");
    comparison.right = arithmetic_parse(parser);
    return comparison;
}

static bool fail(const struct arithmetic *at, const char *message, const char *hint,
                 struct arithmetic_fault *fault)
{
    *fault = (struct arithmetic_fault){at->span, message, hint};
    return false;
}

/* False on overflow. A quotient is truncated, and a remainder has the sign of the divisor. */
static bool operate(enum arithmetic_operator kind, int64_t left, int64_t right, int64_t *result)
{
    if (kind == ARITHMETIC_ADD)
        return !__builtin_add_overflow(left, right, result);
    if (kind == ARITHMETIC_SUBTRACT)
        return !__builtin_sub_overflow(left, right, result);
    if (kind == ARITHMETIC_MULTIPLY)
        return !__builtin_mul_overflow(left, right, result);
    if (left == INT64_MIN && right == -1)
        return false;
    *result = kind == ARITHMETIC_DIVIDE ? left / right : left % right;
    if (kind == ARITHMETIC_MODULO && *result != 0 && (*result < 0) != (right < 0))
        *result += right;
    return true;
}

static const struct datum *leaf_value(const struct arithmetic *leaf, const struct datum *const *values)
{
    return leaf->kind == ARITHMETIC_LITERAL ? leaf->literal : values[leaf->variable];
}

static bool calculate(const struct arithmetic *expression, const struct datum *const *values, int64_t *result,
                      struct arithmetic_fault *fault)
{
    if (expression->left == NULL) {
        const struct datum *value = leaf_value(expression, values);
        *result = value->integer;
        return value->kind == DATUM_INTEGER ||
               fail(expression, "this is used in arithmetic, but its value is no number",
                    "a name that nothing binds is a constant: check the spelling", fault);
    }
    int64_t left = 0, right = 0;
    if (!calculate(expression->left, values, &left, fault) ||
        !calculate(expression->right, values, &right, fault))
        return false;
    if (expression->kind >= ARITHMETIC_DIVIDE && right == 0)
        return fail(expression, "division by zero", "test the divisor first", fault);
    return operate(expression->kind, left, right, result) ||
           fail(expression, "the result does not fit in 64 bits", "bound the values", fault);
}

const struct datum *arithmetic_value(const struct arithmetic *expression, struct labels *labels,
                                     const struct datum *const *values, struct arithmetic_fault *fault)
{
    if (expression->left == NULL)
        return leaf_value(expression, values);
    int64_t result = 0;
    return calculate(expression, values, &result, fault) ? datum_integer(labels, result) : NULL;
}

bool comparison_holds(const struct comparison *comparison, struct labels *labels,
                      const struct datum *const *values, struct arithmetic_fault *fault)
{
    const struct datum *left = arithmetic_value(comparison->left, labels, values, fault);
    const struct datum *right =
        left == NULL ? NULL : arithmetic_value(comparison->right, labels, values, fault);
    return right != NULL && relation_holds(comparison->relation, left, right);
}

void arithmetic_fault_report(const struct arithmetic_fault *fault, struct diagnostics *diagnostics)
{
    diagnostic_hint(diagnostics_error(diagnostics, fault->span, "%s", fault->message), "%s", fault->hint);
}
