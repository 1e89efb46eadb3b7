/* Numbers distinct keys from 0, in the order in which they first come, and keeps them. A key is any run of
 * bytes. One thread at a time may use a numbering. */
#ifndef CSPT_BASE_NUMBERING_H
#define CSPT_BASE_NUMBERING_H
#include <stdint.h>

#include "cspt/base/budget.h"

#define NUMBERING_NONE UINT32_MAX
struct numbering;

/* `key_bytes` is the size of every key, or 0 if sizes differ. Borrows `budget`. */
struct numbering *numbering_new(size_t key_bytes, struct budget *budget);
void numbering_free(struct numbering *numbering);
/* The key's number, which is the former count if it is new. NUMBERING_NONE if memory has run out. */
uint32_t numbering_add(struct numbering *numbering, const void *key, size_t bytes);
/* The same for `count` keys of the fixed size, back to back, with their slots fetched ahead. */
bool numbering_add_all(struct numbering *numbering, const void *keys, size_t count, uint32_t *numbers);
/* A hint that the key will soon be looked for. */
void numbering_prefetch(const struct numbering *numbering, const void *key, size_t bytes);
/* NUMBERING_NONE if the key is absent. */
uint32_t numbering_find(const struct numbering *numbering, const void *key, size_t bytes);
uint32_t numbering_count(const struct numbering *numbering);
/* Valid until the next addition. Keys lie back to back from an aligned start. `bytes` may be NULL. */
const void *numbering_key(const struct numbering *numbering, uint32_t number, size_t *bytes);
#endif
