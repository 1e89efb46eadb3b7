#include "refine/store/levels.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

enum { BLOCK_KEYS = 4096 };

struct levels {
    struct budget *budget;
    pthread_mutex_t lock;
    uint64_t **blocks; /* those before `first_block` are released */
    size_t first_block, block_count;
    uint64_t end, open_start;
    uint64_t oldest, open;
    uint64_t *closed; /* for each level from the oldest: twice its start, plus its flag */
};

struct levels *levels_new(struct budget *budget)
{
    struct levels *levels = g_new(struct levels, 1);
    *levels = (struct levels){.budget = budget, .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    return levels;
}

static void release_blocks_before(struct levels *levels, size_t block)
{
    for (; levels->first_block < block; levels->first_block++)
        budget_release(levels->blocks[levels->first_block]);
}

void levels_free(struct levels *levels)
{
    if (levels == NULL)
        return;
    release_blocks_before(levels, levels->block_count);
    budget_release(levels->blocks);
    budget_release(levels->closed);
    g_free(levels);
}

static bool add_block(struct levels *levels)
{
    uint64_t *block = NULL;
    if (!budget_reserve(levels->budget, &levels->blocks, levels->block_count + 1, sizeof block) ||
        !budget_reserve(levels->budget, &block, BLOCK_KEYS, sizeof *block))
        return false;
    levels->blocks[levels->block_count++] = block;
    return true;
}

bool levels_append(struct levels *levels, const uint64_t *keys, size_t count)
{
    pthread_mutex_lock(&levels->lock);
    while (count > 0 && (levels->end / BLOCK_KEYS < levels->block_count || add_block(levels))) {
        size_t offset = levels->end % BLOCK_KEYS, size = MIN(count, BLOCK_KEYS - offset);
        memcpy(levels->blocks[levels->end / BLOCK_KEYS] + offset, keys, size * sizeof *keys);
        levels->end += size;
        keys += size;
        count -= size;
    }
    pthread_mutex_unlock(&levels->lock);
    return count == 0;
}

void levels_read(struct levels *levels, uint64_t position, size_t count, uint64_t *keys)
{
    for (size_t size; count > 0; position += size, keys += size, count -= size) {
        pthread_mutex_lock(&levels->lock);
        const uint64_t *block = levels->blocks[position / BLOCK_KEYS];
        pthread_mutex_unlock(&levels->lock);
        size = MIN(count, BLOCK_KEYS - position % BLOCK_KEYS);
        memcpy(keys, block + position % BLOCK_KEYS, size * sizeof *keys);
    }
}

void levels_discard_open(struct levels *levels)
{
    levels->end = levels->open_start;
}

bool levels_close(struct levels *levels, bool flag)
{
    size_t index = levels->open - levels->oldest;
    if (!budget_reserve(levels->budget, &levels->closed, index + 1, sizeof *levels->closed))
        return false;
    levels->closed[index] = 2 * levels->open_start + flag;
    levels->open_start = levels->end;
    levels->open++;
    return true;
}

uint64_t levels_open(const struct levels *levels)
{
    return levels->open;
}

uint64_t levels_start(const struct levels *levels, uint64_t level)
{
    if (level >= levels->open)
        return level == levels->open ? levels->open_start : levels->end;
    return levels->closed[level - levels->oldest] / 2;
}

bool levels_flag(const struct levels *levels, uint64_t level)
{
    return levels->closed[level - levels->oldest] % 2 != 0;
}

static size_t bytes_from(const struct levels *levels, uint64_t level)
{
    return (levels->end - levels_start(levels, level) + levels->open - level) * sizeof(uint64_t);
}

void levels_trim(struct levels *levels, uint64_t needed, size_t bytes)
{
    uint64_t oldest = levels->oldest;
    if (oldest >= needed || bytes_from(levels, oldest) <= bytes)
        return;
    /* Goes well below the limit, so that narrow levels are not moved one at a time. */
    while (oldest < needed && bytes_from(levels, oldest) > bytes - bytes / 4)
        oldest++;
    release_blocks_before(levels, levels_start(levels, oldest) / BLOCK_KEYS);
    memmove(levels->closed, levels->closed + (oldest - levels->oldest),
            (levels->open - oldest) * sizeof *levels->closed);
    levels->oldest = oldest;
}

uint64_t levels_oldest(const struct levels *levels)
{
    return levels->oldest;
}
