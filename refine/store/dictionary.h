/* Numbers distinct 64-bit words from 0, in batches. Any number of threads may add and find at once, and
 * finding takes no lock. */
#ifndef REFINE_STORE_DICTIONARY_H
#define REFINE_STORE_DICTIONARY_H
#include <stdint.h>

#include "cspt/base/budget.h"

#define DICTIONARY_NONE UINT32_MAX
struct dictionary;

/* Borrows `budget`. */
struct dictionary *dictionary_new(struct budget *budget);
/* Numbers distinct words by their places. Borrows them, and nothing may be added. NULL once the budget has
 * ended. */
struct dictionary *dictionary_over(const uint64_t *words, size_t count, struct budget *budget);
void dictionary_free(struct dictionary *dictionary);

/* Absent words get DICTIONARY_NONE. */
void dictionary_find(const struct dictionary *dictionary, const uint64_t *words, size_t count,
                     uint32_t *numbers);
/* False once the budget has ended. */
bool dictionary_add(struct dictionary *dictionary, const uint64_t *words, size_t count, uint32_t *numbers);
/* By number. Holds what was added before the call, and is valid until the next dictionary_tidy. */
const uint64_t *dictionary_words(const struct dictionary *dictionary);
/* Releases outgrown tables, which other threads might have been reading. None may use the dictionary now. */
void dictionary_tidy(struct dictionary *dictionary);
#endif
