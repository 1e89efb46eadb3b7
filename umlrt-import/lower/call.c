/* Calls: finding out what is called, and what is assumed of code outside the model. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/service.h"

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

static struct operand *lower_logging(struct builder *builder, const struct action_expression *call)
{
    UML_EACH (const struct action_expression, argument, call->arguments)
        lower_logged(builder, argument);
    return operand_new(builder, (struct operand){.kind = OPERAND_LOG, .name = "logging"});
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
    return name != NULL && signal_raise(builder, NULL, bare_name(name),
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
                             uml_class_is_a(builder->behaviour->class, class) ? builder->self
                                                                              : scope_self(builder, class),
                             name, arguments);
    if (result != NULL)
        return result;
    if (signal_raise(builder, NULL, name, arguments))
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
        if (result == NULL && signal_raise(builder, "this", name, arguments))
            return operand_opaque(builder, name);
        return result != NULL || !object_is_capsule(builder, builder->frame->self)
                   ? result
                   : call_function(builder, name, arguments);
    default:
        result = object_call(builder, object, name, arguments);
        if (result == NULL && object->kind == OPERAND_OPAQUE &&
            signal_raise(builder, object->name, name, arguments))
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
    bool has_effect = false;
    UML_EACH (const struct action_expression, argument, call->arguments)
        has_effect |= expression_has_effect(builder, argument);
    struct node *end = build_if(builder, has_effect ? term_unknown(builder->pool, SORT_BOOLEAN, text)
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
    if (macro_is_undecided(builder, callee))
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
