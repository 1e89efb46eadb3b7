/* A run of the real, unreduced elements of an topology, built step by step. */
#ifndef REFINE_COMPOSE_WALK_H
#define REFINE_COMPOSE_WALK_H
#include "cspt/counterexample.h"
#include "refine/compose/topology.h"

struct walk_move {
    uint32_t element, target;
};

struct walk_step {
    event_id event;
    uint32_t first_move;
};

struct walk {
    const struct topology *topology;
    struct automaton **automata; /* by element; chosen before its first move */
    uint32_t *states;            /* by element */
    GArray *steps, *moves;
    size_t loop_start; /* as in struct counterexample */
};

struct walk *walk_new(const struct topology *topology);
void walk_free(struct walk *walk);

void walk_add_step(struct walk *walk, event_id event, const struct walk_move *moves, size_t count);
/* Takes back all but the first `length` steps. */
void walk_truncate(struct walk *walk, size_t length);
/* What an element offers now; nothing if its automaton fails. */
struct edges walk_edges(const struct walk *walk, uint32_t element);
/* Whether no automaton fails in its present state, so that what is not offered is really refused. */
bool walk_is_intact(const struct walk *walk);
/* The first holder of `event` that does not offer it now, or UINT32_MAX. */
uint32_t walk_refuser(const struct walk *walk, event_id event);

/* Makes a step on a visible event or tock, after the taus that its holders need to get there. Of several ways
 * it takes the first. False if it finds none; some taus may then have been made. */
bool walk_follow(struct walk *walk, event_id event);

/* The next four choose their steps by a fixed pseudo-random sequence, so that they depend on the state
 * alone. They leave the groups that are flagged in `busy` (which may be NULL) where they are. */

/* Moves until every element offers tock, and appends those tocks to `tocks` (of struct walk_move) for the
 * caller to take. False if it did not get there. */
bool walk_await_tock(struct walk *walk, const bool *busy, GArray *tocks);
/* Moves without tocks until no element can, or with `urgent_only` until none that refuses tock can. If that
 * does not come soon, it takes the steps back and returns false. */
bool walk_settle(struct walk *walk, bool urgent_only);
/* Lets the elements that refuse tock move until the walk is where it has been, and sets `loop_start`. If that
 * does not come soon, it takes the steps back and returns false. */
bool walk_close_loop(struct walk *walk);
/* Makes about `length` steps of any kind. False if it stopped early, a few steps after time would not pass.
 */
bool walk_wander(struct walk *walk, size_t length, uint32_t seed);

/* Whether a search of at most `state_limit` states shows that no tock can ever follow. */
bool walk_is_timelocked(const struct walk *walk, size_t state_limit, struct budget *budget);

/* The run as the processes themselves make it, with the causes of its taus. `*movers` receives an element for
 * each step (of uint32_t), which for a tau is the one that makes it. NULL if a machine fails. */
struct counterexample *walk_explain(const struct walk *walk, enum counterexample_kind kind, GArray **movers);
#endif
