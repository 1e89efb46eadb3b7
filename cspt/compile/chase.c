#include "cspt/compile/chase.h"

#include "cspt/compile/faults.h"

struct chase {
    struct origin origin;
    struct origin *inner;
    struct budget *budget;
};

struct chase_cursor {
    const struct machine_operations *operations;
    struct machine_cursor *inner;
    struct step_buffer buffer;
};

static struct machine_cursor *open_cursor(struct machine *machine)
{
    struct chase *chase = (struct chase *)machine;
    struct machine *inner = &chase->inner->machine;
    struct chase_cursor *cursor = g_new(struct chase_cursor, 1);
    *cursor = (struct chase_cursor){
        inner->operations, inner->operations->open(inner), {.budget = chase->budget, .words = inner->words}};
    return (struct machine_cursor *)cursor;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct chase_cursor *cursor = (struct chase_cursor *)opaque;
    struct step_buffer *buffer = &cursor->buffer;
    struct steps all;
    if (!cursor->operations->expand(cursor->inner, states, count, &all) || !step_buffer_start(buffer, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t tau = all.first[i], end = all.first[i + 1];
        while (tau < end && all.events[tau] != EVENT_TAU)
            tau++;
        for (size_t k = all.first[i]; k < end; k++)
            if ((tau == end || k == tau || all.events[k] >= EVENT_FIRST_FAULT) &&
                !step_buffer_add(buffer, all.events[k], all.targets + k * buffer->words))
                return false;
        buffer->first[i + 1] = buffer->count;
    }
    *steps = step_buffer_steps(buffer);
    return true;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct chase_cursor *cursor = (struct chase_cursor *)opaque;
    cursor->operations->close(cursor->inner);
    step_buffer_clear(&cursor->buffer);
    g_free(cursor);
}

static bool concretise(struct origin *origin, const struct path *path, struct concrete_run *concrete)
{
    struct origin *inner = ((struct chase *)origin)->inner;
    return inner->concretise(inner, path, concrete);
}

static void free_machine(struct machine *machine)
{
    origin_free(((struct chase *)machine)->inner);
    g_free(machine);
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
    *chase = (struct chase){{.machine = inner->machine, .concretise = concretise}, inner, budget};
    chase->origin.machine.operations = &operations;
    return &chase->origin;
}
