#include "cspt/compile/chase.h"

#include <string.h>

#include "cspt/compile/faults.h"
#include "cspt/compile/leaf/lift.h"

/* Taus may go on for ever without a cycle, so a longer chase is cut into several steps. */
enum { LONGEST_CHASE = 1 << 16, TAUS_BETWEEN_POLLS = 1 << 10 };

struct chase {
    struct origin origin;
    struct origin *inner;
    struct budget *budget;
    struct chase_cursor *settler;
};

struct chase_cursor {
    const struct chase *chase;
    struct machine_cursor *all, *taus;
    struct step_buffer buffer;
    size_t bytes, tau_count;
    uint64_t *start, *mark; /* room for a state each */
};

static const struct machine_operations *inner_operations(const struct chase_cursor *cursor)
{
    return cursor->chase->inner->machine.operations;
}

static struct chase_cursor *chase_cursor_new(const struct chase *chase)
{
    struct machine *inner = &chase->inner->machine;
    struct chase_cursor *cursor = g_new(struct chase_cursor, 1);
    *cursor = (struct chase_cursor){.chase = chase,
                                    .all = inner->operations->open(inner),
                                    .taus = chase->inner->open_for_taus != NULL
                                                ? chase->inner->open_for_taus(chase->inner)
                                                : inner->operations->open(inner),
                                    .buffer = {.budget = chase->budget, .words = inner->words},
                                    .bytes = inner->words * sizeof(uint64_t),
                                    .start = g_new(uint64_t, inner->words),
                                    .mark = g_new(uint64_t, inner->words)};
    return cursor;
}

static void chase_cursor_free(struct chase_cursor *cursor)
{
    inner_operations(cursor)->close(cursor->all);
    inner_operations(cursor)->close(cursor->taus);
    step_buffer_clear(&cursor->buffer);
    g_free(cursor->start);
    g_free(cursor->mark);
    g_free(cursor);
}

enum progress { CHASE_FAILED, CHASE_ENDED, CHASE_MOVED };

/* Moves `state` along its first tau, unless it has none, or has a fault. */
static enum progress take_tau(struct chase_cursor *cursor, uint64_t *state)
{
    struct steps steps;
    if ((++cursor->tau_count % TAUS_BETWEEN_POLLS == 0 && !budget_is_open(cursor->chase->budget)) ||
        !inner_operations(cursor)->expand(cursor->taus, state, 1, &steps))
        return CHASE_FAILED;
    size_t tau = SIZE_MAX;
    for (size_t k = steps.first[1]; k-- > 0;) {
        if (steps.events[k] >= EVENT_FIRST_FAULT)
            return CHASE_ENDED;
        tau = steps.events[k] == EVENT_TAU ? k : tau;
    }
    if (tau == SIZE_MAX)
        return CHASE_ENDED;
    memcpy(state, steps.targets + tau * cursor->buffer.words, cursor->bytes);
    return CHASE_MOVED;
}

/* The chase from `start` runs into a cycle of `length` taus. Finds the first state on it. */
static bool find_entry(struct chase_cursor *cursor, size_t length, uint64_t *entry)
{
    uint64_t *ahead = memcpy(cursor->mark, cursor->start, cursor->bytes);
    memcpy(entry, cursor->start, cursor->bytes);
    bool going = true;
    for (size_t i = 0; going && i < length; i++)
        going = take_tau(cursor, ahead) == CHASE_MOVED;
    while (going && memcmp(entry, ahead, cursor->bytes) != 0)
        going = take_tau(cursor, ahead) == CHASE_MOVED && take_tau(cursor, entry) == CHASE_MOVED;
    return going;
}

/* Moves `state` to where its chase ends. Cycles are found as in Brent, BIT 20, 1980. */
static bool follow_taus(struct chase_cursor *cursor, uint64_t *state)
{
    memcpy(cursor->start, state, cursor->bytes);
    for (size_t taken = 0, marked = 0; taken < LONGEST_CHASE; taken++) {
        if ((taken & (taken - 1)) == 0) {
            memcpy(cursor->mark, state, cursor->bytes);
            marked = taken;
        }
        enum progress progress = take_tau(cursor, state);
        if (progress != CHASE_MOVED)
            return progress == CHASE_ENDED;
        if (memcmp(state, cursor->mark, cursor->bytes) == 0)
            return find_entry(cursor, taken + 1 - marked, state);
    }
    return true;
}

/* The steps that the states keep, with targets from which the chase has yet to start. A tau is itself the
 * start of a chase, so its target is its source. */
static bool list_steps(struct chase_cursor *cursor, const uint64_t *states, size_t count)
{
    struct step_buffer *buffer = &cursor->buffer;
    struct steps all;
    if (!inner_operations(cursor)->expand(cursor->all, states, count, &all) ||
        !step_buffer_start(buffer, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t tau = all.first[i], end = all.first[i + 1];
        while (tau < end && all.events[tau] != EVENT_TAU)
            tau++;
        for (size_t k = all.first[i]; k < end; k++)
            if ((tau == end || k == tau || all.events[k] >= EVENT_FIRST_FAULT) &&
                !step_buffer_add(buffer, all.events[k],
                                 k == tau ? states + i * buffer->words : all.targets + k * buffer->words))
                return false;
        buffer->first[i + 1] = buffer->count;
    }
    return true;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct chase_cursor *cursor = (struct chase_cursor *)opaque;
    struct step_buffer *buffer = &cursor->buffer;
    if (!list_steps(cursor, states, count))
        return false;
    for (size_t i = 0; cursor->chase->origin.settle == NULL && i < count; i++) {
        for (size_t k = buffer->first[i]; k < buffer->first[i + 1]; k++) {
            uint64_t *target = buffer->targets + k * buffer->words;
            bool stays = buffer->events[k] != EVENT_TAU &&
                         memcmp(target, states + i * buffer->words, cursor->bytes) == 0;
            if (!stays && !follow_taus(cursor, target))
                return false;
        }
    }
    *steps = step_buffer_steps(buffer);
    return true;
}

static bool settle(struct origin *origin, uint64_t *target)
{
    return follow_taus(((struct chase *)origin)->settler, target);
}

/* A path of the inner machine, as it grows. */
struct inner_path {
    GArray *states, *events;
};

static void add_step(struct inner_path *path, event_id event, const uint64_t *state)
{
    g_array_append_val(path->events, event);
    g_array_append_vals(path->states, state, 1);
}

/* Adds the inner steps that a step from `source` to `target` stands for. */
static bool lift_step(struct chase_cursor *cursor, const uint64_t *source, event_id event,
                      const uint64_t *target, struct inner_path *path)
{
    const struct step_buffer *buffer = &cursor->buffer;
    g_autofree uint64_t *state = g_malloc(cursor->bytes);
    if (!list_steps(cursor, source, 1))
        return false;
    size_t step = 0;
    for (;; step++) {
        g_assert(step < buffer->count);
        if (buffer->events[step] != event)
            continue;
        if (!follow_taus(cursor, memcpy(state, buffer->targets + step * buffer->words, cursor->bytes)))
            return false;
        if (memcmp(state, target, cursor->bytes) == 0)
            break;
    }
    memcpy(state, buffer->targets + step * buffer->words, cursor->bytes);
    if (event != EVENT_TAU)
        add_step(path, event, state);
    for (bool must_move = event == EVENT_TAU; must_move || memcmp(state, target, cursor->bytes) != 0;
         must_move = false) {
        enum progress progress = take_tau(cursor, state);
        if (progress != CHASE_MOVED)
            return progress == CHASE_ENDED;
        add_step(path, EVENT_TAU, state);
    }
    return true;
}

static bool concretise(struct origin *origin, const struct path *path, struct concrete_run *concrete)
{
    struct chase_cursor *cursor = chase_cursor_new((struct chase *)origin);
    g_autoptr(GArray) states = g_array_append_vals(g_array_new(FALSE, FALSE, cursor->bytes), path->states, 1);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    g_autofree size_t *ends = g_new0(size_t, path->length + 1);
    size_t words = origin->machine.words;
    bool ok = true;
    for (size_t i = 0; ok && i < path->length; i++) {
        ok = lift_step(cursor, path->states + i * words, path->events[i], path->states + (i + 1) * words,
                       &(struct inner_path){states, events});
        ends[i + 1] = events->len;
    }
    chase_cursor_free(cursor);
    struct lifted lifted = {.path = {(const uint64_t *)states->data, (const event_id *)events->data,
                                     events->len, ends[path->loop_start]},
                            .period = 1,
                            .ends = ends};
    return ok && lifted_concretise(path, &lifted, ((struct chase *)origin)->inner, concrete);
}

static struct machine_cursor *open_cursor(struct machine *machine)
{
    return (struct machine_cursor *)chase_cursor_new((struct chase *)machine);
}

static void close_cursor(struct machine_cursor *cursor)
{
    chase_cursor_free((struct chase_cursor *)cursor);
}

static void free_machine(struct machine *machine)
{
    struct chase *chase = (struct chase *)machine;
    chase_cursor_free(chase->settler);
    origin_free(chase->inner);
    g_free(chase);
}

struct origin *chase_new(struct origin *inner, struct budget *budget)
{
    static const struct machine_operations operations = {.open = open_cursor,
                                                         .expand = expand,
                                                         .close = close_cursor,
                                                         .explain = origin_explain,
                                                         .free = free_machine};
    if (inner == NULL)
        return NULL;
    struct chase *chase = g_new(struct chase, 1);
    *chase = (struct chase){.origin = {.machine = inner->machine, .concretise = concretise, .settle = settle},
                            .inner = inner,
                            .budget = budget};
    chase->origin.machine.operations = &operations;
    chase->settler = chase_cursor_new(chase);
    return &chase->origin;
}
