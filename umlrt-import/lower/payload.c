/* The channels of messages, and the variables that hold a payload while its message is handled. Parameters of
 * one name and type share their variables, so code that several triggers lead to can read them. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/frame.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/service.h"

static bool is_timing(const struct uml_port *port)
{
    return port != NULL && port->protocol->kind == UML_PROTOCOL_TIMING;
}

/* A timeout carries one whole number or boolean. */
static const GPtrArray *parameters_of(struct builder *builder, const struct uml_port *port,
                                      const struct uml_message *message)
{
    if (!is_timing(port))
        return message->parameters;
    GPtrArray *parameters = uml_pool_list(builder->pool);
    struct uml_variable *data = UML_NEW(builder->pool, struct uml_variable);
    *data = (struct uml_variable){
        .name = "timer data", .type = uml_type_named(builder->translation->model, "int"), .count = 1};
    g_ptr_array_add(parameters, data);
    return parameters;
}

/* The data of a message is copied, even where its parameter is declared as a pointer. */
static struct operand *payload_storage(struct builder *builder, const struct uml_variable *parameter,
                                       const char *name, struct channel *channel)
{
    return storage_new(builder, name, parameter->type, parameter->count, channel);
}

static struct operand *holder(struct builder *builder, const struct uml_variable *parameter, const char *name)
{
    char *key = pool_format(builder->pool, "%s: %s[%u]", name, parameter->type->name, parameter->count);
    struct operand *storage = g_hash_table_lookup(builder->globals, key);
    if (storage == NULL) {
        storage = payload_storage(builder, parameter, name, NULL);
        g_hash_table_insert(builder->globals, key, storage);
        g_ptr_array_add(builder->payloads, storage);
    }
    return storage;
}

static struct operand *holder_at(struct builder *builder, const GPtrArray *parameters, unsigned position)
{
    const struct uml_variable *parameter = parameters->pdata[position];
    for (unsigned i = 0; i < position; i++)
        if (strcmp(((const struct uml_variable *)parameters->pdata[i])->name, parameter->name) == 0)
            return holder(builder, parameter, pool_format(builder->pool, "%s %u", parameter->name, position));
    return holder(builder, parameter, parameter->name);
}

GPtrArray *payload_variables(struct builder *builder, const struct uml_message *message,
                             const struct uml_port *port)
{
    GPtrArray *variables = uml_pool_list(builder->pool);
    const GPtrArray *parameters = parameters_of(builder, port, message);
    for (unsigned i = 0; i < parameters->len; i++)
        g_ptr_array_extend(variables, operand_variables(builder, holder_at(builder, parameters, i)), NULL,
                           NULL);
    return variables;
}

static const GPtrArray *receptions_here(const struct builder *builder)
{
    const struct piece *piece = builder->frame->piece;
    return piece != NULL ? piece->receptions : builder->receptions;
}

/* The one holder that fits in every message that can lead here, or NULL. */
static struct operand *find_holder(struct builder *builder, const char *name, int64_t position,
                                   const struct uml_type *type, bool *is_ambiguous)
{
    struct operand *found = NULL;
    *is_ambiguous = false;
    UML_EACH (const struct reception, reception, receptions_here(builder)) {
        const GPtrArray *parameters = parameters_of(builder, reception->port, reception->message);
        for (unsigned i = 0; i < parameters->len; i++) {
            const struct uml_variable *parameter = parameters->pdata[i];
            if (name != NULL ? strcmp(parameter->name, name) != 0 : i != position)
                continue;
            if (type != NULL && parameter->type->kind != type->kind &&
                !(is_timing(reception->port) && type->kind == UML_TYPE_BOOLEAN))
                continue;
            struct operand *storage = holder_at(builder, parameters, i);
            *is_ambiguous |= found != NULL && found != storage;
            found = storage;
        }
    }
    return found;
}

static bool has_parameter(const struct uml_message *message, const char *name)
{
    UML_EACH (const struct uml_variable, parameter, message->parameters)
        if (strcmp(parameter->name, name) == 0)
            return true;
    return false;
}

struct operand *payload_named(struct builder *builder, const char *name)
{
    bool is_ambiguous;
    const char *bare = g_str_has_prefix(name, "umlrtparam_") ? name + strlen("umlrtparam_") : name;
    struct operand *found = find_holder(builder, bare, 0, NULL, &is_ambiguous);
    /* With a message that lacks the parameter, the name means the attribute. */
    if (found != NULL && uml_class_attribute(builder->behaviour->class, name) != NULL)
        UML_EACH (const struct reception, reception, receptions_here(builder))
            is_ambiguous |= !has_parameter(reception->message, name);
    return is_ambiguous ? operand_opaque(builder, name) : found;
}

struct operand *payload_at(struct builder *builder, int64_t position)
{
    bool is_ambiguous;
    struct operand *found = find_holder(builder, NULL, position, NULL, &is_ambiguous);
    return found == NULL || is_ambiguous ? operand_opaque(builder, "a parameter of the message") : found;
}

static struct operand *number_holder(struct builder *builder)
{
    const struct uml_variable number = {.type = uml_type_named(builder->translation->model, "int"),
                                        .count = 1};
    return holder(builder, &number, "rtdata");
}

/* A number that is read as another type keeps its value only if that type holds it. */
static struct operand *read_as(struct builder *builder, struct operand *data, const struct uml_type *wanted)
{
    if (wanted == NULL || wanted->kind != UML_TYPE_INTEGER || data->kind != OPERAND_SCALAR ||
        binds_directly(builder, wanted, data))
        return data;
    struct operand *copy = storage_new(builder, data->name, wanted, 1, NULL);
    operand_store(builder, copy, data);
    copy->is_transient = true;
    return copy;
}

struct operand *payload_data(struct builder *builder, const struct uml_type *wanted)
{
    bool is_ambiguous;
    struct operand *found = find_holder(builder, NULL, 0, wanted, &is_ambiguous);
    if (found != NULL && is_ambiguous && found->kind == OPERAND_SCALAR && found->value->sort <= SORT_INTEGER)
        return read_as(builder, number_holder(builder), wanted);
    return found == NULL || is_ambiguous ? operand_opaque(builder, "rtdata")
                                         : read_as(builder, found, wanted);
}

static void apply_ranges(struct builder *builder, const struct channel *channel, const char *subject)
{
    UML_EACH (struct directive, directive, builder->behaviour->directives)
        UML_EACH (struct variable, field, channel->fields)
            if (directive->kind == DIRECTIVE_RANGE && field->sort == SORT_INTEGER &&
                words_cover(directive->member, pool_format(builder->pool, "%s.%s", subject, field->name))) {
                field->minimum = directive->interval.low;
                field->maximum = directive->interval.high;
                field->is_ranged = directive->is_applied = true;
            }
}

static struct channel *channel_for(struct builder *builder, enum role role, const struct uml_port *port,
                                   const struct uml_message *message, int priority, unsigned route)
{
    const char *name = message != NULL ? message->name : "nothing";
    const char *path = port != NULL ? pool_format(builder->pool, "%s.%s", port->name, name) : name;
    const char *subject =
        priority == PRIORITY_NORMAL ? path : pool_format(builder->pool, "%s at priority %d", path, priority);
    bool is_new;
    struct channel *channel = behaviour_channel(
        builder->behaviour, role,
        route == 0 ? subject : pool_format(builder->pool, "%s on route %u", subject, route), &is_new);
    if (!is_new)
        return channel;
    channel->route = route;
    channel->port = port;
    channel->message = message;
    channel->priority = priority;
    unsigned count = port != NULL ? port->count
                     : role == ROLE_SEND || role == ROLE_LOSE
                         ? signal_receivers(builder->translation, message)->len
                         : 1;
    if (count > 1 && !is_timing(port)) {
        channel_add_field(channel, "index", SORT_INTEGER, NULL)->values = values_between(0, count - 1);
        channel->payload_start = 1;
    }
    const GPtrArray *parameters =
        message != NULL ? parameters_of(builder, port, message) : uml_pool_list(builder->pool);
    UML_EACH (const struct uml_variable, parameter, parameters)
        payload_storage(builder, parameter, parameter->name, channel);
    apply_ranges(builder, channel, path);
    return channel;
}

struct channel *message_channel(struct builder *builder, enum role role, const struct uml_port *port,
                                const struct uml_message *message, int priority)
{
    return channel_for(builder, role, port, message, priority, 0);
}

struct channel *route_channel(struct builder *builder, const struct uml_port *port,
                              const struct uml_message *message, int priority, unsigned route)
{
    return channel_for(builder, ROLE_SEND, port, message, priority, route);
}

struct event *reception_event(struct builder *builder, enum role role, const struct reception *reception)
{
    struct channel *channel =
        message_channel(builder, role, reception->port, reception->message, PRIORITY_NORMAL);
    struct event *event = event_new(channel);
    const GPtrArray *variables = payload_variables(builder, reception->message, reception->port);
    if (channel_has_index(channel))
        event->bound[0] = builder->index;
    for (unsigned i = 0; i < variables->len; i++)
        event->bound[channel->payload_start + i] = variables->pdata[i];
    return event;
}

void reception_prepare(struct builder *builder, const struct reception *reception)
{
    const GPtrArray *parameters = parameters_of(builder, reception->port, reception->message);
    const struct operand *first = parameters->len > 0 ? holder_at(builder, parameters, 0) : NULL;
    build_set(builder, builder->current, reception->number);
    if (reception->port == NULL || reception->port->count <= 1 || is_timing(reception->port))
        build_set(builder, builder->index, 0);
    const GPtrArray *variables = payload_variables(builder, reception->message, reception->port);
    UML_EACH (struct variable, variable, variables)
        frame_receive_id(builder, variable);
    operand_store(builder, number_holder(builder), first != NULL ? first : operand_opaque(builder, "rtdata"));
    hooks_run_before_message(builder);
    const struct uml_operation *operation = reception->message->operation;
    if (operation == NULL || operation->body == NULL)
        return;
    GPtrArray *arguments = uml_pool_list(builder->pool);
    for (unsigned i = 0; i < MIN(parameters->len, operation->parameters->len); i++)
        g_ptr_array_add(arguments, holder_at(builder, parameters, i));
    object_call(builder, builder->self, operation->name, arguments);
}

static bool has_trigger(const struct uml_machine *machine, const struct uml_message *signal)
{
    UML_EACH (const struct uml_transition, transition, machine->transitions)
        UML_EACH (const struct uml_trigger, trigger, transition->triggers)
            if (trigger->kind == UML_ON_ANY ||
                (trigger->kind == UML_ON_MESSAGE && trigger->message == signal))
                return true;
    return false;
}

GPtrArray *signal_receivers(struct translation *translation, const struct uml_message *signal)
{
    GPtrArray *receivers = g_hash_table_lookup(translation->receivers, signal);
    if (receivers != NULL)
        return receivers;
    receivers = uml_pool_list(translation->pool);
    UML_EACH (struct actor, actor, translation->actors)
        if (has_trigger(actor->instance->class->machine, signal))
            g_ptr_array_add(receivers, actor);
    g_hash_table_insert(translation->receivers, (void *)signal, receivers);
    return receivers;
}
