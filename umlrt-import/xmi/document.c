/* From bytes to elements. libxml2 does the parsing; it records only lines, so the place of each element is
 * found by passing over the start tags of the text, which is well-formed by then, in step with the tree. */
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include "umlrt-import/xmi/element.h"

enum { DEEPEST_ELEMENT = 256 };

struct complaint {
    char *message;
    int line, code;
};

struct conversion {
    struct xmi_file *file;
    struct uml_pool *pool;
    GHashTable *defined;
    const char *cursor;
};

static void note_error(void *data, xmlError *error)
{
    struct complaint *complaint = data;
    if (complaint->message != NULL || error->level != XML_ERR_FATAL)
        return;
    const char *message = error->message != NULL ? error->message : "";
    *complaint = (struct complaint){g_utf8_make_valid(message, (gssize)strcspn(message, "\n")), error->line,
                                    error->code};
}

static void stop(xmlParserCtxt *context, const char *message, int code)
{
    struct complaint *complaint = context->_private;
    if (complaint->message == NULL)
        *complaint = (struct complaint){g_strdup(message), context->input->line, code};
    xmlStopParser(context);
}

/* The option that lifts libxml2's limit on the size of a text lifts that on nesting too. */
static void start_element(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                          int namespace_count, const xmlChar **namespaces, int attribute_count,
                          int default_count, const xmlChar **attributes)
{
    xmlParserCtxt *context = data;
    if (context->nodeNr >= DEEPEST_ELEMENT)
        stop(context, "its elements lie more than 256 deep", XML_ERR_INTERNAL_ERROR);
    else
        xmlSAX2StartElementNs(data, name, prefix, uri, namespace_count, namespaces, attribute_count,
                              default_count, attributes);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libxml2 fixes the signature */
static void refuse_entity(void *data, const xmlChar *name G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                          const xmlChar *public_id G_GNUC_UNUSED, const xmlChar *system_id G_GNUC_UNUSED,
                          xmlChar *content G_GNUC_UNUSED)
{
    stop(data, "it declares an entity, which XMI has no use for", XML_ERR_ENTITY_PROCESSING);
}

static const char *advice(int code)
{
    switch (code) {
    case XML_ERR_ENTITY_PROCESSING:
        return "remove the DOCTYPE, and write out the text of its entities";
    case XML_ERR_INTERNAL_ERROR:
        return "export a smaller part of the model";
    case XML_ERR_INVALID_CHAR:
    case XML_ERR_INVALID_ENCODING:
    case XML_I18N_CONV_FAILED:
        return "save the file in the encoding that its first line declares";
    default:
        return "the file may be cut off or hold marks of a merge; save or export it again as XMI";
    }
}

static xmlDoc *parse(const struct source *source, struct diagnostics *diagnostics)
{
    struct complaint complaint = {0};
    xmlParserCtxt *context = xmlNewParserCtxt();
    context->_private = &complaint;
    context->sax->entityDecl = refuse_entity;
    context->sax->startElementNs = start_element;
    /* Faults of encoding bypass the context's handler. This one is the thread's own. */
    xmlSetStructuredErrorFunc(&complaint, (xmlStructuredErrorFunc)note_error);
    xmlDoc *document =
        xmlCtxtReadMemory(context, source->text, (int)source->length, NULL, NULL,
                          XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_COMPACT | XML_PARSE_HUGE);
    xmlSetStructuredErrorFunc(NULL, NULL);
    xmlFreeParserCtxt(context);
    if (complaint.message == NULL && xmlDocGetRootElement(document) != NULL)
        return document;
    struct diagnostic *error = diagnostics_error(
        diagnostics, source_line(source, (unsigned)MAX(complaint.line, 1)), "cannot read the file as XML: %s",
        complaint.message != NULL ? complaint.message : "it is empty");
    diagnostic_hint(error, "%s", advice(complaint.code));
    g_free(complaint.message);
    xmlFreeDoc(document);
    return NULL;
}

/* Messages quote the file, so its text must be UTF-8 like everything else. Takes `source`. */
static struct source *in_utf8(struct source *source, const char *encoding)
{
    gsize length = 0;
    g_autofree char *text =
        encoding != NULL && g_ascii_strcasecmp(encoding, "UTF-8") != 0
            ? g_convert(source->text, (gssize)source->length, "UTF-8", encoding, NULL, &length, NULL)
            : NULL;
    if (text == NULL)
        return source;
    struct source *converted = source_from_bytes(source->path, text, length);
    source_free(source);
    return converted;
}

static const char *find(const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    return found != NULL ? found : text + strlen(text);
}

static void locate(struct conversion *conversion, struct xmi_element *element)
{
    const char *start = strchrnul(conversion->cursor, '<');
    while (*start != '\0' && start[1] != '\0' && strchr("/!?", start[1]) != NULL) {
        const char *rest = strncmp(start, "<!--", 4) == 0  ? find(start, "-->")
                           : strncmp(start, "<![", 3) == 0 ? find(start, "]]>")
                           : start[1] == '?'               ? find(start, "?>")
                                                           : start + 1;
        start = strchrnul(rest, '<');
    }
    const char *end = start + strcspn(start, "\"'>");
    while (*end == '"' || *end == '\'') {
        end = strchrnul(end + 1, *end);
        end += *end != '\0';
        end += strcspn(end, "\"'>");
    }
    end += *end != '\0';
    const struct source *source = conversion->file->source;
    element->span = (struct span){source, (uint32_t)(start - source->text), (uint32_t)(end - source->text)};
    static const char quoted[] = "<![CDATA[";
    bool is_quoted = strncmp(end, quoted, strlen(quoted)) == 0;
    const char *first = is_quoted ? end + strlen(quoted) : end,
               *last = is_quoted ? find(first, "]]>") : strchrnul(first, '<');
    element->content =
        (struct span){source, (uint32_t)(first - source->text), (uint32_t)(last - source->text)};
    conversion->cursor = end;
}

static const char *implied_type(const struct xmi_element *element)
{
    static const char *const implied[][2] = {
        {"region", "Region"},
        {"transition", "Transition"},
        {"trigger", "Trigger"},
        {"connectionPoint", "Pseudostate"},
        {"ownedAttribute", "Property"},
        {"connection", "ConnectionPointReference"},
        {"ownedPort", "Port"},
        {"ownedConnector", "Connector"},
        {"ownedOperation", "Operation"},
        {"ownedRule", "Constraint"},
        {"end", "ConnectorEnd"},
        {"ownedParameter", "Parameter"},
        {"generalization", "Generalization"},
        {"ownedLiteral", "EnumerationLiteral"},
        {"ownedReception", "Reception"},
        {"deferrableTrigger", "Trigger"},
    };
    if (g_str_has_suffix(element->uri, "/UML") || strstr(element->uri, "omg.org/spec/UML") != NULL)
        return element->tag;
    for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
        if (xmi_has_tag(element, implied[i][0]))
            return implied[i][1];
    return "";
}

static const char *text_of(struct uml_pool *pool, const xmlNode *node)
{
    xmlChar *content = xmlNodeGetContent(node);
    const char *text = uml_pool_text(pool, content != NULL ? (const char *)content : "");
    xmlFree(content);
    return text;
}

/* XMI has no use for text between elements. The first that is not blank, or "". */
static const char *stray_text(struct uml_pool *pool, const xmlNode *node)
{
    for (const xmlNode *child = node->children; child != NULL; child = child->next)
        if (child->type == XML_TEXT_NODE && !xmi_is_blank((const char *)child->content))
            return text_of(pool, child);
    return "";
}

static void read_attributes(struct uml_pool *pool, const xmlNode *node, struct xmi_element *element)
{
    size_t count = 0;
    for (const xmlAttr *attribute = node->properties; attribute != NULL; attribute = attribute->next)
        count++;
    element->attributes = uml_pool_keep(pool, g_new(struct xmi_attribute, count), g_free);
    for (const xmlAttr *attribute = node->properties; attribute != NULL; attribute = attribute->next) {
        const char *name = uml_pool_text(pool, (const char *)attribute->name);
        const char *value = text_of(pool, (const xmlNode *)attribute), *colon = strchr(value, ':');
        if (attribute->ns != NULL && strcmp(name, "type") == 0)
            element->type = colon != NULL ? colon + 1 : value;
        else if (attribute->ns != NULL && strcmp(name, "id") == 0)
            element->id = value;
        else
            element->attributes[element->attribute_count++] =
                (struct xmi_attribute){.name = name, .value = value};
    }
}

static void index_element(struct conversion *conversion, struct xmi_element *element, bool is_aside)
{
    if (element->id == NULL || xmi_is_reference(element))
        return;
    bool is_definition = !is_aside && g_hash_table_add(conversion->defined, (char *)element->id);
    if (is_definition)
        g_ptr_array_add(conversion->file->definitions, element);
    if (is_definition || !g_hash_table_contains(conversion->file->by_id, element->id))
        g_hash_table_insert(conversion->file->by_id, (char *)element->id, element);
}

/* DEEPEST_ELEMENT bounds the recursion. */
static struct xmi_element *convert(struct conversion *conversion, xmlNode *node, struct xmi_element *parent,
                                   bool is_aside)
{
    struct uml_pool *pool = conversion->pool;
    struct xmi_element *element = UML_NEW(pool, struct xmi_element);
    element->tag = uml_pool_text(pool, (const char *)node->name);
    element->uri =
        node->ns != NULL && node->ns->href != NULL ? uml_pool_text(pool, (const char *)node->ns->href) : "";
    element->type = implied_type(element);
    element->text = xmlFirstElementChild(node) == NULL ? text_of(pool, node) : stray_text(pool, node);
    element->file = conversion->file;
    element->parent = parent;
    locate(conversion, element);
    read_attributes(pool, node, element);
    is_aside |= xmi_has_tag(element, "eAnnotations") || xmi_has_tag(element, "Extension") ||
                xmi_is(element, "Profile");
    element->is_dismissed = is_aside;
    index_element(conversion, element, is_aside);
    struct xmi_element **link = &element->first_child;
    for (xmlNode *child = xmlFirstElementChild(node); child != NULL; child = xmlNextElementSibling(child)) {
        *link = convert(conversion, child, element, is_aside);
        link = &(*link)->next;
    }
    return element;
}

struct xmi_file *xmi_file_parse(struct source *source, GPtrArray *sources, struct uml_pool *pool,
                                struct diagnostics *diagnostics)
{
    source = xmi_unpack(source, diagnostics);
    xmlDoc *document = source != NULL ? parse(source, diagnostics) : NULL;
    if (document == NULL) {
        source_free(source);
        return NULL;
    }
    source = in_utf8(source, (const char *)document->encoding);
    g_ptr_array_add(sources, source);
    struct xmi_file *file = UML_NEW(pool, struct xmi_file);
    *file = (struct xmi_file){.source = source,
                              .definitions = uml_pool_list(pool),
                              .by_id = uml_pool_table(pool, g_str_hash, g_str_equal)};
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
    file->root = convert(&(struct conversion){file, pool, defined, source->text},
                         xmlDocGetRootElement(document), NULL, false);
    xmlFreeDoc(document);
    return file;
}
