/* The store cuts a wide state into halves and shares them, which works best if leaves that move together lie
 * together. Leaves that are expanded on demand come last, since their high bits are seldom set. */
#include "cspt/compile/network/layout.h"

/* A rule with more leaves than this says little about which of them belong together. */
enum { MOST_NEIGHBOURS = 4 };

/* For each leaf, the other leaves of its narrow rules, once for each rule. */
static GPtrArray *find_neighbours(const struct network *network)
{
    GPtrArray *neighbours = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < network->leaves->len; i++)
        g_ptr_array_add(neighbours, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    for (size_t i = 0; i < network->rules->len; i++) {
        const struct rule *rule = network_rule(network, i);
        if (rule->retired || rule->clause_count > MOST_NEIGHBOURS)
            continue;
        NETWORK_FOR_CLAUSES(one, network, rule)
        NETWORK_FOR_CLAUSES(other, network, rule)
        if (one != other && one->kind == CLAUSE_MOVE && other->kind == CLAUSE_MOVE)
            g_array_append_val(neighbours->pdata[one->subject], other->subject);
    }
    return neighbours;
}

/* The commonest of `neighbours` that is still `waiting`, or UINT32_MAX. `votes` is all zero before and after.
 */
static uint32_t closest(const GArray *neighbours, const bool *waiting, uint32_t *votes)
{
    uint32_t best = UINT32_MAX;
    for (size_t i = 0; i < neighbours->len; i++) {
        uint32_t leaf = g_array_index(neighbours, uint32_t, i);
        if (waiting[leaf] && ++votes[leaf] > (best == UINT32_MAX ? 0 : votes[best]))
            best = leaf;
    }
    for (size_t i = 0; i < neighbours->len; i++)
        votes[g_array_index(neighbours, uint32_t, i)] = 0;
    return best;
}

static void order_leaves(const struct network *network, struct layout *layout)
{
    size_t count = network->leaves->len;
    g_autoptr(GPtrArray) neighbours = find_neighbours(network);
    g_autofree bool *waiting = g_new(bool, count);
    g_autofree uint32_t *votes = g_new0(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        waiting[i] = network_leaf(network, i) != NULL && network_leaf(network, i)->lts != NULL;
    for (uint32_t start = 0; start < count; start++) {
        for (uint32_t leaf = start; leaf < count && waiting[leaf];
             leaf = closest(neighbours->pdata[leaf], waiting, votes)) {
            waiting[leaf] = false;
            layout->order[layout->count++] = leaf;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (network_leaf(network, i) != NULL && network_leaf(network, i)->lts == NULL)
            layout->order[layout->count++] = i;
}

struct layout layout_new(const struct network *network)
{
    struct layout layout = {.fields = g_new0(struct field, network->leaves->len),
                            .order = g_new(uint32_t, network->leaves->len)};
    order_leaves(network, &layout);
    for (size_t i = 0; i < layout.count; i++) {
        unsigned bits = leaf_bits(network_leaf(network, layout.order[i]));
        if (bits == 0)
            continue;
        if (layout.bits % 64 + bits > 64)
            layout.bits += 64 - layout.bits % 64;
        layout.fields[layout.order[i]] =
            (struct field){layout.bits / 64, layout.bits % 64, (1ULL << bits) - 1};
        layout.bits += bits;
    }
    layout.bits = MAX(layout.bits, 1);
    layout.words = (layout.bits + 63) / 64;
    return layout;
}

void layout_clear(struct layout *layout)
{
    g_free(layout->fields);
    g_free(layout->order);
}
