/* References, and the neighbouring files that they lead to. A file is read when something needs it. */
#include "umlrt-import/xmi/reader.h"

/* How far up from a model its workspace is sought. */
enum { MAXIMUM_FOLDERS_UP = 6 };

static bool is_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* `Project/folder/File.emx`, in a workspace that holds `folder` or in the project's own folder under any
 * name. */
static char *find_in_workspace(const char *folder, const char *resource)
{
    const char *in_project = strchr(resource, '/');
    g_autoptr(GString) above = g_string_new(folder);
    for (int level = 0; level <= MAXIMUM_FOLDERS_UP; level++, g_string_append(above, "/..")) {
        g_autofree char *by_name = g_build_filename(above->str, resource, NULL);
        if (is_file(by_name))
            return g_steal_pointer(&by_name);
        g_autofree char *within = g_build_filename(above->str, in_project, NULL);
        if (is_file(within))
            return g_steal_pointer(&within);
    }
    return NULL;
}

/* An address on another machine is never opened: only the file's name is tried, beside the model. */
char *xmi_find_file(const struct source *from, const char *address)
{
    static const char workspace[] = "platform:/resource/";
    g_autofree char *folder = g_path_get_dirname(from->path);
    char *path = NULL;
    if (g_str_has_prefix(address, workspace))
        path = find_in_workspace(folder, address + strlen(workspace));
    else if (strchr(address, ':') == NULL && !g_path_is_absolute(address))
        path = g_build_filename(folder, address, NULL);
    if (path != NULL && is_file(path))
        return path;
    g_free(path);
    g_autofree char *name = g_path_get_basename(address);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    return is_file(beside) ? g_steal_pointer(&beside) : NULL;
}

static const char *path_key(struct xmi_reader *reader, const char *path)
{
    return uml_pool_take(reader->scratch, g_canonicalize_filename(path, NULL));
}

static struct xmi_file *open_file(struct xmi_reader *reader, const struct xmi_element *mention,
                                  const char *address, bool is_own)
{
    g_autofree char *path = xmi_find_file(mention->file->source, address);
    void *known = NULL;
    if (path == NULL ||
        g_hash_table_lookup_extended(reader->files_by_path, path_key(reader, path), NULL, &known))
        return known;
    if (g_hash_table_size(reader->files_by_path) >= XMI_MAXIMUM_FILES) {
        if (g_hash_table_size(reader->files_by_path) == XMI_MAXIMUM_FILES)
            diagnostics_error(reader->diagnostics, mention->span,
                              "the model is spread over more than %d files", XMI_MAXIMUM_FILES);
        g_hash_table_insert(reader->files_by_path, (char *)path_key(reader, path), NULL);
        return NULL;
    }
    g_hash_table_insert(reader->files_by_path, (char *)path_key(reader, path), NULL);
    struct source *source = source_read(path, mention->span, reader->diagnostics);
    return source != NULL ? xmi_add_file(reader, source, is_own) : NULL;
}

static struct xmi_element *absent(struct xmi_reader *reader, const struct xmi_element *mention,
                                  const char *id, const char *name, const char *absence)
{
    struct xmi_element *element = UML_NEW(reader->scratch, struct xmi_element);
    *element = (struct xmi_element){.tag = "",
                                    .uri = "",
                                    .type = mention->id == NULL ? mention->type : "",
                                    .id = id,
                                    .text = "",
                                    .span = mention->span,
                                    .file = mention->file,
                                    .absence = absence};
    element->attributes = UML_NEW(reader->scratch, struct xmi_attribute);
    element->attributes[0] = (struct xmi_attribute){.name = "name", .value = name};
    element->attribute_count = name != NULL;
    return element;
}

static struct xmi_element *by_id(struct xmi_reader *reader, const struct xmi_element *mention, const char *id)
{
    struct xmi_element *found = g_hash_table_lookup(mention->file->by_id, id);
    return found != NULL ? found
                         : absent(reader, mention, id, NULL,
                                  xmi_format(reader, "'%s', which the file does not define", id));
}

static char *unescaped(const char *text, size_t length)
{
    char *plain = g_uri_unescape_segment(text, text + length, NULL);
    if (plain != NULL && g_utf8_validate(plain, -1, NULL))
        return plain;
    g_free(plain);
    return g_strndup(text, length);
}

static struct xmi_element *by_href(struct xmi_reader *reader, const struct xmi_element *mention,
                                   const char *href, bool is_own)
{
    size_t length = strcspn(href, "#");
    const char *fragment = href + length + (href[length] == '#');
    const char *id = uml_pool_take(reader->scratch, unescaped(fragment, strcspn(fragment, "?")));
    g_autofree char *address = unescaped(href, length);
    if (length == 0)
        return by_id(reader, mention, id);
    const char *name = xmi_library_name(reader, href, id);
    bool is_library = name != NULL || xmi_is_library(href);
    struct xmi_file *file = name == NULL ? open_file(reader, mention, address, is_own) : NULL;
    struct xmi_element *found = file != NULL ? g_hash_table_lookup(file->by_id, id) : NULL;
    if (found != NULL)
        return found;
    found = absent(reader, mention, id, name,
                   file != NULL ? xmi_format(reader, "'%s', which '%s' does not define", id, address)
                                : xmi_format(reader, "in '%s', which was not found", address));
    found->is_in_library = is_library;
    found->missing_file = file == NULL ? uml_pool_text(reader->pool, address) : NULL;
    return found;
}

void xmi_link(struct xmi_reader *reader, const struct xmi_element *from, const struct xmi_element *to)
{
    if (from->links == NULL)
        ((struct xmi_element *)from)->links = uml_pool_list(reader->scratch);
    g_ptr_array_add(from->links, (void *)to);
}

struct xmi_element *xmi_resolve(struct xmi_reader *reader, struct xmi_element *element)
{
    if (!xmi_is_reference(element))
        return element;
    const char *href = xmi_attribute(element, "href");
    struct xmi_element *target = href != NULL ? by_href(reader, element, href, false)
                                              : by_id(reader, element, xmi_attribute(element, "idref"));
    if (element->links == NULL)
        xmi_link(reader, element, target);
    return target;
}

static void add_named_targets(struct xmi_reader *reader, const struct xmi_element *element,
                              struct xmi_attribute *attribute, GPtrArray *targets)
{
    g_auto(GStrv) ids = g_strsplit_set(attribute->value, " \t\r\n", 0);
    for (char **id = ids; *id != NULL; id++) {
        const char *kept = uml_pool_text(reader->scratch, *id);
        /* EMF can also write `uml:Class other.uml#id`. */
        if (*kept == '\0' || (id[1] != NULL && strchr(id[1], '#') != NULL && strchr(kept, '#') == NULL &&
                              strchr(kept, ':') != NULL))
            continue;
        struct xmi_element *target =
            strchr(kept, '#') != NULL ? by_href(reader, element, kept, false) : by_id(reader, element, kept);
        if (target->parent != element || !xmi_has_tag(target, attribute->name))
            g_ptr_array_add(targets, target);
        if (!attribute->is_followed)
            xmi_link(reader, element, target);
    }
    attribute->is_read = attribute->is_followed = true;
}

GPtrArray *xmi_targets(struct xmi_reader *reader, const struct xmi_element *element, const char *feature)
{
    GPtrArray *targets = uml_pool_list(reader->scratch);
    if (element == NULL)
        return targets;
    XMI_CHILDREN (child, element) {
        if (!xmi_has_tag(child, feature))
            continue;
        xmi_take(child);
        if (!xmi_flag(child, "nil", false))
            g_ptr_array_add(targets, xmi_resolve(reader, child));
    }
    struct xmi_attribute *attribute = xmi_peek_attribute(element, feature);
    if (attribute != NULL)
        add_named_targets(reader, element, attribute, targets);
    /* A type of which only the name is used is unknown, whatever it holds. */
    if (!xmi_is_among(feature, "type supplier"))
        UML_EACH (struct xmi_element, target, targets)
            xmi_take(target);
    return targets;
}

struct xmi_element *xmi_target(struct xmi_reader *reader, const struct xmi_element *element,
                               const char *feature)
{
    if (!xmi_has(element, feature))
        return NULL;
    const GPtrArray *targets = xmi_targets(reader, element, feature);
    UML_EACH (struct xmi_element, other, targets) {
        const struct xmi_element *first = targets->pdata[0];
        if (other != first && (other->id == NULL || g_strcmp0(other->id, first->id) != 0))
            xmi_doubt(reader, element, feature, "has more than one '%s', and only the first is read",
                      feature);
    }
    return targets->len > 0 ? targets->pdata[0] : NULL;
}

bool xmi_is_present(struct xmi_reader *reader, const struct xmi_element *element, const char *role, ...)
{
    if (element->absence == NULL)
        return true;
    va_list arguments;
    va_start(arguments, role);
    g_autofree char *subject = g_strdup_vprintf(role, arguments);
    va_end(arguments);
    const char *fault = xmi_format(reader, "%s is %s", subject, element->absence);
    diagnostic_hint(xmi_error(reader, element, "%s", fault), "%s",
                    element->missing_file != NULL ? "put that file beside the model"
                                                  : "repair the reference in the modelling tool");
    if (element->missing_file != NULL && reader->pending != NULL)
        uml_add_unread(reader->model, reader->pending->class->missing, element->span, element->missing_file,
                       fault);
    return false;
}

/* RTist keeps a part of a model in an .efx file, and Papyrus in another .uml file. */
static bool is_fragment(const struct xmi_element *element)
{
    const char *href = xmi_peek(element, "href");
    return href != NULL && (strstr(href, ".efx#") != NULL || strstr(href, ".uml#") != NULL) &&
           !xmi_is_library(href) &&
           (xmi_has_tag(element, "packagedElement") || xmi_has_tag(element, "nestedClassifier") ||
            xmi_has_tag(element, "ownedBehavior"));
}

static bool encloses(const struct xmi_element *outer, const struct xmi_element *inner)
{
    while (inner != NULL && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

static void read_fragments(struct xmi_reader *reader, const struct xmi_file *file)
{
    UML_EACH (struct xmi_element, owner, file->definitions)
        XMI_CHILDREN (child, owner) {
            if (!is_fragment(child))
                continue;
            struct xmi_element *fragment = by_href(reader, child, xmi_attribute(child, "href"), file->is_own);
            if (fragment->absence == NULL && !encloses(fragment, owner))
                fragment->parent = owner;
            else if (file->is_own)
                xmi_is_present(reader, fragment, "a fragment of '%s'", xmi_name(reader, owner));
        }
}

struct xmi_file *xmi_add_file(struct xmi_reader *reader, struct source *source, bool is_own)
{
    struct xmi_file *file =
        xmi_file_parse(source, reader->model->sources, reader->scratch, reader->diagnostics);
    if (file == NULL)
        return NULL;
    file->is_own = is_own;
    g_ptr_array_add(reader->files, file);
    g_hash_table_insert(reader->files_by_path, (char *)path_key(reader, file->source->path), file);
    xmi_index_file(reader, file);
    read_fragments(reader, file);
    return file;
}
