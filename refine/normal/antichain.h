/* Pruning pairs of an implementation state and a node (Laveaux, Groote and Willemse, "Correct and efficient
 * antichain algorithms for refinement checking", LMCS 17(1), 2021). A pair is covered by one with the same
 * state and a smaller set: whatever is wrong after the first is wrong after the second, and no later.
 * Unlike the paper, a whole level is judged at once, so that the order within it does not matter.
 * One thread at a time may use an antichain. */
#ifndef REFINE_NORMAL_ANTICHAIN_H
#define REFINE_NORMAL_ANTICHAIN_H
#include "refine/normal/normal_form.h"

struct antichain;

/* Borrows `form` and `budget`. The words are those of each machine's states. */
struct antichain *antichain_new(const struct normal_form *form, size_t specification_words,
                                size_t implementation_words, struct budget *budget);
void antichain_free(struct antichain *chain);

/* Adds a pair that has not been offered before to the level. False once the budget has ended. */
bool antichain_offer(struct antichain *chain, const uint64_t *state, uint32_t node, uint64_t key);
/* Ends the level, and returns the keys of its pairs that are not covered, with their nodes. Both are valid
 * until the next offer. False as above. */
bool antichain_prune(struct antichain *chain, const uint64_t **keys, const uint32_t **nodes, size_t *count);
/* False once so few pairs have been covered that looking costs more than it saves. */
bool antichain_pays(const struct antichain *chain);
#endif
