/* Successors without a branch that depends on the state, for the commonest networks: one word of state, and
 * only tabled, deterministic rules. How many rules a state enables cannot be predicted, so a loop over them
 * costs more in mispredictions than in work. Instead one pass lists the enabled rules of the whole batch with
 * vector instructions, and a second applies the list. The steps come in the same order as in successors.c. */
#include <string.h>

#include "cspt/compile/network/cursor.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define VECTOR_CODE __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi2,bmi2,popcnt")))
#define INLINE static inline __attribute__((always_inline)) VECTOR_CODE

/* Whole vectors are stored, so up to this many items past the end of a list are overwritten. */
enum { SLACK = 16 };

/* Lists the positions of the set bits, each plus `base`, and returns the end of the list. */
INLINE uint32_t *list_bits(uint32_t *list, uint64_t bits, uint32_t base)
{
    const __m512i positions =
        _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                         0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    __m512i packed = _mm512_mask_compress_epi8(positions, bits, positions);
    uint32_t *end = list + __builtin_popcountll(bits);
    do {
        __m512i wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
        _mm512_storeu_si512(list, _mm512_add_epi32(wide, _mm512_set1_epi32((int)base)));
        packed = _mm512_alignr_epi32(packed, packed, 4);
        list += 16;
    } while (G_UNLIKELY(list < end));
    return end;
}

INLINE void repeat_state(uint64_t *targets, const uint64_t *end, uint64_t state)
{
    __m512i copies = _mm512_set1_epi64((long long)state);
    do {
        _mm512_storeu_si512(targets, copies);
        _mm512_storeu_si512(targets + 8, copies);
        targets += 16;
    } while (G_UNLIKELY(targets < end));
}

/* Leaves in the buffer, for each step, the bit of its rule as the event and its source as the target. */
INLINE bool list_rules(struct cursor *cursor, const uint64_t *states, size_t count, size_t row_words)
{
    const struct rulebook rulebook = *cursor->rulebook;
    const struct chunk *chunks = (const struct chunk *)rulebook.chunks->data,
                       *end = chunks + rulebook.chunks->len;
    struct step_buffer *buffer = &cursor->buffer;
    bool has_groups = rulebook.groups->len > 0;
    for (size_t i = 0; i < count; i++) {
        if (!step_buffer_reserve(buffer, rulebook.tabled_count + SLACK))
            return false;
        uint64_t state = states[i], enabled[DENSE_ROW_WORDS];
        memcpy(enabled, rulebook.all_tabled, row_words * sizeof *enabled);
        for (const struct chunk *chunk = chunks; chunk != end; chunk++) {
            const uint64_t *row =
                chunk->rows + ((state >> chunk->field.shift) & chunk->field.mask) * row_words;
#pragma GCC unroll 8
            for (size_t k = 0; k < row_words; k++)
                enabled[k] &= row[k];
        }
        if (has_groups) {
            memcpy(cursor->enabled, enabled, row_words * sizeof *enabled);
            cursor_finish_enabling(cursor);
            memcpy(enabled, cursor->enabled, row_words * sizeof *enabled);
        }
        uint32_t *list = buffer->events + buffer->count;
#pragma GCC unroll 8
        for (size_t k = 0; k < row_words; k++)
            list = list_bits(list, enabled[k] & rulebook.firing[k], 64 * k);
        size_t total = list - buffer->events;
        repeat_state(buffer->targets + buffer->count, buffer->targets + total, state);
        buffer->first[i + 1] = buffer->count = total;
    }
    return true;
}

INLINE void apply_rules(const struct rulebook *rulebook, struct step_buffer *buffer)
{
    const struct effect *effects = rulebook->effects;
    const struct change *changes = rulebook->changes;
    const struct lookup *lookups = (const struct lookup *)rulebook->lookups->data;
    event_id *events = buffer->events;
    uint64_t *targets = buffer->targets;
    for (size_t i = 0, count = buffer->count; i < count; i++) {
        const struct effect *effect = &effects[events[i]];
        uint64_t state = targets[i], target = (state & changes[events[i]].keep) + changes[events[i]].add;
        for (size_t k = 0; k < effect->lookup_count; k++)
            target += lookup_difference(&lookups[effect->first_lookup + k], state);
        targets[i] = target;
        events[i] = effect->event;
    }
}

VECTOR_CODE bool cursor_sweep(struct cursor *cursor, const uint64_t *states, size_t count)
{
    size_t row_words = cursor->rulebook->tabled_words;
    bool ok = row_words == 1   ? list_rules(cursor, states, count, 1)
              : row_words == 2 ? list_rules(cursor, states, count, 2)
              : row_words == 4 ? list_rules(cursor, states, count, 4)
                               : list_rules(cursor, states, count, 8);
    if (ok)
        apply_rules(cursor->rulebook, &cursor->buffer);
    return ok;
}

bool rulebook_can_sweep(const struct rulebook *rulebook)
{
    return rulebook->layout.words == 1 && rulebook->tabled_words <= DENSE_ROW_WORDS &&
           rulebook->drivers->len == 0 && rulebook->row_count == 0 && rulebook->branches->len == 0 &&
           __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw");
}
#else
bool cursor_sweep(struct cursor *cursor G_GNUC_UNUSED, const uint64_t *states G_GNUC_UNUSED,
                  size_t count G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

bool rulebook_can_sweep(const struct rulebook *rulebook G_GNUC_UNUSED)
{
    return false;
}
#endif
