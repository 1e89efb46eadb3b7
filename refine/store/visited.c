/* Several key sets, each behind a lock that is taken once for a batch's keys. Each grows by itself, so only a
 * fraction of the whole is ever held twice. A key's low bits, mixed with a hash of its other bits, choose the
 * shard, which therefore need not store them. */
#include "refine/store/visited.h"

#include <glib.h>
#include <pthread.h>

#include "refine/store/hash.h"
#include "refine/store/key_set.h"
#include "refine/store/pages.h"

enum { FEWEST_SHARD_BITS = 3, MOST_SHARD_BITS = 6, BLOCK = 4096, FEW_KEYS = 16 };

struct shard {
    pthread_mutex_t lock;
    struct key_set *keys;
    char apart[CACHE_LINE_BYTES];
};

struct visited {
    unsigned shard_bits;
    struct shard shards[];
};

/* A batch's keys without their shards' bits, sorted by shard. */
struct sorted {
    uint32_t first[(1 << MOST_SHARD_BITS) + 1];
    uint64_t keys[BLOCK];
    bool fresh[BLOCK];
    uint16_t places[BLOCK]; /* of each key of the batch */
};

struct visited *visited_new(unsigned threads, struct budget *budget)
{
    unsigned bits = CLAMP(bit_width(threads - 1) + 2, FEWEST_SHARD_BITS, MOST_SHARD_BITS);
    struct visited *visited = g_malloc(sizeof *visited + (sizeof(struct shard) << bits));
    visited->shard_bits = bits;
    for (unsigned i = 0; i < 1U << bits; i++)
        visited->shards[i] =
            (struct shard){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .keys = key_set_new(budget)};
    return visited;
}

void visited_free(struct visited *visited)
{
    if (visited == NULL)
        return;
    for (unsigned i = 0; i < 1U << visited->shard_bits; i++)
        key_set_free(visited->shards[i].keys);
    g_free(visited);
}

static inline unsigned shard_of(uint64_t key, unsigned bits)
{
    return (key ^ (key >> bits) * HASH_SECOND_FACTOR >> (64 - MOST_SHARD_BITS)) & ((1U << bits) - 1);
}

static void sort_by_shard(const uint64_t *keys, size_t count, unsigned bits, struct sorted *sorted)
{
    uint32_t sizes[1 << MOST_SHARD_BITS] = {0};
    uint8_t shards[BLOCK];
    for (size_t i = 0; i < count; i++) {
        unsigned shard = shard_of(keys[i], bits);
        shards[i] = shard;
        sorted->places[i] = sizes[shard]++;
    }
    sorted->first[0] = 0;
    for (unsigned shard = 0; shard < 1U << bits; shard++)
        sorted->first[shard + 1] = sorted->first[shard] + sizes[shard];
    for (size_t i = 0; i < count; i++) {
        sorted->places[i] += sorted->first[shards[i]];
        sorted->keys[sorted->places[i]] = keys[i] >> bits;
    }
}

/* Passes over shards that are busy, and waits for one only when all that are left are. */
static bool add_sorted(struct visited *visited, unsigned thread, struct sorted *sorted)
{
    unsigned count = 1U << visited->shard_bits, passed_over = 0;
    uint64_t left = low_bits(count);
    for (unsigned i = thread * 5 % count; left != 0; i = (i + 1) & (count - 1)) {
        struct shard *shard = &visited->shards[i];
        if ((left >> i & 1) == 0)
            continue;
        if (passed_over > count) {
            pthread_mutex_lock(&shard->lock);
        } else if (pthread_mutex_trylock(&shard->lock) != 0) {
            passed_over++;
            continue;
        }
        uint32_t first = sorted->first[i];
        bool added = key_set_add(shard->keys, sorted->keys + first, sorted->first[i + 1] - first,
                                 sorted->fresh + first);
        pthread_mutex_unlock(&shard->lock);
        if (!added)
            return false;
        left &= ~(UINT64_C(1) << i);
        passed_over = 0;
    }
    return true;
}

static bool add_one(struct visited *visited, uint64_t key, bool *fresh)
{
    struct shard *shard = &visited->shards[shard_of(key, visited->shard_bits)];
    key >>= visited->shard_bits;
    pthread_mutex_lock(&shard->lock);
    bool added = key_set_add(shard->keys, &key, 1, fresh);
    pthread_mutex_unlock(&shard->lock);
    return added;
}

static bool add_block(struct visited *visited, unsigned thread, const uint64_t *keys, size_t count,
                      bool *fresh)
{
    struct sorted sorted;
    sort_by_shard(keys, count, visited->shard_bits, &sorted);
    if (!add_sorted(visited, thread, &sorted))
        return false;
    for (size_t i = 0; i < count; i++)
        fresh[i] = sorted.fresh[sorted.places[i]];
    return true;
}

bool visited_add(struct visited *visited, unsigned thread, const uint64_t *keys, size_t count, bool *fresh)
{
    bool added = true;
    for (size_t done = 0, size; added && done < count; done += size) {
        size = count - done < FEW_KEYS ? 1 : MIN(BLOCK, count - done);
        added = size == 1 ? add_one(visited, keys[done], fresh + done)
                          : add_block(visited, thread, keys + done, size, fresh + done);
    }
    return added;
}
