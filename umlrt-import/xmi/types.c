/* Types, and the attributes and parameters that have them. */
#include "umlrt-import/model/constant.h"
#include "umlrt-import/xmi/reader.h"

static void expect_size(struct xmi_reader *reader, const struct uml_class *class,
                        const struct action_code *code, unsigned *count)
{
    struct uml_size *size = UML_NEW(reader->pool, struct uml_size);
    *size = (struct uml_size){class, code, count};
    g_ptr_array_add(reader->model->sizes, size);
}

struct action_code *xmi_upper_bound(struct xmi_reader *reader, const struct uml_class *class,
                                    const GPtrArray *layers, unsigned *count)
{
    struct action_code *code =
        xmi_feature_text(reader, xmi_layer_with(layers, "upperValue"), "upperValue", "a multiplicity");
    if (code == NULL)
        code = xmi_feature_text(reader, xmi_layer_with(layers, "upper"), "upper", "a multiplicity");
    *count = 1;
    if (code != NULL)
        expect_size(reader, class, code, count);
    return code;
}

static const struct action_code *literal_value(struct xmi_reader *reader, const struct xmi_element *literal)
{
    const GPtrArray *applications = xmi_applications(reader, literal);
    UML_EACH (struct xmi_element, application, applications)
        if (xmi_applies(application, "CppInit"))
            return xmi_has(application, "value")
                       ? xmi_property_code(reader, application, "value", "value", xmi_name(reader, literal))
                       : xmi_code(reader, "0", application->span, "the value of a literal");
    return xmi_feature_text(reader, literal, "specification", "the value of a literal");
}

/* If a literal's value cannot be worked out, nothing is known of the type. */
static void read_literals(struct xmi_reader *reader, const struct xmi_element *element, struct uml_type *type)
{
    struct uml_scope *scope = uml_scope_new(reader->model, NULL);
    const GPtrArray *literals = xmi_targets(reader, element, "ownedLiteral");
    int64_t next = 0;
    type->kind = UML_TYPE_ENUMERATION;
    g_ptr_array_add(reader->model->enumerations, type);
    UML_EACH (struct xmi_element, written, literals) {
        const struct action_code *given = literal_value(reader, written);
        if ((given != NULL && !uml_scope_constant(scope, given, &next)) || next == INT64_MAX) {
            type->kind = UML_TYPE_OTHER;
            g_ptr_array_remove(reader->model->enumerations, type);
            xmi_dismiss(element);
            break;
        }
        struct uml_literal *literal = UML_NEW(reader->pool, struct uml_literal);
        *literal = (struct uml_literal){xmi_name(reader, written), next++};
        type->minimum = type->literals->len == 0 ? literal->value : MIN(type->minimum, literal->value);
        type->maximum = type->literals->len == 0 ? literal->value : MAX(type->maximum, literal->value);
        g_ptr_array_add(type->literals, literal);
    }
    uml_scope_free(scope);
}

bool xmi_is_type(const struct xmi_element *element)
{
    return xmi_is(element, "Class") || xmi_is(element, "Component") || xmi_is(element, "Enumeration") ||
           (xmi_is(element, "DataType") && xmi_has(element, "ownedAttribute"));
}

/* The C++ type that it is a typedef of, or NULL. */
static const char *alias_of(struct xmi_reader *reader, const struct xmi_element *element)
{
    const struct xmi_element *alias = xmi_tagged(reader, element, "implementationType");
    if (alias != NULL)
        return xmi_value(alias, "implementationType");
    alias = xmi_tagged(reader, element, "definition");
    return alias != NULL && xmi_has_tag(alias, "Typedef") ? xmi_value(alias, "definition") : NULL;
}

const struct uml_type *xmi_type(struct xmi_reader *reader, struct xmi_element *element)
{
    const char *name = xmi_name(reader, element);
    const char *alias = alias_of(reader, element);
    if (alias != NULL)
        return uml_type_named(reader->model, alias);
    if (element == NULL || element->absence != NULL || !xmi_is_type(element) ||
        xmi_has(element, "templateParameter")) {
        const struct uml_type *named = uml_type_named(reader->model, name);
        if (named->kind != UML_TYPE_OTHER)
            xmi_take(element);
        return named;
    }
    struct uml_type *type = g_hash_table_lookup(reader->types, element);
    if (type != NULL)
        return type;
    type = UML_NEW(reader->pool, struct uml_type);
    *type = (struct uml_type){.kind = UML_TYPE_CLASS, .name = name, .literals = uml_pool_list(reader->pool)};
    g_hash_table_insert(reader->types, element, type);
    if (*name != '\0' && uml_type_named(reader->model, name)->kind == UML_TYPE_OTHER)
        g_hash_table_insert(reader->model->types, (char *)name, type);
    xmi_take(element);
    if (xmi_is(element, "Enumeration")) {
        read_literals(reader, element, type);
        return type;
    }
    struct uml_class *class = xmi_declare_class(reader, name, element, NULL)->class;
    /* The members of a union overlap, which those of a record cannot. */
    if (class->is_union || xmi_is_opaque(reader, element))
        type->kind = UML_TYPE_OTHER;
    else
        type->class = class;
    return type;
}

/* A C++ type that a code generator's stereotype puts in place of the UML one: "const std::string&". */
static void read_native_type(struct xmi_reader *reader, const char *written, struct uml_variable *variable)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(written, " \t\r\n*&", 0);
    bool is_const = g_strv_contains((const char *const *)words, "const");
    for (char **word = words; *word != NULL; word++)
        if (**word != '\0' && strcmp(*word, "const") != 0 && strcmp(*word, "volatile") != 0)
            g_string_append_printf(name, "%s%s", name->len > 0 ? " " : "", *word);
    variable->type = uml_type_named(reader->model, name->str);
    variable->is_pointer |= strchr(written, '*') != NULL && strchr(written, '<') == NULL;
    variable->is_constant |= is_const && !variable->is_pointer;
    variable->is_output |= strchr(written, '&') != NULL && !is_const;
    variable->is_reference |= strchr(written, '&') != NULL && is_const;
}

void xmi_forget_values(struct xmi_reader *reader, struct uml_variable *variable, const char *why)
{
    variable->type = uml_type_named(reader->model, xmi_format(reader, "%s (%s)", variable->type->name, why));
}

static void apply_stereotypes(struct xmi_reader *reader, const struct xmi_element *element,
                              struct uml_variable *variable)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications) {
        variable->is_pointer |= xmi_flag(application, "pointsToType", false) ||
                                xmi_flag(application, "pointsToConstType", false) ||
                                xmi_flag(application, "pointsToConst", false) ||
                                xmi_flag(application, "pointsToVolatileType", false) ||
                                xmi_flag(application, "pointsToVolatile", false) ||
                                xmi_applies(application, "Ptr");
        variable->is_output |= xmi_applies(application, "Ref");
        const char *kind = xmi_has(application, "kind") ? "kind" : "attributeKind";
        variable->is_constant |=
            xmi_value_is(application, kind, "Define") || xmi_value_is(application, kind, "constant");
        if (!g_str_has_suffix(application->tag, "Properties"))
            continue;
        bool is_global = xmi_value_is(application, kind, "Global");
        variable->is_static |= is_global;
        const char *native = xmi_value(application, "nativeType"), *size = xmi_value(application, "size");
        native = !xmi_is_blank(native) ? native : xmi_value(application, "type");
        if (!xmi_is_blank(native))
            read_native_type(reader, native, variable);
        /* The size is a number of bits. Any code of the program may change a global variable. */
        if (!xmi_is_blank(size) || (is_global && !variable->is_constant))
            xmi_forget_values(reader, variable, is_global ? "global" : "bit field");
    }
}

static struct action_code *initial_value(struct xmi_reader *reader, const GPtrArray *layers,
                                         const struct uml_variable *variable)
{
    const char *owner = xmi_format(reader, "the default value of '%s'", variable->name);
    const struct xmi_element *layer = xmi_layer_with(layers, "defaultValue");
    struct action_code *code =
        layer != NULL ? xmi_feature_text(reader, layer, "defaultValue", owner)
                      : xmi_feature_text(reader, xmi_layer_with(layers, "default"), "default", owner);
    if (code != NULL && variable->type->kind == UML_TYPE_STRING && code->text[0] != '"' &&
        xmi_is(xmi_child(layer, "defaultValue"), "LiteralString")) {
        g_autoptr(GString) escaped = g_string_new(code->text);
        g_string_replace(escaped, "\\", "\\\\", 0);
        g_string_replace(escaped, "\"", "\\\"", 0);
        g_string_replace(escaped, "\n", "\\n", 0);
        g_string_replace(escaped, "\r", "\\r", 0);
        code->text = xmi_format(reader, "\"%s\"", escaped->str);
    }
    return code;
}

/* Visual Paradigm calls it the kind. */
static bool has_direction(const struct xmi_element *parameter, const char *direction)
{
    return xmi_value_is(parameter, "direction", direction) || xmi_value_is(parameter, "kind", direction);
}

struct uml_variable *xmi_variable(struct xmi_reader *reader, const struct uml_class *class,
                                  const GPtrArray *layers)
{
    const struct xmi_element *element = xmi_last(layers);
    struct xmi_element *type = xmi_target(reader, xmi_layer_with(layers, "type"), "type");
    struct uml_variable *variable = UML_NEW(reader->pool, struct uml_variable);
    *variable = (struct uml_variable){
        .name = xmi_layered_name(reader, layers),
        .span = element->span,
        .type = xmi_type(reader, type),
        .is_static = xmi_flag(xmi_layer_with(layers, "isStatic"), "isStatic", false),
        .is_constant = xmi_flag(xmi_layer_with(layers, "isReadOnly"), "isReadOnly", false),
        .is_output = has_direction(element, "out") || has_direction(element, "inout"),
    };
    if (type != NULL && type->absence != NULL && !type->is_in_library && xmi_is_real_time(reader))
        xmi_warning(reader, element, "the type of '%s' is %s; nothing is known of its values", variable->name,
                    type->absence);
    if (g_str_has_prefix(variable->type->name, "const ") && g_str_has_suffix(variable->type->name, "&"))
        read_native_type(reader, variable->type->name, variable);
    xmi_upper_bound(reader, class, layers, &variable->count);
    UML_EACH (struct xmi_element, layer, layers)
        apply_stereotypes(reader, layer, variable);
    if (variable->is_pointer && strcmp(variable->type->name, "RTTimerNode") == 0) {
        variable->type = uml_type_named(reader->model, "RTTimerNode*");
        variable->is_pointer = false;
    }
    variable->initial = initial_value(reader, layers, variable);
    return variable;
}

/* What is returned by address is not followed; the type's name says why. */
static const struct uml_type *result_type(struct xmi_reader *reader, const struct uml_variable *returned)
{
    if (!returned->is_pointer && !returned->is_output)
        return returned->type;
    return uml_type_named(reader->model,
                          xmi_format(reader, "%s%s", returned->type->name, returned->is_pointer ? "*" : "&"));
}

/* The inherited ones come first. */
static GPtrArray *signal_attributes(struct xmi_reader *reader, struct xmi_element *signal)
{
    GPtrArray *attributes = uml_pool_list(reader->scratch);
    const GPtrArray *lineage = xmi_quiet_lineage(reader, signal);
    UML_EACH (struct xmi_element, layer, lineage)
        g_ptr_array_extend(attributes, xmi_targets(reader, layer, "ownedAttribute"), NULL, NULL);
    return attributes;
}

GPtrArray *xmi_parameters(struct xmi_reader *reader, struct xmi_element *element,
                          struct uml_operation *operation)
{
    GPtrArray *parameters = uml_pool_list(reader->pool);
    const GPtrArray *written = xmi_is(element, "Signal") ? signal_attributes(reader, element)
                                                         : xmi_targets(reader, element, "ownedParameter");
    UML_EACH (struct xmi_element, parameter, written) {
        if (!xmi_is_present(reader, parameter, "a parameter of '%s'", xmi_name(reader, element)) ||
            !xmi_may_copy(reader, parameter->span, 1))
            continue;
        struct uml_variable *variable = xmi_variable(reader, NULL, &(GPtrArray){(void **)&parameter, 1});
        bool is_result = has_direction(parameter, "return");
        if (strcmp(variable->type->name, "void") == 0 && !variable->is_pointer)
            continue;
        if (!is_result) {
            g_ptr_array_add(parameters, variable);
        } else if (operation != NULL) {
            operation->result = result_type(reader, variable);
            operation->returns_reference = variable->is_reference && !variable->is_pointer;
        }
    }
    return parameters;
}
