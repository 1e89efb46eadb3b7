/* Walking syntax trees, and writing them back as text. */
#include "umlrt-import/action/grammar.h"

enum { PRECEDENCE_COMMA = 1, PRECEDENCE_ASSIGN = 2, PRECEDENCE_PREFIX = 13, PRECEDENCE_POSTFIX = 14 };

static const struct {
    const char *text;
    unsigned precedence;
} operators[] = {
    [ACTION_NO_OPERATOR] = {"", 0},
    [ACTION_DOT] = {".", 0},
    [ACTION_ARROW] = {"->", 0},
    [ACTION_NEGATE] = {"-", 0},
    [ACTION_PLUS] = {"+", 0},
    [ACTION_NOT] = {"!", 0},
    [ACTION_COMPLEMENT] = {"~", 0},
    [ACTION_DEREFERENCE] = {"*", 0},
    [ACTION_ADDRESS] = {"&", 0},
    [ACTION_PRE_INCREMENT] = {"++", 0},
    [ACTION_PRE_DECREMENT] = {"--", 0},
    [ACTION_POST_INCREMENT] = {"++", 0},
    [ACTION_POST_DECREMENT] = {"--", 0},
    [ACTION_MULTIPLY] = {"*", 12},
    [ACTION_DIVIDE] = {"/", 12},
    [ACTION_REMAINDER] = {"%", 12},
    [ACTION_ADD] = {"+", 11},
    [ACTION_SUBTRACT] = {"-", 11},
    [ACTION_SHIFT_LEFT] = {"<<", 10},
    [ACTION_SHIFT_RIGHT] = {">>", 10},
    [ACTION_LESS] = {"<", 9},
    [ACTION_LESS_EQUAL] = {"<=", 9},
    [ACTION_GREATER] = {">", 9},
    [ACTION_GREATER_EQUAL] = {">=", 9},
    [ACTION_EQUAL] = {"==", 8},
    [ACTION_NOT_EQUAL] = {"!=", 8},
    [ACTION_BIT_AND] = {"&", 7},
    [ACTION_BIT_XOR] = {"^", 6},
    [ACTION_BIT_OR] = {"|", 5},
    [ACTION_AND] = {"&&", 4},
    [ACTION_OR] = {"||", 3},
    [ACTION_COMMA] = {",", PRECEDENCE_COMMA},
    [ACTION_WRAP] = {"", 0},
};

const char *action_operator_text(enum action_operator operator)
{
    return operators[operator].text;
}

unsigned action_precedence(enum action_operator operator)
{
    return operators[operator].precedence;
}

struct walk {
    action_visitor *visit; /* or NULL */
    void *data;
    bool is_too_deep;
};

static void walk_statement(struct walk *walk, const struct action_statement *statement, unsigned depth);

static bool may_enter(struct walk *walk, const void *node, unsigned depth)
{
    walk->is_too_deep |= node != NULL && depth > ACTION_MAXIMUM_DEPTH;
    return node != NULL && !walk->is_too_deep;
}

static void walk_expression(struct walk *walk, const struct action_expression *expression, unsigned depth)
{
    if (!may_enter(walk, expression, depth++))
        return;
    if (walk->visit != NULL)
        walk->visit(expression, walk->data);
    walk_expression(walk, expression->condition, depth);
    walk_expression(walk, expression->left, depth);
    walk_expression(walk, expression->right, depth);
    for (guint i = 0; expression->arguments != NULL && i < expression->arguments->len; i++)
        walk_expression(walk, expression->arguments->pdata[i], depth);
    walk_statement(walk, expression->body, depth);
}

static void walk_statement(struct walk *walk, const struct action_statement *statement, unsigned depth)
{
    if (!may_enter(walk, statement, depth++))
        return;
    walk_statement(walk, statement->start, depth);
    UML_EACH (struct action_variable, variable, statement->variables) {
        UML_EACH (struct action_expression, dimension, variable->dimensions)
            walk_expression(walk, dimension, depth);
        walk_expression(walk, variable->initialiser, depth);
    }
    if (statement->kind != ACTION_DO)
        walk_expression(walk, statement->expression, depth);
    walk_expression(walk, statement->step, depth);
    walk_statement(walk, statement->body, depth);
    if (statement->kind == ACTION_DO)
        walk_expression(walk, statement->expression, depth);
    walk_statement(walk, statement->otherwise, depth);
    UML_EACH (struct action_statement, inner, statement->statements)
        walk_statement(walk, inner, depth);
}

void action_visit(const struct action_statement *statement, action_visitor *visit, void *data)
{
    walk_statement(&(struct walk){.visit = visit, .data = data}, statement, 0);
}

void action_visit_expression(const struct action_expression *expression, action_visitor *visit, void *data)
{
    walk_expression(&(struct walk){.visit = visit, .data = data}, expression, 0);
}

bool action_is_too_deep(const struct action_statement *statement)
{
    struct walk walk = {0};
    walk_statement(&walk, statement, 1);
    return walk.is_too_deep;
}

static bool is_postfix(const struct action_expression *expression)
{
    return expression->operator== ACTION_POST_INCREMENT || expression->operator== ACTION_POST_DECREMENT;
}

static unsigned precedence_of(const struct action_expression *expression)
{
    switch (expression->kind) {
    case ACTION_BINARY:
        return action_precedence(expression->operator);
    case ACTION_ASSIGN:
    case ACTION_CONDITIONAL:
    case ACTION_THROW:
        return PRECEDENCE_ASSIGN;
    case ACTION_UNARY:
    case ACTION_CAST:
    case ACTION_NEW:
    case ACTION_DELETE:
        return is_postfix(expression) ? PRECEDENCE_POSTFIX : PRECEDENCE_PREFIX;
    default:
        return PRECEDENCE_POSTFIX;
    }
}

static void write_bare(GString *out, const struct action_expression *expression);

/* Writes `before`, then the expression, in brackets if it binds less tightly than `weakest`. */
static void write_operand(GString *out, const char *before, const struct action_expression *expression,
                          unsigned weakest)
{
    bool needs_brackets = precedence_of(expression) < weakest;
    g_string_append(out, before);
    g_string_append(out, needs_brackets ? "(" : "");
    write_bare(out, expression);
    g_string_append(out, needs_brackets ? ")" : "");
}

static void write_arguments(GString *out, const GPtrArray *arguments, const char brackets[2])
{
    g_string_append_c(out, brackets[0]);
    for (guint i = 0; i < arguments->len; i++)
        write_operand(out, i > 0 ? ", " : "", arguments->pdata[i], PRECEDENCE_ASSIGN);
    g_string_append_c(out, brackets[1]);
}

static void write_type(GString *out, const char *before, const struct action_type *type)
{
    g_string_append_printf(out, "%s%s%s", before, type->is_const ? "const " : "", type->name);
    for (unsigned i = 0; i < type->pointers; i++)
        g_string_append_c(out, '*');
    g_string_append(out, type->is_reference ? "&" : "");
}

static void write_real(GString *out, double real)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(out, g_ascii_formatd(digits, sizeof digits, "%.15g", real));
    g_string_append(out, strpbrk(digits, ".e") == NULL ? ".0" : "");
}

static void write_unary(GString *out, const struct action_expression *expression)
{
    const char *symbol = action_operator_text(expression->operator);
    const struct action_expression *operand = expression->left;
    if (is_postfix(expression)) {
        write_operand(out, "", operand, PRECEDENCE_POSTFIX);
        g_string_append(out, symbol);
        return;
    }
    /* `-(-x)` is not `--x`. */
    bool would_fuse = operand->kind == ACTION_UNARY && strchr("+-&", *symbol) != NULL &&
                      *action_operator_text(operand->operator) == *symbol;
    write_operand(out, symbol, operand, would_fuse ? PRECEDENCE_POSTFIX : PRECEDENCE_PREFIX);
}

static void write_bare(GString *out, const struct action_expression *expression)
{
    const char *symbol = action_operator_text(expression->operator);
    unsigned precedence = precedence_of(expression);
    switch (expression->kind) {
    case ACTION_INTEGER:
    case ACTION_REAL:
        if (expression->kind == ACTION_REAL)
            write_real(out, expression->real);
        else
            g_string_append_printf(out, "%" G_GINT64_FORMAT, expression->value);
        g_string_append(out, expression->name != NULL ? expression->name : "");
        break;
    case ACTION_BOOLEAN:
        g_string_append(out, expression->value ? "true" : "false");
        break;
    case ACTION_STRING: {
        g_autofree char *escaped = g_strescape(expression->name, NULL);
        g_string_append_printf(out, "\"%s\"", escaped);
        break;
    }
    case ACTION_NAME:
    case ACTION_BUILD_FLAG:
        g_string_append(out, expression->name);
        break;
    case ACTION_MEMBER:
        write_operand(out, "", expression->left, precedence);
        g_string_append_printf(out, "%s%s", symbol, expression->name);
        break;
    case ACTION_INDEX:
        write_operand(out, "", expression->left, precedence);
        write_operand(out, "[", expression->right, PRECEDENCE_COMMA);
        g_string_append_c(out, ']');
        break;
    case ACTION_CALL:
        write_operand(out, "", expression->left, precedence);
        write_arguments(out, expression->arguments, "()");
        break;
    case ACTION_UNARY:
        write_unary(out, expression);
        break;
    case ACTION_BINARY:
        write_operand(out, "", expression->left, precedence);
        g_string_append_printf(out, "%s%s", expression->operator== ACTION_COMMA ? "" : " ", symbol);
        write_operand(out, " ", expression->right, precedence + 1);
        break;
    case ACTION_ASSIGN:
        write_operand(out, "", expression->left, precedence + 1);
        g_string_append_printf(out, " %s", symbol);
        write_operand(out, "= ", expression->right, precedence);
        break;
    case ACTION_CONDITIONAL:
        write_operand(out, "", expression->condition, precedence + 1);
        write_operand(out, " ? ", expression->left, PRECEDENCE_COMMA);
        write_operand(out, " : ", expression->right, precedence);
        break;
    case ACTION_CAST:
        write_type(out, "(", &expression->type);
        write_operand(out, ")", expression->left, precedence);
        break;
    case ACTION_LIST:
        write_arguments(out, expression->arguments, "{}");
        break;
    case ACTION_NEW:
        write_type(out, "new ", &expression->type);
        if (expression->left != NULL) {
            write_operand(out, "[", expression->left, PRECEDENCE_COMMA);
            g_string_append_c(out, ']');
        }
        write_arguments(out, expression->arguments, "()");
        break;
    case ACTION_DELETE:
    case ACTION_THROW:
        g_string_append(out, expression->kind == ACTION_DELETE ? "delete" : "throw");
        if (expression->left != NULL)
            write_operand(out, " ", expression->left, precedence);
        break;
    case ACTION_SIZEOF:
        g_string_append(out, "sizeof(...)");
        break;
    case ACTION_LAMBDA:
        g_string_append(out, "[...] {...}");
        break;
    }
}

char *action_expression_text(const struct action_expression *expression)
{
    GString *out = g_string_new(NULL);
    write_bare(out, expression);
    return g_string_free(out, FALSE);
}
