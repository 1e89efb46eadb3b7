/* Which operation a call means, where classes inherit from one another. A class has its own copy of all that
 * it inherits, so an object is never cut down to a base: its operand only says as what it is seen. */
#include <string.h>

#include "umlrt-import/lower/object.h"

const struct uml_class *class_behind(struct builder *builder, const struct uml_type *type)
{
    g_autofree char *name = g_strndup(type->name, strcspn(type->name, "*&"));
    const char *unqualified = g_str_has_prefix(g_strstrip(name), "const ") ? name + strlen("const ") : name;
    return type->class != NULL ? type->class : uml_type_named(builder->translation->model, unqualified)->class
        ;
}

struct operand *object_seen_as(struct builder *builder, const struct operand *object,
                               const struct uml_class *class)
{
    struct operand *view = operand_new(builder, *object);
    if (uml_class_is_a(object_class(object), class))
        view->seen_as = class;
    return view;
}

const struct uml_operation *operation_within(const struct uml_operation *operation,
                                             const struct uml_class *class)
{
    for (const struct uml_operation *own = operation; class != NULL && own != NULL; own = own->overridden)
        if (uml_class_is_a(class, own->owner))
            return own;
    return operation;
}

static bool is_virtual(const struct uml_operation *operation)
{
    return operation != NULL && (operation->is_virtual || is_virtual(operation->overridden));
}

const struct uml_operation *operation_dispatch(struct builder *builder, const struct operand *object,
                                               const struct uml_operation *operation,
                                               const struct uml_operation **unless_virtual)
{
    enum uml_runtime runtime = builder->translation->model->runtime;
    operation = operation_within(operation, object->built_as);
    const struct uml_operation *named = operation_within(operation, object->seen_as);
    /* RTist compiles an inherited transition as part of the base capsule. */
    if (runtime == UML_RUNTIME_RTIST && object->seen_as == NULL && object_is_capsule(builder, object) &&
        operation->overridden != NULL && operation->overridden->owner->machine != NULL)
        named = operation->overridden;
    *unless_virtual = is_virtual(named) || runtime == UML_RUNTIME_PLAIN ? operation : named;
    return operation;
}
