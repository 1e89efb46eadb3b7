/* An exact set of 64-bit keys that stores only the bits which a key's place does not imply, and none of the
 * high bits that no key has used. One thread at a time may use a set. */
#ifndef REFINE_STORE_KEY_SET_H
#define REFINE_STORE_KEY_SET_H
#include <stdint.h>

#include "cspt/base/budget.h"

struct key_set;

/* Borrows `budget`. */
struct key_set *key_set_new(struct budget *budget);
void key_set_free(struct key_set *set);
/* Sets fresh[i] exactly if keys[i] was neither in the set nor earlier in `keys`. False once the budget has
 * ended; the set may then hold any of the keys. */
bool key_set_add(struct key_set *set, const uint64_t *keys, size_t count, bool *fresh);
#endif
