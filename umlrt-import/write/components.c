/* One component for each capsule instance, and those of the run-time around them. */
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

void plan_channel(struct behaviour *behaviour, enum role role, const char *subject)
{
    behaviour_channel(behaviour, role, subject, NULL)->is_used = true;
}

const char *define_set(struct writer *writer, const char *owner, const char *what, const GPtrArray *sets)
{
    if (sets->len == 0)
        return "{}";
    const char *name = identifier_new(writer, "%s %s", owner, what);
    g_string_append_printf(writer->out, "%s = %s\n", name, union_text(writer, sets));
    return name;
}

struct alphabet alphabet_new(struct writer *writer)
{
    return (struct alphabet){uml_pool_list(writer->pool), uml_pool_list(writer->pool),
                             uml_pool_list(writer->pool)};
}

static void plan_stops(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    const struct actor *first = translation->actors->pdata[0];
    UML_EACH (const struct actor, actor, translation->actors) {
        plan_channel(actor->behaviour, ROLE_STOP, "");
        if (actor->queue != NULL && (actor == first || !translation->settings.single_scheduler))
            plan_channel(actor->behaviour, ROLE_STOP, "queue");
    }
    if (writer->has_threads)
        plan_channel(first->behaviour, ROLE_STOP, "threads");
    if (writer->has_rest)
        plan_channel(first->behaviour, ROLE_STOP, "rest");
    if (writer->has_registry)
        plan_channel(first->behaviour, ROLE_STOP, "registry");
    if (writer->has_slots)
        plan_channel(first->behaviour, ROLE_STOP, "timer slots");
}

void components_plan(struct writer *writer)
{
    UML_EACH (const struct behaviour, behaviour, writer->translation->behaviours) {
        writer->has_pauses |= behaviour_uses(behaviour, ROLE_BUSY);
        writer->has_quit |= behaviour_uses(behaviour, ROLE_QUIT);
        writer->has_clears |= behaviour_uses(behaviour, ROLE_CLEAR);
        writer->has_halts |= behaviour_uses(behaviour, ROLE_ORDER);
    }
    queues_plan(writer);
    timers_plan(writer);
    threads_plan(writer);
    registry_plan(writer);
    rest_plan(writer);
    if (writer->has_quit)
        plan_stops(writer);
}

void write_component(struct writer *writer, const char *name, const char *process, const char *stop,
                     const struct alphabet *alphabet)
{
    if (stop != NULL) {
        process = pool_format(writer->pool, "(%s) /\\ %s -> SKIP", process, stop);
        g_ptr_array_add(alphabet->inputs, (char *)stop);
        g_ptr_array_add(writer->stops, (char *)stop);
    }
    g_string_append_printf(writer->out, "component %s =\n  %s\n", name, process);
    const GPtrArray *sets[] = {alphabet->inputs, alphabet->outputs, alphabet->labels};
    static const char *const titles[] = {"inputs", "outputs", "labels"};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        if (sets[i]->len > 0)
            g_string_append_printf(writer->out, "  %s %s\n", titles[i], closure_text(writer, sets[i]));
}

void write_service(struct writer *writer, const char *name, const char *process,
                   const struct alphabet *alphabet)
{
    write_component(writer, identifier_new(writer, "%s", name), process,
                    own_prefix(writer, writer->translation->actors->pdata[0], ROLE_STOP, name), alphabet);
    g_ptr_array_extend(writer->bounds, alphabet->labels, NULL, NULL);
}

struct interface {
    struct alphabet alphabet;
    GPtrArray *renamed; /* sets of (sent, taken), where the sender's event is the receiver's */
    GPtrArray *blocked; /* what the class can take, but nothing sends to this instance */
};

static bool is_received(const struct channel *channel)
{
    enum role role = channel->role;
    if (role == ROLE_START)
        return channel->behaviour->is_optional;
    return role == ROLE_TAKE || role == ROLE_SERVE || role == ROLE_RETAKE || role == ROLE_ANSWER ||
           role == ROLE_HALT || role == ROLE_PERISH;
}

static void add_inward(struct writer *writer, const struct interface *interface, const struct actor *actor)
{
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    UML_EACH (const struct link, link, actor->inward) {
        const struct channel *from = link->from.channel;
        char *event = (char *)endpoint_text(writer, link->kind == LINK_DIRECT ? &link->from : &link->to);
        g_ptr_array_add(interface->alphabet.inputs, event);
        g_hash_table_add(open, event);
        if (link->kind == LINK_DIRECT)
            g_ptr_array_add(
                interface->renamed,
                pool_format(writer->pool, "{(%s, %s)%s}",
                            pattern_text(writer, &link->from, field_names(writer, from)),
                            pattern_text(writer, &link->to, delivered_names(writer, from, link->to.channel)),
                            generators_text(writer, from, NULL)));
    }
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        for (unsigned i = 0; channel->is_used && is_received(channel) && i < channel_index_count(channel);
             i++) {
            char *event = (char *)prefix_text(writer, actor, channel, (int)i);
            if (!g_hash_table_contains(open, event))
                g_ptr_array_add(interface->blocked, event);
        }
}

/* Where a channel that has no links belongs; NULL if it has links, or is not the capsule's own. */
static GPtrArray *set_of(const struct writer *writer, const struct alphabet *alphabet,
                         const struct actor *actor, const struct channel *channel)
{
    if (rest_watches(writer, channel))
        return alphabet->outputs;
    switch (channel->role) {
    case ROLE_REST:
        return *channel->subject == '\0' ? alphabet->labels : NULL;
    case ROLE_START:
        return alphabet->inputs;
    case ROLE_HOLD:
    case ROLE_FREE:
        return strcmp(channel->subject, "timers") == 0 ? alphabet->inputs : NULL;
    case ROLE_QUIT:
        return *channel->subject == '\0' ? alphabet->outputs : alphabet->labels;
    case ROLE_LAPSE:
    case ROLE_DONE:
    case ROLE_HALTED:
    case ROLE_PRESENT:
    case ROLE_ABSENT:
        return alphabet->outputs;
    case ROLE_CLAIM:
    case ROLE_RELEASE:
        return writer->has_registry ? alphabet->outputs : alphabet->labels;
    case ROLE_SET:
    case ROLE_CANCEL:
        return writer->has_slots ? alphabet->outputs : alphabet->labels;
    case ROLE_RECALL:
    case ROLE_CLEAR:
        return actor->queue != NULL ? alphabet->outputs : alphabet->labels;
    case ROLE_BUSY:
    case ROLE_READY:
        return actor->queue != NULL || writer->has_threads ? alphabet->outputs : alphabet->labels;
    case ROLE_TIMEOUT:
        return writer->translation->settings.single_scheduler ? alphabet->outputs : alphabet->labels;
    case ROLE_STOP:
    case ROLE_HAZARD:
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
    struct alphabet alphabet = alphabet_new(writer);
    struct interface interface = {alphabet, uml_pool_list(pool), uml_pool_list(pool)};
    add_inward(writer, &interface, actor);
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
    if (interface.renamed->len > 0) {
        const char *pairs = identifier_new(writer, "%s rendezvous", actor->component);
        g_string_append_printf(writer->out, "%s = %s\n", pairs, union_text(writer, interface.renamed));
        process = pool_format(pool, "%s [[ taken <- sent | (sent, taken) <- %s ]]", process, pairs);
    }
    if (interface.blocked->len > 0)
        process =
            pool_format(pool, "(%s [| %s |] RUN({}))", process, closure_text(writer, interface.blocked));
    GPtrArray *shared = uml_pool_list(pool);
    const char *timers = write_timers(writer, actor, shared);
    if (timers != NULL)
        process = pool_format(pool, "%s\n  [| %s |]\n  %s", process, closure_text(writer, shared), timers);
    write_component(writer, actor->component, process, own_prefix(writer, actor, ROLE_STOP, ""), &alphabet);
}

/* Ends every component, without time passing: on `exit`, or once every controller has halted. */
static void write_program(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    struct alphabet alphabet = alphabet_new(writer);
    GPtrArray *quits = uml_pool_list(writer->pool), *halts = uml_pool_list(writer->pool);
    UML_EACH (const struct actor, actor, translation->actors) {
        const char *quit = own_prefix(writer, actor, ROLE_QUIT, "");
        if (quit != NULL)
            g_ptr_array_add(quits, (char *)quit);
        add_prefixes(writer, halts, actor, ROLE_HALTED);
    }
    g_ptr_array_extend(alphabet.inputs, quits, NULL, NULL);
    g_ptr_array_extend(alphabet.inputs, halts, NULL, NULL);
    alphabet.outputs = writer->stops;
    g_string_append(writer->out,
                    "\nProgram(quits, halts, running, stops) =\n"
                    "  let Announce(events) = if null(events) then SKIP else D(0).head(events) -> "
                    "Announce(tail(events))\n"
                    "  within if running == 0 then Announce(stops)\n"
                    "    else ([] event : quits @ event -> Announce(stops))\n"
                    "      [] ([] event : halts @ event -> Program(quits, halts, running - 1, stops))\n");
    write_component(writer, identifier_new(writer, "program"),
                    pool_format(writer->pool, "Program(%s, %s, %u, %s)", closure_text(writer, quits),
                                closure_text(writer, halts), translation_halt_count(translation),
                                sequence_text(writer, writer->stops)),
                    NULL, &alphabet);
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
    if (writer->has_threads)
        write_threads(writer);
    if (writer->has_registry)
        write_registry(writer);
    if (writer->has_slots)
        write_slots(writer);
    if (writer->has_rest)
        write_rest(writer);
    if (writer->has_quit)
        write_program(writer);
    if (translation->actors->len == 0)
        g_string_append(writer->out, "\n-- No capsule has a state machine.\ncomponent program = STOP\n");
}
