/* Who sends what to whom. A message is an input only if code that can run sends it, and code can run only if
 * its trigger is an input, so the two are found together, starting from nothing. */
#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/lower/builder.h"

static void add_link(enum link_kind kind, struct endpoint from, struct endpoint to)
{
    struct actor *either = from.actor != NULL ? from.actor : to.actor;
    struct link *link = UML_NEW(either->behaviour->translation->pool, struct link);
    *link = (struct link){kind, from, to};
    if (from.actor != NULL)
        g_ptr_array_add(from.actor->outward, link);
    if (to.actor == NULL)
        return;
    g_ptr_array_add(to.actor->inward, link);
    to.channel->is_used = true;
    to.channel->is_from_outside |= kind == LINK_OUTSIDE;
    if (from.channel != NULL && !g_ptr_array_find(from.channel->targets, to.channel, NULL))
        g_ptr_array_add(from.channel->targets, to.channel);
}

static struct channel *receiving_channel(const struct actor *actor, enum role role,
                                         const struct uml_port *port, const struct uml_message *message)
{
    const char *name = message != NULL ? message->name : "nothing";
    g_autofree char *subject = port != NULL ? g_strdup_printf("%s.%s", port->name, name) : g_strdup(name);
    return actor != NULL ? behaviour_find_channel(actor->behaviour, role, subject) : NULL;
}

static void link_lost(struct endpoint from, const char *why)
{
    const struct channel *channel = from.channel;
    add_link(LINK_LOST, from, (struct endpoint){0});
    if (channel->role == ROLE_SEND && why != NULL)
        translation_say(channel->behaviour->translation, SEVERITY_WARNING, channel->port->span,
                        "what '%s' sends on port '%s' is lost: %s", from.actor->instance->path,
                        channel->port->name, why);
}

static enum link_kind kind_between(const struct actor *sender, const struct actor *receiver)
{
    return sender->behaviour->translation->settings.queue > 0 || sender == receiver ? LINK_QUEUED
                                                                                    : LINK_DIRECT;
}

/* Whether code would run for a message that the port's protocol does not have. */
static bool heeds_strangers(const struct uml_end *end)
{
    const struct uml_class *class = end->instance->class;
    UML_EACH (const struct uml_transition, transition, class->machine->transitions)
        UML_EACH (const struct uml_trigger, trigger, transition->triggers)
            if (trigger->kind == UML_ON_ANY && trigger->port == end->port)
                return true;
    UML_EACH (const struct uml_operation, operation, class->operations)
        if (strcmp(operation->name, "unexpectedMessage") == 0)
            return true;
    return false;
}

static void link_through_port(struct translation *translation, struct endpoint from)
{
    const struct channel *channel = from.channel;
    const struct uml_end *end = uml_route(from.actor->instance, channel->port, from.index, channel->route);
    if (end == NULL) {
        link_lost(from, NULL);
        return;
    }
    enum role role = channel->role == ROLE_SEND     ? ROLE_TAKE
                     : channel->role == ROLE_INVOKE ? ROLE_SERVE
                                                    : ROLE_ANSWER;
    struct actor *peer = end->kind == UML_END_PEER ? translation->actor_of[end->instance->index] : NULL;
    struct channel *target = peer != NULL ? receiving_channel(peer, role, end->port, channel->message) : NULL;
    bool is_any_bound = false;
    for (unsigned i = 0; i < channel->port->count; i++)
        is_any_bound |= uml_far_end(from.actor->instance, channel->port, i)->kind == UML_END_PEER;
    if (target != NULL)
        add_link(role == ROLE_TAKE ? kind_between(from.actor, peer) : LINK_DIRECT, from,
                 (struct endpoint){peer, target, end->index});
    else if (end->kind == UML_END_ENVIRONMENT)
        add_link(LINK_OUTSIDE, from, (struct endpoint){0});
    else if (peer != NULL && role == ROLE_TAKE && heeds_strangers(end))
        translation_say(translation, SEVERITY_ERROR, channel->port->span,
                        "'%s' sends '%s' to port '%s' of '%s', whose protocol lacks it, and a wildcard or "
                        "unexpectedMessage would see it there",
                        from.actor->instance->path, channel->message->name, end->port->name,
                        end->instance->path);
    else if (end->kind == UML_END_PEER)
        link_lost(from, peer == NULL ? "the capsule at the other end has no state machine"
                                     : "the other end has no such message");
    else
        link_lost(from, end->kind == UML_END_NO_PLACE ? "its service has no place left for it"
                        : is_any_bound                ? NULL
                                                      : "the port is not connected");
}

static void link_signal(struct translation *translation, struct endpoint from)
{
    const GPtrArray *receivers = signal_receivers(translation, from.channel->message);
    struct actor *peer = from.index < receivers->len ? receivers->pdata[from.index] : NULL;
    struct channel *target = receiving_channel(peer, ROLE_TAKE, NULL, from.channel->message);
    if (target != NULL && !g_hash_table_contains(from.channel->addressees, peer))
        link_lost(from, NULL);
    else if (target != NULL)
        add_link(kind_between(from.actor, peer), from, (struct endpoint){peer, target, 0});
    else
        add_link(LINK_OUTSIDE, from, (struct endpoint){0});
}

static void link_binding(struct translation *translation, struct endpoint from,
                         const struct uml_instance *child)
{
    const struct channel *channel = from.channel;
    const struct uml_end *far = uml_far_end(child, channel->port, channel->bound_index);
    struct uml_end end = channel->tells_peer ? *far
                                             : (struct uml_end){far->kind, child, channel->port,
                                                                .index = channel->bound_index};
    bool is_bound = end.kind == UML_END_PEER || (end.kind == UML_END_ENVIRONMENT && !channel->tells_peer);
    if (!is_bound || !port_awaits_binding(end.instance, end.port)) {
        link_lost(from, NULL);
        return;
    }
    struct actor *told = translation->actor_of[end.instance->index];
    const struct uml_message *message =
        channel->withdraws ? translation->model->unbound : translation->model->bound;
    add_link(LINK_QUEUED, from,
             (struct endpoint){told, receiving_channel(told, ROLE_TAKE, end.port, message), end.index});
}

static void link_command(struct endpoint from, struct actor *to, enum role role)
{
    add_link(LINK_QUEUED, from, (struct endpoint){to, behaviour_channel(to->behaviour, role, "", NULL), 0});
}

static void link_endpoint(struct translation *translation, struct endpoint from)
{
    const struct channel *channel = from.channel;
    struct actor *actor = from.actor;
    if (channel->role == ROLE_DEFER) {
        add_link(LINK_QUEUED, from,
                 (struct endpoint){actor,
                                   receiving_channel(actor, ROLE_RETAKE, channel->port, channel->message),
                                   from.index});
    } else if (channel->role == ROLE_BIND) {
        link_binding(translation, from,
                     translation->system->instances->pdata[actor->instance->index + channel->offset]);
    } else if (channel->role == ROLE_INCARNATE) {
        link_command(from, translation->actor_of[actor->instance->index + channel->offset], ROLE_START);
    } else if (channel->role == ROLE_DESTROY) {
        struct actor *victim = translation->actor_of[actor->instance->index + channel->offset];
        struct channel *meeting =
            behaviour_channel(victim->behaviour, ROLE_PERISH, channel->withdraws ? "over" : "", NULL);
        add_link(LINK_DIRECT, from, (struct endpoint){victim, meeting, 0});
    } else if (channel->role == ROLE_ORDER) {
        link_command(from, channel_has_index(channel) ? translation->actors->pdata[from.index] : actor,
                     ROLE_HALT);
    } else if (channel->port != NULL) {
        link_through_port(translation, from);
    } else {
        link_signal(translation, from);
    }
}

static void use_channel(struct translation *translation, struct channel *channel)
{
    channel->is_used = true;
    if (channel->role == ROLE_SET) {
        struct channel *timeout =
            receiving_channel(behaviour_actor(channel->behaviour, 0), ROLE_TIMEOUT, channel->port,
                              channel->port->protocol->messages->pdata[0]);
        timeout->is_used = true;
        g_ptr_array_add(channel->targets, timeout);
    }
    if (channel->role > ROLE_INCARNATE || channel->role == ROLE_RECALL)
        return;
    for (unsigned position = 0; position < channel->behaviour->instances->len; position++)
        for (unsigned index = 0; index < channel_index_count(channel); index++)
            link_endpoint(translation,
                          (struct endpoint){behaviour_actor(channel->behaviour, position), channel, index});
}

static bool is_arm_open(const struct arm *arm)
{
    const struct channel *channel = arm->event != NULL ? arm->event->channel : NULL;
    return channel == NULL || channel->is_used || channel->role == ROLE_CRASH ||
           channel->role == ROLE_READY || (channel->role == ROLE_TIMEOUT && channel->port == NULL);
}

/* Uses the channels that can be reached now. Tells whether there was a new one. */
static bool explore(struct behaviour *behaviour)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool has_grown = false;
    g_ptr_array_add(reached, behaviour->start);
    UML_EACH (struct node, node, reached) {
        if (node->event != NULL && !node->event->channel->is_used) {
            use_channel(behaviour->translation, node->event->channel);
            has_grown = true;
        }
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            if ((node->kind != NODE_WAIT || is_arm_open(node->arms->pdata[i])) &&
                g_hash_table_add(seen, *next))
                g_ptr_array_add(reached, *next);
    }
    return has_grown;
}

static void explore_all(struct translation *translation)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        UML_EACH (struct behaviour, behaviour, translation->behaviours)
            has_grown |= explore(behaviour);
    }
}

static void link_from_outside(struct translation *translation, struct endpoint to)
{
    struct channel *channel = to.channel;
    const struct uml_end *end = uml_far_end(to.actor->instance, channel->port, to.index);
    if (channel->message == translation->model->unbound)
        return;
    if (channel->message != translation->model->bound) {
        while (end->kind != UML_END_ENVIRONMENT && end->other != NULL)
            end = end->other;
        if (end->kind == UML_END_ENVIRONMENT || channel->port->protocol->kind == UML_PROTOCOL_EXTERNAL)
            add_link(LINK_OUTSIDE, (struct endpoint){0}, to);
        return;
    }
    /* Every other rtBound is sent by a capsule: as it starts, incarnates or registers. */
    if ((end->kind != UML_END_PEER && end->kind != UML_END_ENVIRONMENT) ||
        translation->model->runtime != UML_RUNTIME_RTIST || !channel->port->is_wired ||
        channel->port->starts_silent || channel->behaviour->is_optional ||
        uml_born_with(end->instance) != NULL)
        return;
    channel->priority = PRIORITY_SYSTEM;
    add_link(LINK_INITIAL, (struct endpoint){0}, to);
}

static void link_ports_from_outside(struct translation *translation, struct actor *actor)
{
    UML_EACH (struct channel, channel, actor->behaviour->channels) {
        channel->is_used |= channel->role == ROLE_START && !actor->behaviour->is_optional;
        for (unsigned i = 0;
             channel->role == ROLE_TAKE && channel->port != NULL && i < channel_index_count(channel); i++)
            link_from_outside(translation, (struct endpoint){actor, channel, i});
    }
}

/* In plain UML a signal comes from the environment unless some code sends it to that machine, whether or
 * not that code can run. */
static void link_signals_from_outside(struct translation *translation, struct actor *actor)
{
    UML_EACH (struct channel, channel, actor->behaviour->channels) {
        bool is_sent = channel->role != ROLE_TAKE;
        UML_EACH (const struct behaviour, other, translation->behaviours) {
            const struct channel *send = behaviour_find_channel(other, ROLE_SEND, channel->subject);
            is_sent |= send != NULL && g_hash_table_contains(send->addressees, actor);
        }
        if (!is_sent)
            add_link(LINK_OUTSIDE, (struct endpoint){0}, (struct endpoint){actor, channel, 0});
        else if (channel->role == ROLE_TAKE && translation->system->omits_machines)
            translation_abstract(
                translation, &(struct origin){.owner = "the model"}, actor->instance->class->span,
                pool_format(
                    translation->pool,
                    "'%s' sends itself '%s', so the machines that --top leaves out are assumed not to",
                    actor->instance->path, channel->subject));
    }
}

/* One event cannot be both a peer's send and a queue's output. */
static void queue_together(struct actor *actor)
{
    UML_EACH (const struct link, queued, actor->inward)
        if (queued->kind == LINK_QUEUED && queued->from.actor == actor)
            UML_EACH (struct link, link, actor->inward)
                if (link->kind == LINK_DIRECT && link->to.channel == queued->to.channel)
                    link->kind = LINK_QUEUED;
}

static void close_arms(struct node *wait)
{
    for (unsigned i = wait->arms->len; i-- > 0;) {
        const struct arm *arm = wait->arms->pdata[i];
        if (!is_arm_open(arm) || (wait->is_final && arm->event->channel->is_from_outside))
            g_ptr_array_remove_index(wait->arms, i);
        else if (arm->event != NULL)
            arm->event->channel->is_used = true;
    }
    if (wait->is_final && wait->arms->len == 0)
        wait->kind = NODE_END;
}

static void prune(struct behaviour *behaviour)
{
    UML_EACH (struct node, node, behaviour->nodes)
        if (node->kind == NODE_WAIT)
            close_arms(node);
    graph_order(behaviour);
    fold_constants(behaviour);
    if (behaviour_uses(behaviour, ROLE_PERISH) && behaviour_uses(behaviour, ROLE_BUSY))
        translation_say(behaviour->translation, SEVERITY_ERROR, behaviour->class->span,
                        "'%s' takes time within a step, and to destroy such a capsule has no translation",
                        behaviour->class->name);
}

static void forget_links(struct translation *translation)
{
    UML_EACH (struct actor, actor, translation->actors) {
        g_ptr_array_set_size(actor->inward, 0);
        g_ptr_array_set_size(actor->outward, 0);
    }
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        UML_EACH (struct channel, channel, behaviour->channels) {
            channel->is_used = false;
            g_ptr_array_set_size(channel->targets, 0);
        }
}

void analyse_wiring(struct translation *translation)
{
    forget_links(translation);
    UML_EACH (struct actor, actor, translation->actors)
        (translation->model->runtime == UML_RUNTIME_PLAIN ? link_signals_from_outside
                                                          : link_ports_from_outside)(translation, actor);
    explore_all(translation);
    UML_EACH (struct actor, actor, translation->actors)
        queue_together(actor);
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        prune(behaviour);
}
