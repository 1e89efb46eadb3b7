/* What sets a transition off, and what guards it. */
#include "umlrt-import/action/parse.h"
#include "umlrt-import/xmi/outline.h"

struct trigger_list {
    const struct xmi_trigger_site *site;
    GPtrArray *triggers;
    GHashTable *events; /* StarUML writes each trigger twice */
};

static struct action_code *constraint_code(struct xmi_reader *reader, const struct xmi_element *constraint,
                                           const char *owner)
{
    if (constraint == NULL || !xmi_is_present(reader, constraint, "%s", owner))
        return NULL;
    struct action_code *code = xmi_feature_text(reader, constraint, "specification", owner);
    if (code != NULL || xmi_is_real_time(reader))
        return code;
    /* With no body, the condition may be the name of the constraint or of its expression. */
    const char *name = xmi_name(reader, constraint);
    code = xmi_code(reader, *name != '\0' ? name : xmi_name(reader, xmi_child(constraint, "specification")),
                    constraint->span, owner);
    if (code != NULL)
        code->is_name = true;
    return code;
}

/* The constraint on that trigger which the last of the transition's layers owns. */
static struct action_code *trigger_guard(const struct xmi_trigger_site *site,
                                         const struct xmi_element *trigger)
{
    const GPtrArray *constraints = xmi_constraints(site->reader, trigger);
    const struct xmi_element *chosen = NULL;
    UML_EACH (struct xmi_element, layer, site->layers)
        UML_EACH (struct xmi_element, constraint, constraints)
            if (constraint->parent == layer && constraint != xmi_target(site->reader, layer, "guard")) {
                if (chosen != NULL && chosen != constraint && chosen->parent == layer)
                    diagnostic_hint(xmi_error(site->reader, constraint, "a trigger of %s has several guards",
                                              site->description),
                                    "join them into one");
                chosen = constraint;
            }
    return chosen != NULL
               ? constraint_code(site->reader, chosen,
                                 xmi_format(site->reader, "a trigger's guard on %s", site->description))
               : NULL;
}

static bool is_same(const struct uml_trigger *one, const struct uml_trigger *other)
{
    return one->kind == other->kind && one->port == other->port && one->message == other->message &&
           (one->kind == UML_ON_MESSAGE || one->kind == UML_ON_ANY);
}

static void add(struct trigger_list *list, struct uml_trigger trigger)
{
    if (!xmi_may_copy(list->site->reader, trigger.span, 1 + list->triggers->len / 64))
        return;
    UML_EACH (struct uml_trigger, earlier, list->triggers)
        if (is_same(earlier, &trigger) && earlier->guard == NULL && trigger.guard == NULL)
            return;
    struct uml_trigger *copy = UML_NEW(list->site->reader->pool, struct uml_trigger);
    *copy = trigger;
    g_ptr_array_add(list->triggers, copy);
}

static const struct uml_message *message_on(const struct xmi_trigger_site *site, const struct uml_port *port,
                                            const char *name)
{
    const struct uml_model *model = site->reader->model;
    if (strcmp(name, model->bound->name) == 0 || strcmp(name, model->unbound->name) == 0)
        return strcmp(name, model->bound->name) == 0 ? model->bound : model->unbound;
    return uml_port_incoming(port, name);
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
    trigger.message = trigger.kind == UML_ON_MESSAGE ? message_on(site, member->port, name) : NULL;
    /* A timing port delivers nothing else, and Papyrus-RT lets a trigger keep the message of a former port.
     */
    if (trigger.kind == UML_ON_MESSAGE && trigger.message == NULL &&
        member->port->protocol->kind == UML_PROTOCOL_TIMING) {
        trigger.message = member->port->protocol->messages->pdata[0];
        diagnostic_hint(
            xmi_warning(site->reader, written,
                        "%s waits for '%s' on the timing port '%s'; it is taken to wait for the timeout",
                        site->description, name, member->port->name),
            "choose `timeout` as the trigger's message");
    }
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

static void read_message_trigger(struct trigger_list *list, struct xmi_element *written,
                                 struct xmi_element *event, struct uml_trigger trigger)
{
    struct xmi_reader *reader = list->site->reader;
    struct xmi_element *subject = xmi_target(reader, event, "signal");
    subject = subject != NULL ? subject : xmi_target(reader, event, "operation");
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
        trigger.condition = xmi_feature_text(reader, event, "changeExpression", owner);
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
                           xmi_value(hidden, "signal") != NULL || xmi_value(hidden, "operation") != NULL))
        event = hidden;
    struct uml_trigger trigger = {.span = written->span, .guard = trigger_guard(list->site, written)};
    if (xmi_is_real_time(reader))
        read_real_time_trigger(list, written, event, trigger);
    else if (event == NULL || event->id == NULL || g_hash_table_add(list->events, (char *)event->id) ||
             trigger.guard != NULL)
        read_plain_trigger(list, written, event, trigger);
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

/* A redefinition's own triggers come in addition to the inherited ones in Papyrus-RT, and instead elsewhere.
 */
static void inherit(const struct xmi_trigger_site *site, const GPtrArray *inherited,
                    const struct xmi_element *layer, GPtrArray *triggers)
{
    bool adds = site->reader->tool == XMI_PAPYRUS_RT, differs = false;
    guint own = triggers->len;
    UML_EACH (struct uml_trigger, old, inherited) {
        bool is_repeated = false;
        for (guint i = 0; i < own; i++)
            is_repeated |= is_same(old, triggers->pdata[i]);
        differs |= !is_repeated;
        if (!is_repeated && adds)
            g_ptr_array_add(triggers, old);
    }
    if (differs)
        xmi_assume(site->reader, layer,
                   "%s is redefined with other triggers; the inherited ones are taken to be %s",
                   site->description, adds ? "kept" : "replaced");
}

bool xmi_read_triggers(const struct xmi_trigger_site *site, const char *feature, GPtrArray *triggers)
{
    g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
    struct trigger_list list = {site, triggers, events};
    bool has_some = false;
    UML_EACH (struct xmi_element, layer, site->layers) {
        const GPtrArray *written = xmi_targets(site->reader, layer, feature);
        if (written->len == 0)
            continue;
        has_some = true;
        g_autoptr(GPtrArray) inherited = g_ptr_array_copy(triggers, NULL, NULL);
        g_ptr_array_set_size(triggers, 0);
        g_hash_table_remove_all(events);
        UML_EACH (struct xmi_element, trigger, written)
            read_trigger(&list, trigger);
        inherit(site, inherited, layer, triggers);
    }
    if (!has_some && site->reader->tool == XMI_MODELIO && strcmp(feature, "trigger") == 0)
        read_modelio_labels(&list);
    return !has_some || triggers->len > 0;
}

static void warn_of_stray_rules(const struct xmi_trigger_site *site, const struct xmi_element *layer)
{
    struct xmi_reader *reader = site->reader;
    const struct xmi_element *guard = xmi_target(reader, layer, "guard");
    XMI_CHILDREN (rule, layer) {
        if (!xmi_has_tag(rule, "ownedRule") || guard != NULL || reader->tool == XMI_MODELIO ||
            xmi_is(xmi_target(reader, rule, "constrainedElement"), "Trigger"))
            continue;
        const struct action_code *code = xmi_feature_text(reader, rule, "specification", "a rule");
        if (code != NULL && strcmp(code->text, "true") != 0)
            xmi_warning(reader, rule, "%s has a rule that is not set as its guard, and so guards nothing",
                        site->description);
    }
}

void xmi_read_guard(const struct xmi_trigger_site *site, struct uml_transition *transition)
{
    struct xmi_reader *reader = site->reader;
    const char *owner = xmi_format(reader, "the guard of %s", site->description);
    UML_EACH (struct xmi_element, layer, site->layers) {
        const struct xmi_element *constraint = xmi_target(reader, layer, "guard");
        warn_of_stray_rules(site, layer);
        if (constraint == NULL)
            continue;
        struct action_code *guard = constraint_code(reader, constraint, owner);
        transition->is_else = guard != NULL && action_is_else(guard);
        if (guard != NULL)
            guard->inherited = transition->guard;
        transition->guard = transition->is_else ? NULL : guard;
    }
}
