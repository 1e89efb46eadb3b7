/* Incarnating an optional part: its instances start, and ports that wait for it are told that they are bound.
 */
#include <string.h>

#include "umlrt-import/lower/service.h"

struct birth {
    struct builder *builder;
    const struct uml_instance *creator, *child; /* of the behaviour's first instance */
};

bool port_awaits_binding(const struct translation *translation, const struct uml_instance *instance,
                         const struct uml_port *port)
{
    if (!port->is_notified || instance->class->machine == NULL)
        return false;
    UML_EACH (const struct uml_transition, transition, instance->class->machine->transitions)
        UML_EACH (const struct uml_trigger, trigger, transition->triggers)
            if (trigger->port == port &&
                (trigger->message == translation->model->bound || trigger->kind == UML_ON_ANY))
                return true;
    return false;
}

static struct variable *count_created(struct builder *builder, const struct uml_part *part)
{
    return builder_named_flag(builder, pool_format(builder->pool, "%s created", part->name), SORT_INTEGER);
}

static struct channel *announce(const struct birth *birth, const struct uml_instance *instance,
                                const char *what)
{
    const char *path =
        instance->path + (birth->creator->container != NULL ? strlen(birth->creator->path) + 1 : 0);
    struct channel *channel = behaviour_channel(birth->builder->behaviour, ROLE_INCARNATE,
                                                pool_format(birth->builder->pool, "%s%s", path, what), NULL);
    channel->offset = instance->index - birth->creator->index;
    build_event(birth->builder, channel);
    return channel;
}

static bool is_within(const struct uml_instance *outer, const struct uml_instance *inner)
{
    return outer == NULL || (inner != NULL && (inner == outer || is_within(outer, inner->container)));
}

static void notify(const struct birth *birth, const struct uml_instance *instance,
                   const struct uml_port *port, unsigned index, bool tells_peer)
{
    struct channel *channel = announce(birth, instance,
                                       pool_format(birth->builder->pool, ": rtBound %s %s[%u]",
                                                   tells_peer ? "opposite" : "on", port->name, index));
    channel->port = port;
    channel->bound_index = index;
    channel->tells_peer = tells_peer;
    channel->priority = PRIORITY_SYSTEM;
}

/* The creator's instances share this code, so it speaks to whoever waits in any of them. */
static void bind_port(const struct birth *birth, const struct uml_instance *instance,
                      const struct uml_port *port, unsigned index)
{
    struct builder *builder = birth->builder;
    const struct translation *translation = builder->translation;
    struct term *is_there = term_boolean(builder->pool, true);
    bool tells_own = false, tells_peer = false;
    UML_EACH (const struct uml_instance, creator, builder->behaviour->instances) {
        const GPtrArray *all = translation->system->instances;
        const struct uml_instance *own = all->pdata[creator->index + instance->index - birth->creator->index];
        const struct uml_end *end = uml_far_end(own, port, index);
        const struct uml_instance *root = end->kind == UML_END_PEER ? uml_born_with(end->instance) : NULL;
        bool is_twin = root == uml_born_with(own);
        bool own_waits = port_awaits_binding(translation, own, port) &&
                         (end->kind == UML_END_PEER || end->kind == UML_END_ENVIRONMENT);
        bool peer_waits = end->kind == UML_END_PEER && !is_twin &&
                          port_awaits_binding(translation, end->instance, end->port);
        /* A peer that is incarnated from within the new part sees to both ends when its time comes. */
        if (!(own_waits || peer_waits) || (root != NULL && !is_twin && is_within(uml_born_with(own), root)))
            continue;
        tells_own |= own_waits;
        tells_peer |= peer_waits;
        if (root == NULL || is_twin || is_within(root, creator))
            continue;
        if (root->container == creator)
            is_there = term_with(builder->pool, builder_read(builder, count_created(builder, root->part)),
                                 ACTION_GREATER, root->replica);
        else
            build_refusal(
                builder,
                "rtBound between '%s' and '%s', which different capsules incarnate, has no translation",
                own->path, end->instance->path);
    }
    struct node *absent = build_if(builder, is_there);
    if (tells_own)
        notify(birth, instance, port, index, false);
    if (tells_peer)
        notify(birth, instance, port, index, true);
    build_at(builder, absent);
}

static void list_fixed(const struct uml_instance *instance, GPtrArray *born)
{
    if (instance->class->machine != NULL)
        g_ptr_array_add(born, (void *)instance);
    UML_EACH (const struct uml_instance, child, instance->children)
        if (child->part->kind == UML_PART_FIXED)
            list_fixed(child, born);
}

static void give_birth(const struct birth *birth)
{
    g_autoptr(GPtrArray) born = g_ptr_array_new();
    list_fixed(birth->child, born);
    UML_EACH (const struct uml_instance, instance, born)
        announce(birth, instance, "");
    UML_EACH (const struct uml_instance, instance, born)
        UML_EACH (const struct uml_port, port, instance->class->ports)
            for (unsigned index = 0; port->is_behaviour && index < port->count; index++)
                bind_port(birth, instance, port, index);
}

struct operand *frame_incarnate(struct builder *builder, const GPtrArray *arguments)
{
    enum { ARGUMENTS_WITH_INDEX = 5 };
    const struct uml_part *part =
        arguments->len > 0 ? ((const struct operand *)arguments->pdata[0])->part : NULL;
    if (part == NULL || part->kind != UML_PART_OPTIONAL ||
        (part->count > 1 && arguments->len >= ARGUMENTS_WITH_INDEX))
        return NULL;
    const struct uml_instance *creator = builder->behaviour->instances->pdata[0];
    struct variable *created = count_created(builder, part);
    struct variable *is_valid = builder_temporary(builder, "valid", SORT_BOOLEAN);
    struct node *end = build_label(builder, NULL);
    build_set(builder, is_valid, true);
    UML_EACH (const struct uml_instance, child, creator->children)
        if (child->part == part) {
            struct node *next = build_if(builder, builder_equals(builder, created, child->replica));
            give_birth(&(struct birth){builder, creator, child});
            build_set(builder, created, child->replica + 1);
            build_jump(builder, end);
            builder->at = next;
        }
    build_set(builder, is_valid, false);
    build_at(builder, end);
    return operand_of(builder, builder_read(builder, is_valid));
}
