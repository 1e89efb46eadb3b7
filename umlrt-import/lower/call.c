/* Calls: finding out what is called. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

static struct operand *lower_logging(struct builder *builder, const GPtrArray *arguments)
{
    /* `%n` stores the number of characters so far. */
    UML_EACH (const struct operand, argument, arguments)
        if (argument->is_address && operand_shape(argument)->kind == OPERAND_SCALAR &&
            operand_shape(argument)->value->sort == SORT_INTEGER)
            operand_overwrite(builder, argument, "logging");
    builder->translation->drops_logging = true;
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
                              .thrown = frame->thrown,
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
    if (type->kind == UML_TYPE_ENUMERATION && arguments->len == 1 &&
        operand_shape(arguments->pdata[0])->type != type &&
        operand_value(builder, arguments->pdata[0])->kind != TERM_CONSTANT)
        open_enumerations(builder, object);
    if (type->kind != UML_TYPE_CLASS && arguments->len > 0)
        operand_store(builder, object,
                      arguments->len == 1 ? arguments->pdata[0] : operand_opaque(builder, type->name));
    else
        object_initialise(builder, object, arguments);
    return object;
}

static struct operand *call_object(struct builder *builder, struct operand *object,
                                   const GPtrArray *arguments)
{
    struct operand *result = object_call(builder, object, "operator()", arguments);
    return result != NULL ? result : outside_call(builder, "operator()", object, arguments, PASSING_UNKNOWN);
}

/* One that the class declares in C++ and not as an operation, and whose code cannot be followed. */
static struct operand *call_unwritten_member(struct builder *builder, const char *name,
                                             const GPtrArray *arguments)
{
    const char *text = pool_format(builder->pool, "%s()", name);
    if (object_is_capsule(builder, builder->frame->self) && builder->behaviour->class->is_capsule)
        build_refusal(builder,
                      "the capsule's member function '%s' cannot be followed, so it may send messages; make "
                      "it an operation",
                      name);
    struct operand *result = outside_call(builder, text, builder->frame->self, arguments, PASSING_UNKNOWN);
    unfollowed_call(builder, name);
    return result;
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
    bool is_variable = result != NULL;
    result = is_variable ? NULL : function_call(builder, name, arguments);
    if (result == NULL && !is_variable && scope_traits(builder, name).is_member)
        return call_unwritten_member(builder, name, arguments);
    if (result == NULL && !is_variable && library_owns(builder, name))
        result = library_call(builder, name, arguments);
    if (result != NULL)
        return result;
    g_autofree char *qualifier = name_qualifier(name);
    if (is_among(qualifier, "UMLRTController UMLRTCapsuleToControllerMap UMLRTFrameService UMLRTProtocol "
                            "RTController RTLayerConnector"))
        build_refusal(builder, "'%s()' is a service of the run-time library that has no translation", name);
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

/* A method that only asks, such as `getName`. What it yields may be a port or a controller. */
static bool is_query(const char *name, const GPtrArray *arguments)
{
    return arguments->len == 0 && (g_str_has_prefix(name, "get") || g_str_has_prefix(name, "is"));
}

static struct operand *dispatch(struct builder *builder, const struct action_expression *call,
                                struct operand *object, const GPtrArray *arguments)
{
    const struct action_expression *callee = call->left;
    const char *name = callee->kind == ACTION_NAME || callee->kind == ACTION_MEMBER ? callee->name : "";
    struct operand *result = call->type.name != NULL
                                 ? construct(builder, lookup_type(builder, &call->type), arguments)
                             : callee->kind == ACTION_NAME   ? call_function(builder, name, arguments)
                             : callee->kind == ACTION_MEMBER ? call_method(builder, object, name, arguments)
                                                             : NULL;
    if (result != NULL)
        return result;
    const char *text = pool_format(builder->pool, "%s()", callee_text(builder, call));
    if (object != NULL && object->kind >= OPERAND_PORT && builder->behaviour->class->is_capsule) {
        if (object->kind != OPERAND_RUNTIME || !is_query(name, arguments))
            build_refusal(builder, "'%s' is a service of the run-time library that has no translation", text);
        return operand_new(builder, (struct operand){.kind = object->kind == OPERAND_RUNTIME ? OPERAND_RUNTIME
                                                                                             : OPERAND_OPAQUE,
                                                     .name = text});
    }
    sketch_stray_word(builder, name);
    /* Such as `terminate()` with no `std::`, and Java's `System.exit(0)`. */
    if (object != NULL ? builder->frame->is_sketch && is_among(name, "exit Exit _exit")
                       : (standard_ends(name) || (builder->frame->is_sketch && strcmp(name, "quit") == 0)) &&
                             !scope_traits(builder, name).is_defined)
        outside_may_end(builder, text);
    struct passing passing = outside_passing(builder, name, object, arguments->len);
    /* It waits for a lock under F_SETLKW, which a command that is not named may be. */
    if (object == NULL && strcmp(bare_name(name), "fcntl") == 0 && arguments->len == 3) {
        const char *command = ((const struct operand *)arguments->pdata[1])->name;
        passing.waits |=
            command == NULL || !g_str_has_prefix(command, "F_") || strstr(command, "LKW") != NULL;
    }
    result = outside_call(builder, text,
                          object != NULL && object->kind == OPERAND_CAPSULE ? builder->self : object,
                          arguments, passing);
    const struct uml_type *type = object != NULL ? operand_shape(object)->type : NULL;
    if (type == NULL || (type->kind != UML_TYPE_STRING && !standard_type(type->name)))
        unfollowed_call(builder, name);
    return result;
}

/* A name in capitals that nothing declares may be a macro too, and `assert` is one that a flag turns off. */
static bool may_be_macro(struct builder *builder, const struct action_expression *callee)
{
    if (callee->kind != ACTION_NAME || builder->frame->is_sketch)
        return false;
    const char *name = callee->name;
    struct action_traits traits = scope_traits(builder, name);
    bool is_capitals = name[strspn(name, G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0';
    return macro_is_undecided(builder, callee) || strcmp(name, "assert") == 0 ||
           (is_capitals && !traits.is_function && !traits.is_type && traits.alias == NULL &&
            lookup_name(builder, name) == NULL && !call_may_act(builder, name) &&
            uml_type_named(builder->translation->model, name)->kind == UML_TYPE_OTHER &&
            builder->translation->model->runtime != UML_RUNTIME_PLAIN);
}

/* A macro may leave its arguments out, or evaluate them more than once. */
static struct operand *call_macro(struct builder *builder, const struct action_expression *call)
{
    const char *name = call->left->name, *text = pool_format(builder->pool, "%s()", name);
    bool is_assertion = strcmp(name, "assert") == 0 && !macro_is_undecided(builder, call->left),
         has_effect = false;
    unsigned older = builder->behaviour->variables->len;
    struct aside use = aside_begin(builder);
    const GPtrArray *arguments = lower_arguments(builder, call);
    for (unsigned i = use.first_node; i < builder->built->len; i++) {
        const struct node *node = builder->built->pdata[i];
        bool is_change = node->kind == NODE_ASSIGN && node->variable->position < older &&
                         node->variable != builder->changed;
        has_effect |= is_change || node->kind == NODE_EMIT || node->kind == NODE_WAIT;
        if (is_change && !is_assertion)
            node->variable->is_volatile = true;
    }
    builder->like.span = call->span;
    apply_observers(builder, call, arguments);
    struct operand *result = macro_use(builder, name, arguments);
    if (result != NULL)
        outside_call(builder, text, NULL, arguments, PASSING_VALUES);
    else
        result = dispatch(builder, call, NULL, arguments);
    result = apply_returns(builder, call, result);
    aside_end(builder, &use);
    if (!has_effect) {
        aside_join(builder, &use);
        return result;
    }
    struct node *end = build_if(
        builder, term_unknown(builder->pool, SORT_BOOLEAN,
                              pool_format(builder->pool, "whether %s evaluates its arguments", text)));
    aside_join(builder, &use);
    build_at(builder, end);
    return result;
}

struct operand *lower_call(struct builder *builder, const struct action_expression *call)
{
    const struct action_expression *callee = call->left;
    if (!builder_has_room(builder) || sketch_call(builder, call))
        return operand_opaque(builder, "a send");
    if (may_be_macro(builder, callee))
        return call_macro(builder, call);
    const GPtrArray *arguments = lower_arguments(builder, call);
    struct operand *object =
        callee->kind == ACTION_NAME
            ? NULL
            : lower_expression(builder, callee->kind == ACTION_MEMBER ? callee->left : callee);
    if (object != NULL && (callee->operator== ACTION_ARROW || callee->kind != ACTION_MEMBER))
        object = null_check(builder, object);
    if (object != NULL && callee->operator== ACTION_ARROW && operand_shape(object)->kind == OPERAND_ARRAY)
        object = operand_element(builder, object, term_integer(builder->pool, 0));
    else if (object != NULL && callee->operator== ACTION_ARROW && object->kind == OPERAND_OPAQUE &&
                               object->is_address && object->offset != NULL)
        object = operand_element(builder, object->array, object->offset);
    if (object != NULL && object->kind == OPERAND_DATA)
        object = payload_data(builder, NULL);
    bool is_logging = object != NULL ? object->kind == OPERAND_LOG
                                     : is_among(bare_name(callee->name),
                                                "printf fprintf puts putchar fputs fflush perror") &&
                                           library_owns(builder, callee->name);
    builder->like.span = call->span;
    order_note_call(builder);
    apply_observers(builder, call, arguments);
    if (is_logging)
        return lower_logging(builder, arguments);
    size_t moment = builder->translation->node_count;
    struct operand *result = dispatch(builder, call, object, arguments);
    order_note_call(builder);
    check_unchanged(builder, object, moment);
    UML_EACH (const struct operand, argument, arguments)
        check_unchanged(builder, argument, moment);
    return apply_returns(builder, call, result);
}
