/* The way to a failure, rebuilt from a search's levels. */
#ifndef REFINE_SEARCH_PATH_H
#define REFINE_SEARCH_PATH_H
#include "refine/search/search.h"

/* `length` events between `length` + 1 states of the machine. */
struct path {
    uint64_t *states;
    event_id *events;
    size_t length;
};
void path_clear(struct path *path);

/* Makes a path to a state with the failure that `search` has found, and leaves the leader's walker with just
 * that state expanded. Of all such paths through the levels, it is the one that always takes the first step
 * it can. May run the search again, so read its results first. Collective; fails as in space.h. */
bool path_find(struct search *search, struct path *path);
/* Starts an empty path at the machine's initial state. */
bool path_start(struct path *path, const struct space *space);
/* Extends the path by a step of the state that the leader's walker has expanded. */
bool path_take_step(struct path *path, const struct space *space, size_t step);
#endif
