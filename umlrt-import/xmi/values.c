/* Names and values, as text. */
#include "umlrt-import/xmi/reader.h"

const char *xmi_name(struct xmi_reader *reader, const struct xmi_element *element)
{
    const char *name = xmi_value(element, "name");
    return name != NULL ? uml_pool_take(reader->pool, g_strstrip(g_strdup(name))) : "";
}

struct action_code *xmi_code(struct xmi_reader *reader, const char *text, struct span span, const char *owner)
{
    if (xmi_is_blank(text))
        return NULL;
    struct action_code *code = UML_NEW(reader->pool, struct action_code);
    *code = (struct action_code){
        .text = uml_pool_text(reader->pool, text), .language = "", .owner = owner, .span = span};
    if (reader->pending != NULL)
        g_ptr_array_add(reader->pending->texts, (char *)code->text);
    return code;
}

static struct action_code *in_language(struct xmi_reader *reader, struct action_code *code,
                                       const char *language)
{
    if (code != NULL && language != NULL)
        code->language = uml_pool_text(reader->pool, language);
    return code;
}

static struct action_code *value_code(struct xmi_reader *reader, const struct xmi_element *element,
                                      const char *name, const char *owner)
{
    const char *text = xmi_value(element, name);
    return text != NULL ? xmi_code(reader, text, xmi_value_span(element, name), owner) : NULL;
}

static bool is_like_c(const struct action_code *code)
{
    return g_regex_match_simple("^(c|cpp|cxx)?$|c\\+\\+", code->language, G_REGEX_CASELESS, 0);
}

static bool is_plain_call(const struct action_code *code)
{
    return g_regex_match_simple("^[\\w.]+(\\([\\w, ]*\\))?;?$", code->text, 0, 0);
}

struct action_code *xmi_sequence(struct xmi_reader *reader, struct action_code *first,
                                 struct action_code *second, const char *separator)
{
    if (first == NULL || second == NULL || !xmi_may_copy(reader, first->span, 1 + strlen(first->text) / 64))
        return first != NULL ? first : second;
    /* A mixture has only what all languages share. A send or a plain call fits any. */
    if (strcmp(first->language, second->language) != 0 && !is_plain_call(second))
        first->language = is_like_c(first) && is_like_c(second) ? "" : "several";
    first->text = xmi_format(reader, "%s%s%s", first->text, separator, second->text);
    first->is_name &= second->is_name;
    return first;
}

/* Bodies pair up with languages, and C++ is preferred. Those beyond the last language continue the one
 * before. */
struct action_code *xmi_opaque_body(struct xmi_reader *reader, const struct xmi_element *element,
                                    const char *owner)
{
    if (!xmi_is_blank(xmi_attribute(element, "body")))
        return in_language(reader, value_code(reader, element, "body", owner),
                           xmi_value(element, "language"));
    g_autoptr(GPtrArray) languages = g_ptr_array_new();
    XMI_CHILDREN (child, element)
        if (xmi_has_tag(child, "language"))
            g_ptr_array_add(languages, (char *)xmi_text(child));
    struct action_code *chosen = NULL;
    guint index = 0;
    XMI_CHILDREN (child, element) {
        if (!xmi_has_tag(child, "body"))
            continue;
        const char *language =
            index < languages->len ? languages->pdata[index] : xmi_attribute(element, "language");
        struct action_code *body =
            in_language(reader, xmi_code(reader, xmi_text(child), child->content, owner), language);
        if (index++ >= languages->len)
            chosen = xmi_sequence(reader, chosen,
                                  in_language(reader, body, chosen != NULL ? chosen->language : NULL), "\n");
        else if (body != NULL && chosen != NULL && strcmp(language, chosen->language) == 0)
            xmi_doubt(reader, element, "body", "has two bodies in one language, and only the first is read");
        else if (body != NULL && (chosen == NULL || (strstr(language, "C++") != NULL &&
                                                     strstr(chosen->language, "C++") == NULL)))
            chosen = body;
    }
    if (chosen != NULL && reader->tool == XMI_PAPYRUS_RT && *chosen->language != '\0' &&
        strstr(chosen->language, "C++") == NULL) {
        xmi_doubt(reader, element, "body",
                  "is in the language '%s', and Papyrus-RT generates code only from C++", chosen->language);
        return NULL;
    }
    if (chosen != NULL && reader->tool == XMI_RTIST && !is_like_c(chosen)) {
        xmi_doubt(reader, element, "body", "is in the language '%s', and only C++ is read", chosen->language);
        return NULL;
    }
    return chosen;
}

struct action_code *xmi_specification(struct xmi_reader *reader, const struct xmi_element *value,
                                      const char *owner)
{
    static const char *const defaults[][2] = {{"LiteralInteger", "0"},
                                              {"LiteralUnlimitedNatural", "0"},
                                              {"LiteralBoolean", "false"},
                                              {"LiteralReal", "0.0"}};
    /* A time expression or a duration wraps its value. */
    for (int level = 0; level < 2 && xmi_peek_child(value, "expr") != NULL; level++)
        value = xmi_target(reader, value, "expr");
    if (value == NULL || !xmi_is_present(reader, value, "%s", owner))
        return NULL;
    if (xmi_is(value, "InstanceValue"))
        return xmi_code(reader, xmi_name(reader, xmi_target(reader, value, "instance")), value->span, owner);
    if (xmi_has(value, "operand") || xmi_is(value, "DurationInterval") || xmi_is(value, "TimeInterval")) {
        diagnostic_hint(xmi_error(reader, value,
                                  "%s is a tree of expressions or an interval, which is not supported",
                                  owner),
                        "write it as an opaque expression");
        return NULL;
    }
    struct action_code *code = xmi_opaque_body(reader, value, owner);
    code = code != NULL ? code : value_code(reader, value, "value", owner);
    /* XML's numbers are never octal. */
    while (code != NULL && xmi_is_among(value->type, "LiteralInteger LiteralUnlimitedNatural") &&
           code->text[0] == '0' && g_ascii_isdigit(code->text[1]))
        code->text++;
    code = code != NULL ? code : value_code(reader, value, "symbol", owner);
    /* A literal with no value is zero or false, but its name may show that another was meant. */
    if (code == NULL && !xmi_is_real_time(reader) &&
        xmi_is_among(value->type, "LiteralInteger LiteralUnlimitedNatural LiteralBoolean LiteralReal") &&
        g_regex_match_simple("^true$|^-?[0.]*[1-9][\\d.]*\\s*\\w*$|[<>=]", xmi_name(reader, value),
                             G_REGEX_CASELESS, 0))
        xmi_doubt(reader, value, "name", "has no value, and so is zero or false, but is named '%s'",
                  xmi_name(reader, value));
    for (size_t i = 0; i < G_N_ELEMENTS(defaults) && code == NULL; i++)
        if (xmi_is(value, defaults[i][0]))
            code = xmi_code(reader, defaults[i][1], value->span, owner);
    return code;
}

struct action_code *xmi_feature_text(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *feature, const char *owner)
{
    const struct xmi_attribute *written = xmi_peek_attribute(element, feature);
    if (written != NULL && !g_hash_table_contains(element->file->by_id, written->value) &&
        xmi_peek_child(element, feature) == NULL)
        return value_code(reader, element, feature, owner);
    return xmi_specification(reader, xmi_target(reader, element, feature), owner);
}

struct action_code *xmi_name_as_code(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *owner)
{
    /* In UML-RT a name is only a name, and code is generated from bodies alone. */
    if (xmi_is_real_time(reader) || element == NULL || element->absence != NULL)
        return NULL;
    struct action_code *code = value_code(reader, element, "name", owner);
    if (code != NULL)
        code->is_name = true;
    return code;
}
