/* Generalisation and redefinition. A redefining element writes only what it changes. */
#include "umlrt-import/xmi/reader.h"

struct ascent {
    struct xmi_reader *reader;
    const char *const *features;
    GPtrArray *lineage, *path;
    bool is_stopped;
};

static void ascend(struct ascent *ascent, struct xmi_element *element);

static void ascend_to(struct ascent *ascent, const struct xmi_element *element, struct xmi_element *base)
{
    struct xmi_reader *reader = ascent->reader;
    if (base == NULL)
        return;
    /* A base in a tool's library, such as that of all protocols, has no behaviour. A capsule's base would. */
    if (base->is_in_library && xmi_stereotype(reader, element, "Capsule") == NULL &&
        !xmi_is(element, "StateMachine")) {
        if (xmi_value(base, "name") == NULL)
            xmi_assume(reader, element, "the base of '%s' is %s; what it would inherit is unknown",
                       xmi_name(reader, element), base->absence);
        return;
    }
    if (!xmi_is_present(reader, base, "the base of '%s'", xmi_name(reader, element)))
        return;
    if (g_ptr_array_find(ascent->path, base, NULL))
        xmi_error(reader, element, "'%s' inherits from itself", xmi_name(reader, element));
    else if (!g_ptr_array_find(ascent->lineage, base, NULL))
        ascend(ascent, base);
}

static void ascend(struct ascent *ascent, struct xmi_element *element)
{
    struct xmi_reader *reader = ascent->reader;
    if (ascent->is_stopped)
        return;
    if (ascent->path->len + ascent->lineage->len > XMI_MAXIMUM_ANCESTORS) {
        const struct xmi_element *heir = ascent->path->pdata[0];
        xmi_error(reader, heir, "'%s' has more than %d ancestors", xmi_name(reader, heir),
                  XMI_MAXIMUM_ANCESTORS);
        ascent->is_stopped = true;
        return;
    }
    g_ptr_array_add(ascent->path, element);
    XMI_CHILDREN (child, element)
        if (xmi_has_tag(child, "generalization"))
            ascend_to(ascent, element, xmi_target(reader, xmi_resolve(reader, child), "general"));
    for (const char *const *feature = ascent->features; feature != NULL && *feature != NULL; feature++)
        ascend_to(ascent, element, xmi_target(reader, element, *feature));
    g_ptr_array_remove_index(ascent->path, ascent->path->len - 1);
    g_ptr_array_add(ascent->lineage, element);
}

GPtrArray *xmi_lineage(struct xmi_reader *reader, struct xmi_element *element, const char *const *features)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    struct ascent ascent = {reader, features, uml_pool_list(reader->scratch), path, false};
    ascend(&ascent, element);
    return ascent.lineage;
}

struct xmi_element *xmi_redefined(struct xmi_reader *reader, const struct xmi_element *element)
{
    static const char *const features[] = {"redefinedPort",       "redefinedProperty", "redefinedConnector",
                                           "redefinedOperation",  "redefinedState",    "redefinedVertex",
                                           "redefinedTransition", "extendedRegion",    "redefinedBehavior"};
    struct xmi_element *redefined = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(features) && redefined == NULL; i++)
        redefined = xmi_target(reader, element, features[i]);
    return redefined;
}

struct xmi_element *xmi_layer_with(const GPtrArray *layers, const char *feature)
{
    for (guint i = layers->len; i-- > 0;)
        if (xmi_value(layers->pdata[i], feature) != NULL)
            return layers->pdata[i];
    return NULL;
}

const char *xmi_layered_name(struct xmi_reader *reader, const GPtrArray *layers)
{
    const char *name = "";
    for (guint i = layers->len; i-- > 0 && *name == '\0';)
        name = xmi_name(reader, layers->pdata[i]);
    return name;
}

bool xmi_may_copy(struct xmi_reader *reader, struct span span, size_t count)
{
    if (reader->copies > XMI_MAXIMUM_COPIES)
        return false;
    reader->copies += count;
    if (reader->copies > XMI_MAXIMUM_COPIES)
        diagnostic_hint(
            diagnostics_error(
                reader->diagnostics, span,
                "with inheritance and submachines written out, the model has more than %d elements",
                XMI_MAXIMUM_COPIES),
            "export a smaller part of it");
    return reader->copies <= XMI_MAXIMUM_COPIES;
}
