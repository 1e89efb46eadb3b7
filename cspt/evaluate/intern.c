#include "cspt/evaluate/intern.h"

#include <glib.h>

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_CHUNK = 4 << 20, FIRST_SLOTS = 256 };

static char *add_chunk(struct arena *arena, struct budget *budget, size_t bytes)
{
    void **chunk = budget_allocate(budget, 1, sizeof *chunk + bytes);
    if (chunk == NULL)
        return NULL;
    *chunk = arena->newest;
    arena->newest = chunk;
    arena->total += bytes;
    return (char *)(chunk + 1);
}

void *arena_allocate(struct arena *arena, struct budget *budget, size_t bytes)
{
    bytes = (MAX(bytes, 1) + 7) & ~(size_t)7;
    if (bytes > arena->room) {
        size_t size = CLAMP(arena->total / 4, SMALLEST_CHUNK, LARGEST_CHUNK);
        if (bytes > size / 8)
            return add_chunk(arena, budget, bytes);
        char *chunk = add_chunk(arena, budget, size);
        if (chunk == NULL)
            return NULL;
        arena->next = chunk;
        arena->room = size;
    }
    arena->next += bytes;
    arena->room -= bytes;
    return arena->next - bytes;
}

void arena_clear(struct arena *arena)
{
    while (arena->newest != NULL) {
        void **chunk = arena->newest;
        arena->newest = *chunk;
        budget_release(chunk);
    }
}

bool intern_grow(struct intern_table *table, struct budget *budget)
{
    size_t old_size = table->slots == NULL ? 0 : (size_t)table->mask + 1;
    size_t size = MAX(2 * old_size, FIRST_SLOTS);
    if (size > UINT32_MAX) {
        budget_end(budget, BUDGET_OUT_OF_MEMORY);
        return false;
    }
    struct intern_slot *slots = budget_allocate(budget, size, sizeof *slots);
    if (slots == NULL)
        return false;
    for (size_t i = 0; i < old_size; i++) {
        if (table->slots[i].record == NULL)
            continue;
        size_t position = table->slots[i].hash & (size - 1);
        while (slots[position].record != NULL)
            position = (position + 1) & (size - 1);
        slots[position] = table->slots[i];
    }
    budget_release(table->slots);
    table->slots = slots;
    table->mask = size - 1;
    return true;
}
