#include "refine/normal/antichain.h"

#include <stdlib.h>

#include "cspt/base/numbering.h"
#include "refine/store/hash.h"

/* A pair is compared with at most MOST_KEPT others. Which these are must not depend on the numbers of nodes,
 * so the sets of one size from one level are kept all together or not at all. */
enum { MOST_KEPT = 256, TRIAL_PAIRS = 1 << 18, WORTHWHILE_ONE_IN = 100 };

struct pair {
    uint32_t state, node, size;
    uint64_t key;
};

/* The nodes kept for one state are chained from the latest; index 0 ends a chain. */
struct link {
    uint32_t node, earlier, length;
};

struct antichain {
    const struct normal_form *form;
    size_t specification_words, state_bytes;
    struct budget *budget;
    struct numbering *states;
    uint32_t *latest; /* by state */
    struct link *links;
    size_t link_count;
    uint64_t *signatures; /* by node: one bit for the hash of each member */
    size_t signature_count;
    struct pair *level;
    size_t level_count;
    uint64_t *keys, offered, covered;
    uint32_t *nodes;
};

struct antichain *antichain_new(const struct normal_form *form, size_t specification_words,
                                size_t implementation_words, struct budget *budget)
{
    struct antichain *chain = g_new(struct antichain, 1);
    size_t state_bytes = implementation_words * sizeof(uint64_t);
    *chain = (struct antichain){.form = form,
                                .specification_words = specification_words,
                                .state_bytes = state_bytes,
                                .budget = budget,
                                .states = numbering_new(state_bytes, budget),
                                .link_count = 1};
    return chain;
}

void antichain_free(struct antichain *chain)
{
    if (chain == NULL)
        return;
    numbering_free(chain->states);
    budget_release(chain->latest);
    budget_release(chain->links);
    budget_release(chain->signatures);
    budget_release(chain->level);
    budget_release(chain->keys);
    budget_release(chain->nodes);
    g_free(chain);
}

bool antichain_offer(struct antichain *chain, const uint64_t *state, uint32_t node, uint64_t key)
{
    size_t known = numbering_count(chain->states);
    if (!budget_reserve(chain->budget, &chain->latest, known + 1, sizeof *chain->latest) ||
        !budget_reserve(chain->budget, &chain->level, chain->level_count + 1, sizeof *chain->level))
        return false;
    chain->latest[known] = 0;
    uint32_t number = numbering_add(chain->states, state, chain->state_bytes);
    if (number == NUMBERING_NONE)
        return false;
    chain->level[chain->level_count++] =
        (struct pair){number, node, normal_form_subset(chain->form, node).count, key};
    return true;
}

static bool sign_new_nodes(struct antichain *chain)
{
    size_t count = normal_form_size(chain->form).numbers, words = chain->specification_words;
    if (!budget_reserve(chain->budget, &chain->signatures, count, sizeof *chain->signatures))
        return false;
    for (; chain->signature_count < count; chain->signature_count++) {
        struct subset set = normal_form_subset(chain->form, chain->signature_count);
        uint64_t signature = 0;
        for (size_t i = 0; i < set.count; i++)
            signature |= UINT64_C(1) << hash_scale(hash_words(set.states + i * words, words), 64);
        chain->signatures[chain->signature_count] = signature;
    }
    return true;
}

static bool is_covered(const struct antichain *chain, const struct pair *pair)
{
    for (uint32_t link = chain->latest[pair->state]; link != 0; link = chain->links[link].earlier) {
        uint32_t other = chain->links[link].node;
        if ((chain->signatures[other] & ~chain->signatures[pair->node]) == 0 &&
            subset_is_within(normal_form_subset(chain->form, other),
                             normal_form_subset(chain->form, pair->node), chain->specification_words))
            return true;
    }
    return false;
}

static bool keep(struct antichain *chain, uint32_t state, const uint32_t *nodes, size_t count)
{
    uint32_t length = chain->latest[state] == 0 ? 0 : chain->links[chain->latest[state]].length;
    if (length + count > MOST_KEPT || chain->link_count + count >= UINT32_MAX)
        return true;
    if (!budget_reserve(chain->budget, &chain->links, chain->link_count + count, sizeof *chain->links))
        return false;
    for (size_t i = 0; i < count; i++) {
        chain->links[chain->link_count] = (struct link){nodes[i], chain->latest[state], ++length};
        chain->latest[state] = chain->link_count++;
    }
    return true;
}

static int compare_pairs(const void *first, const void *second)
{
    const struct pair *one = first, *other = second;
    if (one->state != other->state)
        return one->state < other->state ? -1 : 1;
    return (one->size > other->size) - (one->size < other->size);
}

bool antichain_prune(struct antichain *chain, const uint64_t **keys, const uint32_t **nodes, size_t *count)
{
    size_t total = chain->level_count, left = 0;
    chain->level_count = 0;
    if (!sign_new_nodes(chain) || !budget_reserve(chain->budget, &chain->keys, total, sizeof *chain->keys) ||
        !budget_reserve(chain->budget, &chain->nodes, total, sizeof *chain->nodes))
        return false;
    if (total > 1)
        qsort(chain->level, total, sizeof *chain->level, compare_pairs);
    for (size_t i = 0, group = 0; i < total; i++) {
        const struct pair *pair = &chain->level[i];
        if (!is_covered(chain, pair)) {
            chain->keys[left] = pair->key;
            chain->nodes[left++] = pair->node;
        }
        if (i + 1 == total || compare_pairs(pair, pair + 1) != 0) {
            if (!keep(chain, pair->state, chain->nodes + group, left - group))
                return false;
            group = left;
        }
        if (i % 1024 == 1023 && !budget_is_open(chain->budget))
            return false;
    }
    chain->offered += total;
    chain->covered += total - left;
    *keys = chain->keys;
    *nodes = chain->nodes;
    *count = left;
    return true;
}

bool antichain_pays(const struct antichain *chain)
{
    return chain->offered < TRIAL_PAIRS || chain->covered * WORTHWHILE_ONE_IN >= chain->offered;
}
