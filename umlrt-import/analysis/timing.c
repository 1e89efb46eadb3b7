/* How a model depends on time: how many clocks it has, and whether anything can happen between two ticks. */
#include "umlrt-import/analysis/analysis.h"

static bool has_role(const struct event *event, enum role role, const struct uml_port *port)
{
    return event != NULL && event->channel->role == role && event->channel->port == port;
}

/* Counts starts and timeouts along every path. A cancellation may come too late, so it takes nothing off. */
unsigned most_timers(const struct behaviour *behaviour, const struct uml_port *port)
{
    unsigned limit = behaviour->translation->settings.timers, most = 0;
    bool repeats = false;
    UML_EACH (const struct channel, channel, behaviour->channels)
        repeats |=
            channel->is_used && channel->role == ROLE_SET && channel->port == port && channel->is_periodic;
    g_autofree unsigned *before = g_new0(unsigned, behaviour->nodes->len);
    for (bool has_grown = true; has_grown && most < limit;) {
        has_grown = false;
        UML_EACH (struct node, node, behaviour->nodes) {
            unsigned running = before[node->number] + has_role(node->event, ROLE_SET, port);
            most = MAX(most, running);
            struct node **next;
            for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++) {
                const struct arm *arm =
                    node->kind == NODE_WAIT && i < node->arms->len ? node->arms->pdata[i] : NULL;
                bool ends =
                    arm != NULL && !repeats && running > 0 && has_role(arm->event, ROLE_TIMEOUT, port);
                has_grown |= running - ends > before[(*next)->number];
                before[(*next)->number] = MAX(before[(*next)->number], running - ends);
            }
        }
    }
    return MIN(most, limit);
}

/* Whether the arm is taken at an instant that a timer, or a message from within the model, dictates. */
static bool is_dictated(const struct arm *arm)
{
    if (arm->marker != NULL || arm->event == NULL)
        return !arm->is_window;
    const struct channel *channel = arm->event->channel;
    if (channel->role == ROLE_TIMEOUT)
        return channel->port != NULL;
    return !channel->is_from_outside &&
           ((channel->role >= ROLE_TAKE && channel->role <= ROLE_HALT) || channel->role == ROLE_ANSWER);
}

/* Yields the clocks that each instance of the behaviour has by itself. */
static unsigned survey_behaviour(struct import_timing *timing, const struct behaviour *behaviour)
{
    g_autoptr(GHashTable) markers = g_hash_table_new(g_str_hash, g_str_equal),
                          ports = g_hash_table_new(NULL, NULL);
    unsigned timers = 0;
    bool pauses = false;
    UML_EACH (const struct node, node, behaviour->nodes) {
        pauses |= node->kind == NODE_DELAY || node->spread > 0;
        timing->has_waits |= node->kind == NODE_DELAY && !term_is(node->term, 0);
        const struct channel *start = node->event != NULL ? node->event->channel : NULL;
        timing->is_punctual &= start == NULL || !start->has_any_delay;
        if (start != NULL && start->role == ROLE_SET && g_hash_table_add(ports, (void *)start->port))
            timers += most_timers(behaviour, start->port);
        for (unsigned i = 0; node->kind == NODE_WAIT && i < node->arms->len; i++) {
            const struct arm *arm = node->arms->pdata[i];
            timing->is_punctual &= is_dictated(arm);
            timing->has_windows |= arm->is_window;
            if (arm->marker != NULL)
                g_hash_table_add(markers, (char *)arm->marker);
        }
    }
    /* While a thread is busy, what waits for it may be taken at any time. */
    timing->is_punctual &= !pauses;
    return timers + pauses + g_hash_table_size(markers);
}

void survey_timing(struct translation *translation)
{
    struct import_timing *timing = &translation->timing;
    timing->is_punctual = true;
    timing->has_waits = translation->has_timers;
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        timing->clocks += survey_behaviour(timing, behaviour) * behaviour->instances->len;
    UML_EACH (const struct actor, actor, translation->actors) {
        timing->clocks += actor->latency.high > 0 && actor_has_queued_messages(actor);
        timing->has_waits |= actor->latency.low > 0;
        timing->is_punctual &= actor->latency.high == 0;
    }
}
