/* Quotienting (Cleary, "Compact hash tables using bidirectional linear probing", 1984), with cache lines for
 * buckets. A key is scrambled by a permutation of the numbers of `width` bits. The high bits of that code
 * choose a line, and the line keeps only the low bits, the remainder. So a match is never false, and the keys
 * can be recovered when the table grows. Instead of probing, a full line sends a code to the next of a few
 * ever smaller tiers, which costs no bits for displacement and can be prefetched too.
 *
 * A line: the remainders' low parts packed from its start; their top bytes ("tags") just before its last
 * byte, where one vector comparison finds them; and in the last byte the number of slots in use.
 * Invariant: a code is in a tier only if its lines in all earlier tiers are full. */
#include "refine/store/key_set.h"

#include <glib.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "refine/store/hash.h"
#include "refine/store/pages.h"
#include "refine/store/picking.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define INLINE static inline __attribute__((always_inline))

enum {
    TIER_COUNT = 5,
    MOST_SLOTS = 15,
    TAG_BITS = 8,
    USED_BYTE = CACHE_LINE_BYTES - 1,
    LINE_BITS = 8 * USED_BYTE,
    BLOCK = 512,
    PREFETCH_AHEAD = 64,
    LOAD_PERCENT = 92,
    LEAST_BYTES = 8 * CACHE_LINE_BYTES,
};
/* Each tier's part of the lines, in 76ths. */
static const unsigned tier_shares[TIER_COUNT] = {64, 8, 2, 1, 1}, all_shares = 76;

#define FIRST_INVERSE UINT64_C(0xf1de83e19937733d)
#define SECOND_INVERSE UINT64_C(0xcfee444d8b59a89b)
G_STATIC_ASSERT(FIRST_INVERSE *HASH_FIRST_FACTOR == 1 && SECOND_INVERSE * HASH_SECOND_FACTOR == 1);

struct tier {
    uint8_t *lines;
    size_t line_count;
    unsigned slots, low_width; /* a remainder has TAG_BITS + low_width bits */
};

struct table {
    size_t bytes, capacity;
    unsigned width;
    struct tier tiers[TIER_COUNT];
};

struct key_set {
    struct budget *budget;
    struct table table;
    size_t count;
    uint64_t bits_seen;
};

static inline uint64_t permute(uint64_t number, unsigned width, uint64_t first, uint64_t second)
{
    uint64_t mask = UINT64_MAX >> (64 - width);
    number = number * first & mask;
    return (number ^ number >> (width + 1) / 2) * second & mask;
}

static inline uint64_t code_of(uint64_t key, unsigned width)
{
    return permute(key, width, HASH_FIRST_FACTOR, HASH_SECOND_FACTOR);
}

static inline uint64_t key_of(uint64_t code, unsigned width)
{
    return permute(code, width, SECOND_INVERSE, FIRST_INVERSE);
}

static inline uint8_t *line_of(const struct tier *tier, unsigned width, uint64_t code)
{
    return tier->lines + hash_scale(code << (64 - width), tier->line_count) * CACHE_LINE_BYTES;
}

static inline uint64_t read_low_part(const uint8_t *line, unsigned bit)
{
    uint64_t word;
    memcpy(&word, line + bit / 8, sizeof word);
    return word >> bit % 8;
}

static inline void write_low_part(uint8_t *line, unsigned bit, uint64_t part)
{
    uint64_t word;
    memcpy(&word, line + bit / 8, sizeof word);
    word |= part << bit % 8;
    memcpy(line + bit / 8, &word, sizeof word);
}

/* One bit for each slot, used or not, whose tag is `tag`. */
static inline unsigned slots_with_tag(const uint8_t *line, unsigned slots, uint8_t tag)
{
#ifdef __SSE2__
    __m128i end = _mm_load_si128((const __m128i *)(line + USED_BYTE - MOST_SLOTS));
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(end, _mm_set1_epi8((char)tag))) >> (MOST_SLOTS - slots);
#else
    unsigned matches = 0;
    for (unsigned slot = 0; slot < slots; slot++)
        matches |= (unsigned)(line[USED_BYTE - slots + slot] == tag) << slot;
    return matches;
#endif
}

/* One bit for each used slot whose tag is the code's. */
static inline unsigned candidates(const struct tier *tier, const uint8_t *line, uint64_t code)
{
    return slots_with_tag(line, tier->slots, code >> tier->low_width) & ((1U << line[USED_BYTE]) - 1);
}

static inline bool has_low_part(const struct tier *tier, const uint8_t *line, unsigned slot, uint64_t code)
{
    return ((read_low_part(line, slot * tier->low_width) ^ code) & low_bits(tier->low_width)) == 0;
}

/* Codes on their way into a table, with their indices in a block. */
struct queue {
    uint64_t codes[BLOCK];
    uint16_t indices[BLOCK];
};

/* What a glance at their lines shows about a run of codes, with a bit for each. */
struct glance {
    uint64_t unseen;  /* not at its first candidate */
    uint64_t crowded; /* its line is full, and has no second candidate */
};

INLINE struct glance glance_at(const struct tier *tier, uint8_t *const *lines, const uint64_t *codes,
                               size_t count)
{
    struct glance glance = {0};
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(lines[i + PREFETCH_AHEAD]);
        unsigned matches = candidates(tier, lines[i], codes[i]);
        unsigned first = __builtin_ctz(matches | 1U << (tier->slots - 1));
        uint64_t unseen = (matches == 0) | !has_low_part(tier, lines[i], first, codes[i]);
        uint64_t crowded = (lines[i][USED_BYTE] == tier->slots) & ((matches & (matches - 1)) == 0);
        glance.unseen |= unseen << i;
        glance.crowded |= crowded << i;
    }
    return glance;
}

INLINE bool holds(const struct tier *tier, const uint8_t *line, uint64_t code)
{
    for (unsigned matches = candidates(tier, line, code); matches != 0; matches &= matches - 1)
        if (has_low_part(tier, line, __builtin_ctz(matches), code))
            return true;
    return false;
}

/* False if the line is full. */
INLINE bool put(const struct tier *tier, uint8_t *line, uint64_t code)
{
    unsigned used = line[USED_BYTE];
    if (used == tier->slots)
        return false;
    write_low_part(line, used * tier->low_width, code & low_bits(tier->low_width));
    line[USED_BYTE - tier->slots + used] = code >> tier->low_width;
    line[USED_BYTE] = used + 1;
    return true;
}

static inline void enqueue(struct queue *queue, size_t place, const struct queue *from, size_t source)
{
    queue->codes[place] = from->codes[source];
    queue->indices[place] = from->indices[source];
}

/* Places `count` waiting codes. Lists in `left` those whose lines are full, and returns how many they are.
 * Equal codes keep their order. */
INLINE size_t fill_tier(const struct tier tier, unsigned width, const struct queue *waiting, size_t count,
                        struct queue *left, bool *fresh)
{
    uint8_t *lines[BLOCK + PREFETCH_AHEAD];
    size_t passed = 0;
    for (size_t i = 0; i < count; i++)
        lines[i] = line_of(&tier, width, waiting->codes[i]);
    for (size_t i = 0; i < PREFETCH_AHEAD; i++) {
        lines[count + i] = tier.lines;
        __builtin_prefetch(lines[i]);
    }
    for (size_t start = 0; start < count; start += PICKING_RUN) {
        struct glance glance =
            glance_at(&tier, lines + start, waiting->codes + start, MIN(PICKING_RUN, count - start));
        for (uint64_t bits = glance.unseen & ~glance.crowded; bits != 0;) {
            size_t i = start + picking_next(&bits);
            if (holds(&tier, lines[i], waiting->codes[i]))
                continue;
            if (put(&tier, lines[i], waiting->codes[i]))
                fresh[waiting->indices[i]] = true;
            else
                enqueue(left, passed++, waiting, i);
        }
        for (uint64_t bits = glance.unseen & glance.crowded; bits != 0;)
            enqueue(left, passed++, waiting, start + picking_next(&bits));
    }
    return passed;
}

/* False if some key found no room. */
static bool fill_table(const struct table *table, const uint64_t *keys, size_t count, bool *fresh)
{
    struct queue queues[2];
    const unsigned width = table->width;
    for (size_t i = 0; i < count; i++) {
        queues[0].codes[i] = code_of(keys[i], width);
        queues[0].indices[i] = i;
    }
    for (unsigned tier = 0; tier < TIER_COUNT && count > 0; tier++)
        count =
            fill_tier(table->tiers[tier], width, &queues[tier % 2], count, &queues[(tier + 1) % 2], fresh);
    return count == 0;
}

/* The same for codes that are known to be new. Overwrites them. */
static bool refill_table(const struct table *table, uint64_t *codes, size_t count)
{
    for (unsigned i = 0; i < TIER_COUNT && count > 0; i++) {
        const struct tier tier = table->tiers[i];
        const unsigned width = table->width;
        size_t left = 0;
        for (size_t k = 0; k < count; k++) {
            __builtin_prefetch(line_of(&tier, width, codes[MIN(k + PREFETCH_AHEAD, count - 1)]));
            if (!put(&tier, line_of(&tier, width, codes[k]), codes[k]))
                codes[left++] = codes[k];
        }
        count = left;
    }
    return count == 0;
}

/* Appends the codes of one line. Each is the first number with its remainder in the line's range. */
static size_t read_line(const struct tier *tier, unsigned width, size_t index, uint64_t *codes)
{
    const uint8_t *line = tier->lines + index * CACHE_LINE_BYTES;
    uint64_t least = (((unsigned __int128)index << width) + tier->line_count - 1) / tier->line_count;
    uint64_t low_mask = low_bits(tier->low_width), remainder_mask = low_bits(tier->low_width + TAG_BITS);
    unsigned used = line[USED_BYTE], low_width = tier->low_width;
    const uint8_t *tags = line + USED_BYTE - tier->slots;
    for (unsigned slot = 0; slot < used; slot++) {
        uint64_t remainder =
            (uint64_t)tags[slot] << low_width | (read_low_part(line, slot * low_width) & low_mask);
        codes[slot] = least + ((remainder - least) & remainder_mask);
    }
    return used;
}

/* While the width stays, so does the order of the codes, and both tables are walked from end to end. */
static bool copy_table(const struct table *from, const struct table *to, struct budget *budget)
{
    uint64_t codes[BLOCK];
    for (const struct tier *tier = from->tiers; tier < from->tiers + TIER_COUNT; tier++) {
        for (size_t line = 0, blocks = 1; line < tier->line_count; blocks++) {
            size_t count = 0;
            while (line < tier->line_count && count + MOST_SLOTS <= BLOCK)
                count += read_line(tier, from->width, line++, codes + count);
            for (size_t i = 0; from->width != to->width && i < count; i++)
                codes[i] = code_of(key_of(codes[i], from->width), to->width);
            if (!refill_table(to, codes, count) || (blocks % BLOCK == 0 && !budget_is_open(budget)))
                return false;
        }
    }
    return true;
}

static unsigned slots_for(unsigned remainder_width)
{
    return MIN(MOST_SLOTS, LINE_BITS / MAX(remainder_width, TAG_BITS));
}

/* The present width if that serves and wastes no slot; otherwise the widest that wastes none. */
static unsigned choose_width(const struct key_set *set, unsigned implied)
{
    unsigned needed = MAX(bit_width(set->bits_seen), implied + TAG_BITS);
    unsigned widest = MIN(64, implied + LINE_BITS / slots_for(needed - implied));
    return set->table.width >= needed && set->table.width <= widest ? set->table.width : widest;
}

static bool make_table(const struct key_set *set, size_t bytes, struct table *table)
{
    table->bytes = pages_rounded(bytes);
    uint8_t *lines = pages_allocate(set->budget, table->bytes);
    if (lines == NULL)
        return false;
    size_t left = table->bytes / CACHE_LINE_BYTES, total = left;
    for (unsigned i = TIER_COUNT; i-- > 0;) {
        size_t count = i == 0 ? left : MAX(1, total * tier_shares[i] / all_shares);
        left -= count;
        table->tiers[i] = (struct tier){.lines = lines + left * CACHE_LINE_BYTES, .line_count = count};
    }
    table->width = choose_width(set, bit_width(table->tiers[0].line_count) - 1);
    for (struct tier *tier = table->tiers; tier < table->tiers + TIER_COUNT; tier++) {
        unsigned remainder_width = table->width - (bit_width(tier->line_count) - 1);
        tier->slots = slots_for(remainder_width);
        tier->low_width = remainder_width - TAG_BITS;
    }
    table->capacity = table->tiers[0].line_count * table->tiers[0].slots * LOAD_PERCENT / 100;
    return true;
}

/* Large steps while a table is small and moving is the cost; small ones when its size is. */
static size_t larger(const struct key_set *set, size_t bytes)
{
    size_t wanted = bytes < (2 << 20) ? bytes * 4 : bytes < (8 << 20) ? bytes * 2 : bytes + bytes / 2;
    size_t affordable = bytes + MAX(bytes / 5, budget_room(set->budget) / 16);
    return MAX(LEAST_BYTES, MIN(wanted, affordable));
}

static bool rebuild(struct key_set *set, size_t bytes)
{
    struct table table;
    for (; budget_is_open(set->budget) && make_table(set, bytes, &table); bytes = larger(set, table.bytes)) {
        bool copied = table.capacity > set->count && copy_table(&set->table, &table, set->budget);
        const struct table *unwanted = copied ? &set->table : &table;
        pages_release(set->budget, unwanted->tiers[0].lines, unwanted->bytes);
        if (copied) {
            set->table = table;
            return true;
        }
    }
    return false;
}

static bool add_block(struct key_set *set, const uint64_t *keys, size_t count, bool *fresh)
{
    uint64_t bits_seen = set->bits_seen;
    for (size_t i = 0; i < count; i++)
        bits_seen |= keys[i];
    set->bits_seen = bits_seen;
    memset(fresh, false, count);
    for (bool full = set->count >= set->table.capacity;; full = true) {
        if ((full || bit_width(bits_seen) > set->table.width) &&
            !rebuild(set, full ? larger(set, set->table.bytes) : set->table.bytes))
            return false;
        if (fill_table(&set->table, keys, count, fresh))
            break;
    }
    size_t added = 0;
    for (size_t i = 0; i < count; i++)
        added += fresh[i];
    set->count += added;
    return true;
}

bool key_set_add(struct key_set *set, const uint64_t *keys, size_t count, bool *fresh)
{
    for (size_t done = 0; done < count; done += BLOCK)
        if (!add_block(set, keys + done, MIN(BLOCK, count - done), fresh + done))
            return false;
    return true;
}

struct key_set *key_set_new(struct budget *budget)
{
    struct key_set *set = g_new0(struct key_set, 1);
    set->budget = budget;
    return set;
}

void key_set_free(struct key_set *set)
{
    if (set == NULL)
        return;
    pages_release(set->budget, set->table.tiers[0].lines, set->table.bytes);
    g_free(set);
}
