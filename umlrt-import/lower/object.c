/* Attributes and operations, of the capsule itself and of the passive classes that it uses. Operations are
 * written out in place. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/settings/atom.h"

const struct uml_class *object_class(const struct operand *object)
{
    const struct operand *shape = operand_shape(object);
    return shape->kind == OPERAND_RECORD && shape->type != NULL ? shape->type->class : NULL;
}

bool object_is_capsule(const struct builder *builder, const struct operand *object)
{
    return object->members == builder->self->members;
}

const struct uml_operation *class_operation(const struct uml_class *class, const char *name,
                                            unsigned argument_count)
{
    const struct uml_operation *found = NULL;
    UML_EACH (const struct uml_operation, operation, class->operations) {
        if (strcmp(operation->name, name) == 0 && operation->parameters->len >= argument_count &&
            (found == NULL || operation->parameters->len < found->parameters->len))
            found = operation;
    }
    return found;
}

bool class_overloads(const struct uml_class *class, const struct uml_operation *operation)
{
    UML_EACH (const struct uml_operation, other, class->operations)
        if (other != operation && strcmp(other->name, operation->name) == 0 &&
            other->parameters->len == operation->parameters->len)
            return true;
    return false;
}

static void apply_ranges(struct builder *builder, struct variable *variable)
{
    UML_EACH (struct directive, directive, builder->behaviour->directives)
        if (directive->kind == DIRECTIVE_RANGE && variable->sort == SORT_INTEGER &&
            words_cover(directive->member, variable->name)) {
            variable->minimum = directive->interval.low;
            variable->maximum = directive->interval.high;
            variable->is_ranged = directive->is_applied = true;
        }
}

static void declare_attribute(struct builder *builder, const struct uml_variable *declared)
{
    struct operand *storage = storage_for(builder, declared, declared->name);
    const GPtrArray *variables = operand_variables(builder, storage);
    UML_EACH (struct variable, variable, variables) {
        variable->is_attribute = true;
        variable->is_local = false;
        variable->shared_in =
            declared->is_static && !declared->is_constant ? builder->behaviour->class : NULL;
        variable->span = declared->span;
        apply_ranges(builder, variable);
        g_ptr_array_add(builder->behaviour->attributes, variable);
    }
    g_ptr_array_add(builder->self->members, storage);
}

void object_declare_self(struct builder *builder)
{
    const struct uml_class *class = builder->behaviour->class;
    struct uml_type *type = UML_NEW(builder->pool, struct uml_type);
    *type =
        (struct uml_type){.kind = UML_TYPE_CLASS, .name = class->name, .class = (struct uml_class *)class};
    builder->self =
        operand_new(builder, (struct operand){.kind = OPERAND_RECORD, .name = "this", .type = type});
    builder->frame = UML_NEW(builder->pool, struct frame);
    *builder->frame = (struct frame){.self = builder->self, .locals = uml_pool_list(builder->pool)};
    lower_declarations(builder, builder->translation->model->declarations);
    lower_declarations(builder, class->declarations);
    UML_EACH (const struct uml_variable, declared, class->attributes)
        declare_attribute(builder, declared);
    object_initialise(builder, builder->self, NULL);
    for (unsigned i = 0; i < class->attributes->len; i++)
        if (((const struct uml_variable *)class->attributes->pdata[i])->is_constant)
            operand_seal(builder, builder->self->members->pdata[i]);
    for (const struct node *node = builder->entry; node != NULL && node->kind != NODE_BRANCH;
         node = node->next)
        if (node->kind == NODE_ASSIGN)
            node->variable->first_value =
                node->term->kind == TERM_CONSTANT || node->term->kind == TERM_INSTANCE ? node->term : NULL;
    /* Only now, so that the first values do not count as a change. */
    atoms_observe_attributes(builder->behaviour);
}

bool binds_directly(struct builder *builder, const struct uml_type *type, const struct operand *operand)
{
    const struct operand *shape = operand_shape(operand);
    const struct uml_type *own = shape->type;
    if (own == NULL || operand->is_address || operand_variables(builder, operand)->len == 0)
        return false;
    if (type->kind == UML_TYPE_STRING || own->kind == UML_TYPE_STRING)
        return type->kind == own->kind && text_is_pointer(builder, type) == text_is_pointer(builder, own);
    if (type->kind == UML_TYPE_INTEGER)
        return own->kind == type->kind && own->minimum == type->minimum && own->maximum == type->maximum;
    return own == type || uml_class_is_a(own->class, type->class);
}

static struct operand *pass(struct builder *builder, struct operand *object,
                            const struct uml_variable *parameter, const struct operand *argument)
{
    if (argument == NULL && parameter->initial != NULL)
        argument = lower_initial(builder, parameter->initial, object);
    if (argument == NULL)
        argument = operand_opaque(builder, parameter->name);
    if (parameter->is_reference || (parameter->is_output && !argument->is_transient))
        argument = operand_referred(builder, argument);
    if (parameter->is_output || argument->is_address || argument->kind == OPERAND_ARRAY ||
        argument->kind > OPERAND_DATA ||
        (parameter->is_reference && binds_directly(builder, parameter->type, argument))) {
        struct operand *alias = object_seen_as(builder, argument, class_behind(builder, parameter->type));
        alias->name = parameter->name;
        alias->is_pointer = argument->is_address || argument->kind == OPERAND_ARRAY;
        return alias;
    }
    struct operand *copy = storage_for(builder, parameter, parameter->name);
    if (copy->kind == OPERAND_OPAQUE && !scope_is_reference(builder, parameter->type) &&
        operand_shape(argument)->kind == OPERAND_SCALAR &&
        operand_value(builder, argument)->sort == SORT_STRING)
        copy = storage_new(
            builder, parameter->name,
            uml_type_named(builder->translation->model, parameter->is_pointer ? "char*" : "string"), 1, NULL);
    outside_store(builder, copy, argument);
    return copy;
}

bool object_is_running(const struct builder *builder, const struct uml_operation *operation)
{
    for (const struct frame *frame = builder->frame; frame != NULL; frame = frame->outer)
        if (frame->code == operation->body)
            return true;
    return false;
}

static struct operand *run_unwritten(struct builder *builder, struct operand *object,
                                     const struct uml_operation *operation, const GPtrArray *arguments)
{
    const char *text = pool_format(builder->pool, "%s()", operation->name);
    if (object_is_capsule(builder, object) && builder->behaviour->class->is_capsule) {
        build_refusal(builder,
                      "the capsule's operation '%s' has no body in the model, so it may send messages; give "
                      "it one with: replace %s.%s with \"...\"",
                      operation->name, behaviour_selector(builder->behaviour), operation->name);
        return operand_opaque(builder, text);
    }
    struct passing passing = PASSING_VALUES;
    for (unsigned i = 0; i < operation->parameters->len; i++) {
        const struct uml_variable *parameter = operation->parameters->pdata[i];
        if (parameter->is_output || outside_may_bind(builder, parameter->type))
            passing.references |= UINT64_C(1) << MIN(i, ACTION_LAST_PARAMETER);
        if (parameter->is_output && i < arguments->len)
            operand_overwrite(builder, arguments->pdata[i], text);
    }
    return outside_call(builder, text, object, arguments, passing);
}

GPtrArray *object_pass(struct builder *builder, struct operand *object, const struct uml_operation *operation,
                       const GPtrArray *arguments)
{
    GPtrArray *parameters = uml_pool_list(builder->pool);
    scope_parser(builder, object); /* its preface may define the types of the parameters */
    for (unsigned i = 0; i < operation->parameters->len; i++)
        g_ptr_array_add(parameters, pass(builder, object, operation->parameters->pdata[i],
                                         i < arguments->len ? arguments->pdata[i] : NULL));
    return parameters;
}

struct operand *object_enter(struct builder *builder, struct operand *object,
                             const struct uml_operation *operation, GPtrArray *parameters)
{
    if (object_is_running(builder, operation)) {
        build_refusal(builder, "operation '%s' calls itself", operation->name);
        return operand_opaque(builder, operation->name);
    }
    const struct uml_class *class = object_class(object) != NULL ? object_class(object) : object->seen_as;
    struct frame frame = {.piece = builder->frame->piece,
                          .code = operation->body,
                          .self = object_seen_as(builder, object, operation->owner),
                          .locals = parameters,
                          .on_throw = builder->frame->on_throw,
                          .thrown = builder->frame->thrown};
    frame.result = operation->result != NULL ? storage_new(builder, operation->name,
                                                           scope_type(builder, operation->result), 1, NULL)
                                             : operand_opaque(builder, operation->name);
    /* A new id must differ from all that are held, so none may be unknown. */
    if (operation->result != NULL && operation->result->kind == UML_TYPE_TIMER_ID)
        object_initialise(builder, frame.result, NULL);

    struct origin *caller = builder->like.origin;
    struct origin *origin =
        builder_origin(builder, operation->body->owner, NULL, operation->body->span, caller->host);
    origin->selector = operation->owner == NULL
                           ? caller->selector
                           : pool_format(builder->pool, "%s.%s", words_quote(builder->pool, class->name),
                                         words_quote(builder->pool, operation->name));
    builder->like.origin = origin;
    lower_body(builder, &frame);
    builder->like.origin = caller;
    if (operation->result == NULL || !operation->returns_reference)
        return frame.result;
    /* Any other `return` would make it a reference to one of several things. */
    return frame.return_count == 1 && binds_directly(builder, operation->result, frame.returned)
               ? object_seen_as(builder, frame.returned, operation->result->class)
               : operand_opaque(builder, pool_format(builder->pool, "%s()", operation->name));
}

static struct operand *run(struct builder *builder, struct operand *object,
                           const struct uml_operation *operation, const GPtrArray *arguments)
{
    return operation->body == NULL
               ? run_unwritten(builder, object, operation, arguments)
               : object_enter(builder, object, operation, object_pass(builder, object, operation, arguments));
}

/* Tools and their settings differ on whether an operation that is overridden is virtual. */
static struct operand *run_either(struct builder *builder, struct operand *object,
                                  const struct uml_operation *overriding, const struct uml_operation *named,
                                  const GPtrArray *arguments)
{
    struct operand *result = named->result != NULL && !named->returns_reference
                                 ? storage_new(builder, named->name, named->result, 1, NULL)
                                 : operand_opaque(builder, named->name);
    const char *text = pool_format(builder->pool, "whether '%s' of '%s' is virtual, as it is not marked",
                                   named->name, named->owner->name);
    struct node *plain = build_if(builder, term_unknown(builder->pool, SORT_BOOLEAN, text)),
                *end = build_label(builder, NULL);
    operand_store(builder, result, run(builder, object, overriding, arguments));
    build_jump(builder, end);
    builder->at = plain;
    operand_store(builder, result, run(builder, object, named, arguments));
    build_at(builder, end);
    return result;
}

struct operand *object_call(struct builder *builder, struct operand *object, const char *name,
                            const GPtrArray *arguments)
{
    const struct uml_class *class = object_class(object) != NULL ? object_class(object) : object->seen_as;
    const struct uml_class *named = scope_named(builder, name);
    if (class == NULL || (bare_name(name) != name && !uml_class_is_a(class, named)))
        return NULL;
    const struct uml_operation *operation = class_operation(class, bare_name(name), arguments->len);
    /* A class's own name makes a new object. */
    if (operation == NULL || operation->is_constructor)
        return NULL;
    if (class_overloads(class, operation))
        build_refusal(builder, "'%s' has two operations '%s' with as many parameters", class->name, name);
    if (named != NULL)
        return run(builder, object, operation_within(operation, named), arguments);
    const struct uml_operation *other;
    operation = operation_dispatch(builder, object, operation, &other);
    return other == operation ? run(builder, object, operation, arguments)
                              : run_either(builder, object, operation, other, arguments);
}

bool object_has_operation(const struct operand *object, const char *name)
{
    return scope_class(object) != NULL && class_operation(scope_class(object), name, 0) != NULL;
}

struct operand *object_operator(struct builder *builder, struct operand *object, const char *symbol,
                                const struct operand *argument)
{
    if (object_class(object) == NULL || object->is_address)
        return NULL;
    const char *name = pool_format(builder->pool, "operator%s", symbol);
    GPtrArray *arguments = uml_pool_list(builder->pool);
    if (argument != NULL)
        g_ptr_array_add(arguments, (void *)argument);
    const struct uml_operation *operation = class_operation(object_class(object), name, arguments->len);
    if (operation != NULL && operation->parameters->len == arguments->len)
        return object_call(builder, object, name, arguments);
    bool only_reads = is_among(symbol, "== != < <= > >= !");
    return only_reads ? NULL : outside_call(builder, name, object, arguments, PASSING_UNKNOWN);
}
