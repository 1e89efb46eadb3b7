/* Names, values and behaviours, as text. */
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

/* One after the other. Either may be NULL. */
static struct action_code *sequence(struct xmi_reader *reader, struct action_code *first,
                                    struct action_code *second, const char *separator)
{
    if (first == NULL || second == NULL || !xmi_may_copy(reader, first->span, 1 + strlen(first->text) / 64))
        return first != NULL ? first : second;
    first->text = xmi_format(reader, "%s%s%s", first->text, separator, second->text);
    first->is_name &= second->is_name;
    return first;
}

/* Bodies pair up with languages, and C++ is preferred. Those beyond the last language continue the one
 * before. */
static struct action_code *opaque_body(struct xmi_reader *reader, const struct xmi_element *element,
                                       const char *owner)
{
    if (xmi_attribute(element, "body") != NULL)
        return in_language(reader, value_code(reader, element, "body", owner),
                           xmi_value(element, "language"));
    g_autoptr(GPtrArray) languages = g_ptr_array_new();
    XMI_CHILDREN (child, element)
        if (xmi_has_tag(child, "language"))
            g_ptr_array_add(languages, (char *)child->text);
    struct action_code *chosen = NULL;
    guint index = 0;
    XMI_CHILDREN (child, element) {
        if (!xmi_has_tag(child, "body"))
            continue;
        const char *language =
            index < languages->len ? languages->pdata[index] : xmi_attribute(element, "language");
        struct action_code *body =
            in_language(reader, xmi_code(reader, child->text, child->content, owner), language);
        if (index++ >= languages->len)
            chosen = sequence(reader, chosen, body, "\n");
        else if (body != NULL && (chosen == NULL || (strstr(language, "C++") != NULL &&
                                                     strstr(chosen->language, "C++") == NULL)))
            chosen = body;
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
    for (int level = 0; level < 2 && xmi_child(value, "expr") != NULL; level++)
        value = xmi_child(value, "expr");
    if (value == NULL || !xmi_is_present(reader, value, "%s", owner))
        return NULL;
    if (xmi_is(value, "InstanceValue"))
        return xmi_code(reader, xmi_name(reader, xmi_target(reader, value, "instance")), value->span, owner);
    if (xmi_child(value, "operand") != NULL || xmi_is(value, "DurationInterval") ||
        xmi_is(value, "TimeInterval")) {
        diagnostic_hint(xmi_error(reader, value,
                                  "%s is a tree of expressions or an interval, which is not supported",
                                  owner),
                        "write it as an opaque expression");
        return NULL;
    }
    struct action_code *code = opaque_body(reader, value, owner);
    code = code != NULL ? code : value_code(reader, value, "value", owner);
    code = code != NULL ? code : value_code(reader, value, "symbol", owner);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults) && code == NULL; i++)
        if (xmi_is(value, defaults[i][0]))
            code = xmi_code(reader, defaults[i][1], value->span, owner);
    return code;
}

struct action_code *xmi_feature_text(struct xmi_reader *reader, const struct xmi_element *element,
                                     const char *feature, const char *owner)
{
    const char *written = xmi_attribute(element, feature);
    if (written != NULL && !g_hash_table_contains(element->file->by_id, written))
        return value_code(reader, element, feature, owner);
    return xmi_specification(reader, xmi_target(reader, element, feature), owner);
}

static struct action_code *name_as_code(struct xmi_reader *reader, const struct xmi_element *element,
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

static struct action_code *action(struct xmi_reader *reader, const struct xmi_element *node,
                                  const char *owner)
{
    struct action_code *body = opaque_body(reader, node, owner);
    if (xmi_is(node, "SendSignalAction") && xmi_value(node, "signal") != NULL)
        return name_as_code(reader, xmi_target(reader, node, "signal"), owner);
    if (xmi_is(node, "OpaqueAction"))
        return body != NULL ? body : name_as_code(reader, node, owner);
    if (!xmi_is(node, "InitialNode") && !g_str_has_suffix(node->type, "FinalNode") &&
        !xmi_is(node, "ReadSelfAction"))
        diagnostic_hint(
            xmi_error(reader, node, "%s is an activity with a %s, which is not supported", owner, node->type),
            "use opaque actions and sends in a row, or one opaque behaviour");
    return NULL;
}

/* Some tools write `true` for no guard. */
static void refuse_guarded_flow(struct xmi_reader *reader, const struct xmi_element *edge, const char *owner)
{
    const struct action_code *guard = xmi_feature_text(reader, edge, "guard", owner);
    if (guard != NULL && g_ascii_strcasecmp(guard->text, "true") != 0)
        diagnostic_hint(
            xmi_error(reader, edge, "%s is an activity with a guarded flow, which is not supported", owner),
            "use an opaque behaviour with an `if`");
}

/* An activity whose nodes form one chain of control flows. */
static struct action_code *activity(struct xmi_reader *reader, const struct xmi_element *element,
                                    const char *owner)
{
    g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    const GPtrArray *edges = xmi_targets(reader, element, "edge"),
                    *nodes = xmi_targets(reader, element, "node");
    bool is_chain = xmi_value(element, "structuredNode") == NULL && xmi_value(element, "ownedNode") == NULL;
    UML_EACH (struct xmi_element, edge, edges)
        refuse_guarded_flow(reader, edge, owner);
    UML_EACH (struct xmi_element, edge, edges)
        if (xmi_is(edge, "ControlFlow"))
            is_chain &= g_hash_table_insert(successors, xmi_target(reader, edge, "source"),
                                            xmi_target(reader, edge, "target")) &&
                        g_hash_table_add(reached, xmi_target(reader, edge, "target"));
    const struct xmi_element *first = NULL;
    UML_EACH (struct xmi_element, node, nodes)
        if (!g_hash_table_contains(reached, node) &&
            (!xmi_is(node, "ReadSelfAction") || g_hash_table_contains(successors, node))) {
            is_chain &= first == NULL;
            first = node;
        }
    if (!is_chain || first == NULL) {
        diagnostic_hint(
            xmi_error(reader, element, "%s is an activity whose actions are not in one row", owner),
            "join them by control flows, or use an opaque behaviour");
        return NULL;
    }
    struct action_code *code = NULL;
    for (const struct xmi_element *node = first; node != NULL; node = g_hash_table_lookup(successors, node))
        code = sequence(reader, code, action(reader, node, owner), "\n;");
    return code;
}

static struct action_code *one_behaviour(struct xmi_reader *reader, const struct xmi_element *behaviour,
                                         const char *owner)
{
    if (!xmi_is_present(reader, behaviour, "%s", owner) || xmi_excludes(reader, behaviour))
        return NULL;
    if (xmi_child(behaviour, "node") != NULL || xmi_child(behaviour, "structuredNode") != NULL ||
        xmi_child(behaviour, "ownedNode") != NULL)
        return activity(reader, behaviour, owner);
    if (xmi_child(behaviour, "region") != NULL || xmi_child(behaviour, "fragment") != NULL) {
        diagnostic_hint(
            xmi_error(reader, behaviour, "%s is a %s, which is not supported there", owner, behaviour->type),
            "use an opaque behaviour");
        return NULL;
    }
    struct action_code *body = opaque_body(reader, behaviour, owner);
    body = body != NULL ? body : name_as_code(reader, behaviour, owner);
    return body != NULL ? body : name_as_code(reader, xmi_target(reader, behaviour, "specification"), owner);
}

struct action_code *xmi_behaviour(struct xmi_reader *reader, const GPtrArray *layers, const char *feature,
                                  const char *owner)
{
    struct action_code *result = NULL;
    UML_EACH (struct xmi_element, layer, layers) {
        if (xmi_value(layer, feature) == NULL)
            continue;
        const GPtrArray *behaviours = xmi_targets(reader, layer, feature);
        struct action_code *code = NULL;
        UML_EACH (struct xmi_element, behaviour, behaviours)
            code = sequence(reader, code, one_behaviour(reader, behaviour, owner), "\n;");
        if (code != NULL)
            code->inherited = result;
        result = code;
    }
    return result;
}
