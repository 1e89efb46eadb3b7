/* The keys that a search has met. Any number of threads may add at once. */
#ifndef REFINE_STORE_VISITED_H
#define REFINE_STORE_VISITED_H
#include <stdint.h>

#include "cspt/base/budget.h"

struct visited;

/* Borrows `budget`. `threads` only tunes it. */
struct visited *visited_new(unsigned threads, struct budget *budget);
void visited_free(struct visited *visited);
/* Of all the times that a key is added, exactly one sets its entry of `fresh`. False once the budget has
 * ended. `thread` spreads the threads over the set. */
bool visited_add(struct visited *visited, unsigned thread, const uint64_t *keys, size_t count, bool *fresh);
#endif
