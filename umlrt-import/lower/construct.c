/* The first values of an object, in C++'s order: for each class from the base down, its attributes and then
 * its constructor's body. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"

struct construction {
    struct builder *builder;
    struct operand *self;
    unsigned next_attribute;
    bool clears; /* as `T x{}` does, where the class has no constructor */
};

/* A constructor's initialiser list, with its parameters in scope. */
struct initialisers {
    struct frame frame;
    GPtrArray *entries; /* of struct action_expression: the calls that are still to be used */
    bool is_followed;
};

static void zero(struct builder *builder, const struct operand *storage, bool is_default)
{
    if (object_class(storage) != NULL) {
        object_initialise(builder, storage, is_default ? NULL : uml_pool_list(builder->pool));
    } else if (storage->null_flag != NULL) {
        if (is_default)
            null_leave_unset(builder, storage);
        else
            null_set(builder, storage, term_boolean(builder->pool, true));
    } else if (storage->variable != NULL) {
        struct variable *variable = storage->variable;
        enum uml_type_kind kind = variable->type != NULL ? variable->type->kind : UML_TYPE_OTHER;
        struct node *node = build_assign(builder, variable, term_constant(builder->pool, variable->sort, 0));
        bool is_number = kind != UML_TYPE_OTHER && kind != UML_TYPE_STRING;
        node->is_default = variable->is_unset = is_default && (variable->is_attribute || is_number) &&
                                                kind != UML_TYPE_TIMER_ID && kind != UML_TYPE_CAPSULE_ID;
    } else if (storage->kind == OPERAND_RECORD || storage->kind == OPERAND_ARRAY) {
        UML_EACH (const struct operand, member, storage->members)
            zero(builder, member, is_default);
    }
}

static void give_default(struct builder *builder, struct operand *object, const struct uml_variable *declared,
                         const struct operand *storage, bool clears)
{
    struct node like = builder->like;
    if (object_is_capsule(builder, object)) {
        const char *owner = pool_format(builder->pool, "attribute '%s' of '%s'", declared->name,
                                        builder->behaviour->class->name);
        builder->like.span = declared->span;
        builder->like.origin =
            builder_origin(builder, owner, words_quote(builder->pool, declared->name), declared->span, NULL);
    }
    const struct operand *value =
        declared->initial != NULL ? lower_initial(builder, declared->initial, object) : NULL;
    if (value == NULL)
        zero(builder, storage, !clears);
    else if (storage->kind == OPERAND_ARRAY && value->kind == OPERAND_SCALAR &&
             !(characters_are(storage) && value->value->sort == SORT_STRING))
        UML_EACH (const struct operand, element, storage->members)
            operand_store(builder, element, value);
    else
        outside_store(builder, storage, value);
    builder->like = like;
}

/* What we do not follow may keep these. */
static void hand_over(struct builder *builder, const GPtrArray *arguments)
{
    UML_EACH (const struct operand, argument, arguments)
        outside_bind(builder, argument);
}

static void give_listed(struct builder *builder, const struct uml_variable *declared,
                        const struct operand *storage, GPtrArray *arguments)
{
    const struct operand *time = declared->type->kind == UML_TYPE_TIMESPEC
                                     ? library_call(builder, declared->type->name, arguments)
                                     : NULL;
    if (storage->kind == OPERAND_ARRAY) {
        operand_store(builder, storage,
                      operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .members = arguments}));
    } else if (arguments->len == 0 || object_class(storage) != NULL) {
        object_initialise(builder, storage, arguments);
    } else if (time != NULL || arguments->len == 1) {
        outside_store(builder, storage, time != NULL ? time : arguments->pdata[0]);
    } else {
        hand_over(builder, arguments);
        operand_forget(builder, storage, declared->name);
    }
}

/* `a(1), b{2}` reads as calls with commas between. False for anything else. */
static bool add_entries(GPtrArray *entries, const struct action_expression *list)
{
    if (list->kind == ACTION_BINARY && list->operator== ACTION_COMMA)
        return add_entries(entries, list->left) && add_entries(entries, list->right);
    if (list->kind != ACTION_CALL || list->left->kind != ACTION_NAME)
        return false;
    g_ptr_array_add(entries, (void *)list);
    return true;
}

static struct initialisers read_initialisers(const struct construction *construction,
                                             const struct uml_operation *constructor,
                                             const GPtrArray *arguments)
{
    struct builder *builder = construction->builder;
    struct initialisers list = {
        .frame = {.self = construction->self}, .entries = uml_pool_list(builder->pool), .is_followed = true};
    if (constructor == NULL)
        return list;
    list.frame.locals = object_pass(builder, construction->self, constructor, arguments);
    list.frame.code = constructor->initialisers;
    if (constructor->initialisers != NULL) {
        const struct action_expression *tree = action_parse_expression(
            scope_parser(builder, construction->self), constructor->initialisers, NULL);
        list.is_followed = tree != NULL && add_entries(list.entries, tree);
    }
    return list;
}

/* The arguments of the entry of that name, which is then used up; or NULL. */
static GPtrArray *take_entry(struct builder *builder, struct initialisers *list, const char *name)
{
    for (unsigned i = 0; i < list->entries->len; i++) {
        const struct action_expression *entry = list->entries->pdata[i];
        if (strcmp(bare_name(entry->left->name), name) == 0)
            return lower_arguments_within(builder, &list->frame, g_ptr_array_steal_index(list->entries, i));
    }
    return NULL;
}

/* What is left names a base class from outside the model, a second base class, or another constructor. */
static void finish_initialisers(struct builder *builder, struct initialisers *list)
{
    UML_EACH (const struct action_expression, entry, list->entries) {
        hand_over(builder, lower_arguments_within(builder, &list->frame, entry));
        list->is_followed &= uml_type_named(builder->translation->model, entry->left->name)->class == NULL;
    }
    if (!list->is_followed)
        operand_forget(builder, list->frame.self,
                       list->frame.code != NULL ? list->frame.code->owner : "a second base class");
}

/* A class lists the attributes that it inherits before its own. */
static void give_attributes(struct construction *construction, const struct uml_class *level,
                            struct initialisers *list)
{
    const struct uml_class *class = object_class(construction->self);
    for (; construction->next_attribute < class->attributes->len; construction->next_attribute++) {
        const struct uml_variable *declared = class->attributes->pdata[construction->next_attribute];
        const struct operand *storage = construction->self->members->pdata[construction->next_attribute];
        if (level != class && uml_class_attribute(level, declared->name) == NULL)
            return;
        if (declared->hides)
            build_refusal(construction->builder,
                          "'%s' of '%s' hides an inherited attribute without redefining it; rename one",
                          declared->name, class->name);
        GPtrArray *arguments = take_entry(construction->builder, list, declared->name);
        if (arguments != NULL)
            give_listed(construction->builder, declared, storage, arguments);
        else
            give_default(construction->builder, construction->self, declared, storage, construction->clears);
    }
}

static bool has_code(const struct uml_operation *constructor)
{
    return constructor != NULL && (constructor->body != NULL || constructor->initialisers != NULL);
}

/* Whether that many arguments can only mean this constructor, and we have its code. */
static bool is_certain(const struct uml_class *class, const struct uml_operation *constructor,
                       unsigned argument_count)
{
    if (!has_code(constructor))
        return false;
    for (unsigned i = argument_count; i < constructor->parameters->len; i++)
        if (((const struct uml_variable *)constructor->parameters->pdata[i])->initial == NULL)
            return false;
    return !class_overloads(class, constructor);
}

/* Whether the arguments may be one object of the class, which its implicit constructor would copy. */
static bool may_be_copied(const struct uml_class *class, const GPtrArray *arguments)
{
    const struct operand *only = arguments->len == 1 ? arguments->pdata[0] : NULL;
    return only != NULL && !only->is_address &&
           (operand_shape(only)->kind == OPERAND_OPAQUE || uml_class_is_a(object_class(only), class));
}

struct passing object_constructor_passing(struct builder *builder, const struct uml_class *class)
{
    struct passing passing = PASSING_VALUES;
    UML_EACH (const struct uml_operation, operation, class->operations)
        for (unsigned i = 0; operation->is_constructor && i < operation->parameters->len; i++) {
            const struct uml_variable *parameter = operation->parameters->pdata[i];
            if (parameter->is_output || outside_may_bind(builder, parameter->type))
                passing.references |= UINT64_C(1) << MIN(i, ACTION_LAST_PARAMETER);
        }
    return passing;
}

/* One of the class's constructors runs, and we do not follow it. */
static void skip_constructor(struct builder *builder, const struct uml_class *class,
                             const GPtrArray *arguments)
{
    uint64_t references = object_constructor_passing(builder, class).references;
    for (unsigned i = 0; i < arguments->len; i++)
        if ((references >> MIN(i, ACTION_LAST_PARAMETER) & 1) != 0)
            outside_bind(builder, arguments->pdata[i]);
        else
            operand_store(builder, operand_opaque(builder, "an initialiser"), arguments->pdata[i]);
    outside_may_throw(builder, class->name);
    unfollowed_call(builder, class->name);
}

static void construct(struct construction *construction, const struct uml_class *level,
                      const struct uml_operation *constructor, const GPtrArray *arguments);

static void construct_base(struct construction *construction, const struct uml_class *base,
                           struct initialisers *list)
{
    struct builder *builder = construction->builder;
    const struct uml_class *class = object_class(construction->self);
    const GPtrArray *arguments = take_entry(builder, list, base->name);
    arguments = arguments != NULL ? arguments : take_entry(builder, list, "SUPER");
    arguments = arguments != NULL ? arguments : uml_pool_list(builder->pool);
    const struct uml_operation *constructor = class_operation(class, base->name, arguments->len);
    /* The tool writes a capsule's constructor itself where the model has none. */
    bool is_known = arguments->len == 0 || (constructor == NULL && base->is_capsule) ||
                    is_certain(class, constructor, arguments->len);
    construct(construction, base, is_known && has_code(constructor) ? constructor : NULL, arguments);
    if (!is_known)
        skip_constructor(builder, base, arguments);
    list->is_followed &= is_known && (base->is_capsule || !may_be_copied(base, arguments));
}

/* Whether a base other than the first has a constructor to run. */
static bool has_second_constructor(const struct uml_class *class)
{
    UML_EACH (const struct uml_operation, operation, class->operations)
        if (operation->is_constructor && has_code(operation) && operation->owner != class &&
            !uml_class_is_a(class->base, operation->owner))
            return true;
    return false;
}

/* Builds the part of the object that `level`, its class or a base, declares. `constructor` may be NULL. */
static void construct(struct construction *construction, const struct uml_class *level,
                      const struct uml_operation *constructor, const GPtrArray *arguments)
{
    struct initialisers list = read_initialisers(construction, constructor, arguments);
    if (level->base != NULL)
        construct_base(construction, level->base, &list);
    construction->self->seen_as = construction->self->built_as = level;
    give_attributes(construction, level, &list);
    list.is_followed &= !has_second_constructor(level);
    finish_initialisers(construction->builder, &list);
    if (constructor != NULL && constructor->body != NULL)
        object_enter(construction->builder, construction->self, constructor, list.frame.locals);
}

static void fill_in_order(struct builder *builder, const struct operand *object, const GPtrArray *values)
{
    const GPtrArray *attributes = object_class(object)->attributes;
    bool lacks_braces = false;
    for (unsigned i = 0, next = 0; i < attributes->len && next < values->len; i++) {
        if (((const struct uml_variable *)attributes->pdata[i])->is_static)
            continue;
        const struct operand *member = object->members->pdata[i], *value = values->pdata[next++];
        /* Such a member takes the values that follow as well. */
        lacks_braces |= next < values->len && member->members != NULL &&
                        operand_shape(value)->kind == OPERAND_SCALAR &&
                        operand_value(builder, value)->sort != SORT_STRING;
        outside_store(builder, member, value);
    }
    if (lacks_braces)
        operand_forget(builder, object, "a list without inner braces");
}

/* A plain state machine has a name of its own, and the constructors of the class that owns it. */
static const char *constructor_name(const struct uml_class *class)
{
    UML_EACH (const struct uml_operation, operation, class->operations)
        if (operation->is_constructor && operation->owner == class)
            return operation->name;
    return class->name;
}

void object_initialise(struct builder *builder, const struct operand *object, const GPtrArray *arguments)
{
    const struct uml_class *class = object->kind == OPERAND_RECORD ? object_class(object) : NULL;
    if (class == NULL) {
        if (object->kind == OPERAND_SELECTION)
            operand_forget(builder, object, "a value left out of a list");
        else
            zero(builder, object, false);
        return;
    }
    bool is_listed = arguments != NULL;
    arguments = is_listed ? arguments : uml_pool_list(builder->pool);
    if (may_be_copied(class, arguments) && object_class(arguments->pdata[0]) != NULL) {
        operand_store(builder, object, arguments->pdata[0]);
        return;
    }
    const struct uml_operation *constructor = class_operation(class, constructor_name(class), arguments->len);
    bool is_run = object_is_capsule(builder, object) ? has_code(constructor)
                                                     : is_certain(class, constructor, arguments->len);
    construct(&(struct construction){builder, operand_new(builder, *object), 0,
                                     is_listed && constructor == NULL && class->base == NULL},
              class, is_run ? constructor : NULL, arguments);
    if (constructor == NULL)
        fill_in_order(builder, object, arguments);
    else if (!is_run)
        skip_constructor(builder, class, arguments);
    if ((constructor != NULL && !is_run && arguments->len > 0) || may_be_copied(class, arguments))
        operand_forget(builder, object, pool_format(builder->pool, "the constructor of %s", class->name));
}
