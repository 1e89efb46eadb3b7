/* Remembers a word for each combination of the codes of some fields: what a piece of the model yields, when
 * it looks at only those fields. The codes are the digits of an index, by which a small memo looks into a
 * table and a larger one hashes. A huge one, and any that meets a code which has turned up since it was made,
 * hashes the codes themselves. Each thread has memos of its own. */
#ifndef LANGUAGES_UMC_MEMO_H
#define LANGUAGES_UMC_MEMO_H
#include "cspt/base/arena.h"
#include "languages/umc/store.h"

/* What the memos of one thread share. Start from {.budget = ..., .table_room = ...}. */
struct umc_memory {
    struct budget *budget;
    size_t table_room; /* in bytes, for further tables */
    struct arena arena;
    uint32_t memo_count;
    struct umc_hashed {
        struct numbering *keys;
        uint64_t *words; /* by key */
    } by_index, by_codes;
    size_t hashed_bytes;
    uint32_t *key; /* room for the longest */
};
/* Ends all its memos, and all else that was taken from its arena. */
void umc_memory_clear(struct umc_memory *memory);

struct umc_memo {
    uint64_t *table; /* or NULL */
    uint32_t number, count;
    struct umc_memo_field {
        uint32_t field, radix; /* 0 in a huge memo */
    } fields[];
};

/* Of the fields of `object` whose cells are `used`. Needs the store's lock. NULL once the budget has ended.
 */
struct umc_memo *umc_memo_new(struct umc_memory *memory, const struct umc_store *store, uint32_t object,
                              const bool *used);
/* How many combinations such a memo has so far; at most UINT32_MAX. */
uint64_t umc_combinations(const struct umc_store *store, uint32_t object, const bool *used);

uint64_t *umc_memo_by_index(struct umc_memory *memory, const struct umc_memo *memo, uint32_t index);
uint64_t *umc_memo_by_codes(struct umc_memory *memory, const struct umc_memo *memo, const uint32_t *codes);
/* The place of the word, which is 0 until it is set. Valid until the next look-up. NULL once the budget has
 * ended. */
static inline uint64_t *umc_memo_word(struct umc_memory *memory, const struct umc_memo *memo,
                                      const uint32_t *codes)
{
    size_t index = 0;
    for (const struct umc_memo_field *part = memo->fields; part < memo->fields + memo->count; part++) {
        if (G_UNLIKELY(codes[part->field] >= part->radix))
            return umc_memo_by_codes(memory, memo, codes);
        index = index * part->radix + codes[part->field];
    }
    return memo->table != NULL ? memo->table + index : umc_memo_by_index(memory, memo, index);
}
#endif
