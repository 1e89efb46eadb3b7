/* In Papyrus-RT a timer's id is the address of a slot, which the next timer takes over once the first has
 * expired or been cancelled. The CSP+T follows that; this finds where the modeller should be told. */
#include "umlrt-import/analysis/analysis.h"

/* What has become of the id in one variable. */
enum stage { STAGE_STARTED, STAGE_HELD, STAGE_SPENT, STAGE_REUSED, STAGE_GONE };

struct visit {
    struct node *node;
    enum stage stage;
};

static bool cancels(const struct event *event, const struct variable *holder)
{
    return event != NULL && event->channel->role == ROLE_CANCEL && term_reads(event->given[0], holder);
}

static enum stage after_event(enum stage stage, const struct event *event, const struct channel *start,
                              const struct variable *holder)
{
    if (event == NULL)
        return stage;
    bool expires =
        event->channel->role == ROLE_TIMEOUT && event->channel->port == start->port && !start->is_periodic;
    if (stage == STAGE_HELD && (expires || cancels(event, holder)))
        return STAGE_SPENT;
    return stage == STAGE_SPENT && event->channel->role == ROLE_SET ? STAGE_REUSED : stage;
}

static void follow_id(struct behaviour *behaviour, struct node *start, const struct variable *holder)
{
    g_autofree bool *seen = g_new0(bool, (size_t)behaviour->nodes->len *STAGE_GONE);
    g_autoptr(GArray) agenda = g_array_new(FALSE, FALSE, sizeof(struct visit));
    g_array_append_val(agenda, ((struct visit){start->next, STAGE_STARTED}));
    for (unsigned done = 0; done < agenda->len; done++) {
        struct node *node = g_array_index(agenda, struct visit, done).node, **next;
        enum stage stage = g_array_index(agenda, struct visit, done).stage;
        if (stage == STAGE_REUSED && cancels(node->event, holder))
            translation_say(
                behaviour->translation, SEVERITY_WARNING, node->span,
                "in %s: '%s' may hold the id of a timer that is over, and Papyrus-RT then cancels a "
                "timer that was started since; set it to UMLRTTimerId() when its timer ends",
                node->origin->owner, holder->name);
        if (node->kind == NODE_ASSIGN && node->variable == holder)
            stage = stage == STAGE_STARTED ? STAGE_HELD : STAGE_GONE;
        for (unsigned i = 0; stage != STAGE_GONE && (next = node_successor(node, i)) != NULL; i++) {
            const struct event *event =
                node->kind == NODE_WAIT ? ((const struct arm *)node->arms->pdata[i])->event : node->event;
            struct visit visit = {*next, after_event(stage, event, start->event->channel, holder)};
            bool *is_seen = &seen[(size_t)visit.node->number * STAGE_GONE + visit.stage];
            if (!*is_seen)
                g_array_append_val(agenda, visit);
            *is_seen = true;
        }
    }
}

void report_stale_ids(struct behaviour *behaviour)
{
    if (behaviour->translation->model->runtime != UML_RUNTIME_PAPYRUS_RT ||
        !behaviour_uses(behaviour, ROLE_CANCEL))
        return;
    UML_EACH (struct node, node, behaviour->nodes)
        if (node->kind == NODE_EMIT)
            UML_EACH (const struct variable, holder, node->event->channel->holders)
                follow_id(behaviour, node, holder);
}
