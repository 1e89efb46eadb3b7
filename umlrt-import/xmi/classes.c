/* Classes and capsules: their bases and choice of state machine. members.c, operations.c and prefaces.c read
 * the rest.
 */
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
        if (xmi_applies(application, "Union") || xmi_value_is(application, "kind", "union") ||
            xmi_value_is(application, "classKind", "union"))
            return true;
    return false;
}

struct xmi_pending_class *xmi_declare_class(struct xmi_reader *reader, const char *name,
                                            struct xmi_element *element, struct xmi_element *machine)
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
    *pending = (struct xmi_pending_class){.class = class,
                                          .element = element,
                                          .machine = machine,
                                          .texts = uml_pool_list(reader->scratch),
                                          .trigger_ports = uml_pool_table(reader->scratch, NULL, NULL)};
    (machine != NULL ? machine : element)->class = class;
    g_ptr_array_add(reader->classes, pending);
    return pending;
}

/* The generators take the classifier behaviour, or else the first. */
static struct xmi_element *own_machine(struct xmi_reader *reader, const struct xmi_element *element)
{
    struct xmi_element *chosen = xmi_target(reader, element, "classifierBehavior");
    if (chosen != NULL &&
        xmi_is_present(reader, chosen, "the behaviour of '%s'", xmi_name(reader, element)) &&
        xmi_is(chosen, "StateMachine"))
        return chosen;
    chosen = NULL;
    XMI_CHILDREN (child, element) {
        struct xmi_element *behaviour =
            xmi_has_tag(child, "ownedBehavior") ? xmi_resolve(reader, child) : NULL;
        if (!xmi_is(behaviour, "StateMachine") || xmi_has(behaviour, "submachineState") ||
            !xmi_is_present(reader, behaviour, "the state machine of '%s'", xmi_name(reader, element)))
            continue;
        if (chosen == NULL)
            chosen = behaviour;
        else
            xmi_doubt(reader, element, "ownedBehavior",
                      "has several state machines and does not say which one runs; the first is '%s'",
                      xmi_name(reader, chosen));
    }
    return chosen;
}

static bool has_variable_static(const struct uml_class *class)
{
    UML_EACH (struct uml_variable, attribute, class->attributes)
        if (attribute->is_static && !attribute->is_constant)
            return true;
    return false;
}

/* Its objects are unknown (see xmi_is_opaque), which covers all that the machine does to them. */
static void skip_passive_machine(struct xmi_reader *reader, const struct uml_class *class,
                                 const struct xmi_element *machine)
{
    xmi_dismiss(machine);
    if (has_variable_static(class))
        xmi_doubt(
            reader, reader->pending->element, "ownedBehavior",
            "is passive, so its state machine is not imported, and that may change its static attributes");
    uml_assume(reader->model, class->assumptions, machine->span,
               "the state machine of passive class '%s' is not imported: its objects are unknown, and its "
               "operations count as outside code",
               class->name);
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
        skip_passive_machine(reader, class, machine);
}

static bool has_constructor(struct xmi_reader *reader, const struct xmi_element *element)
{
    XMI_CHILDREN (child, element)
        if (xmi_has_tag(child, "ownedOperation") &&
            strcmp(xmi_name(reader, child), xmi_name(reader, element)) == 0)
            return true;
    return false;
}

/* What the generator is told to leave out has been written by hand. The flag that says so, or NULL. */
static const char *ungenerated(struct xmi_reader *reader, const struct xmi_element *element)
{
    static const char *const flags[] = {
        "generate",       "generateClass",          "generateStateMachine",
        "generateHeader", "generateImplementation", "generateDefaultConstructor"};
    const char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (xmi_switches_off(reader, element, flags[i]) &&
            (strcmp(flags[i], "generateDefaultConstructor") != 0 || !has_constructor(reader, element)))
            found = flags[i];
    return found;
}

bool xmi_is_opaque(struct xmi_reader *reader, struct xmi_element *element)
{
    if (xmi_is_capsule(reader, element))
        return false;
    for (int level = 0; element != NULL && level <= XMI_MAXIMUM_ANCESTORS; level++) {
        if (ungenerated(reader, element) != NULL)
            return true;
        XMI_CHILDREN (child, element)
            if (xmi_is_real_time(reader) && xmi_is(child, "StateMachine") &&
                xmi_has_tag(child, "ownedBehavior"))
                return true;
        element = xmi_target(reader, xmi_child(element, "generalization"), "general");
    }
    return false;
}

static struct uml_class *class_of(struct xmi_reader *reader, struct xmi_element *element)
{
    xmi_type(reader, element);
    return element != NULL ? element->class : NULL;
}

/* In plain UML every state machine runs, and nothing else does. */
static void check_classifier_behaviour(struct xmi_reader *reader, const struct xmi_element *element)
{
    struct xmi_attribute *written = xmi_peek_attribute(element, "classifierBehavior");
    struct xmi_element *child = xmi_peek_child(element, "classifierBehavior");
    const struct xmi_element *behaviour = written != NULL
                                              ? g_hash_table_lookup(element->file->by_id, written->value)
                                          : child != NULL ? xmi_resolve(reader, child)
                                                          : NULL;
    if (xmi_is(behaviour, "StateMachine") && written != NULL)
        written->is_read = true;
    else if (xmi_is(behaviour, "StateMachine") && behaviour != child)
        xmi_dismiss(child);
}

/* Whether the expression calls the model's own code, or a function that ends or holds up the program. */
static bool may_act(const struct uml_class *class, const struct action_code *initial)
{
    g_autoptr(GRegex) call = g_regex_new("\\b(\\w+)\\s*\\(", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool may = false;
    for (g_regex_match(call, initial->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1), *called = g_strconcat(" ", name, "(", NULL);
        may |= g_regex_match_simple("^(\\w*[eE]xit|abort|terminate|assert|\\w*sleep\\w*)$", name, 0, 0);
        UML_EACH (const struct uml_operation, operation, class->operations)
            may |= operation->body != NULL && strcmp(operation->name, name) == 0;
        UML_EACH (const struct action_code, preface, class->declarations)
            may |= strstr(preface->text, called) != NULL;
    }
    return may;
}

void xmi_doubt_constructors(struct xmi_reader *reader, const struct uml_class *class, struct uml_class *user)
{
    UML_EACH (const struct uml_operation, operation, class->operations)
        if (operation->is_constructor && operation->body != NULL)
            uml_add_unread(
                reader->model, user->unread, operation->span, operation->name,
                xmi_format(reader, "'%s' has no state machine, so its constructor is not run", class->name));
    UML_EACH (const struct uml_variable, attribute, class->attributes)
        if (attribute->initial != NULL && may_act(class, attribute->initial))
            uml_add_unread(
                reader->model, user->unread, attribute->span, attribute->name,
                xmi_format(reader, "'%s' has no state machine, so the code that initialises '%s' is not run",
                           class->name, attribute->name));
}

static void read_class(struct xmi_reader *reader, struct xmi_pending_class *pending)
{
    struct uml_class *class = pending->class;
    GPtrArray *lineage = pending->element != NULL ? xmi_lineage(reader, pending->element, NULL)
                                                  : uml_pool_list(reader->scratch);
    struct xmi_element *base = xmi_target(reader, xmi_child(pending->element, "generalization"), "general");
    if (base != NULL && diagnostics_error_count(class->problems) == 0)
        class->base = class_of(reader, base);
    UML_EACH (struct xmi_element, ancestor, lineage)
        if (ancestor != pending->element && class_of(reader, ancestor) != NULL)
            g_ptr_array_add(class->ancestors, class_of(reader, ancestor));
    if (!xmi_is_real_time(reader))
        UML_EACH (struct xmi_element, ancestor, lineage)
            check_classifier_behaviour(reader, ancestor);
    /* A plain state machine is a class too, and may have attributes of its own. */
    if (pending->machine != NULL) {
        g_ptr_array_extend(lineage, xmi_machine_lineage(reader, pending->machine), NULL, NULL);
        class->context = class_of(reader, pending->element);
    }
    pending->lineage = lineage;
    GHashTable *members = xmi_read_structure(reader, class, lineage);
    xmi_read_operations(reader, class, lineage);
    xmi_read_visible_declarations(reader, lineage, class->declarations);
    UML_EACH (struct xmi_element, ancestor, lineage) {
        const char *flag = ungenerated(reader, ancestor);
        if (flag != NULL && class->is_capsule)
            xmi_doubt(reader, ancestor, flag,
                      "has '%s' switched off, so it runs code that is not the model's", flag);
    }
    if (pending->machine != NULL)
        class->machine = xmi_read_machine(reader, class, members, pending->machine, NULL);
    else if (xmi_is_real_time(reader))
        read_real_time_machine(reader, class, members, lineage);
    if (class->is_capsule && class->machine == NULL)
        xmi_doubt_constructors(reader, class, class);
}

void xmi_read_classes(struct xmi_reader *reader)
{
    UML_EACH (struct xmi_pending_class, pending, reader->classes) {
        reader->problems = pending->class->problems;
        reader->pending = pending;
        read_class(reader, pending);
    }
    reader->problems = reader->diagnostics;
    reader->pending = NULL;
}
