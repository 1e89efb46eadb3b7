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
        if (!xmi_has(base, "name"))
            xmi_doubt(reader, element, "generalization", "has a base %s, so what it inherits is unknown",
                      base->absence);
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
    const GPtrArray *generalizations = xmi_targets(reader, element, "generalization");
    UML_EACH (struct xmi_element, generalization, generalizations)
        ascend_to(ascent, element, xmi_target(reader, generalization, "general"));
    for (const char *const *feature = ascent->features; feature != NULL && *feature != NULL; feature++) {
        const GPtrArray *bases = xmi_targets(reader, element, *feature);
        UML_EACH (struct xmi_element, base, bases)
            ascend_to(ascent, element, base);
    }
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

GPtrArray *xmi_machine_lineage(struct xmi_reader *reader, struct xmi_element *machine)
{
    static const char *const extensions[] = {"extendedStateMachine", "redefinedBehavior",
                                             "redefinedClassifier", NULL};
    return xmi_lineage(reader, machine, extensions);
}

GPtrArray *xmi_quiet_lineage(struct xmi_reader *reader, struct xmi_element *element)
{
    struct diagnostics *problems = reader->problems;
    struct xmi_pending_class *pending = reader->pending;
    reader->problems = diagnostics_new();
    reader->pending = NULL;
    GPtrArray *lineage = xmi_lineage(reader, element, NULL);
    diagnostics_free(reader->problems);
    reader->problems = problems;
    reader->pending = pending;
    return lineage;
}

struct xmi_element *xmi_redefined(struct xmi_reader *reader, const struct xmi_element *element)
{
    static const char *const features[] = {"redefinedPort",       "redefinedProperty", "redefinedConnector",
                                           "redefinedOperation",  "redefinedState",    "redefinedVertex",
                                           "redefinedTransition", "extendedRegion",    "redefinedBehavior"};
    struct xmi_element *redefined = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        struct xmi_element *named = xmi_target(reader, element, features[i]);
        redefined = redefined != NULL ? redefined : named;
    }
    return redefined;
}

struct xmi_element *xmi_layer_with(const GPtrArray *layers, const char *feature)
{
    struct xmi_element *last = NULL;
    UML_EACH (struct xmi_element, layer, layers)
        if (xmi_has(layer, feature)) {
            /* What a later layer overrides needs no reading. */
            xmi_attribute(last, feature);
            last = layer;
        }
    return last;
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
