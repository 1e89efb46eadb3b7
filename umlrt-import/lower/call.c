/* Calls: finding out what is called, and what is assumed of code outside the model. */
#include <string.h>

#include "umlrt-import/lower/operand.h"

static bool is_passed_as_value(const struct operand *argument)
{
    const struct operand *shape = operand_shape(argument);
    return shape->kind == OPERAND_SCALAR && !argument->is_address &&
           (shape->value->sort != SORT_STRING || !text_may_be_written(argument));
}

void lower_chance_of_throw(struct builder *builder, const char *text)
{
    if (builder->frame->on_throw != NULL)
        build_unless(
            builder,
            term_unknown(builder->pool, SORT_BOOLEAN, pool_format(builder->pool, "whether %s throws", text)),
            builder->frame->on_throw);
}

struct operand *lower_outside_call(struct builder *builder, const char *text, const struct operand *object,
                                   const GPtrArray *arguments)
{
    build_note(builder, NOTE_CALL, text);
    if (object != NULL)
        operand_forget(builder, object, text);
    if (builder->frame->is_sketch && !builder->frame->is_guard)
        UML_EACH (const struct uml_variable, declared, builder->behaviour->class->attributes)
            if (!declared->is_constant)
                operand_forget(builder, operand_member(builder, builder->self, declared->name), text);
    UML_EACH (const struct operand, argument, arguments)
        if (argument->kind == OPERAND_CAPSULE && !builder->behaviour->class->is_capsule)
            operand_forget(builder, builder->self, text);
        else if (argument->kind >= OPERAND_PORT)
            operand_escape(builder, argument);
        else if (!is_passed_as_value(argument))
            operand_overwrite(builder, argument, text);
    lower_chance_of_throw(builder, text);
    return operand_opaque(builder, text);
}

bool call_may_act(struct builder *builder, const char *name)
{
    if (is_among(name, "send sendAt invoke invokeAt reply defer recall recallAll recallFront recallAllFront "
                       "purge purgeAll "
                       "informIn informEvery informAt cancelTimer incarnate destroy import deport "
                       "exit abort sleep usleep sleep_for CALLSUPER SUPERMETHOD"))
        return true;
    UML_EACH (const struct uml_class, class, builder->translation->model->classes)
        UML_EACH (const struct uml_operation, operation, class->operations)
            if (operation->body != NULL && strcmp(operation->name, name) == 0)
                return true;
    return false;
}

static bool changes_model(struct builder *builder, const struct action_expression *callee)
{
    if (callee->kind != ACTION_NAME && callee->kind != ACTION_MEMBER)
        return false;
    const char *name = bare_name(callee->name);
    return call_may_act(builder, name) || library_changes(name) ||
           scope_traits(builder, name).references != 0;
}

static bool is_undecided(struct builder *builder, const struct action_expression *expression)
{
    g_autoptr(GPtrArray) words =
        expression->kind == ACTION_NAME
            ? action_undecided_macro(scope_parser(builder, builder->frame->self), expression->name)
            : NULL;
    return words != NULL;
}

struct search {
    struct builder *builder;
    bool has_effect;
};

static bool hands_on_address(struct builder *builder, const struct action_expression *call)
{
    UML_EACH (const struct action_expression, argument, call->arguments) {
        const struct operand *named =
            argument->kind == ACTION_NAME ? lookup_name(builder, argument->name) : NULL;
        if (named != NULL && (named->kind == OPERAND_PORT || named->kind == OPERAND_CAPSULE ||
                              named->kind == OPERAND_ARRAY || named->is_pointer))
            return true;
    }
    return false;
}

/* A name that the model does not define is a constant of some header, such as CLOCKS_PER_SEC. */
static bool divides_by_variable(struct builder *builder, const struct action_expression *expression)
{
    if (expression->operator!= ACTION_DIVIDE && expression->operator!= ACTION_REMAINDER)
        return false;
    const struct action_expression *divisor = expression->right;
    return divisor->kind != ACTION_INTEGER && divisor->kind != ACTION_REAL &&
           (divisor->kind != ACTION_NAME || lookup_name(builder, divisor->name) != NULL);
}

static bool may_apply_own_operator(struct builder *builder, const struct action_expression *expression)
{
    if (expression->kind != ACTION_INDEX && expression->kind != ACTION_CALL &&
        expression->kind != ACTION_BINARY && expression->kind != ACTION_UNARY)
        return false;
    const struct operand *named =
        expression->left->kind == ACTION_NAME ? lookup_name(builder, expression->left->name) : NULL;
    return named != NULL && object_class(named) != NULL;
}

static void find_effect(const struct action_expression *expression, void *data)
{
    struct search *search = data;
    search->has_effect |=
        expression->kind == ACTION_ASSIGN ||
        (expression->kind == ACTION_UNARY && expression->operator>= ACTION_ADDRESS) ||
        divides_by_variable(search->builder, expression) ||
        may_apply_own_operator(search->builder, expression) || is_undecided(search->builder, expression) ||
        (expression->kind == ACTION_CALL &&
         (search->builder->frame->on_throw != NULL || changes_model(search->builder, expression->left) ||
          hands_on_address(search->builder, expression)));
}

void lower_logged(struct builder *builder, const struct action_expression *expression)
{
    struct search search = {builder, false};
    action_visit_expression(expression, find_effect, &search);
    if (search.has_effect)
        lower_expression(builder, expression);
}

static struct operand *lower_logging(struct builder *builder, const struct action_expression *call)
{
    UML_EACH (const struct action_expression, argument, call->arguments)
        lower_logged(builder, argument);
    return operand_new(builder, (struct operand){.kind = OPERAND_LOG, .name = "logging"});
}

static const char *callee_text(struct builder *builder, const struct action_expression *call)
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

static struct term *argument_matches(struct builder *builder, const struct action_expression *pattern,
                                     const struct action_expression *written, const struct operand *argument)
{
    const char *text = expression_text(builder, pattern);
    if (strcmp(text, "_") == 0 || strcmp(text, expression_text(builder, written)) == 0)
        return term_boolean(builder->pool, true);
    const struct operand *wanted = lower_expression(builder, pattern);
    if (wanted->kind != OPERAND_SCALAR)
        return term_boolean(builder->pool, false);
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
    for (unsigned i = 0; i < arguments->len; i++) {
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
    struct term **given = pool_array(builder->pool, struct term *, channel->fields->len);
    for (unsigned i = 0; i < channel->fields->len; i++) {
        const struct variable *field = channel->fields->pdata[i];
        struct term *value =
            i < values->len ? values->pdata[i] : term_unknown(builder->pool, field->sort, subject);
        given[i] = build_snapshot(builder, field->name, term_convert(builder->pool, value, field->sort));
    }
    build_event(builder, channel)->given = given;
    build_at(builder, end);
    directive->is_applied = true;
}

static bool apply_observers(struct builder *builder, const struct action_expression *call,
                            const GPtrArray *arguments)
{
    bool is_observed = false;
    UML_EACH (struct directive, directive, builder->behaviour->directives) {
        const struct action_expression *pattern =
            directive->kind == DIRECTIVE_OBSERVE
                ? action_parse_expression(builder->parser, &directive->code, NULL)
                : NULL;
        if (pattern == NULL || pattern->kind != ACTION_CALL ||
            pattern->arguments->len != call->arguments->len)
            continue;
        const char *wanted = callee_text(builder, pattern);
        if (strcmp(wanted, callee_text(builder, call)) != 0 && g_strcmp0(wanted, call->left->name) != 0)
            continue;
        is_observed = true;
        if (arguments != NULL)
            observe(builder, directive, pattern, call, arguments);
    }
    return is_observed;
}

static struct operand *call_inherited(struct builder *builder)
{
    const struct frame *frame = builder->frame;
    struct frame inherited = {.piece = frame->piece,
                              .code = frame->code != NULL ? frame->code->inherited : NULL,
                              .self = frame->self,
                              .locals = uml_pool_list(builder->pool),
                              .on_throw = frame->on_throw,
                              .result = frame->result,
                              .is_guard = frame->is_guard};
    for (unsigned i = 0; i < frame->parameter_count; i++)
        g_ptr_array_add(inherited.locals, frame->locals->pdata[i]);
    if (inherited.code != NULL)
        lower_body(builder, &inherited);
    return frame->result != NULL && inherited.code != NULL ? frame->result
                                                           : operand_opaque(builder, "CALLSUPER");
}

static struct operand *construct(struct builder *builder, const struct uml_type *type,
                                 const GPtrArray *arguments)
{
    struct operand *object = storage_new(builder, "value", type, 1, NULL);
    if (object->kind == OPERAND_OPAQUE)
        return NULL;
    if (type->kind != UML_TYPE_CLASS && arguments->len > 0)
        operand_store(builder, object,
                      arguments->len == 1 ? arguments->pdata[0] : operand_opaque(builder, type->name));
    else
        object_initialise(builder, object, arguments);
    return object;
}

/* In plain UML: `send(sig)`, `GEN(sig(1))` and their kin. */
static bool raise_argument(struct builder *builder, const struct action_expression *call)
{
    if (call->arguments->len != 1 || call->left->name == NULL ||
        !is_among(call->left->name, "send sendEvent sendSignal raise fire GEN"))
        return false;
    const struct action_expression *signal = call->arguments->pdata[0];
    bool has_arguments = signal->kind == ACTION_CALL;
    const char *name = has_arguments ? signal->left->name : signal->name;
    return name != NULL && signal_raise(builder, bare_name(name),
                                        has_arguments ? lower_arguments(builder, signal, NULL)
                                                      : uml_pool_list(builder->pool));
}

static struct operand *call_object(struct builder *builder, struct operand *object,
                                   const GPtrArray *arguments)
{
    struct operand *result = object_call(builder, object, "operator()", arguments);
    return result != NULL ? result : lower_outside_call(builder, "operator()", object, arguments);
}

static struct operand *call_function(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    if (is_among(name, "CALLSUPER SUPERMETHOD"))
        return call_inherited(builder);
    const struct uml_class *class = scope_named(builder, name);
    struct operand *result = object_call(builder, builder->frame->self, name, arguments);
    if (result == NULL && class != NULL)
        result = object_call(builder,
                             class_is_a(builder->behaviour->class, class) ? builder->self
                                                                          : scope_self(builder, class),
                             name, arguments);
    if (result != NULL)
        return result;
    if (signal_raise(builder, name, arguments))
        return operand_opaque(builder, name);
    result = lookup_name(builder, name);
    /* Early versions of Papyrus-RT reach a port or a part through a function of its name. */
    if (result != NULL && arguments->len == 0 &&
        (result->kind == OPERAND_PORT || result->kind == OPERAND_LOG || result->kind == OPERAND_PART))
        return result;
    if (result != NULL && operand_shape(result)->kind == OPERAND_RECORD)
        return call_object(builder, result, arguments);
    result = library_owns(builder, name) ? library_call(builder, name, arguments) : NULL;
    if (result != NULL)
        return result;
    for (const struct uml_class *own = builder->behaviour->class; bare_name(name) != name && own != NULL;
         own = own->base)
        if (g_str_has_prefix(name, own->name) || g_str_has_prefix(name, "SUPER"))
            build_refusal(builder, "the call of '%s' names the class whose operation it means", name);
    return construct(builder, uml_type_named(builder->translation->model, name), arguments);
}

static struct operand *call_method(struct builder *builder, struct operand *object, const char *name,
                                   const GPtrArray *arguments)
{
    struct operand *result;
    switch (object->kind) {
    case OPERAND_PORT:
        return port_method(builder, object, name, arguments);
    case OPERAND_SIGNAL:
        return signal_method(builder, object, name, arguments);
    case OPERAND_MESSAGE:
        return message_method(builder, name, arguments);
    case OPERAND_CAPSULE:
        result =
            object_call(builder, object_seen_as(builder, builder->self, object->seen_as), name, arguments);
        return result != NULL || !object_is_capsule(builder, builder->frame->self)
                   ? result
                   : call_function(builder, name, arguments);
    default:
        result = object_call(builder, object, name, arguments);
        if (result == NULL && object->kind == OPERAND_OPAQUE && signal_raise(builder, name, arguments))
            return object;
        return result != NULL ? result : library_method(builder, object, name, arguments);
    }
}

/* Our copy of a record that `?:` has chosen must stay as it is, since the original would not follow. */
static void check_unchanged(struct builder *builder, const struct operand *operand, size_t moment)
{
    if (operand == NULL || !operand->is_transient || operand->kind != OPERAND_RECORD)
        return;
    const GPtrArray *variables = operand_variables(builder, operand);
    UML_EACH (const struct variable, variable, variables)
        if (variable->last_assigned > moment)
            build_refusal(builder, "this may change something that is no plain variable");
}

/* A function of a preface is outside code, but its declaration shows which arguments it may assign. */
static void forget_references(struct builder *builder, const char *name, const GPtrArray *arguments,
                              const char *text)
{
    uint64_t references = scope_traits(builder, name).references;
    for (unsigned i = 0; i < arguments->len; i++)
        if ((references >> MIN(i, ACTION_LAST_PARAMETER)) & 1)
            operand_overwrite(builder, arguments->pdata[i], text);
}

static struct operand *dispatch(struct builder *builder, const struct action_expression *call,
                                struct operand *object, const GPtrArray *arguments)
{
    const struct action_expression *callee = call->left;
    struct operand *result = callee->kind == ACTION_NAME ? call_function(builder, callee->name, arguments)
                             : callee->kind == ACTION_MEMBER
                                 ? call_method(builder, object, callee->name, arguments)
                                 : NULL;
    if (result != NULL)
        return result;
    const char *text = pool_format(builder->pool, "%s()", callee_text(builder, call));
    if (callee->kind == ACTION_NAME || callee->kind == ACTION_MEMBER)
        forget_references(builder, callee->name, arguments, text);
    if (object == NULL || object->kind < OPERAND_PORT || !builder->behaviour->class->is_capsule)
        return lower_outside_call(builder, text,
                                  object != NULL && object->kind == OPERAND_CAPSULE ? builder->self : object,
                                  arguments);
    build_refusal(builder, "'%s' is a service of the run-time library that has no translation", text);
    return operand_opaque(builder, text);
}

/* Some definition of the macro may leave its arguments out. */
static struct operand *call_macro(struct builder *builder, const struct action_expression *call)
{
    const char *text = pool_format(builder->pool, "%s()", call->left->name);
    struct search search = {builder, false};
    UML_EACH (const struct action_expression, argument, call->arguments)
        action_visit_expression(argument, find_effect, &search);
    struct node *end = build_if(builder, search.has_effect ? term_unknown(builder->pool, SORT_BOOLEAN, text)
                                                           : term_boolean(builder->pool, true));
    const GPtrArray *arguments = lower_arguments(builder, call, NULL);
    apply_observers(builder, call, arguments);
    struct operand *result = macro_use(builder, call->left->name, arguments);
    lower_outside_call(builder, text, NULL, arguments);
    build_at(builder, end);
    return result;
}

struct operand *lower_call(struct builder *builder, const struct action_expression *call)
{
    const struct action_expression *callee = call->left;
    if (!builder_has_room(builder) || raise_argument(builder, call))
        return operand_opaque(builder, "a send");
    if (is_undecided(builder, callee))
        return call_macro(builder, call);
    struct evaluation found = {0};
    if (callee->kind != ACTION_NAME)
        found = lower_unordered(builder, callee->kind == ACTION_MEMBER ? callee->left : callee);
    struct operand *object = found.value;
    if (callee->operator== ACTION_ARROW && operand_shape(object)->kind == OPERAND_ARRAY)
        object = operand_element(builder, object, term_integer(builder->pool, 0));
    if (object != NULL && object->kind == OPERAND_DATA)
        object = payload_data(builder, NULL);
    bool is_logging = object != NULL ? object->kind == OPERAND_LOG
                                     : is_among(bare_name(callee->name),
                                                "printf fprintf puts putchar fputs fflush perror") &&
                                           library_owns(builder, callee->name);
    if (is_logging && !apply_observers(builder, call, NULL))
        return lower_logging(builder, call);
    const GPtrArray *arguments = lower_arguments(builder, call, object != NULL ? &found : NULL);
    builder->like.span = call->span;
    apply_observers(builder, call, arguments);
    size_t moment = builder->translation->node_count;
    struct operand *result = dispatch(builder, call, object, arguments);
    check_unchanged(builder, object, moment);
    UML_EACH (const struct operand, argument, arguments)
        check_unchanged(builder, argument, moment);
    return result;
}
