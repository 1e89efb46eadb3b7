/* A list in OMG's Requirements Interchange Format. Each SPEC-OBJECT is an entry, and the LONG-NAMEs of its
 * attributes' definitions say which value is the ID and which the text. */
#include <libxml/parser.h>

#include "cspt/source/archive.h"
#include "fcva/traceability/readers.h"

struct document {
    const struct source *source;
    GHashTable *attribute_names; /* by the IDENTIFIER of their definitions */
    struct requirement_list *list;
    struct diagnostics *diagnostics;
};

static bool is_named(const xmlNode *node, const char *name)
{
    return g_str_equal(node->name, name);
}

static xmlNode *child_named(xmlNode *node, const char *name)
{
    xmlNode *child = xmlFirstElementChild(node);
    while (child != NULL && !is_named(child, name))
        child = xmlNextElementSibling(child);
    return child;
}

/* "" if it is absent. Free with g_free. */
static char *attribute_of(const xmlNode *node, const char *name)
{
    xmlChar *value = xmlGetProp(node, (const xmlChar *)name);
    char *copy = g_strdup(value == NULL ? "" : (const char *)value);
    xmlFree(value);
    return copy;
}

/* XHTML as plain text: a space stands for each break between blocks. */
static void append_text(GString *text, const xmlNode *node)
{
    static const char *const blocks[] = {"p",  "div", "br",  "li",         "td", "th",
                                         "dt", "dd",  "pre", "blockquote", NULL};
    for (const xmlNode *child = node == NULL ? NULL : node->children; child != NULL; child = child->next) {
        if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE) {
            g_string_append(text, (const char *)child->content);
        } else if (child->type == XML_ELEMENT_NODE) {
            const char *gap = g_strv_contains(blocks, (const char *)child->name) ? " " : "";
            append_text(g_string_append(text, gap), child);
            g_string_append(text, gap);
        }
    }
}

static char *value_of(xmlNode *value)
{
    g_autofree char *plain = attribute_of(value, "THE-VALUE");
    GString *text = g_string_new(plain);
    append_text(text, child_named(value, "THE-VALUE"));
    return g_strstrip(g_string_free(text, FALSE));
}

static const char *name_of(const struct document *document, xmlNode *value)
{
    g_autoptr(GString) reference = g_string_new(NULL);
    append_text(reference, child_named(value, "DEFINITION"));
    const char *name = g_hash_table_lookup(document->attribute_names, g_strstrip(reference->str));
    return name != NULL ? name : "";
}

static bool read_object(const struct document *document, xmlNode *object)
{
    g_autofree char *id = attribute_of(object, "LONG-NAME"), *text = attribute_of(object, "DESC");
    char **found[COLUMN_COUNT] = {&id, &text};
    int ranks[COLUMN_COUNT] = {0};
    bool is_heading = false;
    for (xmlNode *value = xmlFirstElementChild(child_named(object, "VALUES")); value != NULL;
         value = xmlNextElementSibling(value)) {
        const char *name = name_of(document, value);
        g_autofree char *content = value_of(value);
        enum column column = column_rank(COLUMN_TEXT, name) > 0 ? COLUMN_TEXT : COLUMN_ID;
        is_heading |= *content != '\0' &&
                      (g_str_equal(name, "ReqIF.ChapterName") || g_str_equal(name, "Object Heading"));
        if (*content == '\0' || column_rank(column, name) <= ranks[column])
            continue;
        ranks[column] = column_rank(column, name);
        g_free(*found[column]);
        *found[column] = g_steal_pointer(&content);
    }
    /* A heading may repeat itself as its name. */
    return (is_heading && ranks[COLUMN_TEXT] <= 1) ||
           list_add(document->list, id, text, source_line(document->source, xmlGetLineNo(object)),
                    document->diagnostics);
}

/* The format puts the definitions before the objects. */
static bool read_element(const struct document *document, xmlNode *element)
{
    if (is_named(element, "SPEC-OBJECT"))
        return read_object(document, element);
    if (g_str_has_prefix((const char *)element->name, "ATTRIBUTE-DEFINITION-"))
        g_hash_table_insert(document->attribute_names, attribute_of(element, "IDENTIFIER"),
                            attribute_of(element, "LONG-NAME"));
    for (xmlNode *child = xmlFirstElementChild(element); child != NULL; child = xmlNextElementSibling(child))
        if (!read_element(document, child))
            return false;
    return true;
}

bool list_read_reqif(struct requirement_list *list, const struct source *source,
                     struct diagnostics *diagnostics)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    xmlParserCtxt *context = xmlNewParserCtxt();
    xmlDoc *xml =
        xmlCtxtReadMemory(context, source->text, (int)source->length, NULL, NULL,
                          XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES);
    xmlNode *root = xmlDocGetRootElement(xml);
    bool is_reqif = root != NULL && is_named(root, "REQ-IF");
    if (!is_reqif) {
        const xmlError *error = root == NULL ? xmlCtxtGetLastError(context) : NULL;
        g_autofree char *problem =
            g_strchomp(g_strdup(error != NULL ? error->message : "its root is not REQ-IF"));
        diagnostic_hint(diagnostics_error(diagnostics,
                                          source_line(source, error != NULL ? MAX(error->line, 1) : 1),
                                          "this is not ReqIF: %s", problem),
                        "export the list again, as ReqIF 1.0 or later");
    }
    bool is_read = is_reqif && read_element(&(struct document){source, names, list, diagnostics}, root);
    xmlFreeDoc(xml);
    xmlFreeParserCtxt(context);
    return is_read;
}

bool list_read_reqifz(struct requirement_list *list, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) members = archive_members(list->source, "*.reqif", diagnostics);
    for (guint i = 0; members != NULL && i < members->len; i++)
        if (!list_read_reqif(list, members->pdata[i], diagnostics))
            return false;
    return members != NULL;
}
