/* Code of plain UML in another language than C++, or in none, is parsed as C++. It is read so only if all of
 * it is made of the forms below, which mean the same in every language that has them. A language that we know
 * adds some more. Whatever else the code holds makes it a phrase. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"

enum feature {
    ANY_CONDITION = 1, /* a condition that is a number, where there can be one, fails only at zero */
    FROM_ZERO = 2,     /* arrays are indexed so */
    C_SYNTAX = 4,      /* C's statements, comments, escapes, `?:`, `++n`, `%`, shifts and masks */
    C_INTEGERS = 8,    /* its `/` and all its operators on bits; and `&&` yields true or false */
    LEFT_FIRST = 16,   /* no operator binds more tightly than another */
    BOXES = 32,        /* an `Integer` is an object, which `==` compares by address */
};

static unsigned features_of(const char *language)
{
    static const struct {
        const char *names;
        unsigned features;
    } known[] = {
        {"java bean beanshell", ANY_CONDITION | FROM_ZERO | C_SYNTAX | C_INTEGERS | BOXES},
        {"c# csharp", ANY_CONDITION | FROM_ZERO | C_SYNTAX | C_INTEGERS},
        {"alf", ANY_CONDITION | C_SYNTAX | C_INTEGERS},
        {"unnamed javascript ecmascript js rhino groovy", ANY_CONDITION | FROM_ZERO | C_SYNTAX},
        {"python jython", ANY_CONDITION | FROM_ZERO},
        {"ocl", ANY_CONDITION},
        {"smalltalk pharo squeak", LEFT_FIRST},
    };
    g_autofree char *name = g_ascii_strdown(*language != '\0' ? language : "unnamed", -1);
    name[strcspn(name, " 0123456789")] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (is_among(name, known[i].names))
            return known[i].features;
    return 0;
}

struct dialect {
    unsigned features;
    struct translation *translation;
    const struct uml_class *class;
    bool is_guard;
};

static bool has(const struct dialect *dialect, enum feature feature)
{
    return (dialect->features & feature) != 0;
}

/* What the syntax tree does not show: a directive, a leading zero, a comment, an escape. */
static bool has_common_words(const struct dialect *dialect, const char *text)
{
    return !g_regex_match_simple(has(dialect, C_SYNTAX)
                                     ? "(?:\"(?:\\\\.|[^\"\\\\])*+\"|//.*|/\\*(?s:.*?)\\*/)(*SKIP)(*FAIL)|"
                                       "#|(?<![\\w.])0\\d"
                                     : "\"[^\"\\\\]*+\"(*SKIP)(*FAIL)|[#'\\\\]|/[/*]|(?<![\\w.])0\\d",
                                 text, 0, 0);
}

/* Where a line's end may end a statement, a sign at the start of the next need not continue it. */
static bool has_doubtful_line(const struct dialect *dialect, const char *text)
{
    return !dialect->is_guard && !has(dialect, C_INTEGERS) &&
           g_regex_match_simple("[\\w)\\]\"]\\h*+\\R\\s*+[-+](?![-+])", text, 0, 0);
}

static bool is_attribute_of_kind(const struct dialect *dialect, const struct action_expression *expression,
                                 enum uml_type_kind kind)
{
    const struct uml_variable *attribute =
        expression->kind == ACTION_NAME || expression->kind == ACTION_MEMBER
            ? uml_class_attribute(dialect->class, expression->name)
            : NULL;
    return attribute != NULL && attribute->type != NULL && attribute->type->kind == kind;
}

static bool compares(const struct action_expression *expression)
{
    return expression->kind == ACTION_BINARY &&
           expression->operator>= ACTION_LESS && expression->operator<= ACTION_NOT_EQUAL;
}

static bool is_logical(const struct action_expression *expression)
{
    return expression->operator== ACTION_AND || expression->operator== ACTION_OR;
}

static bool is_bitwise(const struct action_expression *expression)
{
    return expression->kind == ACTION_BINARY &&
           (expression->operator== ACTION_BIT_AND || expression->operator== ACTION_BIT_OR);
}

/* Whether it is plainly true or false, and no number. */
static bool is_truth(const struct dialect *dialect, const struct action_expression *expression)
{
    if (is_logical(expression) || is_bitwise(expression))
        return is_truth(dialect, expression->left) && is_truth(dialect, expression->right);
    return compares(expression) || expression->operator== ACTION_NOT || expression->kind == ACTION_BOOLEAN ||
                                   is_attribute_of_kind(dialect, expression, UML_TYPE_BOOLEAN);
}

/* As the last word of `n == 1 or 2` and of `mode == Slow or Fast` is. */
static bool is_literal(const struct dialect *dialect, const struct action_expression *expression)
{
    if (expression->kind == ACTION_NAME)
        return lookup_literal(dialect->translation, expression->name) != NULL;
    return expression->kind == ACTION_INTEGER || expression->kind == ACTION_REAL ||
           expression->kind == ACTION_STRING ||
           (expression->operator== ACTION_NEGATE && is_literal(dialect, expression->left));
}

static bool is_value(const struct dialect *dialect, const struct action_expression *expression);

/* Languages differ on `0 < n < 5`, `not n == 5` and `n & 1 == 0`. */
static bool is_operand(const struct dialect *dialect, const struct action_expression *expression)
{
    return !compares(expression) && !is_logical(expression) &&
           expression->operator!= ACTION_NOT && is_value(dialect, expression);
}

static bool is_condition(const struct dialect *dialect, const struct action_expression *expression)
{
    const struct action_expression *left = expression->left, *right = expression->right;
    if (has(dialect, LEFT_FIRST) && expression->kind == ACTION_BINARY && right->kind == ACTION_BINARY)
        return false;
    if (compares(expression))
        return is_operand(dialect, left) && is_operand(dialect, right);
    if (expression->operator== ACTION_NOT)
        return is_condition(dialect, left);
    if (is_logical(expression) || (is_bitwise(expression) && is_truth(dialect, expression)))
        return !is_literal(dialect, left) && !is_literal(dialect, right) && is_condition(dialect, left) &&
               is_condition(dialect, right);
    return (is_truth(dialect, expression) || has(dialect, ANY_CONDITION)) &&
           !is_attribute_of_kind(dialect, expression, UML_TYPE_STRING) && is_value(dialect, expression);
}

/* Of `left operator right`, and of `left operator= right`. */
static bool has_operator(const struct dialect *dialect, const struct action_expression *expression)
{
    switch (expression->operator) {
    case ACTION_ADD:
    case ACTION_SUBTRACT:
    case ACTION_MULTIPLY:
        return true;
    case ACTION_REMAINDER:
    case ACTION_SHIFT_LEFT:
    case ACTION_SHIFT_RIGHT:
        return has(dialect, C_SYNTAX);
    case ACTION_BIT_AND:
    case ACTION_BIT_OR:
        return has(dialect, C_INTEGERS) ||
               (has(dialect, C_SYNTAX) &&
                (expression->kind == ACTION_ASSIGN || expression->right->kind == ACTION_INTEGER));
    case ACTION_DIVIDE:
    case ACTION_BIT_XOR:
        return has(dialect, C_INTEGERS);
    default:
        return false;
    }
}

static bool are_values(const struct dialect *dialect, const GPtrArray *expressions)
{
    UML_EACH (const struct action_expression, expression, expressions)
        if (expression != NULL && !is_value(dialect, expression))
            return false;
    return true;
}

static bool is_value(const struct dialect *dialect, const struct action_expression *expression)
{
    const struct action_expression *left = expression->left, *right = expression->right;
    if (left != NULL && expression->kind != ACTION_MEMBER && is_truth(dialect, expression))
        return is_condition(dialect, expression);
    if (is_logical(expression))
        return has(dialect, C_INTEGERS) && is_condition(dialect, expression);
    switch (expression->kind) {
    case ACTION_INTEGER:
    case ACTION_REAL:
    case ACTION_BOOLEAN:
    case ACTION_STRING:
    case ACTION_NAME:
        return true;
    case ACTION_MEMBER:
    case ACTION_CALL:
    case ACTION_LIST:
    case ACTION_NEW:
        return (left == NULL || is_value(dialect, left)) && are_values(dialect, expression->arguments);
    case ACTION_INDEX:
        return has(dialect, FROM_ZERO) && is_value(dialect, left) && is_value(dialect, right);
    case ACTION_UNARY:
        return (expression->operator== ACTION_NEGATE || expression->operator==
                ACTION_PLUS ||(expression->operator== ACTION_COMPLEMENT && has(dialect, C_INTEGERS))) &&
               is_operand(dialect, left);
    case ACTION_BINARY:
        return has_operator(dialect, expression) && is_operand(dialect, left) && is_operand(dialect, right) &&
               !(has(dialect, LEFT_FIRST) && right->kind == ACTION_BINARY);
    case ACTION_CONDITIONAL:
        return has(dialect, C_SYNTAX) && is_condition(dialect, expression->condition) &&
               is_value(dialect, left) && is_value(dialect, right);
    default:
        return false;
    }
}

/* The attribute that a language which ignores letter case would take the name for; or NULL. */
static const struct uml_variable *attribute_like(const struct dialect *dialect, const char *name)
{
    UML_EACH (const struct uml_variable, attribute, dialect->class->attributes)
        if (g_ascii_strcasecmp(attribute->name, name) == 0)
            return attribute;
    return NULL;
}

static bool is_target(const struct dialect *dialect, const struct action_expression *target)
{
    if (target->kind == ACTION_NAME)
        return uml_class_attribute(dialect->class, target->name) != NULL ||
               attribute_like(dialect, target->name) == NULL;
    return (target->kind == ACTION_MEMBER || target->kind == ACTION_INDEX) && is_value(dialect, target);
}

/* Whether a real literal or attribute goes into the value, other than through a comparison or a call. */
static bool may_be_fraction(const struct dialect *dialect, const struct action_expression *value)
{
    if (value == NULL || is_truth(dialect, value))
        return false;
    if (value->kind == ACTION_UNARY || value->kind == ACTION_BINARY || value->kind == ACTION_CONDITIONAL)
        return may_be_fraction(dialect, value->left) || may_be_fraction(dialect, value->right);
    if (value->kind == ACTION_INDEX)
        return may_be_fraction(dialect, value->left);
    return value->kind == ACTION_REAL || is_attribute_of_kind(dialect, value, UML_TYPE_REAL);
}

/* C++ would cut the value down to the attribute's type, where another language may keep it whole. */
static bool narrows(const struct dialect *dialect, const struct action_expression *assignment)
{
    const struct action_expression *target = assignment->left, *value = assignment->right;
    while (target->kind == ACTION_INDEX)
        target = target->left;
    if (!is_attribute_of_kind(dialect, target, UML_TYPE_BOOLEAN))
        return is_attribute_of_kind(dialect, target, UML_TYPE_INTEGER) && may_be_fraction(dialect, value);
    bool is_arithmetic = value->operator== ACTION_NEGATE ||(
        value->kind == ACTION_BINARY && !is_logical(value) && !is_truth(dialect, value) &&
        !(has(dialect, C_INTEGERS) && (is_bitwise(value) || value->operator== ACTION_BIT_XOR)));
    return is_arithmetic || may_be_fraction(dialect, value) ||
           is_attribute_of_kind(dialect, value, UML_TYPE_INTEGER) ||
           (value->kind == ACTION_INTEGER && value->value > 1);
}

/* A call, an assignment or a step. As C++, `n <- 1` and `n + 1` would do nothing. */
static bool is_effect(const struct dialect *dialect, const struct action_expression *effect)
{
    switch (effect->operator) {
    case ACTION_COMMA:
        return has(dialect, C_SYNTAX) && is_effect(dialect, effect->left) &&
               is_effect(dialect, effect->right);
    case ACTION_PRE_INCREMENT:
    case ACTION_PRE_DECREMENT:
        return has(dialect, C_SYNTAX) && is_target(dialect, effect->left);
    case ACTION_POST_INCREMENT:
    case ACTION_POST_DECREMENT:
        return is_target(dialect, effect->left);
    default:
        break;
    }
    if (effect->kind == ACTION_ASSIGN)
        return (effect->operator== ACTION_NO_OPERATOR || has_operator(dialect, effect)) &&
               is_target(dialect, effect->left) && !narrows(dialect, effect) &&
               is_value(dialect, effect->right);
    return (effect->kind == ACTION_CALL || effect->kind == ACTION_NAME ||
            effect->operator== ACTION_SHIFT_LEFT) &&
           is_value(dialect, effect);
}

/* `send alarm` parses as one, and so does `set n = 1`, which must not hide the attribute. */
static bool is_declaration(const struct dialect *dialect, const struct action_variable *declared)
{
    const struct uml_type *type = uml_type_named(dialect->translation->model, declared->type.name);
    return declared->type.pointers == 0 && !declared->type.is_reference &&
           attribute_like(dialect, declared->name) == NULL &&
           (type->kind != UML_TYPE_INTEGER ||
            is_among(type->name, has(dialect, BOXES) ? "int long short" : "int long short Integer")) &&
           (declared->dimensions->len == 0 || has(dialect, FROM_ZERO)) &&
           are_values(dialect, declared->dimensions) &&
           (declared->initialiser == NULL || is_value(dialect, declared->initialiser));
}

static bool is_statement(const struct dialect *dialect, const struct action_statement *statement)
{
    if (statement == NULL)
        return true;
    const struct action_expression *expression = statement->expression;
    bool is_common = is_statement(dialect, statement->start) && is_statement(dialect, statement->body) &&
                     is_statement(dialect, statement->otherwise) &&
                     (statement->step == NULL || is_effect(dialect, statement->step));
    UML_EACH (const struct action_statement, inner, statement->statements)
        is_common = is_common && is_statement(dialect, inner);
    UML_EACH (const struct action_variable, declared, statement->variables)
        is_common = is_common && is_declaration(dialect, declared);
    if (!is_common)
        return false;
    switch (statement->kind) {
    case ACTION_BLOCK:
    case ACTION_DECLARATION:
        return true;
    case ACTION_EXPRESSION:
        return (dialect->is_guard ? is_condition : is_effect)(dialect, expression);
    case ACTION_RETURN:
        return expression == NULL || (dialect->is_guard ? is_condition : is_value)(dialect, expression);
    case ACTION_IF:
    case ACTION_WHILE:
    case ACTION_DO:
    case ACTION_FOR:
        return has(dialect, C_SYNTAX) && (expression == NULL || is_condition(dialect, expression));
    case ACTION_SWITCH:
    case ACTION_CASE:
    case ACTION_BREAK:
    case ACTION_CONTINUE:
        return has(dialect, C_SYNTAX) && (expression == NULL || is_value(dialect, expression));
    default:
        return false;
    }
}

bool sketch_reads_otherwise(const struct builder *builder, const struct action_code *code,
                            const struct action_statement *tree)
{
    if (builder->translation->model->runtime != UML_RUNTIME_PLAIN || !sketch_is(builder, code))
        return false;
    const struct frame *frame =
        builder->frame != NULL && builder->frame->code == code ? builder->frame : NULL;
    const struct uml_class *class = frame != NULL ? scope_class(frame->self) : NULL;
    struct dialect dialect = {.features = features_of(code->language),
                              .translation = builder->translation,
                              .class = class != NULL ? class : builder->behaviour->class,
                              .is_guard = frame != NULL && frame->is_guard};
    /* An initial value and a time are no block. */
    return !has_common_words(&dialect, code->text) || has_doubtful_line(&dialect, code->text) ||
           !(tree->kind == ACTION_BLOCK ? is_statement(&dialect, tree)
                                        : is_value(&dialect, tree->expression));
}
