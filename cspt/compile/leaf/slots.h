/* An array of pointers, one for each state of a leaf, that grows without moving. Any thread may read it while
 * one thread at a time writes. Start from (struct slots){0}. */
#ifndef CSPT_COMPILE_LEAF_SLOTS_H
#define CSPT_COMPILE_LEAF_SLOTS_H
#include <stdatomic.h>
#include <stdint.h>

#include "cspt/base/budget.h"

enum { SLOTS_FIRST_PAGE_BITS = 4, SLOTS_PAGES = 32 - SLOTS_FIRST_PAGE_BITS };

typedef _Atomic(const void *) slot;

struct slots {
    _Atomic(slot *) pages[SLOTS_PAGES]; /* each twice as long as the one before */
};

/* Counted from the size of the first page, the highest bit of an index names its page and the rest its place.
 */
static inline unsigned slots_page_bits(uint32_t index)
{
    return 31 - __builtin_clz(index + (1U << SLOTS_FIRST_PAGE_BITS));
}

/* NULL if nothing has been put there. */
static inline const void *slots_get(const struct slots *slots, uint32_t index)
{
    unsigned bits = slots_page_bits(index);
    const slot *page =
        atomic_load_explicit(&slots->pages[bits - SLOTS_FIRST_PAGE_BITS], memory_order_acquire);
    return page == NULL ? NULL
                        : atomic_load_explicit(&page[index + (1U << SLOTS_FIRST_PAGE_BITS) - (1U << bits)],
                                               memory_order_acquire);
}

/* False once the budget has ended. */
static inline bool slots_put(struct slots *slots, uint32_t index, const void *value, struct budget *budget)
{
    unsigned bits = slots_page_bits(index);
    slot *page = slots->pages[bits - SLOTS_FIRST_PAGE_BITS];
    if (page == NULL)
        slots->pages[bits - SLOTS_FIRST_PAGE_BITS] = page =
            budget_allocate(budget, (size_t)1 << bits, sizeof *page);
    if (page != NULL)
        atomic_store_explicit(&page[index + (1U << SLOTS_FIRST_PAGE_BITS) - (1U << bits)], value,
                              memory_order_release);
    return page != NULL;
}

static inline void slots_clear(struct slots *slots)
{
    for (unsigned page = 0; page < SLOTS_PAGES; page++)
        budget_release((void *)slots->pages[page]);
}
#endif
