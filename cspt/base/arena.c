#include "cspt/base/arena.h"

#include <glib.h>

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_CHUNK = 4 << 20 };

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
