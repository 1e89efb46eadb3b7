/* Memory for tables that are read at random: zeroed, aligned to a cache line, and on huge pages once it is
 * large enough for the address translation to matter. */
#ifndef REFINE_STORE_PAGES_H
#define REFINE_STORE_PAGES_H
#include "cspt/base/budget.h"

enum { CACHE_LINE_BYTES = 64 };

/* What a request for `bytes` really takes. All of it may be used. */
size_t pages_rounded(size_t bytes);
/* NULL, with the budget ended, if either it or the system refuses. */
void *pages_allocate(struct budget *budget, size_t bytes);
/* `bytes` as requested. NULL is ignored. */
void pages_release(struct budget *budget, void *pages, size_t bytes);
#endif
