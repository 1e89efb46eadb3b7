/* Destroying what fills an optional part, and importing into and deporting from a plug-in part.
 *
 * A destroyer first tells the registry, so that sends fail from then on. It then meets each capsule that came
 * with the part between two of its steps. That one destroys its own parts, has its queue and timers cleared,
 * meets the destroyer again, and is as it was before it was incarnated. */
#include <string.h>

#include "umlrt-import/lower/frame.h"

enum { STALE_ID = -1 };

bool port_may_lose_peer(const struct behaviour *behaviour, const struct uml_port *port)
{
    UML_EACH (const struct uml_instance, instance, behaviour->instances)
        for (unsigned index = 0; index < port->count; index++)
            for (const struct uml_end *end = uml_far_end(instance, port, index); end != NULL;
                 end = end->other)
                if (end->kind == UML_END_PEER && end->instance->is_mortal)
                    return true;
    return false;
}

static void meet_each(const struct birth *birth, const GPtrArray *born, bool is_over)
{
    UML_EACH (const struct uml_instance, instance, born)
        if (instance->class->machine != NULL)
            birth_announce(birth, ROLE_DESTROY, instance, is_over ? ", which is gone" : "")->withdraws =
                is_over;
}

static struct variable *was_destroyed(struct builder *builder, const struct uml_instance *child)
{
    return builder_named_flag(
        builder, pool_format(builder->pool, "%s %u was destroyed", child->part->name, child->replica),
        SORT_BOOLEAN);
}

void frame_receive_id(struct builder *builder, struct variable *holder)
{
    if (holder->sort != SORT_INTEGER || holder->type == NULL || holder->type->kind != UML_TYPE_CAPSULE_ID)
        return;
    struct uml_pool *pool = builder->pool;
    UML_EACH (const struct uml_instance, child, birth_of(builder).creator->children) {
        if (!child->is_optional || !child->is_mortal)
            continue;
        struct node *end = build_if(builder, term_operation(pool, ACTION_EQUAL, builder_read(builder, holder),
                                                            child_id(builder, child)));
        if (!builder->behaviour->is_mortal)
            build_unless(builder, builder_read(builder, was_destroyed(builder, child)), end);
        build_unless(
            builder,
            term_unknown(pool, SORT_BOOLEAN, "whether an id in a message is of an earlier incarnation"), end);
        build_set(builder, holder, STALE_ID);
        build_at(builder, end);
    }
}

/* An id that outlives its capsule stays valid, but is not that of the next one in the same place. */
static void spoil_ids(struct builder *builder, const struct uml_instance *child)
{
    struct uml_pool *pool = builder->pool;
    UML_EACH (struct variable, holder, builder->behaviour->variables)
        if (holder->sort == SORT_INTEGER && holder->type != NULL &&
            holder->type->kind == UML_TYPE_CAPSULE_ID) {
            struct term *id = builder_read(builder, holder);
            build_assign(builder, holder,
                         term_conditional(pool,
                                          term_operation(pool, ACTION_EQUAL, id, child_id(builder, child)),
                                          term_integer(pool, STALE_ID), id));
        }
}

static void destroy(const struct birth *birth, const struct uml_instance *child)
{
    struct builder *builder = birth->builder;
    g_autoptr(GPtrArray) born = born_together(builder->translation, child);
    birth_announce(birth, ROLE_CLAIM, child, " as destroyed")->withdraws = true;
    birth_tell_ports(birth, born, true);
    build_signal(builder, ROLE_RELEASE);
    meet_each(birth, born, false);
    meet_each(birth, born, true);
    build_set(builder, census_of(builder, child), 0);
    build_set(builder, was_destroyed(builder, child), true);
    spoil_ids(builder, child);
}

/* With no part, all the optional ones. Yields how many there were. */
static struct term *destroy_all(struct builder *builder, const struct uml_part *part)
{
    struct birth birth = birth_of(builder);
    struct variable *count = builder_temporary(builder, "count", SORT_INTEGER);
    build_set(builder, count, 0);
    UML_EACH (const struct uml_instance, child, birth.creator->children)
        if (child->is_optional && (part == NULL || child->part == part)) {
            struct node *next = build_if(builder, child_exists(builder, child));
            destroy(&birth, child);
            build_assign(builder, count,
                         term_with(builder->pool, builder_read(builder, count), ACTION_ADD, 1));
            build_at(builder, next);
        }
    return builder_read(builder, count);
}

/* What the capsule's ports would do by then is not followed. */
static void refuse_services(struct builder *builder, struct node *from)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(reached, from);
    UML_EACH (struct node, node, reached) {
        enum role role = node->event != NULL ? node->event->channel->role : ROLE_FAULT;
        if (role < ROLE_QUIT || role == ROLE_SET || role == ROLE_CLAIM) {
            build_refusal(builder, "a capsule's destructor that uses its ports has no translation");
            return;
        }
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            if (*next != NULL && g_hash_table_add(seen, *next))
                g_ptr_array_add(reached, *next);
    }
}

static void run_destructors(struct builder *builder)
{
    struct node *from = builder->at;
    for (const struct uml_class *class = builder->behaviour->class; class != NULL; class = class->base)
        UML_EACH (const struct uml_operation, operation, class->operations)
            if (operation->is_destructor && operation->body != NULL && operation->owner == class)
                lower_action(builder,
                             &(struct piece){.code = operation->body,
                                             .origin = builder_origin(builder, operation->body->owner, NULL,
                                                                      operation->span, NULL),
                                             .receptions = uml_pool_list(builder->pool)});
    refuse_services(builder, from);
}

struct node *frame_build_end(struct builder *builder)
{
    struct node *at = builder->at;
    const char *name = builder->like.name;
    builder->like.name = "destroyed";
    struct node *end = builder->at = build_label(builder, NULL);
    destroy_all(builder, NULL);
    run_destructors(builder);
    build_signal(builder, ROLE_CLEAR);
    build_event(builder, behaviour_channel(builder->behaviour, ROLE_PERISH, "over", NULL));
    build_jump(builder, builder->behaviour->start);
    builder->at = at;
    builder->like.name = name;
    return end;
}

/* Holds the value, which may be unknown, for several tests. */
static struct term *held(struct builder *builder, const char *name, struct term *value)
{
    struct variable *variable = builder_temporary(builder, name, SORT_INTEGER);
    value = term_convert(builder->pool, value, SORT_INTEGER);
    build_assign(builder, variable, value);
    return value->kind == TERM_CONSTANT ? value : builder_read(builder, variable);
}

static struct term *is_equal(struct builder *builder, struct term *one, struct term *other)
{
    return term_operation(builder->pool, ACTION_EQUAL, one, other);
}

static struct term *destroy_by_id(struct builder *builder, struct term *id)
{
    struct birth birth = birth_of(builder);
    struct term *is_valid = term_with(builder->pool, id, ACTION_NOT_EQUAL, 0);
    struct node *end = build_if(builder, is_valid);
    UML_EACH (const struct uml_instance, child, birth.creator->children) {
        if (!child->is_optional)
            continue;
        struct node *next = build_if(builder, is_equal(builder, id, child_id(builder, child)));
        build_unless(builder, child_exists(builder, child), next);
        destroy(&birth, child);
        build_jump(builder, end);
        builder->at = next;
    }
    build_check(builder, NULL, "it destroys a capsule that is gone, or that is not in a part of its own");
    build_at(builder, end);
    return is_valid;
}

/* Whether reading the code has found that those parts, or with NULL all, are destroyed. */
static bool is_foreseen(struct builder *builder, const struct uml_part *part)
{
    UML_EACH (const struct uml_instance, child, birth_of(builder).creator->children)
        if (child->is_optional && (part == NULL || child->part == part) &&
            (!child->is_mortal || child->is_filled_in_order))
            return false;
    return part != NULL || frame_id_sort(builder) == SORT_INTEGER;
}

static struct term *destroy_named(struct builder *builder, const struct operand *named)
{
    if (!is_foreseen(builder, named->part))
        return NULL;
    if (named->part == NULL)
        return destroy_by_id(builder, held(builder, "id", operand_value(builder, named)));
    struct term *count = destroy_all(builder, named->part);
    return builder->translation->model->runtime == UML_RUNTIME_RTIST
               ? count
               : term_unknown(builder->pool, SORT_BOOLEAN, "what destroy() returns");
}

/* The id of the guest, or 0. */
static struct variable *guest_in(struct builder *builder, const struct uml_part *part, unsigned replica)
{
    return builder_named_flag(builder, pool_format(builder->pool, "%s %u holds", part->name, replica),
                              SORT_INTEGER);
}

static struct term *incarnation_at(struct builder *builder, const struct uml_part *part, struct term *index)
{
    struct uml_pool *pool = builder->pool;
    struct term *id = term_constant(pool, frame_id_sort(builder), 0);
    UML_EACH (const struct uml_instance, child, birth_of(builder).creator->children)
        if (child->part == part)
            id = term_conditional(pool,
                                  term_operation(pool, ACTION_AND,
                                                 term_with(pool, index, ACTION_EQUAL, child->replica),
                                                 child_exists(builder, child)),
                                  child_id(builder, child), id);
    for (unsigned replica = 0; part->kind == UML_PART_PLUG_IN && replica < part->count; replica++)
        id = term_conditional(
            pool, term_with(pool, index, ACTION_EQUAL, replica),
            term_convert(pool, builder_read(builder, guest_in(builder, part, replica)), id->sort), id);
    return id;
}

const struct uml_plug *plug_of(const struct translation *translation, const struct uml_instance *container,
                               const struct uml_plug *like)
{
    UML_EACH (const struct uml_plug, plug, translation->system->plugs)
        if (plug->container == container && plug->part == like->part && plug->replica == like->replica &&
            plug->guest == like->guest)
            return plug;
    return NULL;
}

/* Imports or deports the guest with that id and goes to `end`; goes on if there is no such plug. */
static void move_guest(struct builder *builder, const struct uml_plug *slot, struct term *id, bool is_leaving,
                       struct node *end)
{
    struct birth birth = birth_of(builder);
    UML_EACH (const struct uml_plug, plug, builder->translation->system->plugs) {
        if (plug->container != birth.creator || plug->part != slot->part || plug->replica != slot->replica)
            continue;
        struct node *next =
            build_if(builder, term_with(builder->pool, id, ACTION_EQUAL, plug->guest->index + 1));
        struct channel *claim = behaviour_channel(
            builder->behaviour, ROLE_CLAIM,
            pool_format(builder->pool, "%s as %s %s[%u]", plug->guest->path,
                        is_leaving ? "deported from" : "imported into", plug->part->name, plug->replica),
            NULL);
        claim->plug = plug;
        claim->withdraws = is_leaving;
        build_event(builder, claim);
        build_signal(builder, ROLE_RELEASE);
        build_set(builder, guest_in(builder, plug->part, plug->replica),
                  is_leaving ? 0 : plug->guest->index + 1);
        build_jump(builder, end);
        builder->at = next;
    }
}

/* An import looks for the replica of that index, or with -1 the first, that is free. A deport looks for the
 * one that holds the guest. */
static struct term *move(struct builder *builder, const GPtrArray *arguments, bool is_leaving)
{
    struct uml_pool *pool = builder->pool;
    const struct operand *source = arguments->pdata[0];
    const struct uml_part *part = ((const struct operand *)arguments->pdata[1])->part;
    if (part == NULL || part->kind != UML_PART_PLUG_IN || frame_id_sort(builder) != SORT_INTEGER ||
        (source->part != NULL && source->part->count != 1))
        return NULL;
    struct term *id = held(builder, "id",
                           source->part != NULL ? incarnation_at(builder, source->part, term_integer(pool, 0))
                                                : operand_value(builder, source)),
                *index = held(builder, "index",
                              arguments->len > 2 ? operand_value(builder, arguments->pdata[2])
                                                 : term_integer(pool, -1));
    struct variable *has_moved = builder_temporary(builder, "moved", SORT_BOOLEAN);
    struct node *end = build_label(builder, NULL),
                *failed = build_if(builder, term_with(pool, id, ACTION_NOT_EQUAL, 0));
    build_set(builder, has_moved, true);
    translation_abstract(builder->translation, builder->like.origin, builder->like.span,
                         is_leaving
                             ? "deport() is assumed to take effect at once, and to lose no message that "
                               "is on its way"
                             : "import() is assumed to take effect at once, as it does on one thread");
    for (unsigned replica = 0; replica < part->count; replica++) {
        struct node *next =
            build_if(builder, term_operation(pool, ACTION_OR, term_with(pool, index, ACTION_EQUAL, -1),
                                             term_with(pool, index, ACTION_EQUAL, replica)));
        build_unless(builder,
                     is_equal(builder, builder_read(builder, guest_in(builder, part, replica)),
                              is_leaving ? id : term_integer(pool, 0)),
                     next);
        move_guest(builder, &(struct uml_plug){.part = part, .replica = replica}, id, is_leaving, end);
        if (!is_leaving)
            build_check(
                builder, NULL,
                "it imports a capsule that is of another class, connected already or in a part that is "
                "destroyed, which is not followed");
        build_at(builder, next);
    }
    build_at(builder, failed);
    build_set(builder, has_moved, false);
    build_at(builder, end);
    return builder_read(builder, has_moved);
}

static bool is_id(const struct operand *operand)
{
    return operand->kind == OPERAND_SCALAR && operand->type != NULL &&
           operand->type->kind == UML_TYPE_CAPSULE_ID;
}

/* Ids are addresses, so a stale one may equal any other. */
struct operand *frame_compare_ids(struct builder *builder, enum action_operator operation,
                                  const struct operand *left, const struct operand *right)
{
    if ((operation != ACTION_EQUAL && operation != ACTION_NOT_EQUAL) || !(is_id(left) || is_id(right)))
        return NULL;
    struct uml_pool *pool = builder->pool;
    struct term *one = term_convert(pool, operand_value(builder, left), SORT_INTEGER),
                *other = term_convert(pool, operand_value(builder, right), SORT_INTEGER);
    struct term *is_known = term_operation(pool, ACTION_OR, term_with(pool, one, ACTION_EQUAL, 0),
                                           term_with(pool, other, ACTION_EQUAL, 0));
    if (frame_id_sort(builder) == SORT_INTEGER)
        is_known =
            term_operation(pool, ACTION_OR, is_known,
                           term_operation(pool, ACTION_AND, term_with(pool, one, ACTION_NOT_EQUAL, STALE_ID),
                                          term_with(pool, other, ACTION_NOT_EQUAL, STALE_ID)));
    /* Only its container knows whether a place has been filled again. */
    UML_EACH (const struct uml_instance, place, builder->translation->system->instances)
        if (place->is_mortal && frame_id_sort(builder) == SORT_INTEGER &&
            !g_ptr_array_find(builder->behaviour->instances, place->container, NULL))
            is_known = term_operation(
                pool, ACTION_AND, is_known,
                term_operation(pool, ACTION_OR, term_with(pool, one, ACTION_NOT_EQUAL, place->index + 1),
                               term_with(pool, other, ACTION_NOT_EQUAL, place->index + 1)));
    struct variable *holds = builder_temporary(builder, "comparison", SORT_BOOLEAN);
    build_assign(builder, holds, term_operation(pool, operation, one, other));
    struct node *end = build_if(builder, term_not(pool, is_known));
    build_assign(builder, holds, term_unknown(pool, SORT_BOOLEAN, "whether two ids are equal"));
    build_at(builder, end);
    return operand_of(builder, builder_read(builder, holds));
}

struct operand *frame_method(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    const struct operand *first = arguments->len > 0 ? arguments->pdata[0] : NULL;
    struct term *result = NULL;
    if (strcmp(name, "destroy") == 0 && arguments->len == 1)
        result = destroy_named(builder, first);
    else if (is_among(name, "import deport") && arguments->len >= 2)
        result = move(builder, arguments, *name == 'd');
    else if (strcmp(name, "incarnationAt") == 0 && arguments->len == 2 && first->part != NULL)
        result = incarnation_at(builder, first->part,
                                held(builder, "index", operand_value(builder, arguments->pdata[1])));
    if (result != NULL)
        return operand_of(builder, result);
    build_refusal(builder, "%s() has no translation in this form; name the frame port and the part directly",
                  name);
    return operand_opaque(builder, name);
}
