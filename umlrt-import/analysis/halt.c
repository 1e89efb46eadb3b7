/* `context()->abort()` only queues a command. A capsule takes it between steps, and then does no more. */
#include "umlrt-import/analysis/analysis.h"

static void add_halt(struct behaviour *behaviour)
{
    struct node *halted = graph_add_node(behaviour, NODE_EMIT, behaviour->start);
    halted->name = "halts";
    halted->event = event_new(behaviour_channel(behaviour, ROLE_HALTED, "", NULL));
    halted->next = graph_add_node(behaviour, NODE_WAIT, halted);
    halted->next->name = "halted";
    struct channel *command = behaviour_channel(behaviour, ROLE_HALT, "", NULL);
    UML_EACH (struct node, node, behaviour->nodes)
        if (node_is_resting(node))
            node_add_arm(behaviour, node, halted)->event = event_new(command);
    /* It must not hold up a capsule that has yet to halt. */
    UML_EACH (struct channel, channel, behaviour->channels)
        if (channel->role == ROLE_PERISH)
            node_add_arm(behaviour, halted->next, halted->next)->event = event_new(channel);
    graph_order(behaviour);
}

void add_halts(struct translation *translation)
{
    bool is_ordered = false;
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        is_ordered |= behaviour_find_channel(behaviour, ROLE_ORDER, "") != NULL;
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (is_ordered)
            add_halt(behaviour);
}
