#include "cspt/machine/lts.h"

#include <string.h>

enum { LONGEST_INSERTION_SORT = 24 };

struct lts_triple {
    uint32_t source;
    struct lts_edge edge;
};

void lts_free(struct lts *lts)
{
    if (lts == NULL)
        return;
    budget_release(lts->first);
    budget_release(lts->edges);
    g_free(lts);
}

int lts_compare_edges(const void *first, const void *second)
{
    const struct lts_edge *a = first, *b = second;
    uint64_t left = (uint64_t)a->event << 32 | a->target, right = (uint64_t)b->event << 32 | b->target;
    return (left > right) - (left < right);
}

static size_t ascending_until(const struct lts_edge *edges, size_t start, size_t count)
{
    size_t end = start + 1;
    while (end < count && lts_compare_edges(&edges[end - 1], &edges[end]) <= 0)
        end++;
    return MIN(end, count);
}

/* Long lists of edges mostly come sorted, or as a few sorted runs. */
static void merge_runs(struct lts_edge *edges, size_t count)
{
    g_autofree struct lts_edge *spare = NULL;
    while (ascending_until(edges, 0, count) < count) {
        spare = spare != NULL ? spare : g_new(struct lts_edge, count);
        for (size_t left = 0, out = 0; left < count; left = out) {
            size_t middle = ascending_until(edges, left, count), end = ascending_until(edges, middle, count);
            for (size_t right = middle; out < end; out++)
                spare[out] =
                    right == end || (left < middle && lts_compare_edges(&edges[left], &edges[right]) <= 0)
                        ? edges[left++]
                        : edges[right++];
        }
        memcpy(edges, spare, count * sizeof *edges);
    }
}

size_t lts_sort_edges(struct lts_edge *edges, size_t count)
{
    if (count > LONGEST_INSERTION_SORT)
        merge_runs(edges, count);
    for (size_t i = 1; count <= LONGEST_INSERTION_SORT && i < count; i++) {
        struct lts_edge edge = edges[i];
        size_t place = i;
        for (; place > 0 && lts_compare_edges(&edge, &edges[place - 1]) < 0; place--)
            edges[place] = edges[place - 1];
        edges[place] = edge;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || lts_compare_edges(&edges[i], &edges[kept - 1]) != 0)
            edges[kept++] = edges[i];
    return kept;
}

void lts_builder_add(struct lts_builder *builder, uint32_t source, event_id event, uint32_t target)
{
    if (builder->count == UINT32_MAX)
        budget_end(builder->budget, BUDGET_OUT_OF_MEMORY);
    builder->failed =
        builder->failed || builder->count == UINT32_MAX ||
        !budget_reserve(builder->budget, &builder->triples, builder->count + 1, sizeof *builder->triples);
    if (!builder->failed)
        builder->triples[builder->count++] = (struct lts_triple){source, {event, target}};
}

/* Fills the zeroed arrays of `lts`: a counting sort by source, then each state's edges in order. */
static void arrange(const struct lts_builder *builder, struct lts *lts)
{
    for (size_t i = 0; i < builder->count; i++)
        lts->first[builder->triples[i].source]++;
    for (uint32_t state = 0; state < lts->state_count; state++)
        lts->first[state + 1] += lts->first[state];
    for (size_t i = builder->count; i-- > 0;)
        lts->edges[--lts->first[builder->triples[i].source]] = builder->triples[i].edge;

    uint32_t kept = 0;
    for (uint32_t state = 0; state < lts->state_count; state++) {
        struct lts_edge *edges = lts->edges + lts->first[state];
        size_t count = lts_sort_edges(edges, lts->first[state + 1] - lts->first[state]);
        lts->first[state] = kept;
        for (size_t i = 0; i < count; i++)
            lts->edges[kept++] = edges[i];
    }
    lts->first[lts->state_count] = kept;
}

struct lts *lts_builder_finish(struct lts_builder *builder, uint32_t state_count)
{
    struct lts *lts = g_new0(struct lts, 1);
    lts->state_count = state_count;
    if (!builder->failed && budget_is_open(builder->budget)) {
        lts->first = budget_allocate(builder->budget, (size_t)state_count + 1, sizeof *lts->first);
        lts->edges = budget_allocate(builder->budget, builder->count, sizeof *lts->edges);
    }
    if (lts->first != NULL && lts->edges != NULL) {
        arrange(builder, lts);
    } else {
        lts_free(lts);
        lts = NULL;
    }
    budget_release(builder->triples);
    *builder = (struct lts_builder){.budget = builder->budget};
    return lts;
}

struct lts *lts_relabel(const struct lts *lts, event_id (*rename)(event_id event, void *context),
                        void *context, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            lts_builder_add(&builder, state, rename(edge->event, context), edge->target);
    return lts_builder_finish(&builder, lts->state_count);
}

struct lts *lts_reverse(const struct lts *lts, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            lts_builder_add(&builder, edge->target, edge->event, state);
    return lts_builder_finish(&builder, lts->state_count);
}
