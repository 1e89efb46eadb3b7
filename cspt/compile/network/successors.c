/* The inner loop: a batch of states to their successors. It is written once, and compiled for each common
 * width of state and of rule bits, so that both stay in registers. */
#include <string.h>

#include "cspt/compile/network/cursor.h"

#define INLINE static inline __attribute__((always_inline))

/* Stands for a width that is not known until run time. */
enum { ANY_WIDTH = 0 };

INLINE void apply_effect(const struct rulebook *rulebook, uint32_t bit, const uint64_t *restrict state,
                         uint64_t *restrict target, size_t words)
{
    const struct effect *effect = &rulebook->effects[bit];
    if (words <= DENSE_STATE_WORDS) {
        const struct change *changes = rulebook->changes + bit * words;
        for (size_t i = 0; i < words; i++)
            target[i] = (state[i] & changes[i].keep) + changes[i].add;
    } else {
        memcpy(target, state, words * sizeof *target);
        const struct patch *patch = &g_array_index(rulebook->patches, struct patch, effect->first_patch);
        for (const struct patch *end = patch + effect->patch_count; patch != end; patch++)
            target[patch->word] = (target[patch->word] & patch->change.keep) + patch->change.add;
    }
    for (size_t i = 0; i < effect->lookup_count; i++) {
        const struct lookup *lookup =
            &g_array_index(rulebook->lookups, struct lookup, effect->first_lookup + i);
        size_t word = words == 1 ? 0 : lookup->field.word;
        target[word] += lookup_difference(lookup, state[word]);
    }
}

/* Most rules that no table covers have just one way to fire, in which every leaf follows an edge whose target
 * is known. Writes that into `target` if this is such a one. */
static bool move_without_choice(const struct cursor *cursor, const struct effect *effect, uint64_t *target)
{
    const struct rulebook *rulebook = cursor->rulebook;
    const struct clause *clause = &g_array_index(rulebook->branches, struct clause, effect->first_branch);
    for (const struct clause *end = clause + effect->branch_count; clause != end; clause++) {
        if (clause->kind != CLAUSE_MOVE || clause->high - clause->low > 1)
            return false;
        struct field field = rulebook->layout.fields[clause->subject];
        struct edge_span span =
            leaf_edges(network_leaf(rulebook->network, clause->subject), field_read(field, cursor->state));
        const struct lts_edge *edge = edge_span_find(span, clause->low);
        uint32_t next = __atomic_load_n(&edge->target, __ATOMIC_ACQUIRE);
        if (next >= EXPANSION_DEFERRED || (edge + 1 != span.end && edge[1].event == edge->event))
            return false;
        field_write(field, target, next);
    }
    return true;
}

static bool fire_in_general(struct cursor *cursor, uint32_t bit)
{
    const struct rulebook *rulebook = cursor->rulebook;
    const struct effect *effect = &rulebook->effects[bit];
    struct step_buffer *buffer = &cursor->buffer;
    if (!step_buffer_reserve(buffer, rulebook->tabled_count + 1))
        return false;
    uint64_t *target = buffer->targets + buffer->count * buffer->words;
    apply_effect(rulebook, bit, cursor->state, target, rulebook->layout.words);
    if (!network_rule(rulebook->network, effect->rule)->wide && move_without_choice(cursor, effect, target)) {
        buffer->events[buffer->count++] = effect->event;
        return true;
    }
    apply_effect(rulebook, bit, cursor->state, cursor->base, rulebook->layout.words);
    return cursor_branch(cursor, network_rule(rulebook->network, effect->rule),
                         &g_array_index(rulebook->branches, struct clause, effect->first_branch),
                         effect->branch_count);
}

static bool fire_triggered(struct cursor *cursor)
{
    for (size_t i = 0; i < cursor->triggered_count; i++) {
        uint32_t bit = cursor->triggered[i];
        if (bit_is_set(cursor->enabled, bit) && bit_is_set(cursor->firing, bit) &&
            !fire_in_general(cursor, bit))
            return false;
    }
    return true;
}

INLINE void read_dense_tables(const struct rulebook *rulebook, const uint64_t *state,
                              uint64_t *restrict enabled, size_t words, size_t row_words)
{
    uint64_t bits[DENSE_ROW_WORDS];
    memcpy(bits, rulebook->all_tabled, row_words * sizeof *bits);
    const struct chunk *chunk = (const struct chunk *)rulebook->chunks->data;
    for (const struct chunk *end = chunk + rulebook->chunks->len; chunk != end; chunk++) {
        size_t value = (state[words == 1 ? 0 : chunk->field.word] >> chunk->field.shift) & chunk->field.mask;
#pragma GCC unroll 8
        for (size_t k = 0; k < row_words; k++)
            bits[k] &= chunk->rows[value * row_words + k];
    }
    memcpy(enabled, bits, row_words * sizeof *bits);
}

/* The buffer has room for a step by every tabled rule, and fire_in_general keeps it so. */
INLINE bool fire_tabled(struct cursor *cursor, const struct rulebook *rulebook, size_t words,
                        size_t row_words)
{
    struct step_buffer *buffer = &cursor->buffer;
    const uint64_t *state = cursor->state;
    const uint64_t *firing = cursor->firing;
    size_t count = buffer->count;
    for (size_t word = 0; word < row_words; word++) {
        for (uint64_t bits = cursor->enabled[word] & firing[word]; bits != 0; bits &= bits - 1) {
            uint32_t bit = word * 64 + __builtin_ctzll(bits);
            if (G_LIKELY(rulebook->effects[bit].branch_count == 0)) {
                apply_effect(rulebook, bit, state, buffer->targets + count * words, words);
                buffer->events[count++] = rulebook->effects[bit].event;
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
    const struct rulebook rulebook = *cursor->rulebook;
    bool tables_suffice = rulebook.drivers->len == 0 && rulebook.row_count == 0 && rulebook.groups->len == 0;
    words = words == ANY_WIDTH ? rulebook.layout.words : words;
    for (size_t i = 0; i < count; i++) {
        cursor->state = states + i * words;
        if (row_words == ANY_WIDTH)
            cursor_read_tables(cursor);
        else
            read_dense_tables(&rulebook, cursor->state, cursor->enabled, words, row_words);
        if (!step_buffer_reserve(&cursor->buffer, rulebook.tabled_count) ||
            (!tables_suffice && !cursor_finish_enabling(cursor)) ||
            !fire_tabled(cursor, &rulebook, words,
                         row_words == ANY_WIDTH ? cursor->wanted_words : row_words) ||
            (!tables_suffice && !fire_triggered(cursor)))
            return false;
        cursor->buffer.first[i + 1] = cursor->buffer.count;
    }
    return true;
}

INLINE bool expand_by_row_width(struct cursor *cursor, const uint64_t *states, size_t count, size_t words)
{
    switch (cursor->rulebook->tabled_words) {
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
    if (cursor->sweeps)
        return cursor_sweep(cursor, states, count);
    switch (cursor->rulebook->layout.words) {
    case 1:
        return expand_by_row_width(cursor, states, count, 1);
    case 2:
        return expand_by_row_width(cursor, states, count, 2);
    default:
        return expand_by_row_width(cursor, states, count, ANY_WIDTH);
    }
}
