/* Tree compression (Laarman, van de Pol and Weber, "Parallel recursive state compression for free", SPIN
 * 2011). A row is halved until the parts fit a word. Each part has a dictionary: a leaf's numbers its bits,
 * and an inner part's the pair of its halves' numbers. The key is the root's pair, which is not numbered.
 * Unlike the paper, a batch goes through the tree part by part, so that look-ups can be prefetched. */
#include "refine/store/folding.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

#include "refine/store/dictionary.h"
#include "refine/store/hash.h"

enum { BLOCK = 256 };

/* Parts are kept in preorder, so the low half of an inner part is the next one. */
struct part {
    size_t offset, width;
    size_t high; /* the index of the high half; 0 in a leaf */
    struct dictionary *dictionary;
};

struct folding {
    struct budget *budget;
    size_t words;
    GArray *parts;
    /* A tight folding has one leaf, part 1, above so many kept bits. */
    unsigned kept_bits;
    atomic_bool overflowed;
};

struct folder {
    struct folding *folding;
    /* Of the rows last unfolded: they themselves, and a column for each part of its values and numbers. */
    size_t count;
    uint64_t *rows, *values;
    uint32_t *numbers;
};

static struct part *part_at(const struct folding *folding, size_t index)
{
    return &g_array_index(folding->parts, struct part, index);
}

static void add_parts(struct folding *folding, size_t offset, size_t width, size_t busy_bits)
{
    size_t index = folding->parts->len;
    struct part part = {offset, width, 0, index == 0 ? NULL : dictionary_new(folding->budget)};
    g_array_append_val(folding->parts, part);
    if (index > 0 && width <= 64)
        return;
    size_t half = MIN(width, busy_bits - offset) / 2;
    add_parts(folding, offset, half, busy_bits);
    part_at(folding, index)->high = folding->parts->len;
    add_parts(folding, offset + half, width - half, busy_bits);
}

struct folding *folding_new(size_t words, size_t bits, size_t busy_bits, struct budget *budget)
{
    struct folding *folding = g_new(struct folding, 1);
    *folding = (struct folding){
        .budget = budget, .words = words, .parts = g_array_new(FALSE, FALSE, sizeof(struct part))};
    if (words > 1)
        add_parts(folding, 0, bits, MIN(bits, busy_bits));
    return folding;
}

struct folding *folding_new_tight(size_t bits, unsigned kept_bits, struct budget *budget)
{
    struct folding *folding = folding_new(1, 0, 0, budget);
    const struct part parts[] = {{0}, {kept_bits, bits - kept_bits, 0, dictionary_new(budget)}};
    g_array_append_vals(folding->parts, parts, G_N_ELEMENTS(parts));
    folding->words = 2;
    folding->kept_bits = kept_bits;
    return folding;
}

bool folding_has_overflowed(const struct folding *folding)
{
    return folding->overflowed;
}

void folding_free(struct folding *folding)
{
    for (size_t i = 1; i < folding->parts->len; i++)
        dictionary_free(part_at(folding, i)->dictionary);
    g_array_unref(folding->parts);
    g_free(folding);
}

void folding_tidy(struct folding *folding)
{
    for (size_t i = 1; i < folding->parts->len; i++)
        dictionary_tidy(part_at(folding, i)->dictionary);
}

struct folder *folder_new(struct folding *folding)
{
    struct folder *folder = g_new0(struct folder, 1);
    folder->folding = folding;
    return folder;
}

void folder_free(struct folder *folder)
{
    budget_release(folder->rows);
    budget_release(folder->values);
    budget_release(folder->numbers);
    g_free(folder);
}

static inline uint64_t swap_bits(uint64_t word, uint64_t mask, unsigned distance)
{
    uint64_t difference = (word ^ word >> distance) & mask;
    return word ^ difference ^ difference << distance;
}

/* Interleaves the halves of a pair, four bits at a time, so that two small numbers make a small key. */
static inline uint64_t shuffle(uint64_t pair)
{
    pair = swap_bits(pair, UINT64_C(0x00000000ffff0000), 16);
    pair = swap_bits(pair, UINT64_C(0x0000ff000000ff00), 8);
    return swap_bits(pair, UINT64_C(0x00f000f000f000f0), 4);
}

static inline uint64_t unshuffle(uint64_t key)
{
    key = swap_bits(key, UINT64_C(0x00f000f000f000f0), 4);
    key = swap_bits(key, UINT64_C(0x0000ff000000ff00), 8);
    return swap_bits(key, UINT64_C(0x00000000ffff0000), 16);
}

static void write_leaf(const struct part *leaf, const uint64_t *values, size_t count, uint64_t *rows,
                       size_t words)
{
    unsigned shift = leaf->offset % 64;
    bool straddles = shift + leaf->width > 64;
    uint64_t *word = rows + leaf->offset / 64;
    for (size_t i = 0; i < count; i++, word += words) {
        word[0] |= values[i] << shift;
        if (straddles)
            word[1] |= values[i] >> (64 - shift);
    }
}

static void read_leaf(const struct part *leaf, const uint64_t *rows, size_t words, size_t count,
                      uint64_t *values)
{
    unsigned shift = leaf->offset % 64;
    bool straddles = shift + leaf->width > 64;
    uint64_t mask = low_bits(leaf->width);
    const uint64_t *word = rows + leaf->offset / 64;
    for (size_t i = 0; i < count; i++, word += words)
        values[i] = (word[0] >> shift | (straddles ? word[1] << (64 - shift) : 0)) & mask;
}

static void unfold_half(struct folder *folder, size_t index, const uint64_t *pairs, unsigned shift)
{
    size_t count = folder->count;
    const uint64_t *known = dictionary_words(part_at(folder->folding, index)->dictionary);
    uint64_t *values = folder->values + index * count;
    uint32_t *numbers = folder->numbers + index * count;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = pairs[i] >> shift;
        values[i] = known[numbers[i]];
    }
}

static void unfold_tree(struct folder *folder, const uint64_t *keys)
{
    const struct folding *folding = folder->folding;
    size_t count = folder->count;
    for (size_t i = 0; i < count; i++)
        folder->values[i] = unshuffle(keys[i]);
    for (size_t index = 0; index < folding->parts->len; index++) {
        const struct part *part = part_at(folding, index);
        const uint64_t *values = folder->values + index * count;
        if (part->high == 0) {
            write_leaf(part, values, count, folder->rows, folding->words);
        } else {
            unfold_half(folder, index + 1, values, 0);
            unfold_half(folder, part->high, values, 32);
        }
    }
}

static void unfold_tight(struct folder *folder, const uint64_t *keys)
{
    unsigned kept_bits = folder->folding->kept_bits;
    for (size_t i = 0, count = folder->count; i < count; i++)
        folder->rows[2 * i] = keys[i] & low_bits(kept_bits);
    unfold_half(folder, 1, keys, kept_bits);
    write_leaf(part_at(folder->folding, 1), folder->values + folder->count, folder->count, folder->rows, 2);
}

const uint64_t *folder_unfold(struct folder *folder, const uint64_t *keys, size_t count)
{
    const struct folding *folding = folder->folding;
    size_t part_count = folding->parts->len, words = folding->words;
    if (part_count == 0)
        return keys;
    if (!budget_reserve(folding->budget, &folder->rows, count * words, sizeof *folder->rows) ||
        !budget_reserve(folding->budget, &folder->values, count * part_count, sizeof *folder->values) ||
        !budget_reserve(folding->budget, &folder->numbers, count * part_count, sizeof *folder->numbers))
        return NULL;
    folder->count = count;
    memset(folder->rows, 0, count * words * sizeof *folder->rows);
    if (folding->kept_bits > 0)
        unfold_tight(folder, keys);
    else
        unfold_tree(folder, keys);
    return folder->rows;
}

struct block {
    const uint64_t *rows;
    const uint32_t *parents;
    size_t count;
};

/* Looks up only the values that differ from their parents'. Overwrites `values`. */
static bool number_values(const struct folder *folder, size_t index, const struct block *block,
                          uint64_t *values, uint32_t *numbers)
{
    struct dictionary *dictionary = part_at(folder->folding, index)->dictionary;
    if (block->parents == NULL)
        return dictionary_add(dictionary, values, block->count, numbers);
    const uint64_t *old_values = folder->values + index * folder->count;
    const uint32_t *old_numbers = folder->numbers + index * folder->count;
    uint32_t places[BLOCK] = {0}, found[BLOCK];
    size_t changed = 0;
    for (size_t i = 0, count = block->count; i < count; i++) {
        uint32_t parent = block->parents[i];
        uint64_t value = values[i];
        numbers[i] = old_numbers[parent];
        values[changed] = value;
        places[changed] = i;
        changed += value != old_values[parent];
    }
    if (changed > 0 && !dictionary_add(dictionary, values, changed, found))
        return false;
    for (size_t i = 0; i < changed; i++)
        numbers[places[i]] = found[i];
    return true;
}

static bool compute_values(const struct folder *folder, size_t index, const struct block *block,
                           uint64_t *values)
{
    const struct part *part = part_at(folder->folding, index);
    if (part->high == 0) {
        read_leaf(part, block->rows, folder->folding->words, block->count, values);
        return true;
    }
    uint32_t low[BLOCK], high[BLOCK];
    if (!compute_values(folder, index + 1, block, values) ||
        !number_values(folder, index + 1, block, values, low) ||
        !compute_values(folder, part->high, block, values) ||
        !number_values(folder, part->high, block, values, high))
        return false;
    for (size_t i = 0, count = block->count; i < count; i++)
        values[i] = (uint64_t)high[i] << 32 | low[i];
    return true;
}

static bool fold_tree(const struct folder *folder, const struct block *block, uint64_t *keys)
{
    if (!compute_values(folder, 0, block, keys))
        return false;
    for (size_t i = 0, count = block->count; i < count; i++)
        keys[i] = shuffle(keys[i]);
    return true;
}

static bool fold_tight(const struct folder *folder, const struct block *block, uint64_t *keys)
{
    unsigned kept_bits = folder->folding->kept_bits;
    uint32_t numbers[BLOCK], all = 0;
    if (!compute_values(folder, 1, block, keys) || !number_values(folder, 1, block, keys, numbers))
        return false;
    for (size_t i = 0, count = block->count; i < count; i++) {
        keys[i] = (uint64_t)numbers[i] << kept_bits | (block->rows[2 * i] & low_bits(kept_bits));
        all |= numbers[i];
    }
    if (kept_bits + bit_width(all) <= 64)
        return true;
    folder->folding->overflowed = true;
    return false;
}

bool folder_fold(struct folder *folder, const uint64_t *rows, const uint32_t *parents, size_t count,
                 uint64_t *keys)
{
    size_t words = folder->folding->words;
    if (words == 1) {
        if (count > 0)
            memcpy(keys, rows, count * sizeof *keys);
        return true;
    }
    for (size_t done = 0; done < count; done += BLOCK) {
        struct block block = {rows + done * words, parents == NULL ? NULL : parents + done,
                              MIN(BLOCK, count - done)};
        if (!(folder->folding->kept_bits > 0 ? fold_tight : fold_tree)(folder, &block, keys + done))
            return false;
    }
    return true;
}
