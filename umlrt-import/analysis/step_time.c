/* Lets every step take time, for `verify --margin`. A step says that its thread is busy and sets a marker.
 * Each of its events, and its end, may then come at any instant up to the step time after that. A sleep or a
 * `takes` line ends one such stretch, and begins another. */
#include "umlrt-import/analysis/analysis.h"

static bool emits(const struct node *node, enum role role)
{
    return node->kind == NODE_EMIT && node->event->channel->role == role;
}

static bool has_role(const struct arm *arm, enum role first, enum role last)
{
    return arm->event != NULL && arm->event->channel->role >= first && arm->event->channel->role <= last;
}

static bool waits_within_step(const struct node *node)
{
    for (unsigned i = 0; node->kind == NODE_WAIT && i < node->arms->len; i++)
        if (has_role(node->arms->pdata[i], ROLE_ANSWER, ROLE_ANSWER) ||
            has_role(node->arms->pdata[i], ROLE_CLAIM, ROLE_ABSENT))
            return true;
    return false;
}

static bool ends_stretch(const struct node *node)
{
    return (node->kind == NODE_WAIT && !waits_within_step(node)) || node->kind == NODE_END ||
           emits(node, ROLE_DONE) || emits(node, ROLE_BUSY);
}

/* Puts a node in front of `*place`. The graph has been analysed, and stays as that left it. */
static struct node *insert(struct behaviour *behaviour, struct node **place, enum node_kind kind)
{
    struct node *node = graph_add_node(behaviour, kind, *place);
    node->next = *place;
    node->live = (*place)->live;
    return *place = node;
}

static struct node *insert_signal(struct behaviour *behaviour, struct node **place, enum role role)
{
    struct node *node = insert(behaviour, place, NODE_EMIT);
    node->event = event_new(behaviour_channel(behaviour, role, "", NULL));
    node->event->channel->is_used = true;
    return node;
}

static void begin_stretch(struct behaviour *behaviour, struct node **place, GPtrArray *beginnings)
{
    if (ends_stretch(*place))
        return;
    insert_signal(behaviour, place, ROLE_BUSY)->event->marker = STEP_MARKER;
    g_ptr_array_add(beginnings, *place);
}

void add_step_time(struct behaviour *behaviour)
{
    int64_t time = behaviour->translation->settings.step_time;
    if (time == 0)
        return;
    g_autoptr(GPtrArray) within = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    begin_stretch(behaviour, &behaviour->start, within);
    UML_EACH (struct node, node, behaviour->nodes) {
        if (node->kind == NODE_DELAY)
            begin_stretch(behaviour, &node->next, within);
        for (unsigned i = 0; node->kind == NODE_WAIT && ends_stretch(node) && i < node->arms->len; i++) {
            struct arm *arm = node->arms->pdata[i];
            if (arm->event == NULL || has_role(arm, ROLE_TAKE, ROLE_START) ||
                has_role(arm, ROLE_READY, ROLE_READY))
                begin_stretch(behaviour, &arm->target, within);
        }
    }
    UML_EACH (struct node, node, within) {
        if (node->kind == NODE_EMIT && !emits(node, ROLE_BUSY))
            node->spread = time;
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++) {
            if (ends_stretch(*next))
                insert_signal(behaviour, next, ROLE_READY)->spread = time;
            else if (g_hash_table_add(seen, *next))
                g_ptr_array_add(within, *next);
            /* The time that a step waits for another is not its own. */
            if (node->kind == NODE_WAIT)
                insert(behaviour, next, NODE_MARK)->text = STEP_MARKER;
        }
    }
    graph_order(behaviour);
}
