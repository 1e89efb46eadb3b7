/* How capsules and their connections come into being: incarnating an optional part, registering a port with
 * a service, and the rtBound that follows either. Until then a send to the missing end fails at once.
 *
 * A creator knows which of its parts exist. Everybody else asks the registry (write/registry.c). */
#include <string.h>

#include "umlrt-import/lower/frame.h"

struct birth birth_of(struct builder *builder)
{
    return (struct birth){builder, builder->behaviour->instances->pdata[0]};
}

bool port_awaits_binding(const struct uml_instance *instance, const struct uml_port *port)
{
    return port->is_notified && instance->class->machine != NULL;
}

static void add_awaited(GPtrArray *parts, const struct uml_instance *instance, const struct uml_instance *far)
{
    const struct uml_instance *part = uml_born_with(far);
    if (!uml_is_within(part, instance) && !g_ptr_array_find(parts, part, NULL))
        g_ptr_array_add(parts, (void *)part);
}

GPtrArray *end_awaited_parts(const struct uml_instance *instance, const struct uml_end *end)
{
    GPtrArray *parts = g_ptr_array_new();
    add_awaited(parts, instance, end->instance);
    for (unsigned i = 0; end->relays != NULL && i < end->relays->len; i++)
        add_awaited(parts, instance, end->relays->pdata[i]);
    return parts;
}

/* Who can tell whether a port has its peer. */
enum witness { WITNESS_NEEDLESS, WITNESS_CREATOR, WITNESS_REGISTRY };

/* A port that registers by itself does so before its capsule incarnates anything. */
static bool has_registered_before(const struct uml_end *end, const struct uml_instance *instance)
{
    const struct uml_instance *root = uml_born_with(instance);
    return root != NULL && !end->port->is_registered_by_code &&
           (root->container == end->instance || has_registered_before(end, root->container));
}

static enum witness witness_of(const struct builder *builder, const struct uml_port *port)
{
    enum witness witness = WITNESS_NEEDLESS;
    UML_EACH (const struct uml_instance, instance, builder->behaviour->instances)
        for (unsigned index = 0; index < port->count; index++) {
            const struct uml_end *end = uml_far_end(instance, port, index);
            if (uml_port_registers(port) && end->kind == UML_END_PEER &&
                (port->is_registered_by_code || !has_registered_before(end, instance)))
                return WITNESS_REGISTRY;
            if (end->other != NULL || end->plugs != NULL)
                return WITNESS_REGISTRY;
            g_autoptr(GPtrArray) parts = end_awaited_parts(instance, end);
            UML_EACH (const struct uml_instance, part, parts)
                witness = MAX(witness, part->container == instance ? WITNESS_CREATOR : WITNESS_REGISTRY);
        }
    return witness;
}

bool port_binds_late(const struct builder *builder, const struct uml_port *port)
{
    return port != NULL && witness_of(builder, port) != WITNESS_NEEDLESS;
}

unsigned port_route_count(const struct builder *builder, const struct uml_port *port)
{
    unsigned count = 1;
    UML_EACH (const struct uml_instance, instance, builder->behaviour->instances)
        for (unsigned index = 0; port != NULL && index < port->count; index++)
            while (uml_route(instance, port, index, count) != NULL)
                count++;
    return count;
}

bool port_forks(const struct builder *builder, const struct uml_port *port)
{
    UML_EACH (const struct uml_instance, instance, builder->behaviour->instances)
        for (unsigned index = 0; index < port->count; index++) {
            const struct uml_end *end = uml_far_end(instance, port, index);
            if (end->other != NULL || (end->kind == UML_END_PEER &&
                                       uml_far_end(end->instance, end->port, end->index)->other != NULL))
                return true;
        }
    return false;
}

struct variable *census_of(struct builder *builder, const struct uml_instance *child)
{
    const char *name = child->is_filled_in_order
                           ? pool_format(builder->pool, "%s created", child->part->name)
                           : pool_format(builder->pool, "%s %u created", child->part->name, child->replica);
    return builder_named_flag(builder, name, SORT_INTEGER);
}

static int64_t census_without(const struct uml_instance *child)
{
    return child->is_filled_in_order ? child->replica : 0;
}

static int64_t census_with(const struct uml_instance *child)
{
    return census_without(child) + 1 + child->variant;
}

struct term *child_exists(struct builder *builder, const struct uml_instance *child)
{
    if (!child->is_optional)
        return term_boolean(builder->pool, true);
    return term_with(builder->pool, builder_read(builder, census_of(builder, child)),
                     child->is_filled_in_order ? ACTION_GREATER_EQUAL : ACTION_EQUAL, census_with(child));
}

enum sort frame_id_sort(const struct builder *builder)
{
    return builder->translation->system->tells_ids_apart ? SORT_INTEGER : SORT_BOOLEAN;
}

struct term *child_id(struct builder *builder, const struct uml_instance *child)
{
    const GPtrArray *creators = builder->behaviour->instances;
    if (frame_id_sort(builder) == SORT_BOOLEAN)
        return term_boolean(builder->pool, true);
    int64_t *table = pool_array(builder->pool, int64_t, creators->len);
    for (unsigned i = 0; i < creators->len; i++)
        table[i] = ((const struct uml_instance *)creators->pdata[i])->index + child->index -
                   birth_of(builder).creator->index + 1;
    return term_instance(builder->pool, SORT_INTEGER, table, creators->len, "id");
}

void build_question(struct builder *builder, enum role answer, const struct uml_port *port,
                    struct term *index, int route)
{
    bool is_new;
    struct channel *channel = behaviour_channel(
        builder->behaviour, answer,
        route < 0 ? port->name : pool_format(builder->pool, "%s on route %d", port->name, route), &is_new);
    channel->port = port;
    channel->has_route = route >= 0;
    channel->route = MAX(route, 0);
    if (is_new && port->count > 1) {
        channel_add_field(channel, "index", SORT_INTEGER, NULL)->values = values_between(0, port->count - 1);
        channel->payload_start = 1;
    }
    build_event(builder, channel)->given[0] = port->count > 1 ? index : NULL;
}

void build_unless_present(struct builder *builder, const struct uml_port *port, struct term *index,
                          struct node *absent)
{
    struct uml_pool *pool = builder->pool;
    if (witness_of(builder, port) == WITNESS_REGISTRY) {
        struct node *pick = build_node(builder, NODE_PICK), *present = build_label(builder, NULL);
        node_add_arm(builder->behaviour, pick, present);
        node_add_arm(builder->behaviour, pick, builder->at);
        build_question(builder, ROLE_ABSENT, port, index, -1);
        build_jump(builder, absent);
        builder->at = present;
        build_question(builder, ROLE_PRESENT, port, index, -1);
        return;
    }
    for (unsigned k = 0; k < port->count; k++) {
        const struct uml_instance *creator = birth_of(builder).creator;
        g_autoptr(GPtrArray) parts = end_awaited_parts(creator, uml_far_end(creator, port, k));
        UML_EACH (const struct uml_instance, part, parts)
            build_unless(builder,
                         term_operation(pool, ACTION_OR, term_with(pool, index, ACTION_NOT_EQUAL, k),
                                        child_exists(builder, part)),
                         absent);
    }
}

struct channel *birth_announce(const struct birth *birth, enum role role, const struct uml_instance *instance,
                               const char *what)
{
    const char *path = instance == birth->creator          ? "itself"
                       : birth->creator->container != NULL ? instance->path + strlen(birth->creator->path) + 1
                                                           : instance->path;
    struct channel *channel = behaviour_channel(birth->builder->behaviour, role,
                                                pool_format(birth->builder->pool, "%s%s", path, what), NULL);
    channel->offset = instance->index - birth->creator->index;
    build_event(birth->builder, channel);
    return channel;
}

/* An rtBound or rtUnbound: for that index of the instance's port, or for its far end. */
struct notice {
    const struct uml_instance *instance;
    const struct uml_port *port;
    unsigned index;
    bool tells_peer, is_ending;
};

/* The same place within another of the instances that share the creator's code. */
static const struct uml_instance *as_within(const struct birth *birth, const struct uml_instance *creator,
                                            const struct uml_instance *instance)
{
    return birth->builder->translation->system->instances
        ->pdata[creator->index + instance->index - birth->creator->index];
}

static struct channel *announce_notice(const struct birth *birth, enum role role, struct notice notice)
{
    struct channel *channel = birth_announce(
        birth, role, notice.instance,
        pool_format(birth->builder->pool, " %s %s[%u]%s", notice.tells_peer ? "opposite" : "on",
                    notice.port->name, notice.index, notice.is_ending ? ", to unbind it" : ""));
    channel->port = notice.port;
    channel->bound_index = notice.index;
    channel->tells_peer = notice.tells_peer;
    channel->withdraws = notice.is_ending;
    channel->is_about_switch = role != ROLE_BIND;
    return channel;
}

static bool is_switched(const struct birth *birth, struct notice notice)
{
    UML_EACH (const struct uml_instance, creator, birth->builder->behaviour->instances) {
        const struct uml_end *end =
            uml_far_end(as_within(birth, creator, notice.instance), notice.port, notice.index);
        if (notice.tells_peer ? end->kind == UML_END_PEER && end->port->is_switched
                              : notice.port->is_switched)
            return true;
    }
    return false;
}

/* Papyrus-RT sends rtBound like any message, and RTist ahead of all. */
static void notify(const struct birth *birth, struct notice notice)
{
    struct builder *builder = birth->builder;
    struct node *end = build_label(builder, NULL);
    if (is_switched(birth, notice)) {
        struct node *pick = build_node(builder, NODE_PICK), *wanted = build_label(builder, NULL);
        node_add_arm(builder->behaviour, pick, wanted);
        node_add_arm(builder->behaviour, pick, builder->at);
        announce_notice(birth, ROLE_ABSENT, notice);
        build_jump(builder, end);
        builder->at = wanted;
        announce_notice(birth, ROLE_PRESENT, notice);
    }
    announce_notice(birth, ROLE_BIND, notice)->priority =
        builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT ? PRIORITY_NORMAL : PRIORITY_SYSTEM;
    build_at(builder, end);
}

/* The fact is that the port no longer does as the model declares. */
static void claim_switch(struct builder *builder, const struct uml_port *port, bool is_on)
{
    struct birth birth = birth_of(builder);
    struct channel *claim = birth_announce(
        &birth, ROLE_CLAIM, birth.creator,
        pool_format(builder->pool, " %s on %s", is_on ? "for rtBound" : "for no rtBound", port->name));
    claim->port = port;
    claim->is_about_switch = true;
    claim->withdraws = is_on != port->starts_silent;
    build_signal(builder, ROLE_RELEASE);
}

/* Neither run-time tells of the bindings that there are already. */
struct operand *port_switch_notification(struct builder *builder, const struct uml_port *port,
                                         const struct operand *wanted)
{
    if (!port->is_switched)
        return NULL;
    struct node *off = build_if(builder,
                                term_convert(builder->pool, operand_value(builder, wanted), SORT_BOOLEAN)),
                *end = build_label(builder, NULL);
    claim_switch(builder, port, true);
    build_jump(builder, end);
    builder->at = off;
    claim_switch(builder, port, false);
    build_at(builder, end);
    return operand_opaque(builder, "bindingNotification");
}

static bool peer_awaits_binding(const struct uml_end *end)
{
    return end->kind == UML_END_PEER && port_awaits_binding(end->instance, end->port);
}

/* Tells the ends of a wired port of a new instance. In Papyrus-RT the instance tells itself, as it starts. */
static void bind_port(const struct birth *birth, const struct uml_instance *instance,
                      const struct uml_port *port, unsigned index, bool is_ending)
{
    struct builder *builder = birth->builder;
    const struct translation *translation = builder->translation;
    struct term *is_there = term_boolean(builder->pool, true);
    bool tells_own = false, tells_peer = false;
    UML_EACH (const struct uml_instance, creator, builder->behaviour->instances) {
        const struct uml_instance *own = as_within(birth, creator, instance);
        const struct uml_end *end = uml_far_end(own, port, index);
        const struct uml_instance *root = end->kind == UML_END_PEER ? uml_born_with(end->instance) : NULL;
        bool is_twin = root == uml_born_with(own);
        bool own_waits = !is_ending && translation->model->runtime == UML_RUNTIME_RTIST &&
                         port_awaits_binding(own, port) &&
                         (end->kind == UML_END_PEER || end->kind == UML_END_ENVIRONMENT);
        bool peer_waits = !is_twin && peer_awaits_binding(end);
        /* A peer that is incarnated from within the new part sees to both ends when its time comes. */
        if (!(own_waits || peer_waits) ||
            (root != NULL && !is_twin && uml_is_within(uml_born_with(own), root)))
            continue;
        tells_own |= own_waits;
        tells_peer |= peer_waits;
        if (root == NULL || is_twin || uml_is_within(root, creator))
            continue;
        if (root->container == creator)
            is_there = child_exists(builder, root);
        else
            build_refusal(
                builder,
                "rtBound between '%s' and '%s', which different capsules incarnate, has no translation",
                own->path, end->instance->path);
    }
    struct node *absent = build_if(builder, is_there);
    if (tells_own)
        notify(birth, (struct notice){instance, port, index, false, is_ending});
    if (tells_peer)
        notify(birth, (struct notice){instance, port, index, true, is_ending});
    build_at(builder, absent);
}

void birth_tell_ports(const struct birth *birth, const GPtrArray *born, bool is_ending)
{
    UML_EACH (const struct uml_instance, instance, born)
        UML_EACH (const struct uml_port, port, instance->class->ports)
            for (unsigned index = 0; port->is_behaviour && port->is_wired && index < port->count; index++)
                bind_port(birth, instance, port, index, is_ending);
}

GPtrArray *born_together(const struct translation *translation, const struct uml_instance *root)
{
    GPtrArray *born = g_ptr_array_new();
    for (unsigned i = root->index; i < translation->system->instances->len; i++) {
        struct uml_instance *instance = translation->system->instances->pdata[i];
        if (!uml_is_within(root, instance))
            break;
        if (uml_born_with(instance) == root)
            g_ptr_array_add(born, instance);
    }
    return born;
}

static void give_birth(const struct birth *birth, const struct uml_instance *child)
{
    g_autoptr(GPtrArray) born = born_together(birth->builder->translation, child);
    birth_announce(birth, ROLE_CLAIM, child, "");
    UML_EACH (const struct uml_instance, instance, born)
        if (instance->class->machine != NULL)
            birth_announce(birth, ROLE_INCARNATE, instance, "");
    birth_tell_ports(birth, born, false);
    build_signal(birth->builder, ROLE_RELEASE);
    build_set(birth->builder, census_of(birth->builder, child), census_with(child));
}

static bool names_class(const struct builder *builder, const struct operand *argument)
{
    UML_EACH (const struct uml_class, class, builder->translation->model->classes)
        if (class->is_capsule && g_strcmp0(argument->name, class->name) == 0)
            return true;
    return g_strcmp0(argument->name, "EmptyActorClass") == 0;
}

/* After the part and its class come the data and its type, or a typed value; the thread; and the index. */
static struct term *wanted_index(struct builder *builder, const GPtrArray *arguments)
{
    unsigned data = arguments->len > 1 && names_class(builder, arguments->pdata[1]) ? 2 : 1;
    const struct operand *first = data < arguments->len ? arguments->pdata[data] : NULL;
    bool is_pair = first != NULL && (first->is_address || first->kind == OPERAND_SCALAR);
    if (arguments->len < data + (is_pair ? 4 : 3))
        return term_integer(builder->pool, -1);
    struct variable *index = builder_temporary(builder, "index", SORT_INTEGER);
    struct term *value = operand_value(builder, arguments->pdata[arguments->len - 1]);
    build_assign(builder, index, value);
    return value->kind == TERM_CONSTANT ? value : builder_read(builder, index);
}

/* The instances were made from a search of the code (model/dynamics.c), which must have found this call. */
static bool is_foreseen(const struct birth *birth, const struct operand *part, const struct term *index)
{
    UML_EACH (const struct uml_instance, child, birth->creator->children)
        if (child->part == part->part)
            return strcmp(part->name, child->part->name) == 0 &&
                   (term_is(index, -1) || !child->is_filled_in_order);
    return false;
}

static bool is_named(const struct uml_class *class, const struct operand *argument)
{
    const char *name = argument->name != NULL ? argument->name : "";
    return strcmp(g_str_has_prefix(name, "RTType_") ? name + strlen("RTType_") : name, class->name) == 0;
}

/* Whether the call is for that variant: the one that it names, or else the part's own class. */
static bool is_meant(const struct uml_instance *child, const GPtrArray *arguments)
{
    if (child->variant == 0 && child->next_variant == NULL)
        return true;
    UML_EACH (const struct uml_instance, sibling, child->container->children)
        if (sibling->part == child->part && arguments->len > 1 &&
            is_named(sibling->class, arguments->pdata[1]))
            return sibling->class == child->class;
    return child->class == child->part->class;
}

struct operand *frame_incarnate(struct builder *builder, const GPtrArray *arguments)
{
    struct uml_pool *pool = builder->pool;
    const struct uml_part *part =
        arguments->len > 0 ? ((const struct operand *)arguments->pdata[0])->part : NULL;
    if (part == NULL || part->kind != UML_PART_OPTIONAL)
        return NULL;
    struct birth birth = birth_of(builder);
    struct term *index = wanted_index(builder, arguments);
    if (!is_foreseen(&birth, arguments->pdata[0], index))
        build_refusal(
            builder,
            "part '%s' is incarnated where the structure is not read; name it plainly, in an action "
            "or an operation",
            part->name);
    struct variable *id = builder_temporary(builder, "id", frame_id_sort(builder));
    struct node *end = build_label(builder, NULL);
    UML_EACH (const struct uml_instance, child, birth.creator->children) {
        if (child->part != part || !is_meant(child, arguments))
            continue;
        struct node *next =
            build_if(builder, term_operation(pool, ACTION_OR, term_with(pool, index, ACTION_EQUAL, -1),
                                             term_with(pool, index, ACTION_EQUAL, child->replica)));
        build_unless(builder, builder_equals(builder, census_of(builder, child), census_without(child)),
                     next);
        give_birth(&birth, child);
        build_assign(builder, id, child_id(builder, child));
        build_jump(builder, end);
        builder->at = next;
    }
    build_set(builder, id, 0);
    build_at(builder, end);
    return operand_of(builder, builder_read(builder, id));
}

/* Sends rtBound for each index that has its peer by now: to the capsule itself, and maybe to the peer. */
static void notify_present(struct builder *builder, const struct uml_port *port, bool tells_peers)
{
    struct birth birth = birth_of(builder);
    for (unsigned index = 0; index < port->count; index++) {
        bool tells_own = false, tells_peer = false;
        UML_EACH (const struct uml_instance, instance, builder->behaviour->instances) {
            const struct uml_end *end = uml_far_end(instance, port, index);
            tells_own |= port_awaits_binding(instance, port) &&
                         (end->kind == UML_END_PEER || end->kind == UML_END_ENVIRONMENT);
            tells_peer |= tells_peers && peer_awaits_binding(end);
        }
        if (!tells_own && !tells_peer)
            continue;
        struct node *absent = build_label(builder, NULL);
        build_unless_present(builder, port, term_integer(builder->pool, index), absent);
        /* A service's client is told before its provider. */
        if (tells_peer && port->is_published)
            notify(&birth, (struct notice){birth.creator, port, index, true, false});
        if (tells_own)
            notify(&birth, (struct notice){birth.creator, port, index, false, false});
        if (tells_peer && !port->is_published)
            notify(&birth, (struct notice){birth.creator, port, index, true, false});
        build_at(builder, absent);
    }
}

void frame_register(struct builder *builder, const struct uml_port *port)
{
    if (!uml_port_registers(port))
        return;
    struct birth birth = birth_of(builder);
    struct variable *is_registered =
        builder_named_flag(builder, pool_format(builder->pool, "%s registered", port->name), SORT_BOOLEAN);
    struct node *end = build_if(builder, term_not(builder->pool, builder_read(builder, is_registered)));
    birth_announce(&birth, ROLE_CLAIM, birth.creator, pool_format(builder->pool, " on %s", port->name))
        ->port = port;
    notify_present(builder, port, true);
    build_signal(builder, ROLE_RELEASE);
    build_set(builder, is_registered, true);
    build_at(builder, end);
}

/* Whether its creator does more than start it. The real one does all that under one lock. */
static bool is_born_in_stages(const struct translation *translation, const struct uml_instance *instance)
{
    g_autoptr(GPtrArray) born = born_together(translation, uml_born_with(instance));
    UML_EACH (const struct uml_instance, twin, born) {
        if (twin != instance && twin->class->machine != NULL)
            return true;
        UML_EACH (const struct uml_port, port, twin->class->ports)
            for (unsigned index = 0; port->is_behaviour && index < port->count; index++)
                if (port->is_notified || peer_awaits_binding(uml_far_end(twin, port, index)))
                    return true;
    }
    return false;
}

void frame_start(struct builder *builder)
{
    const struct translation *translation = builder->translation;
    const struct behaviour *behaviour = builder->behaviour;
    if (translation->model->runtime == UML_RUNTIME_PLAIN)
        return;
    hooks_check(builder);
    bool waits = false;
    UML_EACH (const struct uml_instance, instance, behaviour->instances)
        waits = waits || (behaviour->is_optional && is_born_in_stages(translation, instance));
    if (waits && !translation->settings.single_scheduler)
        build_signal(builder, ROLE_PRESENT);
    UML_EACH (const struct uml_port, port, behaviour->class->ports)
        if (!port->is_registered_by_code)
            frame_register(builder, port);
    UML_EACH (const struct uml_port, port, behaviour->class->ports)
        if (port->is_behaviour && port->is_wired && translation->model->runtime == UML_RUNTIME_PAPYRUS_RT)
            notify_present(builder, port, false);
}
