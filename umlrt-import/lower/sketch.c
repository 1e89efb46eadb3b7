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
    /* An assignment may give an object or an array a second name. */
    const struct operand *named = operand_member(builder, builder->frame->self, word);
    if (named != NULL && (named->kind == OPERAND_RECORD || named->kind == OPERAND_ARRAY) &&
        g_regex_match_simple("=\\s*[\\w.]*[[:alpha:]_][\\w.]*+(?!\\s*[\\[(])", whole, 0, 0))
        operand_escape(builder, named);
}

void sketch_prose(struct builder *builder, const struct frame *frame)
{
    const char *text = code_summary(builder, frame->code->text), *name = text;
    if (frame->result != NULL) {
        operand_forget(builder, frame->result, text);
        if (frame->is_guard ||
            g_regex_match_simple("^\\s*return\\b(?!.*(\\+\\+|--))[^(=\\n]*\\s*$", frame->code->text, 0, 0))
            return;
    }
    /* An operation may change its parameters and its own object. */
    UML_EACH (const struct operand, parameter, frame->locals)
        operand_forget(builder, parameter, text);
    if (frame->self->members != builder->self->members)
        operand_forget(builder, frame->self, text);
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
    struct passing passing = PASSING_UNKNOWN;
    passing.waits =
        g_regex_match_simple("\\b(wait|sleep|delay|pause)\\s+(for\\s+)?\\d", whole, G_REGEX_CASELESS, 0);
    outside_call(builder, text, NULL, uml_pool_list(builder->pool), passing);
    if (g_regex_match_simple("\\bthrow\\s+new\\b", whole, 0, 0))
        outside_may_end(builder, text);
}
