#include "umlrt-import/xmi/element.h"

const char *xmi_attribute(const struct xmi_element *element, const char *name)
{
    for (unsigned i = 0; element != NULL && i < element->attribute_count; i++)
        if (strcmp(element->attributes[i].name, name) == 0)
            return element->attributes[i].value;
    return NULL;
}

struct xmi_element *xmi_child(const struct xmi_element *element, const char *tag)
{
    if (element != NULL)
        XMI_CHILDREN (child, element)
            if (xmi_has_tag(child, tag))
                return child;
    return NULL;
}

const char *xmi_value(const struct xmi_element *element, const char *name)
{
    const char *value = xmi_attribute(element, name);
    const struct xmi_element *child = value == NULL ? xmi_child(element, name) : NULL;
    return child != NULL ? child->text : value;
}

bool xmi_value_is(const struct xmi_element *element, const char *name, const char *value)
{
    const char *written = xmi_value(element, name);
    return written != NULL && g_ascii_strcasecmp(written, value) == 0;
}

bool xmi_flag(const struct xmi_element *element, const char *name, bool otherwise)
{
    if (xmi_value(element, name) == NULL)
        return otherwise;
    return xmi_value_is(element, name, "true") || xmi_value_is(element, name, "1");
}

struct span xmi_value_span(const struct xmi_element *element, const char *name)
{
    const struct xmi_element *child = xmi_attribute(element, name) == NULL ? xmi_child(element, name) : NULL;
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
