/* Products of minimised leaves. If one is too large, neighbours are merged and minimised first, in the order
 * of refine/compose/compose.c. */
#include "fcva/certify/proofs.h"
#include "refine/compose/sharing.h"

/* A leaf is held whole, and a pair is merged, up to these fractions of the limit. */
enum { LEAF_FRACTION = 32, PAIR_FRACTION = 4, LEAST_WHOLE_PROCESS = 5000, CAPSULE_FORESIGHT = 128 };

static bool is_queue(const struct prover *prover, const struct component *component)
{
    return g_hash_table_size(prover->capsules) > 0 && !g_hash_table_contains(prover->capsules, component);
}

struct draft *leaf_of_component(struct prover *prover, const struct component *component, bool ending)
{
    return draft_leaf(prover->drafts,
                      json_pack("{s:s, s:o, s:o*, s:o*}", "rule", "component", "name",
                                text_value(component->name.full), "ending", ending ? json_true() : NULL,
                                "foresight",
                                is_queue(prover, component) ? NULL : json_integer(CAPSULE_FORESIGHT)));
}

bool is_buffer(const struct prover *prover, const struct draft *leaf)
{
    const GPtrArray *components = leaf->automaton->provenance.scope.components;
    return components->len == 1 && is_queue(prover, components->pdata[0]);
}

struct draft *whole_if_small(struct prover *prover, struct draft *leaf, size_t limit)
{
    size_t least = g_hash_table_size(prover->capsules) > 0 ? 0 : LEAST_WHOLE_PROCESS;
    /* Limits that are close together would each unfold the leaf again. */
    size_t rounded = (size_t)1 << g_bit_storage(MAX(least, limit / LEAF_FRACTION)) >> 1;
    return is_buffer(prover, leaf) ? NULL : draft_whole(prover->drafts, leaf, rounded);
}

static const struct event_set *alphabet_of(const GPtrArray *parts, guint index)
{
    return ((const struct draft *)parts->pdata[index])->automaton->provenance.alphabet;
}

static struct sharing sharing_of(const GPtrArray *parts)
{
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, parts->len + 1);
    for (guint i = 0; i < parts->len; i++)
        alphabets[i] = alphabet_of(parts, i);
    return sharing_new(alphabets, parts->len);
}

/* The events of `alphabet` that are kept, or that have a holder other than `first` and `second`. */
static struct event_set *seen_outside(const struct event_set *alphabet, const struct sharing *sharing,
                                      guint first, guint second, const struct event_set *kept)
{
    struct event_set *seen = event_set_new(alphabet->items, alphabet->count);
    seen->count = 0;
    for (size_t i = 0; i < alphabet->count; i++) {
        struct holders holders = sharing_holders(sharing, alphabet->items[i]);
        bool is_seen = event_set_has(kept, alphabet->items[i]);
        for (uint32_t k = 0; k < holders.count && !is_seen; k++)
            is_seen = holders.items[k] != first && holders.items[k] != second;
        if (is_seen)
            seen->items[seen->count++] = alphabet->items[i];
    }
    return seen;
}

GPtrArray *events_seen(const GPtrArray *parts, const struct event_set *kept)
{
    struct sharing sharing = sharing_of(parts);
    GPtrArray *seen = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < parts->len; i++)
        g_ptr_array_add(seen, seen_outside(alphabet_of(parts, i), &sharing, i, i, kept));
    sharing_clear(&sharing);
    return seen;
}

struct merger {
    guint first, second, neighbours;
    double states;
};

struct merging {
    struct prover *prover;
    GPtrArray *parts;
    struct composing composing;
    struct sharing sharing;
    GPtrArray *too_large; /* pairs of parts, back to back */
};

static double size_of(const struct merging *merging, guint index)
{
    const struct automaton *automaton = ((const struct draft *)merging->parts->pdata[index])->automaton;
    return automaton->leaf == NULL ? automaton->count : (double)merging->composing.limit;
}

static bool was_too_large(const struct merging *merging, struct merger merger)
{
    for (guint i = 0; i < merging->too_large->len; i += 2)
        if (merging->too_large->pdata[i] == merging->parts->pdata[merger.first] &&
            merging->too_large->pdata[i + 1] == merging->parts->pdata[merger.second])
            return true;
    return false;
}

/* Its `neighbours` are G_MAXUINT if there is none. */
static struct merger choose_merger(const struct merging *merging)
{
    struct merger best = {.neighbours = G_MAXUINT};
    g_autofree guint *met = g_new0(guint, merging->parts->len),
                     *neighbours = g_new(guint, merging->parts->len);
    for (guint part = 0; part < merging->parts->len; part++) {
        const struct event_set *alphabet = alphabet_of(merging->parts, part);
        guint count = 0;
        for (size_t i = 0; i < alphabet->count; i++) {
            struct holders holders = sharing_holders(&merging->sharing, alphabet->items[i]);
            for (uint32_t k = 0; alphabet->items[i] != EVENT_TICK && k < holders.count; k++) {
                if (holders.items[k] != part && met[holders.items[k]] != part + 1)
                    neighbours[count++] = holders.items[k];
                met[holders.items[k]] = part + 1;
            }
        }
        for (guint i = 0; count <= best.neighbours && i < count; i++) {
            struct merger merger = {MIN(part, neighbours[i]), MAX(part, neighbours[i]), count,
                                    size_of(merging, part) * size_of(merging, neighbours[i])};
            if ((count < best.neighbours || merger.states < best.states) && !was_too_large(merging, merger))
                best = merger;
        }
    }
    return best;
}

/* Returns how many states it took. */
static size_t merge(struct merging *merging, struct merger merger)
{
    struct drafts *drafts = merging->prover->drafts;
    g_autoptr(GPtrArray) pair = g_ptr_array_new();
    g_ptr_array_add(pair, merging->parts->pdata[merger.first]);
    g_ptr_array_add(pair, merging->parts->pdata[merger.second]);
    struct draft *product =
        draft_product(drafts, json_object(), pair, merging->composing.limit / PAIR_FRACTION);
    if (product == NULL) {
        g_ptr_array_extend(merging->too_large, pair, NULL, NULL);
        return merging->composing.limit / PAIR_FRACTION;
    }
    g_autofree struct event_set *kept =
        seen_outside(product->automaton->provenance.alphabet, &merging->sharing, merger.first, merger.second,
                     merging->composing.kept);
    merging->parts->pdata[merger.first] = draft_minimal(drafts, product, kept);
    g_ptr_array_remove_index(merging->parts, merger.second);
    return product->automaton->count;
}

static void merge_parts(struct prover *prover, GPtrArray *parts, struct composing composing)
{
    enum { ALLOWANCE_PER_PART = 500 };
    g_autoptr(GPtrArray) too_large = g_ptr_array_new();
    struct merging merging = {prover, parts, composing, .too_large = too_large};
    const struct checker *checker = prover->drafts->checker;
    size_t allowance = 2 * composing.limit + ALLOWANCE_PER_PART * (size_t)parts->len;
    for (size_t spent = 0; parts->len > 2 && spent < allowance && checker->work <= checker->work_limit;) {
        merging.sharing = sharing_of(parts);
        struct merger merger = choose_merger(&merging);
        spent += merger.neighbours == G_MAXUINT ? allowance : merge(&merging, merger);
        sharing_clear(&merging.sharing);
    }
}

static struct draft *reduced_product(struct drafts *drafts, const GPtrArray *parts,
                                     struct composing composing)
{
    if (parts->len == 1 && ((struct draft *)parts->pdata[0])->automaton->leaf == NULL)
        return parts->pdata[0];
    struct draft *product =
        draft_product(drafts,
                      json_pack("{s:o, s:o*}", "observed", drafts_names(drafts, composing.observed), "single",
                                composing.branching ? json_true() : NULL),
                      parts, composing.limit);
    /* The smallest ample sets can put a step off for ever, though only where time can stop. */
    return product != NULL || drafts->checker->fault != FAULT_INVALID
               ? product
               : draft_product(drafts, json_object(), parts, composing.limit);
}

struct draft *compose_leaves(struct prover *prover, const GPtrArray *leaves, struct composing composing)
{
    g_autoptr(GPtrArray) seen = events_seen(leaves, composing.kept), parts = g_ptr_array_new();
    for (guint i = 0; i < leaves->len; i++) {
        struct draft *leaf = leaves->pdata[i];
        struct draft *whole = leaf->automaton->provenance.scope.components->len == 0
                                  ? NULL
                                  : whole_if_small(prover, leaf, composing.limit);
        g_ptr_array_add(parts, whole == NULL ? leaf : draft_minimal(prover->drafts, whole, seen->pdata[i]));
    }
    struct draft *product = reduced_product(prover->drafts, parts, composing);
    if (product != NULL || composing.flat)
        return product;
    merge_parts(prover, parts, composing);
    return reduced_product(prover->drafts, parts, composing);
}
