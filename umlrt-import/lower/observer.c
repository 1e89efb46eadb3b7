/* The events that `observe` lines make of calls. */
#include <string.h>

#include "umlrt-import/lower/code.h"

const char *callee_text(struct builder *builder, const struct action_expression *call)
{
    const char *text = expression_text(builder, call->left);
    text += strspn(text, ":");
    return g_str_has_prefix(text, "this->") ? text + strlen("this->") : text;
}

/* The arguments of an `observe` line that its event names become the event's fields. */
static bool is_parameter(const struct directive *directive, const struct action_expression *pattern)
{
    for (unsigned i = 1; pattern->kind == ACTION_NAME && i < directive->target->len; i++)
        if (strcmp(directive->target->pdata[i], pattern->name) == 0)
            return true;
    return false;
}

static bool is_local(struct builder *builder, const char *name)
{
    UML_EACH (const struct operand, local, builder->frame->locals)
        if (g_strcmp0(local->name, name) == 0)
            return true;
    return false;
}

/* Whether it is the name of an object, or of a constant that the model does not define. */
static bool is_own_name(struct builder *builder, const struct action_expression *written,
                        const struct operand *operand)
{
    if (written->kind != ACTION_NAME || operand->kind == OPERAND_SCALAR || is_local(builder, written->name))
        return false;
    UML_EACH (const struct uml_variable, attribute, builder->behaviour->class->attributes)
        if (strcmp(attribute->name, written->name) == 0)
            return operand->kind != OPERAND_OPAQUE;
    /* A preface may define it as another. */
    g_autofree char *name = g_regex_escape_string(written->name, -1);
    const char *definition = pool_format(builder->pool, "\\b%s\\s*=\\s*[A-Za-z_]", name);
    UML_EACH (const struct action_code, preface, builder->behaviour->class->declarations)
        if (operand->kind == OPERAND_OPAQUE && g_regex_match_simple(definition, preface->text, 0, 0))
            return false;
    return true;
}

static struct term *argument_matches(struct builder *builder, const struct action_expression *pattern,
                                     const struct action_expression *written, const struct operand *argument)
{
    const char *text = expression_text(builder, pattern);
    if (strcmp(text, "_") == 0 || strcmp(text, expression_text(builder, written)) == 0)
        return term_boolean(builder->pool, true);
    const struct operand *wanted = lower_expression(builder, pattern);
    if (is_own_name(builder, pattern, wanted) && is_own_name(builder, written, argument) &&
        strcmp(bare_name(pattern->name), bare_name(written->name)) != 0)
        return term_boolean(builder->pool, false);
    if (wanted->kind != OPERAND_SCALAR)
        return term_unknown(builder->pool, SORT_BOOLEAN,
                            pool_format(builder->pool, "%s == %s", expression_text(builder, written), text));
    return term_operation(builder->pool, ACTION_EQUAL, operand_value(builder, argument), wanted->value);
}

static void observe(struct builder *builder, struct directive *directive,
                    const struct action_expression *pattern, const struct action_expression *call,
                    const GPtrArray *arguments)
{
    struct node *end = build_label(builder, NULL);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    bool is_new;
    const char *subject = words_join(builder->pool, directive->target, 0, directive->target->len);
    struct channel *channel = behaviour_channel(builder->behaviour, ROLE_CALL, subject, &is_new);
    for (unsigned i = 0; i < MIN(arguments->len, pattern->arguments->len); i++) {
        const struct action_expression *part = pattern->arguments->pdata[i];
        if (!is_parameter(directive, part)) {
            build_unless(builder,
                         argument_matches(builder, part, call->arguments->pdata[i], arguments->pdata[i]),
                         end);
            continue;
        }
        struct term *value = operand_value(builder, arguments->pdata[i]);
        g_ptr_array_add(values, value);
        if (is_new)
            channel_add_field(channel, part->name, value->sort, operand_shape(arguments->pdata[i])->type)
                ->is_observed = true;
    }
    /* An argument that the call leaves out has a default, which may be anything. */
    for (unsigned i = arguments->len; i < pattern->arguments->len; i++) {
        const struct action_expression *part = pattern->arguments->pdata[i];
        if (is_parameter(directive, part))
            build_refusal(builder, "this call leaves out '%s', which is observed", part->name);
        else if (strcmp(expression_text(builder, part), "_") != 0)
            build_unless(builder, term_unknown(builder->pool, SORT_BOOLEAN, "a default argument"), end);
    }
    struct term **given = pool_array(builder->pool, struct term *, channel->fields->len);
    for (unsigned i = 0; i < channel->fields->len; i++) {
        const struct variable *field = channel->fields->pdata[i];
        struct term *value =
            i < values->len ? values->pdata[i] : term_unknown(builder->pool, field->sort, subject);
        bool is_bit = value->kind == TERM_CONSTANT && (value->value == 0 || value->value == 1);
        if (field->sort == SORT_BOOLEAN && value->sort != SORT_BOOLEAN && value->kind != TERM_UNKNOWN &&
            !is_bit)
            build_refusal(builder, "the observed '%s' is a boolean in one call and a number in this one",
                          field->name);
        given[i] = build_snapshot(builder, field->name, term_convert(builder->pool, value, field->sort));
    }
    build_event(builder, channel)->given = given;
    build_at(builder, end);
    directive->is_applied |= arguments->len == pattern->arguments->len;
}

/* The call that an `observe` line names. NULL for any other line. */
static const struct action_expression *pattern_of(struct builder *builder, const struct directive *directive)
{
    const struct action_expression *pattern =
        directive->kind == DIRECTIVE_OBSERVE
            ? action_parse_expression(builder->parser, &directive->code, NULL)
            : NULL;
    return pattern != NULL && pattern->kind == ACTION_CALL ? pattern : NULL;
}

void refuse_if_observed(struct builder *builder, const char *name)
{
    UML_EACH (const struct directive, directive, builder->behaviour->directives) {
        const struct action_expression *pattern = pattern_of(builder, directive);
        if (pattern != NULL && pattern->left->name != NULL &&
            strcmp(bare_name(pattern->left->name), bare_name(name)) == 0)
            build_refusal(builder, "'%s' is observed, but may be called by code that is not followed", name);
    }
}

/* Whether it names one object for good, as `motor`, `left.motor` and `motors[1]` do. */
static bool is_fixed(struct builder *builder, const struct action_expression *object)
{
    if (object->kind == ACTION_NAME)
        return !is_local(builder, object->name);
    if (object->kind == ACTION_MEMBER ||
        (object->kind == ACTION_INDEX && object->right->kind == ACTION_INTEGER))
        return is_fixed(builder, object->left);
    return strcmp(expression_text(builder, object), "this") == 0;
}

/* A method of the same name is called on something that may stand for the observed object. */
static bool may_be_same(struct builder *builder, const struct action_expression *wanted,
                        const struct action_expression *callee)
{
    return wanted->kind == ACTION_MEMBER && callee->kind == ACTION_MEMBER &&
           strcmp(wanted->name, callee->name) == 0 &&
           !(is_fixed(builder, callee->left) && is_fixed(builder, wanted->left));
}

/* `put` also names `dev.put`, `io::put` and `put<int>`, and `io::put` names `put`. */
static bool names_callee(struct builder *builder, const struct action_expression *pattern,
                         const struct action_expression *call)
{
    const char *wanted = callee_text(builder, pattern), *called = call->left->name;
    if (strcmp(wanted, callee_text(builder, call)) == 0)
        return true;
    if (called == NULL || pattern->left->kind != ACTION_NAME)
        return false;
    called = pool_format(builder->pool, "%.*s", (int)strcspn(called, "<"), called);
    return strcmp(wanted, bare_name(called)) == 0 ||
           (call->left->kind == ACTION_NAME && strcmp(bare_name(wanted), called) == 0);
}

bool apply_observers(struct builder *builder, const struct action_expression *call,
                     const GPtrArray *arguments)
{
    bool is_observed = false, has_own_line = false;
    UML_EACH (const struct directive, directive, builder->behaviour->directives) {
        const struct action_expression *pattern = pattern_of(builder, directive);
        has_own_line |= pattern != NULL && pattern->arguments->len == call->arguments->len &&
                        names_callee(builder, pattern, call);
    }
    UML_EACH (struct directive, directive, builder->behaviour->directives) {
        const struct action_expression *pattern = pattern_of(builder, directive);
        if (pattern == NULL || (has_own_line && pattern->arguments->len != call->arguments->len))
            continue;
        if (!names_callee(builder, pattern, call)) {
            if (arguments != NULL && may_be_same(builder, pattern->left, call->left))
                build_refusal(builder,
                              "'%s' may be the observed '%s'; observe '%s' to see it on every object",
                              callee_text(builder, call), callee_text(builder, pattern), call->left->name);
            continue;
        }
        is_observed = true;
        if (arguments != NULL)
            observe(builder, directive, pattern, call, arguments);
    }
    return is_observed;
}
