#include "languages/umc/memo.h"

enum { LARGEST_TABLE = 1 << 17, BYTES_BESIDE_A_KEY = 32 };

void umc_memory_clear(struct umc_memory *memory)
{
    arena_clear(&memory->arena);
    numbering_free(memory->by_index.keys);
    budget_release(memory->by_index.words);
    numbering_free(memory->by_codes.keys);
    budget_release(memory->by_codes.words);
    budget_release(memory->key);
}

static bool is_used(const struct umc_store *store, uint32_t object, uint32_t field, const bool *used)
{
    return used[store->fields[field].cell - umc_object_at(store->system, object)->first_cell];
}

uint64_t umc_combinations(const struct umc_store *store, uint32_t object, const bool *used)
{
    uint64_t product = 1;
    for (uint32_t field = store->first_field[object]; field < store->first_field[object + 1]; field++)
        if (is_used(store, object, field, used))
            product = MIN(product * numbering_count(store->fields[field].values), UINT32_MAX);
    return product;
}

struct umc_memo *umc_memo_new(struct umc_memory *memory, const struct umc_store *store, uint32_t object,
                              const bool *used)
{
    uint32_t first = store->first_field[object], end = store->first_field[object + 1], count = 0;
    for (uint32_t field = first; field < end; field++)
        count += is_used(store, object, field, used);
    struct umc_memo *memo =
        arena_allocate(&memory->arena, memory->budget, sizeof *memo + count * sizeof *memo->fields);
    if (memo == NULL || !budget_reserve(memory->budget, &memory->key, count + 1, sizeof *memory->key))
        return NULL;
    uint64_t combinations = umc_combinations(store, object, used), bytes = combinations * sizeof *memo->table;
    bool has_table = count == 0 || (combinations <= LARGEST_TABLE && bytes <= memory->table_room);
    if (has_table) {
        memory->table_room -= MIN(bytes, memory->table_room);
        if ((memo->table = arena_allocate(&memory->arena, memory->budget, bytes)) == NULL)
            return NULL;
    }
    memo->number = memory->memo_count++;
    for (uint32_t field = first; field < end; field++)
        if (is_used(store, object, field, used))
            memo->fields[memo->count++] = (struct umc_memo_field){
                field, combinations < UINT32_MAX ? numbering_count(store->fields[field].values) : 0};
    return memo;
}

static uint64_t *hashed_word(struct umc_memory *memory, struct umc_hashed *hashed, const void *key,
                             size_t bytes)
{
    uint32_t number = numbering_find(hashed->keys, key, bytes);
    if (number != NUMBERING_NONE)
        return &hashed->words[number];
    if (!budget_reserve(memory->budget, &hashed->words, numbering_count(hashed->keys) + 1,
                        sizeof *hashed->words) ||
        (number = numbering_add(hashed->keys, key, bytes)) == NUMBERING_NONE)
        return NULL;
    memory->hashed_bytes += bytes + BYTES_BESIDE_A_KEY;
    hashed->words[number] = 0;
    return &hashed->words[number];
}

uint64_t *umc_memo_by_index(struct umc_memory *memory, const struct umc_memo *memo, uint32_t index)
{
    uint64_t key = (uint64_t)memo->number << 32 | index;
    if (memory->by_index.keys == NULL)
        memory->by_index.keys = numbering_new(sizeof key, memory->budget);
    return hashed_word(memory, &memory->by_index, &key, sizeof key);
}

uint64_t *umc_memo_by_codes(struct umc_memory *memory, const struct umc_memo *memo, const uint32_t *codes)
{
    if (memory->by_codes.keys == NULL)
        memory->by_codes.keys = numbering_new(0, memory->budget);
    memory->key[0] = memo->number;
    for (uint32_t i = 0; i < memo->count; i++)
        memory->key[i + 1] = codes[memo->fields[i].field];
    return hashed_word(memory, &memory->by_codes, memory->key, (memo->count + 1) * sizeof *memory->key);
}
