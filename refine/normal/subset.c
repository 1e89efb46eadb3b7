#include "refine/normal/subset.h"

#include <stdlib.h>
#include <string.h>

#include "cspt/base/numbering.h"

enum { BATCH = 256 };

struct subset_worker {
    struct machine *machine;
    struct machine_cursor *cursor;
    struct budget *budget;
    size_t words, since_poll;
    uint64_t *rows; /* of an event and a target */
    size_t row_count;
    uint32_t *offers;
    size_t offers_length;
    /* The taus of a closure: those of state s lead to tau_targets[first_tau[s]] and on. */
    size_t *first_tau;
    uint32_t *tau_targets;
};

struct subset_worker *subset_worker_new(struct machine *machine, struct budget *budget)
{
    struct subset_worker *worker = g_new(struct subset_worker, 1);
    *worker = (struct subset_worker){.machine = machine,
                                     .cursor = machine->operations->open(machine),
                                     .budget = budget,
                                     .words = machine->words};
    return worker;
}

void subset_worker_free(struct subset_worker *worker)
{
    if (worker == NULL)
        return;
    worker->machine->operations->close(worker->cursor);
    budget_release(worker->rows);
    budget_release(worker->offers);
    budget_release(worker->first_tau);
    budget_release(worker->tau_targets);
    g_free(worker);
}

bool subset_is_within(struct subset part, struct subset whole, size_t words)
{
    size_t found = 0;
    for (size_t i = 0; found < part.count && part.count - found <= whole.count - i; i++) {
        int order = subset_compare_states(part.states + found * words, whole.states + i * words, words);
        if (order < 0)
            return false;
        found += order == 0;
    }
    return found == part.count;
}

static int compare_rows(const void *first, const void *second, void *words)
{
    return subset_compare_states(first, second, *(const size_t *)words);
}

static bool expand(struct subset_worker *worker, const uint64_t *states, size_t count, struct steps *steps)
{
    worker->since_poll += count;
    if (worker->since_poll >= BATCH) {
        worker->since_poll = 0;
        if (!budget_is_open(worker->budget))
            return false;
    }
    return worker->machine->operations->expand(worker->cursor, states, count, steps);
}

static bool has_tau(const struct steps *steps, size_t from, size_t to)
{
    for (size_t k = steps->first[from]; k < steps->first[to]; k++)
        if (steps->events[k] == EVENT_TAU)
            return true;
    return false;
}

static bool record_taus(struct subset_worker *worker, struct numbering *reached, size_t done, size_t count,
                        const struct steps *steps)
{
    size_t taus = done == 0 ? 0 : worker->first_tau[done], words = worker->words;
    if (!budget_reserve(worker->budget, &worker->first_tau, done + count + 1, sizeof *worker->first_tau) ||
        !budget_reserve(worker->budget, &worker->tau_targets, taus + steps->first[count], sizeof(uint32_t)))
        return false;
    for (size_t i = 0; i < count; i++) {
        worker->first_tau[done + i] = taus;
        for (size_t k = steps->first[i]; k < steps->first[i + 1]; k++) {
            if (steps->events[k] != EVENT_TAU)
                continue;
            uint32_t target = numbering_add(reached, steps->targets + k * words, words * sizeof(uint64_t));
            if (target == NUMBERING_NONE)
                return false;
            worker->tau_targets[taus++] = target;
        }
    }
    worker->first_tau[done + count] = taus;
    return true;
}

/* Peels off states that no tau leads to. Whatever stays lies on or behind a cycle. */
static bool find_cycle(const struct subset_worker *worker, size_t count, bool *cyclic)
{
    uint32_t *incoming = budget_allocate(worker->budget, count, 2 * sizeof *incoming);
    if (incoming == NULL)
        return false;
    uint32_t *peeled = incoming + count;
    size_t peeled_count = 0;
    for (size_t k = 0; k < worker->first_tau[count]; k++)
        incoming[worker->tau_targets[k]]++;
    for (size_t state = 0; state < count; state++)
        if (incoming[state] == 0)
            peeled[peeled_count++] = state;
    for (size_t i = 0; i < peeled_count; i++)
        for (size_t k = worker->first_tau[peeled[i]]; k < worker->first_tau[peeled[i] + 1]; k++)
            if (--incoming[worker->tau_targets[k]] == 0)
                peeled[peeled_count++] = worker->tau_targets[k];
    *cyclic = peeled_count < count;
    budget_release(incoming);
    return true;
}

static bool follow_taus(struct subset_worker *worker, struct subset subset, struct numbering *reached,
                        struct closure *closure)
{
    size_t bytes = worker->words * sizeof(uint64_t), done = 0;
    for (size_t i = 0; i < subset.count; i++)
        if (numbering_add(reached, subset.states + i * worker->words, bytes) == NUMBERING_NONE)
            return false;
    for (size_t count; done < numbering_count(reached); done += count) {
        struct steps steps;
        count = MIN(BATCH, numbering_count(reached) - done);
        if (!expand(worker, numbering_key(reached, done, NULL), count, &steps) ||
            !record_taus(worker, reached, done, count, &steps))
            return false;
    }
    if (!find_cycle(worker, done, &closure->divergent))
        return false;
    if (done == subset.count)
        return true;
    closure->states = budget_allocate(worker->budget, done, bytes);
    if (closure->states == NULL)
        return false;
    closure->count = done;
    memcpy(closure->states, numbering_key(reached, 0, NULL), done * bytes);
    qsort_r(closure->states, done, bytes, compare_rows, &worker->words);
    return true;
}

bool subset_close(struct subset_worker *worker, struct subset subset, struct closure *closure)
{
    *closure = (struct closure){0};
    if (subset.count <= BATCH) {
        struct steps steps;
        if (!expand(worker, subset.states, subset.count, &steps))
            return false;
        if (!has_tau(&steps, 0, subset.count))
            return true;
    }
    struct numbering *reached = numbering_new(worker->words * sizeof(uint64_t), worker->budget);
    bool closed = follow_taus(worker, subset, reached, closure);
    numbering_free(reached);
    return closed;
}

static bool record_rows(struct subset_worker *worker, const struct steps *steps, size_t count)
{
    size_t words = worker->words, most = worker->row_count + steps->first[count];
    if (!budget_reserve(worker->budget, &worker->rows, most * (1 + words), sizeof *worker->rows))
        return false;
    for (size_t k = 0; k < steps->first[count]; k++) {
        if (steps->events[k] == EVENT_TAU)
            continue;
        uint64_t *row = worker->rows + worker->row_count++ * (1 + words);
        row[0] = steps->events[k];
        memcpy(row + 1, steps->targets + k * words, words * sizeof *row);
    }
    return true;
}

static bool record_offer(struct subset_worker *worker, const event_id *events, size_t count)
{
    if (!budget_reserve(worker->budget, &worker->offers, worker->offers_length + 1 + count, sizeof(uint32_t)))
        return false;
    uint32_t *list = worker->offers + worker->offers_length, *items = list + 1, distinct = 0;
    bool ascending = true;
    for (size_t i = 0; i < count; i++) {
        items[i] = events[i];
        ascending &= i == 0 || events[i - 1] <= events[i];
    }
    if (!ascending)
        qsort(items, count, sizeof *items, event_compare);
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || items[distinct - 1] != items[i])
            items[distinct++] = items[i];
    list[0] = distinct;
    worker->offers_length += 1 + distinct;
    return true;
}

static bool sort_moves(struct subset_worker *worker, struct moves *moves)
{
    size_t words = worker->words, row_words = 1 + words, count = 0;
    bool ascending = true;
    for (size_t i = 1; ascending && i < worker->row_count; i++)
        ascending =
            compare_rows(worker->rows + (i - 1) * row_words, worker->rows + i * row_words, &row_words) <= 0;
    if (!ascending)
        qsort_r(worker->rows, worker->row_count, row_words * sizeof(uint64_t), compare_rows, &row_words);
    if (!budget_reserve(worker->budget, &moves->targets, worker->row_count,
                        words * sizeof(uint64_t) + sizeof(event_id)))
        return false;
    moves->events = (void *)(moves->targets + worker->row_count * words);
    for (size_t i = 0; i < worker->row_count; i++) {
        const uint64_t *row = worker->rows + i * row_words;
        if (i > 0 && subset_compare_states(row - row_words, row, row_words) == 0)
            continue;
        moves->events[count] = row[0];
        memcpy(moves->targets + count++ * words, row + 1, words * sizeof *row);
    }
    moves->count = count;
    return true;
}

bool subset_move(struct subset_worker *worker, struct subset subset, struct moves *moves,
                 struct offers *offers)
{
    size_t stable = 0;
    worker->row_count = worker->offers_length = 0;
    for (size_t done = 0; done < subset.count; done += BATCH) {
        struct steps steps;
        size_t count = MIN(BATCH, subset.count - done);
        if (!expand(worker, subset.states + done * worker->words, count, &steps) ||
            !record_rows(worker, &steps, count))
            return false;
        for (size_t i = 0; offers != NULL && i < count; i++) {
            if (has_tau(&steps, i, i + 1))
                continue;
            if (!record_offer(worker, steps.events + steps.first[i], steps.first[i + 1] - steps.first[i]))
                return false;
            stable++;
        }
    }
    if (offers != NULL)
        *offers = (struct offers){worker->offers, stable};
    return sort_moves(worker, moves);
}
