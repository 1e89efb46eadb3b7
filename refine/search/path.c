/* No state knows its parent. Going back level by level, a state is marked if it has a step to a marked one,
 * and the first such step is noted; the path then follows those from the start. Where the search has
 * forgotten the earlier levels it is run again, keeping as many as memory allows. */
#include "refine/search/path.h"

#include <pthread.h>
#include <string.h>

#include "refine/search/ranks.h"

#define AT_FAILURE UINT32_MAX

/* Marks are numbered from the failure backwards. */
struct marking {
    struct search *search;
    uint8_t failure;
    struct dictionary *marks;
    uint32_t *choices; /* by mark: which of the state's steps to take */
    /* A visible step within a layer is a detour, so it must lead to one of the marks of later layers. */
    size_t count, in_later_layers;

    uint64_t start;       /* of the level in hand */
    pthread_mutex_t lock; /* guards its marks, which follow */
    struct key_list found;
    uint32_t *found_choices, *numbers;
};

void path_clear(struct path *path)
{
    budget_release(path->states);
    budget_release(path->events);
    *path = (struct path){0};
}

static bool choose(const struct marking *marking, const struct walker *walker, size_t state, uint32_t *choice)
{
    const uint32_t *first = walker->steps.first;
    *choice = AT_FAILURE;
    if (marking->count == 0)
        return (walker->findings[state] & marking->failure) != 0;
    for (size_t k = first[state]; k < first[state + 1]; k++) {
        if (walker->numbers[k] <
            ((walker->kinds[k] & STEP_TAU) != 0 ? marking->count : marking->in_later_layers)) {
            *choice = k - first[state];
            return true;
        }
    }
    return false;
}

static bool mark_batch(struct walker *walker, uint64_t first, size_t count, void *context)
{
    struct marking *marking = context;
    struct budget *budget = walker->space->budget;
    levels_read(marking->search->levels, marking->start + first, count, walker->keys);
    if (!walker_expand(walker, count) ||
        (marking->count > 0 && !walker_look_up(walker, STEP_FOLLOWED, marking->marks)))
        return false;
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        uint32_t choice = 0;
        if (!choose(marking, walker, i, &choice))
            continue;
        pthread_mutex_lock(&marking->lock);
        size_t place = marking->found.count;
        fits = budget_reserve(budget, &marking->found.keys, place + 1, sizeof(uint64_t)) &&
               budget_reserve(budget, &marking->found_choices, place + 1, sizeof choice);
        if (fits) {
            marking->found.keys[marking->found.count++] = walker->keys[i];
            marking->found_choices[place] = choice;
        }
        pthread_mutex_unlock(&marking->lock);
    }
    return fits;
}

static bool mark_level(struct marking *marking, uint64_t level)
{
    struct space *space = marking->search->space;
    const struct levels *levels = marking->search->levels;
    struct key_list *found = &marking->found;
    found->count = 0;
    marking->start = levels_start(levels, level);
    if (!space_for_batches(space, levels_start(levels, level + 1) - marking->start, mark_batch, marking))
        return false;
    size_t choice_count = found->count;
    if (!ranks_share(space, &marking->found_choices, &choice_count, sizeof(uint32_t)) ||
        !ranks_share_keys(space, &found->keys, &found->count) ||
        !budget_reserve(space->budget, &marking->numbers, found->count, sizeof(uint32_t)) ||
        !budget_reserve(space->budget, &marking->choices, marking->count + found->count, sizeof(uint32_t)) ||
        !dictionary_add(marking->marks, found->keys, found->count, marking->numbers))
        return false;
    dictionary_tidy(marking->marks);
    for (size_t i = 0; i < found->count; i++)
        marking->choices[marking->numbers[i]] = marking->found_choices[i];
    marking->count += found->count;
    if (levels_flag(levels, level))
        marking->in_later_layers = marking->count;
    return true;
}

static bool search_again(struct search *search, uint64_t level_count)
{
    search->collects_suspects = false;
    bool going = search_start(search);
    while (going && levels_open(search->levels) < level_count) {
        g_assert(!search->ended);
        going = search_advance(search);
    }
    search_release_tables(search);
    return going;
}

static bool mark_all_levels(struct marking *marking)
{
    struct search *search = marking->search;
    for (uint64_t left = search->failure_level + 1;;) {
        struct tally oldest = {.most = levels_oldest(search->levels)};
        if (!ranks_tally(search->space, &oldest))
            return false;
        for (; left > oldest.most; left--)
            if (!mark_level(marking, left - 1))
                return false;
        if (left == 0)
            return true;
        if (!search_again(search, left))
            return false;
    }
}

static bool add_state(struct path *path, const struct space *space, const uint64_t *state)
{
    size_t words = space->question->machine->words;
    if (!budget_reserve(space->budget, &path->states, (path->length + 1) * words, sizeof *state) ||
        !budget_reserve(space->budget, &path->events, path->length + 1, sizeof *path->events))
        return false;
    memcpy(path->states + path->length * words, state, words * sizeof *state);
    return true;
}

bool path_start(struct path *path, const struct space *space)
{
    return add_state(path, space, space->question->machine->initial);
}

bool path_take_step(struct path *path, const struct space *space, size_t step)
{
    const struct steps *steps = &space->walkers[0]->steps;
    path->events[path->length++] = steps->events[step];
    return add_state(path, space, steps->targets + step * space->question->machine->words);
}

static bool follow_marks(const struct marking *marking, struct path *path)
{
    struct space *space = marking->search->space;
    struct walker *walker = space->walkers[0];
    g_autofree uint64_t *initial = g_new(uint64_t, space->words);
    bool exists = false;
    if (!space_initial(space, initial, &exists) || !path_start(path, space))
        return false;
    for (const uint64_t *row = initial;;) {
        uint32_t mark = 0;
        if (!folder_fold(walker->folder, row, NULL, 1, walker->keys) || !walker_expand(walker, 1))
            return false;
        dictionary_find(marking->marks, walker->keys, 1, &mark);
        g_assert(mark != DICTIONARY_NONE);
        if (marking->choices[mark] == AT_FAILURE)
            return true;
        if (!path_take_step(path, space, marking->choices[mark]))
            return false;
        row = walker->targets + marking->choices[mark] * space->words;
    }
}

bool path_find(struct search *search, struct path *path)
{
    struct marking marking = {.search = search,
                              .failure = search->failure,
                              .marks = dictionary_new(search->space->budget),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    path_clear(path);
    bool found = mark_all_levels(&marking) && follow_marks(&marking, path);
    dictionary_free(marking.marks);
    budget_release(marking.choices);
    budget_release(marking.found.keys);
    budget_release(marking.found_choices);
    budget_release(marking.numbers);
    return found;
}
