/* Classes and capsules: their operations, prefaces and choice of state machine. members.c reads the rest. */
#include "umlrt-import/xmi/reader.h"

bool xmi_is_capsule(struct xmi_reader *reader, struct xmi_element *element)
{
    for (int level = 0; element != NULL && level <= XMI_MAXIMUM_ANCESTORS; level++) {
        if (xmi_stereotype(reader, element, "Capsule") != NULL)
            return true;
        element = xmi_target(reader, xmi_child(element, "generalization"), "general");
    }
    return false;
}

static const char *qualified_name(struct xmi_reader *reader, const char *name,
                                  const struct xmi_element *element)
{
    GString *text = g_string_new(name);
    for (element = element->parent; element != NULL; element = element->parent)
        if (*xmi_name(reader, element) != '\0') {
            g_string_prepend(text, "::");
            g_string_prepend(text, xmi_name(reader, element));
        }
    return uml_pool_take(reader->pool, g_string_free(text, FALSE));
}

static bool is_union(struct xmi_reader *reader, const struct xmi_element *element)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (xmi_has_tag(application, "Union") || xmi_value_is(application, "kind", "union") ||
            xmi_value_is(application, "classKind", "union"))
            return true;
    return false;
}

struct uml_class *xmi_declare_class(struct xmi_reader *reader, const char *name, struct xmi_element *element,
                                    struct xmi_element *machine)
{
    const struct xmi_element *itself = machine != NULL ? machine : element;
    struct uml_class *class = uml_class_new(reader->model, name, itself->span);
    class->qualified_name = qualified_name(reader, name, itself);
    class->is_capsule = xmi_is_real_time(reader) && xmi_is_capsule(reader, element);
    class->is_abstract = xmi_flag(element, "isAbstract", false);
    class->id = itself->id != NULL ? uml_pool_text(reader->pool, itself->id) : NULL;
    class->is_union = is_union(reader, element);
    class->is_imported = !itself->file->is_own;
    struct xmi_pending_class *pending = UML_NEW(reader->scratch, struct xmi_pending_class);
    *pending = (struct xmi_pending_class){class, element, machine};
    g_ptr_array_add(reader->unread_classes, pending);
    return class;
}

/* The code in a stereotype's property, or NULL. RTist may wrap the text in an element with a body. */
static struct action_code *property_code(struct xmi_reader *reader, const struct xmi_element *application,
                                         const char *property, const char *what, const char *of)
{
    const struct xmi_element *wrapper = xmi_child(application, property);
    bool is_wrapped = xmi_value(wrapper, "body") != NULL;
    const struct xmi_element *holder = is_wrapped ? wrapper : application;
    const char *name = is_wrapped ? "body" : property;
    return xmi_is_blank(xmi_value(holder, name))
               ? NULL
               : xmi_code(reader, xmi_value(holder, name), xmi_value_span(holder, name),
                          xmi_format(reader, "the %s of '%s'", what, of));
}

/* RTist's property starts with a colon; that of Papyrus's ConstInit does not. */
static struct action_code *read_initialisers(struct xmi_reader *reader, const struct xmi_element *element)
{
    static const char *const properties[] = {"constructorInitializer", "initialisation"};
    const GPtrArray *applications = xmi_applications(reader, element);
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        UML_EACH (struct xmi_element, application, applications) {
            struct action_code *code = property_code(reader, application, properties[i], "initialiser list",
                                                     xmi_name(reader, element));
            if (code != NULL) {
                code->text += strspn(code->text, ": \t\r\n");
                return code;
            }
        }
    return NULL;
}

static struct action_code *operation_body(struct xmi_reader *reader, const struct uml_class *class,
                                          struct xmi_element *element)
{
    const char *owner = xmi_format(reader, "operation '%s' of '%s'", xmi_name(reader, element), class->name);
    struct action_code *body = xmi_behaviour(reader, &(GPtrArray){(void **)&element, 1}, "method", owner);
    return body != NULL && !body->is_name ? body : NULL;
}

/* "operator ==" is "operator==". */
static const char *operation_name(struct xmi_reader *reader, const char *name)
{
    if (!g_str_has_prefix(name, "operator "))
        return name;
    const char *symbol = name + strlen("operator");
    return xmi_format(reader, "operator%s", symbol + strspn(symbol, " "));
}

static bool is_marked_virtual(struct xmi_reader *reader, const struct xmi_element *element)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (xmi_flag(application, "polymorphic", false) || xmi_has_tag(application, "Virtual"))
            return true;
    return xmi_flag(element, "isAbstract", false);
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
        .is_virtual = is_marked_virtual(reader, element),
    };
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

static void read_operations(struct xmi_reader *reader, struct uml_class *class, const GPtrArray *lineage)
{
    g_autoptr(GHashTable) by_signature = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_element = g_hash_table_new(NULL, NULL);
    UML_EACH (struct xmi_element, ancestor, lineage)
        XMI_CHILDREN (child, ancestor) {
            if (!xmi_has_tag(child, "ownedOperation") || !xmi_may_copy(reader, child->span, 1))
                continue;
            struct uml_operation *operation = read_operation(reader, class, child);
            const struct uml_class *declaring = xmi_type(reader, ancestor)->class;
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

void xmi_read_declarations(struct xmi_reader *reader, const struct xmi_element *element,
                           GPtrArray *declarations)
{
    static const char *const properties[] = {"includeFile",           "Header",
                                             "headerPreface",         "publicDeclarations",
                                             "protectedDeclarations", "privateDeclarations",
                                             "headerEnding",          "implementationPreface"};
    const GPtrArray *applications = xmi_applications(reader, element);
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        UML_EACH (struct xmi_element, application, applications) {
            struct action_code *code =
                property_code(reader, application, properties[i], "declarations", xmi_name(reader, element));
            if (code != NULL)
                g_ptr_array_add(declarations, code);
        }
}

static struct xmi_element *own_machine(struct xmi_reader *reader, const struct xmi_element *element)
{
    struct xmi_element *chosen = xmi_target(reader, element, "classifierBehavior");
    if (chosen != NULL &&
        (!xmi_is_present(reader, chosen, "the behaviour of '%s'", xmi_name(reader, element)) ||
         !xmi_is(chosen, "StateMachine")))
        chosen = NULL;
    const GPtrArray *behaviours = xmi_targets(reader, element, "ownedBehavior");
    UML_EACH (struct xmi_element, behaviour, behaviours) {
        if (!xmi_is(behaviour, "StateMachine") || behaviour->absence != NULL)
            continue;
        if (chosen == NULL)
            chosen = behaviour;
        else if (behaviour != chosen && xmi_value(behaviour, "submachineState") == NULL)
            xmi_assume(reader, behaviour, "'%s' has several state machines: it runs '%s', and not '%s'",
                       xmi_name(reader, element), xmi_name(reader, chosen), xmi_name(reader, behaviour));
    }
    return chosen;
}

static void read_real_time_machine(struct xmi_reader *reader, struct uml_class *class, GHashTable *members,
                                   const GPtrArray *lineage)
{
    struct xmi_element *machine = NULL, *inherited = NULL;
    UML_EACH (struct xmi_element, ancestor, lineage) {
        struct xmi_element *own = own_machine(reader, ancestor);
        if (own != NULL && own != machine) {
            inherited = machine;
            machine = own;
        }
    }
    if (machine != NULL && class->is_capsule)
        class->machine = xmi_read_machine(reader, class, members, machine, inherited);
    else if (machine != NULL)
        xmi_assume(
            reader, machine,
            "the state machine of passive class '%s' is not imported: its operations count as outside code",
            class->name);
}

/* What the generator is told to leave out has been written by hand, or not at all. */
static void note_ungenerated(struct xmi_reader *reader, const struct xmi_element *element)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (!xmi_flag(application, "generate", true) ||
            !xmi_flag(application, "generateStateMachine", true) ||
            !xmi_flag(application, "generateImplementation", true))
            xmi_assume(reader, element,
                       "not all the code of '%s' is generated; it is assumed to behave as modelled",
                       xmi_name(reader, element));
}

static void read_class(struct xmi_reader *reader, const struct xmi_pending_class *pending)
{
    struct uml_class *class = pending->class;
    GPtrArray *lineage = pending->element != NULL ? xmi_lineage(reader, pending->element, NULL)
                                                  : uml_pool_list(reader->scratch);
    struct xmi_element *base = xmi_target(reader, xmi_child(pending->element, "generalization"), "general");
    if (base != NULL && diagnostics_error_count(class->problems) == 0)
        class->base = xmi_type(reader, base)->class;
    UML_EACH (struct xmi_element, ancestor, lineage)
        if (ancestor != pending->element && xmi_type(reader, ancestor)->class != NULL)
            g_ptr_array_add(class->ancestors, xmi_type(reader, ancestor)->class);
    /* A plain state machine is a class too, and may have attributes of its own. */
    if (pending->machine != NULL) {
        g_ptr_array_add(lineage, pending->machine);
        class->context = xmi_type(reader, pending->element)->class;
    }
    GHashTable *members = xmi_read_structure(reader, class, lineage);
    read_operations(reader, class, lineage);
    UML_EACH (struct xmi_element, ancestor, lineage) {
        xmi_read_declarations(reader, ancestor, class->declarations);
        note_ungenerated(reader, ancestor);
    }
    if (pending->machine != NULL)
        class->machine = xmi_read_machine(reader, class, members, pending->machine, NULL);
    else if (xmi_is_real_time(reader))
        read_real_time_machine(reader, class, members, lineage);
}

void xmi_read_classes(struct xmi_reader *reader)
{
    UML_EACH (struct xmi_pending_class, pending, reader->unread_classes) {
        reader->problems = pending->class->problems;
        reader->assumptions = pending->class->assumptions;
        read_class(reader, pending);
    }
    reader->problems = reader->diagnostics;
    reader->assumptions = reader->model->assumptions;
}
