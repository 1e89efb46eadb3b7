/* Joining ports. Connectors, in the order of the file, join free sockets in pairs; then each client of a
 * service takes a socket of its provider. */
#include <string.h>

#include "umlrt-import/model/sockets.h"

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
    wiring_find_ends(&wiring);
    uml_pool_free(pool);
}
