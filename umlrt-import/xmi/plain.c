/* In plain UML each state machine runs once, on attributes of its own, and takes signals by name alone. A
 * model whose structure says otherwise is imported all the same, with an assumption. */
#include "umlrt-import/xmi/reader.h"

static bool is_several(struct xmi_reader *reader, const struct xmi_element *property)
{
    const struct action_code *upper = xmi_feature_text(reader, property, "upperValue", "a multiplicity");
    return upper != NULL && strcmp(upper->text, "1") != 0;
}

/* `seen` holds the machines of the parts so far. */
static void survey_part(struct xmi_reader *reader, const struct xmi_element *part, GHashTable *seen)
{
    const struct uml_type *type = g_hash_table_lookup(reader->types, xmi_target(reader, part, "type"));
    if (type == NULL || type->class == NULL)
        return;
    UML_EACH (struct uml_class, class, reader->model->classes)
        if (class->context != NULL && uml_class_stems_from(type->class, class->context) &&
            (!g_hash_table_add(seen, class) || is_several(reader, part)))
            uml_assume(reader->model, class->assumptions, part->span,
                       "state machine '%s' runs once, though the model has several parts of its class",
                       class->name);
}

static bool routes_signals(const struct xmi_element *element)
{
    return xmi_is(element, "Connector") ||
           (xmi_is(element, "Trigger") && xmi_value(element, "port") != NULL) ||
           (xmi_is(element, "SendSignalAction") &&
            (xmi_value(element, "onPort") != NULL || xmi_value(element, "target") != NULL));
}

static void survey_shared_attributes(struct xmi_reader *reader)
{
    g_autoptr(GHashTable) first_machines = g_hash_table_new(NULL, NULL);
    UML_EACH (struct uml_class, class, reader->model->classes) {
        if (class->machine == NULL || class->context == NULL || class->context->attributes->len == 0)
            continue;
        const struct uml_class *first = g_hash_table_lookup(first_machines, class->context);
        if (first == NULL)
            g_hash_table_insert(first_machines, (void *)class->context, class);
        else
            uml_assume(reader->model, reader->model->assumptions, class->span,
                       "state machines '%s' and '%s' each have their own copy of the attributes of '%s'",
                       first->name, class->name, class->context->name);
    }
}

void xmi_survey_plain_structure(struct xmi_reader *reader, const GPtrArray *definitions)
{
    g_autoptr(GHashTable) in_parts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) signals = g_hash_table_new(g_str_hash, g_str_equal);
    UML_EACH (struct xmi_element, element, definitions) {
        const char *name = xmi_is(element, "Signal") ? xmi_name(reader, element) : "";
        if (*name != '\0' && !g_hash_table_add(signals, (char *)name))
            xmi_assume(reader, element, "the signals named '%s' are taken to be one", name);
        else if (routes_signals(element))
            xmi_assume(reader, element,
                       "ports, connectors and the targets of sends are not followed: a signal goes to each "
                       "state machine that has a trigger for it");
        else if (xmi_is(element, "Property") && xmi_value_is(element, "aggregation", "composite"))
            survey_part(reader, element, in_parts);
    }
    survey_shared_attributes(reader);
}
