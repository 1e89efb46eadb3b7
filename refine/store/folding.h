/* Turns rows of several words into 64-bit keys and back, exactly. A row of one word is its own key. Any
 * number of threads may fold at once, each through a folder of its own. */
#ifndef REFINE_STORE_FOLDING_H
#define REFINE_STORE_FOLDING_H
#include <stdint.h>

#include "cspt/base/budget.h"

struct folding;
struct folder;

/* A row has `words` words, of which only the lowest `bits` bits are ever set. Those beyond `busy_bits`, at
 * most 32, seldom are. Borrows `budget`. */
struct folding *folding_new(size_t words, size_t bits, size_t busy_bits, struct budget *budget);
/* For rows of two words that are little wider than a key. A key keeps the lowest `kept_bits` bits as they
 * are, and numbers the rest, at most 64. That is quicker, and cannot leave a half with as many values as
 * there are rows; but it fails if the numbers outgrow the key. */
struct folding *folding_new_tight(size_t bits, unsigned kept_bits, struct budget *budget);
bool folding_has_overflowed(const struct folding *folding);
void folding_free(struct folding *folding);
/* Releases what growing has left behind. No folder may be at work. */
void folding_tidy(struct folding *folding);

struct folder *folder_new(struct folding *folding);
void folder_free(struct folder *folder);

/* The rows of `keys`, which are valid until the next call and as long as `keys`. NULL once the budget has
 * ended. */
const uint64_t *folder_unfold(struct folder *folder, const uint64_t *keys, size_t count);
/* If `parents` is given, it has for each row the index of a similar one among those last unfolded, which
 * saves looking up what they share. False once the budget has ended, or on overflow. */
bool folder_fold(struct folder *folder, const uint64_t *rows, const uint32_t *parents, size_t count,
                 uint64_t *keys);
#endif
