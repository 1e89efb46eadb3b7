/* Memory that is given back in the reverse order of taking. It is charged to a budget. A refused charge ends
 * the budget but still gives the block, so a caller need only watch the budget in its loops. */
#ifndef LANGUAGES_POOL_H
#define LANGUAGES_POOL_H
#include <string.h>

#include "cspt/base/budget.h"

struct pool_chunk;
struct pool_mark {
    struct pool_chunk *chunk;
    char *next, *end;
};

/* Start from zero and a budget. */
struct pool {
    struct budget *budget;
    struct pool_mark top; /* assign an earlier value to give back all that was taken since */
    struct pool_chunk *first;
};

void pool_grow(struct pool *pool, size_t bytes);
void pool_clear(struct pool *pool);

/* Aligned for pointers, and not zeroed. */
static inline void *pool_take(struct pool *pool, size_t bytes)
{
    bytes = (bytes + 7) & ~(size_t)7;
    if (pool->top.chunk == NULL || bytes > (size_t)(pool->top.end - pool->top.next))
        pool_grow(pool, bytes);
    pool->top.next += bytes;
    return pool->top.next - bytes;
}

static inline void *pool_copy(struct pool *pool, const void *block, size_t bytes)
{
    return bytes == 0 ? pool_take(pool, 0) : memcpy(pool_take(pool, bytes), block, bytes);
}

#define POOL_TAKE(pool, type, count) ((type *)pool_take(pool, sizeof(type) * (count)))
#define POOL_ZEROED(pool, type, count)                                                                       \
    ((type *)memset(POOL_TAKE(pool, type, count), 0, sizeof(type) * (count)))
#endif
