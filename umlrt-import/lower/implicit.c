/* Operations that C++ calls where the code names none: copying, conversions and destructors. */
#include <string.h>

#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"

static bool is_copy_constructor(struct builder *builder, const struct uml_operation *operation)
{
    const struct uml_variable *only =
        operation->parameters->len == 1 ? operation->parameters->pdata[0] : NULL;
    return operation->is_constructor && only != NULL &&
           class_behind(builder, only->type) == operation->owner && !only->is_pointer &&
           !uml_type_is_pointer(only->type);
}

/* The model has `operator int` as `operatorint`, which only the type tells from an ordinary name. */
static bool is_conversion(struct builder *builder, const struct uml_operation *operation)
{
    if (!g_str_has_prefix(operation->name, "operator") || operation->parameters->len > 0)
        return false;
    const char *type = operation->name + strlen("operator");
    return g_ascii_isalpha(*type) &&
           (strpbrk(type, " *&:<") != NULL ||
            uml_type_named(builder->translation->model, type)->kind != UML_TYPE_OTHER ||
            (operation->result != NULL && strcmp(operation->result->name, type) == 0));
}

static void find_change(const struct action_expression *expression, void *may_change)
{
    *(bool *)may_change |= expression->kind == ACTION_ASSIGN || expression->kind == ACTION_CALL ||
                           (expression->kind == ACTION_UNARY && expression->operator>= ACTION_ADDRESS);
}

/* Whether it may change its object, or give access to it. */
static bool may_change(struct builder *builder, const struct uml_operation *conversion)
{
    const struct action_statement *body = action_parse_body(
        scope_parser(builder, scope_self(builder, conversion->owner)), conversion->body, NULL);
    bool may = body == NULL ||
               (strpbrk(conversion->name, "*&") != NULL && strstr(conversion->name, "const ") == NULL);
    if (!may)
        action_visit(body, find_change, &may);
    return may;
}

bool class_runs_implicit_code(struct builder *builder, const struct uml_class *class)
{
    UML_EACH (const struct uml_operation, operation, class->operations) {
        bool is_implicit = is_copy_constructor(builder, operation) ||
                           is_among(operation->name, "operator= operator-> operator&& operator|| operator,");
        if (is_implicit ? operation->body != NULL || operation->initialisers != NULL
                        : operation->body != NULL && is_conversion(builder, operation) &&
                              may_change(builder, operation))
            return true;
    }
    return false;
}

void object_note_implicit(struct builder *builder, const struct uml_class *class)
{
    bool is_followed = !class_runs_implicit_code(builder, class);
    UML_EACH (const struct uml_operation, operation, class->operations) {
        bool is_implicit = operation->is_destructor ? builder->depth > 0
                           : !is_followed
                               ? operation->is_constructor || g_str_has_prefix(operation->name, "operator")
                               : is_conversion(builder, operation);
        if (is_implicit && operation->body != NULL && !class->is_capsule)
            unfollowed_implicit(builder, operation->name,
                                pool_format(builder->pool, "'%s' of '%s'", operation->name, class->name));
    }
}
