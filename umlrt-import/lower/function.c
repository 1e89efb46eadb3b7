/* The functions of prefaces and headers, written out in place as operations are. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"

static struct uml_variable *parameter_of(struct builder *builder, const struct action_variable *declared)
{
    const struct action_type *written = &declared->type;
    struct uml_variable *parameter = UML_NEW(builder->pool, struct uml_variable);
    *parameter = (struct uml_variable){.name = declared->name,
                                       .type = lookup_type(builder, written),
                                       .count = 1,
                                       .is_output = written->is_reference && !written->is_const,
                                       .is_reference = written->is_reference && written->is_const};
    parameter->is_pointer = is_pointer_to(written, parameter->type);
    if (declared->initialiser != NULL)
        parameter->initial = code_of_expression(builder, declared->initialiser);
    return parameter;
}

static const struct uml_operation *operation_of(struct builder *builder,
                                                const struct action_function *function)
{
    struct uml_operation *operation = g_hash_table_lookup(builder->statics, function);
    if (operation != NULL)
        return operation;
    const struct uml_type *result = lookup_type(builder, &function->result);
    struct action_code *code = UML_NEW(builder->pool, struct action_code);
    *code = (struct action_code){.text = "",
                                 .language = "C++",
                                 .span = function->body->span,
                                 .owner = pool_format(builder->pool, "function '%s'", function->name)};
    g_hash_table_insert(builder->trees, code, function->body);
    operation = UML_NEW(builder->pool, struct uml_operation);
    *operation = (struct uml_operation){
        .name = function->name, .parameters = uml_pool_list(builder->pool), .body = code};
    if (function->result.is_reference || is_pointer_to(&function->result, result))
        operation->result =
            uml_type_named(builder->translation->model, function->result.is_reference ? "auto&" : "void*");
    else if (strcmp(result->name, "void") != 0)
        operation->result = result;
    UML_EACH (const struct action_variable, declared, function->parameters)
        g_ptr_array_add(operation->parameters, parameter_of(builder, declared));
    g_hash_table_insert(builder->statics, (void *)function, operation);
    return operation;
}

static bool has_refusal(const struct builder *builder, const struct aside *aside)
{
    for (unsigned i = aside->first_node; i < aside->end_node; i++)
        if (((const struct node *)builder->built->pdata[i])->kind == NODE_REFUSE)
            return true;
    return false;
}

struct operand *function_call(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    /* Only the variables of the capsule's own prefaces are followed, so only its functions can be. */
    const struct action_traits *traits = action_traits_of(builder->parser, bare_name(name));
    const struct action_function *function = traits->function;
    g_autofree char *qualifier = name_qualifier(name);
    if (function == NULL || function->body == NULL || traits->is_method ||
        arguments->len > function->parameters->len ||
        scope_parser(builder, builder->frame->self) != builder->parser ||
        strcmp(qualifier, traits->scope != NULL ? traits->scope : "") != 0)
        return NULL;
    const struct uml_operation *operation = operation_of(builder, function);
    if (object_is_running(builder, operation))
        return NULL;
    struct operand *self = traits->is_member ? builder->self : scope_self(builder, NULL);
    struct aside call = aside_begin(builder);
    call.value = object_enter(builder, self, operation, object_pass(builder, self, operation, arguments));
    aside_end(builder, &call);
    if (has_refusal(builder, &call))
        return NULL;
    aside_join(builder, &call);
    return call.value;
}
