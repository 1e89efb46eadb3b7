/* Methods of ports: which service each stands for, and making a signal to send. */
#include <string.h>

#include "umlrt-import/lower/service.h"

struct variable *port_enabled(struct builder *builder, const struct uml_port *port)
{
    return builder_named_flag(builder, pool_format(builder->pool, "%s enabled", port->name), SORT_BOOLEAN);
}

/* The wiring was made from a search of the code (model/dynamics.c), which must have found this call. */
static bool is_foreseen(struct builder *builder, const struct uml_port *port, const char *method,
                        const GPtrArray *arguments)
{
    const struct term *service = arguments->len == 1 ? operand_value(builder, arguments->pdata[0]) : NULL;
    return port->has_registering_call && port->is_published == (strcmp(method, "registerSPP") == 0) &&
           service != NULL && service->kind == TERM_CONSTANT && service->sort == SORT_STRING &&
           strcmp(builder->translation->strings->pdata[service->value], port->service) == 0;
}

static struct operand *service_method(struct builder *builder, const struct uml_port *port, const char *name,
                                      const GPtrArray *arguments)
{
    enum uml_protocol_kind kind = port->protocol->kind;
    if (kind == UML_PROTOCOL_TIMING && is_among(name, "informIn informEvery informAt"))
        return timer_start(builder, port, name, arguments);
    if (kind == UML_PROTOCOL_TIMING && strcmp(name, "cancelTimer") == 0 && arguments->len == 1)
        return timer_cancel(builder, arguments->pdata[0]);
    if (kind == UML_PROTOCOL_FRAME && strcmp(name, "incarnate") == 0)
        return frame_incarnate(builder, arguments);
    if (kind == UML_PROTOCOL_FRAME && is_among(name, "import deport destroy incarnationAt"))
        return frame_method(builder, name, arguments);
    if (strcmp(name, "bindingNotification") == 0 && arguments->len == 1)
        return port_switch_notification(builder, port, arguments->pdata[0]);
    if (is_among(name, "bindingNotificationRequested bindingNotificatioRequested"))
        return operand_opaque(builder, pool_format(builder->pool, "%s.%s()", port->name, name));
    if (kind == UML_PROTOCOL_EXTERNAL && is_among(name, "enable disable")) {
        build_set(builder, port_enabled(builder, port), name[0] == 'e');
        return operand_opaque(builder, name);
    }
    if (is_among(name, "registerSAP registerSPP")) {
        if (port->is_wired)
            return operand_of(builder, term_boolean(builder->pool, false));
        if (!is_foreseen(builder, port, name, arguments))
            build_refusal(
                builder,
                "port '%s' registers where the structure is not read; name it and its service plainly, "
                "in an action or an operation",
                port->name);
        frame_register(builder, port);
        return operand_of(builder, term_boolean(builder->pool, true));
    }
    if (strcmp(name, "size") == 0)
        return operand_of(builder, term_integer(builder->pool, port->count));
    if (kind == UML_PROTOCOL_USER && strcmp(name, "isBoundAt") == 0 && arguments->len == 1)
        return port_is_bound_at(
            builder, port,
            term_convert(builder->pool, operand_value(builder, arguments->pdata[0]), SORT_INTEGER));
    if (is_among(name, "currentTime isRegistered getRegisteredName getName"))
        return operand_opaque(builder, pool_format(builder->pool, "%s.%s()", port->name, name));
    return lower_recall(builder, port, NULL, name, arguments);
}

/* Papyrus-RT copies the data as the signal is made. RTist keeps the address, if there is a variable. */
static GPtrArray *signal_arguments(struct builder *builder, const GPtrArray *arguments)
{
    bool keeps_address = builder->translation->model->runtime == UML_RUNTIME_RTIST;
    GPtrArray *kept = uml_pool_list(builder->pool);
    UML_EACH (struct operand, argument, arguments) {
        bool is_kept =
            argument->is_address || (keeps_address && operand_variables(builder, argument)->len > 0);
        g_ptr_array_add(kept, is_kept ? argument : operand_copy(builder, argument, COPY_BUFFERS));
    }
    return kept;
}

struct operand *port_method(struct builder *builder, const struct operand *port, const char *name,
                            const GPtrArray *arguments)
{
    if (uml_port_outgoing(port->port, name) == NULL && uml_port_incoming(port->port, name) == NULL) {
        struct operand *result =
            port->value == NULL ? service_method(builder, port->port, name, arguments) : NULL;
        if (result != NULL || port->port->protocol->kind != UML_PROTOCOL_USER)
            return result;
        build_refusal(builder, "'%s' is no message of port '%s', nor a service that has a translation", name,
                      port->port->name);
        return operand_opaque(builder, name);
    }
    return operand_new(builder, (struct operand){.kind = OPERAND_SIGNAL,
                                                 .name = name,
                                                 .message = name,
                                                 .port = port->port,
                                                 .value = port->value,
                                                 .members = signal_arguments(builder, arguments)});
}
