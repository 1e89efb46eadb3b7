/* The hash table through which equal records become one. */
#ifndef CSPT_EVALUATE_INTERN_H
#define CSPT_EVALUATE_INTERN_H
#include <stdint.h>

#include "cspt/base/arena.h"

/* Open addressing with linear probing. The caller compares the records whose hash matches. */
struct intern_table {
    struct __attribute__((packed)) intern_slot {
        const void *record;
        uint32_t hash;
    } * slots;
    uint32_t mask, count;
};

bool intern_grow(struct intern_table *table, struct budget *budget);
/* Makes room for one more record; call it before a search that may end in intern_put. */
static inline bool intern_prepare(struct intern_table *table, struct budget *budget)
{
    return table->count < table->mask - table->mask / 4 || intern_grow(table, budget);
}

/* The next record with this hash. Start with *position = hash. NULL leaves *position at the free slot. */
static inline const void *intern_next(const struct intern_table *table, uint32_t hash, uint32_t *position)
{
    for (;; ++*position) {
        const struct intern_slot *slot = &table->slots[*position & table->mask];
        if (slot->record == NULL)
            return NULL;
        if (slot->hash == hash) {
            ++*position;
            return slot->record;
        }
    }
}

static inline void intern_put(struct intern_table *table, uint32_t hash, uint32_t position,
                              const void *record)
{
    table->slots[position & table->mask] = (struct intern_slot){record, hash};
    table->count++;
}

static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    return ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15U;
}

static inline uint32_t hash_finish(uint64_t hash)
{
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U >> 32;
}
#endif
