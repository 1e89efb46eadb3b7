#include "cspt/compile/network/pack.h"

#include <string.h>

#include "cspt/compile/network/merge.h"

enum {
    WORD_BITS = 64,
    MOST_BITS = 3 * WORD_BITS,
    MOST_LEAVES = 128,
    /* Larger leaves would push the tables out of the cache. */
    PRODUCT_BITS = 13,
    CONTROLLED_BITS = 2,
    MOST_CONTROLLERS = 2,
    /* A rule with more clauses than this hardly ties any two of its leaves. */
    WIDEST_RULE = 16,
    /* In states and edges. */
    TOTAL_WORK = 1 << 20,
    WASTED_WORK = 1 << 15,
};

struct packer {
    struct network *network;
    size_t count, wanted_bits;
    /* For each pair of leaves: how many rules they share, and whether they have been tried as they are. */
    uint32_t *shared;
    bool *tried;
    size_t spent, wasted;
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

static bool can_merge(const struct network *network, size_t first, size_t second)
{
    const struct leaf *a = network_leaf(network, first), *b = network_leaf(network, second);
    return !a->pinned && !b->pinned && a->priority_scope == b->priority_scope && leaf_bits(a) > 0 &&
           leaf_bits(b) > 0;
}

/* Mostly the share of one leaf's rules that the other has too, and then a small product. 0 for no hope. */
static double promise(const struct packer *packer, size_t first, size_t second)
{
    const struct leaf *a = network_leaf(packer->network, first), *b = network_leaf(packer->network, second);
    const uint32_t *shared = packer->shared;
    size_t count = packer->count;
    if (shared[first * count + second] == 0 || packer->tried[first * count + second] ||
        !can_merge(packer->network, first, second))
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

static bool is_unfinished(const struct packer *packer)
{
    return total_bits(packer->network) > packer->wanted_bits && packer->spent < TOTAL_WORK &&
           packer->wasted < WASTED_WORK && budget_is_open(packer->network->budget);
}

/* Merges the leaves if that saves a bit. */
static void try_merging(struct packer *packer, const uint32_t *leaves, size_t count)
{
    struct network *network = packer->network;
    unsigned bits = 0;
    for (size_t i = 0; i < count; i++)
        bits += leaf_bits(network_leaf(network, leaves[i]));
    size_t limit = (size_t)1 << MIN(bits - 1, PRODUCT_BITS), work = network->clauses->len / 4;
    struct merger *merger = merger_new(network, leaves, count, false, limit);
    if (merger == NULL) {
        packer->wasted += work + 4 * limit;
        return;
    }
    packer->spent += work + lts_edge_count(merger_product(merger)->lts);
    merger_commit(merger);
    count_shared_rules(packer);
    for (size_t i = 0; i < packer->count; i++)
        packer->tried[leaves[0] * packer->count + i] = packer->tried[i * packer->count + leaves[0]] = false;
}

static bool moves(const struct network *network, const struct rule *rule, uint32_t leaf)
{
    NETWORK_FOR_CLAUSES(clause, network, rule)
    if (clause->kind == CLAUSE_MOVE && clause->subject == leaf)
        return true;
    return false;
}

/* Of the rules of leaves[0] that none of the other leaves has, the leaf that has the most, larger ones first.
 * leaves[0] itself if there are no such rules, or no such leaf. */
static uint32_t next_controller(const struct packer *packer, const uint32_t *leaves, size_t count,
                                bool *complete)
{
    const struct network *network = packer->network;
    size_t votes[MOST_LEAVES] = {0}, most = 0;
    for (size_t i = 0; i < network->rules->len; i++) {
        const struct rule *rule = network_rule(network, i);
        bool open = rule->fires && moves(network, rule, leaves[0]);
        for (size_t k = 1; open && k < count; k++)
            open = !moves(network, rule, leaves[k]);
        NETWORK_FOR_CLAUSES(clause, network, rule)
        if (open && clause->kind == CLAUSE_MOVE)
            votes[clause->subject]++;
    }
    *complete = votes[leaves[0]] == 0;
    uint32_t best = leaves[0];
    for (uint32_t i = 0; i < packer->count; i++) {
        if (i == leaves[0] || votes[i] == 0 || !can_merge(network, leaves[0], i))
            continue;
        size_t score = votes[i] * WORD_BITS + leaf_bits(network_leaf(network, i));
        if (score > most)
            most = score, best = i;
    }
    return best;
}

/* A lock or a flag that moves only with a few other leaves is often a function of them, and then free. */
static void absorb_if_controlled(struct packer *packer, uint32_t leaf)
{
    uint32_t leaves[1 + MOST_CONTROLLERS] = {leaf};
    bool complete = false;
    for (size_t count = 1;; count++) {
        uint32_t next = next_controller(packer, leaves, count, &complete);
        if (complete && count > 1)
            try_merging(packer, leaves, count);
        if (next == leaf || count == G_N_ELEMENTS(leaves))
            return;
        leaves[count] = next;
    }
}

bool network_pack(struct network *network, bool always)
{
    size_t count = network->leaves->len, wanted_bits = always ? 0 : WORD_BITS;
    if (count > MOST_LEAVES || total_bits(network) <= wanted_bits || total_bits(network) > MOST_BITS)
        return true;
    for (size_t i = 0; i < count; i++)
        if (network_leaf(network, i) != NULL && network_leaf(network, i)->lts == NULL)
            return true;
    g_autofree uint32_t *shared = g_new(uint32_t, count * count);
    g_autofree bool *tried = g_new0(bool, count *count);
    struct packer packer = {
        .network = network, .count = count, .wanted_bits = wanted_bits, .shared = shared, .tried = tried};
    count_shared_rules(&packer);
    for (uint32_t i = 0; i < count && is_unfinished(&packer); i++)
        if (network_leaf(network, i) != NULL && leaf_bits(network_leaf(network, i)) <= CONTROLLED_BITS)
            absorb_if_controlled(&packer, i);
    packer.wasted = 0;
    for (uint32_t pair[2] = {0}; is_unfinished(&packer) && choose_pair(&packer, pair);) {
        tried[pair[0] * count + pair[1]] = true;
        try_merging(&packer, pair, 2);
    }
    return budget_is_open(network->budget);
}
