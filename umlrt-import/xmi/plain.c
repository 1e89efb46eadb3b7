/* The running machines of a plain UML model. Composite attributes make a tree of objects, and each state
 * machine of each object becomes a class of its own. A machine that is in no such tree runs once. */
#include "umlrt-import/model/system.h"
#include "umlrt-import/xmi/reader.h"

/* What a class has, its inheritance included. */
struct nature {
    const GPtrArray *lineage;
    GPtrArray *machines, *parts; /* elements; the parts are those whose type is active */
};

struct survey {
    struct xmi_reader *reader;
    GHashTable *submachines, *bases; /* machines that serve another */
    GHashTable *runners;             /* from a machine to the list of its objects */
};

static bool is_structured(const struct xmi_element *element)
{
    return xmi_is(element, "Collaboration") || (xmi_is_type(element) && !xmi_is(element, "Enumeration"));
}

static bool is_part(const struct xmi_element *property)
{
    return xmi_is(property, "Property") && !xmi_is_reference(property) &&
           (xmi_is(property->parent, "Collaboration") || xmi_value_is(property, "aggregation", "composite") ||
            xmi_flag(property, "isComposite", false));
}

static const struct nature *nature_of(struct xmi_reader *reader, struct xmi_element *class, unsigned depth)
{
    struct nature *nature = g_hash_table_lookup(reader->natures, class);
    if (nature != NULL)
        return nature;
    nature = UML_NEW(reader->scratch, struct nature);
    *nature = (struct nature){xmi_quiet_lineage(reader, class), uml_pool_list(reader->scratch),
                              uml_pool_list(reader->scratch)};
    g_hash_table_insert(reader->natures, class, nature);
    UML_EACH (struct xmi_element, ancestor, nature->lineage) {
        /* An heir's machines take the place of those that it would inherit. */
        guint inherited = nature->machines->len;
        XMI_CHILDREN (child, ancestor) {
            struct xmi_element *machine = xmi_is(child, "StateMachine") ? xmi_resolve(reader, child) : NULL;
            if (machine != NULL && machine->absence == NULL)
                g_ptr_array_add(nature->machines, machine);
        }
        if (nature->machines->len > inherited)
            g_ptr_array_remove_range(nature->machines, 0, inherited);
    }
    UML_EACH (struct xmi_element, ancestor, nature->lineage)
        XMI_CHILDREN (child, ancestor) {
            struct xmi_element *type = is_part(child) ? xmi_target(reader, child, "type") : NULL;
            if (!is_structured(type) || depth > UML_MAXIMUM_NESTING)
                continue;
            const struct nature *inner = nature_of(reader, type, depth + 1);
            g_ptr_array_remove(nature->parts, xmi_redefined(reader, child));
            if (inner->machines->len + inner->parts->len > 0)
                g_ptr_array_add(nature->parts, child);
        }
    return nature;
}

bool xmi_is_active(struct xmi_reader *reader, struct xmi_element *type)
{
    const struct nature *nature = is_structured(type) ? nature_of(reader, type, 0) : NULL;
    return nature != NULL && nature->machines->len + nature->parts->len > 0;
}

static void note_subordinate(struct survey *survey, const struct xmi_element *element)
{
    struct xmi_reader *reader = survey->reader;
    bool is_heir = xmi_is(element, "StateMachine");
    const char *feature =
        xmi_is(element, "State")                                                    ? "submachine"
        : xmi_is(element, "Transition") && reader->tool == XMI_ENTERPRISE_ARCHITECT ? "target"
        : is_heir
            ? (xmi_has(element, "extendedStateMachine") ? "extendedStateMachine" : "redefinedClassifier")
            : NULL;
    const struct xmi_element *used = feature != NULL ? xmi_target(reader, element, feature) : NULL,
                             *around = element;
    while (around != NULL && !xmi_is(around, "StateMachine"))
        around = around->parent;
    if (used == NULL || used == around)
        return;
    g_hash_table_add(is_heir ? survey->bases : survey->submachines, (void *)used);
    if (!xmi_has(used, "region"))
        g_hash_table_add(survey->submachines, xmi_peek_child(used, "ownedBehavior"));
}

static void add_runner(struct survey *survey, struct xmi_element *machine, struct xmi_object *object)
{
    GPtrArray *objects = g_hash_table_lookup(survey->runners, machine);
    if (objects == NULL)
        g_hash_table_insert(survey->runners, machine, objects = uml_pool_list(survey->reader->scratch));
    g_ptr_array_add(objects, object);
}

/* How many objects the part holds: one, with a doubt, where the model leaves that open. */
static unsigned count_of(struct xmi_reader *reader, const struct xmi_element *part)
{
    const struct action_code *lower = xmi_feature_text(reader, part,
                                                       xmi_has(part, "lower") ? "lower" : "lowerValue",
                                                       "a multiplicity"),
                             *upper = xmi_feature_text(reader, part,
                                                       xmi_has(part, "upper") ? "upper" : "upperValue",
                                                       "a multiplicity");
    if (lower != NULL && strcmp(lower->text, "0") == 0 && (upper == NULL || strcmp(upper->text, "1") == 0))
        xmi_doubt(reader, part, "lowerValue", "may be empty, and its state machine is run all the same");
    guint64 count = 1;
    if (upper == NULL ||
        (g_ascii_string_to_unsigned(upper->text, 10, 1, UML_MAXIMUM_INSTANCES, &count, NULL) &&
         (count == 1 || lower == NULL || strcmp(lower->text, upper->text) == 0)))
        return (unsigned)count;
    xmi_doubt(reader, part, "upperValue",
              "holds no fixed number of objects with a state machine, and one is run");
    return 1;
}

static bool lies_in(const struct xmi_object *object, const struct xmi_element *class)
{
    return object != NULL && (object->class == class || lies_in(object->container, class));
}

static struct xmi_object *new_object(struct xmi_reader *reader, struct xmi_object model)
{
    struct xmi_object *object = UML_NEW(reader->scratch, struct xmi_object);
    *object = model;
    object->lineage =
        model.class != NULL ? nature_of(reader, model.class, 0)->lineage : uml_pool_list(reader->scratch);
    object->parts = uml_pool_list(reader->scratch);
    object->machines = uml_pool_list(reader->scratch);
    g_ptr_array_add(reader->objects, object);
    if (model.container != NULL)
        g_ptr_array_add(model.container->parts, object);
    if (reader->objects->len == UML_MAXIMUM_INSTANCES + 1)
        diagnostics_error(reader->diagnostics, model.class != NULL ? model.class->span : NO_SPAN,
                          "the model's parts come to more than %d objects", UML_MAXIMUM_INSTANCES);
    return object;
}

static void unfold(struct survey *survey, struct xmi_object *object)
{
    struct xmi_reader *reader = survey->reader;
    const struct nature *nature = nature_of(reader, object->class, 0);
    UML_EACH (struct xmi_element, machine, nature->machines)
        if (!g_hash_table_contains(survey->submachines, machine))
            add_runner(survey, machine, object);
    UML_EACH (struct xmi_element, part, nature->parts) {
        struct xmi_element *type = xmi_target(reader, part, "type");
        if (lies_in(object, type)) {
            xmi_doubt(reader, part, "aggregation", "makes its class contain itself, and is left empty");
            continue;
        }
        const char *name = xmi_name(reader, *xmi_name(reader, part) != '\0' ? part : type);
        const char *path = object->container != NULL ? xmi_format(reader, "%s.%s", object->path, name) : name;
        unsigned count = count_of(reader, part);
        for (unsigned i = 0; i < count && reader->objects->len <= UML_MAXIMUM_INSTANCES; i++)
            unfold(survey,
                   new_object(reader, (struct xmi_object){
                                          .path = count > 1 ? xmi_format(reader, "%s[%u]", path, i) : path,
                                          .class = type,
                                          .container = object,
                                          .part = part,
                                          .is_replica = object->is_replica || count > 1}));
    }
}

static void unfold_root(struct survey *survey, struct xmi_element *class)
{
    struct xmi_reader *reader = survey->reader;
    unfold(survey, new_object(reader, (struct xmi_object){.path = xmi_name(reader, class), .class = class}));
}

/* Starts from each class with parts that is itself no part's type, and no base of such a class. */
static void unfold_composites(struct survey *survey, const GPtrArray *definitions)
{
    struct xmi_reader *reader = survey->reader;
    g_autoptr(GHashTable) inner = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) composites = g_ptr_array_new();
    UML_EACH (struct xmi_element, element, definitions) {
        const struct nature *nature = is_structured(element) ? nature_of(reader, element, 0) : NULL;
        if (nature == NULL || nature->parts->len == 0)
            continue;
        g_ptr_array_add(composites, element);
        UML_EACH (struct xmi_element, part, nature->parts)
            g_hash_table_add(inner, xmi_target(reader, part, "type"));
        UML_EACH (struct xmi_element, ancestor, nature->lineage)
            if (ancestor != element)
                g_hash_table_add(inner, ancestor);
    }
    UML_EACH (struct xmi_element, composite, composites)
        if (!g_hash_table_contains(inner, composite))
            unfold_root(survey, composite);
}

static struct xmi_element *owning_class(struct xmi_element *machine)
{
    return xmi_is_type(machine->parent) ? machine->parent : NULL;
}

/* A role that is not composite makes no object, so no signal would follow a connector to its port. */
static void check_roles(struct xmi_reader *reader, const struct xmi_element *connector)
{
    XMI_CHILDREN (end, connector) {
        const struct xmi_element *role = xmi_target(reader, end, "partWithPort");
        struct xmi_element *type = role != NULL && !is_part(role) ? xmi_target(reader, role, "type") : NULL;
        if (is_structured(type))
            UML_EACH (struct xmi_element, machine, nature_of(reader, type, 0)->machines)
                xmi_doubt(reader, machine, "aggregation",
                          "does not run for '%s', which has a connector at its port but is not composite",
                          xmi_name(reader, role));
    }
}

/* An attribute that refers to two objects or more says that there are so many, though it makes none. */
static void check_association(struct survey *survey, const struct xmi_element *property)
{
    struct xmi_reader *reader = survey->reader;
    const char *lower = xmi_peek(property, "lower");
    lower = lower != NULL ? lower : xmi_peek(xmi_peek_child(property, "lowerValue"), "value");
    guint64 least = lower != NULL ? g_ascii_strtoull(lower, NULL, 10) : 0;
    struct xmi_element *type = least > 1 && !is_part(property) ? xmi_target(reader, property, "type") : NULL;
    if (is_structured(type))
        UML_EACH (struct xmi_element, machine, nature_of(reader, type, 0)->machines) {
            const GPtrArray *objects = g_hash_table_lookup(survey->runners, machine);
            if (objects != NULL && objects->len < least)
                xmi_doubt(reader, machine, "aggregation",
                          "runs for fewer objects than the %s that '%s' refers to, as that is not composite",
                          lower, xmi_name(reader, property));
        }
}

/* An heir that fills no part does not run the machines that it inherits, though it may change what they do.
 */
static void check_heir(struct xmi_reader *reader, struct xmi_element *heir)
{
    bool has_code = false;
    XMI_CHILDREN (member, heir)
        has_code |= xmi_has_tag(member, "ownedOperation") || xmi_has(member, "redefinedProperty");
    UML_EACH (struct xmi_object, object, reader->objects)
        has_code &= !g_ptr_array_find((GPtrArray *)object->lineage, heir, NULL);
    if (has_code && is_structured(heir))
        UML_EACH (struct xmi_element, machine, nature_of(reader, heir, 0)->machines)
            if (machine->parent != heir)
                xmi_doubt(reader, machine, "generalization",
                          "is not run with the members of '%s', which inherits it but fills no part",
                          xmi_name(reader, heir));
}

static void declare_signal(struct xmi_reader *reader, struct xmi_element *element)
{
    xmi_signal(reader, xmi_name(reader, element), element);
    if (xmi_has(element, "generalization"))
        g_ptr_array_add(reader->derived_signals, element);
}

/* A machine goes by its own name; by its owner's if it has none, or shares it; by its object's if there are
 * several. */
static void declare_machine(struct xmi_reader *reader, struct xmi_element *machine, const GPtrArray *objects,
                            bool shares_name)
{
    const char *own = xmi_name(reader, machine), *owner = xmi_name(reader, owning_class(machine));
    const char *name = (*own == '\0' || shares_name) && *owner != '\0' ? owner
                       : *own != '\0'                                  ? own
                                                                       : "StateMachine";
    UML_EACH (struct xmi_object, object, objects) {
        bool is_alone = objects->len == 1 || nature_of(reader, object->class, 0)->machines->len == 1;
        const char *full = objects->len == 1 ? name
                           : is_alone        ? object->path
                                             : xmi_format(reader, "%s.%s", object->path, name);
        g_ptr_array_add(
            object->machines,
            xmi_declare_class(reader, full, xmi_is_type(object->class) ? object->class : NULL, machine));
    }
}

void xmi_declare_plain_machines(struct xmi_reader *reader, const GPtrArray *definitions)
{
    struct uml_pool *scratch = reader->scratch;
    struct survey survey = {reader, uml_pool_table(scratch, NULL, NULL), uml_pool_table(scratch, NULL, NULL),
                            uml_pool_table(scratch, NULL, NULL)};
    UML_EACH (struct xmi_element, element, definitions) {
        note_subordinate(&survey, element);
        if (xmi_is(element, "ProtocolStateMachine"))
            xmi_warning(reader, element,
                        "protocol state machine '%s' describes no behaviour, and is not imported",
                        xmi_name(reader, element));
        if (xmi_is(element, "Signal") && *xmi_name(reader, element) != '\0')
            declare_signal(reader, element);
    }
    unfold_composites(&survey, definitions);
    GHashTable *twins = uml_pool_table(scratch, g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) machines = g_ptr_array_new();
    UML_EACH (struct xmi_element, element, definitions) {
        if (!xmi_is(element, "StateMachine") || g_hash_table_contains(survey.submachines, element))
            continue;
        bool is_wanted = !g_hash_table_contains(survey.bases, element);
        if (is_wanted && !g_hash_table_contains(survey.runners, element) && owning_class(element) != NULL)
            unfold_root(&survey, owning_class(element));
        if (is_wanted && !g_hash_table_contains(survey.runners, element))
            add_runner(&survey, element,
                       new_object(reader, (struct xmi_object){.path = xmi_name(reader, element)}));
        if (!g_hash_table_contains(survey.runners, element))
            continue;
        const char *name = xmi_name(reader, element);
        g_ptr_array_add(machines, element);
        g_hash_table_insert(twins, (char *)name, g_hash_table_contains(twins, name) ? element : NULL);
    }
    UML_EACH (struct xmi_element, element, definitions)
        if (xmi_is(element, "Connector"))
            check_roles(reader, element);
        else if (xmi_is(element, "Property"))
            check_association(&survey, element);
        else if (xmi_is_type(element) && xmi_has(element, "generalization"))
            check_heir(reader, element);
    /* A part may have its class, and so its machine, in another file. */
    UML_EACH (struct xmi_object, object, reader->objects)
        if (object->class != NULL)
            UML_EACH (struct xmi_element, machine, nature_of(reader, object->class, 0)->machines)
                if (!machine->file->is_own && !g_ptr_array_find(machines, machine, NULL) &&
                    g_hash_table_contains(survey.runners, machine))
                    g_ptr_array_add(machines, machine);
    UML_EACH (struct xmi_element, machine, machines)
        declare_machine(reader, machine, g_hash_table_lookup(survey.runners, machine),
                        g_hash_table_lookup(twins, xmi_name(reader, machine)) != NULL);
}
