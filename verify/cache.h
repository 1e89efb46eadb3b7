/* Results by key: those of this run in memory, and those of earlier runs in a folder. A file is written under
 * another name and then renamed, and carries a checksum, so one that is damaged or unfinished is only a miss.
 * Any thread may use a cache. */
#ifndef VERIFY_CACHE_H
#define VERIFY_CACHE_H
#include <glib.h>
#include <stdbool.h>

struct cache;

/* `folder` may be NULL, and need not exist or be writable. */
struct cache *cache_new(const char *folder);
void cache_free(struct cache *cache);

/* A key is a hexadecimal digest. The caller owns the result, which is aligned for any type, and NULL on a
 * miss. `*reused` says whether an earlier run stored it. */
GBytes *cache_find(struct cache *cache, const char *key, bool *reused);
void cache_store(struct cache *cache, const char *key, const void *value, size_t size);
#endif
