/* An XMI file as a tree of elements that know their place, and what has been read of them: unread.c reports
 * the rest. Internal to this folder. */
#ifndef UMLRT_IMPORT_XMI_ELEMENT_H
#define UMLRT_IMPORT_XMI_ELEMENT_H
#include <string.h>

#include "cspt/source/diagnostics.h"
#include "umlrt-import/pool.h"

struct xmi_attribute {
    const char *name, *value; /* the name has no prefix */
    bool is_read;
    bool is_followed; /* what it refers to is among the element's links */
};

struct xmi_element {
    const char *tag, *uri; /* the local name, and its namespace or "" */
    const char *type;      /* "State" for uml:State; what the tag implies if none is written; else "" */
    const char *id;        /* or NULL */
    const char *text;      /* its content, if that is text; else "" */
    struct xmi_attribute *attributes;
    unsigned attribute_count;
    struct span span, content; /* the start tag, and what follows it up to the next tag */
    struct xmi_file *file;
    struct xmi_element *parent, *first_child, *next;
    /* It stands for an element that is in no file we have read, and says why: "which the file does not
     * define". */
    const char *absence;
    const char *missing_file;   /* the address, if that is why it is absent */
    bool is_in_library;         /* an absent element of a tool's own library */
    bool is_read, is_text_read; /* its attributes and children have marks of their own */
    bool is_dismissed;          /* nothing in it matters */
    GPtrArray *links;           /* of struct xmi_element: what else its meaning rests on; or NULL */
    GPtrArray *doubts;          /* of struct uml_unread; or NULL */
    struct uml_class *class;    /* what a class or a plain state machine has become; else NULL */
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

/* archive.c. Takes `source`, and yields the model in it if it is a zip archive, else itself. NULL after an
 * error. */
struct source *xmi_unpack(struct source *source, struct diagnostics *diagnostics);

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

/* These accept a NULL element, and yield NULL for what is not there. They mark what they find as read, so
 * call them only for something that is then translated. */
const char *xmi_attribute(const struct xmi_element *element, const char *name);
/* The first. */
struct xmi_element *xmi_child(const struct xmi_element *element, const char *tag);
/* A simple value, which may be written as an attribute or as a child. */
const char *xmi_value(const struct xmi_element *element, const char *name);
/* The text of an element with no children. */
const char *xmi_text(const struct xmi_element *element);
/* A value that these two do not recognise stays unread. */
bool xmi_value_is(const struct xmi_element *element, const char *name, const char *value);
bool xmi_flag(const struct xmi_element *element, const char *name, bool otherwise);
/* Marks an element that was found by walking the tree. */
void xmi_take(const struct xmi_element *element);
void xmi_dismiss(const struct xmi_element *element);

/* These look, and leave no mark. */
struct xmi_attribute *xmi_peek_attribute(const struct xmi_element *element, const char *name);
struct xmi_element *xmi_peek_child(const struct xmi_element *element, const char *tag);
const char *xmi_peek(const struct xmi_element *element, const char *name);
static inline bool xmi_has(const struct xmi_element *element, const char *name)
{
    return xmi_peek(element, name) != NULL;
}
/* Whether it only points to an element that is defined elsewhere. */
bool xmi_is_reference(const struct xmi_element *element);

/* Where the text of that value stands. */
struct span xmi_value_span(const struct xmi_element *element, const char *name);
bool xmi_is_blank(const char *text);
/* Whether `word` is in a list with blanks between, whose items may start or end with a `*`. */
bool xmi_is_among(const char *word, const char *list);
#endif
