#include "cspt/base/numbering.h"

#include <glib.h>
#include <string.h>

enum { FETCH_AHEAD = 24 };

struct numbering {
    struct budget *budget;
    size_t key_bytes, used_bytes, capacity;
    uint32_t count;
    /* Open addressing. A slot is 32 bits of hash above the number plus one, or 0 if it is free. */
    uint64_t *slots;
    char *keys;
    size_t *key_ends; /* only if sizes differ */
};

struct numbering *numbering_new(size_t key_bytes, struct budget *budget)
{
    struct numbering *numbering = g_new0(struct numbering, 1);
    numbering->budget = budget;
    numbering->key_bytes = key_bytes;
    return numbering;
}

void numbering_free(struct numbering *numbering)
{
    if (numbering == NULL)
        return;
    budget_release(numbering->slots);
    budget_release(numbering->keys);
    budget_release(numbering->key_ends);
    g_free(numbering);
}

uint32_t numbering_count(const struct numbering *numbering)
{
    return numbering->count;
}

const void *numbering_key(const struct numbering *numbering, uint32_t number, size_t *bytes)
{
    size_t start = number * numbering->key_bytes, end = start + numbering->key_bytes;
    if (numbering->key_bytes == 0) {
        start = number == 0 ? 0 : numbering->key_ends[number - 1];
        end = numbering->key_ends[number];
    }
    if (bytes != NULL)
        *bytes = end - start;
    return numbering->keys + start;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint32_t hash_key(const unsigned char *key, size_t bytes)
{
    uint64_t hash = bytes, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= bytes; at += sizeof word) {
        memcpy(&word, key + at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; at < bytes; at++)
        word = word << 8 | key[at];
    return (uint32_t)mix(hash, word);
}

/* Most keys are one word, and a call would cost more than comparing them. */
static bool same_bytes(const void *first, const void *second, size_t bytes)
{
    if (bytes == sizeof(uint64_t))
        return memcmp(first, second, sizeof(uint64_t)) == 0;
    return bytes == 0 || memcmp(first, second, bytes) == 0;
}

/* The key's slot, or the free one where it belongs. */
static uint64_t *probe(const struct numbering *numbering, uint32_t hash, const void *key, size_t bytes)
{
    for (size_t index = hash;; index++) {
        uint64_t *slot = &numbering->slots[index & (numbering->capacity - 1)];
        if (*slot == 0)
            return slot;
        if (*slot >> 32 != hash)
            continue;
        size_t stored_bytes = 0;
        const void *stored = numbering_key(numbering, (uint32_t)*slot - 1, &stored_bytes);
        if (stored_bytes == bytes && same_bytes(stored, key, bytes))
            return slot;
    }
}

static bool grow(struct numbering *numbering)
{
    size_t capacity = MAX(16, numbering->capacity * 2);
    if (capacity > UINT32_MAX) {
        budget_end(numbering->budget, BUDGET_OUT_OF_MEMORY);
        return false;
    }
    uint64_t *slots = budget_allocate(numbering->budget, capacity, sizeof *slots);
    if (slots == NULL)
        return false;
    for (size_t i = 0; i < numbering->capacity; i++) {
        if (numbering->slots[i] == 0)
            continue;
        size_t index = numbering->slots[i] >> 32;
        while (slots[index & (capacity - 1)] != 0)
            index++;
        slots[index & (capacity - 1)] = numbering->slots[i];
    }
    budget_release(numbering->slots);
    numbering->slots = slots;
    numbering->capacity = capacity;
    return true;
}

void numbering_prefetch(const struct numbering *numbering, const void *key, size_t bytes)
{
    if (numbering->slots != NULL)
        __builtin_prefetch(&numbering->slots[hash_key(key, bytes) & (numbering->capacity - 1)]);
}

uint32_t numbering_find(const struct numbering *numbering, const void *key, size_t bytes)
{
    if (numbering->count == 0)
        return NUMBERING_NONE;
    return (uint32_t)*probe(numbering, hash_key(key, bytes), key, bytes) - 1;
}

static uint32_t add_hashed(struct numbering *numbering, uint32_t hash, const void *key, size_t bytes)
{
    if (numbering->count >= numbering->capacity / 3 * 2 && !grow(numbering))
        return NUMBERING_NONE;
    uint64_t *slot = probe(numbering, hash, key, bytes);
    if (*slot != 0)
        return (uint32_t)*slot - 1;

    size_t end = numbering->used_bytes + bytes;
    if (!budget_reserve(numbering->budget, &numbering->keys, end, 1))
        return NUMBERING_NONE;
    if (numbering->key_bytes == 0) {
        if (!budget_reserve(numbering->budget, &numbering->key_ends, numbering->count + 1, sizeof end))
            return NUMBERING_NONE;
        numbering->key_ends[numbering->count] = end;
    }
    if (bytes != 0)
        memcpy(numbering->keys + numbering->used_bytes, key, bytes);
    numbering->used_bytes = end;
    *slot = (uint64_t)hash << 32 | (numbering->count + 1);
    return numbering->count++;
}

uint32_t numbering_add(struct numbering *numbering, const void *key, size_t bytes)
{
    return add_hashed(numbering, hash_key(key, bytes), key, bytes);
}

bool numbering_add_all(struct numbering *numbering, const void *keys, size_t count, uint32_t *numbers)
{
    const unsigned char *first = keys;
    size_t bytes = numbering->key_bytes;
    /* Until a key has its number, its place in `numbers` holds its hash. */
    for (size_t i = 0; i < count + FETCH_AHEAD; i++) {
        if (i < count) {
            numbers[i] = hash_key(first + i * bytes, bytes);
            if (numbering->slots != NULL)
                __builtin_prefetch(&numbering->slots[numbers[i] & (numbering->capacity - 1)]);
        }
        if (i < FETCH_AHEAD)
            continue;
        size_t due = i - FETCH_AHEAD;
        numbers[due] = add_hashed(numbering, numbers[due], first + due * bytes, bytes);
        if (numbers[due] == NUMBERING_NONE)
            return false;
    }
    return true;
}
