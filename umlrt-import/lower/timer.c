/* Starting and cancelling timers, and the ids that they go by. */
#include <string.h>

#include "umlrt-import/lower/service.h"

static bool is_timer_id(const struct variable *variable)
{
    return variable->type != NULL && variable->type->kind == UML_TYPE_TIMER_ID;
}

static struct term *timer_data(struct builder *builder, const struct operand *data)
{
    struct operand *copy = operand_new(builder, *data);
    copy->is_address = false;
    struct term *value = operand_value(builder, copy);
    return value->sort <= SORT_INTEGER ? term_convert(builder->pool, value, SORT_INTEGER)
                                       : term_unknown(builder->pool, SORT_INTEGER, "the data of a timer");
}

/* NULL unless it is a length of time, or `{seconds, nanoseconds}`. */
static struct term *delay_of(struct builder *builder, const struct operand *time)
{
    if (time->kind == OPERAND_ARRAY && time->members->len == 2)
        time = operand_timespec(builder, operand_value(builder, time->members->pdata[0]),
                                operand_value(builder, time->members->pdata[1]));
    return operand_nanoseconds(builder, time);
}

/* Compares in the delay's own unit, since nanoseconds may not fit the script's integers. */
static struct term *held_within(struct uml_pool *pool, struct term *delay, struct interval limits)
{
    if (limits.low == limits.high)
        return term_integer(pool, limits.low);
    bool has_unit =
        delay->operation == ACTION_MULTIPLY && delay->right->kind == TERM_CONSTANT && delay->right->value > 0;
    int64_t unit = has_unit ? delay->right->value : 1;
    struct term *count = has_unit ? delay->left : delay;
    return term_conditional(pool, term_with(pool, count, ACTION_LESS, (limits.low + unit - 1) / unit),
                            term_integer(pool, limits.low),
                            term_conditional(pool, term_with(pool, count, ACTION_GREATER, limits.high / unit),
                                             term_integer(pool, limits.high), delay));
}

/* The last `timer` line that speaks of the port decides. */
static struct term *as_directed(struct builder *builder, const struct uml_port *port, struct term *delay)
{
    const struct directive *last = NULL;
    UML_EACH (struct directive, directive, builder->behaviour->directives)
        if (directive->kind == DIRECTIVE_TIMER &&
            (*directive->member == '\0' || strcmp(directive->member, port->name) == 0)) {
            directive->is_applied = true;
            last = directive;
        }
    return last != NULL ? held_within(builder->pool, delay, last->interval) : delay;
}

struct operand *timer_start(struct builder *builder, const struct uml_port *port, const char *method,
                            const GPtrArray *arguments)
{
    struct uml_pool *pool = builder->pool;
    struct term *delay = arguments->len > 0 ? delay_of(builder, arguments->pdata[0]) : NULL;
    if (delay == NULL)
        delay = term_unknown(pool, SORT_INTEGER, "no length of time");
    delay = as_directed(builder, port, delay);
    const struct operand *last = arguments->len > 1 ? arguments->pdata[arguments->len - 1] : NULL;
    bool has_priority = last != NULL && last->kind == OPERAND_SCALAR && !last->is_address;
    int priority = has_priority ? priority_of(builder, last) : PRIORITY_NORMAL;
    /* What we know nothing of may be a priority as well as data. */
    if (last != NULL && last->kind == OPERAND_OPAQUE && !last->is_address)
        priority = PRIORITY_UNKNOWN;
    struct term *data =
        arguments->len > 1U + has_priority ? timer_data(builder, arguments->pdata[1]) : term_integer(pool, 0);
    translation_note_time(builder->translation, true, builder->like.span);

    /* Each start has its own channel, since each has its own scale. */
    struct channel *channel =
        behaviour_channel(builder->behaviour, ROLE_SET,
                          pool_format(pool, "%s#%u", port->name, builder->behaviour->channels->len), NULL);
    channel->port = port;
    channel->priority = priority;
    channel->is_periodic = strcmp(method, "informEvery") == 0;
    channel->is_absolute = strcmp(method, "informAt") == 0;
    channel->payload_start = 2;
    channel_add_field(channel, "delay", SORT_INTEGER, NULL);
    channel_add_field(channel, "id", SORT_INTEGER, NULL);
    channel_add_field(channel, "data", SORT_INTEGER, NULL);
    data = build_snapshot(builder, "data", data);
    struct variable *id = builder_temporary(builder, "id", SORT_INTEGER);
    struct node *naming = build_assign(builder, id, term_integer(pool, 0));
    struct event *event = build_event(builder, channel);
    event->given[0] = delay;
    event->given[1] = builder_read(builder, id);
    event->given[2] = data;
    return operand_new(builder,
                       (struct operand){.kind = OPERAND_NEW_TIMER,
                                        .name = "a timer",
                                        .type = uml_type_named(builder->translation->model, "UMLRTTimerId"),
                                        .node = naming});
}

/* A timer's id is the number of the variable that first holds it. Starting another under the same id leaves
 * the old one running without any, which is right since no variable holds it now. */
static struct term *id_for(struct builder *builder, const struct operand *target)
{
    if (target->kind != OPERAND_SELECTION)
        return term_integer(builder->pool, target->variable != NULL ? target->variable->position : 0);
    struct term *id = term_integer(builder->pool, 0);
    for (unsigned i = 0; i < target->members->len; i++)
        id = term_conditional(builder->pool, term_with(builder->pool, target->value, ACTION_EQUAL, i),
                              id_for(builder, target->members->pdata[i]), id);
    return id;
}

struct naming {
    struct node *assignment;
    GPtrArray *holders; /* of struct variable */
};

struct term *timer_adopt(struct builder *builder, const struct operand *timer, const struct operand *target)
{
    if (!is_timer_id(operand_shape(target)->variable))
        return term_nonzero(builder->pool, "the id of a timer");
    struct naming *start = UML_NEW(builder->pool, struct naming);
    *start = (struct naming){timer->node, operand_variables(builder, target)};
    const struct node *set = timer->node;
    while (set->event == NULL)
        set = set->next;
    g_ptr_array_extend(set->event->channel->holders, start->holders, NULL, NULL);
    g_ptr_array_add(builder->timer_starts, start);
    timer->node->term = id_for(builder, target);
    return builder_read(builder, timer->node->variable);
}

/* Where ids are copied about, the old timer may still have a holder, so the id must be one that none has. */
static struct term *unheld_id(struct builder *builder, const GPtrArray *holders)
{
    struct uml_pool *pool = builder->pool;
    struct term *id = term_integer(pool, -1 - (int64_t)holders->len);
    for (int64_t candidate = -(int64_t)holders->len; candidate < 0; candidate++) {
        struct term *is_free = term_boolean(pool, true);
        UML_EACH (struct variable, holder, holders)
            is_free = term_operation(pool, ACTION_AND, is_free,
                                     term_not(pool, builder_equals(builder, holder, candidate)));
        id = term_conditional(pool, is_free, term_integer(pool, candidate), id);
    }
    return id;
}

void timers_finish(struct builder *builder)
{
    g_autoptr(GPtrArray) holders = g_ptr_array_new();
    UML_EACH (struct variable, variable, builder->behaviour->variables)
        if (is_timer_id(variable))
            g_ptr_array_add(holders, variable);
    UML_EACH (const struct naming, start, builder->timer_starts)
        UML_EACH (const struct variable, holder, start->holders)
            if (holder->is_copied)
                start->assignment->term = unheld_id(builder, holders);
}

/* Yields whether a timer of that id was found. */
static struct operand *ask_timers(struct builder *builder, const char *subject, const struct operand *id)
{
    bool is_new;
    struct channel *channel = behaviour_channel(builder->behaviour, ROLE_CANCEL, subject, &is_new);
    if (is_new) {
        channel_add_field(channel, "id", SORT_INTEGER, NULL);
        channel_add_field(channel, "found", SORT_BOOLEAN, NULL);
    }
    struct variable *found = builder_temporary(builder, "found", SORT_BOOLEAN);
    struct term *value = id->kind == OPERAND_NEW_TIMER
                             ? term_unknown(builder->pool, SORT_INTEGER, id->name)
                             : term_convert(builder->pool, operand_value(builder, id), SORT_INTEGER);
    struct event *event = build_event(builder, channel);
    event->given[0] = value;
    event->bound[1] = found;
    return operand_of(builder, builder_read(builder, found));
}

struct operand *timer_cancel(struct builder *builder, const struct operand *id)
{
    struct operand *found = ask_timers(builder, "", id);
    if (builder->translation->model->runtime == UML_RUNTIME_RTIST)
        operand_store(builder, id, operand_of(builder, term_integer(builder->pool, 0)));
    return found;
}

/* RTist makes an id invalid when its timeout is taken. In Papyrus-RT it stays valid for good. */
struct operand *timer_is_valid(struct builder *builder, const struct operand *id)
{
    const struct variable *holder = operand_shape(id)->variable;
    if (builder->translation->model->runtime == UML_RUNTIME_RTIST && holder != NULL && is_timer_id(holder))
        return ask_timers(builder, "validity", id);
    return operand_of(builder, term_convert(builder->pool, operand_value(builder, id), SORT_BOOLEAN));
}
