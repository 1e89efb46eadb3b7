/* Compositional minimisation in the manner of Crouzen and Lang, "Smart Reduction" (FASE 2011), with a simpler
 * measure: always merge the leaves of the hidden rule whose product can be smallest. That keeps the tree of
 * mergers balanced, and leaves the last and largest product to the search. */
#include "cspt/compile/network/minimise.h"

#include "cspt/compile/network/merge.h"

enum {
    /* A product is not tried if the sizes of its leaves multiply to more than this. */
    LARGEST_BOUND = 1 << 16,
    LARGEST_PRODUCT = 1 << 13,
    /* In states and edges: what may be spent in all, and of that on products that turn out to be no use. */
    TOTAL_WORK = 1 << 21,
    WASTED_WORK = 1 << 16,
    /* Looking at so many clauses costs as much as one edge. */
    CLAUSES_PER_EDGE = 16,
    STATES_OF_LONG_LEAF = 32,
};

struct minimiser {
    struct network *network;
    const struct compile_options *options;
    bool *tried; /* for each rule: its leaves, as they now are, have been tried */
    size_t spent, wasted;
};

/* SIZE_MAX if the rule offers nothing to merge. */
static size_t product_bound(const struct network *network, const struct rule *rule)
{
    if (!rule_is_mergeable_tau(network, rule) || network_clauses(network, rule)->low == EVENT_TAU)
        return SIZE_MAX;
    size_t bound = 1;
    NETWORK_FOR_CLAUSES(clause, network, rule)
    {
        const struct lts *lts = network_leaf(network, clause->subject)->lts;
        bound *= lts->state_count;
        if (bound > LARGEST_BOUND || lts_edge_count(lts) > LARGEST_BOUND)
            return SIZE_MAX;
    }
    return bound;
}

static const struct rule *most_promising(const struct minimiser *minimiser)
{
    const struct rule *best = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < minimiser->network->rules->len; i++) {
        const struct rule *rule = network_rule(minimiser->network, i);
        size_t bound = minimiser->tried[i] ? SIZE_MAX : product_bound(minimiser->network, rule);
        if (bound < least)
            least = bound, best = rule;
    }
    return best;
}

/* After a merger, the rules of the product are worth another try; after a failure, those with the very same
 * leaves are not. */
static void note_attempt(struct minimiser *minimiser, const uint32_t *leaves, size_t count, bool merged)
{
    const struct network *network = minimiser->network;
    g_autofree bool *is_member = g_new0(bool, network->leaves->len);
    for (size_t i = 0; i < count; i++)
        is_member[leaves[i]] = true;
    for (size_t i = 0; i < network->rules->len; i++) {
        const struct rule *rule = network_rule(network, i);
        size_t inside = 0;
        NETWORK_FOR_CLAUSES(clause, network, rule)
        inside += clause->kind == CLAUSE_MOVE && is_member[clause->subject];
        if (merged ? inside > 0 : inside == count && inside == rule->clause_count)
            minimiser->tried[i] = !merged;
    }
}

static void try_merging(struct minimiser *minimiser, const struct rule *rule)
{
    struct network *network = minimiser->network;
    size_t count = rule->clause_count;
    g_autofree uint32_t *leaves = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        leaves[i] = network_clauses(network, rule)[i].subject;
    size_t work = network->clauses->len / CLAUSES_PER_EDGE;
    struct merger *merger = merger_new(network, leaves, count, true, LARGEST_PRODUCT);
    bool pays = false;
    if (merger != NULL) {
        struct leaf *product = merger_product(merger);
        work += product->lts->state_count + lts_edge_count(product->lts);
        pays = leaf_reduce(product, COMPRESSION_BRANCHING, minimiser->options) && product->unreduced != NULL;
        (pays ? merger_commit : merger_abandon)(merger);
    } else {
        work += 4 * (size_t)LARGEST_PRODUCT;
    }
    minimiser->spent += work;
    minimiser->wasted += pays ? 0 : work;
    note_attempt(minimiser, leaves, count, pays);
}

bool network_minimise(struct network *network, const struct compile_options *options)
{
    for (size_t i = 0; i < network->leaves->len; i++) {
        struct leaf *leaf = network_leaf(network, i);
        if (leaf->literal && leaf->lts != NULL && !leaf_reduce(leaf, COMPRESSION_BRANCHING, options))
            return false;
    }
    g_autofree bool *tried = g_new0(bool, network->rules->len);
    struct minimiser minimiser = {network, options, tried, 0, 0};
    while (minimiser.spent < TOTAL_WORK && minimiser.wasted < WASTED_WORK &&
           budget_is_open(network->budget)) {
        const struct rule *rule = most_promising(&minimiser);
        if (rule == NULL)
            break;
        try_merging(&minimiser, rule);
    }
    return budget_is_open(network->budget);
}

bool network_shorten_leaves(struct network *network, const struct compile_options *options)
{
    g_autofree bool *tried = g_new0(bool, network->rules->len);
    struct minimiser minimiser = {network, options, tried, 0, 0};
    for (size_t i = 0;
         i < network->rules->len && minimiser.spent < TOTAL_WORK && budget_is_open(network->budget); i++) {
        const struct rule *rule = network_rule(network, i);
        size_t states = tried[i] || rule->clause_count != 1 ? 0 : product_bound(network, rule);
        if (states >= STATES_OF_LONG_LEAF && states <= LARGEST_PRODUCT)
            try_merging(&minimiser, rule);
    }
    return budget_is_open(network->budget);
}
