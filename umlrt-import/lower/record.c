/* A plain `struct` that a preface or an action defines, as a class of the model. */
#include "umlrt-import/lower/code.h"

static struct uml_variable *member_of(struct builder *builder, const struct action_variable *declared)
{
    struct uml_variable *member = UML_NEW(builder->pool, struct uml_variable);
    *member = (struct uml_variable){.name = declared->name,
                                    .span = declared->span,
                                    .type = lookup_type(builder, &declared->type),
                                    .count = 1};
    member->is_pointer = is_pointer_to(&declared->type, member->type);
    if (declared->initialiser != NULL)
        member->initial = code_of_expression(builder, declared->initialiser);
    UML_EACH (const struct action_expression, size, declared->dimensions) {
        const struct term *count =
            size != NULL ? operand_value(builder, lower_aside(builder, size).value) : NULL;
        member->count =
            count != NULL && count->kind == TERM_CONSTANT && count->value > 1 && count->value <= INT32_MAX
                ? count->value
                : 0;
    }
    return member;
}

const struct uml_type *record_type(struct builder *builder, const struct action_record *record)
{
    struct uml_type *type = g_hash_table_lookup(builder->records, record);
    if (type != NULL)
        return type;
    GPtrArray *none = uml_pool_list(builder->pool);
    struct uml_class *class = UML_NEW(builder->pool, struct uml_class);
    *class = (struct uml_class){.name = record->name,
                                .qualified_name = record->name,
                                .attributes = uml_pool_list(builder->pool),
                                .ancestors = none,
                                .operations = none,
                                .ports = none,
                                .parts = none,
                                .declarations = none};
    UML_EACH (const struct action_variable, declared, record->members)
        g_ptr_array_add(class->attributes, member_of(builder, declared));
    type = UML_NEW(builder->pool, struct uml_type);
    *type = (struct uml_type){.kind = UML_TYPE_CLASS, .name = record->name, .literals = none, .class = class};
    g_hash_table_insert(builder->records, (void *)record, type);
    return type;
}
