/* An XMI file as a tree of elements that know their place. Internal to this folder. */
#ifndef UMLRT_IMPORT_XMI_ELEMENT_H
#define UMLRT_IMPORT_XMI_ELEMENT_H
#include <string.h>

#include "cspt/source/diagnostics.h"
#include "umlrt-import/model/pool.h"

struct xmi_attribute {
    const char *name, *value; /* the name has no prefix */
};

struct xmi_element {
    const char *tag, *uri; /* the local name, and its namespace or "" */
    const char *type;      /* "State" for uml:State; what the tag implies if none is written; else "" */
    const char *id;        /* or NULL */
    const char *text;      /* of an element with no children; else "" */
    struct xmi_attribute *attributes;
    unsigned attribute_count;
    struct span span, content; /* the start tag, and what follows it up to the next tag */
    struct xmi_file *file;
    struct xmi_element *parent, *first_child, *next;
    /* It stands for an element that is in no file we have read, and says why: "which the file does not
     * define". */
    const char *absence;
    bool is_in_library; /* an absent element of a tool's own library */
};

struct xmi_file {
    const struct source *source;
    struct xmi_element *root;
    /* The elements that have an ID and are no mere reference, in order and each ID once, less those in
     * annotations, extensions and profiles. */
    GPtrArray *definitions;
    GHashTable *by_id; /* those others too */
    bool is_own;       /* the named file, or a fragment of it */
};

/* Takes `source`, and adds it to `sources`, in UTF-8. NULL after an error. */
struct xmi_file *xmi_file_parse(struct source *source, GPtrArray *sources, struct uml_pool *pool,
                                struct diagnostics *diagnostics);

#define XMI_CHILDREN(child, element)                                                                         \
    for (struct xmi_element * (child) = (element)->first_child; (child) != NULL; (child) = (child)->next)

static inline bool xmi_is(const struct xmi_element *element, const char *type)
{
    return element != NULL && strcmp(element->type, type) == 0;
}

static inline bool xmi_has_tag(const struct xmi_element *element, const char *tag)
{
    return strcmp(element->tag, tag) == 0;
}

/* These accept a NULL element, and yield NULL for what is not there. */
const char *xmi_attribute(const struct xmi_element *element, const char *name);
struct xmi_element *xmi_child(const struct xmi_element *element, const char *tag);
/* A simple value, which may be written as an attribute or as a child. */
const char *xmi_value(const struct xmi_element *element, const char *name);
bool xmi_value_is(const struct xmi_element *element, const char *name, const char *value);
bool xmi_flag(const struct xmi_element *element, const char *name, bool otherwise);

/* Where the text of that value stands. */
struct span xmi_value_span(const struct xmi_element *element, const char *name);
bool xmi_is_blank(const char *text);
#endif
