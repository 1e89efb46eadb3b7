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
        if (strcmp(operation->name, name) == 0 && operation->parameters->len >= argument_count &&
            (found == NULL || operation->parameters->len < found->parameters->len))
            found = operation;
    }
    return found;
}

static bool is_overloaded(const struct uml_class *class, const struct uml_operation *operation)
{
    UML_EACH (const struct uml_operation, other, class->operations)
        if (other != operation && strcmp(other->name, operation->name) == 0 &&
            other->parameters->len == operation->parameters->len)
            return true;
    return false;
}

/* Whether that many arguments can only mean this constructor, and we have its code. */
static bool is_certain(const struct uml_class *class, const struct uml_operation *constructor,
                       unsigned argument_count)
{
    for (unsigned i = argument_count; i < constructor->parameters->len; i++)
        if (((const struct uml_variable *)constructor->parameters->pdata[i])->initial == NULL)
            return false;
    return constructor->body != NULL && !is_overloaded(class, constructor);
}

static void fill_in_order(struct builder *builder, const struct operand *object, const GPtrArray *values)
{
    const GPtrArray *attributes = class_of(object)->attributes;
    for (unsigned i = 0, next = 0; i < attributes->len && next < values->len; i++)
        if (!((const struct uml_variable *)attributes->pdata[i])->is_static)
            operand_store(builder, object->members->pdata[i], values->pdata[next++]);
}

/* A plain state machine has a name of its own, and the constructors of the class that owns it. */
static const char *constructor_name(const struct uml_class *class)
{
    UML_EACH (const struct uml_operation, operation, class->operations) {
        const struct uml_class *base = class->base;
        while (base != NULL && strcmp(base->name, operation->name) != 0)
            base = base->base;
        if (operation->is_constructor && base == NULL)
            return operation->name;
    }
    return class->name;
}

static void construct_bases(struct builder *builder, struct operand *object, const struct uml_class *base)
{
    if (base == NULL)
        return;
    construct_bases(builder, object, base->base);
    const struct uml_operation *constructor = find_operation(class_of(object), base->name, 0);
    if (constructor != NULL && constructor->body != NULL)
        object_run(builder, object, constructor, uml_pool_list(builder->pool));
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
    arguments = arguments != NULL ? arguments : uml_pool_list(builder->pool);
    if (arguments->len == 1 && class_of(arguments->pdata[0]) == class) {
        operand_store(builder, object, arguments->pdata[0]);
        return;
    }
    struct operand *self = operand_new(builder, *object);
    for (unsigned i = 0; i < class->attributes->len; i++)
        initialise_attribute(builder, self, class->attributes->pdata[i], object->members->pdata[i]);
    construct_bases(builder, self, class->base);
    const struct uml_operation *constructor = find_operation(class, constructor_name(class), arguments->len);
    if (constructor == NULL)
        fill_in_order(builder, object, arguments);
    else if (is_capsule_itself(builder, object) ? constructor->body != NULL
                                                : is_certain(class, constructor, arguments->len))
        object_run(builder, self, constructor, arguments);
    else if (arguments->len > 0)
        operand_forget(builder, object, pool_format(builder->pool, "the constructor of %s", class->name));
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
    if (copy->kind == OPERAND_OPAQUE && !uml_type_is_reference(parameter->type) &&
        operand_shape(argument)->kind == OPERAND_SCALAR &&
        operand_value(builder, argument)->sort == SORT_STRING)
        copy = storage_new(
            builder, parameter->name,
            uml_type_named(builder->translation->model, parameter->is_pointer ? "char*" : "string"), 1, NULL);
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
    if (is_overloaded(class, operation))
        build_refusal(builder, "'%s' has two operations '%s' with as many parameters", class->name, name);
    return object_run(builder, object, operation, arguments);
}

bool object_has_operation(const struct operand *object, const char *name)
{
    return class_of(object) != NULL && find_operation(class_of(object), name, 0) != NULL;
}

struct operand *object_operator(struct builder *builder, struct operand *object, const char *symbol,
                                const struct operand *argument)
{
    if (class_of(object) == NULL || object->is_address)
        return NULL;
    const char *name = pool_format(builder->pool, "operator%s", symbol);
    GPtrArray *arguments = uml_pool_list(builder->pool);
    if (argument != NULL)
        g_ptr_array_add(arguments, (void *)argument);
    const struct uml_operation *operation = find_operation(class_of(object), name, arguments->len);
    if (operation != NULL && operation->parameters->len == arguments->len)
        return object_call(builder, object, name, arguments);
    bool only_reads = is_among(symbol, "== != < <= > >= !");
    return only_reads ? NULL : lower_outside_call(builder, name, object, arguments);
}

bool class_copies_by_code(const struct uml_class *class)
{
    UML_EACH (const struct uml_operation, operation, class->operations) {
        const struct uml_variable *only =
            operation->parameters->len == 1 ? operation->parameters->pdata[0] : NULL;
        bool copies =
            operation->is_constructor && only != NULL && only->type->class == class && !only->is_pointer;
        if (operation->body != NULL && (copies || strcmp(operation->name, "operator=") == 0))
            return true;
    }
    return false;
}

/* A destructor can reach only its own object and what is unknown already, so it is like any outside code. */
void object_note_destructor(struct builder *builder, const struct uml_class *class)
{
    UML_EACH (const struct uml_operation, operation, class->operations)
        if (operation->is_destructor && operation->body != NULL && builder->depth > 0)
            build_note(builder, NOTE_CALL, pool_format(builder->pool, "%s()", operation->name));
}
