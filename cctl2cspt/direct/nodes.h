/* Sets of a graph's nodes, as bits. They are small beside the graph, so they are not charged to the budget.
 * Free them with g_free. */
#ifndef CCTL2CSPT_DIRECT_NODES_H
#define CCTL2CSPT_DIRECT_NODES_H
#include "cctl2cspt/formula/fluents.h"

#define NO_NODE UINT32_MAX

struct nodes {
    size_t count; /* of all nodes, members or not */
    uint64_t bits[];
};

struct nodes *nodes_new(size_t count, bool full);
struct nodes *nodes_copy(const struct nodes *nodes);
/* These change their first argument, and return it. */
struct nodes *nodes_invert(struct nodes *nodes);
struct nodes *nodes_keep(struct nodes *nodes, const struct nodes *others);
struct nodes *nodes_join(struct nodes *nodes, const struct nodes *others);
struct nodes *nodes_toggle(struct nodes *nodes, const struct nodes *others);

/* The least member that is at least `from`, or NO_NODE. */
uint32_t nodes_next(const struct nodes *nodes, size_t from);

static inline bool nodes_has(const struct nodes *nodes, uint32_t node)
{
    return bit_get(nodes->bits, node);
}

static inline void nodes_put(struct nodes *nodes, uint32_t node, bool member)
{
    bit_put(nodes->bits, node, member);
}

static inline bool nodes_are_none(const struct nodes *nodes)
{
    return nodes_next(nodes, 0) == NO_NODE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is a name being declared. */
#define FOR_NODES(node, set)                                                                                 \
    for (uint32_t node = nodes_next(set, 0); node != NO_NODE; node = nodes_next(set, node + 1))
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
