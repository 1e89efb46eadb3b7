/* The rows that one thread has met lately. Steps that commute lead to the same state within a short time of
 * each other, so this small table spares most transitions the way to the large one. It holds whole rows, and
 * so never takes a new row for an old one. */
#ifndef REFINE_STORE_RECENT_H
#define REFINE_STORE_RECENT_H
#include <stdint.h>

#include "cspt/base/budget.h"

/* A row has `words` words. NULL once the budget has ended. Free with budget_release. */
struct recent *recent_new(size_t words, struct budget *budget);

/* Picks the rows i for which kinds[i] & wanted is not 0 and that `recent`, which may be NULL, does not
 * remember. Writes them to `picked` and their indices to `indices`, each of which has room for `count`, and
 * returns how many there are. */
size_t recent_sift(struct recent *recent, const uint64_t *rows, size_t words, const uint8_t *kinds,
                   uint8_t wanted, size_t count, uint64_t *picked, uint32_t *indices);
#endif
