/* Picking items by a test whose outcome cannot be predicted. A branch for each would be mispredicted half the
 * time, and would hold up the memory accesses of the next. So the outcomes of a run of items are collected as
 * the bits of a word, and a second loop goes through the bits that are set. */
#ifndef REFINE_STORE_PICKING_H
#define REFINE_STORE_PICKING_H
#include <stdint.h>

enum { PICKING_RUN = 64 };

/* Clears the lowest bit of `*bits`, which must have one, and returns its position. */
static inline unsigned picking_next(uint64_t *bits)
{
    unsigned position = __builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return position;
}
#endif
