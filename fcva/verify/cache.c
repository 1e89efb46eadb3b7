#include "fcva/verify/cache.h"

#include <glib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct cache {
    char *folder;
    pthread_mutex_t lock;
    json_t *fresh; /* an object, by key */
};

struct cache *cache_new(const char *folder)
{
    struct cache *cache = g_new(struct cache, 1);
    cache->folder = g_strdup(folder);
    cache->fresh = json_object();
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void cache_free(struct cache *cache)
{
    if (cache == NULL)
        return;
    pthread_mutex_destroy(&cache->lock);
    json_decref(cache->fresh);
    g_free(cache->folder);
    g_free(cache);
}

/* A file is a line with a checksum, and then the value. The sum covers the key, so that a file under the
 * wrong name is refused too. */
static char *file_text(const char *key, const char *value)
{
    g_autofree char *summed = g_strconcat(key, value, NULL);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, summed, -1);
    return g_strconcat(sum, "\n", value, NULL);
}

static json_t *read_file(const struct cache *cache, const char *key)
{
    g_autofree char *path = g_build_filename(cache->folder, key, NULL), *text = NULL;
    const char *newline = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, '\n') : NULL;
    if (newline == NULL)
        return NULL;
    g_autofree char *expected = file_text(key, newline + 1);
    return g_str_equal(text, expected) ? json_loads(newline + 1, 0, NULL) : NULL;
}

json_t *cache_find(struct cache *cache, const char *key, bool *reused)
{
    pthread_mutex_lock(&cache->lock);
    json_t *value = json_deep_copy(json_object_get(cache->fresh, key));
    pthread_mutex_unlock(&cache->lock);
    *reused = false;
    if (value == NULL && cache->folder != NULL) {
        value = read_file(cache, key);
        *reused = value != NULL;
    }
    return value;
}

void cache_store(struct cache *cache, const char *key, const json_t *value)
{
    pthread_mutex_lock(&cache->lock);
    json_object_set_new(cache->fresh, key, json_deep_copy(value));
    pthread_mutex_unlock(&cache->lock);
    if (cache->folder == NULL || g_mkdir_with_parents(cache->folder, 0700) != 0)
        return;
    char *dumped = json_dumps(value, JSON_COMPACT);
    g_autofree char *path = g_build_filename(cache->folder, key, NULL), *text = file_text(key, dumped);
    free(dumped);
    /* A cache that cannot be written only costs time. */
    g_file_set_contents_full(path, text, -1,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}
