/* The multiplicative hashing that the tables share. */
#ifndef REFINE_STORE_HASH_H
#define REFINE_STORE_HASH_H
#include <stddef.h>
#include <stdint.h>

/* Odd, so multiplying by either permutes the numbers of any width. */
#define HASH_FIRST_FACTOR UINT64_C(0x9e3779b97f4a7c15)
#define HASH_SECOND_FACTOR UINT64_C(0xd6e8feb86659fd93)

/* Use the high bits of the result. */
static inline uint64_t hash_word(uint64_t word)
{
    word *= HASH_FIRST_FACTOR;
    return (word ^ word >> 32) * HASH_SECOND_FACTOR;
}

static inline uint64_t hash_words(const uint64_t *words, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_word(hash ^ words[i]);
    return hash;
}

/* A number below `count` that never falls as `hash` rises. */
static inline size_t hash_scale(uint64_t hash, size_t count)
{
    return (size_t)((unsigned __int128)hash * count >> 64);
}

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* How many bits it takes to write `number`. */
static inline unsigned bit_width(uint64_t number)
{
    return number == 0 ? 0 : 64 - __builtin_clzll(number);
}
#endif
