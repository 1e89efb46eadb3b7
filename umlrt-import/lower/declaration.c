/* Local variables: which are storage of their own, and which are other names for what exists. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/service.h"

static struct operand *declare_array(struct builder *builder, const struct action_variable *declared,
                                     const struct uml_type *type, const struct operand *value)
{
    const struct action_expression *size = declared->dimensions->pdata[0];
    const struct term *count = size != NULL ? lower_value(builder, size) : NULL;
    int64_t length = count != NULL && count->kind == TERM_CONSTANT                   ? count->value
                     : value != NULL && value->kind == OPERAND_ARRAY && size == NULL ? value->members->len
                                                                                     : 0;
    if (declared->dimensions->len > 1 || length < 1 || length > INT32_MAX)
        return operand_opaque(builder, declared->name);
    struct operand *storage = storage_new(builder, declared->name, type, length, NULL);
    if (length > 1)
        return storage;
    struct operand *array =
        operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .name = declared->name});
    g_ptr_array_add(array->members, storage);
    return array;
}

const struct uml_type *declaration_deduce(struct builder *builder, const struct operand *value)
{
    static const char *const names[] = {"bool", "int", "double", "String"};
    const struct operand *shape = operand_shape(value);
    if (value->seen_as != NULL && value->seen_as != object_class(value))
        return uml_type_named(builder->translation->model, value->seen_as->name);
    if (shape->type != NULL)
        return shape->type;
    return uml_type_named(builder->translation->model,
                          shape->kind == OPERAND_SCALAR ? names[shape->value->sort] : "");
}

/* Where `invoke` puts its replies. Of each, we follow the first parameter if it is a whole number. */
static struct operand *reply_buffer(struct builder *builder, const struct action_variable *declared)
{
    static const struct action_type number = {.name = "int"};
    struct operand *numbers =
        declared->dimensions->len > 0
            ? declare_array(builder, declared, lookup_type(builder, &number), NULL)
            : storage_new(builder, declared->name, lookup_type(builder, &number), 1, NULL);
    operand_forget(builder, numbers, "a reply that has not come");
    bool is_array = numbers->kind == OPERAND_ARRAY;
    for (unsigned i = 0; i < (is_array ? numbers->members->len : 1); i++) {
        struct operand *reply =
            operand_new(builder, (struct operand){.kind = OPERAND_RECORD, .name = declared->name});
        g_ptr_array_add(
            reply->members,
            operand_named(builder, is_array ? numbers->members->pdata[i] : numbers, "reply data"));
        if (!is_array)
            return reply;
        numbers->members->pdata[i] = reply;
    }
    return numbers;
}

static bool has_constructor(const struct uml_type *type)
{
    return type->kind == UML_TYPE_STRING || type->kind >= UML_TYPE_CLASS;
}

bool declaration_copies(struct builder *builder, const struct action_type *written,
                        const struct uml_type *type, const struct operand *value)
{
    const struct operand *shape = operand_shape(value);
    if (shape->kind != OPERAND_SCALAR && shape->kind != OPERAND_RECORD)
        return false;
    return operand_variables(builder, value)->len == 0 ||
           (written->is_const && type->kind != UML_TYPE_OTHER && !binds_directly(builder, type, value));
}

static struct operand *new_local(struct builder *builder, const struct action_variable *declared)
{
    if (declared->type.is_foreign && declared->initialiser == NULL)
        return operand_opaque(builder, declared->name);
    const struct uml_type *type = lookup_type(builder, &declared->type);
    struct operand *value =
        declared->initialiser != NULL ? lower_expression(builder, declared->initialiser) : NULL;
    bool is_auto = strcmp(declared->type.name, "auto") == 0 && value != NULL;
    /* A `char *` is a string, unless it is made to point into something else. */
    bool is_pointer =
        is_pointer_to(&declared->type, type) ||
        (declared->type.pointers > 0 && value != NULL && operand_value(builder, value)->sort != SORT_STRING &&
         (value->is_address || value->kind == OPERAND_ARRAY) && declared->dimensions->len == 0);
    if (declared->type.is_reference && !declared->type.is_const && value != NULL && value->is_transient)
        build_refusal(builder, "the reference '%s' is bound to something that is no plain variable",
                      declared->name);
    else if (declared->type.is_reference && value != NULL)
        operand_note_binding(builder, value, declared->name);
    if (is_pointer && declared->dimensions->len > 0 && value != NULL) {
        operand_escape(builder, value);
        return operand_opaque(builder, declared->name);
    }
    bool is_reference = declared->type.is_reference && value != NULL &&
                        !declaration_copies(builder, &declared->type, type, value);
    if (value != NULL && value->kind != OPERAND_NEW_TIMER &&
        (is_pointer || is_reference || value->kind >= OPERAND_LOG ||
         (is_auto && (value->is_address || value->kind == OPERAND_DATA)))) {
        bool is_data = value->kind == OPERAND_DATA && !is_auto;
        struct operand *alias =
            object_seen_as(builder, is_data ? payload_data(builder, type) : value, type->class);
        alias->name = declared->name;
        alias->is_address |= is_data && is_pointer;
        alias->is_pointer = alias->is_address || (is_pointer && alias->kind != OPERAND_OPAQUE);
        return alias;
    }
    if (is_among(declared->type.name, "RTMessage UMLRTInMessage") && value == NULL && !is_pointer)
        return reply_buffer(builder, declared);
    if (is_pointer)
        return operand_opaque(builder, declared->name);
    struct operand *storage = declared->dimensions->len > 0
                                  ? declare_array(builder, declared, type, value)
                                  : storage_new(builder, declared->name,
                                                is_auto ? declaration_deduce(builder, value) : type, 1, NULL);
    if (value != NULL)
        operand_store(builder, storage, value);
    else if (declared->type.is_static || has_constructor(type))
        object_initialise(builder, storage, NULL);
    else
        operand_forget(builder, storage,
                       pool_format(builder->pool, "%s, which is not initialised", declared->name));
    if (declared->type.is_fixed && value != NULL)
        operand_fix(builder, storage, value);
    return storage;
}

static bool is_constant(struct builder *builder, const struct action_expression *initialiser)
{
    if (initialiser->kind != ACTION_LIST)
        return lower_value(builder, initialiser)->kind == TERM_CONSTANT;
    UML_EACH (const struct action_expression, item, initialiser->arguments)
        if (!is_constant(builder, item))
            return false;
    return true;
}

/* A static local is initialised once, before the capsule starts. */
static struct operand *static_local(struct builder *builder, const struct action_variable *declared)
{
    struct operand *storage = g_hash_table_lookup(builder->statics, declared);
    if (storage != NULL)
        return storage;
    if (declared->initialiser != NULL && !is_constant(builder, declared->initialiser))
        build_refusal(builder, "the static variable '%s' has a first value that is no constant",
                      declared->name);
    struct node *at = builder->at;
    builder->at = builder->prologue;
    storage = new_local(builder, declared);
    builder->prologue = builder->at;
    builder->at = at;
    const GPtrArray *variables = operand_variables(builder, storage);
    UML_EACH (struct variable, variable, variables) {
        variable->is_local = false;
        variable->shared_in = builder->frame->self->type != NULL ? builder->frame->self->type->class
                                                                 : builder->behaviour->class;
    }
    g_hash_table_insert(builder->statics, (void *)declared, storage);
    /* Each class has its own copy of an inherited operation, where C++ has one variable for them all. */
    char *place =
        (char *)pool_format(builder->pool, "static %s at %zu", declared->name, (size_t)declared->span.end);
    const struct operand *twin = g_hash_table_lookup(builder->globals, place);
    if (twin != NULL) {
        operand_escape(builder, twin);
        operand_escape(builder, storage);
    }
    g_hash_table_insert(builder->globals, place, storage);
    return storage;
}

/* A static constant is worked out anew each time, which is right only if it rests on other constants. */
static void note_variable_source(const struct action_expression *expression, void *data)
{
    struct builder *builder = data;
    if (expression->kind != ACTION_NAME)
        return;
    const struct operand *named = lookup_name(builder, expression->name);
    const struct uml_variable *attribute = uml_class_attribute(builder->behaviour->class, expression->name);
    if (named != NULL ? operand_value(builder, named)->kind != TERM_CONSTANT &&
                            (attribute == NULL || !attribute->is_constant)
                      : object_has_operation(builder->frame->self, expression->name))
        build_note(builder, NOTE_ABSTRACTION,
                   pool_format(builder->pool,
                               "'%s' gives a static constant its value, and is assumed to stay the same",
                               expression->name));
}

void lower_declaration(struct builder *builder, const struct action_variable *declared)
{
    bool is_static = declared->type.is_static && builder->frame->outer != NULL;
    if (is_static && declared->type.is_fixed && declared->initialiser != NULL)
        action_visit_expression(declared->initialiser, note_variable_source, builder);
    is_static &= !declared->type.is_fixed;
    g_ptr_array_add(builder->frame->locals,
                    is_static ? static_local(builder, declared) : new_local(builder, declared));
}
