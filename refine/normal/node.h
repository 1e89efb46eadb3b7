/* A node of a normal form, laid out for the search: a small hash table from events to nodes, followed by the
 * minimal acceptances. */
#ifndef REFINE_NORMAL_NODE_H
#define REFINE_NORMAL_NODE_H
#include "cspt/base/arena.h"
#include "refine/normal/subset.h"

/* Targets that are not nodes: the event is impossible, or anything at all may follow it. */
#define NODE_NONE UINT32_MAX
#define NODE_CHAOS (UINT32_MAX - 1)
#define NODE_NO_EVENT UINT32_MAX

struct node_edge {
    event_id event; /* NODE_NO_EVENT in a free slot, whose target is NODE_NONE */
    uint32_t target;
    /* Where in `data` the acceptances that begin with this event are: each a count and that many slots, up to
     * a count of 0. */
    uint32_t acceptances;
};

struct normal_node {
    uint32_t mask; /* one less than the number of slots */
    bool may_refuse_all;
    const uint32_t *data;
    struct node_edge slots[];
};

/* Has an edge for tau and for each event of `moves`, whose targets the caller must set. Keeps the minimal
 * ones of `offers` as its acceptances; with NULL, it must offer all its events. NULL once the budget has
 * ended. */
struct normal_node *node_new(const struct moves *moves, const struct offers *offers, struct arena *arena,
                             struct budget *budget);

/* The event's slot, or a free one. */
static inline uint32_t node_slot(const struct normal_node *node, event_id event)
{
    uint32_t slot = (event + (event >> 4) * 0x9e3779b1U / 0x1000) & node->mask;
    while (node->slots[slot].event != event && node->slots[slot].event != NODE_NO_EVENT)
        slot = (slot + 1) & node->mask;
    return slot;
}

/* Whether a stable state with the events of `count` slots offers enough. `marks` has an entry for each of the
 * node's slots, all false before and after. */
bool node_accepts(const struct normal_node *node, const uint32_t *slots, size_t count, bool *marks);
/* Appends a struct event_set for each acceptance, the small ones first. */
void node_acceptances(const struct normal_node *node, GPtrArray *sets);
#endif
