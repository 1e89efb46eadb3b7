#include "refine/store/recent.h"

#include <glib.h>

#include "refine/store/hash.h"
#include "refine/store/picking.h"

#define INLINE static inline __attribute__((always_inline))

/* Meant to stay in a core's own cache. */
enum { TABLE_WORDS = 1 << 14, GROUP = 8 };

struct recent {
    size_t count;
    uint64_t rows[]; /* one more than `count`; unwanted rows go to the last */
};

static inline size_t place_of(const uint64_t *row, size_t words, size_t count)
{
    uint64_t hash = row[0] * HASH_FIRST_FACTOR;
    for (size_t i = 1; i < words; i++)
        hash = ((hash ^ hash >> 32) + row[i]) * HASH_SECOND_FACTOR;
    return hash_scale(hash, count);
}

struct recent *recent_new(size_t words, struct budget *budget)
{
    size_t count = MAX(64, TABLE_WORDS * MIN(words, 2) / words);
    struct recent *recent =
        budget_allocate(budget, 1, sizeof *recent + (count + 1) * words * sizeof(uint64_t));
    if (recent == NULL)
        return NULL;
    recent->count = count;
    /* Every place starts with a row that does not belong there, and so matches nothing. */
    while (place_of(recent->rows, words, count) == 0)
        recent->rows[0]++;
    return recent;
}

/* Remembers the wanted ones of `count` rows, and returns a bit for each that was new. The places are all
 * found first, so that their cache misses overlap. */
INLINE uint64_t remember(struct recent *recent, size_t places, const uint64_t *rows, size_t words,
                         const uint8_t *kinds, uint8_t wanted, size_t count)
{
    size_t own[GROUP];
    uint64_t picked = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        size_t is_wanted = (kinds[i] & wanted) != 0;
        own[i] = places ^ ((place_of(rows + i * words, words, places) ^ places) & -is_wanted);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        uint64_t *known = recent->rows + own[i] * words, difference = 0;
        for (size_t word = 0; word < words; word++) {
            uint64_t value = rows[i * words + word];
            difference |= known[word] ^ value;
            known[word] = value;
        }
        picked |= (uint64_t)((own[i] != places) & (difference != 0)) << i;
    }
    return picked;
}

INLINE size_t sift(struct recent *recent, const uint64_t *rows, size_t words, const uint8_t *kinds,
                   uint8_t wanted, size_t count, uint64_t *picked, uint32_t *indices)
{
    size_t kept = 0, places = recent->count;
    for (size_t start = 0; start < count; start += PICKING_RUN) {
        size_t i = start, end = MIN(count, start + PICKING_RUN);
        uint64_t bits = 0;
        for (; i + GROUP <= end; i += GROUP)
            bits |= remember(recent, places, rows + i * words, words, kinds + i, wanted, GROUP)
                    << (i - start);
        for (; i < end; i++)
            bits |= remember(recent, places, rows + i * words, words, kinds + i, wanted, 1) << (i - start);
        while (bits != 0) {
            i = start + picking_next(&bits);
            for (size_t word = 0; word < words; word++)
                picked[kept * words + word] = rows[i * words + word];
            indices[kept++] = i;
        }
    }
    return kept;
}

static size_t pick_wanted(const uint64_t *rows, size_t words, const uint8_t *kinds, uint8_t wanted,
                          size_t count, uint64_t *picked, uint32_t *indices)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++, rows += words) {
        for (size_t word = 0; word < words; word++)
            picked[kept * words + word] = rows[word];
        indices[kept] = i;
        kept += (kinds[i] & wanted) != 0;
    }
    return kept;
}

size_t recent_sift(struct recent *recent, const uint64_t *rows, size_t words, const uint8_t *kinds,
                   uint8_t wanted, size_t count, uint64_t *picked, uint32_t *indices)
{
    if (recent == NULL)
        return pick_wanted(rows, words, kinds, wanted, count, picked, indices);
    switch (words) {
    case 1:
        return sift(recent, rows, 1, kinds, wanted, count, picked, indices);
    case 2:
        return sift(recent, rows, 2, kinds, wanted, count, picked, indices);
    case 3:
        return sift(recent, rows, 3, kinds, wanted, count, picked, indices);
    default:
        return sift(recent, rows, words, kinds, wanted, count, picked, indices);
    }
}
