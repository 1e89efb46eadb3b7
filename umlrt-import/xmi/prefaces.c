/* The C++ that stereotypes put around the generated code of a class. */
#include "umlrt-import/xmi/reader.h"

/* In the order of the generated code. */
static const struct {
    const char *stereotypes, *property;
    bool is_exported; /* other classes see it once they include the header */
} places[] = {
    {"*", "includeFile", true},
    {"*", "Header", true},
    {"Include", "header", true},
    {"*", "headerPreface", true},
    {"*", "publicDeclarations", false},
    {"*", "protectedDeclarations", false},
    {"*", "privateDeclarations", false},
    {"*", "headerEnding", true},
    {"Include", "preBody", false},
    {"Include", "body", false},
    {"*", "implementationPreface", false},
};

static void read_places(struct xmi_reader *reader, const struct xmi_element *element, bool only_exported,
                        GPtrArray *declarations)
{
    const GPtrArray *applications = xmi_applications(reader, element);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        UML_EACH (struct xmi_element, application, applications) {
            if (!xmi_is_among(application->tag, places[i].stereotypes) ||
                (only_exported && !places[i].is_exported))
                continue;
            struct action_code *code = xmi_property_code(reader, application, places[i].property,
                                                         "declarations", xmi_name(reader, element));
            if (code == NULL)
                continue;
            code->is_in_class = g_str_has_suffix(places[i].property, "Declarations");
            g_ptr_array_add(declarations, code);
        }
}

/* What follows the generated code may define functions for it, but its macros come too late for it. */
static void read_ending(struct xmi_reader *reader, const struct xmi_element *application, const char *of,
                        GPtrArray *declarations)
{
    struct action_code *code =
        xmi_property_code(reader, application, "implementationEnding", "declarations", of);
    if (code == NULL)
        return;
    if (g_regex_match_simple("^\\s*#\\s*(define|undef)", code->text, G_REGEX_MULTILINE, 0))
        xmi_doubt(reader, application, "implementationEnding",
                  "has an implementation ending that defines macros, which is not supported");
    else
        g_ptr_array_add(declarations, code);
}

void xmi_read_declarations(struct xmi_reader *reader, const struct xmi_element *element,
                           GPtrArray *declarations)
{
    read_places(reader, element, false, declarations);
    const GPtrArray *applications = xmi_applications(reader, element);
    UML_EACH (struct xmi_element, application, applications)
        read_ending(reader, application, xmi_name(reader, element), declarations);
}

/* Adds the types whose headers the generated code of `element` includes: those of its attributes, and those
 * that it depends on. The model's artifacts are seen everywhere. */
static void add_included(struct xmi_reader *reader, const struct xmi_element *element, GPtrArray *included,
                         GHashTable *seen)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    const GPtrArray *dependencies = xmi_dependencies(reader, element);
    UML_EACH (struct xmi_element, dependency, dependencies)
        g_ptr_array_extend(named, xmi_targets(reader, dependency, "supplier"), NULL, NULL);
    XMI_CHILDREN (child, element) {
        struct xmi_element *type = xmi_is(child, "Property") ? xmi_target(reader, child, "type") : NULL;
        if (type != NULL && !xmi_is_capsule(reader, type))
            g_ptr_array_add(named, type);
    }
    UML_EACH (struct xmi_element, type, named)
        if (xmi_is_type(type) && g_hash_table_add(seen, type) && xmi_may_copy(reader, element->span, 1))
            g_ptr_array_add(included, type);
}

void xmi_read_visible_declarations(struct xmi_reader *reader, const GPtrArray *lineage,
                                   GPtrArray *declarations)
{
    g_autoptr(GPtrArray) included = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    UML_EACH (struct xmi_element, ancestor, lineage)
        g_hash_table_add(seen, ancestor);
    UML_EACH (struct xmi_element, ancestor, lineage) {
        for (const struct xmi_element *outer = ancestor->parent; outer != NULL; outer = outer->parent)
            if (xmi_is_among(outer->type, "Package Model") && g_hash_table_add(seen, (void *)outer))
                xmi_read_declarations(reader, outer, declarations);
        if (xmi_is_real_time(reader))
            add_included(reader, ancestor, included, seen);
    }
    UML_EACH (struct xmi_element, type, included)
        add_included(reader, type, included, seen);
    for (guint i = included->len; i-- > 0;)
        read_places(reader, included->pdata[i], true, declarations);
    UML_EACH (struct xmi_element, ancestor, lineage)
        xmi_read_declarations(reader, ancestor, declarations);
}
