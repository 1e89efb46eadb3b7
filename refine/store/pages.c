#include "refine/store/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, LEAST_HUGE_BYTES = 1 << 20 };

size_t pages_rounded(size_t bytes)
{
    size_t unit = bytes < LEAST_HUGE_BYTES - CACHE_LINE_BYTES ? CACHE_LINE_BYTES : HUGE_PAGE_BYTES;
    return (bytes + unit - 1) / unit * unit;
}

/* The kernel gives huge pages only to aligned ranges, so map one too many and trim both ends. */
static void *map_aligned(size_t bytes)
{
    char *mapped =
        mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)mapped % HUGE_PAGE_BYTES;
    if (before > 0)
        munmap(mapped, before);
    munmap(mapped + before + bytes, HUGE_PAGE_BYTES - before);
    madvise(mapped + before, bytes, MADV_HUGEPAGE);
    return mapped + before;
}

static void *allocate_small(size_t bytes)
{
    void *block = aligned_alloc(CACHE_LINE_BYTES, bytes);
    return block == NULL ? NULL : memset(block, 0, bytes);
}

void *pages_allocate(struct budget *budget, size_t bytes)
{
    bytes = pages_rounded(bytes);
    if (!budget_charge(budget, bytes))
        return NULL;
    void *pages = bytes < HUGE_PAGE_BYTES ? allocate_small(bytes) : map_aligned(bytes);
    if (pages == NULL) {
        budget_refund(budget, bytes);
        budget_end(budget, BUDGET_OUT_OF_MEMORY);
    }
    return pages;
}

void pages_release(struct budget *budget, void *pages, size_t bytes)
{
    if (pages == NULL)
        return;
    bytes = pages_rounded(bytes);
    budget_refund(budget, bytes);
    if (bytes < HUGE_PAGE_BYTES)
        free(pages);
    else
        munmap(pages, bytes);
}
