/* One component for each capsule instance, and one for each queue. */
#include <string.h>

#include "umlrt-import/write/write.h"

const char *own_prefix(struct writer *writer, const struct actor *actor, enum role role, const char *subject)
{
    const struct channel *channel = behaviour_used_channel(actor->behaviour, role, subject);
    return channel != NULL ? prefix_text(writer, actor, channel, -1) : NULL;
}

void add_prefixes(struct writer *writer, GPtrArray *prefixes, const struct actor *actor, enum role role)
{
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->role == role)
            g_ptr_array_add(prefixes, (char *)prefix_text(writer, actor, channel, -1));
}

static bool uses(const struct behaviour *behaviour, enum role role)
{
    UML_EACH (const struct channel, channel, behaviour->channels)
        if (channel->is_used && channel->role == role)
            return true;
    return false;
}

static void add_channel(struct behaviour *behaviour, enum role role, const char *subject, bool is_needed)
{
    if (is_needed)
        behaviour_channel(behaviour, role, subject, NULL)->is_used = true;
}

/* A deferred message comes back with the priority that it was sent with. */
static void rank_deferred(struct channel *deferral)
{
    struct behaviour *behaviour = deferral->behaviour;
    struct translation *translation = behaviour->translation;
    const struct channel *taken = behaviour_find_channel(behaviour, ROLE_TAKE, deferral->subject),
                         *timeout = behaviour_find_channel(behaviour, ROLE_TIMEOUT, deferral->subject);
    unsigned priorities = taken != NULL && taken->is_from_outside ? 1U << PRIORITY_NORMAL : 0;
    UML_EACH (const struct behaviour, sender, translation->behaviours)
        UML_EACH (const struct channel, channel, sender->channels)
            if (g_ptr_array_find(channel->targets, taken != NULL ? taken : timeout, NULL))
                priorities |= 1U << channel->priority;
    deferral->priority = priorities != 0 ? g_bit_nth_lsf(priorities, -1) : PRIORITY_NORMAL;
    if ((priorities & (priorities - 1)) != 0)
        deferral->abstraction = translation_abstract(
            translation, &(struct origin){.owner = pool_format(translation->pool, "'%s'", behaviour->name)},
            deferral->port->span,
            pool_format(
                translation->pool,
                "'%s' is sent with several priorities; once deferred it is assumed to have the highest",
                deferral->subject));
}

void components_plan(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    bool is_single = translation->settings.single_scheduler;
    UML_EACH (const struct behaviour, behaviour, translation->behaviours) {
        writer->has_pauses |= uses(behaviour, ROLE_BUSY);
        writer->has_recalls |= uses(behaviour, ROLE_RECALL) || uses(behaviour, ROLE_DEFER);
        writer->has_quit |= uses(behaviour, ROLE_QUIT);
        UML_EACH (struct channel, channel, behaviour->channels)
            if (channel->is_used && channel->role == ROLE_DEFER)
                rank_deferred(channel);
    }
    UML_EACH (struct actor, actor, translation->actors) {
        bool has_queue = is_single,
             has_timers = uses(actor->behaviour, ROLE_SET) || uses(actor->behaviour, ROLE_CANCEL);
        UML_EACH (const struct link, link, actor->inward)
            has_queue |= link->kind == LINK_QUEUED || link->kind == LINK_INITIAL;
        actor->queue = has_queue ? "queue" : NULL;
        writer->has_queues |= has_queue;
        writer->has_timers |= has_timers;
        has_queue &= !is_single || actor == translation->actors->pdata[0];
        add_channel(actor->behaviour, ROLE_OVERFLOW, "queue", has_queue);
        add_channel(actor->behaviour, ROLE_OVERFLOW, "timers", has_timers);
        add_channel(actor->behaviour, ROLE_HOLD, "", is_single && has_timers && writer->has_pauses);
        add_channel(actor->behaviour, ROLE_FREE, "", is_single && has_timers && writer->has_pauses);
        add_channel(actor->behaviour, ROLE_STOP, "", writer->has_quit);
        add_channel(actor->behaviour, ROLE_STOP, "queue", writer->has_quit && has_queue);
    }
}

void write_component(struct writer *writer, const char *name, const char *process, const char *stop,
                     GPtrArray *inputs, const GPtrArray *outputs, const GPtrArray *labels)
{
    if (stop != NULL) {
        process = pool_format(writer->pool, "(%s) /\\ %s -> SKIP", process, stop);
        g_ptr_array_add(inputs, (char *)stop);
        g_ptr_array_add(writer->stops, (char *)stop);
    }
    g_string_append_printf(writer->out, "component %s =\n  %s\n", name, process);
    const GPtrArray *sets[] = {inputs, outputs, labels};
    static const char *const titles[] = {"inputs", "outputs", "labels"};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        if (sets[i]->len > 0)
            g_string_append_printf(writer->out, "  %s %s\n", titles[i], closure_text(writer, sets[i]));
}

struct alphabet {
    GPtrArray *inputs, *outputs, *labels;
    GPtrArray *renamed; /* sets of (sent, taken), where the sender's event is the receiver's */
    GPtrArray *blocked; /* what the class can take, but nothing sends to this instance */
};

static bool is_received(enum role role)
{
    return role == ROLE_TAKE || role == ROLE_SERVE || role == ROLE_RETAKE || role == ROLE_ANSWER;
}

static void add_inward(struct writer *writer, struct alphabet *alphabet, const struct actor *actor)
{
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    UML_EACH (const struct link, link, actor->inward) {
        const struct channel *from = link->from.channel;
        char *event = (char *)endpoint_text(writer, link->kind == LINK_DIRECT ? &link->from : &link->to);
        g_ptr_array_add(alphabet->inputs, event);
        g_hash_table_add(open, event);
        if (link->kind == LINK_DIRECT)
            g_ptr_array_add(
                alphabet->renamed,
                pool_format(writer->pool, "{(%s, %s)%s}",
                            pattern_text(writer, &link->from, field_names(writer, from)),
                            pattern_text(writer, &link->to, delivered_names(writer, from, link->to.channel)),
                            generators_text(writer, from, NULL)));
    }
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        for (unsigned i = 0;
             channel->is_used && is_received(channel->role) && i < channel_index_count(channel); i++) {
            char *event = (char *)prefix_text(writer, actor, channel, (int)i);
            if (!g_hash_table_contains(open, event))
                g_ptr_array_add(alphabet->blocked, event);
        }
}

/* Where a channel that has no links belongs; NULL if it has links, or is not the capsule's own. */
static GPtrArray *set_of(const struct writer *writer, const struct alphabet *alphabet,
                         const struct actor *actor, const struct channel *channel)
{
    switch (channel->role) {
    case ROLE_START:
    case ROLE_HOLD:
    case ROLE_FREE:
        return alphabet->inputs;
    case ROLE_QUIT:
    case ROLE_DONE:
        return alphabet->outputs;
    case ROLE_RECALL:
    case ROLE_BUSY:
    case ROLE_READY:
        return actor->queue != NULL ? alphabet->outputs : alphabet->labels;
    case ROLE_TIMEOUT:
        return writer->translation->settings.single_scheduler ? alphabet->outputs : alphabet->labels;
    case ROLE_STOP:
        return NULL;
    case ROLE_OVERFLOW:
        return strcmp(channel->subject, "timers") == 0 ? alphabet->labels : NULL;
    default:
        return channel->role > ROLE_ANSWER ? alphabet->labels : NULL;
    }
}

static void write_actor(struct writer *writer, const struct actor *actor)
{
    struct uml_pool *pool = writer->pool;
    struct alphabet alphabet = {uml_pool_list(pool), uml_pool_list(pool), uml_pool_list(pool),
                                uml_pool_list(pool), uml_pool_list(pool)};
    add_inward(writer, &alphabet, actor);
    UML_EACH (const struct link, link, actor->outward)
        g_ptr_array_add(link->kind == LINK_LOST ? alphabet.labels : alphabet.outputs,
                        (char *)endpoint_text(writer, &link->from));
    UML_EACH (const struct channel, channel, actor->behaviour->channels) {
        GPtrArray *set = channel->is_used ? set_of(writer, &alphabet, actor, channel) : NULL;
        if (set != NULL)
            g_ptr_array_add(set, (char *)prefix_text(writer, actor, channel, -1));
        if (set != NULL && channel->role >= ROLE_OVERFLOW)
            g_ptr_array_add(writer->bounds, set->pdata[set->len - 1]);
    }
    g_string_append_printf(writer->out, "\n-- %s\n", comment_text(writer, actor->instance->path));
    const char *process = actor->behaviour->start->identifier;
    if (actor->self != NULL)
        process = pool_format(pool, "%s(%s)", process, actor->self);
    if (alphabet.renamed->len > 0) {
        const char *pairs = identifier_new(writer, "%s rendezvous", actor->component);
        g_string_append_printf(writer->out, "%s = %s\n", pairs, union_text(writer, alphabet.renamed));
        process = pool_format(pool, "%s [[ taken <- sent | (sent, taken) <- %s ]]", process, pairs);
    }
    if (alphabet.blocked->len > 0)
        process = pool_format(pool, "(%s [| %s |] RUN({}))", process, closure_text(writer, alphabet.blocked));
    GPtrArray *shared = uml_pool_list(pool);
    const char *timers = write_timers(writer, actor, shared);
    if (timers != NULL)
        process = pool_format(pool, "%s\n  [| %s |]\n  %s", process, closure_text(writer, shared), timers);
    write_component(writer, actor->component, process, own_prefix(writer, actor, ROLE_STOP, ""),
                    alphabet.inputs, alphabet.outputs, alphabet.labels);
}

/* `exit` ends every component, at once. */
static void write_program(struct writer *writer)
{
    GPtrArray *quits = uml_pool_list(writer->pool), *stops = writer->stops;
    UML_EACH (const struct actor, actor, writer->translation->actors)
        add_prefixes(writer, quits, actor, ROLE_QUIT);
    g_string_append(
        writer->out,
        "\nAnnounce(events) = if null(events) then SKIP else D(0).head(events) -> Announce(tail(events))\n");
    write_component(writer, identifier_new(writer, "program"),
                    pool_format(writer->pool, "([] event : %s @ event -> Announce(%s))",
                                closure_text(writer, quits), sequence_text(writer, stops)),
                    NULL, quits, stops, uml_pool_list(writer->pool));
}

void write_components(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    g_string_append(writer->out, "\n-- The system\n");
    UML_EACH (struct actor, actor, translation->actors) {
        write_actor(writer, actor);
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, actor);
        if (actor->queue != NULL && !translation->settings.single_scheduler)
            write_queue(writer, actor->queue, alone);
    }
    if (translation->settings.single_scheduler && translation->actors->len > 0)
        write_queue(writer, ((const struct actor *)translation->actors->pdata[0])->queue,
                    translation->actors);
    if (writer->has_quit)
        write_program(writer);
    if (translation->actors->len == 0)
        g_string_append(writer->out, "\n-- No capsule has a state machine.\ncomponent program = STOP\n");
}
