#include "umlrt-import/xmi/element.h"

struct xmi_attribute *xmi_peek_attribute(const struct xmi_element *element, const char *name)
{
    for (unsigned i = 0; element != NULL && i < element->attribute_count; i++)
        if (strcmp(element->attributes[i].name, name) == 0)
            return &element->attributes[i];
    return NULL;
}

struct xmi_element *xmi_peek_child(const struct xmi_element *element, const char *tag)
{
    if (element != NULL)
        XMI_CHILDREN (child, element)
            if (xmi_has_tag(child, tag))
                return child;
    return NULL;
}

const char *xmi_peek(const struct xmi_element *element, const char *name)
{
    const struct xmi_attribute *attribute = xmi_peek_attribute(element, name);
    if (attribute != NULL)
        return attribute->value;
    const struct xmi_element *child = xmi_peek_child(element, name);
    return child != NULL ? child->text : NULL;
}

bool xmi_is_reference(const struct xmi_element *element)
{
    return xmi_peek_attribute(element, "href") != NULL ||
           (element->id == NULL && xmi_peek_attribute(element, "idref") != NULL);
}

void xmi_take(const struct xmi_element *element)
{
    if (element != NULL)
        ((struct xmi_element *)element)->is_read = true;
}

void xmi_dismiss(const struct xmi_element *element)
{
    if (element != NULL)
        ((struct xmi_element *)element)->is_dismissed = true;
}

const char *xmi_attribute(const struct xmi_element *element, const char *name)
{
    struct xmi_attribute *attribute = xmi_peek_attribute(element, name);
    if (attribute == NULL)
        return NULL;
    attribute->is_read = true;
    return attribute->value;
}

struct xmi_element *xmi_child(const struct xmi_element *element, const char *tag)
{
    struct xmi_element *child = xmi_peek_child(element, tag);
    xmi_take(child);
    return child;
}

const char *xmi_text(const struct xmi_element *element)
{
    if (element == NULL)
        return NULL;
    xmi_take(element);
    ((struct xmi_element *)element)->is_text_read = true;
    return element->text;
}

const char *xmi_value(const struct xmi_element *element, const char *name)
{
    const char *value = xmi_attribute(element, name);
    return value != NULL ? value : xmi_text(xmi_peek_child(element, name));
}

bool xmi_value_is(const struct xmi_element *element, const char *name, const char *value)
{
    const char *written = xmi_peek(element, name);
    return written != NULL && g_ascii_strcasecmp(written, value) == 0 && xmi_value(element, name) != NULL;
}

bool xmi_flag(const struct xmi_element *element, const char *name, bool otherwise)
{
    if (xmi_value_is(element, name, "true") || xmi_value_is(element, name, "1"))
        return true;
    return !xmi_value_is(element, name, "false") && !xmi_value_is(element, name, "0") && otherwise;
}

struct span xmi_value_span(const struct xmi_element *element, const char *name)
{
    const struct xmi_element *child =
        xmi_peek_attribute(element, name) == NULL ? xmi_peek_child(element, name) : NULL;
    if (child != NULL)
        return child->content;
    const char *text = element->span.source->text, *end = text + element->span.end;
    size_t length = strlen(name);
    for (const char *at = text + element->span.start; at + length + 2 < end; at++) {
        const char *quote = at + length + 2;
        if (!g_ascii_isspace(*at) || strncmp(at + 1, name, length) != 0 || quote[-1] != '=')
            continue;
        const char *close = memchr(quote + 1, *quote, (size_t)(end - quote - 1));
        if (close != NULL)
            return (struct span){element->span.source, (uint32_t)(quote + 1 - text),
                                 (uint32_t)(close - text)};
    }
    return element->span;
}

bool xmi_is_blank(const char *text)
{
    return text == NULL || text[strspn(text, " \t\r\n")] == '\0';
}

bool xmi_is_among(const char *word, const char *list)
{
    size_t size = strlen(word);
    for (const char *item = list; *item != '\0'; item += strspn(item, " ")) {
        size_t length = strcspn(item, " "), rest = length - 1;
        if (item[0] == '*'      ? size >= rest && strncmp(word + size - rest, item + 1, rest) == 0
            : item[rest] == '*' ? strncmp(word, item, rest) == 0
                                : size == length && strncmp(word, item, length) == 0)
            return true;
        item += length;
    }
    return false;
}
