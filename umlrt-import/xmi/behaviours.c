/* Effects, the actions of states, and methods, as code. */
#include "umlrt-import/xmi/reader.h"

enum { DEEPEST_CALL = 24 };

struct action_code *xmi_architect_code(struct xmi_reader *reader, const struct xmi_element *operation,
                                       const char *owner)
{
    const struct xmi_element *condition = xmi_target(reader, operation, "bodyCondition"),
                             *notes = xmi_extension(reader, operation);
    struct action_code *code = xmi_feature_text(reader, condition, "specification", owner);
    static const char *const places[] = {"behaviour", "code"};
    for (size_t i = 0; i < G_N_ELEMENTS(places) && code == NULL; i++) {
        const struct xmi_element *place = xmi_peek_child(notes, places[i]);
        if (xmi_has(place, "value"))
            code = xmi_code(reader, xmi_value(place, "value"), xmi_value_span(place, "value"), owner);
    }
    return code;
}

/* Enterprise Architect writes each action of a state as an operation, whose name may be the code. */
static struct action_code *state_operations(struct xmi_reader *reader, const struct xmi_element *behaviour,
                                            const char *owner)
{
    const GPtrArray *operations = xmi_targets(reader, behaviour, "ownedOperation");
    struct action_code *code = NULL;
    UML_EACH (struct xmi_element, operation, operations) {
        if (!xmi_is_present(reader, operation, "%s", owner))
            continue;
        struct action_code *own =
            xmi_behaviour(reader, &(GPtrArray){(void **)&operation, 1}, "method", owner);
        own = own != NULL ? own : xmi_architect_code(reader, operation, owner);
        code =
            xmi_sequence(reader, code, own != NULL ? own : xmi_name_as_code(reader, operation, owner), "\n;");
    }
    return code;
}

static struct action_code *contents(struct xmi_reader *reader, const struct xmi_element *behaviour,
                                    const char *owner)
{
    /* The generators of UML-RT make nothing of an activity, so there its nodes stay unread. */
    if (!xmi_is_real_time(reader) && (xmi_has(behaviour, "node") || xmi_has(behaviour, "structuredNode") ||
                                      xmi_has(behaviour, "ownedNode")))
        return xmi_activity(reader, behaviour, owner);
    if (xmi_has(behaviour, "region") || xmi_has(behaviour, "fragment")) {
        diagnostic_hint(
            xmi_error(reader, behaviour, "%s is a %s, which is not supported there", owner, behaviour->type),
            "use an opaque behaviour");
        return NULL;
    }
    struct action_code *body = xmi_opaque_body(reader, behaviour, owner);
    /* Enterprise Architect's effect may stand for a behaviour, whose name its body then repeats. */
    const char *id = xmi_attribute(behaviour, "idref");
    const struct xmi_element *meant = id != NULL ? g_hash_table_lookup(behaviour->file->by_id, id) : NULL;
    if (meant != behaviour && (xmi_has(meant, "node") || xmi_has(meant, "body"))) {
        xmi_link(reader, behaviour, meant);
        return xmi_one_behaviour(reader, meant, owner);
    }
    if (body == NULL && reader->tool == XMI_ENTERPRISE_ARCHITECT)
        body = state_operations(reader, behaviour, owner);
    if (body != NULL || xmi_is_real_time(reader))
        return body;
    if (!xmi_is_blank(xmi_peek(behaviour, "postcondition")) ||
        xmi_peek_child(behaviour, "postcondition") != NULL)
        xmi_doubt(reader, behaviour, "postcondition", "says what it does only by a postcondition");
    /* With no body it stands for the operation that specifies it, or else for its name. */
    const struct xmi_element *operation = xmi_target(reader, behaviour, "specification");
    body = xmi_name_as_code(reader, xmi_has(operation, "method") ? operation : behaviour, owner);
    return body != NULL ? body : xmi_name_as_code(reader, operation, owner);
}

struct action_code *xmi_one_behaviour(struct xmi_reader *reader, const struct xmi_element *behaviour,
                                      const char *owner)
{
    GPtrArray *open = reader->open_behaviours;
    if (!xmi_is_present(reader, behaviour, "%s", owner) || xmi_excludes(reader, behaviour) ||
        !xmi_may_copy(reader, behaviour->span, 1))
        return NULL;
    if (g_ptr_array_find(open, behaviour, NULL) || open->len == DEEPEST_CALL) {
        xmi_error(reader, behaviour, "%s calls itself, or calls behaviours more than %d deep", owner,
                  DEEPEST_CALL);
        return NULL;
    }
    xmi_take(behaviour);
    g_ptr_array_add(open, (void *)behaviour);
    struct action_code *code = contents(reader, behaviour, owner);
    g_ptr_array_remove_index(open, open->len - 1);
    return code;
}

struct action_code *xmi_behaviour(struct xmi_reader *reader, const GPtrArray *layers, const char *feature,
                                  const char *owner)
{
    struct action_code *result = NULL;
    UML_EACH (struct xmi_element, layer, layers) {
        if (!xmi_has(layer, feature))
            continue;
        const GPtrArray *behaviours = xmi_targets(reader, layer, feature);
        struct action_code *code = NULL;
        UML_EACH (struct xmi_element, behaviour, behaviours)
            code = xmi_sequence(reader, code, xmi_one_behaviour(reader, behaviour, owner), "\n;");
        if (code != NULL)
            code->inherited = result;
        result = code;
    }
    return result;
}
