/* One thread's view of a space: it expands a batch of states, and judges them and their steps as the question
 * says. Functions fail as in space.h. */
#ifndef REFINE_SEARCH_WALKER_H
#define REFINE_SEARCH_WALKER_H
#include "refine/search/space.h"
#include "refine/search/tau_order.h"
#include "refine/store/recent.h"

enum { WALKER_MOST_STATES = 1024 };

struct walker {
    struct space *space;
    unsigned member;
    struct machine_cursor *cursor;
    struct folder *folder;
    size_t next_count; /* how many states the next batch should have */
    size_t work_since_poll;

    /* The batch's states. The caller fills `keys`. */
    size_t count;
    uint64_t keys[WALKER_MOST_STATES];
    uint32_t nodes[WALKER_MOST_STATES];
    uint8_t findings[WALKER_MOST_STATES], all_findings;
    const uint64_t *rows, *states;

    /* Their steps. */
    struct steps steps;
    size_t step_count;
    uint8_t *kinds;
    const uint64_t *targets; /* rows; meaningless for a step that is not followed */
    uint32_t *sources;       /* indices of states; set only if rows have several words */
    uint32_t *numbers;       /* see walker_look_up */

    /* Some of those steps; see walker_pick. `fresh` is for the caller. */
    size_t picked_count;
    uint64_t *picked_rows, *picked_keys;
    uint32_t *picked_steps;
    bool *fresh;

    /* What all its batches have shown, if the question needs it. */
    struct tau_order *tau_order;
    uint64_t *occurring; /* a bit for each event */
    size_t occurring_words;

    /* Room to work in. */
    uint64_t *step_room, *own_states, *own_targets;
    size_t step_capacity, mark_count;
    uint32_t *spare;
    bool *marks;
};

struct walker *walker_new(struct space *space, unsigned member);
void walker_free(struct walker *walker);

/* Takes the first `count` of `keys` as the batch. Their nodes must have been expanded. */
bool walker_expand(struct walker *walker, size_t count);
/* Picks the steps that have one of the kinds in `wanted`, but for those to rows that `recent` (which may be
 * NULL) remembers. Sets `picked_count`, `picked_rows` and `picked_steps`. */
void walker_pick(struct walker *walker, uint8_t wanted, struct recent *recent);
/* Sets `picked_keys`. */
bool walker_fold_picked(struct walker *walker);
/* Sets `numbers` for each step: its target's in `dictionary`, or DICTIONARY_NONE if that is absent or if the
 * step has none of the kinds in `wanted`. */
bool walker_look_up(struct walker *walker, uint8_t wanted, const struct dictionary *dictionary);
#endif
