/* Parity games, by the recursive algorithm of Zielonka (Infinite games on finitely coloured graphs, 1998).
 * The player `true` wins a play if the highest priority that comes up for ever is even. */
#ifndef LANGUAGES_SLMC_LOGIC_PARITY_H
#define LANGUAGES_SLMC_LOGIC_PARITY_H
#include <stdint.h>

#include "cspt/base/budget.h"

struct parity_vertex {
    uint32_t first; /* its successors are from here up to the next vertex's `first`; it has at least one */
    uint8_t priority;
    bool owner;
    bool winner;     /* a result */
    uint32_t choice; /* a result: where the owner moves, if it wins */
};

/* `vertices` has one more entry than `count`. False if the budget has ended. */
bool parity_solve(struct parity_vertex *vertices, uint32_t count, const uint32_t *successors,
                  struct budget *budget);
#endif
