/* Sets of a machine's states: their closure under taus, and their visible steps. */
#ifndef REFINE_NORMAL_SUBSET_H
#define REFINE_NORMAL_SUBSET_H
#include "cspt/base/budget.h"
#include "cspt/machine/machine.h"

/* States back to back, ascending by subset_compare_states, without repeats. */
struct subset {
    const uint64_t *states;
    size_t count;
};

static inline int subset_compare_states(const uint64_t *first, const uint64_t *second, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}
bool subset_is_within(struct subset part, struct subset whole, size_t words);

/* One thread's room to work in. Its functions return false if the machine fails or the budget ends. */
struct subset_worker;
struct subset_worker *subset_worker_new(struct machine *machine, struct budget *budget);
void subset_worker_free(struct subset_worker *worker);

struct closure {
    uint64_t *states; /* NULL if the subset was closed already; free with budget_release */
    size_t count;
    bool divergent; /* it has a cycle of taus */
};
bool subset_close(struct subset_worker *worker, struct subset subset, struct closure *closure);

/* The visible steps of all members, sorted by event and then target, without repeats. */
struct moves {
    size_t count;
    uint64_t *targets; /* NULL, or a block to use again; budget_release frees it, and `events` too */
    event_id *events;
};

/* What the stable members offer: for each, a count and then that many events, ascending. */
struct offers {
    const uint32_t *lists; /* valid until the worker is used again */
    size_t count;
};
/* `offers` may be NULL. */
bool subset_move(struct subset_worker *worker, struct subset subset, struct moves *moves,
                 struct offers *offers);
#endif
