/* Short ways to put things into a pool. */
#ifndef UMLRT_IMPORT_FLOW_ALLOCATE_H
#define UMLRT_IMPORT_FLOW_ALLOCATE_H
#include <inttypes.h>

#include "umlrt-import/pool.h"

/* Takes a block from g_malloc. */
#define pool_keep(pool, block) uml_pool_keep(pool, block, g_free)
#define pool_format(pool, ...) ((char *)pool_keep(pool, g_strdup_printf(__VA_ARGS__)))
#define pool_finish(pool, string) ((char *)uml_pool_keep(pool, g_string_free(string, FALSE), g_free))
/* Zeroed, and never NULL. */
#define pool_array(pool, type, count) ((type *)pool_keep(pool, g_new0(type, (count) + 1)))
#define pool_allocate(pool, size) pool_keep(pool, g_malloc0(size))
/* Keyed by text, and by address. */
#define pool_table(pool) uml_pool_table(pool, g_str_hash, g_str_equal)
#define pool_map(pool) uml_pool_table(pool, g_direct_hash, g_direct_equal)
#endif
