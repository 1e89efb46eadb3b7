/* Linear probing over 32-bit slots, each holding a number plus one and, in the bits that leaves, part of the
 * word's hash. A word is written before the slot that leads to it, and neither ever changes. A reader of an
 * outgrown table can only miss, and an adder then looks again under the lock. */
#include "refine/store/dictionary.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "refine/store/hash.h"
#include "refine/store/pages.h"

enum { BLOCK = 64, CACHED_SLOTS = 1 << 15, LEAST_CAPACITY = 16 };
#define MOST_WORDS (UINT32_MAX - 1)

struct table {
    struct table *outgrown;
    size_t bytes, slot_count, capacity;
    uint32_t number_mask;
    _Atomic uint32_t *slots;
    const uint64_t *words;
    uint64_t *own_words; /* the same, unless they are borrowed */
};

struct dictionary {
    struct budget *budget;
    struct table *_Atomic table;
    char apart[CACHE_LINE_BYTES];
    pthread_mutex_t lock;
    size_t count;
};

static inline uint32_t tag_of(const struct table *table, uint64_t hash)
{
    return (uint32_t)(hash >> 8) & ~table->number_mask;
}

/* Leaves `*place` at the word's slot, or at the free one where it belongs. */
static inline uint32_t probe(const struct table *table, uint64_t word, uint64_t hash, size_t *place)
{
    uint32_t tag = tag_of(table, hash);
    for (*place = hash_scale(hash, table->slot_count);;
         *place = *place + 1 == table->slot_count ? 0 : *place + 1) {
        uint32_t slot = atomic_load_explicit(&table->slots[*place], memory_order_acquire);
        uint32_t number = (slot ^ tag) - 1;
        if (number < table->number_mask && table->words[number] == word)
            return number;
        if (slot == 0)
            return DICTIONARY_NONE;
    }
}

static void prefetch_slots(const struct table *table, const uint64_t *words, size_t count, uint64_t *hashes)
{
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_word(words[i]);
        __builtin_prefetch(&table->slots[hash_scale(hashes[i], table->slot_count)]);
    }
}

static void find_block(const struct table *table, const uint64_t *words, size_t count, uint32_t *numbers)
{
    uint64_t hashes[BLOCK];
    prefetch_slots(table, words, count, hashes);
    for (size_t i = 0; table->slot_count > CACHED_SLOTS && i < count; i++) {
        uint32_t slot = atomic_load_explicit(&table->slots[hash_scale(hashes[i], table->slot_count)],
                                             memory_order_relaxed);
        uint32_t number = (slot ^ tag_of(table, hashes[i])) - 1;
        __builtin_prefetch(&table->words[number < table->number_mask ? number : 0]);
    }
    size_t place;
    for (size_t i = 0; i < count; i++)
        numbers[i] = probe(table, words[i], hashes[i], &place);
}

void dictionary_find(const struct dictionary *dictionary, const uint64_t *words, size_t count,
                     uint32_t *numbers)
{
    const struct table *current = atomic_load_explicit(&dictionary->table, memory_order_acquire);
    if (current == NULL) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = DICTIONARY_NONE;
        return;
    }
    const struct table table = *current;
    for (size_t done = 0; done < count; done += BLOCK)
        find_block(&table, words + done, MIN(BLOCK, count - done), numbers + done);
}

static void set_slot(const struct table *table, size_t place, uint64_t hash, uint32_t number)
{
    atomic_store_explicit(&table->slots[place], tag_of(table, hash) | (number + 1), memory_order_release);
}

static bool index_words(const struct table *table, size_t count, struct budget *budget)
{
    uint64_t hashes[BLOCK];
    for (size_t done = 0; done < count; done += BLOCK) {
        size_t size = MIN(BLOCK, count - done), place;
        prefetch_slots(table, table->words + done, size, hashes);
        for (size_t i = 0; i < size; i++) {
            probe(table, table->words[done + i], hashes[i], &place);
            set_slot(table, place, hashes[i], done + i);
        }
        if ((done + BLOCK) % (1 << 20) == 0 && !budget_is_open(budget))
            return false;
    }
    return true;
}

static void free_tables(struct table *table, struct budget *budget)
{
    for (struct table *next; table != NULL; table = next) {
        next = table->outgrown;
        pages_release(budget, (void *)table->slots, table->bytes);
        g_free(table);
    }
}

/* Publishes a table of the first `count` of `words`, which it copies if there is to be room for more. */
static bool replace_table(struct dictionary *dictionary, const uint64_t *words, size_t count, size_t capacity)
{
    if (count >= MOST_WORDS) {
        budget_end(dictionary->budget, BUDGET_OUT_OF_MEMORY);
        return false;
    }
    bool copies = capacity > count;
    size_t slot_count = copies ? 2 * capacity : capacity + capacity / 2 + 1;
    size_t bytes = slot_count * sizeof(uint32_t) + (copies ? capacity * sizeof(uint64_t) : 0);
    uint32_t *pages = pages_allocate(dictionary->budget, bytes);
    if (pages == NULL)
        return false;
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.bytes = bytes,
                            .slot_count = slot_count,
                            .capacity = capacity,
                            .number_mask = low_bits(bit_width(capacity)),
                            .slots = (void *)pages,
                            .words = words};
    if (copies) {
        table->words = table->own_words = (void *)(pages + slot_count);
        if (count > 0)
            memcpy(table->own_words, words, count * sizeof *words);
    }
    if (!index_words(table, count, dictionary->budget)) {
        free_tables(table, dictionary->budget);
        return false;
    }
    table->outgrown = dictionary->table;
    dictionary->table = table;
    return true;
}

static uint32_t add_locked(struct dictionary *dictionary, uint64_t word)
{
    const struct table *table = dictionary->table;
    size_t count = dictionary->count, place;
    if ((table == NULL || count == table->capacity) &&
        !replace_table(dictionary, dictionary_words(dictionary), count,
                       CLAMP(2 * count, LEAST_CAPACITY, MOST_WORDS)))
        return DICTIONARY_NONE;
    table = dictionary->table;
    uint64_t hash = hash_word(word);
    uint32_t number = probe(table, word, hash, &place);
    if (number != DICTIONARY_NONE)
        return number;
    table->own_words[count] = word;
    set_slot(table, place, hash, count);
    return dictionary->count++;
}

bool dictionary_add(struct dictionary *dictionary, const uint64_t *words, size_t count, uint32_t *numbers)
{
    dictionary_find(dictionary, words, count, numbers);
    size_t i = 0;
    while (i < count && numbers[i] != DICTIONARY_NONE)
        i++;
    if (i == count)
        return true;
    pthread_mutex_lock(&dictionary->lock);
    for (; i < count; i++) {
        if (numbers[i] == DICTIONARY_NONE)
            numbers[i] = add_locked(dictionary, words[i]);
        if (numbers[i] == DICTIONARY_NONE)
            break;
    }
    pthread_mutex_unlock(&dictionary->lock);
    return i == count;
}

const uint64_t *dictionary_words(const struct dictionary *dictionary)
{
    const struct table *table = atomic_load_explicit(&dictionary->table, memory_order_acquire);
    return table == NULL ? NULL : table->words;
}

void dictionary_tidy(struct dictionary *dictionary)
{
    struct table *table = dictionary->table;
    if (table != NULL && table->outgrown != NULL)
        free_tables(g_steal_pointer(&table->outgrown), dictionary->budget);
}

struct dictionary *dictionary_new(struct budget *budget)
{
    struct dictionary *dictionary = g_new(struct dictionary, 1);
    *dictionary = (struct dictionary){.budget = budget, .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    return dictionary;
}

struct dictionary *dictionary_over(const uint64_t *words, size_t count, struct budget *budget)
{
    struct dictionary *dictionary = dictionary_new(budget);
    if (count > 0 && !replace_table(dictionary, words, count, count))
        g_clear_pointer(&dictionary, dictionary_free);
    return dictionary;
}

void dictionary_free(struct dictionary *dictionary)
{
    if (dictionary == NULL)
        return;
    free_tables(dictionary->table, dictionary->budget);
    g_free(dictionary);
}
