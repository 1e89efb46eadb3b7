/* Where each index of each port leads.
 * An index of a relay port has two sockets, one facing out of its capsule and one facing in; that of a
 * behaviour port has one. Connectors, in the order of the file, join free sockets in pairs. No socket is
 * joined twice, so a chain that starts at a behaviour port cannot run in a circle. It forks where a part has
 * several classes, and at a plug-in part. */
#include <string.h>

#include "umlrt-import/model/assembly.h"

enum { MOST_ROUTES = 64 }; /* from one index of a port */

enum side { OUTSIDE, INSIDE };

struct row;

struct socket {
    const struct row *row; /* NULL if it is not joined */
    unsigned index;
};

/* One side of one port of one instance. */
struct row {
    const struct uml_instance *instance; /* NULL in a part that stays empty */
    const struct uml_port *port;
    enum side side;
    unsigned taken;
    struct socket *joined;
    /* In a part that stays empty: whose part it is, and which replica. */
    const struct uml_instance *container;
    const struct uml_part *part;
    unsigned replica;
};

struct wiring {
    struct assembly *assembly;
    struct uml_pool *pool;
    struct row **rows;    /* by instance, then by port and side */
    GHashTable *vacant;   /* by "instance part port": the rows of a part that stays empty */
    GHashTable *reported; /* connectors and ports that have had their message */
};

static struct row *row_of(const struct wiring *wiring, const struct uml_instance *instance,
                          const struct uml_port *port, enum side side)
{
    return &wiring->rows[instance->index][2 * port->index + (port->is_behaviour ? OUTSIDE : side)];
}

static struct socket *new_sockets(const struct wiring *wiring, const struct uml_port *port)
{
    return uml_pool_keep(wiring->pool, g_new0(struct socket, port->count), g_free);
}

static void make_rows(struct wiring *wiring, struct uml_instance *instance)
{
    struct uml_pool *lasting = wiring->assembly->model->pool;
    const GPtrArray *ports = instance->class->ports;
    struct row *rows = uml_pool_keep(wiring->pool, g_new0(struct row, 2 * ports->len), g_free);
    wiring->rows[instance->index] = rows;
    instance->ends = uml_pool_keep(lasting, g_new(struct uml_end *, ports->len), g_free);
    UML_EACH (struct uml_port, port, ports) {
        instance->ends[port->index] = uml_pool_keep(lasting, g_new0(struct uml_end, port->count), g_free);
        for (enum side side = OUTSIDE; side <= INSIDE; side++)
            rows[2 * port->index + side] = (struct row){
                .instance = instance, .port = port, .side = side, .joined = new_sockets(wiring, port)};
    }
}

static const char *vacant_key(const struct wiring *wiring, const struct uml_instance *container,
                              const struct uml_part *part, const char *port)
{
    return uml_pool_take(wiring->pool, g_strdup_printf("%u %p %s", container->index, (void *)part, port));
}

/* A part that stays empty still takes up indices at the other end. */
static void add_vacant_rows(struct wiring *wiring, const struct uml_instance *container,
                            const struct uml_connector_end *end, GPtrArray *rows)
{
    const struct uml_port *port =
        end->part->class != NULL ? uml_class_port(end->part->class, end->port) : NULL;
    unsigned count = MIN(end->part->count, UML_MAXIMUM_INSTANCES);
    if (port == NULL || count == 0)
        return;
    const char *key = vacant_key(wiring, container, end->part, port->name);
    struct row *vacant = g_hash_table_lookup(wiring->vacant, key);
    if (vacant == NULL) {
        vacant = uml_pool_keep(wiring->pool, g_new0(struct row, count), g_free);
        g_hash_table_insert(wiring->vacant, (char *)key, vacant);
    }
    for (unsigned i = 0; i < count; i++) {
        if (vacant[i].port == NULL)
            vacant[i] =
                (struct row){NULL, port, OUTSIDE, 0, new_sockets(wiring, port), container, end->part, i};
        g_ptr_array_add(rows, &vacant[i]);
    }
}

/* The rows that an end of a connector stands for: one for each replica of its part. */
static GPtrArray *rows_at(struct wiring *wiring, const struct uml_instance *container,
                          const struct uml_connector *connector, const struct uml_connector_end *end)
{
    GPtrArray *rows = g_ptr_array_new();
    if (end->part == NULL) {
        g_ptr_array_add(rows, row_of(wiring, container, uml_class_port(container->class, end->port), INSIDE));
        return rows;
    }
    UML_EACH (struct uml_instance, child, container->children) {
        const struct uml_port *port =
            child->part == end->part ? uml_class_port(child->class, end->port) : NULL;
        if (port != NULL && child->variant == 0)
            g_ptr_array_add(rows, row_of(wiring, child, port, OUTSIDE));
        else if (port == NULL && child->part == end->part &&
                 g_hash_table_add(wiring->reported, (void *)connector))
            diagnostics_error(wiring->assembly->diagnostics, connector->span,
                              "connector '%s' of '%s' ends at port '%s', which '%s' does not have",
                              connector->name, container->class->name, end->port, child->class->name);
    }
    if (rows->len == 0)
        add_vacant_rows(wiring, container, end, rows);
    return rows;
}

static size_t free_sockets(const GPtrArray *rows)
{
    size_t count = 0;
    UML_EACH (struct row, row, rows)
        count += row->port->count - row->taken;
    return count;
}

/* Takes `count` sockets: an equal share from each replica if that comes out even, else the first that are
 * free. */
static GArray *take_sockets(const GPtrArray *rows, size_t count)
{
    GArray *sockets = g_array_new(FALSE, FALSE, sizeof(struct socket));
    size_t share = count > 0 && count % rows->len == 0 ? count / rows->len : count;
    UML_EACH (struct row, row, rows)
        if (row->port->count - row->taken < share)
            share = count;
    UML_EACH (struct row, row, rows)
        for (size_t i = 0; i < share && row->taken < row->port->count && sockets->len < count; i++) {
            struct socket socket = {row, row->taken++};
            g_array_append_val(sockets, socket);
        }
    return sockets;
}

/* Papyrus-RT's generator gives each replica of the larger end the same number of indices, rounded down. */
static size_t generated_count(const GPtrArray *one, const GPtrArray *other)
{
    size_t sizes[] = {(size_t)one->len * ((const struct row *)one->pdata[0])->port->count,
                      (size_t)other->len * ((const struct row *)other->pdata[0])->port->count};
    size_t smaller = MIN(sizes[0], sizes[1]);
    return smaller - smaller % (sizes[0] >= sizes[1] ? one : other)->len;
}

/* Papyrus-RT's generator relays through any service port with a connector inside, whatever else it is. */
static void check_relay(struct wiring *wiring, const struct uml_instance *container,
                        const struct uml_connector *connector)
{
    for (size_t i = 0; i < 2 && container->container != NULL; i++) {
        const struct uml_connector_end *end = &connector->ends[i];
        const struct uml_port *port = end->part == NULL ? uml_class_port(container->class, end->port) : NULL;
        if (port != NULL && port->is_behaviour && port->is_service &&
            wiring->assembly->model->runtime == UML_RUNTIME_PAPYRUS_RT &&
            g_hash_table_add(wiring->reported, (void *)connector))
            diagnostic_hint(
                diagnostics_error(wiring->assembly->diagnostics, connector->span,
                                  "behaviour port '%s' of '%s' has connectors both inside and outside",
                                  port->name, container->class->name),
                "make it a relay port, or delete one of them");
    }
}

/* The socket of that name and index on the outside of an instance; it has no row if there is none. */
static struct socket counterpart(const struct wiring *wiring, const struct uml_instance *instance,
                                 struct socket like)
{
    const struct uml_port *port = uml_class_port(instance->class, like.row->port->name);
    return (struct socket){port != NULL && like.index < port->count ? row_of(wiring, instance, port, OUTSIDE)
                                                                    : NULL,
                           like.index};
}

/* The other variants of a part lead where the first does. */
static void join(const struct wiring *wiring, const struct uml_instance *container, struct socket from,
                 struct socket to)
{
    const struct uml_instance *instance = from.row->instance;
    from.row->joined[from.index] = to;
    while (instance != NULL && instance != container && (instance = instance->next_variant) != NULL) {
        struct socket same = counterpart(wiring, instance, from);
        if (same.row != NULL)
            same.row->joined[same.index] = to;
    }
}

static void join_ends(struct wiring *wiring, const struct uml_instance *container,
                      const struct uml_connector *connector)
{
    g_autoptr(GPtrArray) first_rows = rows_at(wiring, container, connector, &connector->ends[0]);
    g_autoptr(GPtrArray) second_rows = rows_at(wiring, container, connector, &connector->ends[1]);
    if (first_rows->len == 0 || second_rows->len == 0)
        return;
    size_t count = MIN(MIN(free_sockets(first_rows), free_sockets(second_rows)), UML_MAXIMUM_PORT_INSTANCES);
    if (first_rows->pdata[0] == second_rows->pdata[0])
        count /= 2;
    if (count == 0)
        check_relay(wiring, container, connector);
    if (count == 0 && g_hash_table_add(wiring->reported, (void *)connector))
        diagnostic_hint(diagnostics_warning(wiring->assembly->diagnostics, connector->span,
                                            "the connector of '%s' between ports '%s' and '%s' joins "
                                            "nothing: earlier connectors took every index",
                                            container->class->name, connector->ends[0].port,
                                            connector->ends[1].port),
                        "raise the replication of the port that has several connectors");
    size_t generated = generated_count(first_rows, second_rows);
    bool is_papyrus = wiring->assembly->model->runtime == UML_RUNTIME_PAPYRUS_RT;
    /* The generator counts the container's own port once for each replica, and so can leave it unconnected.
     * Such a program passes no message at all there, and a pass of that would hold for want of anything
     * happening. */
    if (is_papyrus && container->part != NULL && container->part->count > 1 &&
        uml_born_with(container) == NULL &&
        (connector->ends[0].part == NULL || connector->ends[1].part == NULL)) {
        if (g_hash_table_add(wiring->reported, (void *)connector))
            diagnostic_hint(
                diagnostics_warning(
                    wiring->assembly->diagnostics, connector->span,
                    "the connector of '%s' between ports '%s' and '%s' is checked as drawn, but "
                    "Papyrus-RT's generator may leave it unconnected within a replicated part",
                    container->class->name, connector->ends[0].port, connector->ends[1].port),
                "look it up in the generator's list of connections, or check a log with 'fcva conform'");
    } else if (is_papyrus && generated < count) {
        if (g_hash_table_add(wiring->reported, (void *)connector))
            diagnostics_warning(wiring->assembly->diagnostics, connector->span,
                                "the connector of '%s' between ports '%s' and '%s' joins only %zu of %zu "
                                "indices: Papyrus-RT gives each replica the same number",
                                container->class->name, connector->ends[0].port, connector->ends[1].port,
                                generated, count);
        count = generated;
    }
    g_autoptr(GArray) first = take_sockets(first_rows, count);
    g_autoptr(GArray) second = take_sockets(second_rows, count);
    for (guint i = 0; i < MIN(first->len, second->len); i++) {
        struct socket one = g_array_index(first, struct socket, i),
                      other = g_array_index(second, struct socket, i);
        join(wiring, container, one, other);
        join(wiring, container, other, one);
    }
}

static bool faces_environment(const struct row *row)
{
    return row->instance->container == NULL && row->side == OUTSIDE && row->port->is_service &&
           row->port->is_wired && row->port->protocol->kind == UML_PROTOCOL_USER;
}

/* The row of the plug-in part for the guest's port of that name; NULL if no connector ends there. */
static const struct row *slot_row(const struct wiring *wiring, const struct uml_plug *plug, const char *port)
{
    const struct row *rows =
        g_hash_table_lookup(wiring->vacant, vacant_key(wiring, plug->container, plug->part, port));
    return rows != NULL ? &rows[plug->replica] : NULL;
}

/* Whether the plug needs a port of its guest that `rival` needs too, or with NULL that is connected anyway.
 */
static bool clashes(const struct wiring *wiring, const struct uml_plug *plug, const struct uml_plug *rival)
{
    UML_EACH (const struct uml_port, port, plug->guest->class->ports) {
        const struct row *row =
            rival != NULL ? slot_row(wiring, rival, port->name) : row_of(wiring, plug->guest, port, OUTSIDE);
        if (slot_row(wiring, plug, port->name) != NULL && row != NULL && row->joined[0].row != NULL)
            return true;
    }
    return false;
}

static void add_plug(const struct wiring *wiring, struct uml_plug wanted)
{
    struct uml_pool *pool = wiring->assembly->model->pool;
    GPtrArray *plugs = wiring->assembly->system->plugs;
    if (wanted.guest->is_mortal || wanted.container->is_mortal || wanted.guest->container == NULL ||
        !uml_class_is_a(wanted.guest->class, wanted.part->class) || clashes(wiring, &wanted, NULL))
        return;
    struct uml_plug *plug = UML_NEW(pool, struct uml_plug);
    *plug = wanted;
    plug->number = plugs->len;
    plug->rivals = uml_pool_list(pool);
    UML_EACH (struct uml_plug, rival, plugs)
        if (rival->guest == plug->guest && clashes(wiring, plug, rival)) {
            g_ptr_array_add(plug->rivals, rival);
            g_ptr_array_add(rival->rivals, plug);
        }
    g_ptr_array_add(plugs, plug);
}

static void find_plugs(const struct wiring *wiring, const struct uml_instance *container)
{
    const struct assembly *assembly = wiring->assembly;
    UML_EACH (const struct uml_part, part, container->class->parts) {
        if (part->kind != UML_PART_PLUG_IN || part->class == NULL ||
            !g_hash_table_contains(assembly->changed, part))
            continue;
        for (unsigned replica = 0; replica < MIN(part->count, UML_MAXIMUM_INSTANCES); replica++)
            UML_EACH (const struct uml_instance, guest, assembly->system->instances)
                if (assembly->system->plugs->len < UML_MAXIMUM_INSTANCES)
                    add_plug(wiring, (struct uml_plug){0, container, guest, part, replica, NULL});
    }
}

/* A chain that is being followed. Its lists are copied before they grow, so forks can share them. */
struct trail {
    const struct wiring *wiring;
    GPtrArray *ends; /* those that it and its forks have reached */
    GPtrArray *relays, *plugs;
};

static GPtrArray *extended(const struct trail *trail, GPtrArray *list, const void *item)
{
    GPtrArray *longer = uml_pool_list(trail->wiring->assembly->model->pool);
    if (list != NULL)
        g_ptr_array_extend(longer, list, NULL, NULL);
    g_ptr_array_add(longer, (void *)item);
    return longer;
}

static void reach(struct trail trail, enum uml_end_kind kind, struct socket at)
{
    struct uml_end *end = UML_NEW(trail.wiring->assembly->model->pool, struct uml_end);
    *end = (struct uml_end){kind,         kind == UML_END_PEER ? at.row->instance : NULL,
                            at.row->port, at.index,
                            trail.relays, trail.plugs,
                            NULL};
    if (trail.ends->len > 0)
        ((struct uml_end *)trail.ends->pdata[trail.ends->len - 1])->other = end;
    g_ptr_array_add(trail.ends, end);
}

/* False if the plug cannot hold together with those that have been crossed, or there are too many ends. */
static bool cross(struct trail *trail, const struct uml_plug *plug)
{
    for (unsigned i = 0; trail->plugs != NULL && i < trail->plugs->len; i++) {
        const struct uml_plug *crossed = trail->plugs->pdata[i];
        bool is_same_slot = crossed->container == plug->container && crossed->part == plug->part &&
                            crossed->replica == plug->replica;
        if ((is_same_slot && crossed != plug) || g_ptr_array_find(plug->rivals, crossed, NULL))
            return false;
    }
    trail->plugs = extended(trail, trail->plugs, plug);
    return trail->ends->len <= MOST_ROUTES;
}

static void follow(struct trail trail, struct socket from);

static void arrive(struct trail trail, struct socket to)
{
    if (to.row == NULL)
        return;
    if (to.row->port->is_behaviour) {
        reach(trail, UML_END_PEER, to);
        return;
    }
    if (to.row->instance->is_optional)
        trail.relays = extended(&trail, trail.relays, to.row->instance);
    follow(trail, (struct socket){row_of(trail.wiring, to.row->instance, to.row->port,
                                         to.row->side == INSIDE ? OUTSIDE : INSIDE),
                                  to.index});
}

static void enter_guests(struct trail trail, struct socket to)
{
    UML_EACH (const struct uml_plug, plug, trail.wiring->assembly->system->plugs) {
        struct trail fork = trail;
        if (plug->container == to.row->container && plug->part == to.row->part &&
            plug->replica == to.row->replica && cross(&fork, plug))
            arrive(fork, counterpart(trail.wiring, plug->guest, to));
    }
}

static void leave_as_guest(struct trail trail, struct socket from)
{
    UML_EACH (const struct uml_plug, plug, trail.wiring->assembly->system->plugs) {
        const struct row *row = plug->guest == from.row->instance && from.row->side == OUTSIDE
                                    ? slot_row(trail.wiring, plug, from.row->port->name)
                                    : NULL;
        struct trail fork = trail;
        if (row != NULL && from.index < row->port->count && cross(&fork, plug))
            follow(fork, (struct socket){row, from.index});
    }
}

static void follow(struct trail trail, struct socket from)
{
    struct socket to = from.row->joined[from.index];
    const struct uml_instance *behind = from.row->instance != NULL ? from.row->instance : from.row->container;
    if (to.row == NULL && from.row->instance != NULL && faces_environment(from.row))
        reach(trail, UML_END_ENVIRONMENT, from);
    else if (to.row == NULL)
        leave_as_guest(trail, from);
    else if (to.row->instance == NULL)
        enter_guests(trail, to);
    else if (uml_is_within(to.row->instance, behind) || uml_port_registers(to.row->port))
        arrive(trail, to);
    else
        for (const struct uml_instance *variant = to.row->instance; variant != NULL;
             variant = variant->next_variant)
            arrive(trail, counterpart(trail.wiring, variant, to));
}

/* The name under which an unwired port registers, or NULL. */
static const char *service_of(const struct wiring *wiring, const struct uml_port *port)
{
    if (!uml_port_registers(port))
        return NULL;
    return port->is_registered_by_code ? g_hash_table_lookup(wiring->assembly->registered, port)
                                       : port->service;
}

static void check_bindable(struct wiring *wiring, const struct row *client, const struct row *provider)
{
    const struct uml_port *sap = client->port, *spp = provider->port;
    const char *fault = sap->count > 1 ? "the client's port is replicated, which ends the program"
                        : strcmp(sap->protocol->name, spp->protocol->name) != 0 ? "their protocols differ"
                        : sap->protocol == spp->protocol && sap->is_conjugated == spp->is_conjugated
                            ? "exactly one of them must be conjugated"
                            : NULL;
    if (fault != NULL && wiring->assembly->model->runtime == UML_RUNTIME_PAPYRUS_RT &&
        g_hash_table_add(wiring->reported, (void *)sap))
        diagnostics_error(wiring->assembly->diagnostics, sap->span,
                          "Papyrus-RT does not bind port '%s' of '%s' to port '%s' of '%s': %s", sap->name,
                          client->instance->path, spp->name, provider->instance->path, fault);
}

static void bind_client(struct wiring *wiring, struct row *client, const GPtrArray *providers)
{
    if (providers->len > 1) {
        const struct row *one = providers->pdata[0], *other = providers->pdata[1];
        if (g_hash_table_add(wiring->reported, (void *)providers))
            diagnostic_hint(diagnostics_error(wiring->assembly->diagnostics, other->port->span,
                                              "both '%s' and '%s' provide the service '%s'",
                                              one->instance->path, other->instance->path,
                                              service_of(wiring, one->port)),
                            "give each provider a name of its own to register under");
        return;
    }
    struct row *provider = providers->pdata[0];
    check_bindable(wiring, client, provider);
    for (unsigned i = 0; i < client->port->count; i++)
        if (provider->taken == provider->port->count) {
            client->instance->ends[client->port->index][i].kind = UML_END_NO_PLACE;
        } else {
            client->joined[i] = (struct socket){provider, provider->taken};
            provider->joined[provider->taken++] = (struct socket){client, i};
        }
}

/* 0 for a fixed instance. */
static unsigned birth_rank(const struct assembly *assembly, const struct row *row)
{
    const struct uml_instance *root = uml_born_with(row->instance);
    unsigned rank = 0;
    return root != NULL && g_ptr_array_find(assembly->births, root->part, &rank) ? rank + 1 : 0;
}

static int compare_births(const void *left, const void *right, void *assembly)
{
    const struct row *const *one = left, *const *other = right;
    return (int)birth_rank(assembly, *one) - (int)birth_rank(assembly, *other);
}

/* Clients take a provider's indices in the order in which they register. Here that is guessed: the fixed ones
 * as they start, then the optional ones as the code names them. The script checks the guess. */
static void bind_services(struct wiring *wiring)
{
    GHashTable *providers = uml_pool_table(wiring->pool, g_str_hash, g_str_equal);
    GPtrArray *clients = uml_pool_list(wiring->pool);
    UML_EACH (struct uml_instance, instance, wiring->assembly->system->start_order)
        UML_EACH (struct uml_port, port, instance->class->ports) {
            const char *service = service_of(wiring, port);
            if (service == NULL)
                continue;
            if (port->is_published && !g_hash_table_contains(providers, service))
                g_hash_table_insert(providers, (char *)service, uml_pool_list(wiring->pool));
            g_ptr_array_add(port->is_published ? g_hash_table_lookup(providers, service) : clients,
                            row_of(wiring, instance, port, OUTSIDE));
        }
    g_ptr_array_sort_with_data(clients, compare_births, wiring->assembly);
    UML_EACH (struct row, client, clients) {
        const GPtrArray *found = g_hash_table_lookup(providers, service_of(wiring, client->port));
        if (found != NULL)
            bind_client(wiring, client, found);
    }
}

/* Papyrus-RT's code knows a message by its number, so between a port and a conjugate one of another protocol
 * it may arrive under another name. */
static void check_numbers(struct wiring *wiring, const struct uml_instance *instance,
                          const struct uml_port *port, const struct uml_end *end)
{
    if (wiring->assembly->model->runtime != UML_RUNTIME_PAPYRUS_RT ||
        port->is_conjugated == end->port->is_conjugated)
        return;
    UML_EACH (const struct uml_message, sent, port->protocol->messages)
        UML_EACH (const struct uml_message, taken, end->port->protocol->messages)
            if (uml_port_sends(port, sent) && uml_port_receives(end->port, taken) &&
                (sent->number == taken->number) != (strcmp(sent->name, taken->name) == 0)) {
                diagnostic_hint(
                    diagnostics_error(wiring->assembly->diagnostics, port->span,
                                      "port '%s' of '%s' and its peer have different protocols, and "
                                      "Papyrus-RT would not deliver '%s' under that name",
                                      port->name, instance->path, sent->name),
                    "give both the same protocol, or one that inherits from the other");
                return;
            }
}

static void check_fit(struct wiring *wiring, const struct uml_instance *instance, const struct uml_port *port,
                      const struct uml_end *end)
{
    /* Each of several routes may end at another protocol. */
    const void *key = uml_far_end(instance, port, 0)->other != NULL ? (const void *)end : port;
    if (end->kind != UML_END_PEER || !g_hash_table_add(wiring->reported, (void *)key))
        return;
    if (port->protocol != end->port->protocol)
        check_numbers(wiring, instance, port, end);
    UML_EACH (struct uml_message, message, port->protocol->messages)
        if (uml_port_sends(port, message) && uml_port_incoming(end->port, message->name) == NULL) {
            diagnostic_hint(
                diagnostics_warning(
                    wiring->assembly->diagnostics, port->span,
                    "port '%s' of '%s' can send '%s', which its peer, port '%s' of '%s', cannot receive",
                    port->name, instance->path, message->name, end->port->name, end->instance->path),
                "give both the same protocol, and conjugate exactly one");
            return;
        }
}

/* Unlike a wired port, it does not show at the border of the top capsule that its peer lies outside. */
static void check_served(struct wiring *wiring, const struct uml_instance *instance,
                         const struct uml_port *port)
{
    struct uml_model *model = wiring->assembly->model;
    if (service_of(wiring, port) == NULL || uml_far_end(instance, port, 0)->kind != UML_END_UNCONNECTED)
        return;
    UML_EACH (const struct uml_message, message, port->protocol->messages)
        if (uml_port_receives(port, message)) {
            uml_assume(model, model->assumptions, port->span,
                       "nothing in this system %s the service '%s', so port '%s' of '%s' is assumed to take "
                       "no message",
                       port->is_published ? "uses" : "provides", service_of(wiring, port), port->name,
                       instance->class->name);
            return;
        }
}

static bool takes_turns(const struct uml_instance *instance)
{
    return instance != NULL && (instance->is_mortal || instance->variant > 0 ||
                                instance->next_variant != NULL || takes_turns(instance->container));
}

/* What the translation does not follow about a port whose peer may change; or NULL. */
static const char *obstacle(const struct uml_instance *instance, const struct uml_port *port,
                            const struct uml_end *first)
{
    unsigned count = 0;
    if (uml_port_registers(port) && takes_turns(instance))
        return "registers with a service, in a part that is destroyed or has several classes";
    for (const struct uml_end *end = first; end != NULL; end = end->other) {
        bool is_notified = port->is_notified || (end->kind == UML_END_PEER && end->port->is_notified);
        if (is_notified && end->plugs != NULL)
            return "or its peer takes rtBound, and is connected by an import";
        if (is_notified && first->other != NULL && uml_born_with(instance) != NULL &&
            !uml_is_within(instance, end->instance))
            return "or its peer takes rtBound, in an optional part whose peer has several classes";
        for (unsigned i = 0; is_notified && end->relays != NULL && i < end->relays->len; i++) {
            const struct uml_instance *relay = end->relays->pdata[i];
            if (takes_turns(relay) && !uml_is_within(relay, instance) && !uml_is_within(relay, end->instance))
                return "or its peer takes rtBound, through a part that is destroyed or has several classes";
        }
        if (++count > MOST_ROUTES)
            return "may have too many different peers";
    }
    return NULL;
}

static void find_ends(struct wiring *wiring, const struct uml_instance *instance)
{
    UML_EACH (struct uml_port, port, instance->class->ports)
        for (unsigned i = 0; i < port->count && port->is_behaviour; i++) {
            struct uml_end *end = &instance->ends[port->index][i];
            g_autoptr(GPtrArray) ends = g_ptr_array_new();
            follow((struct trail){.wiring = wiring, .ends = ends},
                   (struct socket){row_of(wiring, instance, port, OUTSIDE), i});
            if (ends->len > 0)
                *end = *(const struct uml_end *)ends->pdata[0];
            const char *why = obstacle(instance, port, end);
            if (why != NULL && g_hash_table_add(wiring->reported, (void *)&port->span))
                diagnostics_error(wiring->assembly->diagnostics, port->span,
                                  "port '%s' of '%s' %s, which has no translation", port->name,
                                  instance->path, why);
            for (const struct uml_end *each = end; each != NULL; each = each->other)
                check_fit(wiring, instance, port, each);
            if (i == 0)
                check_served(wiring, instance, port);
        }
}

void assembly_wire(struct assembly *assembly)
{
    const GPtrArray *instances = assembly->system->instances;
    struct uml_pool *pool = uml_pool_new();
    struct wiring wiring = {assembly, pool, uml_pool_keep(pool, g_new(struct row *, instances->len), g_free),
                            uml_pool_table(pool, g_str_hash, g_str_equal), uml_pool_table(pool, NULL, NULL)};
    UML_EACH (struct uml_instance, instance, instances)
        make_rows(&wiring, instance);
    UML_EACH (struct uml_instance, instance, instances)
        UML_EACH (struct uml_connector, connector, instance->class->connectors)
            join_ends(&wiring, instance, connector);
    bind_services(&wiring);
    UML_EACH (struct uml_instance, instance, instances)
        find_plugs(&wiring, instance);
    UML_EACH (struct uml_instance, instance, instances)
        find_ends(&wiring, instance);
    uml_pool_free(pool);
}
