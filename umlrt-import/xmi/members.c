/* The attributes, ports, parts and connectors of a class, its own and those it inherits. */
#include "umlrt-import/xmi/reader.h"

struct structure {
    struct xmi_reader *reader;
    struct uml_class *class;
    GHashTable *members; /* from each layer to its struct xmi_member */
    GHashTable *by_name;
    GPtrArray *properties, *connectors; /* of struct xmi_member */
};

/* A member that is not said to redefine another still hides an inherited one of its name. */
static struct xmi_member *overridden(struct structure *structure, const struct xmi_element *element,
                                     const char *name)
{
    struct xmi_member *member =
        g_hash_table_lookup(structure->members, xmi_redefined(structure->reader, element));
    if (member != NULL || *name == '\0' || xmi_is(element, "Connector"))
        return member;
    member = g_hash_table_lookup(structure->by_name, name);
    if (member == NULL || xmi_last(member->layers)->parent == element->parent)
        return NULL;
    g_ptr_array_set_size(member->layers, 0);
    member->hides = true;
    return member;
}

static void gather(struct structure *structure, struct xmi_element *element)
{
    struct xmi_reader *reader = structure->reader;
    const char *name = xmi_name(reader, element);
    struct xmi_member *member = overridden(structure, element, name);
    if (member == NULL) {
        member = UML_NEW(reader->scratch, struct xmi_member);
        member->layers = uml_pool_list(reader->scratch);
        g_ptr_array_add(xmi_is(element, "Connector") ? structure->connectors : structure->properties, member);
    }
    xmi_take(element);
    g_ptr_array_add(member->layers, element);
    member->is_excluded = xmi_excludes(reader, element);
    g_hash_table_insert(structure->members, element, member);
    if (!xmi_is(element, "Connector"))
        g_hash_table_insert(structure->by_name, (char *)name, member);
}

/* Papyrus-RT writes only what a redefinition changes. RTist writes it whole, and leaves out what has the
 * default. */
static const struct xmi_element *setting(struct xmi_reader *reader, const GPtrArray *layers, const char *name)
{
    for (guint i = layers->len; i-- > 0;) {
        const struct xmi_element *layer = layers->pdata[i],
                                 *stereotype = xmi_stereotype(reader, layer, "RTPort");
        if (xmi_has(stereotype, name))
            return stereotype;
        if (xmi_has(layer, name) ||
            (reader->tool == XMI_RTIST && stereotype != NULL && xmi_has(layer, "type")))
            return layer;
    }
    return NULL;
}

static bool port_flag(struct xmi_reader *reader, const GPtrArray *layers, const char *name, bool otherwise)
{
    return xmi_flag(setting(reader, layers, name), name, otherwise);
}

static const struct uml_protocol *port_protocol(struct structure *structure, const GPtrArray *layers,
                                                const char *name)
{
    static const GPtrArray no_messages;
    static const struct uml_protocol no_protocol = {.name = "", .messages = (GPtrArray *)&no_messages};
    struct xmi_reader *reader = structure->reader;
    struct xmi_element *type = xmi_target(reader, xmi_layer_with(layers, "type"), "type");
    const struct uml_protocol *protocol = type != NULL ? xmi_protocol(reader, type) : NULL;
    if (protocol != NULL)
        return protocol;
    if (type == NULL)
        xmi_warning(reader, xmi_last(layers), "port '%s' of '%s' has no protocol, so it carries nothing",
                    name, structure->class->name);
    else if (xmi_is_present(reader, type, "the protocol of port '%s' in '%s'", name, structure->class->name))
        diagnostic_hint(xmi_error(reader, xmi_last(layers), "the type of port '%s' in '%s' is not a protocol",
                                  name, structure->class->name),
                        "give the port a protocol as its type");
    return &no_protocol;
}

static struct uml_port *read_port(struct structure *structure, const GPtrArray *layers)
{
    struct xmi_reader *reader = structure->reader;
    const char *name = xmi_layered_name(reader, layers);
    const char *service = xmi_value(setting(reader, layers, "registrationOverride"), "registrationOverride");
    struct uml_port *port = UML_NEW(reader->pool, struct uml_port);
    *port = (struct uml_port){
        .name = name,
        .span = xmi_last(layers)->span,
        .index = structure->class->ports->len,
        .protocol = port_protocol(structure, layers, name),
        .is_behaviour = port_flag(reader, layers, "isBehavior", false),
        .is_service = port_flag(reader, layers, "isService", true),
        .is_conjugated = port_flag(reader, layers, "isConjugated", false),
        .is_wired = port_flag(reader, layers, "isWired", true),
        .is_published = port_flag(reader, layers, "isPublish", false),
        .is_notified = port_flag(reader, layers, "isNotification", false),
        .service = xmi_is_blank(service)
                       ? name
                       : uml_pool_take(reader->pool, g_strstrip(g_strdelimit(g_strdup(service), "\"", ' '))),
    };
    port->is_registered_by_code =
        (xmi_value_is(setting(reader, layers, "registration"), "registration", "application") ||
         xmi_value_is(setting(reader, layers, "registrationKind"), "registrationKind", "application")) &&
        !port->is_wired;
    port->is_conjugated |= port_flag(reader, layers, "isConjugate", false);
    /* A service of the run-time has one side only, whatever the file says. */
    port->is_conjugated &= port->protocol->kind == UML_PROTOCOL_USER;
    port->count_code = xmi_upper_bound(reader, structure->class, layers, &port->count);
    g_ptr_array_add(structure->class->ports, port);
    return port;
}

static bool is_part(struct xmi_reader *reader, const GPtrArray *layers, struct xmi_element *type)
{
    UML_EACH (struct xmi_element, layer, layers)
        if (xmi_stereotype(reader, layer, "CapsulePart") != NULL)
            return true;
    return xmi_value_is(xmi_layer_with(layers, "aggregation"), "aggregation", "composite") &&
           xmi_is_capsule(reader, type);
}

static struct uml_part *read_part(struct structure *structure, const GPtrArray *layers,
                                  struct xmi_element *type)
{
    struct xmi_reader *reader = structure->reader;
    const char *feature = xmi_layer_with(layers, "lowerValue") != NULL ? "lowerValue" : "lower";
    const struct action_code *lower =
        xmi_feature_text(reader, xmi_layer_with(layers, feature), feature, "a multiplicity");
    struct uml_part *part = UML_NEW(reader->pool, struct uml_part);
    *part = (struct uml_part){.name = xmi_layered_name(reader, layers), .span = xmi_last(layers)->span};
    bool may_be_empty = lower != NULL && g_regex_match_simple("^\\s*0+\\s*$", lower->text, 0, 0);
    /* Papyrus-RT's generator looks at the aggregation only of a part that may be empty. */
    if (xmi_value_is(xmi_layer_with(layers, "aggregation"), "aggregation", "shared") &&
        (may_be_empty || reader->tool != XMI_PAPYRUS_RT))
        part->kind = UML_PART_PLUG_IN;
    else if (may_be_empty)
        part->kind = UML_PART_OPTIONAL;
    if (type != NULL &&
        xmi_is_present(reader, type, "the capsule of part '%s' in '%s'", part->name,
                       structure->class->name) &&
        xmi_is_capsule(reader, type))
        part->class = xmi_type(reader, type)->class;
    part->count_code = xmi_upper_bound(reader, structure->class, layers, &part->count);
    if (part->kind == UML_PART_FIXED && lower != NULL && part->count_code != NULL &&
        g_ascii_isdigit(*lower->text) && g_ascii_isdigit(*part->count_code->text) &&
        strcmp(lower->text, part->count_code->text) != 0)
        xmi_doubt(reader, xmi_last(layers), "lowerValue",
                  "has the multiplicity %s..%s, so it is neither fixed at its upper bound nor optional",
                  lower->text, part->count_code->text);
    g_ptr_array_add(structure->class->parts, part);
    return part;
}

/* Whether it leads to an object that others may have too. Papyrus-RT makes a member of each attribute. */
static bool is_shared(struct xmi_reader *reader, const GPtrArray *layers, struct xmi_element *type)
{
    if (reader->tool == XMI_PAPYRUS_RT || type == NULL || xmi_is(type, "DataType") ||
        xmi_is(type, "Enumeration") || !xmi_is_type(type))
        return false;
    const struct xmi_element *layer = xmi_layer_with(layers, "aggregation");
    return (!xmi_is_real_time(reader) && xmi_is_active(reader, type)) ||
           xmi_value_is(layer, "aggregation", "shared") ||
           (xmi_layer_with(layers, "association") != NULL &&
            !xmi_value_is(layer, "aggregation", "composite"));
}

/* In plain UML its value follows from others, or depends on a key. The generators pay neither any heed. */
static bool is_computed(struct xmi_reader *reader, const GPtrArray *layers)
{
    bool is_derived = xmi_flag(xmi_layer_with(layers, "isDerived"), "isDerived", false);
    is_derived |= xmi_flag(xmi_layer_with(layers, "isDerivedUnion"), "isDerivedUnion", false);
    const GPtrArray *qualifiers = xmi_targets(reader, xmi_layer_with(layers, "qualifier"), "qualifier");
    UML_EACH (struct xmi_element, qualifier, qualifiers)
        xmi_dismiss(qualifier);
    return !xmi_is_real_time(reader) && (is_derived || qualifiers->len > 0);
}

/* An attribute that is generated as a macro acts as a constant only if its text is a single term. */
static void define_macro(struct structure *structure, const struct xmi_element *element,
                         const struct uml_variable *attribute)
{
    struct xmi_reader *reader = structure->reader;
    if (attribute->initial == NULL || !xmi_value_is(xmi_tagged(reader, element, "kind"), "kind", "Define") ||
        g_regex_match_simple("^\\s*(-?[\\w.:]+|\"[^\"]*\"|\\([^()]*\\))\\s*$", attribute->initial->text, 0,
                             0))
        return;
    g_ptr_array_add(structure->class->declarations,
                    xmi_code(reader,
                             xmi_format(reader, "#define %s %s", attribute->name, attribute->initial->text),
                             element->span, attribute->initial->owner));
}

static void read_attribute(struct structure *structure, const struct xmi_member *member,
                           struct xmi_element *type)
{
    struct xmi_reader *reader = structure->reader;
    struct uml_variable *attribute = xmi_variable(reader, structure->class, member->layers);
    attribute->hides = member->hides;
    /* A reference is not followed; the type's name says why. */
    if (is_computed(reader, member->layers))
        xmi_forget_values(reader, attribute, "derived");
    else if (attribute->is_output || attribute->is_reference ||
             (!attribute->is_pointer && is_shared(reader, member->layers, type)))
        attribute->type = uml_type_named(reader->model, xmi_format(reader, "%s&", attribute->type->name));
    define_macro(structure, xmi_last(member->layers), attribute);
    g_ptr_array_add(structure->class->attributes, attribute);
}

static void read_property(struct structure *structure, struct xmi_member *member)
{
    struct xmi_reader *reader = structure->reader;
    struct xmi_element *type = xmi_target(reader, xmi_layer_with(member->layers, "type"), "type");
    bool is_capsule = structure->class->is_capsule;
    if (xmi_is(xmi_last(member->layers), "Port"))
        member->port = is_capsule ? read_port(structure, member->layers) : NULL;
    else if (is_capsule && is_part(reader, member->layers, type))
        member->part = read_part(structure, member->layers, type);
    else
        read_attribute(structure, member, type);
}

/* The name that a port of another class goes by, which a redefinition need not repeat. */
static const char *role_name(struct xmi_reader *reader, const struct xmi_element *role)
{
    for (int level = 0; role != NULL && *xmi_name(reader, role) == '\0' && level < XMI_MAXIMUM_ANCESTORS;
         level++)
        role = xmi_redefined(reader, role);
    return xmi_name(reader, role);
}

/* False if the connector is gone with an excluded end, or after an error. */
static bool read_end(struct structure *structure, const struct xmi_element *written, const char *connector,
                     struct uml_connector_end *end)
{
    struct xmi_reader *reader = structure->reader;
    const struct xmi_element *role = xmi_target(reader, written, "role"),
                             *holder = xmi_target(reader, written, "partWithPort");
    const struct xmi_member *member = g_hash_table_lookup(structure->members, holder != NULL ? holder : role);
    if (member != NULL && member->is_excluded)
        return false;
    if (role != NULL &&
        !xmi_is_present(reader, role, "an end of connector '%s' in '%s'", connector, structure->class->name))
        return false;
    if (member != NULL && holder == NULL && member->port != NULL)
        *end = (struct uml_connector_end){NULL, member->port->name};
    else if (member != NULL && holder != NULL && member->part != NULL && xmi_is(role, "Port"))
        *end = (struct uml_connector_end){member->part, role_name(reader, role)};
    else
        diagnostic_hint(
            xmi_error(reader, written,
                      "an end of connector '%s' in '%s' is not a port of that capsule or of one of its parts",
                      connector, structure->class->name),
            "draw the connector again");
    return end->port != NULL;
}

static void read_connector(struct structure *structure, const GPtrArray *layers)
{
    struct xmi_reader *reader = structure->reader;
    const GPtrArray *ends = xmi_targets(reader, xmi_layer_with(layers, "end"), "end");
    struct uml_connector *connector = UML_NEW(reader->pool, struct uml_connector);
    *connector =
        (struct uml_connector){.name = xmi_layered_name(reader, layers), .span = xmi_last(layers)->span};
    if (ends->len != 2)
        xmi_error(reader, xmi_last(layers), "connector '%s' in '%s' has %u ends, not 2", connector->name,
                  structure->class->name, ends->len);
    else if (read_end(structure, ends->pdata[0], connector->name, &connector->ends[0]) &&
             read_end(structure, ends->pdata[1], connector->name, &connector->ends[1]))
        g_ptr_array_add(structure->class->connectors, connector);
}

/* Older files leave out isBehavior, so a port relays only if it is a service port with a connector inside. */
static void find_behaviour_ports(const struct uml_class *class)
{
    g_autoptr(GHashTable) leads_inwards = g_hash_table_new(g_str_hash, g_str_equal);
    UML_EACH (struct uml_connector, connector, class->connectors)
        for (int i = 0; i < 2; i++)
            if (connector->ends[i].part == NULL)
                g_hash_table_add(leads_inwards, (char *)connector->ends[i].port);
    UML_EACH (struct uml_port, port, class->ports)
        port->is_behaviour |= !port->is_service || !g_hash_table_contains(leads_inwards, port->name);
}

GHashTable *xmi_read_structure(struct xmi_reader *reader, struct uml_class *class, const GPtrArray *lineage)
{
    struct uml_pool *scratch = reader->scratch;
    struct structure structure = {reader,
                                  class,
                                  uml_pool_table(scratch, NULL, NULL),
                                  uml_pool_table(scratch, g_str_hash, g_str_equal),
                                  uml_pool_list(scratch),
                                  uml_pool_list(scratch)};
    UML_EACH (struct xmi_element, ancestor, lineage)
        XMI_CHILDREN (child, ancestor)
            if ((xmi_is(child, "Property") || xmi_is(child, "Port") || xmi_is(child, "Connector")) &&
                !xmi_is_reference(child) && xmi_may_copy(reader, child->span, 1))
                gather(&structure, child);
    UML_EACH (struct xmi_member, member, structure.properties)
        if (!member->is_excluded)
            read_property(&structure, member);
    UML_EACH (struct xmi_member, member, structure.connectors)
        if (!member->is_excluded && class->is_capsule)
            read_connector(&structure, member->layers);
    find_behaviour_ports(class);
    return structure.members;
}
