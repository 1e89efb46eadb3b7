/* The operations of a class, its own and those it inherits. */
#include "umlrt-import/xmi/reader.h"

/* RTist's property starts with a colon; that of Papyrus's ConstInit does not. */
static struct action_code *read_initialisers(struct xmi_reader *reader, const struct xmi_element *element)
{
    static const char *const properties[] = {"constructorInitializer", "initialisation"};
    const GPtrArray *applications = xmi_applications(reader, element);
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        UML_EACH (struct xmi_element, application, applications) {
            struct action_code *code = xmi_property_code(reader, application, properties[i],
                                                         "initialiser list", xmi_name(reader, element));
            if (code != NULL) {
                code->text += strspn(code->text, ": \t\r\n");
                return code;
            }
        }
    return NULL;
}

/* A file may name the operation on its method, and not the other way round. */
static const struct xmi_element *method_naming(const struct xmi_element *operation)
{
    if (operation->parent != NULL && operation->id != NULL)
        XMI_CHILDREN (sibling, operation->parent)
            if (xmi_has_tag(sibling, "ownedBehavior") &&
                g_strcmp0(xmi_peek(sibling, "specification"), operation->id) == 0)
                return sibling;
    return NULL;
}

static struct action_code *operation_body(struct xmi_reader *reader, const struct uml_class *class,
                                          struct xmi_element *element)
{
    const char *owner = xmi_format(reader, "operation '%s' of '%s'", xmi_name(reader, element), class->name);
    const struct xmi_element *method = xmi_has(element, "method") ? NULL : method_naming(element);
    struct action_code *body =
        method != NULL ? xmi_one_behaviour(reader, method, owner)
                       : xmi_behaviour(reader, &(GPtrArray){(void **)&element, 1}, "method", owner);
    if (body == NULL && reader->tool == XMI_ENTERPRISE_ARCHITECT)
        body = xmi_architect_code(reader, element, owner);
    /* A body that is not generated is not the one that runs. */
    bool is_by_hand = xmi_switches_off(reader, element, "generateDefinition");
    is_by_hand |= !class->is_capsule && (xmi_switches_off(reader, element->parent, "generate") ||
                                         xmi_switches_off(reader, element->parent, "generateImplementation"));
    return body != NULL && !body->is_name && !is_by_hand ? body : NULL;
}

/* "operator ==" is "operator==". */
static const char *operation_name(struct xmi_reader *reader, const char *name)
{
    if (!g_str_has_prefix(name, "operator "))
        return name;
    const char *symbol = name + strlen("operator");
    return xmi_format(reader, "operator%s", symbol + strspn(symbol, " "));
}

static void apply_stereotypes(struct xmi_reader *reader, const struct xmi_element *element,
                              struct uml_operation *operation)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications) {
        operation->is_virtual |= xmi_flag(application, "polymorphic", false) ||
                                 xmi_flag(application, "Polymorphic", false) ||
                                 xmi_applies(application, "Virtual");
        /* A function outside the class has no object, like a static one. */
        const char *kind = xmi_has(application, "kind") ? "kind" : "operationKind";
        operation->is_static |=
            xmi_value_is(application, kind, "global") || xmi_value_is(application, kind, "friend");
        if (operation->is_constructor)
            xmi_applies(application, "Create");
        if (operation->is_destructor)
            xmi_applies(application, "Destroy");
    }
}

static struct uml_operation *read_operation(struct xmi_reader *reader, const struct uml_class *class,
                                            struct xmi_element *element)
{
    const char *name = xmi_name(reader, element);
    struct uml_operation *operation = UML_NEW(reader->pool, struct uml_operation);
    *operation = (struct uml_operation){
        .name =
            operation_name(reader, *name != '\0' ? name : xmi_name(reader, xmi_redefined(reader, element))),
        .span = element->span,
        .body = operation_body(reader, class, element),
        .initialisers = read_initialisers(reader, element),
        .is_constructor = *name != '\0' && strcmp(name, xmi_name(reader, element->parent)) == 0,
        .is_destructor = *name == '~',
        .is_static = xmi_flag(element, "isStatic", false),
        .is_virtual = xmi_flag(element, "isAbstract", false),
    };
    xmi_take(element);
    apply_stereotypes(reader, element, operation);
    operation->parameters = xmi_parameters(reader, element, operation);
    return operation;
}

static char *signature(const struct uml_operation *operation)
{
    GString *text = g_string_new(operation->name);
    UML_EACH (struct uml_variable, parameter, operation->parameters)
        g_string_append_printf(text, ",%s%s", parameter->type->name, parameter->is_pointer ? "*" : "");
    return g_string_free(text, FALSE);
}

void xmi_read_operations(struct xmi_reader *reader, struct uml_class *class, const GPtrArray *lineage)
{
    g_autoptr(GHashTable) by_signature = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_element = g_hash_table_new(NULL, NULL);
    UML_EACH (struct xmi_element, ancestor, lineage)
        XMI_CHILDREN (written, ancestor) {
            /* A reception only declares a signal, unless it has a method. */
            if (xmi_has_tag(written, "ownedReception"))
                xmi_take(written);
            struct xmi_element *child =
                xmi_has_tag(written, "ownedOperation") ? xmi_resolve(reader, written) : NULL;
            if (child == NULL || !xmi_is_present(reader, child, "an operation of '%s'", class->name) ||
                !xmi_may_copy(reader, child->span, 1))
                continue;
            struct uml_operation *operation = read_operation(reader, class, child);
            const struct uml_class *declaring = ancestor->class;
            operation->owner = g_ptr_array_find(class->ancestors, declaring, NULL) ? declaring : class;
            char *key = signature(operation);
            struct uml_operation *overridden = g_hash_table_lookup(by_element, xmi_redefined(reader, child));
            overridden = overridden != NULL ? overridden : g_hash_table_lookup(by_signature, key);
            /* Within one class, they differ by a `const` or an `&`. */
            overridden =
                overridden != NULL && overridden->owner == operation->owner && xmi_is_real_time(reader)
                    ? NULL
                    : overridden;
            operation->overridden = overridden;
            if (overridden != NULL && operation->body != NULL)
                operation->body->inherited = overridden->body;
            if (overridden != NULL)
                g_ptr_array_remove(class->operations, overridden);
            if (!xmi_excludes(reader, child))
                g_ptr_array_add(class->operations, operation);
            g_hash_table_insert(by_signature, key, operation);
            g_hash_table_insert(by_element, child, operation);
        }
}
