#include "languages/kandisti/uctl/space.h"

#include <string.h>

bool uctl_space_init(struct uctl_space *space, struct machine *machine, const uint64_t *initial,
                     struct budget *budget)
{
    size_t bytes = machine->words * sizeof(uint64_t);
    *space = (struct uctl_space){.machine = machine,
                                 .cursor = machine->operations->open(machine),
                                 .budget = budget,
                                 .keys = numbering_new(bytes, budget),
                                 .reached.states = 1,
                                 .first_stuck = NUMBERING_NONE};
    if (space->cursor == NULL || numbering_add(space->keys, initial, bytes) == NUMBERING_NONE ||
        !budget_reserve(budget, &space->states, 1, sizeof *space->states))
        return false;
    space->states[0] = (struct uctl_state){.labels = UCTL_UNLABELLED};
    return true;
}

void uctl_space_clear(struct uctl_space *space)
{
    if (space->cursor != NULL)
        space->machine->operations->close(space->cursor);
    numbering_free(space->keys);
    budget_release(space->states);
    budget_release(space->edges);
    budget_release(space->batch);
    budget_release(space->numbers);
}

/* `numbers` are those of the targets. A new state has the next number when it is first met. */
static void add_edges(struct uctl_space *space, uint32_t source, const event_id *events,
                      const uint32_t *numbers, uint32_t count)
{
    struct uctl_state *state = &space->states[source];
    struct progress *reached = &space->reached;
    state->first = reached->transitions;
    state->count = count;
    for (uint32_t i = 0; i < count; i++) {
        space->edges[reached->transitions++] = (struct lts_edge){events[i], numbers[i]};
        if (numbers[i] < reached->states)
            continue;
        space->states[reached->states++] =
            (struct uctl_state){.depth = state->depth + 1, .labels = UCTL_UNLABELLED};
        reached->depth = MAX(reached->depth, (uint64_t)state->depth + 1);
    }
}

static bool number_targets(struct uctl_space *space, const uint64_t *targets, size_t count)
{
    struct budget *budget = space->budget;
    if (space->reached.transitions + count > UINT32_MAX) {
        budget_end(budget, BUDGET_OUT_OF_MEMORY);
        return false;
    }
    return budget_reserve(budget, &space->numbers, count, sizeof *space->numbers) &&
           numbering_add_all(space->keys, targets, count, space->numbers) &&
           budget_reserve(budget, &space->states, numbering_count(space->keys), sizeof *space->states) &&
           budget_reserve(budget, &space->edges, space->reached.transitions + count, sizeof *space->edges);
}

/* `words` are those of the states. If the machine fails, it is asked about each of them alone. */
static bool expand_batch(struct uctl_space *space, const uint32_t *states, const uint64_t *words,
                         size_t count)
{
    struct steps steps;
    if (space->machine->operations->expand(space->cursor, words, count, &steps)) {
        if (!number_targets(space, steps.targets, steps.first[count]))
            return false;
        for (size_t i = 0; i < count; i++)
            add_edges(space, states[i], steps.events + steps.first[i], space->numbers + steps.first[i],
                      steps.first[i + 1] - steps.first[i]);
        return true;
    }
    bool goes_on = budget_is_open(space->budget);
    if (count == 1) {
        space->states[*states].is_stuck = true;
        space->first_stuck = MIN(space->first_stuck, *states);
        return goes_on;
    }
    for (size_t i = 0; i < count && goes_on; i++)
        goes_on = expand_batch(space, states + i, words + i * space->machine->words, 1);
    return goes_on;
}

bool uctl_space_expand(struct uctl_space *space, uint32_t *states, size_t count)
{
    size_t words = space->machine->words, fresh = 0;
    if (!budget_reserve(space->budget, &space->batch, count * words, sizeof *space->batch))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (space->states[states[i]].is_expanded)
            continue;
        space->states[states[i]].is_expanded = true;
        memcpy(space->batch + fresh * words, uctl_space_words(space, states[i]),
               words * sizeof *space->batch);
        states[fresh++] = states[i];
    }
    return fresh == 0 || expand_batch(space, states, space->batch, fresh);
}
