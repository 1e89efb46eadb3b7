/* The part of a machine that a check has asked for. States are numbered as they are met; 0 is the initial
 * one. */
#ifndef LANGUAGES_KANDISTI_UCTL_SPACE_H
#define LANGUAGES_KANDISTI_UCTL_SPACE_H
#include "cspt/base/numbering.h"
#include "cspt/machine/lts.h"
#include "refine/check.h"

struct uctl_state {
    uint32_t first, count; /* of its edges */
    uint32_t depth : 30, is_expanded : 1;
    uint32_t is_stuck : 1; /* the machine has failed on it, so it has no edges */
    event_id labels;       /* for the user to fill in; UCTL_UNLABELLED at first */
};
#define UCTL_UNLABELLED UINT32_MAX

struct uctl_space {
    struct machine *machine;
    struct machine_cursor *cursor;
    struct budget *budget;
    struct numbering *keys;
    struct uctl_state *states;
    struct lts_edge *edges;
    struct progress reached;
    uint32_t first_stuck; /* NUMBERING_NONE while no state is stuck */
    uint64_t *batch;
    uint32_t *numbers;
};

/* Borrows the machine and the budget. These two return false once the budget has ended. Clear it then too. */
bool uctl_space_init(struct uctl_space *space, struct machine *machine, const uint64_t *initial,
                     struct budget *budget);
/* Those of the states that are not expanded yet get their edges, or become stuck. Overwrites `states`. */
bool uctl_space_expand(struct uctl_space *space, uint32_t *states, size_t count);
void uctl_space_clear(struct uctl_space *space);

/* Valid until the next expansion. */
static inline const uint64_t *uctl_space_words(const struct uctl_space *space, uint32_t state)
{
    return numbering_key(space->keys, state, NULL);
}
#endif
