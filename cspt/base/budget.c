#include "cspt/base/budget.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct budget {
    struct budget *parent;
    size_t limit;
    gint64 deadline;
    atomic_size_t used;
    _Atomic enum budget_state state;
};

/* Stands before each block; two words keep malloc's alignment. */
struct block_header {
    struct budget *budget;
    size_t bytes;
};

struct budget *budget_share(struct budget *parent, size_t bytes, double seconds)
{
    struct budget *budget = g_new0(struct budget, 1);
    budget->parent = parent;
    budget->limit = bytes == 0 ? SIZE_MAX : bytes;
    budget->deadline =
        seconds > 0 ? g_get_monotonic_time() + (gint64)(MIN(seconds, 1e9) * G_USEC_PER_SEC) : G_MAXINT64;
    return budget;
}

struct budget *budget_new(size_t bytes, double seconds)
{
    return budget_share(NULL, bytes, seconds);
}

void budget_free(struct budget *budget)
{
    g_free(budget);
}

void budget_end(struct budget *budget, enum budget_state why)
{
    enum budget_state open = BUDGET_OPEN;
    atomic_compare_exchange_strong(&budget->state, &open, why);
}

enum budget_state budget_state(struct budget *budget)
{
    for (; budget != NULL; budget = budget->parent) {
        if (budget->deadline != G_MAXINT64 && g_get_monotonic_time() >= budget->deadline)
            budget_end(budget, BUDGET_OUT_OF_TIME);
        enum budget_state state = budget->state;
        if (state != BUDGET_OPEN)
            return state;
    }
    return BUDGET_OPEN;
}

const char *budget_reason(struct budget *budget)
{
    static const char *const reasons[] = {
        [BUDGET_OUT_OF_TIME] = "out of time",
        [BUDGET_OUT_OF_MEMORY] = "out of memory",
        [BUDGET_INTERRUPTED] = "interrupted",
    };
    return reasons[budget_state(budget)];
}

bool budget_charge(struct budget *budget, size_t bytes)
{
    bool fits = true;
    for (struct budget *level = budget; level != NULL; level = level->parent) {
        size_t before = atomic_fetch_add(&level->used, bytes);
        fits &= bytes <= level->limit && before <= level->limit - bytes;
    }
    if (!fits) {
        budget_refund(budget, bytes);
        budget_end(budget, BUDGET_OUT_OF_MEMORY);
    }
    return fits;
}

void budget_refund(struct budget *budget, size_t bytes)
{
    for (; budget != NULL; budget = budget->parent)
        atomic_fetch_sub(&budget->used, bytes);
}

size_t budget_used(const struct budget *budget)
{
    return budget->used;
}

size_t budget_room(const struct budget *budget)
{
    size_t room = SIZE_MAX;
    for (; budget != NULL; budget = budget->parent) {
        size_t used = budget->used;
        if (budget->limit != SIZE_MAX)
            room = MIN(room, budget->limit - MIN(used, budget->limit));
    }
    return room;
}

/* Replaces the block behind `old` (NULL for a new, zeroed one) by a larger one. */
static void *obtain(struct budget *budget, struct block_header *old, size_t count, size_t size)
{
    size_t bytes = 0, held = old == NULL ? 0 : old->bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 4 &&
        budget_charge(budget, bytes - held)) {
        size_t whole = sizeof *old + bytes;
        struct block_header *header = old == NULL ? calloc(1, whole) : realloc(old, whole);
        if (header != NULL) {
            *header = (struct block_header){budget, bytes};
            return header + 1;
        }
        budget_refund(budget, bytes - held);
    }
    budget_end(budget, BUDGET_OUT_OF_MEMORY);
    return NULL;
}

void *budget_allocate(struct budget *budget, size_t count, size_t size)
{
    return obtain(budget, NULL, count, size);
}

void budget_release(void *block)
{
    if (block == NULL)
        return;
    struct block_header *header = (struct block_header *)block - 1;
    budget_refund(header->budget, header->bytes);
    free(header);
}

bool budget_reserve(struct budget *budget, void *address, size_t count, size_t size)
{
    struct block_header *header = NULL;
    memcpy(&header, address, sizeof header);
    size_t capacity = 0;
    if (header != NULL) {
        header--;
        size_t needed = 0;
        if (!__builtin_mul_overflow(count, size, &needed) && needed <= header->bytes)
            return true;
        budget = header->budget;
        capacity = header->bytes / size;
    }
    void *block = obtain(budget, header, MAX(count, capacity + capacity / 2 + 4), size);
    if (block != NULL)
        memcpy(address, &block, sizeof block);
    return block != NULL;
}
