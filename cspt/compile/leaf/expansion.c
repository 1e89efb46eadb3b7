/* Readers take no lock: edge lists never move, and they and their deferred targets are published with release
 * stores. A deferred edge holds the length of its list, and that many edges further on lies the origin's word
 * for its target. If the origin's states are wider, that word has the source and the number of the step. */
#include "cspt/compile/leaf/expansion.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cspt/base/numbering.h"
#include "cspt/compile/faults.h"
#include "cspt/compile/leaf/term_machine.h"

enum {
    LARGEST_BLOCK = 1 << 20,
    /* Writing out an error costs as much as many edges. */
    FAULT_WORK = 16,
    OPERATORS_PER_EDGE = 4,
    /* Of so many edges, a partner is likely to take only some. */
    FEWEST_DEFERRED = 4,
    NAP_MICROSECONDS = 50,
    RECENT_EVENTS = 4096,
};

struct ordered_edge {
    struct lts_edge edge;
    uint32_t order;
};

struct expansion {
    struct slots lists; /* of struct edge_list; first, for expansion_edges */
    pthread_mutex_t lock;
    struct origin *origin;
    struct machine_cursor *cursor;
    struct budget *budget;
    struct numbering *states;
    size_t state_bytes;
    /* The state that `steps` are of, and room for the targets of a few of them. */
    uint32_t stepped;
    uint64_t *current, *settled;
    struct steps steps;
    uint64_t latest_word; /* of the deferred edge that was settled last */
    uint32_t latest_target;
    GArray *scratch; /* of struct ordered_edge */
    GPtrArray *blocks;
    char *free_space;
    size_t free_bytes, block_bytes;
};

static uint32_t number_state(struct expansion *expansion, const uint64_t *state)
{
    uint32_t number = numbering_add(expansion->states, state, expansion->state_bytes);
    if (number >> EXPANSION_BITS != 0) {
        budget_end(expansion->budget, BUDGET_OUT_OF_MEMORY);
        return NUMBERING_NONE;
    }
    return number;
}

size_t expansion_size(const struct expansion *expansion)
{
    return numbering_count(expansion->states);
}

struct expansion *expansion_new(struct origin *origin, struct budget *budget)
{
    struct expansion *expansion = g_new0(struct expansion, 1);
    pthread_mutex_init(&expansion->lock, NULL);
    expansion->origin = origin;
    expansion->cursor = origin->machine.operations->open(&origin->machine);
    expansion->budget = budget;
    expansion->state_bytes = origin->machine.words * sizeof(uint64_t);
    expansion->states = numbering_new(expansion->state_bytes, budget);
    expansion->current = g_malloc(expansion->state_bytes);
    expansion->settled = g_malloc(FEWEST_DEFERRED * expansion->state_bytes);
    expansion->stepped = expansion->latest_target = NUMBERING_NONE;
    expansion->scratch = g_array_new(FALSE, FALSE, sizeof(struct ordered_edge));
    expansion->blocks = g_ptr_array_new_with_free_func(budget_release);
    expansion->block_bytes = 256;
    if (number_state(expansion, origin->machine.initial) == NUMBERING_NONE)
        g_clear_pointer(&expansion, expansion_free);
    return expansion;
}

void expansion_free(struct expansion *expansion)
{
    if (expansion == NULL)
        return;
    slots_clear(&expansion->lists);
    pthread_mutex_destroy(&expansion->lock);
    expansion->origin->machine.operations->close(expansion->cursor);
    numbering_free(expansion->states);
    g_free(expansion->current);
    g_free(expansion->settled);
    g_array_unref(expansion->scratch);
    g_ptr_array_unref(expansion->blocks);
    g_free(expansion);
}

static struct edge_list *allocate_list(struct expansion *expansion, size_t count, bool defers)
{
    G_STATIC_ASSERT(sizeof(struct lts_edge) == sizeof(uint64_t));
    size_t bytes = sizeof(struct edge_list) + (defers ? 2 : 1) * count * sizeof(struct lts_edge);
    if (bytes > expansion->free_bytes) {
        expansion->block_bytes = MIN(2 * expansion->block_bytes, LARGEST_BLOCK);
        size_t size = MAX(bytes, expansion->block_bytes);
        char *block = budget_allocate(expansion->budget, size, 1);
        if (block == NULL)
            return NULL;
        g_ptr_array_add(expansion->blocks, block);
        expansion->free_space = block;
        expansion->free_bytes = size;
    }
    struct edge_list *list = (struct edge_list *)expansion->free_space;
    expansion->free_space += bytes;
    expansion->free_bytes -= bytes;
    return list;
}

static int compare_by_order(const void *first, const void *second)
{
    const struct ordered_edge *a = first, *b = second;
    if (a->edge.event != b->edge.event)
        return a->edge.event < b->edge.event ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static int compare_by_target(const void *first, const void *second)
{
    int order = lts_compare_edges(first, second);
    return order != 0 ? order : compare_by_order(first, second);
}

static size_t ascending_until(const struct ordered_edge *edges, size_t start, size_t count)
{
    size_t end = start + 1;
    while (end < count && edges[end - 1].edge.event <= edges[end].edge.event)
        end++;
    return MIN(end, count);
}

/* A stable sort by event. Steps mostly come in a few ascending runs, which are merged through `spare`. */
static void sort_by_event(struct ordered_edge *edges, struct ordered_edge *spare, size_t count)
{
    while (ascending_until(edges, 0, count) < count) {
        for (size_t left = 0, out = 0; left < count; left = out) {
            size_t middle = ascending_until(edges, left, count), end = ascending_until(edges, middle, count);
            for (size_t right = middle; out < end; out++)
                spare[out] =
                    right == end || (left < middle && edges[left].edge.event <= edges[right].edge.event)
                        ? edges[left++]
                        : edges[right++];
        }
        memcpy(edges, spare, count * sizeof *edges);
    }
}

/* Of equal edges the first stays. Returns how many are left. */
static size_t drop_repeats(struct ordered_edge *edges, size_t count)
{
    size_t kept = 0;
    qsort(edges, count, sizeof *edges, compare_by_target);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || lts_compare_edges(&edges[kept - 1], &edges[i]) != 0)
            edges[kept++] = edges[i];
    qsort(edges, kept, sizeof *edges, compare_by_order);
    return kept;
}

/* The same for edges that ascend by event, of which few share one. */
static size_t drop_repeats_by_event(struct ordered_edge *edges, size_t count)
{
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && edges[end].edge.event == edges[start].edge.event)
            end++;
        size_t distinct = end - start > 1 ? drop_repeats(edges + start, end - start) : 1;
        for (size_t i = 0; i < distinct; i++)
            edges[kept++] = edges[start + i];
    }
    return kept;
}

static uint32_t number_target(struct expansion *expansion, const uint64_t *target)
{
    struct origin *origin = expansion->origin;
    if (origin->settle == NULL)
        return number_state(expansion, target);
    uint64_t *state = memcpy(expansion->settled, target, expansion->state_bytes);
    return origin->settle(origin, state) ? number_state(expansion, state) : NUMBERING_NONE;
}

static bool is_wide(const struct expansion *expansion)
{
    return expansion->state_bytes > sizeof(uint64_t);
}

/* Sets `current`, `stepped` and `steps`. */
static bool find_steps(struct expansion *expansion, uint32_t state)
{
    memcpy(expansion->current, numbering_key(expansion->states, state, NULL), expansion->state_bytes);
    bool found = expansion->origin->machine.operations->expand(expansion->cursor, expansion->current, 1,
                                                               &expansion->steps);
    expansion->stepped = found ? state : NUMBERING_NONE;
    return found;
}

static uint32_t number_deferred(struct expansion *expansion, uint64_t word)
{
    /* The edges of a wide input often have one target. */
    if (expansion->latest_target != NUMBERING_NONE && word == expansion->latest_word)
        return expansion->latest_target;
    const uint64_t *target = &word;
    if (is_wide(expansion)) {
        if (expansion->stepped != word >> 32 && !find_steps(expansion, word >> 32))
            return NUMBERING_NONE;
        target = expansion->steps.targets + (word & UINT32_MAX) * expansion->origin->machine.words;
    }
    expansion->latest_word = word;
    return expansion->latest_target = number_target(expansion, target);
}

/* Leaves the steps in `scratch`, in the order of a list. With `defers`, only edges that share their event
 * with another are numbered, since those may turn out to be the same. */
static bool gather_edges(struct expansion *expansion, const struct steps *steps, bool defers)
{
    size_t count = steps->first[1], words = expansion->origin->machine.words;
    struct ordered_edge *edges = (struct ordered_edge *)g_array_set_size(expansion->scratch, 2 * count)->data;
    for (uint32_t i = 0; i < count; i++)
        edges[i] = (struct ordered_edge){{steps->events[i], EXPANSION_DEFERRED}, i};
    sort_by_event(edges, edges + count, count);
    bool settles_first = expansion->origin->settle != NULL && !defers;
    for (size_t i = 0; settles_first && i < count; i++) {
        uint64_t *settled = memcpy(expansion->settled + i * words, steps->targets + edges[i].order * words,
                                   expansion->state_bytes);
        if (!expansion->origin->settle(expansion->origin, settled))
            return false;
        /* The look-ups then overlap with the evaluation of the other targets. */
        numbering_prefetch(expansion->states, settled, expansion->state_bytes);
    }
    for (size_t i = 0; i < count; i++) {
        event_id event = edges[i].edge.event;
        if (event != EVENT_TAU && memcmp(steps->targets + edges[i].order * words, expansion->current,
                                         expansion->state_bytes) == 0) {
            edges[i].edge.target = expansion->stepped;
            continue;
        }
        if (defers && (i == 0 || edges[i - 1].edge.event != event) &&
            (i + 1 == count || edges[i + 1].edge.event != event))
            continue;
        edges[i].edge.target = settles_first
                                   ? number_state(expansion, expansion->settled + i * words)
                                   : number_target(expansion, steps->targets + edges[i].order * words);
        if (edges[i].edge.target == NUMBERING_NONE)
            return false;
    }
    g_array_set_size(expansion->scratch, drop_repeats_by_event(edges, count));
    return true;
}

static const struct edge_list *expand_state(struct expansion *expansion, uint32_t state)
{
    if (!find_steps(expansion, state))
        return NULL;
    const struct steps steps = expansion->steps;
    bool defers = expansion->origin->settle != NULL && steps.first[1] >= FEWEST_DEFERRED;
    struct edge_list *list = gather_edges(expansion, &steps, defers)
                                 ? allocate_list(expansion, expansion->scratch->len, defers)
                                 : NULL;
    if (list == NULL)
        return NULL;
    list->count = expansion->scratch->len;
    for (size_t i = 0; i < list->count; i++) {
        const struct ordered_edge *ordered = &g_array_index(expansion->scratch, struct ordered_edge, i);
        list->edges[i] = ordered->edge;
        if (ordered->edge.target == EXPANSION_DEFERRED) {
            list->edges[i].target += list->count;
            uint64_t word =
                is_wide(expansion) ? (uint64_t)state << 32 | ordered->order : steps.targets[ordered->order];
            memcpy(&list->edges[i + list->count], &word, sizeof word);
        }
    }
    return slots_put(&expansion->lists, state, list, expansion->budget) ? list : NULL;
}

/* Where most states are new, the lock is nearly always held. A thread that queued for it would have to be
 * woken after every state, which takes longer than the state. So it naps, and the holder goes on undisturbed.
 */
static void lock_patiently(struct expansion *expansion)
{
    while (pthread_mutex_trylock(&expansion->lock) != 0)
        g_usleep(NAP_MICROSECONDS);
}

uint32_t expansion_settle(struct expansion *expansion, const struct lts_edge *edge)
{
    lock_patiently(expansion);
    uint32_t target = edge->target;
    if (target >= EXPANSION_DEFERRED) {
        uint64_t word = 0;
        memcpy(&word, edge + (target - EXPANSION_DEFERRED), sizeof word);
        target = number_deferred(expansion, word);
        if (target != NUMBERING_NONE)
            __atomic_store_n(&((struct lts_edge *)edge)->target, target, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&expansion->lock);
    return target == NUMBERING_NONE ? EXPANSION_FAILED : target;
}

const struct edge_list *expansion_expand(struct expansion *expansion, uint32_t state)
{
    lock_patiently(expansion);
    const struct edge_list *list = slots_get(&expansion->lists, state);
    if (list == NULL)
        list = expand_state(expansion, state);
    pthread_mutex_unlock(&expansion->lock);
    return list;
}

bool expansion_defers(const struct expansion *expansion)
{
    return expansion->origin->settle != NULL;
}

void expansion_read_state(const struct expansion *expansion, uint32_t state, uint64_t *words)
{
    memcpy(words, numbering_key(expansion->states, state, NULL), expansion->state_bytes);
}

bool expansion_concretise(struct expansion *expansion, const struct path *path, struct concrete_run *concrete)
{
    size_t words = expansion->origin->machine.words;
    g_autofree uint64_t *states = g_new(uint64_t, (path->length + 1) * words);
    struct path inner = *path;
    inner.states = states;
    pthread_mutex_lock(&expansion->lock);
    for (size_t i = 0; i <= path->length; i++)
        expansion_read_state(expansion, path->states[i], states + i * words);
    bool ok = expansion->origin->concretise(expansion->origin, &inner, concrete);
    pthread_mutex_unlock(&expansion->lock);
    return ok;
}

/* A breadth-first walk along wanted edges. */
struct walk {
    GArray *order;     /* of uint32_t: the states met */
    GArray *positions; /* of uint32_t: for each state, one more than its place in `order`, or 0 */
};

static uint32_t walk_meet(struct walk *walk, uint32_t state)
{
    if (state >= walk->positions->len)
        g_array_set_size(walk->positions, state + 1);
    uint32_t *position = &g_array_index(walk->positions, uint32_t, state);
    if (*position == 0)
        *position = g_array_append_val(walk->order, state)->len;
    return *position - 1;
}

static struct walk walk_new(void)
{
    struct walk walk = {g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                        g_array_new(FALSE, TRUE, sizeof(uint32_t))};
    walk_meet(&walk, 0);
    return walk;
}

static void walk_clear(struct walk *walk)
{
    g_array_unref(walk->order);
    g_array_unref(walk->positions);
}

static const struct edge_list *walk_edges(const struct walk *walk, struct expansion *expansion,
                                          size_t position)
{
    return expansion_edges(expansion, g_array_index(walk->order, uint32_t, position));
}

/* Expands the latest state of the walk, and takes what that costs from `*work`. False if it fails, or costs
 * too much. A state is paid for when it is met, as a few wide ones can lead to very many. */
static bool pay_for_latest(struct expansion *expansion, const struct walk *walk, const struct ranges *wanted,
                           size_t *work)
{
    if (walk->order->len % 64 == 0 && !budget_is_open(expansion->budget))
        return false;
    size_t operators = term_machine_operators(expansion->origin);
    const struct edge_list *list = walk_edges(walk, expansion, walk->order->len - 1);
    if (list == NULL)
        return false;
    size_t cost = 1 + (term_machine_operators(expansion->origin) - operators) / OPERATORS_PER_EDGE;
    size_t passed = 0;
    for (const struct lts_edge *edge = list->edges; edge < list->edges + list->count; edge++)
        if (ranges_has_next(wanted, &passed, edge->event))
            cost += edge->event >= EVENT_FIRST_FAULT ? FAULT_WORK : 1;
    bool affordable = *work > 0;
    *work -= MIN(cost, *work);
    return affordable;
}

static bool follow_edges(struct expansion *expansion, struct walk *walk, size_t position,
                         const struct ranges *wanted, size_t *work)
{
    const struct edge_list *list = walk_edges(walk, expansion, position);
    size_t passed = 0;
    for (const struct lts_edge *edge = list->edges; edge < list->edges + list->count; edge++) {
        if (!ranges_has_next(wanted, &passed, edge->event))
            continue;
        uint32_t target = expansion_target(expansion, edge), known = walk->order->len;
        if (target == EXPANSION_FAILED ||
            (walk_meet(walk, target) == known && !pay_for_latest(expansion, walk, wanted, work)))
            return false;
    }
    return true;
}

bool expansion_explore(struct expansion *expansion, const struct ranges *wanted, size_t work, size_t depth)
{
    struct walk walk = walk_new();
    term_machine_focus(expansion->origin, wanted, work);
    bool going = pay_for_latest(expansion, &walk, wanted, &work);
    for (size_t next = 0, level = 0, level_end = 1; going && next < walk.order->len; next++) {
        going = level <= depth && follow_edges(expansion, &walk, next, wanted, &work);
        if (next + 1 == level_end)
            level++, level_end = walk.order->len;
    }
    term_machine_focus(expansion->origin, wanted, SIZE_MAX);
    walk_clear(&walk);
    return going;
}

struct ranges *expansion_alphabet(struct expansion *expansion, const struct ranges *wanted)
{
    struct walk walk = walk_new();
    event_id recent[RECENT_EVENTS] = {0}; /* each plus one, at its remainder */
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t next = 0; next < walk.order->len; next++) {
        const struct edge_list *list = walk_edges(&walk, expansion, next);
        size_t passed = 0;
        for (const struct lts_edge *edge = list->edges; edge < list->edges + list->count; edge++) {
            if (!ranges_has_next(wanted, &passed, edge->event))
                continue;
            walk_meet(&walk, expansion_target(expansion, edge));
            if (recent[edge->event % RECENT_EVENTS] != edge->event + 1)
                g_array_append_val(events, edge->event);
            recent[edge->event % RECENT_EVENTS] = edge->event + 1;
        }
    }
    walk_clear(&walk);
    return ranges_from_events((const event_id *)events->data, events->len);
}

struct lts *expansion_extract(struct expansion *expansion, const struct ranges *wanted, uint64_t **states)
{
    struct walk walk = walk_new();
    struct lts_builder builder = {.budget = expansion->budget};
    for (size_t next = 0; next < walk.order->len; next++) {
        const struct edge_list *list = walk_edges(&walk, expansion, next);
        size_t passed = 0;
        for (const struct lts_edge *edge = list->edges; edge < list->edges + list->count; edge++)
            if (ranges_has_next(wanted, &passed, edge->event))
                lts_builder_add(&builder, next, edge->event,
                                walk_meet(&walk, expansion_target(expansion, edge)));
    }
    *states = budget_allocate(expansion->budget, walk.order->len, expansion->state_bytes);
    builder.failed |= *states == NULL;
    for (size_t i = 0; *states != NULL && i < walk.order->len; i++)
        memcpy((char *)*states + i * expansion->state_bytes,
               numbering_key(expansion->states, g_array_index(walk.order, uint32_t, i), NULL),
               expansion->state_bytes);
    struct lts *lts = lts_builder_finish(&builder, walk.order->len);
    walk_clear(&walk);
    return lts;
}
