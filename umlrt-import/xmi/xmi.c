/* Recognises the tool, counts what the file defines, and sets the other parts of the reader to work. */
#include "umlrt-import/model/constant.h"
#include "umlrt-import/xmi/reader.h"

static const struct {
    const char *name, *exporter;
} tools[] = {
    [XMI_ANY_TOOL] = {"a UML tool", NULL},
    [XMI_PAPYRUS_RT] = {"Papyrus-RT", NULL},
    [XMI_RTIST] = {"RSARTE, RTist or Model RealTime", NULL},
    [XMI_PAPYRUS] = {"Papyrus or another Eclipse UML2 tool", NULL},
    [XMI_MAGICDRAW] = {"MagicDraw or Cameo", "MagicDraw"},
    [XMI_ENTERPRISE_ARCHITECT] = {"Enterprise Architect", "Enterprise Architect"},
    [XMI_VISUAL_PARADIGM] = {"Visual Paradigm", "Visual Paradigm"},
    [XMI_STARUML] = {"StarUML", "StarUML"},
    [XMI_MODELIO] = {"Modelio", "Modelio"},
};

static bool is_uml(const struct xmi_element *element)
{
    return *element->uri != '\0' && xmi_is(element, element->tag);
}

/* The element that holds the model, which need not be the root. NULL after an error. */
static const struct xmi_element *find_model(struct xmi_reader *reader, const struct xmi_element *root)
{
    if (is_uml(root))
        return root;
    XMI_CHILDREN (child, root)
        if (is_uml(child))
            return child;
    bool is_old = xmi_attribute(root, "xmi.version") != NULL;
    diagnostic_hint(xmi_error(reader, root, "%s",
                              is_old ? "this is XMI 1, for UML 1, which is not supported"
                                     : "this XML file holds no UML model"),
                    "%s",
                    is_old ? "export the model as XMI 2.1 or later"
                           : "give the .uml, .emx or exported .xmi file, not one of diagrams or settings");
    return NULL;
}

static const struct xmi_element *annotation(const struct xmi_element *element, const char *source)
{
    XMI_CHILDREN (child, element)
        if (xmi_has_tag(child, "eAnnotations") && xmi_value_is(child, "source", source))
            return child;
    return NULL;
}

static enum xmi_tool plain_tool(struct xmi_reader *reader, const struct xmi_element *root,
                                const struct xmi_element *top)
{
    const struct xmi_element *documentation = xmi_child(root, "Documentation");
    const char *exporter = xmi_value(documentation, "exporter"),
               *version = xmi_value(documentation, "exporterVersion");
    reader->tool_version = version != NULL ? g_ascii_strtod(version, NULL) : G_MAXDOUBLE;
    for (enum xmi_tool tool = 0; tool < G_N_ELEMENTS(tools) && exporter != NULL; tool++)
        if (tools[tool].exporter != NULL && strstr(exporter, tools[tool].exporter) != NULL)
            return tool;
    if (annotation(top, "Objing") != NULL)
        return XMI_MODELIO;
    return strstr(top->uri, "eclipse.org") != NULL ? XMI_PAPYRUS : XMI_ANY_TOOL;
}

static GPtrArray *own_definitions(struct xmi_reader *reader)
{
    GPtrArray *definitions = uml_pool_list(reader->scratch);
    UML_EACH (struct xmi_file, file, reader->files)
        if (file->is_own)
            g_ptr_array_extend(definitions, file->definitions, NULL, NULL);
    return definitions;
}

static void recognise(struct xmi_reader *reader, const struct xmi_element *top, const GPtrArray *definitions)
{
    struct uml_model *model = reader->model;
    reader->tool = plain_tool(reader, top->file->root, top);
    UML_EACH (struct xmi_element, element, definitions) {
        const struct xmi_element *capsule = xmi_stereotype(reader, element, "Capsule");
        if (capsule == NULL)
            continue;
        bool is_rtist = strstr(capsule->uri, "papyrus") == NULL && strstr(top->uri, "uml2/5") == NULL;
        reader->tool = is_rtist ? XMI_RTIST : XMI_PAPYRUS_RT;
        model->runtime = is_rtist ? UML_RUNTIME_RTIST : UML_RUNTIME_PAPYRUS_RT;
        break;
    }
    model->tool = tools[reader->tool].name;
    model->name = xmi_name(reader, top);
    const struct xmi_element *choice = annotation(top, "UMLRT_Default_top");
    if (choice != NULL)
        XMI_CHILDREN (detail, choice)
            if (xmi_value_is(detail, "key", "top_name") && !xmi_is_blank(xmi_value(detail, "value")))
                model->top_name = uml_pool_text(reader->pool, xmi_value(detail, "value"));
}

static struct xmi_counts count(struct xmi_reader *reader, const GPtrArray *definitions)
{
    struct xmi_counts counts = {.known = true};
    UML_EACH (struct xmi_element, element, definitions) {
        counts.capsules += xmi_stereotype(reader, element, "Capsule") != NULL;
        counts.protocols += xmi_stereotype(reader, element, "Protocol") != NULL;
        counts.parts += xmi_stereotype(reader, element, "CapsulePart") != NULL;
        counts.state_machines += xmi_is(element, "StateMachine");
        counts.states += xmi_is(element, "State");
        counts.final_states += xmi_is(element, "FinalState");
        counts.time_events += xmi_is(element, "TimeEvent");
        counts.transitions += xmi_is(element, "Transition") || xmi_has_tag(element, "transition");
        counts.connectors += xmi_is(element, "Connector");
    }
    return counts;
}

static bool has_behaviour(const struct uml_model *model)
{
    UML_EACH (struct uml_class, class, model->classes)
        if (class->is_capsule || class->machine != NULL)
            return true;
    return false;
}

static void read_model(struct xmi_reader *reader, const struct xmi_file *file, struct xmi_counts *counts)
{
    const struct xmi_element *top = find_model(reader, file->root);
    if (top == NULL)
        return;
    const GPtrArray *definitions = own_definitions(reader);
    *counts = count(reader, definitions);
    recognise(reader, top, definitions);
    UML_EACH (struct xmi_element, element, definitions)
        if (xmi_is(element, "Artifact"))
            xmi_read_declarations(reader, element, reader->model->declarations);
    UML_EACH (struct xmi_element, element, definitions)
        if (xmi_is_type(element))
            xmi_type(reader, element);
    if (!xmi_is_real_time(reader))
        xmi_declare_plain_machines(reader, definitions);
    xmi_read_classes(reader);
    if (!xmi_is_real_time(reader))
        xmi_find_routes(reader, definitions);
    xmi_find_unread(reader);
    xmi_read_builds(reader);
    uml_settle_sizes(reader->model);
    if (!has_behaviour(reader->model))
        diagnostic_hint(xmi_error(reader, top, "the model has no capsule and no state machine with a state"),
                        "export the package that holds the behaviour");
}

struct uml_model *xmi_read_source(struct source *source, struct xmi_counts *counts,
                                  struct diagnostics *diagnostics)
{
    struct uml_model *model = uml_model_new();
    struct uml_pool *scratch = uml_pool_new();
    struct xmi_reader reader = {
        .model = model,
        .pool = model->pool,
        .scratch = scratch,
        .diagnostics = diagnostics,
        .problems = diagnostics,
        .files = uml_pool_list(scratch),
        .files_by_path = uml_pool_table(scratch, g_str_hash, g_str_equal),
        .applications = uml_pool_table(scratch, g_str_hash, g_str_equal),
        .constraints = uml_pool_table(scratch, g_str_hash, g_str_equal),
        .stray_transitions = uml_pool_table(scratch, g_str_hash, g_str_equal),
        .dependencies = uml_pool_table(scratch, g_str_hash, g_str_equal),
        .types = uml_pool_table(scratch, NULL, NULL),
        .protocols = uml_pool_table(scratch, NULL, NULL),
        .signals = uml_pool_table(scratch, g_str_hash, g_str_equal),
        .derived_signals = uml_pool_list(scratch),
        .numberings = uml_pool_table(scratch, NULL, NULL),
        .signal_uses = uml_pool_table(scratch, NULL, NULL),
        .natures = uml_pool_table(scratch, NULL, NULL),
        .objects = uml_pool_list(scratch),
        .classes = uml_pool_list(scratch),
        .open_behaviours = uml_pool_list(scratch),
        .extensions = uml_pool_table(scratch, g_str_hash, g_str_equal),
    };
    size_t errors = diagnostics_error_count(diagnostics);
    *counts = (struct xmi_counts){0};
    const struct xmi_file *file = xmi_add_file(&reader, source, true);
    if (file != NULL)
        read_model(&reader, file, counts);
    uml_pool_free(scratch);
    if (diagnostics_error_count(diagnostics) == errors)
        return model;
    xmi_show_code(model, diagnostics);
    uml_model_free(model);
    return NULL;
}
