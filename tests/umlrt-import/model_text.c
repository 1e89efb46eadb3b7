#include "tests/umlrt-import/model_text.h"

#include "umlrt-import/xmi/xmi.h"

static void write_code(GString *out, const char *label, const struct action_code *code)
{
    for (; code != NULL; code = code->inherited, label = " over ")
        g_string_append_printf(out, "%s%s{%s}", label, code->is_name ? "name" : "", code->text);
}

static void write_path(GString *out, const struct uml_vertex *vertex)
{
    if (vertex->parent != NULL) {
        write_path(out, vertex->parent);
        g_string_append_c(out, '.');
    }
    if (*vertex->name != '\0')
        g_string_append(out, vertex->name);
    else
        g_string_append_printf(out, "<%s>", uml_vertex_kind_name(vertex->kind));
}

static void write_triggers(GString *out, const char *label, const GPtrArray *triggers)
{
    UML_EACH (struct uml_trigger, trigger, triggers) {
        g_string_append(out, label);
        if (trigger->port != NULL)
            g_string_append_printf(out, "%s.", trigger->port->name);
        if (trigger->kind == UML_ON_MESSAGE || trigger->kind == UML_ON_ANY)
            g_string_append(out, trigger->message != NULL ? trigger->message->name : "*");
        if (trigger->kind == UML_ON_TIME && trigger->time.is_literal)
            g_string_append_printf(out, "%s %g%s", trigger->time.is_relative ? "after" : "at",
                                   (double)trigger->time.billionths / 1e9, trigger->time.has_unit ? "s" : "");
        else
            write_code(out, "time", trigger->time.code);
        write_code(out, "when", trigger->condition);
        write_code(out, " provided ", trigger->guard);
    }
}

static void write_machine(GString *out, const struct uml_machine *machine)
{
    UML_EACH (struct uml_vertex, vertex, machine->vertices) {
        g_string_append_printf(out, "  %s ", uml_vertex_kind_name(vertex->kind));
        write_path(out, vertex);
        if (vertex->regions->len > 0)
            g_string_append_printf(out, " regions %u", vertex->regions->len);
        write_code(out, " entry ", vertex->entry);
        write_code(out, " exit ", vertex->exit);
        write_code(out, " do ", vertex->activity);
        write_triggers(out, " defers ", vertex->deferred);
        g_string_append_c(out, '\n');
    }
    UML_EACH (struct uml_transition, transition, machine->transitions) {
        g_string_append(out, "  ");
        write_path(out, transition->source);
        g_string_append(out, (const char *[]){" -> ", " -local-> ", " -internal-> "}[transition->kind]);
        write_path(out, transition->target);
        write_triggers(out, " on ", transition->triggers);
        write_code(out, " if ", transition->guard);
        g_string_append(out, transition->is_else ? " else" : "");
        write_code(out, " / ", transition->effect);
        g_string_append_c(out, '\n');
    }
}

static void write_variable(GString *out, const char *label, const struct uml_variable *variable)
{
    static const char *const kinds[] = {"other",       "boolean", "integer", "real",     "string",
                                        "enumeration", "class",   "timer",   "timespec", "capsule id"};
    g_string_append_printf(out, "%s%s: %s %s%s", label, variable->name, kinds[variable->type->kind],
                           variable->type->name, variable->is_pointer ? "*" : "");
    if (variable->count != 1)
        g_string_append_printf(out, "[%u]", variable->count);
    UML_EACH (struct uml_literal, literal, variable->type->literals)
        g_string_append_printf(out, " %s=%" G_GINT64_FORMAT, literal->name, literal->value);
    write_code(out, " = ", variable->initial);
}

static void write_class(GString *out, const struct uml_class *class)
{
    g_string_append_printf(out, "class %s\n", class->name);
    UML_EACH (struct uml_variable, attribute, class->attributes) {
        write_variable(out, "  attribute ", attribute);
        g_string_append_c(out, '\n');
    }
    UML_EACH (struct uml_operation, operation, class->operations) {
        g_string_append_printf(out, "  operation %s/%u", operation->name, operation->parameters->len);
        write_code(out, " ", operation->body);
        g_string_append_c(out, '\n');
    }
    UML_EACH (struct uml_port, port, class->ports) {
        g_string_append_printf(out, "  %s %s[%u]: %s", port->is_behaviour ? "port" : "relay", port->name,
                               port->count, port->protocol->name);
        UML_EACH (struct uml_message, message, port->protocol->messages) {
            g_string_append_printf(out, " %s%s%s", uml_port_receives(port, message) ? "?" : "",
                                   uml_port_sends(port, message) ? "!" : "", message->name);
            UML_EACH (struct uml_variable, parameter, message->parameters) {
                write_variable(out, "(", parameter);
                g_string_append_c(out, ')');
            }
        }
        g_string_append_c(out, '\n');
    }
    if (class->machine != NULL)
        write_machine(out, class->machine);
}

static void write_instance(GString *out, const struct uml_instance *instance)
{
    g_string_append_printf(out, "instance %s: %s%s%s%s\n", instance->path, instance->class->name,
                           instance->is_optional ? " optional" : "",
                           instance->controller != NULL ? " on " : "",
                           instance->controller != NULL ? instance->controller : "");
    UML_EACH (struct uml_port, port, instance->class->ports)
        for (unsigned i = 0;
             i < port->count && port->is_behaviour && port->protocol->kind == UML_PROTOCOL_USER; i++) {
            const struct uml_end *end = uml_far_end(instance, port, i);
            g_string_append_printf(out, "  %s.%s[%u] -- ", instance->path, port->name, i);
            if (end->kind == UML_END_PEER || end->kind == UML_END_ENVIRONMENT)
                g_string_append_printf(out, "%s.%s[%u]\n",
                                       end->kind == UML_END_PEER ? end->instance->path : "environment",
                                       end->port->name, end->index);
            else
                g_string_append(out, end->kind == UML_END_NO_PLACE ? "no place\n" : "nothing\n");
        }
}

char *model_text(struct source *source, const char *top)
{
    struct diagnostics *diagnostics = diagnostics_new();
    struct xmi_counts counts;
    struct uml_model *model = xmi_read_source(source, &counts, diagnostics);
    const struct uml_system *system = model != NULL ? uml_instantiate(model, top, diagnostics) : NULL;
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "tool %s\ncounts %u %u %u %u %u %u %u %u %u\n",
                           model != NULL ? model->tool : "unknown", counts.capsules, counts.protocols,
                           counts.state_machines, counts.states, counts.final_states, counts.transitions,
                           counts.parts, counts.connectors, counts.time_events);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    for (guint i = 0; system != NULL && i < system->instances->len; i++) {
        const struct uml_instance *instance = system->instances->pdata[i];
        if (g_hash_table_add(written, (void *)instance->class))
            write_class(out, instance->class);
        write_instance(out, instance);
    }
    g_autofree char *messages = diagnostics_text(diagnostics);
    g_string_append(out, messages);
    uml_model_free(model);
    diagnostics_free(diagnostics);
    return g_string_free(out, FALSE);
}
