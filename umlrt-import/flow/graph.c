#include "umlrt-import/flow/translation.h"

struct behaviour *behaviour_new(struct translation *translation, const struct uml_class *class)
{
    struct uml_pool *pool = translation->pool;
    const struct uml_machine *machine = class->machine;
    struct behaviour *behaviour = pool_allocate(pool, sizeof *behaviour);
    *behaviour = (struct behaviour){
        .translation = translation,
        .class = class,
        .instances = uml_pool_list(pool),
        .directives = uml_pool_list(pool),
        .variables = uml_pool_list(pool),
        .attributes = uml_pool_list(pool),
        .channels = uml_pool_list(pool),
        .channel_index = pool_table(pool),
        .nodes = uml_pool_list(pool),
        .enters = pool_allocate(pool, (machine->vertices->len + 1) * sizeof *behaviour->enters),
        .exits = pool_allocate(pool, (machine->vertices->len + 1) * sizeof *behaviour->exits),
        .fires = pool_allocate(pool, (machine->transitions->len + 1) * sizeof *behaviour->fires)};
    g_ptr_array_add(translation->behaviours, behaviour);
    return behaviour;
}

static struct variable *variable_new(struct behaviour *behaviour, const char *name, enum sort sort,
                                     const struct uml_type *type)
{
    struct translation *translation = behaviour->translation;
    struct variable *variable = pool_allocate(translation->pool, sizeof *variable);
    bool is_sized = type != NULL && type->kind == UML_TYPE_INTEGER && type->minimum < type->maximum;
    *variable = (struct variable){.name = name,
                                  .sort = sort,
                                  .type = type,
                                  .behaviour = behaviour,
                                  .index = translation->variables->len,
                                  .minimum = is_sized ? MAX(type->minimum, -LARGEST_VALUE) : INT32_MIN,
                                  .maximum = is_sized ? MIN(type->maximum, LARGEST_VALUE) : INT32_MAX};
    g_ptr_array_add(translation->variables, variable);
    return variable;
}

struct variable *behaviour_variable(struct behaviour *behaviour, const char *name, enum sort sort,
                                    const struct uml_type *type)
{
    struct variable *variable = variable_new(behaviour, name, sort, type);
    variable->position = behaviour->variables->len;
    g_ptr_array_add(behaviour->variables, variable);
    return variable;
}

bool variable_holds(const struct variable *variable, const struct term *term)
{
    bool holds = term->kind == TERM_CONSTANT || term->kind == TERM_INSTANCE;
    for (unsigned i = 0; i < MAX(term->table_length, 1); i++) {
        int64_t value = term->table != NULL ? term->table[i] : term->value;
        /* A constant too large for the script may still go into a duration. */
        holds &= variable->minimum <= value && (value <= variable->maximum || variable->maximum >= INT32_MAX);
    }
    return holds;
}

bool variable_is_wide(const struct variable *variable)
{
    return variable->minimum <= INT32_MIN && variable->maximum >= INT32_MAX;
}

struct channel *behaviour_find_channel(const struct behaviour *behaviour, enum role role, const char *subject)
{
    g_autofree char *key = g_strdup_printf("%d %s", role, subject);
    return g_hash_table_lookup(behaviour->channel_index, key);
}

struct channel *behaviour_channel(struct behaviour *behaviour, enum role role, const char *subject,
                                  bool *is_new)
{
    struct uml_pool *pool = behaviour->translation->pool;
    struct channel *channel = behaviour_find_channel(behaviour, role, subject);
    if (is_new != NULL)
        *is_new = channel == NULL;
    if (channel != NULL)
        return channel;
    channel = pool_allocate(pool, sizeof *channel);
    *channel = (struct channel){.role = role,
                                .behaviour = behaviour,
                                .subject = pool_format(pool, "%s", subject),
                                .fields = uml_pool_list(pool),
                                .priority = PRIORITY_NORMAL,
                                .holders = uml_pool_list(pool),
                                .targets = uml_pool_list(pool)};
    g_hash_table_insert(behaviour->channel_index, pool_format(pool, "%d %s", role, subject), channel);
    g_ptr_array_add(behaviour->channels, channel);
    return channel;
}

struct channel *behaviour_used_channel(const struct behaviour *behaviour, enum role role, const char *subject)
{
    struct channel *channel = behaviour_find_channel(behaviour, role, subject);
    return channel != NULL && channel->is_used ? channel : NULL;
}

bool behaviour_uses(const struct behaviour *behaviour, enum role role)
{
    UML_EACH (const struct channel, channel, behaviour->channels)
        if (channel->is_used && channel->role == role)
            return true;
    return false;
}

struct variable *channel_add_field(struct channel *channel, const char *name, enum sort sort,
                                   const struct uml_type *type)
{
    struct variable *field = variable_new(channel->behaviour, name, sort, type);
    field->position = channel->fields->len;
    g_ptr_array_add(channel->fields, field);
    return field;
}

bool channel_has_index(const struct channel *channel)
{
    return channel->role != ROLE_SET && channel->payload_start == 1;
}

unsigned channel_index_count(const struct channel *channel)
{
    return channel_has_index(channel)
               ? values_size(&((const struct variable *)channel->fields->pdata[0])->values)
               : 1;
}

struct variable *channel_source_field(const struct channel *channel, const struct channel *target,
                                      unsigned field)
{
    if (field < target->payload_start ||
        channel->fields->len - channel->payload_start != target->fields->len - target->payload_start)
        return NULL;
    struct variable *source = channel->fields->pdata[field - target->payload_start + channel->payload_start];
    const struct variable *filled = target->fields->pdata[field];
    return source->sort == filled->sort ? source : NULL;
}

struct event *event_new(struct channel *channel)
{
    struct uml_pool *pool = channel->behaviour->translation->pool;
    struct event *event = pool_allocate(pool, sizeof *event);
    event->channel = channel;
    event->given = pool_allocate(pool, (channel->fields->len + 1) * sizeof *event->given);
    event->bound = pool_allocate(pool, (channel->fields->len + 1) * sizeof *event->bound);
    return event;
}

struct node *graph_add_node(struct behaviour *behaviour, enum node_kind kind, const struct node *like)
{
    struct node *node = pool_allocate(behaviour->translation->pool, sizeof *node);
    *node = (struct node){.kind = kind, .name = like->name, .origin = like->origin, .span = like->span};
    behaviour->translation->node_count++;
    if (kind == NODE_WAIT || kind == NODE_PICK)
        node->arms = uml_pool_list(behaviour->translation->pool);
    return node;
}

struct arm *node_add_arm(struct behaviour *behaviour, struct node *node, struct node *target)
{
    struct arm *arm = pool_allocate(behaviour->translation->pool, sizeof *arm);
    arm->target = target;
    g_ptr_array_add(node->arms, arm);
    return arm;
}

struct node *node_push_down(struct behaviour *behaviour, struct node *node)
{
    struct node *moved = graph_add_node(behaviour, NODE_SKIP, node);
    struct node skip = *moved;
    *moved = *node;
    *node = skip;
    node->next = moved;
    return moved;
}

bool node_is_resting(const struct node *node)
{
    if (node->kind != NODE_WAIT)
        return false;
    UML_EACH (const struct arm, arm, node->arms)
        if (arm->event != NULL &&
            (arm->event->channel->role == ROLE_ANSWER || arm->event->channel->role == ROLE_READY))
            return false;
    return true;
}

struct node **node_successor(struct node *node, unsigned index)
{
    unsigned arms = node->arms != NULL ? node->arms->len : 0;
    if (index < arms)
        return &((struct arm *)node->arms->pdata[index])->target;
    if (node->next != NULL && index == arms)
        return &node->next;
    return node->other != NULL && index == arms + (node->next != NULL) ? &node->other : NULL;
}

static void visit_event(struct event *event, term_place_visitor *visit, void *data)
{
    for (unsigned i = 0; event != NULL && i < event->channel->fields->len; i++)
        if (event->given[i] != NULL)
            visit(&event->given[i], data);
}

void node_visit_terms(struct node *node, term_place_visitor *visit, void *data)
{
    if (node->term != NULL)
        visit(&node->term, data);
    visit_event(node->event, visit, data);
    for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++) {
        struct arm *arm = node->arms->pdata[i];
        if (arm->condition != NULL)
            visit(&arm->condition, data);
        if (arm->duration != NULL)
            visit(&arm->duration, data);
    }
}

struct rewriting {
    struct uml_pool *pool;
    term_replacer *replace;
    void *data;
};

static void rewrite_place(struct term **place, void *data)
{
    const struct rewriting *rewriting = data;
    *place = term_rewrite(rewriting->pool, *place, rewriting->replace, rewriting->data);
}

void node_rewrite_terms(struct uml_pool *pool, struct node *node, term_replacer *replace, void *data)
{
    node_visit_terms(node, rewrite_place, &(struct rewriting){pool, replace, data});
}

struct visit {
    struct node *node;
    unsigned left; /* successors still to follow; the last comes first, so that the order reads forwards */
};

static void reach(GArray *stack, GHashTable *seen, struct node *node)
{
    if (!g_hash_table_add(seen, node)) {
        node->entries++;
        return;
    }
    struct visit visit = {node, 0};
    node->entries = 1;
    while (node_successor(node, visit.left) != NULL)
        visit.left++;
    g_array_append_val(stack, visit);
}

void graph_order(struct behaviour *behaviour)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct visit));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) finished = g_ptr_array_new();
    reach(stack, seen, behaviour->start);
    while (stack->len > 0) {
        struct visit *top = &g_array_index(stack, struct visit, stack->len - 1);
        if (top->left > 0) {
            reach(stack, seen, *node_successor(top->node, --top->left));
        } else {
            g_ptr_array_add(finished, top->node);
            g_array_set_size(stack, stack->len - 1);
        }
    }
    g_ptr_array_set_size(behaviour->nodes, 0);
    for (unsigned i = finished->len; i-- > 0;) {
        struct node *node = finished->pdata[i];
        node->number = behaviour->nodes->len;
        g_ptr_array_add(behaviour->nodes, node);
    }
}

bool bits_join(uint64_t *bits, const uint64_t *other, size_t words)
{
    uint64_t added = 0;
    for (size_t i = 0; i < words; i++) {
        added |= other[i] & ~bits[i];
        bits[i] |= other[i];
    }
    return added != 0;
}

bool role_passes_message(enum role role, bool is_sending)
{
    return is_sending ? role <= ROLE_REPLY || role == ROLE_LOSE : role >= ROLE_TAKE && role <= ROLE_ANSWER;
}
