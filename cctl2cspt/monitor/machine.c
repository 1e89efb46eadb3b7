/* A monitor behind the next-state interface. The low half of a state is the monitor's. A specification shows
 * what it may refuse by taus to states that have a choice in their high half: to offer just one event, or to
 * stop. */
#include "cctl2cspt/monitor.h"

#define STOPPED ((uint64_t)MONITOR_BROKEN)

struct monitor_machine {
    struct machine machine;
    struct monitor *monitor;
    struct event_set *events;
    uint64_t initial;
    bool refuses;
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

static void add_step(struct monitor_cursor *cursor, event_id event, uint64_t target)
{
    g_array_append_val(cursor->events, event);
    g_array_append_val(cursor->targets, target);
}

static bool add_steps(struct monitor_cursor *cursor, uint64_t state)
{
    const struct monitor_machine *machine = cursor->machine;
    event_id chosen = state >> 32;
    if (state == STOPPED || state == MONITOR_FAILED)
        return state == STOPPED;
    bool must_choose = machine->refuses && chosen == EVENT_TAU && monitor_owes(machine->monitor, state);
    if (machine->refuses && chosen == EVENT_TAU && !must_choose)
        add_step(cursor, EVENT_TAU, STOPPED);
    for (size_t i = 0; i < (chosen == EVENT_TAU ? machine->events->count : 1); i++) {
        event_id event = chosen == EVENT_TAU ? machine->events->items[i] : chosen;
        uint32_t target = monitor_step(machine->monitor, (uint32_t)state, event);
        if (target == MONITOR_FAILED)
            return false;
        if (target != MONITOR_BROKEN)
            add_step(cursor, must_choose ? EVENT_TAU : event,
                     must_choose ? (uint64_t)event << 32 | state : target);
    }
    return true;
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

static struct machine *machine_of(struct monitor *monitor, const struct event_set *alphabet, bool refuses)
{
    static const struct machine_operations operations = {
        .open = open_cursor, .expand = expand, .close = close_cursor, .free = free_machine};
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    struct monitor_machine *machine = g_new(struct monitor_machine, 1);
    *machine =
        (struct monitor_machine){{&operations, 1, refuses ? 64 : 32, &machine->initial, .on_demand = true},
                                 monitor,
                                 event_set_union(alphabet, tock),
                                 monitor_start(monitor),
                                 refuses};
    return &machine->machine;
}

struct machine *monitor_as_machine(struct monitor *monitor, const struct event_set *alphabet)
{
    return machine_of(monitor, alphabet, false);
}

struct machine *monitor_as_specification(struct monitor *monitor, const struct event_set *alphabet)
{
    return machine_of(monitor, alphabet, true);
}
