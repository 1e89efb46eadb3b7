/* Where the signals of a plain state machine go: along connectors from its ports, or to the objects that its
 * attributes hold. Also finds the other ways in which machines could affect one another, which are not
 * translated. */
#include "umlrt-import/xmi/reader.h"

struct arrival {
    const struct xmi_object *object;
    const struct xmi_element *port; /* or NULL */
};

/* The sends of one machine by one way. */
struct journey {
    struct xmi_reader *reader;
    const struct xmi_object *sender;
    struct xmi_pending_class *machine;
    const char *way;
    GArray *arrivals;   /* of struct arrival */
    GHashTable *passed; /* the ends of connectors, with their objects, as text */
};

static bool code_matches(const struct xmi_pending_class *machine, const char *format, const char *one,
                         const char *other)
{
    g_autofree char *first = g_regex_escape_string(one, -1), *second = g_regex_escape_string(other, -1);
    g_autoptr(GString) pattern = g_string_new(format);
    g_string_replace(pattern, "<1>", first, 0);
    g_string_replace(pattern, "<2>", second, 0);
    g_autoptr(GRegex) regex = NULL;
    UML_EACH (char, text, machine->texts) {
        if (*one == '\0' || strstr(text, one) == NULL)
            continue;
        regex = regex != NULL ? regex : g_regex_new(pattern->str, 0, 0, NULL);
        if (regex == NULL || g_regex_match(regex, text, 0, NULL))
            return true;
    }
    return false;
}

static bool mentions(const struct xmi_pending_class *machine, const char *name)
{
    return code_matches(machine, "\\b<1>\\b", name, "");
}

/* What follows a variable that is changed, in whole or in part. */
#define CHANGED "\\b\\s*((:|[-+*/%|&^]|<<|>>)?=(?!=)|\\+\\+|--|\\[|\\.)"

static void doubt(const struct journey *journey, const struct xmi_element *place, const char *name,
                  const char *fault)
{
    struct uml_class *class = journey->machine->class;
    uml_add_unread(journey->reader->model, class->unread, place->span, name,
                   xmi_format(journey->reader, "state machine '%s' %s", class->name, fault));
}

static void add_route(const struct journey *journey, const struct xmi_pending_class *receiver,
                      const char *port)
{
    struct xmi_reader *reader = journey->reader;
    struct uml_route *route = UML_NEW(reader->pool, struct uml_route);
    *route = (struct uml_route){journey->way, receiver != NULL ? receiver->class : NULL,
                                uml_pool_list(reader->pool)};
    g_ptr_array_add(journey->machine->class->routes, route);
    g_autofree char *arrival = g_strdup_printf(",%s,", port);
    UML_EACH (struct uml_message, signal, reader->model->signals) {
        const char *ports = receiver != NULL ? g_hash_table_lookup(receiver->trigger_ports, signal) : "";
        ports = ports != NULL ? ports : g_hash_table_lookup(receiver->trigger_ports, NULL);
        if (ports != NULL && *ports != '\0' && strstr(ports, arrival) == NULL)
            g_ptr_array_add(route->unheard, signal);
    }
}

static void add_broadcast(const struct journey *journey)
{
    GPtrArray *routes = journey->machine->class->routes;
    UML_EACH (struct xmi_pending_class, receiver, journey->reader->classes)
        if (receiver->machine != NULL) {
            add_route(journey, receiver, "");
            g_ptr_array_set_size(((struct uml_route *)routes->pdata[routes->len - 1])->unheard, 0);
        }
}

static void deliver(struct journey *journey, const struct xmi_object *object, const struct xmi_element *port)
{
    struct arrival arrival = {object, port};
    g_array_append_val(journey->arrivals, arrival);
}

/* Whether they are one property, though an heir may have redefined it. */
static bool is_same(struct xmi_reader *reader, const struct xmi_element *one, const struct xmi_element *other)
{
    return one == other || (one != NULL && other != NULL && *xmi_name(reader, one) != '\0' &&
                            strcmp(xmi_name(reader, one), xmi_name(reader, other)) == 0);
}

/* The part at a connector's end, or NULL for the owner's own port; and the port, or NULL. */
static const struct xmi_element *end_part(struct xmi_reader *reader, const struct xmi_element *end,
                                          const struct xmi_element **port)
{
    const struct xmi_element *role = xmi_target(reader, end, "role");
    *port = xmi_is(role, "Port") ? role : NULL;
    return *port != NULL ? xmi_target(reader, end, "partWithPort") : role;
}

static bool follow(struct journey *journey, const struct xmi_object *owner, const struct xmi_element *part,
                   const struct xmi_element *port);

static void arrive(struct journey *journey, const struct xmi_object *owner, const struct xmi_element *end)
{
    struct xmi_reader *reader = journey->reader;
    const struct xmi_element *port, *part = end_part(reader, end, &port);
    if (!g_hash_table_add(journey->passed, g_strdup_printf("%p %p", (void *)owner, (void *)end)) ||
        !xmi_may_copy(reader, end->span, 1))
        return;
    bool stops = port == NULL || xmi_flag(port, "isBehavior", false);
    if (part == NULL && (stops || !xmi_flag(port, "isService", true)))
        deliver(journey, owner, port);
    else if (part == NULL && owner->container != NULL)
        follow(journey, owner->container, owner->part, port);
    UML_EACH (struct xmi_object, object, owner->parts)
        if (part != NULL && is_same(reader, object->part, part) &&
            (stops || !follow(journey, object, NULL, port)))
            deliver(journey, object, port);
}

static bool is_redefined(struct xmi_reader *reader, const struct xmi_object *owner,
                         const struct xmi_element *connector)
{
    UML_EACH (struct xmi_element, heir, owner->lineage)
        if (heir != connector->parent)
            XMI_CHILDREN (other, heir)
                if (xmi_is(other, "Connector") && xmi_has(other, "end") &&
                    xmi_redefined(reader, other) == connector)
                    return true;
    return false;
}

/* Goes along each connector in `owner` that has an end at that part and port. False if there is none. */
static bool follow(struct journey *journey, const struct xmi_object *owner, const struct xmi_element *part,
                   const struct xmi_element *port)
{
    struct xmi_reader *reader = journey->reader;
    bool is_connected = false;
    UML_EACH (struct xmi_element, ancestor, owner->lineage)
        XMI_CHILDREN (connector, ancestor) {
            if (!xmi_is(connector, "Connector") || is_redefined(reader, owner, connector))
                continue;
            const GPtrArray *ends = xmi_targets(reader, connector, "end");
            UML_EACH (struct xmi_element, near, ends) {
                const struct xmi_element *near_port, *near_part = end_part(reader, near, &near_port);
                if (near_part != NULL &&
                    !g_ptr_array_find((GPtrArray *)owner->lineage, near_part->parent, NULL))
                    xmi_doubt(reader, connector, "partWithPort",
                              "ends deep within a part, where no signal is followed");
                if (!is_same(reader, near_part, part) || !is_same(reader, near_port, port))
                    continue;
                is_connected = true;
                UML_EACH (struct xmi_element, far, ends)
                    if (far != near)
                        arrive(journey, owner, far);
            }
        }
    return is_connected;
}

/* False if the model does not say where the port leads. */
static bool leave_by_port(struct journey *journey, const struct xmi_element *port)
{
    const struct xmi_object *sender = journey->sender;
    bool is_outward = sender->container != NULL && follow(journey, sender->container, sender->part, port);
    return is_outward || follow(journey, sender, NULL, port) || sender->container != NULL;
}

static bool conforms(const struct xmi_object *object, const struct xmi_element *type)
{
    return g_ptr_array_find((GPtrArray *)object->lineage, type, NULL);
}

/* A part holds its objects. Any other attribute leads to an object of its type that a connector joins to the
 * sender, or else to the sender's container, or else to the only one that there is. */
static bool leave_by_attribute(struct journey *journey, const struct xmi_element *attribute)
{
    struct xmi_reader *reader = journey->reader;
    const struct xmi_object *sender = journey->sender;
    struct xmi_element *type = xmi_target(reader, attribute, "type");
    if (!xmi_is_active(reader, type))
        return false;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    UML_EACH (struct xmi_object, object, sender->parts)
        if (object->part == attribute)
            g_ptr_array_add(found, object);
    bool is_part = found->len > 0;
    if (!is_part && sender->container != NULL) {
        follow(journey, sender->container, sender->part, NULL);
        for (guint i = 0; i < journey->arrivals->len; i++) {
            const struct xmi_object *object = g_array_index(journey->arrivals, struct arrival, i).object;
            if (conforms(object, type))
                g_ptr_array_add(found, (void *)object);
        }
        g_array_set_size(journey->arrivals, 0);
        if (found->len == 0 && conforms(sender->container, type))
            g_ptr_array_add(found, sender->container);
    }
    if (found->len == 0)
        UML_EACH (struct xmi_object, object, reader->objects)
            if (object != sender && conforms(object, type))
                g_ptr_array_add(found, object);
    if (found->len > 1 && (!is_part || code_matches(journey->machine, "\\b<1>\\s*\\[", journey->way, "")))
        doubt(journey, attribute, "target",
              xmi_format(reader,
                         "uses '%s', which may be any of several objects; a signal would go to them all",
                         journey->way));
    UML_EACH (struct xmi_object, object, found)
        deliver(journey, object, NULL);
    return true;
}

/* Whether the object is an argument of a call, or a method is called on it that neither sends nor asks. */
static bool may_change_unseen(const struct journey *journey, const struct uml_class *other)
{
    bool has_variables = false;
    UML_EACH (struct uml_variable, attribute, other->attributes)
        has_variables |= !attribute->is_constant && attribute->type->kind != UML_TYPE_OTHER;
    g_autoptr(GString) harmless = g_string_new("(?!(send\\w*|raise|fire|GEN|get\\w*|is[A-Z]\\w*");
    UML_EACH (struct uml_message, signal, journey->reader->model->signals) {
        g_autofree char *name = g_regex_escape_string(signal->name, -1);
        g_string_append_printf(harmless, "|%s", name);
    }
    g_autofree char *pattern = g_strdup_printf(
        "\\b<1>\\s*(\\.|->)\\s*%s)\\b)\\w+\\s*\\(|\\b%s|if|while)\\b)\\w+\\s*\\(([^();]*,)?\\s*&?<1>\\s*[,)]",
        harmless->str, harmless->str);
    return has_variables && code_matches(journey->machine, pattern, journey->way, "");
}

/* Each machine has attributes of its own, so only a signal can reach another's. */
static void check_reach(const struct journey *journey, const struct xmi_element *place,
                        const struct uml_class *other)
{
    const char *member = NULL;
    UML_EACH (struct uml_variable, attribute, other->attributes)
        if (code_matches(journey->machine,
                         "\\b<1>\\s*(\\.|->)\\s*<2>" CHANGED "|(\\+\\+|--)\\s*<1>\\s*(\\.|->)\\s*<2>\\b",
                         journey->way, attribute->name))
            member = attribute->name;
    UML_EACH (struct uml_operation, operation, other->operations)
        if (operation->body != NULL && !g_hash_table_contains(journey->reader->signals, operation->name) &&
            code_matches(journey->machine, "\\b<1>\\s*(\\.|->)\\s*<2>\\b", journey->way, operation->name))
            member = operation->name;
    if (member == NULL && !xmi_is(place, "Port") && may_change_unseen(journey, other))
        doubt(journey, place, journey->way,
              xmi_format(journey->reader,
                         "hands '%s' to code that may change the attributes of '%s', and only signals pass "
                         "between machines",
                         journey->way, other->name));
    if (member != NULL)
        doubt(journey, place, xmi_format(journey->reader, "%s.%s", journey->way, member),
              xmi_format(journey->reader,
                         "reaches into '%s' by '%s.%s', and only signals pass between machines", other->name,
                         journey->way, member));
}

/* `property` is the port or attribute that has the way's name; otherwise the way leads to `object`. */
static void add_way(struct xmi_reader *reader, const struct xmi_object *sender,
                    struct xmi_pending_class *machine, const char *way, const struct xmi_element *property,
                    const struct xmi_object *object)
{
    if (!mentions(machine, way))
        return;
    UML_EACH (struct uml_route, route, machine->class->routes)
        if (strcmp(route->way, way) == 0)
            return;
    g_autoptr(GHashTable) passed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
    struct journey journey = {reader, sender, machine, way, arrivals, passed};
    if (object != NULL) {
        deliver(&journey, object, NULL);
    } else if (xmi_is(property, "Port") && !leave_by_port(&journey, property)) {
        add_broadcast(&journey);
        return;
    } else if (!xmi_is(property, "Port") && !leave_by_attribute(&journey, property)) {
        return;
    }
    add_route(&journey, NULL, "");
    const struct xmi_element *place = property != NULL ? property : machine->machine;
    for (guint i = 0; i < arrivals->len; i++) {
        struct arrival arrival = g_array_index(arrivals, struct arrival, i);
        UML_EACH (struct xmi_pending_class, receiver, arrival.object->machines) {
            add_route(&journey, receiver, xmi_name(reader, arrival.port));
            if (arrival.object != sender)
                check_reach(&journey, place, receiver->class);
        }
    }
    if (xmi_is(property, "Port") && sender->is_replica && arrivals->len > 1)
        doubt(&journey, place, "end",
              xmi_format(reader,
                         "is one of several, and so are those that its port '%s' leads to; a signal would go "
                         "to them all",
                         way));
}

/* The classes and connectors around a machine decide how often it runs and whom it talks to. */
static void link_structure(struct xmi_reader *reader, const struct xmi_object *object,
                           const struct xmi_element *machine)
{
    for (; object != NULL; object = object->container) {
        if (object->part != NULL) {
            xmi_take(object->part);
            xmi_link(reader, machine, object->part);
        }
        UML_EACH (struct xmi_element, ancestor, object->lineage)
            XMI_CHILDREN (member, ancestor) {
                if (xmi_is(member, "Connector"))
                    xmi_targets(reader, member, "end");
                /* A part that is left empty has no machine to come upon its doubt. */
                if (xmi_is(member, "Connector") || (xmi_is(member, "Property") && member->doubts != NULL)) {
                    xmi_take(member);
                    xmi_link(reader, machine, member);
                }
            }
    }
}

static void check_shared_attributes(struct xmi_reader *reader, const struct xmi_object *object,
                                    struct xmi_pending_class *machine)
{
    const struct uml_class *context = machine->class->context;
    if (context == NULL)
        return;
    UML_EACH (struct xmi_pending_class, other, object->machines)
        UML_EACH (struct uml_variable, attribute, context->attributes)
            if (other != machine && !attribute->is_constant && attribute->type->kind != UML_TYPE_OTHER &&
                mentions(machine, attribute->name) &&
                code_matches(other, "\\b<1>" CHANGED "|(\\+\\+|--|&|\\w\\(|,)\\s*<1>\\b", attribute->name,
                             ""))
                uml_add_unread(
                    reader->model, machine->class->unread, attribute->span, attribute->name,
                    xmi_format(reader,
                               "state machines '%s' and '%s' share the attribute '%s', but each would "
                               "get a copy of its own",
                               machine->class->name, other->class->name, attribute->name));
}

static void route_machine(struct xmi_reader *reader, const struct xmi_object *object,
                          struct xmi_pending_class *machine)
{
    add_way(reader, object, machine, "self", NULL, object);
    add_way(reader, object, machine, "this", NULL, object);
    for (guint i = object->lineage->len; i-- > 0;)
        XMI_CHILDREN (property, (struct xmi_element *)object->lineage->pdata[i])
            if (xmi_is(property, "Port") || xmi_is(property, "Property"))
                add_way(reader, object, machine, xmi_name(reader, property), property, NULL);
    /* Code may also name another part of its container, or a machine that runs once. */
    UML_EACH (struct xmi_object, other, reader->objects) {
        if (other->is_replica)
            continue;
        if (other->part != NULL && other->container == object->container)
            add_way(reader, object, machine, xmi_name(reader, other->part), NULL, other);
        UML_EACH (struct xmi_pending_class, receiver, other->machines)
            add_way(reader, object, machine, receiver->class->name, NULL, other);
    }
}

/* An activity that is the behaviour of a class does not run. Its signals are left to the environment, which
 * sends only those that no machine does. */
static void check_outside_send(struct xmi_reader *reader, const struct xmi_element *send)
{
    const struct xmi_element *activity = send;
    while (activity != NULL && !xmi_is(activity, "Activity"))
        activity = activity->parent;
    if (activity == NULL || activity->id == NULL ||
        g_strcmp0(xmi_peek(activity->parent, "classifierBehavior"), activity->id) != 0)
        return;
    const struct xmi_element *signal = xmi_target(reader, send, "signal");
    UML_EACH (struct xmi_pending_class, pending, reader->classes)
        if (signal != NULL && pending->machine != NULL && mentions(pending, xmi_name(reader, signal)))
            xmi_doubt(reader, signal, "classifierBehavior",
                      "is also sent by the activity of '%s', which is not imported",
                      xmi_name(reader, activity->parent));
}

/* Each machine has its own copy of a static attribute, so where there are several none can know its value. */
static void forget_shared_statics(struct xmi_reader *reader)
{
    g_autoptr(GHashTable) first_copies = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    UML_EACH (struct xmi_pending_class, pending, reader->classes)
        UML_EACH (struct uml_variable, attribute, pending->class->attributes) {
            if (pending->machine == NULL || !attribute->is_static || attribute->is_constant)
                continue;
            char *place = attribute->span.source->text + attribute->span.start;
            struct uml_variable *first = g_hash_table_lookup(first_copies, place);
            if (first == NULL) {
                g_hash_table_insert(first_copies, place, attribute);
                continue;
            }
            xmi_forget_values(reader, attribute, "shared");
            if (g_hash_table_add(shared, first))
                xmi_forget_values(reader, first, "shared");
        }
}

static bool may_send(const struct xmi_pending_class *sender, const struct xmi_pending_class *receiver,
                     const struct uml_message *signal)
{
    UML_EACH (struct uml_route, route, sender->class->routes)
        if (route->receiver == receiver->class && !g_ptr_array_find(route->unheard, signal, NULL) &&
            code_matches(sender, "\\b<1>\\b[^;]*\\b<2>\\b|\\b<2>\\b[^;]*\\b<1>\\b", route->way, signal->name))
            return true;
    return code_matches(sender, "(^|[;{})])\\s*(send\\W+|\\^)?<1>\\s*([(;)]|$)", signal->name, "");
}

static bool provides(struct xmi_reader *reader, const struct xmi_element *port,
                     const struct uml_message *signal)
{
    const struct xmi_element *type = xmi_target(reader, port, "type");
    if (type != NULL)
        XMI_CHILDREN (reception, type)
            if (xmi_has_tag(reception, "ownedReception") &&
                strcmp(xmi_name(reader, xmi_target(reader, reception, "signal")), signal->name) == 0)
                return true;
    return false;
}

/* What code sends to a machine does not come from the environment, though a port of the system may say that
 * it does. */
static void check_arrival(struct xmi_reader *reader, const struct xmi_element *border, struct arrival arrival,
                          struct xmi_pending_class *receiver)
{
    g_autofree char *listed = g_strdup_printf(",%s,", xmi_name(reader, arrival.port));
    UML_EACH (struct uml_message, signal, reader->model->signals) {
        const char *ports = g_hash_table_lookup(receiver->trigger_ports, signal);
        bool is_sent = false;
        if (ports == NULL ||
            (*ports != '\0' ? strstr(ports, listed) == NULL : !provides(reader, border, signal)))
            continue;
        UML_EACH (struct xmi_pending_class, sender, reader->classes)
            is_sent |= sender->machine != NULL && may_send(sender, receiver, signal);
        if (is_sent)
            uml_add_unread(
                reader->model, receiver->class->unread, border->span, xmi_name(reader, border),
                xmi_format(reader,
                           "'%s' gets '%s' from code, and so would not get it from outside by port '%s'",
                           receiver->class->name, signal->name, xmi_name(reader, border)));
    }
}

static void check_border(struct xmi_reader *reader, const struct xmi_object *system)
{
    UML_EACH (struct xmi_element, ancestor, system->lineage)
        XMI_CHILDREN (port, ancestor) {
            if (!xmi_is(port, "Port") || g_strcmp0(xmi_peek(port, "isService"), "false") == 0)
                continue;
            g_autoptr(GHashTable) passed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
            g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
            follow(&(struct journey){reader, system, NULL, "", arrivals, passed}, system, NULL, port);
            for (guint i = 0; i < arrivals->len; i++) {
                struct arrival arrival = g_array_index(arrivals, struct arrival, i);
                UML_EACH (struct xmi_pending_class, receiver, arrival.object->machines)
                    check_arrival(reader, port, arrival, receiver);
            }
        }
}

void xmi_find_routes(struct xmi_reader *reader, const GPtrArray *definitions)
{
    UML_EACH (struct xmi_element, element, definitions)
        if (xmi_is(element, "SendSignalAction") && !element->is_read)
            check_outside_send(reader, element);
    forget_shared_statics(reader);
    UML_EACH (struct xmi_object, object, reader->objects)
        UML_EACH (struct xmi_pending_class, machine, object->machines) {
            if (!xmi_may_copy(reader, machine->class->span, 1 + reader->objects->len / 128))
                return;
            link_structure(reader, object, machine->machine);
            for (const struct xmi_object *outer = object->container; outer != NULL; outer = outer->container)
                if (outer->machines->len == 0 && outer->class->class != NULL)
                    xmi_doubt_constructors(reader, outer->class->class, machine->class);
            check_shared_attributes(reader, object, machine);
            route_machine(reader, object, machine);
        }
    UML_EACH (struct xmi_object, object, reader->objects)
        if (object->container == NULL && object->parts->len > 0)
            check_border(reader, object);
}
