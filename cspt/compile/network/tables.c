/* The rows that say which tabled rules each chunk of a state allows. */
#include <string.h>

#include "cspt/compile/network/rulebook.h"

enum { LINE_WORDS = 8 };

/* Chunks of several leaves stay small enough for their rows to be found in the first-level cache. */
static unsigned chunk_bits(const struct rulebook *rulebook)
{
    return rulebook->tabled_words <= DENSE_ROW_WORDS ? 8 : 6;
}

/* Fills `column_of`, which maps the words of the rule bits to those of a row. */
static void choose_columns(const struct rulebook *rulebook, const struct leaf_facts *facts,
                           const uint32_t *leaves, size_t count, struct chunk *chunk, uint32_t *column_of)
{
    bool dense = rulebook->tabled_words <= DENSE_ROW_WORDS;
    for (size_t word = 0; word < rulebook->tabled_words; word++)
        column_of[word] = dense;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < facts[leaves[i]].mentions->len; k++)
            column_of[g_array_index(facts[leaves[i]].mentions, struct trigger, k).bit / 64] = true;
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t word = 0; word < rulebook->tabled_words; word++)
        if (column_of[word])
            column_of[word] = g_array_append_val(columns, word)->len - 1;
    chunk->width = columns->len;
    chunk->columns = (uint32_t *)g_array_free(columns, dense);
}

/* A row for each state of one leaf. */
static uint64_t *leaf_rows(const struct leaf_facts *facts, size_t states, const struct chunk *chunk,
                           const uint32_t *column_of, struct budget *budget)
{
    uint64_t *rows = budget_allocate(budget, states * chunk->width, sizeof *rows);
    if (rows == NULL)
        return NULL;
    const struct trigger *mentions = (const struct trigger *)facts->mentions->data;
    memset(rows, 0xff, chunk->width * sizeof *rows);
    for (size_t i = 0; i < facts->mentions->len; i++)
        rows[column_of[mentions[i].bit / 64]] &= ~(1ULL << mentions[i].bit % 64);
    for (size_t state = 1; state < states; state++)
        memcpy(rows + state * chunk->width, rows, chunk->width * sizeof *rows);
    for (size_t i = 0; i < facts->mentions->len; i++) {
        const struct label *label = labels_find(facts->labels, mentions[i].low);
        uint64_t *column = rows + column_of[mentions[i].bit / 64];
        for (size_t k = 0; k < label->count; k++)
            column[(size_t)label->edges[k].source * chunk->width] |= 1ULL << mentions[i].bit % 64;
    }
    return rows;
}

static bool add_chunk(struct rulebook *rulebook, const struct leaf_facts *facts, const uint32_t *leaves,
                      size_t count, struct field field)
{
    struct budget *budget = rulebook->network->budget;
    g_autofree uint32_t *column_of = g_new(uint32_t, rulebook->tabled_words);
    struct chunk chunk = {.field = field};
    choose_columns(rulebook, facts, leaves, count, &chunk, column_of);
    size_t values = (size_t)field.mask + 1;
    chunk.block = budget_allocate(budget, values * chunk.width + LINE_WORDS, sizeof *chunk.rows);
    if (chunk.block == NULL)
        return false;
    chunk.rows = chunk.block + -((uintptr_t)chunk.block / sizeof *chunk.rows) % LINE_WORDS;
    g_array_append_val(rulebook->chunks, chunk);
    memset(chunk.rows, 0xff, values * chunk.width * sizeof *chunk.rows);
    for (size_t i = 0; i < count; i++) {
        struct field own = rulebook->layout.fields[leaves[i]];
        uint64_t *rows = leaf_rows(&facts[leaves[i]], (size_t)own.mask + 1, &chunk, column_of, budget);
        if (rows == NULL)
            return false;
        for (size_t value = 0; value < values; value++) {
            const uint64_t *row = rows + ((value >> (own.shift - field.shift)) & own.mask) * chunk.width;
            for (size_t k = 0; k < chunk.width; k++)
                chunk.rows[value * chunk.width + k] &= row[k];
        }
        budget_release(rows);
    }
    return true;
}

bool rulebook_make_tables(struct rulebook *rulebook, const struct leaf_facts *facts)
{
    const struct layout *layout = &rulebook->layout;
    g_autofree uint32_t *leaves = g_new(uint32_t, layout->count);
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++)
        if (facts[layout->order[i]].tabled && facts[layout->order[i]].mentions->len > 0 &&
            layout->fields[layout->order[i]].mask != 0)
            leaves[count++] = layout->order[i];
    for (size_t start = 0, end = 0; start < count; start = end) {
        struct field field = layout->fields[leaves[start]];
        for (end = start + 1; end < count; end++) {
            struct field next = layout->fields[leaves[end]];
            unsigned bits = next.shift + g_bit_storage(next.mask) - field.shift;
            if (next.word != field.word || bits > chunk_bits(rulebook))
                break;
            field.mask = (1U << bits) - 1;
        }
        if (!add_chunk(rulebook, facts, leaves + start, end - start, field))
            return false;
    }
    return true;
}
