#include "languages/interned.h"

#include "cspt/base/numbering.h"

struct interned_machine {
    struct machine base;
    uint64_t initial;
    interned_expander *expand;
    void *context;
    struct budget *budget;
};

struct machine_cursor {
    const struct interned_machine *machine;
    uint32_t *first, count;
    event_id *events;
    uint64_t *targets;
    struct numbering *seen; /* the steps of the state that is being expanded */
};

bool interned_add_step(struct machine_cursor *cursor, event_id event, uint32_t target)
{
    struct budget *budget = cursor->machine->budget;
    uint32_t step[] = {event, target}, known = numbering_count(cursor->seen);
    uint32_t number = numbering_add(cursor->seen, step, sizeof step);
    if (number < known)
        return true;
    if (number == NUMBERING_NONE ||
        !budget_reserve(budget, &cursor->events, (size_t)cursor->count + 1, sizeof *cursor->events) ||
        !budget_reserve(budget, &cursor->targets, (size_t)cursor->count + 1, sizeof *cursor->targets))
        return false;
    cursor->events[cursor->count] = event;
    cursor->targets[cursor->count++] = target;
    return true;
}

static bool expand_states(struct machine_cursor *cursor, const uint64_t *states, size_t count,
                          struct steps *steps)
{
    const struct interned_machine *machine = cursor->machine;
    if (!budget_reserve(machine->budget, &cursor->first, count + 1, sizeof *cursor->first) ||
        !budget_reserve(machine->budget, &cursor->events, 1, sizeof *cursor->events) ||
        !budget_reserve(machine->budget, &cursor->targets, 1, sizeof *cursor->targets))
        return false;
    cursor->first[0] = cursor->count = 0;
    for (size_t i = 0; i < count; i++) {
        cursor->seen = numbering_new(2 * sizeof(uint32_t), machine->budget);
        bool expanded = machine->expand(machine->context, states[i], cursor);
        numbering_free(cursor->seen);
        if (!expanded)
            return false;
        cursor->first[i + 1] = cursor->count;
    }
    *steps = (struct steps){cursor->first, cursor->events, cursor->targets};
    return true;
}

static struct machine_cursor *open_cursor(struct machine *machine)
{
    struct machine_cursor *cursor = g_new0(struct machine_cursor, 1);
    cursor->machine = (const struct interned_machine *)machine;
    return cursor;
}

static void close_cursor(struct machine_cursor *cursor)
{
    budget_release(cursor->first);
    budget_release(cursor->events);
    budget_release(cursor->targets);
    g_free(cursor);
}

static void free_machine(struct machine *machine)
{
    g_free(machine);
}

struct machine *interned_machine_new(uint32_t initial, interned_expander *expand, void *context,
                                     struct budget *budget)
{
    static const struct machine_operations operations = {
        .open = open_cursor, .expand = expand_states, .close = close_cursor, .free = free_machine};
    struct interned_machine *machine = g_new(struct interned_machine, 1);
    *machine = (struct interned_machine){
        {.operations = &operations, .words = 1, .bits = 32, .initial = &machine->initial, .on_demand = true},
        initial,
        expand,
        context,
        budget};
    return &machine->base;
}
