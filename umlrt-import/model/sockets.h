/* What wiring.c joins and ends.c follows. Internal to this folder.
 * An index of a relay port has two sockets, one facing out of its capsule and one facing in; that of a
 * behaviour port has one. */
#ifndef UMLRT_IMPORT_MODEL_SOCKETS_H
#define UMLRT_IMPORT_MODEL_SOCKETS_H
#include "umlrt-import/model/assembly.h"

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

static inline struct row *row_of(const struct wiring *wiring, const struct uml_instance *instance,
                                 const struct uml_port *port, enum side side)
{
    return &wiring->rows[instance->index][2 * port->index + (port->is_behaviour ? OUTSIDE : side)];
}

static inline const char *vacant_key(const struct wiring *wiring, const struct uml_instance *container,
                                     const struct uml_part *part, const char *port)
{
    return uml_pool_take(wiring->pool, g_strdup_printf("%u %p %s", container->index, (void *)part, port));
}

/* The socket of that name and index on the outside of an instance; it has no row if there is none. */
static inline struct socket counterpart(const struct wiring *wiring, const struct uml_instance *instance,
                                        struct socket like)
{
    const struct uml_port *port = uml_class_port(instance->class, like.row->port->name);
    return (struct socket){port != NULL && like.index < port->count ? row_of(wiring, instance, port, OUTSIDE)
                                                                    : NULL,
                           like.index};
}

/* The name under which an unwired port registers, or NULL. */
static inline const char *service_of(const struct wiring *wiring, const struct uml_port *port)
{
    if (!uml_port_registers(port))
        return NULL;
    return port->is_registered_by_code ? g_hash_table_lookup(wiring->assembly->registered, port)
                                       : port->service;
}

/* ends.c: once all sockets are joined, finds the plugs and fills in the ends of every instance. */
void wiring_find_ends(struct wiring *wiring);
#endif
