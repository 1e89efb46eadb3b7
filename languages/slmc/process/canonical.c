/* Canonical labelling by colour refinement and individualisation (McKay and Piperno, Practical graph
 * isomorphism II, 2014). Instead of searching for automorphisms, it breaks the state into pieces that share
 * only names which have been told apart, and sorts the pieces. So n clients of one server cost n log n. */
#include "languages/slmc/process/canonical.h"

#include "cspt/base/thread.h"
#include "refine/store/hash.h"

/* After this many threads have been hashed, the first of several candidates is taken without trying the rest.
 * That is still exact if they are alike by symmetry, as in a ring or a clique. */
enum { EFFORT = 50000 };

/* A name of the state. */
struct point {
    uint64_t colour, sum;
    uint32_t label; /* not 0 once it has been told apart from all others */
    uint32_t note;  /* 0 between the steps that use it */
    bool is_private;
};

struct item {
    uint64_t hash;
    const struct pi_thread *thread;
    struct point **points;
};

struct items {
    struct item *at;
    uint32_t count;
};

struct piece {
    struct items items;
    uint32_t *code, length;
};

struct labelling {
    struct pi_space *space;
    struct pool *pool;
    struct point *points;
    uint32_t point_count, labels;
    uint64_t effort;
};

#define FOR_POINTS(point, item)                                                                              \
    for (struct point **place = (item)->points, **end = place + (item)->thread->form->arity, *(point);       \
         place < end && ((point) = *place); place++)

static struct items begin(struct labelling *labelling, struct pi_space *space, const struct pi_state *state,
                          struct pi_names fixed)
{
    size_t places = 0;
    for (uint32_t i = 0; i < state->count; i++)
        places += state->threads[i]->form->arity;
    struct point *points = POOL_TAKE(&space->pool, struct point, MIN(places, state->next_index));
    struct point **next = POOL_TAKE(&space->pool, struct point *, places);
    uint32_t *indices = POOL_TAKE(&space->pool, uint32_t, places);
    struct items items = {POOL_TAKE(&space->pool, struct item, state->count), state->count};
    uint32_t *marks = pi_space_marks(space, state), count = 0;
    for (uint32_t i = 0; i < state->count; i++) {
        const struct pi_thread *thread = state->threads[i];
        items.at[i] = (struct item){0, thread, next};
        for (uint32_t k = 0; k < thread->form->arity; k++) {
            uint32_t index = pi_index(thread->names[k]);
            if (marks[index] == 0) {
                indices[count] = index;
                points[count] = (struct point){.is_private = thread->names[k] & PI_PRIVATE};
                marks[index] = ++count;
            }
            *next++ = &points[marks[index] - 1];
        }
    }
    for (uint32_t i = 0; i < fixed.count; i++)
        if (marks[pi_index(fixed.items[i])] != 0)
            points[marks[pi_index(fixed.items[i])] - 1].label = i + 1;
    for (uint32_t i = 0; i < count; i++)
        marks[indices[i]] = 0;
    *labelling = (struct labelling){space, &space->pool, points, count, fixed.count, 0};
    return items;
}

static int compare_items(const void *first, const void *second)
{
    const struct item *a = first, *b = second;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static void sort_items(struct items items)
{
    if (items.count > 32) {
        qsort(items.at, items.count, sizeof *items.at, compare_items);
        return;
    }
    for (uint32_t i = 1; i < items.count; i++) {
        struct item item = items.at[i];
        uint32_t k = i;
        for (; k > 0 && items.at[k - 1].hash > item.hash; k--)
            items.at[k] = items.at[k - 1];
        items.at[k] = item;
    }
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = hash_word(hash + word);
    return hash ^ hash >> 29;
}

/* A thread's hash comes from the colours of its names, and a name's colour from the hashes of its threads,
 * until that tells no more apart. True if it has put the threads in order. */
static bool refine(struct labelling *labelling, struct items items)
{
    struct item *last = items.at + items.count;
    for (struct item *item = items.at; item < last; item++)
        FOR_POINTS (point, item)
            point->colour = 2 * (uint64_t)point->label + point->is_private;
    for (uint32_t before = 0;;) {
        for (struct item *item = items.at; item < last; item++) {
            item->hash = mix(1, item->thread->form->shape);
            FOR_POINTS (point, item) {
                item->hash = mix(item->hash, point->colour);
                point->sum = 0;
            }
        }
        sort_items(items);
        uint32_t classes = 1;
        bool is_ordered = true;
        for (struct item *item = items.at + 1; item < last; item++)
            if (item[-1].hash != item->hash)
                classes++;
            else if (is_ordered)
                is_ordered = pi_same_thread(item[-1].thread, item->thread);
        labelling->effort += items.count;
        if (is_ordered || !pi_space_goes_on(labelling->space, items.count))
            return true;
        for (struct item *item = items.at; item < last; item++)
            FOR_POINTS (point, item)
                if (point->label == 0)
                    point->colour = point->sum += mix(item->hash, place - item->points);
        if (classes <= before)
            return false;
        before = classes;
    }
}

static uint32_t find_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* The classes of threads that are linked by names without a label. The pieces hold copies of the items. */
static struct piece *break_up(struct labelling *labelling, struct items items, uint32_t *count)
{
    uint32_t *parents = POOL_TAKE(labelling->pool, uint32_t, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        parents[i] = i;
        FOR_POINTS (point, &items.at[i]) {
            if (point->label == 0 && point->note != 0)
                parents[find_root(parents, point->note - 1)] = i;
            point->note = i + 1;
        }
    }
    uint32_t *sizes = POOL_ZEROED(labelling->pool, uint32_t, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        sizes[find_root(parents, i)]++;
        FOR_POINTS (point, &items.at[i])
            point->note = 0;
    }
    struct piece *pieces = POOL_TAKE(labelling->pool, struct piece, items.count);
    uint32_t *numbers = POOL_TAKE(labelling->pool, uint32_t, items.count);
    *count = 0;
    for (uint32_t i = 0; i < items.count; i++)
        if (sizes[i] > 0) {
            numbers[i] = (*count)++;
            pieces[numbers[i]] =
                (struct piece){.items.at = POOL_TAKE(labelling->pool, struct item, sizes[i])};
        }
    for (uint32_t i = 0; i < items.count; i++) {
        struct items *piece = &pieces[numbers[find_root(parents, i)]].items;
        piece->at[piece->count++] = items.at[i];
    }
    return pieces;
}

/* Writes the threads down in their order, numbering the names without a label as they first occur. */
static void write_code(struct labelling *labelling, struct piece *piece)
{
    struct item *last = piece->items.at + piece->items.count;
    piece->length = piece->items.count;
    for (struct item *item = piece->items.at; item < last; item++)
        piece->length += item->thread->form->arity;
    uint32_t *next = piece->code = POOL_TAKE(labelling->pool, uint32_t, piece->length), met = 0;
    for (struct item *item = piece->items.at; item < last; item++) {
        *next++ = item->thread->form->shape;
        FOR_POINTS (point, item) {
            if (point->label == 0 && point->note == 0)
                point->note = ++met;
            *next++ = point->label != 0 ? point->label << 2 : point->note << 2 | (point->is_private + 1);
        }
    }
    for (struct item *item = piece->items.at; item < last; item++)
        FOR_POINTS (point, item)
            point->note = 0;
}

static int compare_pieces(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->code, b->code, a->length * sizeof *a->code);
}

static void arrange(struct labelling *labelling, struct items items);

/* Sorts the pieces, and puts their threads into `items`. */
static void arrange_pieces(struct labelling *labelling, struct piece *pieces, uint32_t count,
                           struct items items)
{
    for (uint32_t i = 0; i < count; i++) {
        arrange(labelling, pieces[i].items);
        write_code(labelling, &pieces[i]);
    }
    qsort(pieces, count, sizeof *pieces, compare_pieces);
    for (uint32_t i = 0; i < count; items.at += pieces[i++].items.count)
        memcpy(items.at, pieces[i].items.at, pieces[i].items.count * sizeof *items.at);
}

/* Labels each candidate in turn, and keeps the order with the least code. */
static void individualise(struct labelling *labelling, struct items items, struct point **candidates,
                          uint32_t count)
{
    struct piece best = {0};
    for (uint32_t i = 0; i < count && (i == 0 || labelling->effort < EFFORT); i++) {
        struct piece tried = {
            .items = {pool_copy(labelling->pool, items.at, items.count * sizeof *items.at), items.count}};
        candidates[i]->label = ++labelling->labels;
        arrange(labelling, tried.items);
        candidates[i]->label = 0;
        labelling->labels--;
        write_code(labelling, &tried);
        if (i == 0 || compare_pieces(&tried, &best) < 0)
            best = tried;
    }
    if (best.items.at != NULL)
        memcpy(items.at, best.items.at, items.count * sizeof *items.at);
}

static int compare_colours(const void *first, const void *second)
{
    const struct point *a = *(struct point *const *)first, *b = *(struct point *const *)second;
    return (a->colour > b->colour) - (a->colour < b->colour);
}

/* The names without a label, by colour. */
static struct point **open_points(struct labelling *labelling, struct items items, uint32_t *count)
{
    size_t room = 0;
    for (uint32_t i = 0; i < items.count; i++)
        room += items.at[i].thread->form->arity;
    struct point **points = POOL_TAKE(labelling->pool, struct point *, room);
    *count = 0;
    for (uint32_t i = 0; i < items.count; i++)
        FOR_POINTS (point, &items.at[i])
            if (point->label == 0 && point->note++ == 0)
                points[(*count)++] = point;
    for (uint32_t i = 0; i < *count; i++)
        points[i]->note = 0;
    qsort(points, *count, sizeof *points, compare_colours);
    return points;
}

/* Leaves the labels as it found them. */
static void arrange(struct labelling *labelling, struct items items)
{
    if (items.count < 2 || refine(labelling, items) || thread_stack_is_low())
        return;
    struct pool_mark mark = labelling->pool->top;
    uint32_t count = 0, labels = labelling->labels, cell = 0, cell_size = 0, piece_count = 0;
    struct point **points = open_points(labelling, items, &count);
    for (uint32_t i = 0, size = 0; i < count; i += size) {
        for (size = 1; i + size < count && points[i + size]->colour == points[i]->colour;)
            size++;
        if (size == 1) {
            points[i]->label = ++labelling->labels;
        } else if (cell_size == 0 || size < cell_size) {
            cell = i;
            cell_size = size;
        }
    }
    struct piece *pieces = break_up(labelling, items, &piece_count);
    if (piece_count > 1)
        arrange_pieces(labelling, pieces, piece_count, items);
    else
        individualise(labelling, items, points + cell, cell_size);
    for (uint32_t i = 0; i < count; i++)
        points[i]->label = 0;
    labelling->labels = labels;
    labelling->pool->top = mark;
}

static struct pi_state state_of(struct pi_space *space, const struct pi_state *state, struct items items)
{
    struct pi_state ordered = *state;
    ordered.threads = POOL_TAKE(&space->pool, const struct pi_thread *, items.count);
    for (uint32_t i = 0; i < items.count; i++)
        ordered.threads[i] = items.at[i].thread;
    return ordered;
}

struct pi_state pi_canonical_order(struct pi_space *space, const struct pi_state *state,
                                   struct pi_names fixed)
{
    struct labelling labelling;
    struct items items = begin(&labelling, space, state, fixed);
    arrange(&labelling, items);
    return state_of(space, state, items);
}

/* Labels every free name, so that only private ones link threads. */
static struct piece *find_components(struct labelling *labelling, struct items items, uint32_t *count)
{
    for (struct point *point = labelling->points; point < labelling->points + labelling->point_count; point++)
        if (!point->is_private && point->label == 0)
            point->label = ++labelling->labels;
    return break_up(labelling, items, count);
}

uint32_t pi_component_count(struct pi_space *space, const struct pi_state *state)
{
    uint32_t count = state->count;
    if (count > 1) {
        struct pool_mark mark = space->pool.top;
        struct labelling labelling;
        find_components(&labelling, begin(&labelling, space, state, (struct pi_names){0}), &count);
        space->pool.top = mark;
    }
    return count;
}

struct pi_components pi_components(struct pi_space *space, const struct pi_state *state,
                                   struct pi_names fixed)
{
    struct labelling labelling;
    struct items items = begin(&labelling, space, state, fixed);
    uint32_t count = 0;
    struct piece *pieces = find_components(&labelling, items, &count);

    /* A free name that only one component knows may be renamed along with it. */
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < pieces[i].items.count; k++)
            FOR_POINTS (point, &pieces[i].items.at[k])
                point->note = point->note == 0 || point->note == i + 1 ? i + 1 : UINT32_MAX;
    for (struct point *point = labelling.points; point < labelling.points + labelling.point_count; point++) {
        if (point->note != UINT32_MAX && point->label > fixed.count)
            point->label = 0;
        point->note = 0;
    }
    arrange_pieces(&labelling, pieces, count, items);

    uint32_t *starts = POOL_ZEROED(&space->pool, uint32_t, count + 1);
    bool *repeats = POOL_TAKE(&space->pool, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + pieces[i].items.count;
        repeats[i] = i > 0 && compare_pieces(&pieces[i - 1], &pieces[i]) == 0;
    }
    return (struct pi_components){state_of(space, state, items), count, starts, repeats};
}
