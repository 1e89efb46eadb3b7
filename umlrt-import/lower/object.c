/* Attributes and operations, of the capsule itself and of the passive classes that it uses. Operations are
 * written out in place. */
#include <string.h>

#include "umlrt-import/lower/operand.h"
#include "umlrt-import/names/atom.h"

static const struct uml_class *class_of(const struct operand *object)
{
    const struct operand *shape = operand_shape(object);
    return shape->kind == OPERAND_RECORD && shape->type != NULL ? shape->type->class : NULL;
}

static bool is_capsule_itself(const struct builder *builder, const struct operand *object)
{
    return object->members == builder->self->members;
}

static void zero(struct builder *builder, const struct operand *storage, bool is_default)
{
    if (class_of(storage) != NULL) {
        object_initialise(builder, storage, NULL);
    } else if (storage->variable != NULL) {
        struct variable *variable = storage->variable;
        enum uml_type_kind kind = variable->type != NULL ? variable->type->kind : UML_TYPE_OTHER;
        struct node *node = build_assign(builder, variable, term_constant(builder->pool, variable->sort, 0));
        node->is_default = variable->is_unset =
            is_default && variable->is_attribute && kind != UML_TYPE_TIMER_ID && kind != UML_TYPE_CAPSULE_ID;
    } else if (storage->kind == OPERAND_RECORD || storage->kind == OPERAND_ARRAY) {
        UML_EACH (const struct operand, member, storage->members)
            zero(builder, member, is_default);
    }
}

static void initialise_attribute(struct builder *builder, struct operand *object,
                                 const struct uml_variable *declared, const struct operand *storage)
{
    if (operand_variables(builder, storage)->len == 0 && class_of(storage) == NULL && !declared->is_pointer)
        return;
    struct node like = builder->like;
    if (is_capsule_itself(builder, object)) {
        const char *owner = pool_format(builder->pool, "attribute '%s' of '%s'", declared->name,
                                        builder->behaviour->class->name);
        builder->like.span = declared->span;
        builder->like.origin =
            builder_origin(builder, owner, words_quote(builder->pool, declared->name), declared->span, NULL);
    }
    const struct operand *value =
        declared->initial != NULL ? lower_initial(builder, declared->initial, object) : NULL;
    if (value == NULL)
        zero(builder, storage, true);
    else if (storage->kind == OPERAND_ARRAY && value->kind == OPERAND_SCALAR)
        UML_EACH (const struct operand, element, storage->members)
            operand_store(builder, element, value);
    else
        operand_store(builder, storage, value);
    builder->like = like;
}

static const struct uml_operation *find_operation(const struct uml_class *class, const char *name,
                                                  unsigned argument_count)
{
    const struct uml_operation *found = NULL;
    UML_EACH (const struct uml_operation, operation, class->operations) {
        bool is_named = name != NULL ? strcmp(operation->name, name) == 0 : operation->is_constructor;
        if (is_named && operation->parameters->len >= argument_count &&
            (found == NULL || operation->parameters->len < found->parameters->len))
            found = operation;
    }
    return found;
}

void object_initialise(struct builder *builder, const struct operand *object, const GPtrArray *arguments)
{
    const struct uml_class *class = object->kind == OPERAND_RECORD ? class_of(object) : NULL;
    if (class == NULL) {
        if (object->kind == OPERAND_SELECTION)
            operand_forget(builder, object, "a value left out of a list");
        else
            zero(builder, object, false);
        return;
    }
    struct operand *self = operand_new(builder, *object);
    for (unsigned i = 0; i < class->attributes->len; i++)
        initialise_attribute(builder, self, class->attributes->pdata[i], object->members->pdata[i]);
    arguments = arguments != NULL ? arguments : uml_pool_list(builder->pool);
    const struct uml_operation *constructor = find_operation(class, NULL, arguments->len);
    if (constructor != NULL && constructor->body != NULL &&
        (constructor->parameters->len == arguments->len || is_capsule_itself(builder, object)))
        object_run(builder, self, constructor, arguments);
    else if (arguments->len == 1 && class_of(arguments->pdata[0]) == class)
        operand_store(builder, object, arguments->pdata[0]);
    else if (constructor != NULL && arguments->len > 0)
        operand_forget(builder, object, pool_format(builder->pool, "the constructor of %s", class->name));
    else
        for (unsigned i = 0; i < MIN(arguments->len, object->members->len); i++)
            operand_store(builder, object->members->pdata[i], arguments->pdata[i]);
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
    for (const struct node *node = builder->entry; node != NULL && node->kind != NODE_BRANCH;
         node = node->next)
        if (node->kind == NODE_ASSIGN)
            node->variable->first_value =
                node->term->kind == TERM_CONSTANT || node->term->kind == TERM_INSTANCE ? node->term : NULL;
    /* Only now, so that the first values do not count as a change. */
    atoms_observe_attributes(builder->behaviour);
}

static struct operand *pass(struct builder *builder, const struct uml_variable *parameter,
                            const struct operand *argument)
{
    if (argument == NULL && parameter->initial != NULL)
        argument = lower_initial(builder, parameter->initial, builder->frame->self);
    if (argument == NULL)
        argument = operand_opaque(builder, parameter->name);
    if (parameter->is_output || argument->is_address || argument->kind == OPERAND_ARRAY ||
        argument->kind > OPERAND_DATA) {
        struct operand *alias = operand_named(builder, argument, parameter->name);
        alias->is_pointer = argument->is_address;
        return alias;
    }
    struct operand *copy = storage_for(builder, parameter, parameter->name);
    if (copy->kind == OPERAND_OPAQUE && operand_shape(argument)->kind == OPERAND_SCALAR &&
        operand_value(builder, argument)->sort == SORT_STRING)
        copy = storage_new(builder, parameter->name, uml_type_named(builder->translation->model, "String"), 1,
                           NULL);
    operand_store(builder, copy, argument);
    return copy;
}

static bool is_running(const struct builder *builder, const struct action_code *code)
{
    for (const struct frame *frame = builder->frame; frame != NULL; frame = frame->outer)
        if (frame->code == code)
            return true;
    return false;
}

static struct operand *run_unwritten(struct builder *builder, struct operand *object,
                                     const struct uml_operation *operation, const GPtrArray *arguments)
{
    const char *text = pool_format(builder->pool, "%s()", operation->name);
    if (is_capsule_itself(builder, object) && builder->behaviour->class->is_capsule) {
        build_refusal(builder,
                      "the capsule's operation '%s' has no body in the model, so it may send messages; give "
                      "it one with: replace %s.%s with \"...\"",
                      operation->name, behaviour_selector(builder->behaviour), operation->name);
        return operand_opaque(builder, text);
    }
    return lower_outside_call(builder, text, object, arguments);
}

struct operand *object_run(struct builder *builder, struct operand *object,
                           const struct uml_operation *operation, const GPtrArray *arguments)
{
    if (operation->body == NULL)
        return run_unwritten(builder, object, operation, arguments);
    if (is_running(builder, operation->body)) {
        build_refusal(builder, "operation '%s' calls itself", operation->name);
        return operand_opaque(builder, operation->name);
    }
    struct frame frame = {.piece = builder->frame->piece,
                          .code = operation->body,
                          .self = object,
                          .locals = uml_pool_list(builder->pool),
                          .on_throw = builder->frame->on_throw};
    for (unsigned i = 0; i < operation->parameters->len; i++)
        g_ptr_array_add(frame.locals, pass(builder, operation->parameters->pdata[i],
                                           i < arguments->len ? arguments->pdata[i] : NULL));
    frame.result = operation->result != NULL
                       ? storage_new(builder, operation->name, operation->result, 1, NULL)
                       : operand_opaque(builder, operation->name);
    operand_forget(builder, frame.result, pool_format(builder->pool, "the result of %s", operation->name));
    struct origin *caller = builder->like.origin;
    struct origin *origin =
        builder_origin(builder, operation->body->owner, NULL, operation->body->span, caller->host);
    origin->selector = pool_format(builder->pool, "%s.%s", words_quote(builder->pool, class_of(object)->name),
                                   words_quote(builder->pool, operation->name));
    origin->caller = caller;
    builder->like.origin = origin;
    lower_body(builder, &frame);
    builder->like.origin = caller;
    frame.result->is_transient = frame.result->kind != OPERAND_OPAQUE;
    return frame.result;
}

struct operand *object_call(struct builder *builder, struct operand *object, const char *name,
                            const GPtrArray *arguments)
{
    const struct uml_class *class = class_of(object);
    const struct uml_operation *operation =
        class != NULL ? find_operation(class, name, arguments->len) : NULL;
    if (operation == NULL)
        return NULL;
    UML_EACH (const struct uml_operation, other, class->operations)
        if (other != operation && strcmp(other->name, name) == 0 &&
            other->parameters->len == operation->parameters->len)
            build_refusal(builder, "'%s' has two operations '%s' with as many parameters", class->name, name);
    return object_run(builder, object, operation, arguments);
}
