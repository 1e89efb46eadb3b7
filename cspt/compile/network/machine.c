/* A network behind the next-state interface. */
#include "cspt/compile/network/cursor.h"

struct network_machine {
    struct origin origin;
    struct machine exhaustive;
    struct rulebook *rulebook;
    uint64_t initial[];
};

static struct machine_cursor *open_cursor(struct machine *machine)
{
    return (struct machine_cursor *)cursor_new(((struct network_machine *)machine)->rulebook, true);
}

static struct machine_cursor *open_exhaustive_cursor(struct machine *exhaustive)
{
    const struct network_machine *machine =
        (void *)((char *)exhaustive - offsetof(struct network_machine, exhaustive));
    return (struct machine_cursor *)cursor_new(machine->rulebook, false);
}

static struct machine_cursor *open_for_taus(struct origin *origin)
{
    struct cursor *cursor = cursor_new(((struct network_machine *)origin)->rulebook, false);
    cursor_narrow_to_taus(cursor);
    return (struct machine_cursor *)cursor;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct cursor *cursor = (struct cursor *)opaque;
    bool ok = cursor_expand(cursor, states, count);
    *steps = step_buffer_steps(&cursor->buffer);
    return ok;
}

static void close_cursor(struct machine_cursor *cursor)
{
    cursor_free((struct cursor *)cursor);
}

static bool concretise(struct origin *origin, const struct path *path, struct concrete_run *concrete)
{
    return network_concretise(((struct network_machine *)origin)->rulebook, path, concrete);
}

static void free_machine(struct machine *machine)
{
    rulebook_free(((struct network_machine *)machine)->rulebook);
    g_free(machine);
}

struct origin *network_machine(struct network *network)
{
    static const struct machine_operations operations = {.open = open_cursor,
                                                         .expand = expand,
                                                         .close = close_cursor,
                                                         .explain = origin_explain,
                                                         .free = free_machine};
    struct rulebook *rulebook = rulebook_new(network);
    if (rulebook == NULL)
        return NULL;
    const struct layout *layout = &rulebook->layout;
    struct network_machine *machine = g_malloc0(sizeof *machine + layout->words * sizeof(uint64_t));
    machine->rulebook = rulebook;
    machine->origin = (struct origin){{.operations = &operations,
                                       .words = layout->words,
                                       .bits = layout->bits,
                                       .initial = machine->initial},
                                      concretise,
                                      NULL,
                                      open_for_taus};
    for (size_t i = 0; i < layout->count; i++)
        machine->origin.machine.on_demand |= network_leaf(network, layout->order[i])->lts == NULL;
    static const struct machine_operations exhaustive = {open_exhaustive_cursor, expand, close_cursor, NULL,
                                                         NULL};
    machine->exhaustive = machine->origin.machine;
    machine->exhaustive.operations = &exhaustive;
    return &machine->origin;
}

struct machine *network_exhaustive_machine(struct origin *origin)
{
    return &((struct network_machine *)origin)->exhaustive;
}

const struct layout *network_layout(const struct origin *origin)
{
    return &((const struct network_machine *)origin)->rulebook->layout;
}
