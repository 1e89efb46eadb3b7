#include "verify/cache.h"

#include <pthread.h>
#include <string.h>

struct cache {
    char *folder;
    pthread_mutex_t lock;
    GHashTable *fresh; /* of GBytes, by key */
};

struct cache *cache_new(const char *folder)
{
    struct cache *cache = g_new(struct cache, 1);
    cache->folder = g_strdup(folder);
    cache->fresh = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void cache_free(struct cache *cache)
{
    if (cache == NULL)
        return;
    pthread_mutex_destroy(&cache->lock);
    g_hash_table_unref(cache->fresh);
    g_free(cache->folder);
    g_free(cache);
}

/* A file is the value, and then a checksum. The sum covers the key, so that a file under the wrong name is
 * refused too. */
enum { SUM_BYTES = 32 };

static void compute_sum(const char *key, const void *value, size_t size, guint8 sum[SUM_BYTES])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)key, -1);
    g_checksum_update(checksum, value, (gssize)size);
    g_checksum_get_digest(checksum, sum, &(gsize){SUM_BYTES});
}

static GBytes *read_file(const struct cache *cache, const char *key)
{
    g_autofree char *path = g_build_filename(cache->folder, key, NULL), *contents = NULL;
    gsize size = 0;
    guint8 sum[SUM_BYTES];
    if (!g_file_get_contents(path, &contents, &size, NULL) || size < SUM_BYTES)
        return NULL;
    size -= SUM_BYTES;
    compute_sum(key, contents, size, sum);
    return memcmp(sum, contents + size, SUM_BYTES) == 0 ? g_bytes_new_take(g_steal_pointer(&contents), size)
                                                        : NULL;
}

GBytes *cache_find(struct cache *cache, const char *key, bool *reused)
{
    pthread_mutex_lock(&cache->lock);
    GBytes *value = g_hash_table_lookup(cache->fresh, key);
    if (value != NULL)
        g_bytes_ref(value);
    pthread_mutex_unlock(&cache->lock);
    *reused = false;
    if (value == NULL && cache->folder != NULL) {
        value = read_file(cache, key);
        *reused = value != NULL;
    }
    return value;
}

void cache_store(struct cache *cache, const char *key, const void *value, size_t size)
{
    pthread_mutex_lock(&cache->lock);
    g_hash_table_insert(cache->fresh, g_strdup(key), g_bytes_new(value, size));
    pthread_mutex_unlock(&cache->lock);
    if (cache->folder == NULL || g_mkdir_with_parents(cache->folder, 0700) != 0)
        return;
    guint8 sum[SUM_BYTES];
    compute_sum(key, value, size, sum);
    g_autoptr(GByteArray) contents =
        g_byte_array_append(g_byte_array_append(g_byte_array_new(), value, size), sum, SUM_BYTES);
    g_autofree char *path = g_build_filename(cache->folder, key, NULL);
    /* A cache that cannot be written only costs time. */
    g_file_set_contents_full(path, (const char *)contents->data, contents->len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}
