/* What points back at an element: stereotype applications, which stand beside the model, constraints, and
 * stray transitions. */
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
        const char *href = xmi_attribute(child, "href"),
                   *reference = href != NULL ? href : xmi_attribute(child, "idref");
        if (reference != NULL && g_str_has_prefix(child->tag, prefix))
            add_pointer(reader, table, reference, pointer);
    }
}

void xmi_index_file(struct xmi_reader *reader, const struct xmi_file *file)
{
    XMI_CHILDREN (child, file->root)
        index_features(reader, reader->applications, child, "base_");
    UML_EACH (struct xmi_element, element, file->definitions)
        if (xmi_is(element, "Constraint"))
            index_features(reader, reader->constraints, element, "constrainedElement");
        else if (xmi_is(element, "Transition") && !xmi_is(element->parent, "Region"))
            index_features(reader, reader->stray_transitions, element, "source");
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

const GPtrArray *xmi_stray_transitions(struct xmi_reader *reader, const struct xmi_element *vertex)
{
    return pointers_at(reader->stray_transitions, vertex);
}

const struct xmi_element *xmi_stereotype(struct xmi_reader *reader, const struct xmi_element *element,
                                         const char *name)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (xmi_has_tag(application, name) &&
            (strstr(application->uri, "/umlrt") != NULL || strstr(application->uri, "UMLRealTime") != NULL))
            return application;
    return NULL;
}

const struct xmi_element *xmi_tagged(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *property)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        if (!xmi_is_blank(xmi_value(application, property)))
            return application;
    return NULL;
}

bool xmi_excludes(struct xmi_reader *reader, const struct xmi_element *element)
{
    const struct xmi_element *mark = xmi_stereotype(reader, element, "RTRedefinedElement");
    if (mark == NULL)
        mark = xmi_stereotype(reader, element, "RTRedefinableElement");
    return mark != NULL && xmi_value(mark, "rootFragment") == NULL && xmi_redefined(reader, element) != NULL;
}
