#include "cspt/compile/network/pack.h"

#include <string.h>

#include "cspt/compile/network/merge.h"

enum {
    WORD_BITS = 64,
    MOST_BITS = 3 * WORD_BITS,
    MOST_LEAVES = 128,
    /* Larger leaves would push the tables out of the cache. */
    LARGEST_PRODUCT = 1 << 13,
    /* A rule with more clauses than this hardly ties any two of its leaves. */
    WIDEST_RULE = 16,
    /* In states and edges. */
    TOTAL_WORK = 1 << 20,
    WASTED_WORK = 1 << 16,
};

struct packer {
    struct network *network;
    size_t count;
    /* For each pair of leaves: how many rules they share, and whether they have been tried as they are. */
    uint32_t *shared;
    bool *tried;
};

static size_t total_bits(const struct network *network)
{
    size_t bits = 0;
    for (size_t i = 0; i < network->leaves->len; i++)
        bits += network_leaf(network, i) == NULL ? 0 : leaf_bits(network_leaf(network, i));
    return bits;
}

static void count_shared_rules(struct packer *packer)
{
    const struct network *network = packer->network;
    memset(packer->shared, 0, packer->count * packer->count * sizeof *packer->shared);
    for (size_t i = 0; i < network->rules->len; i++) {
        const struct rule *rule = network_rule(network, i);
        if (!rule->fires || rule->clause_count > WIDEST_RULE)
            continue;
        NETWORK_FOR_CLAUSES(one, network, rule)
        NETWORK_FOR_CLAUSES(other, network, rule)
        if (one->kind == CLAUSE_MOVE && other->kind == CLAUSE_MOVE)
            packer->shared[one->subject * packer->count + other->subject]++;
    }
}

/* Mostly the share of one leaf's rules that the other has too, and then a small product. 0 for no hope. */
static double promise(const struct packer *packer, size_t first, size_t second)
{
    const struct leaf *a = network_leaf(packer->network, first), *b = network_leaf(packer->network, second);
    const uint32_t *shared = packer->shared;
    size_t count = packer->count;
    if (shared[first * count + second] == 0 || packer->tried[first * count + second] || a->pinned ||
        b->pinned || a->priority_scope != b->priority_scope || leaf_bits(a) == 0 || leaf_bits(b) == 0)
        return 0;
    double share = (double)shared[first * count + second] /
                   MIN(shared[first * count + first], shared[second * count + second]);
    return share * share * share / (leaf_bits(a) + leaf_bits(b));
}

static bool choose_pair(const struct packer *packer, uint32_t *pair)
{
    double best = 0;
    for (uint32_t first = 0; first < packer->count; first++) {
        for (uint32_t second = first + 1; second < packer->count; second++) {
            double value = promise(packer, first, second);
            if (value > best)
                best = value, pair[0] = first, pair[1] = second;
        }
    }
    return best > 0;
}

/* Returns the work that it took. */
static size_t try_pair(struct packer *packer, const uint32_t *pair, bool *merged)
{
    struct network *network = packer->network;
    unsigned bits = leaf_bits(network_leaf(network, pair[0])) + leaf_bits(network_leaf(network, pair[1]));
    size_t limit = MIN((size_t)1 << (bits - 1), LARGEST_PRODUCT), work = network->clauses->len / 4;
    struct merger *merger = merger_new(network, pair, 2, false, limit);
    packer->tried[pair[0] * packer->count + pair[1]] = true;
    *merged = merger != NULL;
    if (merger == NULL)
        return work + 4 * limit;
    work += lts_edge_count(merger_product(merger)->lts);
    merger_commit(merger);
    count_shared_rules(packer);
    for (size_t i = 0; i < packer->count; i++)
        packer->tried[pair[0] * packer->count + i] = packer->tried[i * packer->count + pair[0]] = false;
    return work;
}

bool network_pack(struct network *network)
{
    size_t count = network->leaves->len;
    if (total_bits(network) <= WORD_BITS || total_bits(network) > MOST_BITS || count > MOST_LEAVES)
        return true;
    for (size_t i = 0; i < count; i++)
        if (network_leaf(network, i) != NULL && network_leaf(network, i)->lts == NULL)
            return true;
    g_autofree uint32_t *shared = g_new(uint32_t, count * count);
    g_autofree bool *tried = g_new0(bool, count *count);
    struct packer packer = {network, count, shared, tried};
    count_shared_rules(&packer);
    uint32_t pair[2] = {0};
    for (size_t spent = 0, wasted = 0; total_bits(network) > WORD_BITS && spent < TOTAL_WORK &&
                                       wasted < WASTED_WORK && budget_is_open(network->budget) &&
                                       choose_pair(&packer, pair);) {
        bool merged = false;
        size_t work = try_pair(&packer, pair, &merged);
        spent += work;
        wasted += merged ? 0 : work;
    }
    return budget_is_open(network->budget);
}
