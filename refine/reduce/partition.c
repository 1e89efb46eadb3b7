/* Refinement by inductive signatures (Blom and van de Pol, PDMC 2009). Unlike theirs, a round signs only the
 * states that can see a block made in the round before, and the largest part of a split block keeps its
 * number. A state thus changes block at most log n times, and a long chain of tocks costs its length, not
 * the square of it.
 *
 * Invariant: the unmarked states of a block have one signature, which no marked state has. */
#include "refine/reduce/partition.h"

#include <stdlib.h>

#include "cspt/base/numbering.h"

#define UNMARKED UINT32_MAX
/* In a signature: a tau inside the block, to a state of the group that stands as its target. */
#define INERT (UINT32_MAX - 1)
/* In a signature, always last: the state's own block. */
#define HOME UINT32_MAX

/* A range of `members`, whose first `marked` are to be signed again. */
struct block {
    uint32_t start, end, marked;
};

struct refiner {
    const struct lts *lts, *reverse;
    bool branching;
    struct budget *budget;
    uint32_t *block_of, *members, *place;
    uint32_t *group; /* the number of a marked state's signature, or UNMARKED */
    struct block *blocks;
    uint32_t block_count;
    uint32_t *marked;
    uint32_t marked_count;
    struct lts_edge *scratch;
};

static void put(struct refiner *refiner, uint32_t state, uint32_t place)
{
    refiner->members[place] = state;
    refiner->place[state] = place;
}

static void mark(struct refiner *refiner, uint32_t state)
{
    struct block *block = &refiner->blocks[refiner->block_of[state]];
    if (refiner->group[state] != UNMARKED || block->end - block->start == 1)
        return;
    uint32_t front = block->start + block->marked++;
    put(refiner, refiner->members[front], refiner->place[state]);
    put(refiner, state, front);
    refiner->group[state] = 0;
    refiner->marked[refiner->marked_count++] = state;
}

static bool is_inert(const struct refiner *refiner, uint32_t state, const struct lts_edge *edge)
{
    return refiner->branching && edge->event == EVENT_TAU &&
           refiner->block_of[state] == refiner->block_of[edge->target];
}

/* Marks the states that reach, after inert steps, an edge into a block numbered `first_new` or above. */
static void mark_onlookers(struct refiner *refiner, uint32_t first_new)
{
    if (first_new == refiner->block_count)
        return;
    /* Marking reorders the members of a block, so they are listed first. */
    uint32_t moved = 0;
    for (uint32_t block = first_new; block < refiner->block_count; block++)
        for (uint32_t i = refiner->blocks[block].start; i < refiner->blocks[block].end; i++)
            refiner->scratch[moved++].target = refiner->members[i];
    for (uint32_t i = 0; i < moved; i++)
        LTS_FOR_EDGES (edge, refiner->reverse, refiner->scratch[i].target)
            if (!is_inert(refiner, refiner->scratch[i].target, edge))
                mark(refiner, edge->target);
    for (uint32_t i = 0; refiner->branching && i < refiner->marked_count; i++)
        LTS_FOR_EDGES (edge, refiner->reverse, refiner->marked[i])
            if (is_inert(refiner, refiner->marked[i], edge))
                mark(refiner, edge->target);
}

/* Whether all of the signature but its inert step into `group` is in that group's signature too. */
static bool is_absorbed(const struct lts_edge *items, size_t count, const struct numbering *signatures,
                        uint32_t group)
{
    size_t bytes = 0;
    const struct lts_edge *theirs = numbering_key(signatures, group, &bytes);
    for (size_t i = 0; i < count; i++)
        if (!(items[i].event == INERT && items[i].target == group) &&
            bsearch(&items[i], theirs, bytes / sizeof *theirs, sizeof *theirs, lts_compare_edges) == NULL)
            return false;
    return true;
}

static uint32_t sign(struct refiner *refiner, uint32_t state, struct numbering *signatures)
{
    struct lts_edge *items = refiner->scratch;
    size_t count = 0;
    /* A group that absorbs this state has steps into all the others, so it is the latest of them. */
    uint32_t latest = UNMARKED;
    LTS_FOR_EDGES (edge, refiner->lts, state) {
        if (!is_inert(refiner, state, edge)) {
            items[count++] = (struct lts_edge){edge->event, refiner->block_of[edge->target]};
            continue;
        }
        uint32_t group = refiner->group[edge->target];
        items[count++] = (struct lts_edge){INERT, group};
        if (group != UNMARKED && (latest == UNMARKED || group > latest))
            latest = group;
    }
    count = lts_sort_edges(items, count);
    if (latest != UNMARKED && is_absorbed(items, count, signatures, latest))
        return latest;
    items[count++] = (struct lts_edge){HOME, refiner->block_of[state]};
    return numbering_add(signatures, items, count * sizeof *items);
}

static int compare_states(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static bool sign_marked(struct refiner *refiner)
{
    /* A state's signature needs those of the states below its taus. */
    if (refiner->branching)
        qsort(refiner->marked, refiner->marked_count, sizeof *refiner->marked, compare_states);
    struct numbering *signatures = numbering_new(0, refiner->budget);
    bool ok = true;
    for (uint32_t i = 0; ok && i < refiner->marked_count; i++) {
        uint32_t group = sign(refiner, refiner->marked[i], signatures);
        refiner->group[refiner->marked[i]] = group;
        ok = group != NUMBERING_NONE && (i % 4096 != 0 || budget_is_open(refiner->budget));
    }
    numbering_free(signatures);
    return ok;
}

/* Where the run of equal groups that begins at `start` ends. */
static uint32_t part_end(const struct refiner *refiner, const struct block *block, uint32_t start)
{
    uint32_t group = refiner->group[refiner->members[start]], end = start + 1;
    if (group == UNMARKED)
        return block->end;
    while (end < block->end && refiner->group[refiner->members[end]] == group)
        end++;
    return end;
}

static void split(struct refiner *refiner, uint32_t number)
{
    struct block whole = refiner->blocks[number], largest = {0};
    for (uint32_t i = 0; i < whole.marked; i++) {
        uint32_t state = refiner->members[whole.start + i];
        refiner->scratch[i] = (struct lts_edge){refiner->group[state], state};
    }
    lts_sort_edges(refiner->scratch, whole.marked);
    for (uint32_t i = 0; i < whole.marked; i++)
        put(refiner, refiner->scratch[i].target, whole.start + i);

    for (uint32_t start = whole.start, end = 0; start < whole.end; start = end) {
        end = part_end(refiner, &whole, start);
        if (end - start > largest.end - largest.start)
            largest = (struct block){start, end, 0};
    }
    refiner->blocks[number] = largest;
    for (uint32_t start = whole.start, end = 0; start < whole.end; start = end) {
        end = part_end(refiner, &whole, start);
        if (start == largest.start)
            continue;
        for (uint32_t i = start; i < end; i++)
            refiner->block_of[refiner->members[i]] = refiner->block_count;
        refiner->blocks[refiner->block_count++] = (struct block){start, end, 0};
    }
}

/* Splits by the groups of the marked states, and unmarks them. */
static void split_marked(struct refiner *refiner)
{
    for (uint32_t i = 0; i < refiner->marked_count; i++) {
        uint32_t block = refiner->block_of[refiner->marked[i]];
        if (refiner->blocks[block].marked > 0)
            split(refiner, block);
    }
    while (refiner->marked_count > 0)
        refiner->group[refiner->marked[--refiner->marked_count]] = UNMARKED;
}

static bool refine(struct refiner *refiner)
{
    const struct lts *lts = refiner->lts;
    refiner->blocks[refiner->block_count++] = (struct block){0, lts->state_count, 0};
    for (uint32_t state = 0; state < lts->state_count; state++) {
        put(refiner, state, state);
        refiner->block_of[state] = 0;
        refiner->group[state] = UNMARKED;
    }
    for (uint32_t i = 0; i < lts_edge_count(lts); i++)
        if (lts->edges[i].event == EVENT_TICK)
            mark(refiner, lts->edges[i].target);
    split_marked(refiner);

    for (uint32_t state = 0; state < lts->state_count; state++)
        mark(refiner, state);
    while (refiner->marked_count > 0) {
        if (!sign_marked(refiner))
            return false;
        uint32_t first_new = refiner->block_count;
        split_marked(refiner);
        mark_onlookers(refiner, first_new);
    }
    return true;
}

bool partition_states(const struct lts *lts, bool branching, struct budget *budget, uint32_t *blocks)
{
    size_t count = lts->state_count, scratch_size = count;
    for (size_t state = 0; state < count; state++)
        scratch_size = MAX(scratch_size, (size_t)(lts->first[state + 1] - lts->first[state]) + 1);
    struct lts *reverse = lts_reverse(lts, budget);
    uint32_t *columns = budget_allocate(budget, 4 * count, sizeof *columns);
    struct refiner refiner = {
        .lts = lts,
        .reverse = reverse,
        .branching = branching,
        .budget = budget,
        .block_of = blocks,
        .blocks = budget_allocate(budget, count, sizeof *refiner.blocks),
        .scratch = budget_allocate(budget, scratch_size, sizeof *refiner.scratch),
    };
    bool ok = reverse != NULL && columns != NULL && refiner.blocks != NULL && refiner.scratch != NULL;
    if (ok) {
        refiner.members = columns;
        refiner.place = columns + count;
        refiner.group = columns + 2 * count;
        refiner.marked = columns + 3 * count;
        ok = refine(&refiner);
    }
    lts_free(reverse);
    budget_release(columns);
    budget_release(refiner.blocks);
    budget_release(refiner.scratch);
    return ok;
}
