/* One thread's work on the states of a network. */
#ifndef CSPT_COMPILE_NETWORK_CURSOR_H
#define CSPT_COMPILE_NETWORK_CURSOR_H
#include "cspt/compile/network/ample.h"

/* A clause that has been met: a reset, or a move along `edge`. */
struct choice {
    const struct clause *clause;
    const struct lts_edge *edge;
};

struct cursor {
    const struct rulebook *rulebook;
    const uint64_t *firing; /* the rules whose steps are wanted; all that fire if it `sweeps` */
    uint32_t wanted_words;  /* the words of tabled rules that those depend on */
    bool sweeps;
    struct step_buffer buffer;
    const uint64_t *state;
    const uint64_t **rows; /* of that state, for each of the rulebook's `rows` */
    struct ample *ample;   /* NULL to follow every rule */
    uint64_t *enabled;     /* a bit for each rule */
    uint32_t *triggered;   /* the bits above the tabled ones that may be set */
    size_t triggered_count;
    uint64_t *base; /* the state after the effect of a rule, but for its branches */
    struct choice *choices;
    size_t choice_count;
    /* While it is set, steps are not kept but compared with the one that is sought. */
    const uint64_t *sought_target;
    event_id sought_event;
    struct run_step found;
};

/* With `reduces`, it uses the ample sets that the network asks for. */
struct cursor *cursor_new(const struct rulebook *rulebook, bool reduces);
/* From now on it leaves out steps that are neither taus nor faults. */
void cursor_narrow_to_taus(struct cursor *cursor);
void cursor_free(struct cursor *cursor);

/* The steps of a batch of states, into `buffer`. This and the next fail like `expand`. */
bool cursor_expand(struct cursor *cursor, const uint64_t *states, size_t count);
/* Finds the given step of `state`, which must exist, and leaves in `choices` and `found` how it is taken. */
bool cursor_find_step(struct cursor *cursor, const uint64_t *state, event_id event, const uint64_t *target);

/* The parts of those. Completes `enabled` for `state`, given the bits from the tables. */
bool cursor_finish_enabling(struct cursor *cursor);
/* Sets the tabled bits of `enabled` for `state`. */
void cursor_read_tables(struct cursor *cursor);
/* Adds a step from `base` for each way to meet the clauses. False also if the sought step is found. */
bool cursor_branch(struct cursor *cursor, const struct rule *rule, const struct clause *clauses,
                   size_t count);

/* sweep.c: expanding with vector instructions, if both the rules and the processor allow it. */
bool rulebook_can_sweep(const struct rulebook *rulebook);
bool cursor_sweep(struct cursor *cursor, const uint64_t *states, size_t count);

static inline bool bit_is_set(const uint64_t *bits, uint32_t bit)
{
    return (bits[bit / 64] >> bit % 64) & 1;
}

/* The concrete run for a path through a network. */
bool network_concretise(const struct rulebook *rulebook, const struct path *path,
                        struct concrete_run *concrete);
#endif
