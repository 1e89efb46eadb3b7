/* Plain UML has no language for its actions, so a send is written in many ways, and some actions are only
 * phrases. Whichever way is not understood, the signal's name is left over, and the action is refused for
 * that. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

static const char verbs[] = "send sendEvent sendSignal raise fire GEN";

/* "C", "C++17" and "cpp" are; "C#" and "COBOL" are not. */
static bool is_c(const char *language)
{
    return g_ascii_tolower(language[0]) == 'c' && language[1] != '#' &&
           (!g_ascii_isalpha(language[1]) || strchr("pPxX", language[1]) != NULL);
}

bool sketch_is(const struct builder *builder, const struct action_code *code)
{
    return code->is_name ||
           (builder->translation->model->runtime == UML_RUNTIME_PLAIN && !is_c(code->language));
}

struct dialect {
    bool divides_as_c, floors; /* whole numbers; a remainder */
    bool yields_operand;       /* of `and` and `or`, rather than true or false */
    bool zero_is_true;
    const struct uml_class *class;
    bool differs;
};

static bool compares(const struct action_expression *expression)
{
    return expression->kind == ACTION_BINARY &&
           expression->operator>= ACTION_LESS && expression->operator<= ACTION_NOT_EQUAL;
}

static bool is_logical(const struct action_expression *expression)
{
    return expression != NULL && (expression->operator== ACTION_AND || expression->operator== ACTION_OR);
}

/* Whether it is plainly true or false, and no number. */
static bool is_truth(const struct dialect *dialect, const struct action_expression *expression)
{
    if (is_logical(expression))
        return is_truth(dialect, expression->left) && is_truth(dialect, expression->right);
    if (expression->kind != ACTION_NAME && expression->kind != ACTION_MEMBER)
        return compares(expression) || expression->operator== ACTION_NOT ||
                                       expression->kind == ACTION_BOOLEAN;
    const struct uml_variable *attribute = uml_class_attribute(dialect->class, expression->name);
    return attribute != NULL && attribute->type != NULL && attribute->type->kind == UML_TYPE_BOOLEAN;
}

/* `n = k or 5`, and in Lua `not n` */
static bool takes_number_for_truth(const struct dialect *dialect, const struct action_expression *expression)
{
    if (dialect->zero_is_true &&
        ((expression->condition != NULL && !is_truth(dialect, expression->condition)) ||
         (expression->operator== ACTION_NOT && !is_truth(dialect, expression->left)) ||
         (is_logical(expression) && !is_truth(dialect, expression))))
        return true;
    if (!dialect->yields_operand || is_logical(expression) || expression->operator== ACTION_NOT)
        return false;
    bool takes = (is_logical(expression->left) && !is_truth(dialect, expression->left)) ||
                 (is_logical(expression->right) && !is_truth(dialect, expression->right));
    UML_EACH (const struct action_expression, argument, expression->arguments)
        takes |= is_logical(argument) && !is_truth(dialect, argument);
    return takes;
}

/* As C++, `n <- 1` and `n + 1` do nothing, and the guard `n` fails at zero. */
static bool statement_differs(const struct dialect *dialect, const struct action_statement *statement,
                              bool is_guard)
{
    const struct action_expression *value = statement->expression;
    bool differs = false;
    UML_EACH (const struct action_variable, declared, statement->variables)
        differs |= dialect->yields_operand && is_logical(declared->initialiser) &&
                   !is_truth(dialect, declared->initialiser);
    if (value == NULL)
        return differs;
    if (is_guard)
        return differs || (dialect->zero_is_true && !is_truth(dialect, value));
    if (statement->kind == ACTION_RETURN)
        return dialect->yields_operand && is_logical(value) && !is_truth(dialect, value);
    return statement->kind == ACTION_EXPRESSION && value->kind == ACTION_BINARY &&
           (compares(value) || value->operator<= ACTION_SUBTRACT);
}

static void find_difference(const struct action_expression *expression, void *data)
{
    struct dialect *dialect = data;
    enum action_operator operation = expression->operator;
    const struct action_expression *left = expression->left, *right = expression->right;
    dialect->differs |= takes_number_for_truth(dialect, expression);
    /* `n, k = 1, 2`; `++n`, which is two signs; and `~n`, which may negate */
    dialect->differs |=
        dialect->floors && (operation == ACTION_COMMA || operation == ACTION_PRE_INCREMENT ||
                            operation == ACTION_PRE_DECREMENT || operation == ACTION_COMPLEMENT);
    if (expression->kind != ACTION_BINARY && expression->kind != ACTION_ASSIGN)
        return;
    /* `0 < n < 5`, `not n == 5` and `n & 1 == 0` */
    dialect->differs |=
        compares(expression) && (compares(left) || compares(right) || left->operator== ACTION_NOT);
    dialect->differs |=
        (operation == ACTION_BIT_AND || operation == ACTION_BIT_OR) && compares(left) != compares(right);
    dialect->differs |=
        ((operation == ACTION_DIVIDE || operation == ACTION_BIT_XOR) && !dialect->divides_as_c) ||
        (operation == ACTION_REMAINDER && dialect->floors);
}

bool sketch_reads_otherwise(const struct builder *builder, const struct action_code *code,
                            const struct action_statement *tree)
{
    if (builder->translation->model->runtime != UML_RUNTIME_PLAIN || !sketch_is(builder, code))
        return false;
    g_autofree char *language = g_ascii_strdown(code->language, -1);
    struct dialect dialect = {.divides_as_c = is_among(language, "java c# csharp alf bean beanshell"),
                              .floors = is_among(language, "python jython ruby jruby lua matlab"),
                              .yields_operand =
                                  is_among(language, "python jython ruby jruby lua ecmascript js rhino") ||
                                  strstr(language, "javascript") != NULL,
                              .zero_is_true = is_among(language, "ruby jruby lua"),
                              .class = builder->behaviour->class};
    /* The time `2 or 3` */
    dialect.differs = is_logical(tree->expression) && tree->expression->right->kind == ACTION_INTEGER;
    bool is_guard = builder->frame != NULL && builder->frame->code == code && builder->frame->is_guard;
    UML_EACH (const struct action_statement, statement, tree->statements)
        dialect.differs |= statement_differs(&dialect, statement, is_guard);
    action_visit(tree, find_difference, &dialect);
    return dialect.differs || (dialect.floors && strstr(code->text, "//") != NULL);
}

void sketch_stray_word(struct builder *builder, const char *word)
{
    if (builder->translation->model->runtime != UML_RUNTIME_PLAIN || builder->frame->is_guard)
        return;
    UML_EACH (const struct uml_message, signal, builder->translation->model->signals)
        if (g_ascii_strcasecmp(signal->name, bare_name(word)) == 0 &&
            signal_receivers(builder->translation, signal)->len > 0)
            build_refusal(
                builder,
                "the action names the signal '%s', but not in a send that can be read, such as `send %s`",
                signal->name, signal->name);
}

bool sketch_call(struct builder *builder, const struct action_expression *call)
{
    if (builder->translation->model->runtime != UML_RUNTIME_PLAIN || call->arguments->len != 1 ||
        call->left->name == NULL || !is_among(call->left->name, verbs))
        return false;
    const struct action_expression *signal = call->arguments->pdata[0];
    bool has_arguments = signal->kind == ACTION_CALL;
    const char *name = has_arguments ? signal->left->name : signal->name;
    if (name == NULL)
        return false;
    struct aside send = aside_begin(builder);
    bool is_sent = signal_raise(
        builder, call->left->kind == ACTION_MEMBER ? expression_text(builder, call->left->left) : NULL,
        bare_name(name), has_arguments ? lower_arguments(builder, signal) : uml_pool_list(builder->pool));
    aside_end(builder, &send);
    if (is_sent)
        aside_join(builder, &send);
    return is_sent;
}

bool sketch_declaration(struct builder *builder, const struct action_variable *declared)
{
    const struct action_expression *given = declared->initialiser;
    if (!is_among(declared->type.name, verbs))
        return false;
    GPtrArray *arguments = given != NULL ? lower_arguments(builder, given) : uml_pool_list(builder->pool);
    if ((given != NULL && given->kind != ACTION_CALL) ||
        !signal_raise(builder, NULL, declared->name, arguments))
        build_refusal(builder, "'%s %s' is no send that can be read", declared->type.name, declared->name);
    return true;
}

/* A phrase that names a port, an operation that has code, or a call that waits or quits, may mean to use it.
 */
static void check_word(struct builder *builder, const char *word, const char *whole)
{
    const struct uml_class *class = builder->behaviour->class;
    bool is_called = strstr(whole, pool_format(builder->pool, "%s(", word)) != NULL;
    bool acts = (class->is_capsule && uml_class_port(class, word) != NULL) ||
                (is_called && (standard_takes_time(word) || standard_ends(word)));
    UML_EACH (const struct uml_operation, operation, class->operations)
        acts |= operation->body != NULL && !operation->is_constructor && strcmp(operation->name, word) == 0;
    if (acts)
        build_refusal(builder, "the action is no code that can be read, and it names '%s'", word);
    sketch_stray_word(builder, word);
}

void sketch_prose(struct builder *builder, const struct frame *frame)
{
    const char *text = code_summary(builder, frame->code->text), *name = text;
    if (frame->result != NULL && frame->result->kind == OPERAND_SCALAR) {
        operand_forget(builder, frame->result, text);
        return;
    }
    g_autofree char *whole = g_strstrip(g_strdup(frame->code->text));
    if (strlen(whole) == strlen(text) &&
        (words_accept(&name, "^") || words_accept(&name, "send") || *name != '\0'))
        if (signal_raise(builder, NULL, name, uml_pool_list(builder->pool)))
            return;
    /* A signal's name may have blanks in it. */
    UML_EACH (const struct uml_message, signal, builder->translation->model->signals)
        if (strpbrk(signal->name, " -") != NULL && strstr(whole, signal->name) != NULL)
            sketch_stray_word(builder, signal->name);
    g_auto(GStrv) words = g_strsplit_set(whole, " \t\r\n!\"#%&'()*+,-./:;<=>?@[\\]^`{|}~", -1);
    for (char **word = words; *word != NULL; word++)
        if (**word != '\0')
            check_word(builder, *word, whole);
    outside_call(builder, text, NULL, uml_pool_list(builder->pool), PASSING_UNKNOWN);
}
