/* What belongs to a class and not to an object: its static members, and what its prefaces declare. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"

struct preface {
    struct action_parser *parser;
    GHashTable *names; /* a set */
};

struct operand *scope_self(struct builder *builder, const struct uml_class *class)
{
    return operand_new(
        builder, (struct operand){.name = class != NULL ? class->name : "a function", .seen_as = class});
}

const struct uml_class *scope_class(const struct operand *self)
{
    return self->seen_as != NULL ? self->seen_as : object_class(self);
}

const struct uml_class *scope_named(struct builder *builder, const char *name)
{
    g_autofree char *qualifier = name_qualifier(name);
    struct uml_model *model = builder->translation->model;
    const struct uml_class *class = uml_type_named(model, qualifier)->class;
    if (class != NULL || model->runtime == UML_RUNTIME_PLAIN)
        return class;
    /* The class that is generated for a capsule `Top` is `Capsule_Top`, or in RTist `Top_Actor`. */
    if (g_str_has_suffix(qualifier, "_Actor"))
        qualifier[strlen(qualifier) - strlen("_Actor")] = '\0';
    class =
        uml_type_named(model, qualifier + (g_str_has_prefix(qualifier, "Capsule_") ? strlen("Capsule_") : 0))
            ->class;
    return class != NULL && class->is_capsule ? class : NULL;
}

static struct operand *constant_value(struct builder *builder, const struct uml_class *class,
                                      const struct uml_variable *attribute)
{
    struct operand *value = lower_initial(builder, attribute->initial, scope_self(builder, class));
    struct operand *storage = storage_for(builder, attribute, attribute->name);
    if (value == NULL || storage->kind == OPERAND_OPAQUE)
        return value != NULL ? value : storage;
    operand_store(builder, storage, value);
    operand_fix(builder, storage, value);
    return storage;
}

struct operand *scope_stand_in(struct builder *builder, const char *name)
{
    const struct uml_model *model = builder->translation->model;
    UML_EACH (const struct uml_class, class, model->classes) {
        const struct uml_variable *attribute =
            class->is_capsule || class->machine != NULL ? uml_class_attribute(class, name) : NULL;
        if (attribute == NULL || attribute->is_constant ||
            (!attribute->is_static && model->runtime != UML_RUNTIME_PLAIN))
            continue;
        struct variable *stand_in = builder_temporary(builder, attribute->name, SORT_INTEGER);
        g_ptr_array_add(builder->translation->foreign_statics, stand_in);
        return operand_new(builder, (struct operand){.name = attribute->name, .variable = stand_in});
    }
    return NULL;
}

struct operand *scope_attribute(struct builder *builder, const struct uml_class *class, const char *name)
{
    const struct uml_variable *attribute = uml_class_attribute(class, name);
    if (attribute == NULL)
        return NULL;
    if (attribute->is_constant && attribute->initial != NULL)
        return constant_value(builder, class, attribute);
    struct operand *unknown =
        operand_opaque(builder, pool_format(builder->pool, "%s::%s", class->name, name));
    unknown->array = scope_stand_in(builder, name);
    return unknown;
}

/* NULL if the code of `self` sees the same declarations as the capsule's. */
static const struct preface *preface_of(struct builder *builder, const struct operand *self)
{
    const struct uml_class *class = scope_class(self);
    if (class == NULL || class->declarations->len == 0 || object_is_capsule(builder, self))
        return NULL;
    struct preface *preface = g_hash_table_lookup(builder->prefaces, class);
    if (preface != NULL)
        return preface;
    preface = UML_NEW(builder->pool, struct preface);
    *preface = (struct preface){builder_new_parser(builder->translation), pool_table(builder->pool)};
    g_hash_table_insert(builder->prefaces, (void *)class, preface);
    UML_EACH (const struct action_code, code, builder->translation->model->declarations)
        action_parse_declarations(preface->parser, code);
    UML_EACH (const struct action_code, code, class->declarations) {
        const struct action_statement *block = action_parse_declarations(preface->parser, code);
        UML_EACH (const struct action_statement, statement, block->statements)
            UML_EACH (const struct action_variable, declared, statement->variables)
                g_hash_table_add(preface->names, (char *)declared->name);
    }
    return preface;
}

struct action_parser *scope_parser(struct builder *builder, const struct operand *self)
{
    const struct preface *preface = preface_of(builder, self);
    return preface != NULL ? preface->parser : builder->parser;
}

bool scope_declares(struct builder *builder, const struct operand *self, const char *name)
{
    const struct preface *preface = preface_of(builder, self);
    return preface != NULL && g_hash_table_contains(preface->names, name);
}

/* Of struct action_traits: what each parser has seen of the name. */
static GPtrArray *all_traits(struct builder *builder, const char *name)
{
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_add(all, (void *)action_traits_of(builder->parser, bare_name(name)));
    UML_EACH (const struct uml_class, class, builder->translation->model->classes) {
        const struct preface *preface = g_hash_table_lookup(builder->prefaces, class);
        if (preface != NULL)
            g_ptr_array_add(all, (void *)action_traits_of(preface->parser, bare_name(name)));
    }
    return all;
}

struct action_traits scope_traits(struct builder *builder, const char *name)
{
    struct action_traits traits =
        *action_traits_of(scope_parser(builder, builder->frame->self), bare_name(name));
    g_autoptr(GPtrArray) all = all_traits(builder, name);
    UML_EACH (const struct action_traits, more, all) {
        traits.references |= more->references;
        traits.pointers |= more->pointers;
        traits.alias = more->alias != NULL && more->alias->is_reference ? more->alias : traits.alias;
    }
    return traits;
}

GPtrArray *scope_mentions(struct builder *builder, const char *name)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GPtrArray) all = all_traits(builder, name);
    UML_EACH (const struct action_traits, traits, all)
        if (traits->mentions != NULL)
            g_ptr_array_extend(names, traits->mentions, NULL, NULL);
    return names;
}

const struct uml_type *scope_type(struct builder *builder, const struct uml_type *type)
{
    const struct action_type *alias = type->kind == UML_TYPE_OTHER && bare_name(type->name) == type->name
                                          ? scope_traits(builder, type->name).alias
                                          : NULL;
    const struct uml_type *meant = alias != NULL && !alias->is_reference ? lookup_type(builder, alias) : NULL;
    return meant != NULL && !is_pointer_to(alias, meant) ? meant : type;
}

bool scope_is_reference(struct builder *builder, const struct uml_type *type)
{
    if (type == NULL || type->kind != UML_TYPE_OTHER)
        return false;
    const struct action_type *alias = scope_traits(builder, type->name).alias;
    return uml_type_is_reference(type) || (alias != NULL && alias->is_reference);
}
