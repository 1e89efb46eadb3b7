/* A monitor behind the next-state interface. */
#include "cctl2cspt/monitor.h"

struct monitor_machine {
    struct machine machine;
    struct monitor *monitor;
    struct event_set *events;
    uint64_t initial;
};

struct monitor_cursor {
    const struct monitor_machine *machine;
    GArray *first, *events, *targets;
};

static struct machine_cursor *open_cursor(struct machine *machine)
{
    struct monitor_cursor cursor = {
        (const struct monitor_machine *)machine, g_array_new(false, false, sizeof(uint32_t)),
        g_array_new(false, false, sizeof(event_id)), g_array_new(false, false, sizeof(uint64_t))};
    return g_memdup2(&cursor, sizeof cursor);
}

static bool add_steps(struct monitor_cursor *cursor, uint64_t state)
{
    const struct event_set *events = cursor->machine->events;
    for (size_t i = 0; i < events->count && state < MONITOR_BROKEN; i++) {
        uint64_t target = monitor_step(cursor->machine->monitor, state, events->items[i]);
        if (target == MONITOR_FAILED)
            return false;
        if (target != MONITOR_BROKEN) {
            g_array_append_val(cursor->events, events->items[i]);
            g_array_append_val(cursor->targets, target);
        }
    }
    return state != MONITOR_FAILED;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct monitor_cursor *cursor = (struct monitor_cursor *)opaque;
    g_array_set_size(cursor->first, 0);
    g_array_set_size(cursor->events, 0);
    g_array_set_size(cursor->targets, 0);
    for (size_t i = 0; i <= count; i++) {
        g_array_append_val(cursor->first, cursor->events->len);
        if (i < count && !add_steps(cursor, states[i]))
            return false;
    }
    *steps = (struct steps){(const uint32_t *)cursor->first->data, (const event_id *)cursor->events->data,
                            (const uint64_t *)cursor->targets->data};
    return true;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct monitor_cursor *cursor = (struct monitor_cursor *)opaque;
    g_array_unref(cursor->first);
    g_array_unref(cursor->events);
    g_array_unref(cursor->targets);
    g_free(cursor);
}

static void free_machine(struct machine *machine)
{
    g_free(((struct monitor_machine *)machine)->events);
    g_free(machine);
}

struct machine *monitor_as_machine(struct monitor *monitor, const struct event_set *alphabet)
{
    static const struct machine_operations operations = {
        .open = open_cursor, .expand = expand, .close = close_cursor, .free = free_machine};
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    struct monitor_machine *machine = g_new(struct monitor_machine, 1);
    *machine = (struct monitor_machine){{&operations, 1, 32, &machine->initial, .on_demand = true},
                                        monitor,
                                        event_set_union(alphabet, tock),
                                        monitor_start(monitor)};
    return &machine->machine;
}
