#include "refine/search/tau_order.h"

#include <string.h>

#include "cspt/base/numbering.h"
#include "refine/store/hash.h"

enum { MOST_CHANGE_WORDS = 1 << 16, FEWEST_PLACES = 16, PLACES_A_CHANGE = 4 };

/* A change has two words for each of a state's: the bits that rose, and those that fell. */
struct tau_order {
    size_t words;
    struct budget *budget;
    struct numbering *changes; /* NULL once the proof has failed */
    uint64_t *known;           /* some of the changes, each at the place of its hash, and room for one more */
    size_t places;
};

struct tau_order *tau_order_new(size_t words, struct budget *budget)
{
    struct tau_order *order = g_new(struct tau_order, 1);
    *order = (struct tau_order){words, budget, numbering_new(2 * words * sizeof(uint64_t), budget), NULL, 0};
    return order;
}

static void give_up(struct tau_order *order)
{
    g_clear_pointer(&order->changes, numbering_free);
    g_clear_pointer(&order->known, budget_release);
}

void tau_order_free(struct tau_order *order)
{
    if (order != NULL)
        give_up(order);
    g_free(order);
}

static bool add_change(struct tau_order *order, const uint64_t *change)
{
    return numbering_add(order->changes, change, 2 * order->words * sizeof *change) <
           MOST_CHANGE_WORDS / (2 * order->words);
}

/* An empty place looks like a tau that changes nothing, which is a cycle, and so is never looked up. */
__attribute__((always_inline)) static inline bool
watch(struct tau_order *order, size_t words, const uint64_t *states, size_t count, const struct steps steps)
{
    const size_t places = order->places;
    uint64_t *restrict known = order->known, *restrict change = known + places * 2 * words;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = steps.first[i], end = steps.first[i + 1]; k < end; k++) {
            if (steps.events[k] != EVENT_TAU)
                continue;
            uint64_t hash = 0, changed = 0, difference = 0;
            for (size_t word = 0; word < words; word++) {
                uint64_t before = states[i * words + word], after = steps.targets[k * words + word];
                change[2 * word] = after & ~before;
                change[2 * word + 1] = before & ~after;
                changed |= before ^ after;
                hash = hash_word(hash + after - before);
            }
            uint64_t *place = known + hash_scale(hash, places) * 2 * words;
            for (size_t word = 0; word < 2 * words; word++)
                difference |= place[word] ^ change[word];
            if (changed == 0 || (difference != 0 && !add_change(order, change)))
                return false;
            if (difference != 0)
                memcpy(place, change, 2 * words * sizeof *place);
        }
    }
    return true;
}

void tau_order_watch(struct tau_order *order, const uint64_t *states, size_t count, const struct steps *steps)
{
    if (order->changes == NULL)
        return;
    size_t wanted = MAX(FEWEST_PLACES, PLACES_A_CHANGE * numbering_count(order->changes));
    if (order->places < wanted) {
        budget_release(order->known);
        order->places = 2 * wanted;
        order->known = budget_allocate(order->budget, order->places + 1, 2 * order->words * sizeof(uint64_t));
    }
    if (order->known == NULL || !(order->words == 1 ? watch(order, 1, states, count, *steps)
                                                    : watch(order, order->words, states, count, *steps)))
        give_up(order);
}

/* Keeps only the changes whose bits all rise and fall among the `count`, and returns how many there are. */
static size_t keep_reversible(const uint64_t **changes, size_t count, size_t words)
{
    g_autofree uint64_t *all = g_new0(uint64_t, 2 * words);
    for (size_t i = 0; i < count; i++)
        for (size_t word = 0; word < 2 * words; word++)
            all[word] |= changes[i][word];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t one_way = 0;
        for (size_t word = 0; word < 2 * words; word++)
            one_way |= changes[i][word] & ~all[word ^ 1];
        if (one_way == 0)
            changes[kept++] = changes[i];
    }
    return kept;
}

bool tau_order_excludes_cycles(struct tau_order *const *orders, size_t count)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    bool possible = true;
    for (size_t i = 0; i < count && (possible = orders[i]->changes != NULL); i++)
        for (uint32_t number = 0; number < numbering_count(orders[i]->changes); number++)
            g_ptr_array_add(changes, (void *)numbering_key(orders[i]->changes, number, NULL));
    for (size_t left = changes->len, before; possible && left > 0; possible = left < before) {
        before = left;
        left = keep_reversible((const uint64_t **)changes->pdata, left, orders[0]->words);
    }
    for (size_t i = 0; !possible && i < count; i++)
        give_up(orders[i]);
    return possible;
}
