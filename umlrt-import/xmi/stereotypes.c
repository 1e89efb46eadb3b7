/* What points back at an element: stereotype applications, which stand beside the model, constraints,
 * dependencies and stray transitions. */
#include "umlrt-import/xmi/reader.h"

static void add_pointer(struct xmi_reader *reader, GHashTable *table, const char *reference,
                        struct xmi_element *pointer)
{
    const char *hash = strchr(reference, '#'), *start = hash != NULL ? hash + 1 : reference;
    const char *id = uml_pool_take(reader->scratch, g_strndup(start, strcspn(start, "?")));
    GPtrArray *list = g_hash_table_lookup(table, id);
    if (list == NULL)
        g_hash_table_insert(table, (char *)id, list = uml_pool_list(reader->scratch));
    g_ptr_array_add(list, pointer);
}

/* By ID alone, so that no file is read for it. */
static void index_features(struct xmi_reader *reader, GHashTable *table, struct xmi_element *pointer,
                           const char *prefix)
{
    for (unsigned i = 0; i < pointer->attribute_count; i++) {
        if (!g_str_has_prefix(pointer->attributes[i].name, prefix))
            continue;
        g_auto(GStrv) ids = g_strsplit(pointer->attributes[i].value, " ", 0);
        for (char **id = ids; *id != NULL; id++)
            add_pointer(reader, table, *id, pointer);
    }
    XMI_CHILDREN (child, pointer) {
        const char *href = xmi_peek(child, "href"),
                   *reference = href != NULL ? href : xmi_peek(child, "idref");
        if (reference != NULL && g_str_has_prefix(child->tag, prefix))
            add_pointer(reader, table, reference, pointer);
    }
}

/* Enterprise Architect lists each transition in its extension, also one that it does not export. */
static void check_connector(struct xmi_reader *reader, const struct xmi_element *connector, const char *id)
{
    GHashTable *by_id = connector->file->by_id;
    const char *kind = xmi_peek(xmi_peek_child(connector, "properties"), "ea_type"),
               *source_id = xmi_peek(xmi_peek_child(connector, "source"), "idref");
    const struct xmi_element *source = source_id != NULL ? g_hash_table_lookup(by_id, source_id) : NULL;
    if (source != NULL && g_strcmp0(kind, "StateFlow") == 0 && !g_hash_table_contains(by_id, id))
        xmi_doubt(reader, source, "connectors", "has a transition that only the tool's extension holds");
}

/* `<elements><element xmi:idref="..."><operations><operation xmi:idref="...">` */
static void index_extension(struct xmi_reader *reader, const struct xmi_element *holder)
{
    XMI_CHILDREN (child, holder) {
        const char *id = xmi_peek(child, "idref");
        if (id != NULL && xmi_is_among(child->tag, "element operation connector"))
            g_hash_table_insert(reader->extensions, (char *)id, child);
        if (id != NULL && xmi_has_tag(child, "connector"))
            check_connector(reader, child, id);
        if (xmi_is_among(child->tag, "elements element operations connectors"))
            index_extension(reader, child);
    }
}

void xmi_index_file(struct xmi_reader *reader, const struct xmi_file *file)
{
    XMI_CHILDREN (child, file->root) {
        if (xmi_has_tag(child, "Extension"))
            index_extension(reader, child);
        index_features(reader, reader->applications, child, "base_");
        /* Enterprise Architect writes them inside the model. */
        if (xmi_is(child, "Model"))
            XMI_CHILDREN (inner, child)
                index_features(reader, reader->applications, inner, "base_");
    }
    UML_EACH (struct xmi_element, element, file->definitions)
        if (xmi_is_among(element->type, "Constraint TimeConstraint DurationConstraint IntervalConstraint"))
            index_features(reader, reader->constraints, element, "constrainedElement");
        else if (xmi_is(element, "Transition") && !xmi_is(element->parent, "Region"))
            index_features(reader, reader->stray_transitions, element, "source");
        else if (xmi_is_among(element->type, "Dependency Usage"))
            index_features(reader, reader->dependencies, element, "client");
}

static const GPtrArray *pointers_at(GHashTable *table, const struct xmi_element *element)
{
    static const GPtrArray none;
    const GPtrArray *list =
        element != NULL && element->id != NULL ? g_hash_table_lookup(table, element->id) : NULL;
    return list != NULL ? list : &none;
}

const GPtrArray *xmi_applications(struct xmi_reader *reader, const struct xmi_element *element)
{
    return pointers_at(reader->applications, element);
}

const GPtrArray *xmi_constraints(struct xmi_reader *reader, const struct xmi_element *element)
{
    return pointers_at(reader->constraints, element);
}

const GPtrArray *xmi_dependencies(struct xmi_reader *reader, const struct xmi_element *client)
{
    return pointers_at(reader->dependencies, client);
}

const GPtrArray *xmi_stray_transitions(struct xmi_reader *reader, const struct xmi_element *vertex)
{
    return pointers_at(reader->stray_transitions, vertex);
}

bool xmi_is_of_real_time(const struct xmi_element *application)
{
    return strstr(application->uri, "/umlrt") != NULL || strstr(application->uri, "UMLRealTime") != NULL;
}

const struct xmi_element *xmi_stereotype(struct xmi_reader *reader, const struct xmi_element *element,
                                         const char *name)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (xmi_has_tag(application, name) && xmi_is_of_real_time(application)) {
            xmi_take(application);
            return application;
        }
    return NULL;
}

bool xmi_applies(const struct xmi_element *application, const char *name)
{
    if (xmi_has_tag(application, name))
        xmi_take(application);
    return xmi_has_tag(application, name);
}

const struct xmi_element *xmi_tagged(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *property)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (!xmi_is_blank(xmi_peek(application, property)))
            return application;
    return NULL;
}

/* RTist may wrap the text in an element with a body. */
struct action_code *xmi_property_code(struct xmi_reader *reader, const struct xmi_element *application,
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

bool xmi_switches_off(struct xmi_reader *reader, const struct xmi_element *element, const char *flag)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (!xmi_flag(application, flag, true))
            return true;
    return false;
}

const struct xmi_element *xmi_extension(struct xmi_reader *reader, const struct xmi_element *element)
{
    return element->id != NULL ? g_hash_table_lookup(reader->extensions, element->id) : NULL;
}

bool xmi_excludes(struct xmi_reader *reader, const struct xmi_element *element)
{
    const struct xmi_element *mark = xmi_stereotype(reader, element, "RTRedefinedElement");
    if (mark == NULL)
        mark = xmi_stereotype(reader, element, "RTRedefinableElement");
    bool excludes =
        mark != NULL && xmi_value(mark, "rootFragment") == NULL && xmi_redefined(reader, element) != NULL;
    if (excludes)
        xmi_dismiss(element);
    return excludes;
}
