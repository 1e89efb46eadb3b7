/* The variables that a declaration needs: one for each scalar within it. */
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/service.h"

struct allocation {
    struct builder *builder;
    struct channel *channel;
    unsigned depth, scalars;
};

static struct operand *allocate(struct allocation *allocation, const char *name, const struct uml_type *type,
                                unsigned count);

static struct operand *allocate_scalar(struct allocation *allocation, const char *name, enum sort sort,
                                       const struct uml_type *type)
{
    struct builder *builder = allocation->builder;
    struct variable *variable = allocation->channel != NULL
                                    ? channel_add_field(allocation->channel, name, sort, type)
                                    : behaviour_variable(builder->behaviour, name, sort, type);
    variable->is_local = true;
    variable->span = builder->like.span;
    allocation->scalars++;
    return operand_new(builder, (struct operand){.kind = OPERAND_SCALAR,
                                                 .name = name,
                                                 .type = type,
                                                 .value = builder_read(builder, variable),
                                                 .variable = variable});
}

static struct operand *allocate_declared(struct allocation *allocation, const struct uml_variable *declared,
                                         const char *name)
{
    if (!declared->is_pointer)
        return allocate(allocation, name, declared->type, declared->count);
    struct operand *pointer = operand_opaque(allocation->builder, name);
    return allocation->channel == NULL && declared->count == 1 && !declared->is_static
               ? null_follow(allocation->builder, pointer)
               : pointer;
}

static struct operand *allocate_record(struct allocation *allocation, const char *name,
                                       const struct uml_type *type)
{
    struct builder *builder = allocation->builder;
    struct operand *record =
        operand_new(builder, (struct operand){.kind = OPERAND_RECORD, .name = name, .type = type});

    allocation->depth++;
    for (unsigned i = 0; i < (type->class != NULL ? type->class->attributes->len : 2); i++) {
        const struct uml_variable *declared = type->class != NULL ? type->class->attributes->pdata[i] : NULL;
        const char *own = declared != NULL ? declared->name : i == 0 ? "tv_sec" : "tv_nsec";
        const char *full = pool_format(builder->pool, "%s.%s", name, own);
        /* A static member belongs to no one record. */
        struct operand *member = declared == NULL ? allocate_scalar(allocation, full, SORT_INTEGER, NULL)
                                 : declared->is_static && !declared->is_constant
                                     ? operand_opaque(builder, full)
                                     : allocate_declared(allocation, declared, full);
        member->name = own;
        g_ptr_array_add(record->members, member);
    }
    allocation->depth--;
    return record;
}

static struct operand *allocate(struct allocation *allocation, const char *name, const struct uml_type *type,
                                unsigned count)
{
    struct builder *builder = allocation->builder;
    if (count == 0 || count > MOST_SCALARS || allocation->scalars + count > MOST_SCALARS ||
        allocation->depth > DEEPEST_RECORD)
        return operand_new(builder, (struct operand){.name = name, .length = count > 1 ? count : 0});
    if (count > 1) {
        struct operand *array = operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .name = name});
        for (unsigned i = 0; i < count; i++)
            g_ptr_array_add(array->members,
                            allocate(allocation, pool_format(builder->pool, "%s[%u]", name, i), type, 1));
        return array;
    }
    switch (type->kind) {
    case UML_TYPE_BOOLEAN:
        return allocate_scalar(allocation, name, SORT_BOOLEAN, type);
    case UML_TYPE_CAPSULE_ID:
        return allocate_scalar(allocation, name, frame_id_sort(builder), type);
    case UML_TYPE_INTEGER:
    case UML_TYPE_ENUMERATION:
    case UML_TYPE_TIMER_ID:
        return allocate_scalar(allocation, name, SORT_INTEGER, type);
    case UML_TYPE_REAL:
        return allocate_scalar(allocation, name, SORT_REAL, type);
    case UML_TYPE_STRING:
        return allocate_scalar(allocation, name, SORT_STRING, type);
    case UML_TYPE_TIMESPEC:
    case UML_TYPE_CLASS:
        allocation->scalars++;
        if (allocation->channel == NULL && type->class != NULL)
            object_note_implicit(builder, type->class);
        if (type->class == NULL || (!type->class->is_capsule && type->class->machine == NULL &&
                                    !class_runs_implicit_code(builder, type->class)))
            return allocate_record(allocation, name, type);
        break;
    default:
        return operand_new(builder, (struct operand){.name = name, .type = type});
    }
    return operand_opaque(builder, name);
}

struct operand *storage_new(struct builder *builder, const char *name, const struct uml_type *type,
                            unsigned count, struct channel *channel)
{
    return allocate(&(struct allocation){.builder = builder, .channel = channel}, name, type, count);
}

struct operand *storage_for(struct builder *builder, const struct uml_variable *declared, const char *name)
{
    struct uml_variable resolved = *declared;
    resolved.type = scope_type(builder, declared->type);
    return allocate_declared(&(struct allocation){.builder = builder}, &resolved, name);
}
