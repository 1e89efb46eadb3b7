/* Where each index of each port leads, and whether the two ends fit. No socket is joined twice, so a chain
 * that starts at a behaviour port cannot run in a circle. It forks where a part has several classes, and at a
 * plug-in part. */
#include <string.h>

#include "umlrt-import/model/sockets.h"

enum { MOST_ROUTES = 64 }; /* from one index of a port */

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

void wiring_find_ends(struct wiring *wiring)
{
    const GPtrArray *instances = wiring->assembly->system->instances;
    UML_EACH (struct uml_instance, instance, instances)
        find_plugs(wiring, instance);
    UML_EACH (struct uml_instance, instance, instances)
        find_ends(wiring, instance);
}
