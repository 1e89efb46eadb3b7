/* What sets a transition off. */
#include "umlrt-import/xmi/outline.h"

struct trigger_list {
    const struct xmi_trigger_site *site;
    GPtrArray *triggers;
    GHashTable *events; /* StarUML writes each trigger twice */
    const char *ports;  /* in plain UML, those of the trigger being read; see struct xmi_pending_class */
    bool has_some;      /* that is not blank */
};

static bool is_same(const struct uml_trigger *one, const struct uml_trigger *other)
{
    return one->kind == other->kind && one->port == other->port && one->message == other->message &&
           (one->kind == UML_ON_MESSAGE || one->kind == UML_ON_ANY);
}

/* In plain UML a signal does not carry the port by which it came; the sender's routes know it. That serves
 * unless two triggers for one signal differ in their ports. */
static void note_ports(struct trigger_list *list, const struct uml_trigger *trigger)
{
    struct xmi_reader *reader = list->site->reader;
    GHashTable *known = reader->pending->trigger_ports;
    const char *own = g_hash_table_lookup(known, trigger->message), *any = g_hash_table_lookup(known, NULL);
    bool differ = (own != NULL && own != list->ports) || (any != NULL && any != list->ports);
    GHashTableIter others;
    g_hash_table_iter_init(&others, known);
    for (void *ports; trigger->message == NULL && g_hash_table_iter_next(&others, NULL, &ports);)
        differ |= ports != list->ports;
    if (differ)
        xmi_doubt(reader, xmi_last(list->site->layers), "port",
                  "takes '%s' on other ports than another trigger does, and ports are not told apart there",
                  trigger->message != NULL ? trigger->message->name : "any signal");
    g_hash_table_insert(known, (void *)trigger->message, (char *)list->ports);
}

static void add(struct trigger_list *list, struct uml_trigger trigger)
{
    if (list->ports != NULL && (trigger.kind == UML_ON_MESSAGE || trigger.kind == UML_ON_ANY))
        note_ports(list, &trigger);
    if (!xmi_may_copy(list->site->reader, trigger.span, 1 + list->triggers->len / 64))
        return;
    UML_EACH (struct uml_trigger, earlier, list->triggers)
        if (is_same(earlier, &trigger) && earlier->guard == NULL && trigger.guard == NULL)
            return;
    struct uml_trigger *copy = UML_NEW(list->site->reader->pool, struct uml_trigger);
    *copy = trigger;
    g_ptr_array_add(list->triggers, copy);
}

static const struct uml_message *message_on(const struct xmi_trigger_site *site,
                                            const struct xmi_element *written, const struct uml_port *port,
                                            const char *name)
{
    struct xmi_reader *reader = site->reader;
    const struct uml_model *model = reader->model;
    if (strcmp(name, model->bound->name) == 0 || strcmp(name, model->unbound->name) == 0)
        return strcmp(name, model->bound->name) == 0 ? model->bound : model->unbound;
    if (reader->tool != XMI_PAPYRUS_RT)
        return uml_port_incoming(port, name);
    const struct xmi_element *operation =
        xmi_target(reader, xmi_target(reader, written, "event"), "operation");
    const char *own = xmi_same_number(reader, port->protocol, operation, name);
    const struct uml_message *message = own != NULL ? uml_port_incoming(port, own) : NULL;
    if (message != NULL && strcmp(own, name) != 0)
        diagnostic_hint(
            xmi_warning(reader, written,
                        "%s waits for '%s' of another protocol than that of port '%s'; the generated "
                        "code takes '%s' for it, which has the same number",
                        site->description, name, port->name, own),
            "choose the trigger's message again");
    return message;
}

static void add_on_port(struct trigger_list *list, const struct xmi_element *written,
                        const struct xmi_element *port, const char *name, struct uml_trigger trigger)
{
    const struct xmi_trigger_site *site = list->site;
    const struct xmi_member *member = g_hash_table_lookup(site->members, port);
    if (member != NULL && member->is_excluded)
        return;
    if (member == NULL || member->port == NULL) {
        if (xmi_is_present(site->reader, port, "a port that triggers %s", site->description))
            xmi_error(site->reader, written, "%s is triggered on '%s', which is no port of that capsule",
                      site->description, xmi_name(site->reader, port));
        return;
    }
    trigger.port = member->port;
    trigger.message = trigger.kind == UML_ON_MESSAGE ? message_on(site, written, member->port, name) : NULL;
    if (trigger.kind == UML_ON_ANY || trigger.message != NULL)
        add(list, trigger);
    else
        diagnostic_hint(
            xmi_warning(site->reader, written,
                        "%s waits for '%s', which port '%s' cannot receive; that trigger is left out",
                        site->description, name, member->port->name),
            "check the port's conjugation and the message's direction");
}

static void read_real_time_trigger(struct trigger_list *list, const struct xmi_element *written,
                                   const struct xmi_element *event, struct uml_trigger trigger)
{
    struct xmi_reader *reader = list->site->reader;
    const char *description = list->site->description;
    const GPtrArray *ports = xmi_targets(reader, written, "port");
    const struct xmi_element *operation = xmi_target(reader, event, "operation");
    const char *name = xmi_name(reader, operation != NULL ? operation : event);
    if (event == NULL || ports->len == 0) {
        /* Papyrus-RT's generator dispatches by port, so there such a trigger is known never to fire. */
        bool is_idle = ports->len == 0 && reader->tool == XMI_PAPYRUS_RT;
        diagnostic_hint(diagnostics_add(reader->problems, is_idle ? SEVERITY_WARNING : SEVERITY_ERROR,
                                        written->span, "a trigger of %s has no %s%s", description,
                                        ports->len == 0 ? "port" : "message",
                                        is_idle ? ", so it never fires and is left out" : ""),
                        "choose a port and a message for it, or delete it");
        return;
    }
    trigger.kind = xmi_is(event, "AnyReceiveEvent") || strcmp(name, "*") == 0 ? UML_ON_ANY : UML_ON_MESSAGE;
    if (trigger.kind == UML_ON_MESSAGE && (*name == '\0' || (operation == NULL && !event->is_in_library))) {
        if (xmi_is_present(reader, operation != NULL ? operation : event, "the message that triggers %s",
                           description))
            xmi_error(reader, written, "%s is triggered by a %s that is no message of a protocol",
                      description, event->type);
        return;
    }
    UML_EACH (struct xmi_element, port, ports)
        add_on_port(list, written, port, name, trigger);
}

static void add_signal(struct trigger_list *list, const char *name, struct xmi_element *element,
                       struct uml_trigger trigger)
{
    struct uml_message *message = xmi_signal(list->site->reader, name, element);
    if (xmi_is(element, "Operation"))
        UML_EACH (struct uml_operation, operation, list->site->class->operations)
            if (operation->span.source == element->span.source &&
                operation->span.start == element->span.start)
                message->operation = operation;
    trigger.kind = UML_ON_MESSAGE;
    trigger.message = message;
    add(list, trigger);
}

static const char *uses_in_architect(struct xmi_reader *reader, const struct xmi_element *written)
{
    return reader->tool == XMI_ENTERPRISE_ARCHITECT ? xmi_name(reader, written) : "";
}

/* Signals go by their names, so two of one name cannot both be used. Enterprise Architect's diagrams show the
 * name of a trigger and not that of its signal, so there two triggers of one signal may be meant to differ.
 */
static void check_twins(struct xmi_reader *reader, const struct xmi_element *written,
                        struct xmi_element *signal)
{
    const struct xmi_element *first = xmi_note_signal(reader, written, signal);
    const char *own = uses_in_architect(reader, written), *other = uses_in_architect(reader, first);
    if (*own != '\0' && *other != '\0' && strcmp(own, other) != 0)
        xmi_doubt(reader, written, "Trigger.name",
                  "has the same signal as trigger '%s', so the two are one event", other);
}

/* An export of one package only mentions the signals of another. */
static const char *outside_name(struct xmi_reader *reader, const struct xmi_element *written,
                                const struct xmi_element *event)
{
    const char *name = xmi_name(reader, xmi_peek_child(event, "signal"));
    return *name != '\0' ? name : uses_in_architect(reader, written);
}

static void read_message_trigger(struct trigger_list *list, struct xmi_element *written,
                                 struct xmi_element *event, struct uml_trigger trigger)
{
    struct xmi_reader *reader = list->site->reader;
    struct xmi_element *subject = xmi_target(reader, event, "signal");
    subject = subject != NULL ? subject : xmi_target(reader, event, "operation");
    if (subject != NULL && subject->absence != NULL && *outside_name(reader, written, event) != '\0') {
        add_signal(list, outside_name(reader, written, event), subject, trigger);
        return;
    }
    if (subject != NULL &&
        !xmi_is_present(reader, subject, "the signal that triggers %s", list->site->description))
        return;
    subject = *xmi_name(reader, subject) != '\0' ? subject
              : *xmi_name(reader, event) != '\0' ? event
                                                 : written;
    if (*xmi_name(reader, subject) == '\0') {
        diagnostic_hint(xmi_error(reader, written, "a trigger of %s names no signal, operation or time",
                                  list->site->description),
                        "give it an event, or delete it");
        return;
    }
    add_signal(list, xmi_name(reader, subject), subject, trigger);
    if (xmi_is(subject, "Signal"))
        check_twins(reader, written, subject);
    /* A signal also counts as each of those that it specialises. */
    UML_EACH (struct xmi_element, derived, reader->derived_signals)
        if (xmi_may_copy(reader, written->span, 1) &&
            g_ptr_array_find(xmi_lineage(reader, derived, NULL), subject, NULL))
            add_signal(list, xmi_name(reader, derived), derived, trigger);
}

static void read_plain_trigger(struct trigger_list *list, struct xmi_element *written,
                               struct xmi_element *event, struct uml_trigger trigger)
{
    struct xmi_reader *reader = list->site->reader;
    const char *owner = xmi_format(reader, "the trigger of %s", list->site->description);
    /* These two tools use the wildcard for an event that has only a name. */
    bool is_named = (reader->tool == XMI_STARUML || reader->tool == XMI_VISUAL_PARADIGM) &&
                    *xmi_name(reader, event) != '\0';
    if (event != NULL && !xmi_is_present(reader, event, "%s", owner))
        return;
    if (xmi_is(event, "TimeEvent")) {
        trigger.kind = UML_ON_TIME;
        if (xmi_read_time(reader, event, owner, &trigger.time))
            add(list, trigger);
    } else if (event != NULL && xmi_is(event, "ChangeEvent")) {
        trigger.kind = UML_ON_CHANGE;
        trigger.condition =
            xmi_as_condition(reader, xmi_feature_text(reader, event, "changeExpression", owner));
        if (trigger.condition != NULL)
            add(list, trigger);
        else
            xmi_error(reader, event, "%s is a change event with no condition", owner);
    } else if (xmi_is(event, "AnyReceiveEvent") && !is_named) {
        trigger.kind = UML_ON_ANY;
        add(list, trigger);
    } else {
        read_message_trigger(list, written, event, trigger);
    }
}

static const char *port_names(struct xmi_reader *reader, const struct xmi_element *written)
{
    const GPtrArray *ports = xmi_targets(reader, written, "port");
    g_autoptr(GString) names = g_string_new(NULL);
    UML_EACH (struct xmi_element, port, ports)
        g_string_append_printf(names, ",%s,", xmi_name(reader, port));
    return uml_pool_text(reader->scratch, names->str);
}

/* Editors leave these behind. */
static bool is_blank(struct xmi_reader *reader, const struct xmi_element *written,
                     const struct xmi_element *event)
{
    if (xmi_is_real_time(reader))
        return event == NULL && !xmi_has(written, "port");
    return *xmi_name(reader, written) == '\0' && *xmi_name(reader, event) == '\0' &&
           (event == NULL ||
            (event->absence == NULL && !xmi_is_among(event->type, "TimeEvent ChangeEvent AnyReceiveEvent") &&
             xmi_is_blank(xmi_peek(event, "signal")) && xmi_peek_child(event, "signal") == NULL &&
             !xmi_has(event, "operation")));
}

/* No event can arrive in the middle of a step. The generators pay such a trigger no heed; in plain UML the
 * author may have meant it. */
static void skip_trigger(struct trigger_list *list, const struct xmi_element *written, bool is_empty)
{
    const struct xmi_trigger_site *site = list->site;
    xmi_dismiss(written);
    if (site->goes_on && !is_empty && xmi_is_real_time(site->reader))
        xmi_warning(site->reader, written, "%s goes on from a pseudostate, so its triggers mean nothing",
                    site->description);
    else if (!site->goes_on || !is_empty)
        xmi_doubt(site->reader, xmi_last(site->layers), "trigger", "%s",
                  is_empty ? "has a trigger that names no signal, operation or time"
                           : "goes on from a pseudostate, where it cannot wait for its trigger");
}

/* People type a whole label, such as `go [n > 0] / n = 0`, as the name of a trigger. */
static void check_label(const struct xmi_trigger_site *site, const struct xmi_element *written,
                        const struct xmi_element *event)
{
    struct xmi_reader *reader = site->reader;
    const char *name = xmi_format(reader, "%s %s", xmi_name(reader, written), xmi_name(reader, event));
    if (xmi_is_among(event != NULL ? event->type : "", "TimeEvent ChangeEvent"))
        return;
    bool has_guard = false, has_effect = false;
    UML_EACH (struct xmi_element, layer, site->layers) {
        has_guard |= xmi_has(layer, "guard");
        /* Editors leave empty ones behind. */
        const struct xmi_element *effect = xmi_peek_child(layer, "effect");
        has_effect |= effect != NULL && (effect->first_child != NULL || xmi_is_reference(effect) ||
                                         xmi_has(effect, "body") || xmi_has(effect, "name"));
    }
    if ((!has_guard && g_regex_match_simple("\\[.+\\]", name, 0, 0)) ||
        (!has_effect && g_regex_match_simple("/.*(=|\\(|\\+\\+|--)", name, 0, 0)))
        xmi_doubt(reader, xmi_last(site->layers), "Trigger.name",
                  "has a condition or an action that stands only in the name of its trigger");
}

static void read_trigger(struct trigger_list *list, struct xmi_element *written)
{
    struct xmi_reader *reader = list->site->reader;
    if (!xmi_is_present(reader, written, "a trigger of %s", list->site->description))
        return;
    struct xmi_element *event =
        g_str_has_suffix(written->type, "Event") ? written : xmi_target(reader, written, "event");
    /* Visual Paradigm keeps the real event in an extension. */
    struct xmi_element *hidden = xmi_child(xmi_child(written, "Extension"), "eventType");
    if (hidden != NULL && (xmi_is(hidden, "TimeEvent") || xmi_is(hidden, "ChangeEvent") ||
                           xmi_has(hidden, "signal") || xmi_has(hidden, "operation")))
        event = hidden;
    bool is_empty = is_blank(reader, written, event);
    if (list->site->goes_on || (is_empty && !xmi_is_real_time(reader))) {
        skip_trigger(list, written, is_empty);
        return;
    }
    list->has_some = true;
    struct uml_trigger trigger = {.span = written->span, .guard = xmi_trigger_guard(list->site, written)};
    if (xmi_is_real_time(reader)) {
        read_real_time_trigger(list, written, event, trigger);
        return;
    }
    check_label(list->site, written, event);
    list->ports = port_names(reader, written);
    if (event == NULL || event->id == NULL || g_hash_table_add(list->events, (char *)event->id) ||
        trigger.guard != NULL || *list->ports != '\0')
        read_plain_trigger(list, written, event, trigger);
    else
        xmi_dismiss(event == written ? written : NULL);
}

/* Modelio writes the event of a transition as the name of a constraint on it. */
static void read_modelio_labels(struct trigger_list *list)
{
    struct xmi_reader *reader = list->site->reader;
    const struct xmi_element *transition = xmi_last(list->site->layers);
    const GPtrArray *constraints = xmi_constraints(reader, transition);
    UML_EACH (struct xmi_element, constraint, constraints)
        if (constraint != xmi_target(reader, transition, "guard") && *xmi_name(reader, constraint) != '\0')
            add_signal(list, xmi_name(reader, constraint), constraint,
                       (struct uml_trigger){.span = constraint->span});
}

/* A redefinition's own triggers come in addition to the inherited ones. RTist repeats those that it keeps,
 * but nothing settles what it makes of the others. */
static void inherit(const struct xmi_trigger_site *site, const GPtrArray *inherited,
                    const struct xmi_element *layer, GPtrArray *triggers)
{
    bool adds = site->reader->tool != XMI_RTIST, differs = false;
    guint own = triggers->len;
    UML_EACH (struct uml_trigger, old, inherited) {
        bool is_repeated = false;
        for (guint i = 0; i < own; i++)
            is_repeated |= is_same(old, triggers->pdata[i]);
        differs |= !is_repeated;
        if (!is_repeated && adds)
            g_ptr_array_add(triggers, old);
    }
    if (differs && !adds)
        xmi_doubt(site->reader, layer, "redefinedTransition",
                  "does not repeat all the triggers that it inherits, which are then not read");
}

bool xmi_read_triggers(const struct xmi_trigger_site *site, const char *feature, GPtrArray *triggers)
{
    g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
    struct trigger_list list = {.site = site, .triggers = triggers, .events = events};
    UML_EACH (struct xmi_element, layer, site->layers) {
        const GPtrArray *written = xmi_targets(site->reader, layer, feature);
        if (written->len == 0)
            continue;
        g_autoptr(GPtrArray) inherited = g_ptr_array_copy(triggers, NULL, NULL);
        g_ptr_array_set_size(triggers, 0);
        g_hash_table_remove_all(events);
        UML_EACH (struct xmi_element, trigger, written)
            read_trigger(&list, trigger);
        inherit(site, inherited, layer, triggers);
    }
    if (!list.has_some && site->reader->tool == XMI_MODELIO && strcmp(feature, "trigger") == 0)
        read_modelio_labels(&list);
    return !list.has_some || triggers->len > 0;
}
