/* Nothing is skipped unread. The reader marks each element and attribute that it translates, and links an
 * element to those that it refers to. Afterwards this walks all that a class holds or rests on, and whatever
 * has no mark, and is not in the tables of harmless.c, is listed on the class. */
#include "umlrt-import/xmi/reader.h"

struct walk {
    struct xmi_reader *reader;
    const struct xmi_pending_class *pending;
    GPtrArray *agenda;
    GHashTable *seen; /* elements, and the classes among the helpers */
};

/* "FinalState" is "final state". */
static void append_kind(GString *text, const struct xmi_element *element)
{
    bool is_named_by_role =
        *element->type == '\0' || xmi_is_among(element->tag, "entry exit effect doActivity guard");
    const char *kind = is_named_by_role ? element->tag : element->type;
    for (const char *at = kind; *at != '\0'; at++) {
        if (at > kind && g_ascii_isupper(*at))
            g_string_append_c(text, ' ');
        g_string_append_c(text, g_ascii_tolower(*at));
    }
}

/* "state 'Idle'", "the effect of transition 'go'" */
static const char *describe(struct xmi_reader *reader, const struct xmi_element *element)
{
    GString *text = g_string_new(NULL);
    while (*xmi_name(reader, element) == '\0' && element->parent != NULL && !xmi_is(element, "Transition") &&
           *element->uri == '\0') {
        append_kind(g_string_append(text, "the "), element);
        g_string_append(text, " of ");
        element = element->parent;
    }
    if (*xmi_name(reader, element) != '\0') {
        append_kind(text, element);
        g_string_append_printf(text, " '%s'", xmi_name(reader, element));
    } else if (xmi_is(element, "Transition")) {
        g_string_append_printf(text, "the transition from '%s' to '%s'",
                               xmi_name(reader, xmi_target(reader, element, "source")),
                               xmi_name(reader, xmi_target(reader, element, "target")));
    } else {
        g_string_append_printf(text, "the %s", element->tag);
    }
    return uml_pool_take(reader->scratch, g_string_free(text, FALSE));
}

void xmi_doubt(struct xmi_reader *reader, const struct xmi_element *element, const char *name,
               const char *format, ...)
{
    if (element->doubts == NULL)
        ((struct xmi_element *)element)->doubts = uml_pool_list(reader->scratch);
    UML_EACH (struct uml_unread, earlier, element->doubts)
        if (strcmp(earlier->name, name) == 0)
            return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    uml_add_unread(reader->model, element->doubts, element->span, name, fault);
}

static void report(const struct walk *walk, const struct xmi_element *owner, struct span span,
                   const char *name, const char *fault)
{
    struct xmi_reader *reader = walk->reader;
    struct uml_class *class = walk->pending->class;
    g_autofree char *text =
        owner->class != NULL && strcmp(owner->class->name, class->name) == 0
            ? g_strdup_printf("%s %s", describe(reader, owner), fault)
            : g_strdup_printf("in '%s', %s %s", class->name, describe(reader, owner), fault);
    if (xmi_may_copy(reader, span, 1))
        uml_add_unread(reader->model, class->unread, span, name, text);
}

/* `stereotype` is NULL for a feature of the element itself. */
static void report_feature(const struct walk *walk, const struct xmi_element *owner, const char *stereotype,
                           const char *feature, const char *value, struct span span)
{
    g_autofree char *name =
        stereotype != NULL ? g_strjoin(".", stereotype, feature, NULL) : g_strdup(feature);
    bool shows_value = !xmi_is_blank(value) && strlen(value) <= 40 && strpbrk(value, "\r\n") == NULL;
    g_autofree char *fault = g_strdup_printf("has '%s'%s%s, which is not understood", name,
                                             shows_value ? " = " : "", shows_value ? value : "");
    report(walk, owner, span, name, fault);
}

static void report_doubts(const struct walk *walk, const struct xmi_element *owner,
                          const struct xmi_element *holder)
{
    if (holder->doubts != NULL)
        UML_EACH (struct uml_unread, doubt, holder->doubts)
            report(walk, owner, doubt->span, doubt->name, doubt->fault);
}

static void check_application(const struct walk *walk, const struct xmi_element *owner,
                              const struct xmi_element *application)
{
    bool is_known = application->is_read || xmi_is_harmless_stereotype(application);
    for (unsigned i = 0; i < application->attribute_count; i++) {
        const struct xmi_attribute *property = &application->attributes[i];
        bool is_unread =
            !property->is_read && !xmi_is_harmless_property(application, property->name, property->value);
        if (is_unread)
            report_feature(walk, owner, application->tag, property->name, property->value, application->span);
        is_known |= property->is_read || is_unread;
    }
    XMI_CHILDREN (property, application) {
        const char *value =
            property->first_child != NULL || property->attribute_count > 0 ? NULL : property->text;
        bool is_unread = !property->is_read && !xmi_is_harmless_property(application, property->tag, value);
        if (is_unread)
            report_feature(walk, owner, application->tag, property->tag, value, property->span);
        is_known |= property->is_read || is_unread;
    }
    report_doubts(walk, owner, application);
    if (is_known)
        return;
    g_autofree char *fault =
        g_strdup_printf("has the stereotype '%s', which is not understood", application->tag);
    report(walk, owner, application->span, application->tag, fault);
}

static void add_helper(struct walk *walk, const struct uml_class *helper)
{
    struct uml_class *class = walk->pending->class;
    if (!helper->is_capsule && helper->machine == NULL && !uml_class_stems_from(class, helper) &&
        g_hash_table_add(walk->seen, (void *)helper))
        g_ptr_array_add(class->helpers, (void *)helper);
}

static void visit(struct walk *walk, const struct xmi_element *element)
{
    if (element->absence == NULL && !element->is_dismissed && g_hash_table_add(walk->seen, (void *)element))
        g_ptr_array_add(walk->agenda, (void *)element);
}

/* Another class answers for itself. In plain UML it counts only where its values are translated. */
static void follow_links(struct walk *walk, const struct xmi_element *element)
{
    if (element->links == NULL)
        return;
    UML_EACH (struct xmi_element, target, element->links)
        if (target->class == NULL || xmi_is(target, "StateMachine")) {
            if (target->is_read)
                visit(walk, target);
        } else if (xmi_is_real_time(walk->reader)) {
            add_helper(walk, target->class);
        }
}

static bool is_read(const struct xmi_element *child)
{
    return child->is_read || child->is_dismissed ||
           (xmi_is_reference(child) && child->links != NULL &&
            ((struct xmi_element *)child->links->pdata[0])->is_read);
}

static void check_extension(const struct walk *walk, const struct xmi_element *owner,
                            const struct xmi_element *holder)
{
    XMI_CHILDREN (child, holder)
        if (!xmi_is_harmless_extension(child))
            report_feature(walk, owner, "Extension", child->tag, NULL, child->span);
        else if (!xmi_has_tag(holder, "modelExtension"))
            check_extension(walk, owner, child);
}

static void check_element(struct walk *walk, const struct xmi_element *element)
{
    for (unsigned i = 0; i < element->attribute_count; i++) {
        struct xmi_attribute *attribute = &element->attributes[i];
        attribute->is_read =
            attribute->is_read || xmi_is_harmless(element, attribute->name, attribute->value, NULL);
        if (!attribute->is_read)
            report_feature(walk, element, NULL, attribute->name, attribute->value, element->span);
    }
    XMI_CHILDREN (child, element)
        if (xmi_has_tag(child, "Extension")) {
            check_extension(walk, element, child);
        } else if (!is_read(child)) {
            if (!xmi_is_harmless(element, child->tag, child->text, child))
                report_feature(walk, element, NULL,
                               xmi_is_among(child->type, "*Constraint") && xmi_has_tag(child, "ownedRule")
                                   ? child->type
                                   : child->tag,
                               child->text, child->span);
        } else if (xmi_is_reference(child)) {
            /* A machine in a file of its own is a class of its own too. */
            if (xmi_is_real_time(walk->reader) || !xmi_has_tag(child, "ownedBehavior"))
                follow_links(walk, child);
        } else if (child->class == NULL) {
            visit(walk, child);
        }
    if (!element->is_text_read && !xmi_is_blank(element->text) && element->parent != NULL)
        report_feature(walk, element->parent, NULL, element->tag, element->text, element->span);
    report_doubts(walk, element, element);
    /* One that says how long something takes may stand anywhere. */
    const GPtrArray *constraints = xmi_constraints(walk->reader, element);
    UML_EACH (struct xmi_element, constraint, constraints)
        if (!xmi_is(constraint, "Constraint"))
            report_feature(walk, element, NULL, constraint->type, NULL, constraint->span);
    const GPtrArray *applications = xmi_applications(walk->reader, element);
    UML_EACH (struct xmi_element, application, applications)
        check_application(walk, element, application);
    follow_links(walk, element);
}

/* From each name by which code could reach a class, to the list of such classes. */
static GHashTable *classes_by_word(struct xmi_reader *reader)
{
    GHashTable *table = uml_pool_table(reader->scratch, g_str_hash, g_str_equal);
    UML_EACH (struct xmi_pending_class, pending, reader->classes) {
        if (pending->machine != NULL ||
            (!xmi_is_real_time(reader) && xmi_is_active(reader, pending->element)))
            continue;
        GPtrArray *list = g_hash_table_lookup(table, pending->class->name);
        if (list == NULL)
            g_hash_table_insert(table, (char *)pending->class->name, list = uml_pool_list(reader->scratch));
        g_ptr_array_add(list, pending->class);
    }
    return table;
}

static void add_named_helpers(struct walk *walk, const char *text, GHashTable *by_word)
{
    while (*text != '\0') {
        size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        g_autofree char *word = length > 0 ? g_strndup(text, length) : NULL;
        const GPtrArray *classes = word != NULL ? g_hash_table_lookup(by_word, word) : NULL;
        if (classes != NULL)
            UML_EACH (struct uml_class, class, classes)
                add_helper(walk, class);
        text += MAX(length, 1);
    }
}

static void add_typed_helpers(struct walk *walk, const GPtrArray *variables)
{
    UML_EACH (struct uml_variable, variable, variables)
        if (variable->type->class != NULL)
            add_helper(walk, variable->type->class);
}

static void walk_class(struct xmi_reader *reader, const struct xmi_pending_class *pending,
                       GHashTable *by_word)
{
    g_autoptr(GPtrArray) agenda = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct walk walk = {reader, pending, agenda, seen};
    UML_EACH (struct xmi_element, ancestor, pending->lineage)
        visit(&walk, ancestor);
    UML_EACH (struct xmi_element, element, agenda)
        check_element(&walk, element);
    /* A type that a stereotype gives as text has no link. */
    add_typed_helpers(&walk, pending->class->attributes);
    UML_EACH (struct uml_operation, operation, pending->class->operations) {
        add_typed_helpers(&walk, operation->parameters);
        if (operation->result != NULL && operation->result->class != NULL)
            add_helper(&walk, operation->result->class);
    }
    UML_EACH (struct uml_port, port, pending->class->ports)
        UML_EACH (struct uml_message, message, port->protocol->messages)
            add_typed_helpers(&walk, message->parameters);
    UML_EACH (struct uml_message, signal, reader->model->signals)
        if (pending->machine != NULL && g_hash_table_contains(pending->trigger_ports, signal))
            add_typed_helpers(&walk, signal->parameters);
    UML_EACH (char, text, pending->texts)
        add_named_helpers(&walk, text, by_word);
}

void xmi_find_unread(struct xmi_reader *reader)
{
    GHashTable *by_word = classes_by_word(reader);
    UML_EACH (struct xmi_pending_class, pending, reader->classes)
        walk_class(reader, pending, by_word);
}
