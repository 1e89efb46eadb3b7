#include "refine/search/tau_order.h"

struct changes {
    uint64_t rose, fell;
};

struct tau_order {
    size_t words;
    bool has_self_loop;
    struct {
        struct changes highest, lowest;
    } by_word[];
};

struct tau_order *tau_order_new(size_t words)
{
    struct tau_order *order = g_malloc0(sizeof *order + words * sizeof *order->by_word);
    order->words = words;
    return order;
}

static inline void note_change(struct changes *changes, uint64_t bit, uint64_t after)
{
    changes->rose |= bit & after;
    changes->fell |= bit & ~after;
}

static inline void watch_step(struct tau_order *order, const uint64_t *before, const uint64_t *after)
{
    size_t low = 0, high = order->words - 1;
    while (low < order->words && before[low] == after[low])
        low++;
    if (low == order->words) {
        order->has_self_loop = true;
        return;
    }
    while (before[high] == after[high])
        high--;
    note_change(&order->by_word[low].lowest, UINT64_C(1) << __builtin_ctzll(before[low] ^ after[low]),
                after[low]);
    note_change(&order->by_word[high].highest,
                UINT64_C(1) << (63 - __builtin_clzll(before[high] ^ after[high])), after[high]);
}

void tau_order_watch(struct tau_order *order, const uint64_t *states, size_t count, const struct steps *steps)
{
    if (!tau_order_excludes_cycles(order))
        return;
    for (size_t i = 0; i < count; i++)
        for (size_t k = steps->first[i]; k < steps->first[i + 1]; k++)
            if (steps->events[k] == EVENT_TAU)
                watch_step(order, states + i * order->words, steps->targets + k * order->words);
}

static void merge_changes(struct changes *changes, struct changes other)
{
    changes->rose |= other.rose;
    changes->fell |= other.fell;
}

void tau_order_merge(struct tau_order *order, const struct tau_order *other)
{
    order->has_self_loop |= other->has_self_loop;
    for (size_t word = 0; word < order->words; word++) {
        merge_changes(&order->by_word[word].highest, other->by_word[word].highest);
        merge_changes(&order->by_word[word].lowest, other->by_word[word].lowest);
    }
}

bool tau_order_excludes_cycles(const struct tau_order *order)
{
    uint64_t highest_both = 0, lowest_both = 0;
    for (size_t word = 0; word < order->words; word++) {
        highest_both |= order->by_word[word].highest.rose & order->by_word[word].highest.fell;
        lowest_both |= order->by_word[word].lowest.rose & order->by_word[word].lowest.fell;
    }
    return !order->has_self_loop && (highest_both == 0 || lowest_both == 0);
}
