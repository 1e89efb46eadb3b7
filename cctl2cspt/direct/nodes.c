/* Invariant: the bits from `count` on are 0. */
#include "cctl2cspt/direct/nodes.h"

#include <string.h>

static size_t words_for(size_t count)
{
    return count / 64 + 1;
}

static size_t bytes_for(size_t count)
{
    return sizeof(struct nodes) + words_for(count) * sizeof(uint64_t);
}

struct nodes *nodes_new(size_t count, bool full)
{
    struct nodes *nodes = g_malloc0(bytes_for(count));
    nodes->count = count;
    return full ? nodes_invert(nodes) : nodes;
}

struct nodes *nodes_copy(const struct nodes *nodes)
{
    return g_memdup2(nodes, bytes_for(nodes->count));
}

struct nodes *nodes_invert(struct nodes *nodes)
{
    for (size_t i = 0; i < nodes->count / 64; i++)
        nodes->bits[i] = ~nodes->bits[i];
    nodes->bits[nodes->count / 64] ^= (UINT64_C(1) << nodes->count % 64) - 1;
    return nodes;
}

struct nodes *nodes_keep(struct nodes *nodes, const struct nodes *others)
{
    for (size_t i = 0; i < words_for(nodes->count); i++)
        nodes->bits[i] &= others->bits[i];
    return nodes;
}

struct nodes *nodes_join(struct nodes *nodes, const struct nodes *others)
{
    for (size_t i = 0; i < words_for(nodes->count); i++)
        nodes->bits[i] |= others->bits[i];
    return nodes;
}

struct nodes *nodes_toggle(struct nodes *nodes, const struct nodes *others)
{
    for (size_t i = 0; i < words_for(nodes->count); i++)
        nodes->bits[i] ^= others->bits[i];
    return nodes;
}

uint32_t nodes_next(const struct nodes *nodes, size_t from)
{
    if (from >= nodes->count)
        return NO_NODE;
    size_t word = from / 64;
    uint64_t bits = nodes->bits[word] & UINT64_MAX << from % 64;
    while (bits == 0 && ++word < words_for(nodes->count))
        bits = nodes->bits[word];
    return bits == 0 ? NO_NODE : word * 64 + __builtin_ctzll(bits);
}
