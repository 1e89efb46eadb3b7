#include "languages/pool.h"

#include <glib.h>

enum { CHUNK_BYTES = 64 << 10 };

struct pool_chunk {
    struct pool_chunk *next;
    size_t size, charged;
    char bytes[];
};

static void drop_chunk(struct pool *pool, struct pool_chunk **link)
{
    struct pool_chunk *chunk = *link;
    *link = chunk->next;
    budget_refund(pool->budget, chunk->charged);
    g_free(chunk);
}

void pool_grow(struct pool *pool, size_t bytes)
{
    /* The chunks after the top one are spare. */
    struct pool_chunk **link = pool->top.chunk == NULL ? &pool->first : &pool->top.chunk->next;
    while (*link != NULL && (*link)->size < bytes)
        drop_chunk(pool, link);
    if (*link == NULL) {
        size_t size = MAX(bytes, CHUNK_BYTES);
        *link = g_malloc(sizeof **link + size);
        **link = (struct pool_chunk){.size = size, .charged = budget_charge(pool->budget, size) ? size : 0};
    }
    pool->top = (struct pool_mark){*link, (*link)->bytes, (*link)->bytes + (*link)->size};
}

void pool_clear(struct pool *pool)
{
    while (pool->first != NULL)
        drop_chunk(pool, &pool->first);
    pool->top = (struct pool_mark){0};
}
