#include "cspt/compile/network/rows.h"

#include <string.h>

#include "cspt/base/numbering.h"

static int compare_triggers(const void *first, const void *second)
{
    const struct trigger *a = first, *b = second;
    return (a->low > b->low) - (a->low < b->low);
}

void triggers_sort(GArray *triggers)
{
    g_array_sort(triggers, compare_triggers);
}

static size_t row_words(const struct leaf_rows *rows)
{
    return (size_t)rows->width * (rows->network->ample != NULL ? PLANE_COUNT : 1);
}

void leaf_rows_init(struct leaf_rows *rows, const struct network *network, uint32_t leaf, struct field field,
                    GArray *mentions)
{
    g_assert(mentions->len > 0);
    *rows = (struct leaf_rows){.field = field,
                               .columns = g_new(uint32_t, mentions->len),
                               .network = network,
                               .leaf = leaf,
                               .mentions = mentions,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .rows = g_ptr_array_new_with_free_func(budget_release)};
    for (guint i = 0; i < mentions->len; i++) {
        struct trigger *mention = &g_array_index(mentions, struct trigger, i);
        if (rows->width == 0 || rows->columns[rows->width - 1] != mention->bit / 64)
            rows->columns[rows->width++] = mention->bit / 64;
        mention->bit = (rows->width - 1) * 64 + mention->bit % 64;
    }
    triggers_sort(mentions);
    rows->distinct = numbering_new(row_words(rows) * sizeof(uint64_t), network->budget);
    /* Behind the draft lies the plane of the rules in which the leaf takes no part. */
    rows->draft = g_new(uint64_t, row_words(rows) + rows->width);
    uint64_t *absent = memset(rows->draft + row_words(rows), 0xff, rows->width * sizeof *absent);
    for (guint i = 0; i < mentions->len; i++) {
        uint32_t bit = g_array_index(mentions, struct trigger, i).bit;
        absent[bit / 64] &= ~(UINT64_C(1) << bit % 64);
    }
}

void leaf_rows_clear(struct leaf_rows *rows)
{
    slots_clear(&rows->by_state);
    numbering_free(rows->distinct);
    g_ptr_array_unref(rows->rows);
    g_array_unref(rows->mentions);
    g_free(rows->columns);
    g_free(rows->draft);
}

static uint64_t *plane_of(const struct leaf_rows *rows, enum plane plane)
{
    return rows->draft + (size_t)plane * rows->width;
}

static void set_bit(const struct leaf_rows *rows, enum plane plane, uint32_t bit)
{
    plane_of(rows, plane)[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* Working out a deferred target just to see whether it is a loop would undo the point of deferring it. */
static bool may_move(const struct leaf *leaf, uint32_t state, const struct lts_edge *edge)
{
    return (leaf->expansion != NULL && expansion_defers(leaf->expansion)) || edge->target != state;
}

static void draft_offers(const struct leaf_rows *rows, uint32_t state, struct edge_span span)
{
    const struct trigger *mention = (const struct trigger *)rows->mentions->data,
                         *end = mention + rows->mentions->len;
    const struct leaf *leaf = network_leaf(rows->network, rows->leaf);
    for (const struct lts_edge *edge = span.begin; edge != span.end; edge++) {
        mention = triggers_find(mention, end, edge->event);
        for (const struct trigger *met = mention; met != end && met->low <= edge->event; met++) {
            set_bit(rows, PLANE_ALLOWED, met->bit);
            if (rows->network->ample == NULL)
                continue;
            set_bit(rows, PLANE_OFFERED, met->bit);
            if (may_move(leaf, state, edge))
                set_bit(rows, PLANE_MOVES, met->bit);
            if (edge != span.begin && edge[-1].event == edge->event)
                set_bit(rows, PLANE_BRANCHES, met->bit);
        }
    }
}

static void draft_later_offers(const struct leaf_rows *rows, uint32_t state)
{
    const struct ample_sets *ample = rows->network->ample;
    const struct event_set *events = ample->look_ahead(ample->context, rows->leaf, state);
    if (events == NULL) {
        memset(plane_of(rows, PLANE_ALLOWED_LATER), 0xff, rows->width * sizeof(uint64_t));
        return;
    }
    memcpy(plane_of(rows, PLANE_ALLOWED_LATER), plane_of(rows, PLANE_ALLOWED),
           rows->width * sizeof(uint64_t));
    const struct trigger *mention = (const struct trigger *)rows->mentions->data,
                         *end = mention + rows->mentions->len;
    for (size_t i = 0; i < events->count; i++)
        for (mention = triggers_find(mention, end, events->items[i]);
             mention != end && mention->low <= events->items[i]; mention++)
            set_bit(rows, PLANE_ALLOWED_LATER, mention->bit);
}

/* The row that equals the draft, or NULL. */
static const uint64_t *keep_draft(struct leaf_rows *rows)
{
    size_t bytes = row_words(rows) * sizeof(uint64_t);
    uint32_t number = numbering_add(rows->distinct, rows->draft, bytes);
    if (number == rows->rows->len) {
        void *row = budget_allocate(rows->network->budget, 1, bytes);
        g_ptr_array_add(rows->rows, row == NULL ? NULL : memcpy(row, rows->draft, bytes));
    }
    return number == NUMBERING_NONE ? NULL : rows->rows->pdata[number];
}

const uint64_t *leaf_rows_make(struct leaf_rows *rows, uint32_t state)
{
    struct edge_span span = leaf_edges(network_leaf(rows->network, rows->leaf), state);
    if (span.begin == NULL)
        return NULL;
    pthread_mutex_lock(&rows->lock);
    memset(rows->draft, 0, row_words(rows) * sizeof(uint64_t));
    memcpy(rows->draft, rows->draft + row_words(rows), rows->width * sizeof(uint64_t));
    draft_offers(rows, state, span);
    if (rows->network->ample != NULL)
        draft_later_offers(rows, state);
    const uint64_t *row = keep_draft(rows);
    if (row != NULL && !slots_put(&rows->by_state, state, row, rows->network->budget))
        row = NULL;
    pthread_mutex_unlock(&rows->lock);
    return row;
}
