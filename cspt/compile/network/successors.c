/* The inner loop: a batch of states to their successors. It is written once, and compiled for each common
 * width of state and of rule bits, so that both stay in registers. */
#include <string.h>

#include "cspt/compile/network/cursor.h"

#define INLINE static inline __attribute__((always_inline))

/* Stands for a width that is not known until run time. */
enum { ANY_WIDTH = 0 };

INLINE void apply_effect(const struct program *program, uint32_t bit, const uint64_t *restrict state,
                         uint64_t *restrict target, size_t words)
{
    const struct effect *effect = &program->effects[bit];
    if (words <= DENSE_STATE_WORDS) {
        const struct change *changes = program->changes + bit * words;
        for (size_t i = 0; i < words; i++)
            target[i] = (state[i] & changes[i].keep) + changes[i].add;
    } else {
        memcpy(target, state, words * sizeof *target);
        const struct patch *patch = &g_array_index(program->patches, struct patch, effect->first_patch);
        for (const struct patch *end = patch + effect->patch_count; patch != end; patch++)
            target[patch->word] = (target[patch->word] & patch->change.keep) + patch->change.add;
    }
    for (size_t i = 0; i < effect->lookup_count; i++) {
        const struct lookup *lookup =
            &g_array_index(program->lookups, struct lookup, effect->first_lookup + i);
        size_t word = words == 1 ? 0 : lookup->field.word;
        int64_t difference = lookup->differences[(state[word] >> lookup->field.shift) & lookup->field.mask];
        target[word] += (uint64_t)difference << lookup->field.shift;
    }
}

static bool fire_in_general(struct cursor *cursor, uint32_t bit)
{
    const struct program *program = cursor->program;
    const struct effect *effect = &program->effects[bit];
    apply_effect(program, bit, cursor->state, cursor->base, program->layout.words);
    return cursor_branch(cursor, network_rule(program->network, effect->rule),
                         &g_array_index(program->branches, struct clause, effect->first_branch),
                         effect->branch_count);
}

static bool fire_triggered(struct cursor *cursor)
{
    for (size_t i = 0; i < cursor->triggered_count; i++) {
        uint32_t bit = cursor->triggered[i];
        if (bit_is_set(cursor->enabled, bit) && bit_is_set(cursor->program->firing, bit) &&
            !fire_in_general(cursor, bit))
            return false;
    }
    return true;
}

INLINE void read_dense_tables(const struct program *program, const uint64_t *state,
                              uint64_t *restrict enabled, size_t words, size_t row_words)
{
    uint64_t bits[DENSE_ROW_WORDS];
    memcpy(bits, program->all_tabled, row_words * sizeof *bits);
    const struct chunk *chunk = (const struct chunk *)program->chunks->data;
    for (const struct chunk *end = chunk + program->chunks->len; chunk != end; chunk++) {
        size_t value = (state[words == 1 ? 0 : chunk->field.word] >> chunk->field.shift) & chunk->field.mask;
#pragma GCC unroll 8
        for (size_t k = 0; k < row_words; k++)
            bits[k] &= chunk->rows[value * row_words + k];
    }
    memcpy(enabled, bits, row_words * sizeof *bits);
}

/* The buffer has room for a step by every tabled rule, and fire_in_general keeps it so. */
INLINE bool fire_tabled(struct cursor *cursor, const struct program *program, size_t words, size_t row_words)
{
    struct step_buffer *buffer = &cursor->buffer;
    const uint64_t *state = cursor->state;
    size_t count = buffer->count;
    for (size_t word = 0; word < row_words; word++) {
        for (uint64_t bits = cursor->enabled[word] & program->firing[word]; bits != 0; bits &= bits - 1) {
            uint32_t bit = word * 64 + __builtin_ctzll(bits);
            if (G_LIKELY(program->effects[bit].branch_count == 0)) {
                apply_effect(program, bit, state, buffer->targets + count * words, words);
                buffer->events[count++] = program->effects[bit].event;
                continue;
            }
            buffer->count = count;
            if (!fire_in_general(cursor, bit))
                return false;
            count = buffer->count;
        }
    }
    buffer->count = count;
    return true;
}

INLINE bool expand_states(struct cursor *cursor, const uint64_t *states, size_t count, size_t words,
                          size_t row_words)
{
    /* A copy, which the compiler knows that no store can change. */
    const struct program program = *cursor->program;
    bool tables_suffice = program.drivers->len == 0 && program.groups->len == 0;
    words = words == ANY_WIDTH ? program.layout.words : words;
    for (size_t i = 0; i < count; i++) {
        cursor->state = states + i * words;
        if (row_words == ANY_WIDTH)
            cursor_read_tables(cursor);
        else
            read_dense_tables(&program, cursor->state, cursor->enabled, words, row_words);
        if (!step_buffer_reserve(&cursor->buffer, program.tabled_count) ||
            (!tables_suffice && !cursor_finish_enabling(cursor)) ||
            !fire_tabled(cursor, &program, words,
                         row_words == ANY_WIDTH ? program.tabled_words : row_words) ||
            (!tables_suffice && !fire_triggered(cursor)))
            return false;
        cursor->buffer.first[i + 1] = cursor->buffer.count;
    }
    return true;
}

INLINE bool expand_by_row_width(struct cursor *cursor, const uint64_t *states, size_t count, size_t words)
{
    switch (cursor->program->tabled_words) {
    case 1:
        return expand_states(cursor, states, count, words, 1);
    case 2:
        return expand_states(cursor, states, count, words, 2);
    case 4:
        return expand_states(cursor, states, count, words, 4);
    case 8:
        return expand_states(cursor, states, count, words, 8);
    default:
        return expand_states(cursor, states, count, words, ANY_WIDTH);
    }
}

bool cursor_expand(struct cursor *cursor, const uint64_t *states, size_t count)
{
    if (!step_buffer_start(&cursor->buffer, count))
        return false;
    switch (cursor->program->layout.words) {
    case 1:
        return expand_by_row_width(cursor, states, count, 1);
    case 2:
        return expand_by_row_width(cursor, states, count, 2);
    default:
        return expand_by_row_width(cursor, states, count, ANY_WIDTH);
    }
}
