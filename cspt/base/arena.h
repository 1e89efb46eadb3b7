/* Many small blocks that are freed together. Start from zero; one thread at a time may use it. */
#ifndef CSPT_BASE_ARENA_H
#define CSPT_BASE_ARENA_H
#include "cspt/base/budget.h"

struct arena {
    void *newest; /* each chunk begins with the address of the one before */
    char *next;
    size_t room, total;
};
/* Zeroed and aligned for pointers. NULL once the budget has ended. */
void *arena_allocate(struct arena *arena, struct budget *budget, size_t bytes);
void arena_clear(struct arena *arena);
#endif
