/* Local variables: which are storage of their own, and which are other names for what exists. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

/* From that dimension inwards. `room` is how many elements can still be followed. */
static struct operand *new_array(struct builder *builder, const struct action_variable *declared,
                                 const struct uml_type *type, const struct operand *value, unsigned dimension,
                                 int64_t room)
{
    const struct action_expression *size = declared->dimensions->pdata[dimension];
    const struct term *count = size != NULL ? lower_value(builder, size) : NULL;
    if (value != NULL && value->is_list && value->members->len == 1 && declared->dimensions->len == 1 &&
        type->kind == UML_TYPE_INTEGER &&
        operand_value(builder, value->members->pdata[0])->sort == SORT_STRING)
        value = value->members->pdata[0];
    const struct operand *items =
        value != NULL && value->kind != OPERAND_ARRAY ? characters_of(builder, value) : value;
    int64_t length = count != NULL && count->kind == TERM_CONSTANT ? count->value
                     : items != NULL && size == NULL               ? items->members->len
                                                                   : 0;
    if (length < 1 || length > INT32_MAX)
        return operand_opaque(builder, declared->name);
    bool is_innermost = dimension + 1 == declared->dimensions->len;
    if (length > room)
        return operand_new(builder, (struct operand){.name = declared->name, .length = length});
    if (is_innermost && length > 1)
        return storage_new(builder, declared->name, type, length, NULL);
    struct operand *array =
        operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .name = declared->name});
    for (int64_t i = 0; i < length; i++)
        g_ptr_array_add(array->members, is_innermost ? storage_new(builder, declared->name, type, 1, NULL)
                                                     : new_array(builder, declared, type, NULL, dimension + 1,
                                                                 room / length));
    return array;
}

static struct operand *declare_array(struct builder *builder, const struct action_variable *declared,
                                     const struct uml_type *type, const struct operand *value)
{
    /* Without inner braces, one row takes several items of the list. */
    bool lacks_braces = false;
    for (unsigned i = 0; value != NULL && value->kind == OPERAND_ARRAY && i < value->members->len; i++)
        lacks_braces |= (declared->dimensions->len > 1 || type->class != NULL) &&
                        ((const struct operand *)value->members->pdata[i])->kind == OPERAND_SCALAR &&
                        characters_of(builder, value->members->pdata[i]) == NULL;
    return lacks_braces || declared->dimensions->len > 2
               ? operand_opaque(builder, declared->name)
               : new_array(builder, declared, type, value, 0, MOST_SCALARS);
}

const struct uml_type *declaration_deduce(struct builder *builder, const struct operand *value)
{
    static const char *const names[] = {"bool", "int", "double", "String"};
    const struct operand *shape = operand_shape(value);
    if (value->seen_as != NULL && value->seen_as != object_class(value))
        return uml_type_named(builder->translation->model, value->seen_as->name);
    if (shape->type != NULL)
        return shape->type;
    if (shape->kind == OPERAND_OPAQUE && shape->value != NULL)
        return uml_type_named(builder->translation->model, "char");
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
    if (shape->kind == OPERAND_OPAQUE && shape->value != NULL)
        return written->is_const && type->kind != UML_TYPE_OTHER && strcmp(type->name, "char") != 0;
    if (shape->kind != OPERAND_SCALAR && shape->kind != OPERAND_RECORD)
        return false;
    return operand_variables(builder, value)->len == 0 ||
           (written->is_const && type->kind != UML_TYPE_OTHER && !binds_directly(builder, type, value));
}

/* Its constructor and destructor are not followed, and in plain UML it may be no declaration at all. */
static void declare_unknown(struct builder *builder, const struct action_variable *declared)
{
    const char *type = declared->type.name;
    sketch_stray_word(builder, type);
    if (declared->type.pointers > 0 || declared->type.is_reference)
        return;
    if (g_str_has_prefix(bare_name(type), "lock_guard") || g_str_has_prefix(bare_name(type), "unique_lock") ||
        g_str_has_prefix(bare_name(type), "scoped_lock") ||
        g_str_has_prefix(bare_name(type), "shared_lock") ||
        is_among(bare_name(type), "UMLRTGuard QMutexLocker jthread"))
        build_pause(builder, type);
    if (standard_type(type) || builder->depth == 0 || is_among(type, "RTMessage UMLRTInMessage"))
        return;
    unfollowed_implicit(builder, type,
                        pool_format(builder->pool, "a constructor or destructor of '%s'", type));
    if (declared->initialiser != NULL || scope_traits(builder, type).is_type)
        return;
    sketch_stray_word(builder, declared->name);
    outside_call(builder, pool_format(builder->pool, "%s %s", type, declared->name), NULL,
                 uml_pool_list(builder->pool), PASSING_UNKNOWN);
}

/* `pointer` is new, and leads to nothing that is followed. */
static struct operand *declare_pointer(struct builder *builder, const struct action_variable *declared,
                                       struct operand *pointer, struct term *is_null)
{
    if (declared->dimensions->len == 0)
        null_set(builder, null_follow(builder, pointer), is_null);
    return pointer;
}

static struct operand *new_local(struct builder *builder, const struct action_variable *declared)
{
    if (declared->type.is_foreign && declared->initialiser == NULL)
        return operand_opaque(builder, declared->name);
    const struct uml_type *type = lookup_type(builder, &declared->type);
    struct operand *value =
        declared->initialiser != NULL ? lower_expression(builder, declared->initialiser) : NULL;
    bool is_auto = strcmp(declared->type.name, "auto") == 0 && value != NULL;
    if (type->kind == UML_TYPE_OTHER && !is_auto)
        declare_unknown(builder, declared);
    /* A `char *` is a string, unless it is made to point into something else. */
    bool is_pointer =
        is_pointer_to(&declared->type, type) ||
        (is_auto && !declared->type.is_reference && value->kind == OPERAND_ARRAY && !value->is_list) ||
        (declared->type.pointers > 0 && value != NULL && operand_value(builder, value)->sort != SORT_STRING &&
         (value->is_address || value->kind == OPERAND_ARRAY) && declared->dimensions->len == 0);
    if (declared->type.is_reference && !declared->type.is_const && value != NULL && value->is_transient)
        build_refusal(builder, "the reference '%s' is bound to something that is no plain variable",
                      declared->name);
    else if (declared->type.is_reference && value != NULL)
        value = operand_referred(builder, value);
    if (is_pointer && value != NULL && term_is(operand_value(builder, value), 0) && value->variable == NULL &&
        value->kind == OPERAND_SCALAR)
        return declare_pointer(builder, declared, operand_opaque(builder, declared->name),
                               null_test(builder, value));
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
        return is_pointer && !alias->is_pointer && !declared->type.is_reference
                   ? declare_pointer(builder, declared, alias, null_test(builder, value))
                   : alias;
    }
    if (is_among(declared->type.name, "RTMessage UMLRTInMessage") && value == NULL && !is_pointer)
        return reply_buffer(builder, declared);
    if (is_pointer)
        return declare_pointer(builder, declared, operand_opaque(builder, declared->name),
                               term_boolean(builder->pool, true));
    struct operand *storage = declared->dimensions->len > 0
                                  ? declare_array(builder, declared, type, value)
                                  : storage_new(builder, declared->name,
                                                is_auto ? declaration_deduce(builder, value) : type, 1, NULL);
    if (storage->variable != NULL && storage->variable->minimum == 0 &&
        storage->variable->maximum > UINT32_MAX)
        storage->variable->minimum = -LARGEST_VALUE; /* see arithmetic.c */
    if (value != NULL)
        outside_store(builder, storage, value);
    else if (declared->type.is_static || has_constructor(type))
        object_initialise(builder, storage, declared->type.is_static ? uml_pool_list(builder->pool) : NULL);
    else
        operand_forget(builder, storage,
                       pool_format(builder->pool, "%s, which is not initialised", declared->name));
    if (declared->type.is_fixed && value != NULL) {
        operand_fix(builder, storage, value);
        operand_seal(builder, storage);
    }
    return storage;
}

static bool is_constant(struct builder *builder, const struct action_expression *initialiser)
{
    if (initialiser->kind != ACTION_LIST) {
        struct aside first = lower_aside(builder, initialiser);
        return first.first == first.last && operand_value(builder, first.value)->kind == TERM_CONSTANT;
    }
    UML_EACH (const struct action_expression, item, initialiser->arguments)
        if (!is_constant(builder, item))
            return false;
    return true;
}

/* The variables of a static local outlast the step. Those of a function may be shared with any capsule. */
static void make_static(struct builder *builder, const struct operand *storage)
{
    const struct uml_type *owner = builder->frame->self->type;
    const GPtrArray *variables = operand_variables(builder, storage);
    UML_EACH (struct variable, variable, variables) {
        variable->is_local = false;
        variable->shared_in = owner != NULL ? owner->class : builder->behaviour->class;
        variable->is_volatile |= owner == NULL && builder->translation->actors->len > 1;
    }
}

/* A static local whose first value is a constant gets it before the capsule starts. Any other gets it when
 * its declaration is first passed, which `is_set` records. */
struct static_local {
    struct operand *storage, *is_set;
};

static struct static_local *new_static(struct builder *builder, const struct action_variable *declared)
{
    struct static_local *local = UML_NEW(builder->pool, struct static_local);
    struct action_variable early = *declared;
    bool is_late = declared->initialiser != NULL && !is_constant(builder, declared->initialiser);
    if (is_late && strcmp(declared->type.name, "auto") == 0)
        early.type.name =
            declaration_deduce(builder, lower_aside(builder, declared->initialiser).value)->name;
    early.initialiser = is_late ? NULL : declared->initialiser;
    struct node *at = builder->at;
    builder->at = builder->prologue;
    local->storage = new_local(builder, &early);
    make_static(builder, local->storage);
    if (is_late) {
        local->is_set = storage_new(builder, pool_format(builder->pool, "%s is set", declared->name),
                                    uml_type_named(builder->translation->model, "bool"), 1, NULL);
        build_set(builder, local->is_set->variable, false);
        make_static(builder, local->is_set);
    }
    builder->prologue = builder->at;
    builder->at = at;
    /* Each class has its own copy of an inherited operation, where C++ has one variable for them all. */
    char *place = pool_format(builder->pool, "static %s at %zu", declared->name, (size_t)declared->span.end);
    const struct operand *twin = g_hash_table_lookup(builder->globals, place);
    if (twin != NULL) {
        operand_escape(builder, twin);
        operand_escape(builder, local->storage);
    }
    g_hash_table_insert(builder->globals, place, local->storage);
    return local;
}

static struct operand *static_local(struct builder *builder, const struct action_variable *declared)
{
    struct static_local *local = g_hash_table_lookup(builder->statics, declared);
    if (local == NULL)
        g_hash_table_insert(builder->statics, (void *)declared, local = new_static(builder, declared));
    if (local->is_set == NULL)
        return local->storage;
    struct node *end = build_if(builder, term_not(builder->pool, local->is_set->value));
    const struct operand *value = lower_expression(builder, declared->initialiser);
    if (declared->type.is_reference) {
        outside_bind(builder, value);
        operand_escape(builder, local->storage);
    }
    outside_store(builder, local->storage, value);
    build_set(builder, local->is_set->variable, true);
    build_at(builder, end);
    return local->storage;
}

void lower_declaration(struct builder *builder, const struct action_variable *declared)
{
    bool is_static = declared->type.is_static && builder->frame->outer != NULL &&
                     !(declared->type.is_fixed && declared->initialiser != NULL &&
                       is_constant(builder, declared->initialiser));
    g_ptr_array_add(builder->frame->locals,
                    is_static ? static_local(builder, declared) : new_local(builder, declared));
}
