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
    return operand_new(builder, (struct operand){.name = class->name, .seen_as = class});
}

const struct uml_class *scope_class(const struct operand *self)
{
    return self->seen_as != NULL ? self->seen_as : object_class(self);
}

const struct uml_class *scope_named(struct builder *builder, const char *name)
{
    g_autofree char *qualifier = name_qualifier(name);
    return uml_type_named(builder->translation->model, qualifier)->class;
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

struct operand *scope_attribute(struct builder *builder, const struct uml_class *class, const char *name)
{
    const struct uml_variable *attribute = uml_class_attribute(class, name);
    if (attribute == NULL)
        return NULL;
    if (attribute->is_constant && attribute->initial != NULL)
        return constant_value(builder, class, attribute);
    struct operand *unknown =
        operand_opaque(builder, pool_format(builder->pool, "%s::%s", class->name, name));
    if (class->is_capsule) {
        struct variable *stand_in = builder_temporary(builder, name, SORT_INTEGER);
        g_ptr_array_add(builder->translation->foreign_statics, stand_in);
        unknown->array = operand_new(builder, (struct operand){.variable = stand_in});
    }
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
    *preface = (struct preface){builder_new_parser(builder->pool), pool_table(builder->pool)};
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

struct action_traits scope_traits(struct builder *builder, const char *name)
{
    struct action_traits traits = *action_traits_of(builder->parser, bare_name(name));
    traits.is_function =
        action_traits_of(scope_parser(builder, builder->frame->self), bare_name(name))->is_function;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, builder->prefaces);
    for (void *preface; g_hash_table_iter_next(&iterator, NULL, &preface);) {
        const struct action_traits *more =
            action_traits_of(((struct preface *)preface)->parser, bare_name(name));
        traits.is_reference_type |= more->is_reference_type;
        traits.references |= more->references;
    }
    return traits;
}

bool scope_is_reference(struct builder *builder, const struct uml_type *type)
{
    return type != NULL && type->kind == UML_TYPE_OTHER &&
           (uml_type_is_reference(type) || scope_traits(builder, type->name).is_reference_type);
}
