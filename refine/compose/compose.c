#include "refine/compose/compose.h"

/* An element is held whole, and a pair is merged, up to these fractions of the limit on states. */
enum { ELEMENT_FRACTION = 32, PAIR_FRACTION = 4, ALLOWANCE_PER_PART = 500 };

static struct event_set *asked_for(const struct composition *composition)
{
    const struct event_set *sets[] = {composition->search.observed, composition->search.forbidden,
                                      composition->noted};
    return sharing_union(sets, G_N_ELEMENTS(sets));
}

/* The events of `alphabet` that are asked for, or that have a holder other than `first` and `second`. */
static struct event_set *seen_outside(const struct event_set *alphabet, const struct sharing *sharing,
                                      uint32_t first, uint32_t second, const struct event_set *asked)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < alphabet->count; i++) {
        struct holders holders = sharing_holders(sharing, alphabet->items[i]);
        bool seen = event_set_has(asked, alphabet->items[i]);
        for (uint32_t k = 0; k < holders.count && !seen; k++)
            seen = holders.items[k] != first && holders.items[k] != second;
        if (seen)
            g_array_append_val(kept, alphabet->items[i]);
    }
    return event_set_new((const event_id *)kept->data, kept->len);
}

GPtrArray *compose_parts(const struct composition *composition)
{
    const GPtrArray *scope = composition->scope;
    g_autofree struct event_set *asked = asked_for(composition);
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, scope->len + 1);
    for (guint i = 0; i < scope->len; i++)
        alphabets[i] = ((const struct element *)scope->pdata[i])->alphabet;
    struct sharing sharing = sharing_new(alphabets, scope->len);
    GPtrArray *parts = g_ptr_array_new();
    for (guint i = 0; parts != NULL && i < scope->len; i++) {
        g_autofree struct event_set *kept = seen_outside(alphabets[i], &sharing, i, i, asked);
        if (event_set_has(asked, EVENT_ENDED))
            sharing_add_event(&kept, EVENT_ENDED);
        struct part *part = element_part(
            scope->pdata[i], &(struct concealment){kept, composition->residue, composition->marked},
            composition->search.state_limit / ELEMENT_FRACTION);
        if (part != NULL)
            g_ptr_array_add(parts, part);
        else
            g_clear_pointer(&parts, g_ptr_array_unref);
    }
    sharing_clear(&sharing);
    return parts;
}

struct pair {
    uint32_t first, second;
    uint32_t fewest_neighbours;
    double states;
};

struct merging {
    const struct composition *composition;
    struct event_set *asked;
    GPtrArray *parts, *made;
    GPtrArray *too_large; /* pairs of parts, back to back */
    struct sharing sharing;
    size_t work;
};

static struct part *part_at(const struct merging *merging, uint32_t index)
{
    return merging->parts->pdata[index];
}

static double size_of(const struct merging *merging, uint32_t index)
{
    const struct lts *lts = automaton_lts(part_at(merging, index)->automaton);
    return lts != NULL ? lts->state_count : (double)merging->composition->search.state_limit;
}

static bool was_too_large(const struct merging *merging, const struct pair *pair)
{
    for (guint i = 0; i < merging->too_large->len; i += 2) {
        if (merging->too_large->pdata[i] == part_at(merging, MIN(pair->first, pair->second)) &&
            merging->too_large->pdata[i + 1] == part_at(merging, MAX(pair->first, pair->second)))
            return true;
    }
    return false;
}

/* Fills `neighbours`, using `met` (by part) to list each once. */
static void list_neighbours(const struct merging *merging, uint32_t part, uint32_t *met, GArray *neighbours)
{
    const struct event_set *alphabet = part_at(merging, part)->alphabet;
    g_array_set_size(neighbours, 0);
    for (size_t i = 0; i < alphabet->count; i++) {
        struct holders holders = sharing_holders(&merging->sharing, alphabet->items[i]);
        for (uint32_t k = 0; alphabet->items[i] != EVENT_ENDED && k < holders.count; k++) {
            if (holders.items[k] != part && met[holders.items[k]] != part + 1)
                g_array_append_val(neighbours, holders.items[k]);
            met[holders.items[k]] = part + 1;
        }
    }
}

/* Working inwards from the parts with fewest neighbours keeps interfaces narrow, and lets sources of messages
 * bound what lies downstream of them. */
static bool choose_pair(const struct merging *merging, struct pair *best)
{
    g_autofree uint32_t *met = g_new0(uint32_t, merging->parts->len);
    g_autoptr(GArray) neighbours = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    *best = (struct pair){.fewest_neighbours = UINT32_MAX};
    for (uint32_t part = 0; part < merging->parts->len; part++) {
        list_neighbours(merging, part, met, neighbours);
        for (guint i = 0; neighbours->len <= best->fewest_neighbours && i < neighbours->len; i++) {
            uint32_t other = g_array_index(neighbours, uint32_t, i);
            struct pair pair = {part, other, neighbours->len,
                                size_of(merging, part) * size_of(merging, other)};
            if ((pair.fewest_neighbours < best->fewest_neighbours || pair.states < best->states) &&
                !was_too_large(merging, &pair))
                *best = pair;
        }
    }
    return best->fewest_neighbours != UINT32_MAX;
}

static void merge_pair(struct merging *merging, uint32_t first, uint32_t second, struct budget *budget)
{
    const struct composition *composition = merging->composition;
    struct part *pair[] = {part_at(merging, first), part_at(merging, second)}, *merged = NULL;
    struct product_options options = {.state_limit = MAX(1, composition->search.state_limit / PAIR_FRACTION),
                                      .threads = composition->search.threads};
    struct product *product = product_explore(pair, 2, &options, budget);
    merging->work +=
        product->graph.lts != NULL ? product->graph.lts->state_count : composition->search.state_limit;
    if (product->graph.outcome == GRAPH_COMPLETE) {
        g_autofree struct event_set *alphabet = event_set_union(pair[0]->alphabet, pair[1]->alphabet);
        g_autofree struct event_set *kept =
            seen_outside(alphabet, &merging->sharing, first, second, merging->asked);
        merged =
            product_minimise(product, &(struct concealment){kept, composition->residue, composition->marked});
    }
    if (merged == NULL) {
        g_ptr_array_add(merging->too_large, pair[0]);
        g_ptr_array_add(merging->too_large, pair[1]);
        product_free(product);
        return;
    }
    g_ptr_array_add(merging->made, merged);
    merging->parts->pdata[first] = merged;
    g_ptr_array_remove_index(merging->parts, second);
}

/* Replaces some of `parts` by merged ones, and returns all that it made. */
static GPtrArray *merge_parts(const struct composition *composition, GPtrArray *parts, struct budget *budget)
{
    g_autofree struct event_set *asked = asked_for(composition);
    g_autoptr(GPtrArray) too_large = g_ptr_array_new();
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, parts->len);
    struct merging merging = {composition, asked, parts, g_ptr_array_new(), too_large, {0}, 0};
    size_t allowance = 2 * composition->search.state_limit + ALLOWANCE_PER_PART * parts->len;
    for (bool more = true; more && parts->len > 2 && merging.work < allowance && budget_is_open(budget);) {
        for (guint i = 0; i < parts->len; i++)
            alphabets[i] = part_at(&merging, i)->alphabet;
        merging.sharing = sharing_new(alphabets, parts->len);
        struct pair pair;
        more = choose_pair(&merging, &pair);
        if (more)
            merge_pair(&merging, MIN(pair.first, pair.second), MAX(pair.first, pair.second), budget);
        sharing_clear(&merging.sharing);
    }
    return merging.made;
}

struct product *compose(const struct composition *composition, struct budget *budget)
{
    g_autoptr(GPtrArray) parts = compose_parts(composition);
    if (parts == NULL)
        return g_new0(struct product, 1);
    struct product *product =
        product_explore((struct part **)parts->pdata, parts->len, &composition->search, budget);
    if (product->graph.outcome != GRAPH_TOO_LARGE || composition->flat)
        return product;
    GPtrArray *made = merge_parts(composition, parts, budget);
    if (made->len > 0) {
        product_free(product);
        product = product_explore((struct part **)parts->pdata, parts->len, &composition->search, budget);
    }
    product->own_parts = made;
    return product;
}
