/* Protocols of UML-RT, and the signals of plain UML. */
#include "umlrt-import/xmi/reader.h"

struct signal_use {
    const struct xmi_element *signal, *user;
};

static struct uml_protocol *new_protocol(struct xmi_reader *reader, enum uml_protocol_kind kind,
                                         const char *name, struct span span)
{
    struct uml_protocol *protocol = UML_NEW(reader->pool, struct uml_protocol);
    *protocol = (struct uml_protocol){kind, name, span, uml_pool_list(reader->pool)};
    g_ptr_array_add(reader->model->protocols, protocol);
    return protocol;
}

static struct uml_message *new_message(struct xmi_reader *reader, const char *name,
                                       enum uml_direction direction, struct xmi_element *element)
{
    struct uml_message *message = UML_NEW(reader->pool, struct uml_message);
    *message = (struct uml_message){name,      element != NULL ? element->span : NO_SPAN,
                                    direction, xmi_parameters(reader, element, NULL),
                                    NULL,      0};
    return message;
}

static const struct uml_protocol *system_protocol(struct xmi_reader *reader, const char *name)
{
    static const struct {
        const char *name, *messages;
    } services[] = {
        [UML_PROTOCOL_TIMING] = {"Timing", "timeout"},
        [UML_PROTOCOL_LOG] = {"Log", ""},
        [UML_PROTOCOL_FRAME] = {"Frame", ""},
        [UML_PROTOCOL_EXTERNAL] = {"External", "event"},
        [UML_PROTOCOL_EXCEPTION] =
            {"Exception", "arithmeticError error notFoundError notUnderstoodError serviceAccessError "
                          "streamError subclassResponsibilityError timeoutError userError"},
    };
    for (enum uml_protocol_kind kind = UML_PROTOCOL_TIMING; kind < G_N_ELEMENTS(services); kind++) {
        if (strcmp(services[kind].name, name) != 0)
            continue;
        if (reader->system_protocols[kind] == NULL) {
            struct uml_protocol *protocol = new_protocol(reader, kind, services[kind].name, NO_SPAN);
            g_auto(GStrv) names = g_strsplit(services[kind].messages, " ", 0);
            for (char **message = names; *message != NULL; message++)
                g_ptr_array_add(protocol->messages,
                                new_message(reader, uml_pool_text(reader->pool, *message), UML_IN, NULL));
            reader->system_protocols[kind] = protocol;
        }
        return reader->system_protocols[kind];
    }
    return NULL;
}

/* From each operation to its direction, where RTist marks that on the call event. */
static GHashTable *marked_directions(struct xmi_reader *reader, const struct xmi_element *container)
{
    GHashTable *directions = uml_pool_table(reader->scratch, NULL, NULL);
    XMI_CHILDREN (event, container) {
        unsigned direction = (xmi_stereotype(reader, event, "InEvent") != NULL ? UML_IN : 0) |
                             (xmi_stereotype(reader, event, "OutEvent") != NULL ? UML_OUT : 0);
        if (direction != 0)
            g_hash_table_insert(directions, xmi_target(reader, event, "operation"),
                                GUINT_TO_POINTER(direction));
    }
    return directions;
}

/* Failing a stereotype, a protocol realises what it receives. Names such as `P~` prove nothing. */
static enum uml_direction direction_of_set(struct xmi_reader *reader, const struct xmi_element *protocol,
                                           const struct xmi_element *interface)
{
    const struct xmi_element *set = xmi_stereotype(reader, interface, "RTMessageSet");
    if (set != NULL)
        return xmi_value_is(set, "rtMsgKind", "inOut") ? UML_IN_OUT
               : xmi_value_is(set, "rtMsgKind", "out") ? UML_OUT
                                                       : UML_IN;
    unsigned direction = 0;
    XMI_CHILDREN (child, protocol)
        if (xmi_has_tag(child, "interfaceRealization") && xmi_target(reader, child, "supplier") == interface)
            direction |= UML_IN;
    XMI_CHILDREN (sibling, protocol->parent)
        if ((xmi_is(sibling, "Usage") || xmi_is(sibling, "Realization")) &&
            xmi_target(reader, sibling, "supplier") == interface)
            direction |= xmi_is(sibling, "Usage") ? UML_OUT : UML_IN;
    return direction;
}

/* A message takes the place of an inherited one with the same name and direction. */
static void add_message(struct xmi_reader *reader, struct uml_protocol *protocol, GHashTable *by_name,
                        struct xmi_element *operation, enum uml_direction direction)
{
    xmi_take(operation);
    const struct xmi_element *redefined = xmi_redefined(reader, operation);
    const char *name = xmi_name(reader, *xmi_name(reader, operation) == '\0' ? redefined : operation);
    const char *key = uml_pool_take(reader->scratch, g_strdup_printf("%d%s", direction, name));
    struct uml_message *earlier = g_hash_table_lookup(by_name, key);
    bool keeps_parameters = earlier != NULL && redefined != NULL && !xmi_has(operation, "ownedParameter");
    if (xmi_excludes(reader, operation)) {
        g_hash_table_remove(by_name, key);
        g_ptr_array_remove(protocol->messages, earlier);
    } else if (direction == 0 || *name == '\0') {
        xmi_error(reader, operation, "message '%s' of protocol '%s' has no %s", name, protocol->name,
                  direction == 0 ? "direction" : "name");
    } else if (earlier == NULL) {
        g_ptr_array_add(protocol->messages, earlier = new_message(reader, name, direction, operation));
        g_hash_table_insert(by_name, (char *)key, earlier);
    } else if (!keeps_parameters) {
        earlier->parameters = xmi_parameters(reader, operation, NULL);
    }
}

static void add_messages(struct xmi_reader *reader, struct uml_protocol *protocol, GHashTable *by_name,
                         const struct xmi_element *layer)
{
    if (layer->parent == NULL)
        return;
    GHashTable *marked = marked_directions(reader, layer->parent);
    XMI_CHILDREN (interface, layer->parent) {
        if (!xmi_may_copy(reader, interface->span, 1) || !xmi_is(interface, "Interface"))
            continue;
        xmi_take(interface);
        xmi_link(reader, layer, interface);
        enum uml_direction of_set = direction_of_set(reader, layer, interface);
        XMI_CHILDREN (operation, interface) {
            enum uml_direction own = GPOINTER_TO_UINT(g_hash_table_lookup(marked, operation));
            if (xmi_has_tag(operation, "ownedOperation") && xmi_may_copy(reader, operation->span, 1))
                add_message(reader, protocol, by_name, operation, own != 0 ? own : of_set);
        }
    }
}

/* A layer's new messages follow the inherited ones: first those that come in, then both ways, then out. */
static void number_messages(const struct uml_protocol *protocol, GPtrArray *names, GHashTable *numbered)
{
    static const enum uml_direction order[] = {UML_IN, UML_IN_OUT, UML_OUT};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        UML_EACH (struct uml_message, message, protocol->messages)
            if (message->direction == order[i] && g_hash_table_add(numbered, (char *)message->name))
                g_ptr_array_add(names, (char *)message->name);
}

/* Early models of Papyrus-RT hold their own copies of its services, under the run-time's names. */
static const char *service_copied(struct xmi_reader *reader, const struct xmi_element *element)
{
    static const char *const copies[][2] = {
        {"UMLRTTimerProtocol", "Timing"}, {"UMLRTFrameProtocol", "Frame"}, {"UMLRTLogProtocol", "Log"}};
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++)
        if (strcmp(xmi_name(reader, element), copies[i][0]) == 0)
            return copies[i][1];
    return NULL;
}

const struct uml_protocol *xmi_protocol(struct xmi_reader *reader, struct xmi_element *element)
{
    const char *service = service_copied(reader, element);
    if (service != NULL || element->is_in_library ||
        xmi_stereotype(reader, element, "SystemProtocol") != NULL)
        return system_protocol(reader, service != NULL ? service : xmi_name(reader, element));
    struct uml_protocol *protocol = g_hash_table_lookup(reader->protocols, element);
    if (protocol != NULL || element->absence != NULL || !xmi_is(element, "Collaboration"))
        return protocol;
    protocol = new_protocol(reader, UML_PROTOCOL_USER, xmi_name(reader, element), element->span);
    size_t errors = diagnostics_error_count(reader->problems);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *lineage = xmi_lineage(reader, element, NULL);
    g_autoptr(GHashTable) numbered = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = uml_pool_list(reader->scratch);
    g_hash_table_insert(reader->numberings, protocol, names);
    xmi_take(element);
    UML_EACH (struct xmi_element, layer, lineage) {
        add_messages(reader, protocol, by_name, layer);
        number_messages(protocol, names, numbered);
    }
    UML_EACH (struct uml_message, message, protocol->messages)
        g_ptr_array_find_with_equal_func(names, message->name, g_str_equal, &message->number);
    /* A faulty one is read again for each class that uses it, so that each learns of the fault. */
    if (diagnostics_error_count(reader->problems) == errors)
        g_hash_table_insert(reader->protocols, element, protocol);
    return protocol;
}

/* It lies in an interface, beside the protocol's collaboration. */
static const struct uml_protocol *protocol_of(struct xmi_reader *reader, const struct xmi_element *operation)
{
    if (operation != NULL && operation->parent != NULL && operation->parent->parent != NULL)
        XMI_CHILDREN (sibling, operation->parent->parent)
            if (xmi_is(sibling, "Collaboration"))
                return xmi_protocol(reader, sibling);
    return NULL;
}

const char *xmi_same_number(struct xmi_reader *reader, const struct uml_protocol *protocol,
                            const struct xmi_element *operation, const char *name)
{
    const struct uml_protocol *home = protocol_of(reader, operation);
    if (home == protocol || (home == NULL && strcmp(name, "timeout") != 0))
        return name;
    GPtrArray *theirs = g_hash_table_lookup(reader->numberings, home),
              *ours = g_hash_table_lookup(reader->numberings, protocol);
    guint number = 0;
    if (theirs != NULL && !g_ptr_array_find_with_equal_func(theirs, name, g_str_equal, &number))
        return NULL;
    if (ours != NULL)
        return number < ours->len ? ours->pdata[number] : NULL;
    return number < protocol->messages->len ? ((struct uml_message *)protocol->messages->pdata[number])->name
                                            : NULL;
}

struct uml_message *xmi_signal(struct xmi_reader *reader, const char *name, struct xmi_element *element)
{
    struct uml_message *signal = g_hash_table_lookup(reader->signals, name);
    if (signal == NULL) {
        signal = new_message(reader, name, UML_IN_OUT, element);
        g_hash_table_insert(reader->signals, (char *)name, signal);
        g_ptr_array_add(reader->model->signals, signal);
    }
    return signal;
}

const struct xmi_element *xmi_note_signal(struct xmi_reader *reader, const struct xmi_element *user,
                                          struct xmi_element *signal)
{
    struct uml_message *message = xmi_signal(reader, xmi_name(reader, signal), signal);
    struct signal_use *first = g_hash_table_lookup(reader->signal_uses, message);
    if (first == NULL) {
        first = UML_NEW(reader->scratch, struct signal_use);
        *first = (struct signal_use){signal, user};
        g_hash_table_insert(reader->signal_uses, message, first);
    }
    if (g_strcmp0(first->signal->id, signal->id) != 0)
        xmi_doubt(reader, signal, "Signal.name",
                  "has the name of another that is also used, and signals go by their names");
    return first->user;
}
