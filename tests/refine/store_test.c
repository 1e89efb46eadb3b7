/* The stores against GLib's hash table. */
#include <stdatomic.h>
#include <string.h>

#include "refine/parallel/jobs.h"
#include "refine/store/folding.h"
#include "refine/store/hash.h"
#include "refine/store/key_set.h"
#include "refine/store/visited.h"
#include "tests/support/suite.h"

enum { BATCH = 700 };

static uint64_t random_word(GRand *random)
{
    uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

/* Keys repeat, use few scattered bits, and grow wider as they come. */
static void test_key_set_is_exact(void)
{
    for (unsigned seed = 0; seed < suite_rounds(12); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        size_t count = seed == 0 ? 400000 : 20000;
        g_autofree uint64_t *keys = g_new(uint64_t, count);
        g_autofree bool *fresh = g_new(bool, count);
        g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
        uint64_t used = seed % 3 == 0 ? UINT64_MAX : random_word(random);
        for (size_t i = 0; i < count; i++)
            keys[i] = i % 3 == 2
                          ? keys[g_rand_int_range(random, 0, (int)i)]
                          : random_word(random) & used & low_bits(4 + (70 - seed % 12 * 5) * i / count);
        struct budget *budget = budget_new(0, 0);
        struct key_set *set = key_set_new(budget);
        for (size_t done = 0, size; done < count; done += size) {
            size = g_rand_int_range(random, 1, BATCH);
            size = MIN(size, count - done);
            EXPECT(key_set_add(set, keys + done, size, fresh + done), "seed %u", seed);
        }
        size_t wrong = 0;
        for (size_t i = 0; i < count; i++)
            wrong += fresh[i] != (bool)g_hash_table_add(seen, &keys[i]);
        EXPECT(wrong == 0, "seed %u: %zu wrong answers", seed, wrong);
        EXPECT(key_set_add(set, keys, count, fresh) && memchr(fresh, true, count) == NULL,
               "seed %u: a key is lost", seed);
        key_set_free(set);
        EXPECT(budget_used(budget) == 0, "seed %u", seed);
        budget_free(budget);
    }
}

struct race {
    size_t words, count;
    const uint64_t *rows;
    struct folding *folding;
    struct visited *visited;
    atomic_size_t fresh, wrong;
};

/* Every thread folds and adds all the rows, each with the previous batch's as its parent. */
static void add_all_rows(size_t thread, void *context)
{
    struct race *race = context;
    struct folder *folder = folder_new(race->folding);
    uint64_t keys[BATCH];
    uint32_t parents[BATCH];
    bool fresh[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        parents[i] = i;
    for (size_t done = 0; done < race->count; done += BATCH) {
        const uint64_t *rows = race->rows + done * race->words;
        race->wrong +=
            !folder_fold(folder, rows, done == 0 ? NULL : parents, BATCH, keys) ||
            memcmp(folder_unfold(folder, keys, BATCH), rows, BATCH * race->words * sizeof *rows) != 0 ||
            !visited_add(race->visited, thread, keys, BATCH, fresh);
        for (size_t i = 0; i < BATCH; i++)
            race->fresh += fresh[i];
    }
    folder_free(folder);
}

static void test_threads_fold_and_visit(void)
{
    for (unsigned seed = 0; seed < suite_rounds(10); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        size_t bits = 40 + seed % 10 * 29 + seed / 10 % 29, words = (bits + 63) / 64, count = 20 * BATCH;
        g_autofree uint64_t *rows = g_new0(uint64_t, count * words);
        g_autoptr(GHashTable) distinct =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
        for (size_t i = 0; i < count; i++) {
            uint64_t *row = rows + i * words;
            if (i >= BATCH)
                memcpy(row, row - BATCH * words, words * sizeof *row);
            int bit = g_rand_int_range(random, 0, (int)bits);
            row[bit / 64] ^= UINT64_C(1) << bit % 64;
            g_hash_table_add(distinct, g_bytes_new_static(row, words * sizeof *row));
        }
        struct budget *budget = budget_new(0, 0);
        struct race race = {words,
                            count,
                            rows,
                            words == 2 && bits <= 104 ? folding_new_tight(bits, 40, budget)
                                                      : folding_new(words, bits, bits - seed % 33, budget),
                            visited_new(3, budget),
                            0,
                            0};
        jobs_run(3, 3, add_all_rows, &race);
        EXPECT(race.wrong == 0 && race.fresh == g_hash_table_size(distinct), "seed %u", seed);
        folding_free(race.folding);
        visited_free(race.visited);
        EXPECT(budget_used(budget) == 0, "seed %u", seed);
        budget_free(budget);
    }
}

static void test_a_tight_folding_overflows(void)
{
    struct budget *budget = budget_new(0, 0);
    struct folding *folding = folding_new_tight(80, 60, budget);
    struct folder *folder = folder_new(folding);
    for (uint64_t high = 0, key = 0; high <= 16; high++) {
        bool folded = folder_fold(folder, (uint64_t[]){5, high}, NULL, 1, &key);
        EXPECT(folded == (high < 16) && folded != folding_has_overflowed(folding), "value %u",
               (unsigned)high);
    }
    folder_free(folder);
    folding_free(folding);
    budget_free(budget);
}

SUITE(TEST(test_key_set_is_exact), TEST(test_a_tight_folding_overflows), TEST(test_threads_fold_and_visit))
