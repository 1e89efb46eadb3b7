/* The timers of one capsule, which are part of its component; and the watch on Papyrus-RT's slots for timers,
 * which all capsules share. */
#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/write/write.h"

static const char STALE[] =
    "it cancels a timer that is over, and Papyrus-RT may have given that id to another capsule's timer";

static bool are_rivals(const struct actor *starter, const struct actor *canceller)
{
    return starter != canceller && behaviour_uses(starter->behaviour, ROLE_SET) &&
           behaviour_uses(canceller->behaviour, ROLE_CANCEL) && actors_may_share_thread(starter, canceller);
}

static void plan_watch(struct behaviour *behaviour)
{
    const struct variable *cancelled = behaviour_used_channel(behaviour, ROLE_CANCEL, "")->fields->pdata[0];
    plan_channel(behaviour, ROLE_HAZARD, STALE);
    plan_channel(behaviour, ROLE_LAPSE, "");
    struct variable *id =
        channel_add_field(behaviour_used_channel(behaviour, ROLE_LAPSE, ""), "id", SORT_INTEGER, NULL);
    id->values = cancelled->values;
    id->is_relevant = true;
}

void timers_plan(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (behaviour_uses(behaviour, ROLE_SET) || behaviour_uses(behaviour, ROLE_CANCEL)) {
            writer->has_timers = true;
            plan_channel(behaviour, ROLE_OVERFLOW, "timers");
        }
    UML_EACH (const struct actor, canceller, translation->actors)
        if (translation->model->runtime == UML_RUNTIME_PAPYRUS_RT && !writer->has_slots &&
            behaviour_uses(canceller->behaviour, ROLE_CANCEL))
            UML_EACH (const struct actor, starter, translation->actors)
                writer->has_slots |= are_rivals(starter, canceller);
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (writer->has_slots && behaviour_uses(behaviour, ROLE_CANCEL))
            plan_watch(behaviour);
}

static const char *delay_text(struct writer *writer, const struct channel *start, bool upwards)
{
    struct variable *delay = start->fields->pdata[0];
    struct term *count = delay->is_relevant ? term_variable(writer->pool, delay)
                                            : term_integer(writer->pool, values_low(&delay->values));
    return term_text(writer, start->behaviour,
                     duration_tocks(writer->translation, count, start->scale, upwards),
                     field_names(writer, start), false);
}

/* The triple that a clock is wound with. */
static const char *setting_text(struct writer *writer, const struct channel *start)
{
    return pool_format(
        writer->pool, "(%s, %s, %s)", start->has_any_delay ? "-1" : delay_text(writer, start, false),
        start->has_any_delay ? "-1" : delay_text(writer, start, true), start->is_periodic ? "true" : "false");
}

static uint64_t event_count(const struct channel *channel)
{
    uint64_t count = 1;
    UML_EACH (const struct variable, field, channel->fields)
        if (field->is_relevant)
            count = MIN(count * MIN(values_size(&field->values), MOST_EVENTS), MOST_EVENTS);
    return count;
}

static const char *id_text(const struct channel *start)
{
    return ((const struct variable *)start->fields->pdata[1])->is_relevant ? "x1" : "0";
}

static char *start_text(struct writer *writer, const struct endpoint *start)
{
    struct channel *channel = start->channel;
    struct endpoint timeout = {start->actor, channel->targets->pdata[0], 0};
    bool is_ordered = writer->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT &&
                      !channel->is_periodic && !channel->is_absolute && !channel->has_any_delay &&
                      !writer->translation->rounds;
    return pool_format(writer->pool, "{(%s, (%u, %d, %s, %s, %s, %s))%s}",
                       pattern_text(writer, start, field_names(writer, channel)), channel->port->index,
                       channel->priority, setting_text(writer, channel), is_ordered ? "true" : "false",
                       id_text(channel),
                       pattern_text(writer, &timeout, delivered_names(writer, channel, timeout.channel)),
                       generators_text(writer, channel, NULL));
}

/* The set of tuples for each event of the channel; `more` follows the event. */
static char *tuples_text(struct writer *writer, const struct endpoint *endpoint, const char *more)
{
    return pool_format(writer->pool, "{(%s, %s)%s}",
                       pattern_text(writer, endpoint, field_names(writer, endpoint->channel)), more,
                       generators_text(writer, endpoint->channel, NULL));
}

static char *cancel_text(struct writer *writer, const struct endpoint *cancel)
{
    const struct variable *found = cancel->channel->fields->pdata[1];
    return tuples_text(writer, cancel,
                       pool_format(writer->pool, "x0, %s, %s", found->is_relevant ? "{x1}" : "Bool",
                                   *cancel->channel->subject != '\0' ? "true" : "false"));
}

/* What tells the timers that the capsule's thread is busy, or no longer: the scheduler, or else the capsule.
 */
static const char *notice_text(struct writer *writer, const struct actor *actor, enum role from_scheduler,
                               enum role from_capsule, GPtrArray *shared)
{
    const char *event = own_prefix(writer, actor, from_scheduler, "timers");
    if (event == NULL && (event = own_prefix(writer, actor, from_capsule, "")) != NULL)
        g_ptr_array_add(shared, (char *)event);
    return pool_format(writer->pool, "{%s}", event != NULL ? event : "");
}

/* Gives each port as many slots as it can have timers. */
static const char *slots_text(struct writer *writer, const struct behaviour *behaviour)
{
    g_autoptr(GHashTable) ports = g_hash_table_new(NULL, NULL);
    GString *text = g_string_new("{");
    unsigned slot = 0;
    UML_EACH (const struct channel, channel, behaviour->channels)
        if (channel->is_used && channel->role == ROLE_SET && g_hash_table_add(ports, (void *)channel->port))
            for (unsigned left = most_timers(behaviour, channel->port); left > 0; left--, slot++)
                g_string_append_printf(text, "%s(%u, %u)", slot > 0 ? ", " : "", slot, channel->port->index);
    g_string_append_c(text, '}');
    writer->most_slots = MAX(writer->most_slots, slot);
    return pool_finish(writer->pool, text);
}

/* The tuples for the events that say that a timer is over. `more` comes between the event and the id. */
static const char *lapses_text(struct writer *writer, const struct actor *actor, const char *more)
{
    const char *prefix = own_prefix(writer, actor, ROLE_LAPSE, "");
    if (prefix == NULL)
        return "{}";
    const struct variable *id = behaviour_used_channel(actor->behaviour, ROLE_LAPSE, "")->fields->pdata[0];
    return pool_format(writer->pool, "{(%s.id, %sid) | id <- %s, id != 0}", prefix, more,
                       domain_text(writer, id));
}

const char *write_timers(struct writer *writer, const struct actor *actor, GPtrArray *shared)
{
    const char *full = own_prefix(writer, actor, ROLE_OVERFLOW, "timers");
    if (full == NULL)
        return NULL;
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GPtrArray) cancels = g_ptr_array_new();
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    uint64_t start_count = 0;
    UML_EACH (struct channel, channel, actor->behaviour->channels) {
        const struct endpoint endpoint = {(struct actor *)actor, channel, 0};
        if (!channel->is_used)
            continue;
        start_count += channel->role == ROLE_SET ? event_count(channel) : 0;
        if (channel->role == ROLE_SET)
            g_ptr_array_add(starts, start_text(writer, &endpoint));
        else if (channel->role == ROLE_CANCEL)
            g_ptr_array_add(cancels, cancel_text(writer, &endpoint));
        else if (channel->role == ROLE_CRASH || channel->role == ROLE_HALT || channel->role == ROLE_CLEAR)
            g_ptr_array_add(ends, (char *)prefix_text(writer, actor, channel, -1));
        else if (channel->role != ROLE_TIMEOUT || channel->port == NULL)
            continue;
        g_ptr_array_add(shared, (char *)prefix_text(writer, actor, channel, -1));
    }
    writer->most_starts = MAX(writer->most_starts, start_count);
    const char *start_set = define_set(writer, actor->component, "timers", starts);
    const char *cancel_set = define_set(writer, actor->component, "cancels", cancels);
    const char *pauses = notice_text(writer, actor, ROLE_HOLD, ROLE_BUSY, shared);
    const char *resumes = notice_text(writer, actor, ROLE_FREE, ROLE_READY, shared);
    return pool_format(writer->pool, "Timers(%s, %s, %s,\n    %s, %u, %s, %" PRId64 ", %s, %s, %s)",
                       start_set, cancel_set, lapses_text(writer, actor, ""),
                       slots_text(writer, actor->behaviour), writer->translation->settings.timers, full,
                       actor->latency.high, pauses, resumes, closure_text(writer, ends));
}

static const char *rivals_text(struct writer *writer, const struct actor *starter)
{
    GString *text = g_string_new("{");
    UML_EACH (const struct actor, other, writer->translation->actors)
        if (are_rivals(starter, other))
            g_string_append_printf(text, "%s%u", text->len > 1 ? ", " : "", other->instance->index);
    g_string_append_c(text, '}');
    return pool_finish(writer->pool, text);
}

static bool has_role(const struct node *node, enum role role)
{
    return node->kind == NODE_EMIT && node->event->channel->role == role;
}

/* Whether some cancellation may follow this one before its id is plainly given to a new timer. */
static bool may_be_repeated(struct node *cancel)
{
    const struct term *id = cancel->event->given[0];
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(reached, cancel->next);
    UML_EACH (struct node, node, reached) {
        if (has_role(node, ROLE_CANCEL))
            return true;
        if (has_role(node, ROLE_SET) && id->kind == TERM_CONSTANT &&
            term_is(node->event->given[1], id->value))
            continue;
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            if (g_hash_table_add(seen, *next))
                g_ptr_array_add(reached, *next);
    }
    return false;
}

/* If not, the watch stays as it is until a timer expires, and so ties no capsules together. */
static bool may_cancel_twice(const struct behaviour *behaviour)
{
    UML_EACH (struct node, node, behaviour->nodes)
        if (has_role(node, ROLE_CANCEL) && may_be_repeated(node))
            return true;
    return false;
}

void write_slots(struct writer *writer)
{
    struct uml_pool *pool = writer->pool;
    struct alphabet alphabet = alphabet_new(writer);
    GPtrArray *starts = uml_pool_list(pool), *lapses = uml_pool_list(pool), *cancels = uml_pool_list(pool);
    UML_EACH (struct actor, actor, writer->translation->actors) {
        const char *rivals = rivals_text(writer, actor),
                   *fault = own_prefix(writer, actor, ROLE_HAZARD, STALE);
        unsigned number = actor->instance->index;
        UML_EACH (struct channel, channel, actor->behaviour->channels) {
            const struct endpoint endpoint = {actor, channel, 0};
            if (channel->is_used && channel->role == ROLE_SET)
                g_ptr_array_add(
                    starts, tuples_text(writer, &endpoint,
                                        pool_format(pool, "%u, %s, %s", number, id_text(channel), rivals)));
            else if (channel->is_used && channel->role == ROLE_CANCEL)
                g_ptr_array_add(
                    cancels,
                    tuples_text(writer, &endpoint,
                                pool_format(pool, "%u, x0, %s, %s", number,
                                            may_cancel_twice(actor->behaviour) ? "true" : "false", fault)));
        }
        add_prefixes(writer, alphabet.inputs, actor, ROLE_SET);
        add_prefixes(writer, alphabet.inputs, actor, ROLE_LAPSE);
        add_prefixes(writer, alphabet.inputs, actor, ROLE_CANCEL);
        if (fault == NULL)
            continue;
        g_ptr_array_add(alphabet.labels, (char *)fault);
        g_ptr_array_add(lapses, (char *)lapses_text(writer, actor, pool_format(pool, "%u, ", number)));
    }
    g_string_append_c(writer->out, '\n');
    const char *start_set = define_set(writer, "all", "starts", starts);
    const char *lapse_set = define_set(writer, "all", "lapses", lapses);
    write_service(writer, "timer slots",
                  pool_format(pool, "Slots(%s, %s, %s)", start_set, lapse_set,
                              define_set(writer, "all", "cancels", cancels)),
                  &alphabet);
}
