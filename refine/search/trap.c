/* The free states are a least fixed point: a suspect is free if all its taus lead to free states
 * (divergence), or if any of its steps does (goals). Most steps lead to states that were found later, so a
 * sweep from the last suspect to the first frees most of them without storing a single edge. Sweeps go on
 * while each frees a good part of what is left; the rest gets its edges stored backwards, and is finished in
 * linear time. The fixed point does not depend on the order in which threads come to it. */
#include "refine/search/trap.h"

#include <stdatomic.h>
#include <string.h>

#include "refine/search/walker.h"

enum { FEWEST_TO_SWEEP = 64, WORTHWHILE_ONE_IN = 4, WORK_BETWEEN_POLLS = 1 << 18 };

enum standing { UNDECIDED, HELD, FREED };

/* Suspects go by their places in `keys`. */
struct round {
    struct space *space;
    const uint64_t *keys;
    size_t count;
    struct dictionary *places;
    bool needs_all;
    _Atomic uint8_t *standings;
    /* With edges: how many more targets must be freed, and the sources of the edges into each. */
    uint32_t *waiting, *sources;
    atomic_size_t *first_source;
};

static bool look_at(const struct round *round, struct walker *walker, uint64_t first, size_t count)
{
    memcpy(walker->keys, round->keys + first, count * sizeof *walker->keys);
    return walker_expand(walker, count) &&
           walker_look_up(walker, round->needs_all ? STEP_TAU : STEP_FOLLOWED, round->places);
}

/* A later suspect that is undecided is in the hands of another thread. Taking it as held would hold
 * everything that leads to it, so wait; that thread only ever waits for still later ones. */
static bool is_held(const struct round *round, uint32_t target, size_t source)
{
    uint8_t standing;
    while ((standing = atomic_load_explicit(&round->standings[target], memory_order_relaxed)) == UNDECIDED &&
           target > source)
        g_thread_yield();
    return standing != FREED;
}

static bool sweep_frees(const struct round *round, const struct walker *walker, size_t state, size_t source)
{
    for (size_t k = walker->steps.first[state]; k < walker->steps.first[state + 1]; k++) {
        bool held = walker->numbers[k] != DICTIONARY_NONE && is_held(round, walker->numbers[k], source);
        if (held == round->needs_all)
            return !held;
    }
    return round->needs_all;
}

static bool sweep_batch(struct walker *walker, uint64_t from_end, size_t count, void *context)
{
    const struct round *round = context;
    uint64_t first = round->count - from_end - count;
    bool looked = look_at(round, walker, first, count);
    for (size_t i = count; i-- > 0;)
        atomic_store_explicit(&round->standings[first + i],
                              looked && sweep_frees(round, walker, i, first + i) ? FREED : HELD,
                              memory_order_relaxed);
    return looked;
}

static bool count_edges(struct walker *walker, uint64_t first, size_t count, void *context)
{
    const struct round *round = context;
    if (!look_at(round, walker, first, count))
        return false;
    const uint32_t *first_step = walker->steps.first;
    for (size_t i = 0; i < count; i++) {
        uint32_t held = 0;
        for (size_t k = first_step[i]; k < first_step[i + 1]; k++) {
            if (walker->numbers[k] == DICTIONARY_NONE)
                continue;
            round->first_source[walker->numbers[k]]++;
            held++;
        }
        round->waiting[first + i] = round->needs_all ? held : held == first_step[i + 1] - first_step[i];
    }
    return true;
}

/* Each suspect's range fills from its end, which leaves `first_source` at its start. */
static bool store_edges(struct walker *walker, uint64_t first, size_t count, void *context)
{
    const struct round *round = context;
    if (!look_at(round, walker, first, count))
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t k = walker->steps.first[i]; k < walker->steps.first[i + 1]; k++)
            if (walker->numbers[k] != DICTIONARY_NONE)
                round->sources[--round->first_source[walker->numbers[k]]] = first + i;
    return true;
}

static bool propagate(const struct round *round)
{
    uint32_t *queue = budget_allocate(round->space->budget, round->count, sizeof *queue);
    if (queue == NULL)
        return false;
    size_t length = 0, done = 0;
    for (size_t suspect = 0; suspect < round->count; suspect++)
        if (round->waiting[suspect] == 0)
            queue[length++] = suspect;
    for (; done < length && ((done + 1) % WORK_BETWEEN_POLLS != 0 || budget_is_open(round->space->budget));
         done++) {
        atomic_store_explicit(&round->standings[queue[done]], FREED, memory_order_relaxed);
        for (size_t k = round->first_source[queue[done]], end = round->first_source[queue[done] + 1]; k < end;
             k++)
            if (round->waiting[round->sources[k]] > 0 && --round->waiting[round->sources[k]] == 0)
                queue[length++] = round->sources[k];
    }
    budget_release(queue);
    return done == length;
}

static bool finish_with_edges(struct round *round)
{
    struct space *space = round->space;
    round->waiting = budget_allocate(space->budget, round->count, sizeof *round->waiting);
    round->first_source = budget_allocate(space->budget, round->count + 1, sizeof *round->first_source);
    if (round->waiting == NULL || round->first_source == NULL ||
        !space_for_batches(space, round->count, count_edges, round))
        return false;
    size_t total = 0;
    for (size_t suspect = 0; suspect <= round->count; suspect++) {
        total += round->first_source[suspect];
        atomic_store_explicit(&round->first_source[suspect], total, memory_order_relaxed);
    }
    round->sources = budget_allocate(space->budget, total, sizeof *round->sources);
    return round->sources != NULL &&
           (total == 0 || space_for_batches(space, round->count, store_edges, round)) && propagate(round);
}

static bool list_unfreed(const struct round *round, struct key_list *left)
{
    size_t count = 0;
    for (size_t suspect = 0; suspect < round->count; suspect++)
        count += round->standings[suspect] != FREED;
    left->keys = budget_allocate(round->space->budget, count, sizeof *left->keys);
    for (size_t suspect = 0; left->keys != NULL && suspect < round->count; suspect++)
        if (round->standings[suspect] != FREED)
            left->keys[left->count++] = round->keys[suspect];
    return left->keys != NULL;
}

static bool run_round(struct space *space, struct key_list suspects, bool is_last, struct key_list *left)
{
    struct round round = {.space = space,
                          .keys = suspects.keys,
                          .count = suspects.count,
                          .places = dictionary_over(suspects.keys, suspects.count, space->budget),
                          .needs_all = space->question->trap_rule == TRAP_DIVERGENCE,
                          .standings =
                              budget_allocate(space->budget, suspects.count, sizeof *round.standings)};
    bool done =
        round.places != NULL && round.standings != NULL &&
        (is_last ? finish_with_edges(&round) : space_for_batches(space, round.count, sweep_batch, &round));
    dictionary_free(round.places);
    budget_release(round.waiting);
    budget_release(round.sources);
    budget_release((void *)round.first_source);
    done = done && list_unfreed(&round, left);
    budget_release((void *)round.standings);
    return done;
}

bool trap_find(struct space *space, struct key_list suspects, struct trap *trap)
{
    *trap = (struct trap){0};
    for (bool sweeps = true, settled = false; suspects.count > 0 && !settled;) {
        struct key_list left = {0};
        sweeps &= suspects.count >= FEWEST_TO_SWEEP;
        bool done = run_round(space, suspects, !sweeps, &left);
        trap_clear(trap);
        *trap = (struct trap){.keys = left.keys, .count = left.count};
        if (!done)
            return false;
        settled = !sweeps || left.count == suspects.count;
        sweeps = (suspects.count - left.count) * WORTHWHILE_ONE_IN >= suspects.count;
        suspects = left;
    }
    return trap->count == 0 ||
           (trap->members = dictionary_over(trap->keys, trap->count, space->budget)) != NULL;
}
