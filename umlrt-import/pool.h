/* Memory that is released all at once: a model and a syntax tree are graphs with one lifetime. */
#ifndef UMLRT_IMPORT_POOL_H
#define UMLRT_IMPORT_POOL_H
#include <glib.h>

struct uml_pool;
struct uml_pool *uml_pool_new(void);
void uml_pool_free(struct uml_pool *pool);

/* Yields `item`, which `release` is called on when the pool is freed. */
void *uml_pool_keep(struct uml_pool *pool, void *item, GDestroyNotify release);
/* Zeroed. */
#define UML_NEW(pool, type) ((type *)uml_pool_keep(pool, g_new0(type, 1), g_free))
GPtrArray *uml_pool_list(struct uml_pool *pool);
GHashTable *uml_pool_table(struct uml_pool *pool, GHashFunc hash, GEqualFunc equal);
/* Equal texts share one copy. */
const char *uml_pool_text(struct uml_pool *pool, const char *text);
/* The same, and frees `text`. */
const char *uml_pool_take(struct uml_pool *pool, char *text);

/* Declares `item`, a pointer to `type`, and runs over a GPtrArray, which may grow meanwhile. */
#define UML_EACH(type, item, list)                                                                           \
    for (guint item##_at = 0, item##_go = 1; item##_go && item##_at < (list)->len; item##_at++)              \
        for (__typeof__(type) *(item) = (item##_go = 0, (list)->pdata[item##_at]); !item##_go; item##_go = 1)
#endif
