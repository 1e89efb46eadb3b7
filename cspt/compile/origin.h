/* The machines that the compiler builds. Each can make a path concrete: give the run of the original process
 * that it stands for. This nests, since a leaf may be a reduced copy of another such machine. */
#ifndef CSPT_COMPILE_ORIGIN_H
#define CSPT_COMPILE_ORIGIN_H
#include "cspt/base/budget.h"
#include "cspt/machine/machine.h"

/* `length` events from the initial state. If `loop_start` is less than `length`, the last state is the one
 * of that number. */
struct path {
    const uint64_t *states;
    const event_id *events;
    size_t length, loop_start;
};

/* A step, and the terms between which it takes a leaf, or NULL. Where several leaves take a step together, it
 * is followed by an echo for each, which is no step of its own. */
struct concrete_step {
    struct run_step step;
    bool is_echo;
    const struct process *source, *target;
};

/* A run cut into segments: first the taus that come before the path, then one segment for each step. That of
 * a visible step is its event and then taus; that of a tau is any number of taus. A loop is repeated `lead` +
 * `period` times, and the original is in the same state after `lead` turns as at the end. */
struct concrete_run {
    GArray *run;  /* of struct concrete_step */
    GArray *ends; /* of size_t: where each segment ends */
    size_t lead, period;
};

struct segment {
    const struct concrete_step *steps;
    size_t count;
};

struct origin {
    struct machine machine;
    /* Fills a new concrete run. Fails like `expand`. */
    bool (*concretise)(struct origin *origin, const struct path *path, struct concrete_run *concrete);
    /* Optional. If it is given, the target of a step is not yet a state,
     * and this makes it one; a step that nobody takes then costs little. A visible step whose target is its
     * source needs no settling. One thread at a time may call it. Fails only once the budget has ended. */
    bool (*settle)(struct origin *origin, uint64_t *target);
    /* Optional. A cursor that may leave out any step but taus and faults, and keeps their order. */
    struct machine_cursor *(*open_for_taus)(struct origin *origin);
};

/* The buffers behind a cursor's `struct steps`. Start from (struct step_buffer){.budget, .words}. */
struct step_buffer {
    struct budget *budget;
    size_t words, count, capacity, state_capacity;
    uint32_t *first;
    event_id *events;
    uint64_t *targets;
};

struct concrete_run concrete_run_new(void);
void concrete_run_clear(struct concrete_run *concrete);
void concrete_run_add(struct concrete_run *concrete, struct segment segment);
void concrete_run_end_segment(struct concrete_run *concrete);
struct segment concrete_run_opening(const struct concrete_run *concrete);
/* The segment of a step, counted along the path with its loop repeated without end. */
struct segment concrete_run_segment(const struct concrete_run *concrete, const struct path *path,
                                    size_t step);

/* How many steps the path has with `turns` turns of its loop, and which of its own the given one is. */
size_t path_unrolled_length(const struct path *path, size_t turns);
size_t path_step(const struct path *path, size_t unrolled);

/* The `explain` operation of every origin. */
bool origin_explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                    size_t loop_start, GArray *run, size_t *index_in_run);
/* The same, and appends the leaves' moves (struct subterm_move) to `hints`, if that is given. */
bool origin_explain_with_hints(struct origin *origin, const struct path *path, GArray *run,
                               size_t *index_in_run, GArray *hints);
void origin_free(struct origin *origin);

/* Empties the buffer for a batch of states. These two fail only once the budget has ended. */
bool step_buffer_start(struct step_buffer *buffer, size_t states);
bool step_buffer_grow(struct step_buffer *buffer, size_t extra);
static inline bool step_buffer_reserve(struct step_buffer *buffer, size_t extra)
{
    return buffer->count + extra < buffer->capacity || step_buffer_grow(buffer, extra);
}
bool step_buffer_add(struct step_buffer *buffer, event_id event, const uint64_t *target);
static inline struct steps step_buffer_steps(const struct step_buffer *buffer)
{
    return (struct steps){.first = buffer->first, .events = buffer->events, .targets = buffer->targets};
}
void step_buffer_clear(struct step_buffer *buffer);
#endif
