/* Divergence, and goals that can no longer be reached: the properties that no single state shows. */
#ifndef REFINE_SEARCH_TRAP_H
#define REFINE_SEARCH_TRAP_H
#include "refine/search/search.h"

/* The largest trap among `suspects`, which are best in the order of their discovery. Every other state counts
 * as free, so a trap among some of a space's suspects is a real one, and with all of them it is the whole.
 * Each rank does this alone. Fails as in space.h; call trap_clear whatever the result. */
bool trap_find(struct space *space, struct key_list suspects, struct trap *trap);
#endif
