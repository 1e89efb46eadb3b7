#include "cspt/compile/origin.h"

#include <string.h>

#include "cspt/counterexample.h"

struct concrete_run concrete_run_new(void)
{
    return (struct concrete_run){.run = g_array_sized_new(FALSE, FALSE, sizeof(struct concrete_step), 1),
                                 .ends = g_array_new(FALSE, FALSE, sizeof(size_t)),
                                 .period = 1};
}

void concrete_run_clear(struct concrete_run *concrete)
{
    g_clear_pointer(&concrete->run, g_array_unref);
    g_clear_pointer(&concrete->ends, g_array_unref);
}

void concrete_run_add(struct concrete_run *concrete, struct segment segment)
{
    g_array_append_vals(concrete->run, segment.steps, segment.count);
}

void concrete_run_end_segment(struct concrete_run *concrete)
{
    size_t end = concrete->run->len;
    g_array_append_val(concrete->ends, end);
}

static size_t segment_end(const struct concrete_run *concrete, size_t segment)
{
    return g_array_index(concrete->ends, size_t, segment);
}

struct segment concrete_run_opening(const struct concrete_run *concrete)
{
    return (struct segment){(const struct concrete_step *)concrete->run->data, segment_end(concrete, 0)};
}

struct segment concrete_run_segment(const struct concrete_run *concrete, const struct path *path, size_t step)
{
    size_t repeats_from = path_unrolled_length(path, concrete->lead);
    size_t cycle = concrete->period * (path->length - path->loop_start);
    if (step >= repeats_from && cycle > 0)
        step = repeats_from + (step - repeats_from) % cycle;
    size_t start = segment_end(concrete, step);
    return (struct segment){&g_array_index(concrete->run, struct concrete_step, start),
                            segment_end(concrete, step + 1) - start};
}

size_t path_unrolled_length(const struct path *path, size_t turns)
{
    return path->loop_start + turns * (path->length - path->loop_start);
}

size_t path_step(const struct path *path, size_t unrolled)
{
    if (unrolled < path->length || path->loop_start == path->length)
        return unrolled;
    return path->loop_start + (unrolled - path->loop_start) % (path->length - path->loop_start);
}

/* Appends the steps from `start` up to `end`. */
static void add_to_run(const struct concrete_run *concrete, size_t start, size_t end, GArray *run,
                       GArray *hints)
{
    for (size_t i = start; i < end; i++) {
        const struct concrete_step *step = &g_array_index(concrete->run, struct concrete_step, i);
        if (!step->is_echo)
            g_array_append_val(run, step->step);
        if (hints != NULL && step->source != NULL)
            g_array_append_val(hints, ((struct subterm_move){run->len - 1, step->source, step->target}));
    }
}

bool origin_explain_with_hints(struct origin *origin, const struct path *path, GArray *run,
                               size_t *index_in_run, GArray *hints)
{
    struct concrete_run concrete = concrete_run_new();
    bool ok = origin->concretise(origin, path, &concrete);
    size_t done = 0;
    for (size_t i = 0; ok && i <= path->length; i++) {
        size_t turns = i < path->loop_start ? 0
                       : i < path->length   ? concrete.lead
                                            : concrete.lead + concrete.period - 1;
        size_t end = segment_end(&concrete, i + turns * (path->length - path->loop_start));
        add_to_run(&concrete, done, end, run, hints);
        done = end;
        if (index_in_run != NULL)
            index_in_run[i] = run->len;
    }
    concrete_run_clear(&concrete);
    return ok;
}

bool origin_explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                    size_t loop_start, GArray *run, size_t *index_in_run)
{
    return origin_explain_with_hints((struct origin *)machine,
                                     &(struct path){states, events, length, loop_start}, run, index_in_run,
                                     NULL);
}

void origin_free(struct origin *origin)
{
    if (origin != NULL)
        machine_free(&origin->machine);
}

bool step_buffer_start(struct step_buffer *buffer, size_t states)
{
    if (states >= buffer->state_capacity) {
        if (!budget_reserve(buffer->budget, &buffer->first, states + 1, sizeof *buffer->first))
            return false;
        buffer->state_capacity = states + 1;
    }
    buffer->count = buffer->first[0] = 0;
    return step_buffer_reserve(buffer, 0);
}

bool step_buffer_grow(struct step_buffer *buffer, size_t extra)
{
    size_t capacity = MAX(buffer->count + extra + 1, 2 * buffer->capacity);
    if (capacity > UINT32_MAX) {
        budget_end(buffer->budget, BUDGET_OUT_OF_MEMORY);
        return false;
    }
    if (!budget_reserve(buffer->budget, &buffer->events, capacity, sizeof *buffer->events) ||
        !budget_reserve(buffer->budget, &buffer->targets, capacity, buffer->words * sizeof(uint64_t)))
        return false;
    buffer->capacity = capacity;
    return true;
}

bool step_buffer_add(struct step_buffer *buffer, event_id event, const uint64_t *target)
{
    if (!step_buffer_reserve(buffer, 1))
        return false;
    buffer->events[buffer->count] = event;
    memcpy(buffer->targets + buffer->count++ * buffer->words, target, buffer->words * sizeof *target);
    return true;
}

void step_buffer_clear(struct step_buffer *buffer)
{
    budget_release(buffer->first);
    budget_release(buffer->events);
    budget_release(buffer->targets);
}
