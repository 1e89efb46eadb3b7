/* What the ranks that split a space tell each other. All these are collective, and do nothing where a rank
 * searches alone. Keys mean nothing to another rank, so states travel as rows.
 *
 * A rank that fails stops at once and calls only ranks_conclude, which makes whatever the others are calling
 * fail too. */
#ifndef REFINE_SEARCH_RANKS_H
#define REFINE_SEARCH_RANKS_H
#include "refine/search/walker.h"

/* Whether the ranks have the same question, and encode its states alike. */
bool ranks_can_split(const struct question *question, struct cluster *cluster, struct budget *budget);
/* Whether this and every other rank has succeeded. */
bool ranks_conclude(struct space *space, bool succeeded);

struct tally {
    uint64_t sum, most, flags;
};
bool ranks_tally(struct space *space, struct tally *tally);
/* Replaces the block at `*(void **)address` by the items of all ranks, in the order of ranks. */
bool ranks_share(struct space *space, void *address, size_t *count, size_t size);
bool ranks_share_keys(struct space *space, uint64_t **keys, size_t *count);
/* Makes each rank want the nodes that any does. */
bool ranks_share_wanted(struct space *space);

/* Not collective. */
bool ranks_is_mine(const struct space *space, const uint64_t *row);

/* Rows on their way to the ranks that own them. */
struct post;
struct post *post_new(struct space *space);
void post_free(struct post *post);
/* Not collective, and for any thread. Takes other ranks' rows out of those that the walker has picked. */
bool post_take(struct post *post, struct walker *walker);
/* Returns the rows that have come for this rank, or NULL. Free with budget_release. */
uint64_t *post_deliver(struct post *post, size_t *count);
#endif
