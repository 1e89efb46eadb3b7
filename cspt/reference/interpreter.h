/* The reference interpreter from inside: for replay, for deciding, and for the audit. One thread at a time
 * may use an interpreter. Once it has `failed` (as in cspt/script.h) its answers mean nothing, but it stays
 * safe to call, so ask before drawing a conclusion. */
#ifndef CSPT_REFERENCE_INTERPRETER_H
#define CSPT_REFERENCE_INTERPRETER_H
#include "cspt/process/process.h"
#include "cspt/reference/reference.h"

struct interpreter {
    struct script *script;
    struct diagnostics *diagnostics;
    bool failed;
    bool chases_any;
    size_t subset_limit; /* it fails, without an error, on a larger subset */
    GHashTable *moves, *candidates;
    GPtrArray *blocks; /* which hold the moves; the last has `room` bytes left */
    size_t room;
    GPtrArray *collected; /* a stack of the moves being collected */
    size_t remembered;    /* roughly, in words */
    GHashTable *subsets;
    GHashTable *closures; /* from a state to the subset that it alone begins */
};
struct interpreter *interpreter_new(struct script *script, struct diagnostics *diagnostics);
void interpreter_free(struct interpreter *interpreter);
/* From now on chase keeps every tau, and not just the first, since a run may have followed any. */
void interpreter_chase_any(struct interpreter *interpreter);

/* A step whose target is only made on request: the operator `from` with some operands moved, or else
 * `target`. */
struct move {
    struct run_step step;
    const struct process *from, *target;
    size_t count;
    struct change {
        size_t operand;
        struct move *move;
    } changes[];
};
struct moves {
    size_t count;
    struct move *at[];
};
/* The moves of a state on one event. They last until interpreter_rest. */
const struct moves *moves_on(struct interpreter *interpreter, const struct process *state, event_id event);
/* Those of its taus in which its outermost operator hides `cause`. This is far less work than all of them. */
const struct moves *moves_hiding(struct interpreter *interpreter, const struct process *state,
                                 event_id cause);
const struct process *move_target(struct interpreter *interpreter, struct move *move);
/* Forgets the moves if they have become many. */
void interpreter_rest(struct interpreter *interpreter);

const struct process *state_of(struct interpreter *interpreter, const struct process *process);
bool state_can(struct interpreter *interpreter, const struct process *state, event_id event);
/* The state after that many tocks, at a cost that does not grow with them while its offers stay the same.
 * NULL unless each of them can happen in just one way. */
const struct process *state_after_waiting(struct interpreter *interpreter, const struct process *state,
                                          int64_t tocks);
/* How many tocks, from 1 to `most`, it can take at once: each in one way, and with the same offers after each
 * but perhaps the last. 0 unless it has just one step on tock. */
int64_t state_stride(struct interpreter *interpreter, const struct process *state, int64_t most);
/* The state after that many, or fewer. */
const struct process *state_after_stride(struct interpreter *interpreter, const struct process *state,
                                         int64_t tocks);
/* The events that it can do, tau among them. Free with g_free. */
struct event_set *state_initials(struct interpreter *interpreter, const struct process *state);
/* Of struct reference_step, by ascending event. */
GArray *state_steps(struct interpreter *interpreter, const struct process *state);

/* The states that a process can be in after some trace, closed under tau. Equal subsets are equal pointers,
 * and last as long as the interpreter. */
struct subset {
    GPtrArray *states; /* in the order in which they were found */
    bool diverges;
    GHashTable *after;
};
struct subset *subset_of(struct interpreter *interpreter, const struct process *state);
struct subset *subset_after(struct interpreter *interpreter, struct subset *subset, event_id event);
/* After `count` of the event in a row; a count above 1 is for tock. */
struct subset *subset_after_all(struct interpreter *interpreter, struct subset *subset, event_id event,
                                int64_t count);
/* Whether one of its stable states offers nothing outside `offered`. */
bool subset_can_offer_only(struct interpreter *interpreter, const struct subset *subset,
                           const struct event_set *offered);
/* What follows `event` from those of its stable states that offer nothing outside `offered`. */
struct subset *subset_after_refusal(struct interpreter *interpreter, const struct subset *subset,
                                    const struct event_set *offered, event_id event);
/* What `model` holds a specification to, once an implementation in `state` has done `event`. */
struct subset *subset_after_step(struct interpreter *interpreter, struct subset *subset,
                                 enum semantic_model model, const struct process *state, event_id event);
void subset_free(void *subset);

/* Whether a step on this event shows the progress that timed deadlock freedom or timelock freedom asks for.
 */
static inline bool is_progress(enum property property, event_id event)
{
    return event == EVENT_TICK ||
           (event != EVENT_TAU && (event == EVENT_TOCK) == (property == PROPERTY_TIMELOCK_FREE));
}
/* Whether such a step, or termination, can be reached. Unknown past `limit` states. */
enum verdict can_progress(struct interpreter *interpreter, const struct process *state,
                          enum property property, size_t limit);
/* The same, with short cuts to a no for a system of components. */
enum verdict system_can_progress(struct interpreter *interpreter, const struct process *state,
                                 enum property property, size_t limit);
#endif
