/* The keys of a breadth-first search in the order in which they were found, cut into levels. Positions count
 * from the search's first key, also when older levels have been forgotten. Any number of threads may append
 * and read at once; everything else needs them all to have stopped. */
#ifndef REFINE_STORE_LEVELS_H
#define REFINE_STORE_LEVELS_H
#include <stdint.h>

#include "cspt/base/budget.h"

struct levels;

/* Borrows `budget`. Level 0 is open. */
struct levels *levels_new(struct budget *budget);
void levels_free(struct levels *levels);

/* Adds to the open level. False once the budget has ended. */
bool levels_append(struct levels *levels, const uint64_t *keys, size_t count);
void levels_read(struct levels *levels, uint64_t position, size_t count, uint64_t *keys);
/* Empties the open level. */
void levels_discard_open(struct levels *levels);
/* Closes the open level, with a flag for the caller's use, and opens the next. False as above. */
bool levels_close(struct levels *levels, bool flag);

/* The number of the open level. */
uint64_t levels_open(const struct levels *levels);
/* The position of a level's first key. The level after the open one starts past the last key. */
uint64_t levels_start(const struct levels *levels, uint64_t level);
bool levels_flag(const struct levels *levels, uint64_t level);

/* Forgets old levels, but not `needed` or later ones, if what is kept takes more than `bytes`. */
void levels_trim(struct levels *levels, uint64_t needed, size_t bytes);
uint64_t levels_oldest(const struct levels *levels);
#endif
