/* Sending, invoking, replying and deferring, and what the message in hand can be asked. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/service.h"

/* A broadcast to more than this many is written as a loop. */
enum { LONGEST_UNROLLED = 4 };

struct sending {
    const struct uml_port *port; /* NULL in plain UML */
    const struct uml_message *message;
    GPtrArray *payload; /* of struct variable */
    int priority;
    unsigned count, route;
    const char *way; /* in plain UML, as signal_raise has it */
    /* For an invocation: where its replies go, and how many have come. */
    const struct operand *replies;
    struct variable *reply_count;
};

int priority_of(struct builder *builder, const struct operand *operand)
{
    const struct term *value = operand_value(builder, operand);
    if (value->kind == TERM_CONSTANT && value->value >= 0 && value->value <= PRIORITY_LOWEST)
        return (int)value->value;
    build_refusal(builder, "a priority must be a constant from 0 to %d", PRIORITY_LOWEST);
    return PRIORITY_NORMAL;
}

static GPtrArray *pack(struct builder *builder, const struct uml_message *message, const GPtrArray *arguments)
{
    GPtrArray *variables = uml_pool_list(builder->pool);
    for (unsigned i = 0; i < message->parameters->len; i++) {
        const struct uml_variable *parameter = message->parameters->pdata[i];
        struct operand *storage =
            storage_new(builder, parameter->name, parameter->type, parameter->count, NULL);
        struct operand *argument = i < arguments->len
                                       ? operand_new(builder, *(struct operand *)arguments->pdata[i])
                                       : operand_opaque(builder, "an argument that is left out");
        text_detach(builder, storage);
        if (parameter->is_pointer && argument->is_address)
            operand_escape(builder, argument);
        operand_store(builder, storage,
                      parameter->is_pointer && storage->kind != OPERAND_SCALAR
                          ? operand_opaque(builder, "a pointer")
                          : argument);
        g_ptr_array_extend(variables, operand_variables(builder, storage), NULL, NULL);
    }
    return variables;
}

static void note_addressees(struct builder *builder, const struct sending *sending, struct channel *channel)
{
    const GPtrArray *receivers = signal_receivers(builder->translation, sending->message);
    if (channel->addressees == NULL)
        channel->addressees = pool_map(builder->pool);
    UML_EACH (struct actor, receiver, receivers)
        if (uml_signal_reaches(builder->behaviour->class, sending->way, sending->message,
                               receiver->instance->class))
            g_hash_table_add(channel->addressees, receiver);
}

static void emit(struct builder *builder, enum role role, const struct sending *sending, struct term *index)
{
    struct channel *channel =
        role == ROLE_SEND
            ? route_channel(builder, sending->port, sending->message, sending->priority, sending->route)
            : message_channel(builder, role, sending->port, sending->message, PRIORITY_NORMAL);
    struct event *event = build_event(builder, channel);
    if (channel_has_index(channel))
        event->given[0] = index;
    if (role == ROLE_SEND && sending->port == NULL)
        note_addressees(builder, sending, channel);
    for (unsigned i = 0; i < sending->payload->len; i++)
        event->given[channel->payload_start + i] = builder_read(builder, sending->payload->pdata[i]);
}

static bool may_be_lost(struct builder *builder, const struct sending *sending)
{
    const char *port = sending->port != NULL ? sending->port->name : sending->message->name;
    const char *both = pool_format(builder->pool, "%s.%s", port, sending->message->name);
    bool may = false;
    UML_EACH (struct directive, directive, builder->behaviour->directives) {
        const char *member = directive->member;
        if (directive->kind == DIRECTIVE_LOSE &&
            (*member == '\0' || strcmp(member, port) == 0 || strcmp(member, both) == 0 ||
             strcmp(member, sending->message->name) == 0))
            may = directive->is_applied = true;
    }
    return may;
}

static void send_one(struct builder *builder, const struct sending *sending, struct term *index)
{
    build_chance_of_crash(builder);
    struct node *end = build_label(builder, NULL);
    if (may_be_lost(builder, sending)) {
        struct node *pick = build_node(builder, NODE_PICK), *delivery = build_label(builder, NULL);
        node_add_arm(builder->behaviour, pick, delivery);
        node_add_arm(builder->behaviour, pick, builder->at);
        emit(builder, ROLE_LOSE, sending, index);
        build_jump(builder, end);
        builder->at = delivery;
    }
    emit(builder, ROLE_SEND, sending, index);
    build_at(builder, end);
}

static void await_reply(struct builder *builder, const struct sending *sending, struct node *wait,
                        const struct uml_message *reply, struct node *end)
{
    struct uml_pool *pool = builder->pool;
    struct channel *channel = message_channel(builder, ROLE_ANSWER, sending->port, reply, PRIORITY_NORMAL);
    struct event *event = event_new(channel);
    node_add_arm(builder->behaviour, wait, builder->at)->event = event;
    if (reply != NULL) {
        const struct variable *first = channel->fields->len > channel->payload_start
                                           ? channel->fields->pdata[channel->payload_start]
                                           : NULL;
        struct operand *value = operand_opaque(builder, "the data of a reply");
        if (first != NULL && first->sort <= SORT_INTEGER && strpbrk(first->name, ".[") == NULL) {
            event->bound[channel->payload_start] = builder_temporary(builder, "reply", first->sort);
            value = operand_of(builder, builder_read(builder, event->bound[channel->payload_start]));
        }
        struct term *count = builder_read(builder, sending->reply_count);
        const struct operand *buffer = sending->replies;
        buffer = buffer->kind == OPERAND_ARRAY ? operand_element(builder, buffer, count) : buffer;
        const struct operand *data = operand_member(builder, buffer, "reply data");
        if (data != NULL)
            operand_store(builder, data, value);
        build_assign(builder, sending->reply_count, term_with(pool, count, ACTION_ADD, 1));
    }
    build_jump(builder, end);
}

static void invoke_one(struct builder *builder, const struct sending *sending, struct term *index)
{
    /* On a shared thread, whatever takes time in the invoked step holds the caller up anyway. */
    bool is_alone = builder->translation->settings.free_scheduler;
    struct node *end = build_label(builder, NULL);
    if (port_forks(builder, sending->port))
        build_refusal(builder, "an invocation has no translation where either port may have different peers");
    if (is_alone)
        build_signal(builder, ROLE_BUSY);
    emit(builder, ROLE_INVOKE, sending, index);
    struct node *wait = build_node(builder, NODE_WAIT);
    wait->name = pool_format(builder->pool, "%s awaiting reply", wait->name);
    await_reply(builder, sending, wait, NULL, end);
    UML_EACH (const struct uml_message, reply, sending->port->protocol->messages)
        if (uml_port_receives(sending->port, reply))
            await_reply(builder, sending, wait, reply, end);
    builder->at = end;
    if (is_alone)
        build_signal(builder, ROLE_READY);
}

static bool leads_somewhere(struct builder *builder, const struct sending *sending,
                            const struct uml_instance *instance, unsigned index)
{
    if (sending->port == NULL) {
        const GPtrArray *receivers = signal_receivers(builder->translation, sending->message);
        return receivers->len == 0 ||
               uml_signal_reaches(instance->class, sending->way, sending->message,
                                  ((const struct actor *)receivers->pdata[index])->instance->class);
    }
    const struct uml_end *end = uml_far_end(instance, sending->port, index);
    return (end->kind == UML_END_PEER &&
            (sending->replies == NULL || end->instance->class->machine != NULL)) ||
           (end->kind == UML_END_ENVIRONMENT && sending->replies == NULL);
}

/* Whether that index of the port, or with index -1 any of them, leads somewhere once all is incarnated. */
static struct term *is_bound(struct builder *builder, const struct sending *sending, int index)
{
    const GPtrArray *instances = builder->behaviour->instances;
    int64_t *table = pool_array(builder->pool, int64_t, instances->len);
    for (unsigned i = 0; i < instances->len; i++)
        for (unsigned k = MAX(index, 0); k < (index < 0 ? sending->count : (unsigned)index + 1); k++)
            table[i] |= leads_somewhere(builder, sending, instances->pdata[i], k);
    return term_instance(builder->pool, SORT_BOOLEAN, table, instances->len, "is_bound");
}

static struct term *is_bound_at(struct builder *builder, const struct sending *sending, struct term *index)
{
    struct term *result = term_within(builder->pool, index, 0, (int64_t)sending->count - 1);
    for (unsigned k = 0; k < sending->count; k++)
        result = term_operation(builder->pool, ACTION_AND, result,
                                term_operation(builder->pool, ACTION_OR,
                                               term_with(builder->pool, index, ACTION_NOT_EQUAL, k),
                                               is_bound(builder, sending, (int)k)));
    return result;
}

static void pass_one(struct builder *builder, const struct sending *sending, struct term *index)
{
    (sending->replies != NULL ? invoke_one : send_one)(builder, sending, index);
}

static void lose(struct builder *builder, const struct sending *sending, const char *why)
{
    build_event(builder,
                behaviour_channel(builder->behaviour, ROLE_LOSE,
                                  pool_format(builder->pool, "%s%s%s %s",
                                              sending->port != NULL ? sending->port->name : "",
                                              sending->port != NULL ? "." : "", sending->message->name, why),
                                  NULL));
}

/* RTist lets an invocation fail if it would cross from one thread to another. */
static bool may_cross_threads(const struct builder *builder, const struct sending *sending)
{
    UML_EACH (const struct uml_instance, instance, builder->behaviour->instances)
        for (unsigned k = 0; sending->replies != NULL && k < sending->count; k++) {
            const struct uml_end *end = uml_far_end(instance, sending->port, k);
            if (end->kind == UML_END_PEER && end->instance->moved_with != instance->moved_with)
                return !builder->translation->settings.single_scheduler;
        }
    return false;
}

/* In Papyrus-RT a send succeeds if it gets as far as some capsule, even one whose relay leads nowhere yet. */
static bool may_end_in_guest(const struct builder *builder, const struct sending *sending)
{
    UML_EACH (const struct uml_instance, instance, builder->behaviour->instances)
        for (unsigned k = 0; k < sending->count; k++)
            for (const struct uml_end *end = uml_far_end(instance, sending->port, k); end != NULL;
                 end = end->other)
                if (end->plugs != NULL && (end->relays != NULL || end->plugs->len > 1))
                    return builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT;
    return false;
}

static void send_on_some_route(struct builder *builder, struct sending sending, struct term *index,
                               struct node *absent)
{
    struct node *pick = build_node(builder, NODE_PICK), *sent = build_label(builder, NULL);
    node_add_arm(builder->behaviour, pick, builder->at);
    build_question(builder, ROLE_ABSENT, sending.port, index, -1);
    build_jump(builder, absent);
    for (unsigned count = port_route_count(builder, sending.port); sending.route < count; sending.route++) {
        node_add_arm(builder->behaviour, pick, builder->at = build_label(builder, NULL));
        build_question(builder, ROLE_PRESENT, sending.port, index, (int)sending.route);
        pass_one(builder, &sending, index);
        build_jump(builder, sent);
    }
    builder->at = sent;
}

static void try_index(struct builder *builder, const struct sending *sending, struct term *index,
                      struct term *is_connected, struct variable *has_passed)
{
    struct node *next = build_if(builder, is_connected);
    if (port_route_count(builder, sending->port) > 1) {
        send_on_some_route(builder, *sending, index, next);
    } else {
        build_unless_present(builder, sending->port, index, next);
        if (may_cross_threads(builder, sending))
            build_unless(builder, term_unknown(builder->pool, SORT_BOOLEAN, "whether both run on one thread"),
                         next);
        pass_one(builder, sending, index);
    }
    build_set(builder, has_passed, true);
    build_at(builder, next);
}

/* Whether the port provides a service whose clients may have got its indices in another order. */
static bool has_racing_clients(const struct builder *builder, const struct uml_port *port)
{
    const struct translation *translation = builder->translation;
    if (port == NULL || !uml_port_registers(port) || !port->is_published)
        return false;
    UML_EACH (const struct uml_instance, instance, builder->behaviour->instances) {
        const struct actor *first = NULL;
        for (unsigned k = 0; k < port->count; k++) {
            const struct uml_end *end = uml_far_end(instance, port, k);
            const struct actor *client = end->kind == UML_END_PEER && !end->port->is_registered_by_code
                                             ? translation->actor_of[end->instance->index]
                                             : NULL;
            if (client != NULL && first != NULL &&
                (translation->model->runtime == UML_RUNTIME_RTIST || actors_may_run_apart(first, client)))
                return true;
            first = first != NULL ? first : client;
        }
    }
    return false;
}

static void try_in_any_order(struct builder *builder, const struct sending *sending,
                             struct variable *has_passed)
{
    struct variable **is_due = pool_array(builder->pool, struct variable *, sending->count);
    for (unsigned k = 0; k < sending->count; k++) {
        is_due[k] = builder_temporary(builder, "due", SORT_BOOLEAN);
        build_assign(builder, is_due[k], is_bound(builder, sending, (int)k));
    }
    struct node *head = build_label(
        builder, pool_format(builder->pool, "%s %s to each", builder->like.name, sending->message->name));
    build_at(builder, head);
    struct node *pick = build_node(builder, NODE_PICK);
    for (unsigned k = 0; k < sending->count; k++) {
        if (term_is(is_bound(builder, sending, (int)k), false))
            continue;
        builder->at = build_label(builder, NULL);
        node_add_arm(builder->behaviour, pick, builder->at)->condition = builder_read(builder, is_due[k]);
        const char *subject = pool_format(builder->pool, "turns to %s[%u]", sending->port->name, k);
        build_event(builder, behaviour_channel(builder->behaviour, ROLE_PICK, subject, NULL));
        build_set(builder, is_due[k], false);
        try_index(builder, sending, term_integer(builder->pool, k), term_boolean(builder->pool, true),
                  has_passed);
        build_jump(builder, head);
    }
    builder->at = pick->other = build_label(builder, NULL);
}

/* Where it shows only as the system runs whether the message can pass: to that index, which exists, or with
 * NULL to each. If it passes nowhere, it is seen to be lost, once. */
static struct term *pass_if_possible(struct builder *builder, const struct sending *sending,
                                     struct term *index)
{
    struct uml_pool *pool = builder->pool;
    struct variable *has_passed = builder_temporary(builder, "sent", SORT_BOOLEAN);
    build_set(builder, has_passed, false);
    if (index != NULL)
        try_index(builder, sending, index, is_bound_at(builder, sending, index), has_passed);
    else if (has_racing_clients(builder, sending->port))
        try_in_any_order(builder, sending, has_passed);
    else
        for (unsigned k = 0; k < sending->count; k++)
            try_index(builder, sending, term_integer(pool, k), is_bound(builder, sending, (int)k),
                      has_passed);
    struct node *end = build_if(builder, term_not(pool, builder_read(builder, has_passed)));
    emit(builder, ROLE_LOSE, sending, index != NULL ? index : term_integer(pool, 0));
    if (may_end_in_guest(builder, sending))
        build_assign(builder, has_passed,
                     term_unknown(pool, SORT_BOOLEAN,
                                  "whether a send succeeds that an imported capsule cannot relay"));
    build_at(builder, end);
    return builder_read(builder, has_passed);
}

static bool is_uncertain(const struct builder *builder, const struct sending *sending)
{
    return port_binds_late(builder, sending->port) || may_cross_threads(builder, sending);
}

struct operand *port_is_bound_at(struct builder *builder, const struct uml_port *port, struct term *index)
{
    struct variable *chosen = builder_temporary(builder, "index", SORT_INTEGER),
                    *result = builder_temporary(builder, "bound", SORT_BOOLEAN);
    chosen->fallback_count = port->count;
    build_assign(builder, chosen, index);
    index = builder_read(builder, chosen);
    build_set(builder, result, false);
    struct node *end =
        build_if(builder, is_bound_at(builder, &(struct sending){.port = port, .count = port->count}, index));
    /* Papyrus-RT connects the slot of an optional part even while it is empty. */
    if (port->is_wired && port_binds_late(builder, port) &&
        builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT) {
        build_assign(builder, result,
                     term_unknown(builder->pool, SORT_BOOLEAN, "isBoundAt of an empty part"));
    }
    build_unless_present(builder, port, index, end);
    build_set(builder, result, true);
    build_at(builder, end);
    return operand_of(builder, builder_read(builder, result));
}

static struct term *pass_at(struct builder *builder, const struct sending *sending, struct term *index)
{
    struct uml_pool *pool = builder->pool;
    struct variable *chosen = builder_temporary(builder, "index", SORT_INTEGER);
    chosen->fallback_count = sending->count;
    build_assign(builder, chosen, index);
    if (sending->replies == NULL)
        message_channel(builder, ROLE_SEND, sending->port, sending->message, sending->priority)
            ->has_one_index = true;
    index = index->kind == TERM_CONSTANT ? index : builder_read(builder, chosen);
    struct variable *has_passed = builder_temporary(builder, "sent", SORT_BOOLEAN);
    build_assign(builder, has_passed, is_bound_at(builder, sending, index));
    struct node *end = build_label(builder, NULL);
    struct node *outside = build_if(builder, sending->replies != NULL
                                                 ? is_bound_at(builder, sending, index)
                                                 : term_within(pool, index, 0, (int64_t)sending->count - 1));
    if (is_uncertain(builder, sending))
        build_assign(builder, has_passed, pass_if_possible(builder, sending, index));
    else
        pass_one(builder, sending, index);
    build_jump(builder, end);
    builder->at = outside;
    lose(builder, sending, "at no such index");
    build_at(builder, end);
    return builder_read(builder, has_passed);
}

static void pass_in_loop(struct builder *builder, const struct sending *sending)
{
    struct variable *counter = builder_temporary(builder, "index", SORT_INTEGER);
    struct term *index = builder_read(builder, counter);
    struct node *head = build_label(
        builder, pool_format(builder->pool, "%s %s to each", builder->like.name, sending->message->name));
    build_set(builder, counter, 0);
    build_at(builder, head);
    struct node *end = build_if(builder, term_with(builder->pool, index, ACTION_LESS, sending->count));
    pass_one(builder, sending, index);
    build_assign(builder, counter, term_with(builder->pool, index, ACTION_ADD, 1));
    build_jump(builder, head);
    builder->at = end;
}

/* To every index that is bound. If none is, the message is seen to be lost, once. */
static struct term *pass_to_all(struct builder *builder, const struct sending *sending)
{
    struct uml_pool *pool = builder->pool;
    if (is_uncertain(builder, sending) || has_racing_clients(builder, sending->port))
        return pass_if_possible(builder, sending, NULL);
    struct term *any = is_bound(builder, sending, -1);
    if (sending->port == NULL && term_is(any, false)) {
        emit(builder, ROLE_LOSE, sending, term_integer(pool, 0));
        return any;
    }
    bool all = true;
    for (unsigned k = 0; k < sending->count; k++)
        all &= term_is(is_bound(builder, sending, (int)k), true);
    if (all && sending->count > LONGEST_UNROLLED) {
        pass_in_loop(builder, sending);
        return any;
    }
    for (unsigned k = 0; k < sending->count; k++) {
        struct term *condition = is_bound(builder, sending, (int)k);
        if (k == 0 && sending->replies == NULL)
            condition = sending->count == 1 ? term_boolean(pool, true)
                                            : term_operation(pool, ACTION_OR, condition, term_not(pool, any));
        struct node *skipped = build_if(builder, condition);
        pass_one(builder, sending, term_integer(pool, k));
        build_at(builder, skipped);
    }
    if (sending->port != NULL && sending->replies != NULL && !term_is(any, true))
        build_note(builder, NOTE_WARNING,
                   pool_format(pool, "nothing answers an invocation on port '%s'", sending->port->name));
    return any;
}

static struct operand *reply(struct builder *builder, const struct sending *sending)
{
    struct term *is_awaited = build_snapshot(
        builder, "awaited", builder_equals(builder, builder->caller, sending->port->index + 1));
    struct node *end = build_if(builder, is_awaited);
    emit(builder, ROLE_REPLY, sending, builder_read(builder, builder->index));
    build_set(builder, builder->caller, 0);
    build_at(builder, end);
    return operand_of(builder, is_awaited);
}

struct operand *signal_method(struct builder *builder, const struct operand *signal, const char *name,
                              const GPtrArray *arguments)
{
    struct sending sending = {.port = signal->port,
                              .message = uml_port_outgoing(signal->port, signal->message),
                              .priority = PRIORITY_NORMAL,
                              .count = signal->port->count};
    if (!is_among(name, "send sendAt invoke invokeAt reply"))
        return signal->value == NULL ? lower_recall(builder, signal->port, signal->message, name, arguments)
                                     : NULL;
    unsigned rest = g_str_has_suffix(name, "At");
    if (sending.message == NULL || arguments->len < rest) {
        build_refusal(builder, "port '%s' cannot %s '%s'", signal->port->name, name, signal->message);
        return operand_opaque(builder, name);
    }
    sending.payload = pack(builder, sending.message, signal->members);
    if (!g_str_has_prefix(name, "send") && builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT) {
        build_note(
            builder, NOTE_WARNING,
            pool_format(builder->pool, "Papyrus-RT does not implement %s(), which ends the program", name));
        return controller_quit(builder);
    }
    if (strcmp(name, "reply") == 0)
        return reply(builder, &sending);
    if (g_str_has_prefix(name, "invoke")) {
        sending.replies = arguments->len > rest ? arguments->pdata[rest] : operand_opaque(builder, name);
        sending.reply_count = builder_temporary(builder, "replies", SORT_INTEGER);
        build_set(builder, sending.reply_count, 0);
    } else if (arguments->len > rest) {
        sending.priority = priority_of(builder, arguments->pdata[rest]);
    }
    struct term *index = rest > 0 ? operand_value(builder, arguments->pdata[0]) : signal->value;
    struct term *sent = index != NULL
                            ? pass_at(builder, &sending, term_convert(builder->pool, index, SORT_INTEGER))
                            : pass_to_all(builder, &sending);
    return operand_of(builder, sending.replies != NULL ? builder_read(builder, sending.reply_count) : sent);
}

/* `out` of `this->out` and `self.out`. */
static const char *own_way(const char *way)
{
    static const char *const prefixes[] = {"this->", "this.", "self->", "self."};
    for (size_t i = 0; way != NULL && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(way, prefixes[i]))
            return way + strlen(prefixes[i]);
    return way;
}

static bool is_routed(const struct uml_class *sender, const char *way)
{
    UML_EACH (const struct uml_route, route, sender->routes)
        if (strcmp(route->way, way) == 0)
            return true;
    return false;
}

static void raise_by(struct builder *builder, const char *way, const struct uml_message *signal,
                     const GPtrArray *arguments)
{
    const GPtrArray *receivers = signal_receivers(builder->translation, signal);
    if (way != NULL && receivers->len > 1 && !is_routed(builder->behaviour->class, way))
        build_refusal(
            builder,
            "'%s' is sent to '%s', which is no port or part that is known, and several machines take it",
            signal->name, way);
    pass_to_all(builder, &(struct sending){.message = signal,
                                           .way = way,
                                           .payload = pack(builder, signal, arguments),
                                           .priority = PRIORITY_NORMAL,
                                           .count = MAX(receivers->len, 1)});
    /* A call lasts until the machine that it triggers has finished that step. */
    if (signal->operation != NULL && receivers->len > 0)
        build_pause(builder, pool_format(builder->pool, "the call of %s()", signal->name));
}

bool signal_raise(struct builder *builder, const char *way, const char *name, const GPtrArray *arguments)
{
    const struct uml_model *model = builder->translation->model;
    if (model->runtime != UML_RUNTIME_PLAIN || builder->frame->is_guard)
        return false;
    UML_EACH (const struct uml_message, signal, model->signals)
        if (strcmp(signal->name, name) == 0) {
            raise_by(builder, own_way(way), signal, arguments);
            return true;
        }
    return false;
}

void reception_defer(struct builder *builder, const struct reception *reception)
{
    struct sending sending = {.port = reception->port,
                              .message = reception->message,
                              .payload = payload_variables(builder, reception->message, reception->port)};
    emit(builder, ROLE_DEFER, &sending, builder_read(builder, builder->index));
}

static void defer(struct builder *builder)
{
    const struct piece *piece = builder->frame->piece;
    const GPtrArray *receptions = piece != NULL ? piece->receptions : builder->receptions;
    UML_EACH (const struct reception, reception, receptions) {
        struct node *next = build_if(
            builder, receptions->len == 1 ? term_boolean(builder->pool, true)
                                          : builder_equals(builder, builder->current, reception->number));
        reception_defer(builder, reception);
        build_at(builder, next);
    }
}

struct operand *message_method(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    if (is_among(name, "sapIndex0 sapIndex0_ sapIndex"))
        return operand_of(builder, term_with(builder->pool, builder_read(builder, builder->index), ACTION_ADD,
                                             strcmp(name, "sapIndex") == 0));
    if (is_among(name, "getData data"))
        return operand_new(builder, (struct operand){.kind = OPERAND_DATA, .name = name});
    if (strcmp(name, "getParam") == 0 && arguments->len == 1) {
        const struct term *position = operand_value(builder, arguments->pdata[0]);
        struct operand *parameter = operand_new(
            builder, *payload_at(builder, position->kind == TERM_CONSTANT ? position->value : -1));
        parameter->is_address = true;
        return parameter;
    }
    if (strcmp(name, "sap") == 0)
        return operand_new(builder, (struct operand){.kind = OPERAND_RUNTIME, .name = "the message's port"});
    if (strcmp(name, "defer") == 0) {
        defer(builder);
        return operand_of(builder, term_boolean(builder->pool, true));
    }
    return is_among(name, "getSignalName getSignalId getSignal signal getPriority getType isValid")
               ? operand_opaque(builder, pool_format(builder->pool, "msg->%s()", name))
               : NULL;
}
