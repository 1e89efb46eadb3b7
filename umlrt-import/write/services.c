/* Sets up the run-time's processes for one system: timers, queues and the single scheduler. */
#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/write/write.h"

enum { PLACES_WITHOUT_QUEUE = 8 };

static const char *define(struct writer *writer, const char *owner, const char *what, const GPtrArray *sets)
{
    if (sets->len == 0)
        return "{}";
    const char *name = identifier_new(writer, "%s %s", owner, what);
    g_string_append_printf(writer->out, "%s = %s\n", name, union_text(writer, sets));
    return name;
}

static const char *start_text(struct writer *writer, const struct endpoint *start)
{
    struct channel *channel = start->channel;
    struct variable *delay = channel->fields->pdata[0];
    const struct variable *id = channel->fields->pdata[1];
    const char **names = field_names(writer, channel);
    struct term *count = delay->is_relevant ? term_variable(writer->pool, delay)
                                            : term_integer(writer->pool, values_low(&delay->values));
    const char *ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = term_text(writer, channel->behaviour,
                            duration_tocks(writer->translation, count, channel->scale, i == 1), names, false);
    struct endpoint timeout = {start->actor, channel->targets->pdata[0], 0};
    return pool_format(writer->pool, "{(%s, (%u, %d, %s, %s, %s, %s, %s))%s}",
                       pattern_text(writer, start, names), channel->port->index, channel->priority, ends[0],
                       ends[1], channel->is_periodic ? "true" : "false", id->is_relevant ? names[1] : "0",
                       pattern_text(writer, &timeout, delivered_names(writer, channel, timeout.channel)),
                       generators_text(writer, channel, NULL));
}

static const char *cancel_text(struct writer *writer, const struct endpoint *cancel)
{
    const struct variable *found = cancel->channel->fields->pdata[1];
    return pool_format(writer->pool, "{(%s, x0, %s)%s}",
                       pattern_text(writer, cancel, field_names(writer, cancel->channel)),
                       found->is_relevant ? "{x1}" : "Bool", generators_text(writer, cancel->channel, NULL));
}

static const char *events_of(struct writer *writer, const struct actor *actor, enum role role,
                             GPtrArray *also)
{
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new();
    add_prefixes(writer, prefixes, actor, role);
    if (also != NULL)
        g_ptr_array_extend(also, prefixes, NULL, NULL);
    return closure_text(writer, prefixes);
}

const char *write_timers(struct writer *writer, const struct actor *actor, GPtrArray *shared)
{
    const char *full = own_prefix(writer, actor, ROLE_OVERFLOW, "timers");
    bool is_single = writer->translation->settings.single_scheduler;
    if (full == NULL)
        return NULL;
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GPtrArray) cancels = g_ptr_array_new();
    UML_EACH (struct channel, channel, actor->behaviour->channels) {
        const struct endpoint endpoint = {(struct actor *)actor, channel, 0};
        if (!channel->is_used)
            continue;
        if (channel->role == ROLE_SET)
            g_ptr_array_add(starts, (char *)start_text(writer, &endpoint));
        else if (channel->role == ROLE_CANCEL)
            g_ptr_array_add(cancels, (char *)cancel_text(writer, &endpoint));
        else if (channel->role != ROLE_TIMEOUT || channel->port == NULL)
            continue;
        g_ptr_array_add(shared, (char *)prefix_text(writer, actor, channel, -1));
    }
    const char *start_set = define(writer, actor->component, "timers", starts);
    const char *cancel_set = define(writer, actor->component, "cancels", cancels);
    const char *pauses =
        events_of(writer, actor, is_single ? ROLE_HOLD : ROLE_BUSY, is_single ? NULL : shared);
    const char *resumes =
        events_of(writer, actor, is_single ? ROLE_FREE : ROLE_READY, is_single ? NULL : shared);
    return pool_format(writer->pool, "Timers(%s, %s, %u, %s, %" PRId64 ", %s, %s, %s)", start_set, cancel_set,
                       writer->translation->settings.timers, full, actor->latency.high, pauses, resumes,
                       events_of(writer, actor, ROLE_CRASH, shared));
}

struct queue {
    GPtrArray *links, *first, *recalls, *pauses, *resumes, *inputs, *outputs;
};

/* A part starts before any message that is sent to it later, however urgent. */
static int priority_of_link(const struct link *link)
{
    int priority = link->from.channel->priority;
    if (link->from.channel->role == ROLE_DEFER)
        return -1 - priority;
    UML_EACH (const struct link, other, link->to.actor->inward)
        if (link->from.channel->role == ROLE_INCARNATE && other->kind == LINK_QUEUED)
            priority = MIN(priority, other->from.channel->priority);
    return priority;
}

static void add_link(struct writer *writer, struct queue *queue, const struct link *link)
{
    const struct channel *from = link->from.channel;
    g_ptr_array_add(queue->outputs, (char *)endpoint_text(writer, &link->to));
    if (link->kind == LINK_INITIAL) {
        g_ptr_array_add(queue->first, pool_format(writer->pool, "(%d, %s)", link->to.channel->priority,
                                                  endpoint_text(writer, &link->to)));
        return;
    }
    g_ptr_array_add(queue->inputs, (char *)endpoint_text(writer, &link->from));
    g_ptr_array_add(
        queue->links,
        pool_format(writer->pool, "{(%s, %d, %s)%s}",
                    pattern_text(writer, &link->from, field_names(writer, from)), priority_of_link(link),
                    pattern_text(writer, &link->to, delivered_names(writer, from, link->to.channel)),
                    generators_text(writer, from, NULL)));
}

static void add_recall(struct writer *writer, struct queue *queue, const struct actor *actor,
                       const struct channel *recall)
{
    g_autoptr(GPtrArray) messages = g_ptr_array_new();
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->role == ROLE_RETAKE && channel->port == recall->port &&
            (recall->message == NULL || recall->message == channel->message))
            g_ptr_array_add(messages, (char *)prefix_text(writer, actor, channel, -1));
    const char *event = prefix_text(writer, actor, recall, -1);
    g_ptr_array_add(queue->inputs, (char *)event);
    g_ptr_array_add(queue->recalls,
                    pool_format(writer->pool, "{(%s, %s, %s, %s, %s)}", event, closure_text(writer, messages),
                                recall->takes_all ? "true" : "false", recall->goes_first ? "true" : "false",
                                recall->purges ? "true" : "false"));
}

static void add_actor(struct writer *writer, struct queue *queue, const struct actor *actor)
{
    UML_EACH (const struct link, link, actor->inward)
        if (link->kind == LINK_QUEUED || link->kind == LINK_INITIAL)
            add_link(writer, queue, link);
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->role == ROLE_RECALL)
            add_recall(writer, queue, actor, channel);
    add_prefixes(writer, queue->pauses, actor, ROLE_BUSY);
    add_prefixes(writer, queue->resumes, actor, ROLE_READY);
}

/* The scheduler also says when a timeout, or a message from outside, may begin a step. */
static const char *add_turns(struct writer *writer, struct queue *queue, const GPtrArray *actors,
                             const char *process)
{
    struct uml_pool *pool = writer->pool;
    GPtrArray *order = uml_pool_list(pool), *ends = uml_pool_list(pool), *holds = uml_pool_list(pool),
              *frees = uml_pool_list(pool);
    GPtrArray *shared = uml_pool_list(pool), *begins = uml_pool_list(pool), *timeouts = uml_pool_list(pool);
    g_ptr_array_extend(shared, queue->outputs, NULL, NULL);
    UML_EACH (const struct actor, actor, actors) {
        if (!actor->behaviour->is_optional)
            add_prefixes(writer, order, actor, ROLE_START);
        add_prefixes(writer, ends, actor, ROLE_DONE);
        add_prefixes(writer, holds, actor, ROLE_HOLD);
        add_prefixes(writer, frees, actor, ROLE_FREE);
        add_prefixes(writer, timeouts, actor, ROLE_TIMEOUT);
        UML_EACH (const struct link, link, actor->inward)
            if (link->kind == LINK_OUTSIDE)
                g_ptr_array_add(queue->outputs, (char *)endpoint_text(writer, &link->to));
    }
    const struct {
        GPtrArray *to, *from;
    } additions[] = {{begins, queue->outputs}, {begins, timeouts},      {shared, queue->pauses},
                     {shared, queue->resumes}, {queue->outputs, order}, {queue->outputs, holds},
                     {queue->outputs, frees},  {queue->inputs, ends},   {queue->inputs, timeouts}};
    for (size_t i = 0; i < G_N_ELEMENTS(additions); i++)
        g_ptr_array_extend(additions[i].to, additions[i].from, NULL, NULL);
    return pool_format(pool, "%s\n  [| %s |]\n  Turns(%s,\n    %s,\n    %s, %s, %s, %s, %s)", process,
                       closure_text(writer, shared), sequence_text(writer, order),
                       closure_text(writer, begins), closure_text(writer, ends),
                       closure_text(writer, queue->pauses), closure_text(writer, queue->resumes),
                       sequence_text(writer, holds), sequence_text(writer, frees));
}

void write_queue(struct writer *writer, const char *name, const GPtrArray *actors)
{
    struct uml_pool *pool = writer->pool;
    const struct settings *settings = &writer->translation->settings;
    const struct actor *first = actors->pdata[0];
    struct queue queue = {uml_pool_list(pool), uml_pool_list(pool), uml_pool_list(pool), uml_pool_list(pool),
                          uml_pool_list(pool), uml_pool_list(pool), uml_pool_list(pool)};
    UML_EACH (const struct actor, actor, actors)
        add_actor(writer, &queue, actor);
    g_ptr_array_extend(queue.inputs, queue.pauses, NULL, NULL);
    g_ptr_array_extend(queue.inputs, queue.resumes, NULL, NULL);
    GPtrArray *labels = uml_pool_list(pool);
    g_ptr_array_add(labels, (char *)own_prefix(writer, first, ROLE_OVERFLOW, "queue"));
    g_ptr_array_add(writer->bounds, labels->pdata[0]);
    g_string_append_c(writer->out, '\n');
    GString *process = g_string_new(NULL);
    g_string_printf(process, "Queue(%s, %s, %u, %s, %" PRId64 ", %" PRId64,
                    define(writer, name, "links", queue.links), sequence_text(writer, queue.first),
                    (settings->queue > 0 ? settings->queue : PLACES_WITHOUT_QUEUE) * actors->len,
                    (const char *)labels->pdata[0], first->latency.low, first->latency.high);
    if (writer->has_pauses)
        g_string_append_printf(process, ", %s, %s", closure_text(writer, queue.pauses),
                               closure_text(writer, queue.resumes));
    if (writer->has_recalls)
        g_string_append_printf(process, ", %s", define(writer, name, "recalls", queue.recalls));
    g_string_append_c(process, ')');
    const char *text = pool_finish(pool, process);
    if (settings->single_scheduler)
        text = add_turns(writer, &queue, actors, text);
    write_component(writer, name, text, own_prefix(writer, first, ROLE_STOP, "queue"), queue.inputs,
                    queue.outputs, labels);
}
