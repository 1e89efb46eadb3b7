/* The model and the parser of action code both allocate from pools, so this lies below both. */
#include "umlrt-import/pool.h"

struct kept {
    void *item;
    GDestroyNotify release;
};

struct uml_pool {
    GArray *kept;
    GStringChunk *texts;
};

struct uml_pool *uml_pool_new(void)
{
    struct uml_pool *pool = g_new(struct uml_pool, 1);
    pool->kept = g_array_new(FALSE, FALSE, sizeof(struct kept));
    pool->texts = g_string_chunk_new(4096);
    return pool;
}

void uml_pool_free(struct uml_pool *pool)
{
    for (guint i = 0; i < pool->kept->len; i++) {
        const struct kept *kept = &g_array_index(pool->kept, struct kept, i);
        kept->release(kept->item);
    }
    g_array_unref(pool->kept);
    g_string_chunk_free(pool->texts);
    g_free(pool);
}

void *uml_pool_keep(struct uml_pool *pool, void *item, GDestroyNotify release)
{
    struct kept kept = {item, release};
    g_array_append_val(pool->kept, kept);
    return item;
}

GPtrArray *uml_pool_list(struct uml_pool *pool)
{
    return uml_pool_keep(pool, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GHashTable *uml_pool_table(struct uml_pool *pool, GHashFunc hash, GEqualFunc equal)
{
    return uml_pool_keep(pool, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}

const char *uml_pool_text(struct uml_pool *pool, const char *text)
{
    return g_string_chunk_insert_const(pool->texts, text);
}

const char *uml_pool_take(struct uml_pool *pool, char *text)
{
    const char *copy = uml_pool_text(pool, text);
    g_free(text);
    return copy;
}
