/* An activity whose actions form one chain of control flows, as the code that does the same. */
#include "umlrt-import/xmi/reader.h"

struct activity {
    struct xmi_reader *reader;
    const struct xmi_element *element;
    const char *owner;
    GHashTable *successors, *reached; /* by control flows */
    GHashTable *feeders;              /* from a pin to the action whose result flows into it */
    unsigned steps;                   /* the nodes that do something */
    bool is_refused;
};

/* It yields a value and changes nothing, so it needs no place in the chain. */
static bool only_reads(const struct xmi_element *node)
{
    return xmi_is_among(node->type, "ReadSelfAction ReadStructuralFeatureAction ValueSpecificationAction");
}

static bool is_marker(const struct xmi_element *node)
{
    return xmi_is_among(node->type, "InitialNode *FinalNode");
}

static const char *refuse(struct activity *activity, const char *what)
{
    xmi_doubt(activity->reader, activity->element, "node", "is an activity with %s, which is not supported",
              what);
    activity->is_refused = true;
    return "";
}

static const char *text_of(const struct action_code *code)
{
    return code != NULL ? code->text : "";
}

static bool is_on_self(const struct activity *activity, const struct xmi_element *action)
{
    const struct xmi_element *feeder =
        g_hash_table_lookup(activity->feeders, xmi_target(activity->reader, action, "object"));
    return feeder == NULL || xmi_is(feeder, "ReadSelfAction");
}

/* The value on a pin, as an expression; "" if nothing gives it one. */
static const char *pin_value(struct activity *activity, const struct xmi_element *pin, bool is_target)
{
    struct xmi_reader *reader = activity->reader;
    const struct xmi_element *feeder = xmi_is(pin, "ActionInputPin")
                                           ? xmi_target(reader, pin, "fromAction")
                                           : g_hash_table_lookup(activity->feeders, pin);
    if (feeder == NULL || xmi_is(feeder, "ValueSpecificationAction"))
        return text_of(xmi_feature_text(reader, feeder != NULL ? feeder : pin, "value", activity->owner));
    if (xmi_is(feeder, "ReadSelfAction"))
        return "self";
    /* With other actions about, the value may have changed between its reading and its use. */
    if (xmi_is(feeder, "ReadStructuralFeatureAction") && is_on_self(activity, feeder) &&
        (is_target || activity->steps == 1))
        return xmi_name(reader, xmi_target(reader, feeder, "structuralFeature"));
    return refuse(activity, xmi_format(reader, "a value that flows from a %s", feeder->type));
}

/* `way.name(arguments)`, where the way is the port, or else the target. NULL if the name alone says it all.
 */
static const char *invocation(struct activity *activity, const struct xmi_element *node, const char *name)
{
    struct xmi_reader *reader = activity->reader;
    const char *target = pin_value(activity, xmi_target(reader, node, "target"), true),
               *port = xmi_name(reader, xmi_target(reader, node, "onPort"));
    if (*port != '\0' && *target != '\0' && strcmp(target, "self") != 0)
        refuse(activity, "a send to a port of another object");
    /* An operation of the object itself is simply called. */
    const char *way = *port != '\0'                                                        ? port
                      : xmi_is(node, "CallOperationAction") && strcmp(target, "self") == 0 ? ""
                                                                                           : target;
    const GPtrArray *pins = xmi_targets(reader, node, "argument");
    if (*way == '\0' && pins->len == 0)
        return NULL;
    if (!g_regex_match_simple("^[\\w:]*$", xmi_format(reader, "%s%s", way, name), 0, 0))
        refuse(activity, xmi_format(reader, "a target or arguments for '%s', which is no identifier", name));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s%s%s(", way, *way != '\0' ? "." : "", name);
    UML_EACH (struct xmi_element, pin, pins) {
        const char *value = pin_value(activity, pin, false);
        g_string_append_printf(text, "%s%s", pin_at > 0 ? ", " : "", *value != '\0' ? value : "empty_pin");
    }
    return uml_pool_take(reader->pool, g_string_free(g_string_append_c(text, ')'), FALSE));
}

static struct action_code *send_or_call(struct activity *activity, const struct xmi_element *node,
                                        const char *feature)
{
    struct xmi_reader *reader = activity->reader;
    struct xmi_element *subject = xmi_target(reader, node, feature);
    if (subject != NULL && !xmi_is_present(reader, subject, "the %s in %s", feature, activity->owner))
        return NULL;
    if (xmi_is(subject, "Signal"))
        xmi_note_signal(reader, node, subject);
    const struct xmi_element *named = subject != NULL ? subject : node;
    if (*xmi_name(reader, named) == '\0')
        refuse(activity, xmi_format(reader, "an action that names no %s", feature));
    const char *text = invocation(activity, node, xmi_name(reader, named));
    if (text == NULL && xmi_is(subject, "Operation"))
        text = xmi_format(reader, "%s()", xmi_name(reader, subject));
    return text != NULL ? xmi_code(reader, text, node->span, activity->owner)
                        : xmi_name_as_code(reader, named, activity->owner);
}

/* The called behaviour is written out in the place of the call. */
static struct action_code *call_behaviour(struct activity *activity, const struct xmi_element *node)
{
    struct xmi_reader *reader = activity->reader;
    const struct xmi_element *behaviour = xmi_target(reader, node, "behavior");
    if (behaviour == NULL)
        return xmi_name_as_code(reader, node, activity->owner);
    const struct xmi_element *home = behaviour->parent;
    if (xmi_is_type(home) && reader->pending != NULL &&
        !g_ptr_array_find(reader->pending->lineage, home, NULL))
        xmi_doubt(reader, node, "behavior",
                  "calls a behaviour of '%s', which is then run on the caller's attributes",
                  xmi_name(reader, home));
    return xmi_one_behaviour(reader, behaviour, activity->owner);
}

static struct action_code *assign(struct activity *activity, const struct xmi_element *node)
{
    struct xmi_reader *reader = activity->reader;
    const struct xmi_element *feature = xmi_target(reader, node, "structuralFeature");
    const char *value = pin_value(activity, xmi_target(reader, node, "value"), false);
    const struct action_code *upper = xmi_feature_text(reader, feature, "upperValue", "a multiplicity");
    if (*xmi_name(reader, feature) == '\0' || *value == '\0' || !is_on_self(activity, node) ||
        (upper != NULL && strcmp(upper->text, "1") != 0))
        refuse(activity, "an assignment that is not of one value to an attribute of its own");
    return xmi_code(reader, xmi_format(reader, "%s = %s", xmi_name(reader, feature), value), node->span,
                    activity->owner);
}

static struct action_code *action(struct activity *activity, const struct xmi_element *node)
{
    struct xmi_reader *reader = activity->reader;
    if (is_marker(node) || only_reads(node))
        return NULL;
    if (xmi_is_among(node->type, "OpaqueAction Action")) {
        struct action_code *body = xmi_opaque_body(reader, node, activity->owner);
        return body != NULL ? body : xmi_name_as_code(reader, node, activity->owner);
    }
    if (xmi_is_among(node->type, "SendSignalAction BroadcastSignalAction"))
        return send_or_call(activity, node, "signal");
    if (xmi_is(node, "CallOperationAction"))
        return send_or_call(activity, node, "operation");
    if (xmi_is(node, "CallBehaviorAction"))
        return call_behaviour(activity, node);
    if (xmi_is(node, "AddStructuralFeatureValueAction"))
        return assign(activity, node);
    refuse(activity, xmi_format(reader, "a %s", node->type));
    return NULL;
}

/* False if it makes the flow of control branch or merge. */
static bool add_edge(struct activity *activity, const struct xmi_element *edge)
{
    struct xmi_reader *reader = activity->reader;
    /* Some tools write `true` for no guard. */
    const struct action_code *guard = xmi_feature_text(reader, edge, "guard", activity->owner);
    if (guard != NULL && g_ascii_strcasecmp(guard->text, "true") != 0)
        refuse(activity, "a guarded flow");
    struct xmi_element *source = xmi_target(reader, edge, "source"),
                       *target = xmi_target(reader, edge, "target");
    if (source == NULL || target == NULL)
        return false;
    if (xmi_is(edge, "ControlFlow"))
        return g_hash_table_insert(activity->successors, source, target) &&
               g_hash_table_add(activity->reached, target);
    return g_hash_table_insert(activity->feeders, target,
                               xmi_has_tag(source, "result") ? source->parent : source);
}

/* Where the chain starts; NULL unless it passes every node that does something. */
static const struct xmi_element *first_node(struct activity *activity, const GPtrArray *nodes)
{
    const struct xmi_element *first = NULL;
    UML_EACH (struct xmi_element, node, nodes) {
        activity->steps += !only_reads(node) && !is_marker(node);
        bool is_loose =
            (only_reads(node) || is_marker(node)) && !g_hash_table_contains(activity->successors, node);
        if (g_hash_table_contains(activity->reached, node) || is_loose)
            continue;
        if (first != NULL)
            return NULL;
        first = node;
    }
    unsigned passed = 0;
    for (const struct xmi_element *node = first; node != NULL;
         node = g_hash_table_lookup(activity->successors, node)) {
        if (g_str_has_suffix(node->type, "FinalNode"))
            break;
        passed += !only_reads(node) && !is_marker(node);
    }
    return passed == activity->steps ? first : NULL;
}

struct action_code *xmi_activity(struct xmi_reader *reader, const struct xmi_element *element,
                                 const char *owner)
{
    g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) feeders = g_hash_table_new(NULL, NULL);
    struct activity activity = {reader, element, owner, successors, reached, feeders, 0, false};
    const GPtrArray *edges = xmi_targets(reader, element, "edge"),
                    *nodes =
                        xmi_targets(reader, element, xmi_has(element, "ownedNode") ? "ownedNode" : "node");
    bool is_chain = !xmi_has(element, "structuredNode");
    UML_EACH (struct xmi_element, edge, edges)
        is_chain &= add_edge(&activity, edge);
    const struct xmi_element *node = is_chain ? first_node(&activity, nodes) : NULL;
    if (node == NULL && (!is_chain || activity.steps > 0))
        refuse(&activity, "actions that are not in one row");
    struct action_code *code = NULL;
    for (; node != NULL; node = g_hash_table_lookup(successors, node)) {
        /* The actions become one piece of code, which a `return` would end too soon. */
        if (code != NULL && !is_marker(node) && g_regex_match_simple("\\breturn\\b", code->text, 0, 0))
            refuse(&activity, "an action after one that returns");
        code = xmi_sequence(reader, code, action(&activity, node), "\n;");
    }
    /* With no action in it, it is as empty as one with no node. */
    if (!activity.is_refused)
        return code == NULL && activity.steps == 0 ? xmi_name_as_code(reader, element, owner) : code;
    /* One `ignore` line settles all of it, and a `replace` line can then say what it does. */
    XMI_CHILDREN (child, element)
        xmi_dismiss(child);
    xmi_attribute(element, "structuredNode");
    return NULL;
}
