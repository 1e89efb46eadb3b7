/* A producer that sends twelve messages in one step overflows eight places, but no two of its states on the
 * way are equal. One that sends a message every tock to a consumer that takes one every other tock is soon
 * where it was before, and so is the consumer. The steps in between are then repeated, to see whether the
 * queue goes on filling. */
#include "verify/pump.h"

#include <string.h>

enum { MOST_TRIED_CYCLES = 32, MOST_PUMPED_STEPS = 2000000 };

/* The events of the trace from `first` up to `end`, after which the walk has `steps` steps. */
struct cycle {
    size_t first, end, steps;
};

static bool is_buffer(const struct verifier *verifier, size_t element)
{
    return topology_element(verifier->topology, element)->kind == ELEMENT_BUFFER;
}

static GBytes *states_beside_buffers(const struct verifier *verifier, const struct walk *walk)
{
    guint count = verifier->topology->elements->len;
    uint32_t *states = g_new(uint32_t, count);
    for (guint i = 0; i < count; i++)
        states[i] = is_buffer(verifier, i) ? 0 : walk->states[i];
    return g_bytes_new_take(states, count * sizeof *states);
}

/* Without the fault at the end. */
static GArray *events_named(const struct verifier *verifier, const GPtrArray *trace)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (guint i = 0; i + 1 < trace->len; i++) {
        event_id event = EVENT_TOCK;
        if (!g_str_equal(trace->pdata[i], "tock") &&
            !script_find_event(verifier->script, trace->pdata[i], &event))
            break;
        g_array_append_val(events, event);
    }
    return events;
}

/* Follows the events, and lists a cycle wherever the walk is where it has been, from its first time there. */
static GArray *find_cycles(const struct verifier *verifier, struct walk *walk, const GArray *events)
{
    GArray *cycles = g_array_new(FALSE, FALSE, sizeof(struct cycle));
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t done = 0;; done++) {
        g_autoptr(GBytes) states = states_beside_buffers(verifier, walk);
        void *first = NULL;
        if (g_hash_table_lookup_extended(seen, states, NULL, &first))
            g_array_append_val(cycles, ((struct cycle){GPOINTER_TO_SIZE(first), done, walk->steps->len}));
        else
            g_hash_table_insert(seen, g_bytes_ref(states), GSIZE_TO_POINTER(done));
        if (done == events->len || !walk_follow(walk, g_array_index(events, event_id, done)))
            return cycles;
    }
}

/* Some buffer must gain by the cycle, and none may lose: a cycle that empties one queue into another ends. */
static bool fills_buffers(const struct verifier *verifier, const GArray *events, struct cycle cycle)
{
    bool fills = false;
    for (size_t i = 0; i < verifier->architecture->component_count; i++) {
        const struct component *component = &verifier->architecture->components[i];
        int64_t gain = 0;
        for (size_t k = cycle.first; is_buffer(verifier, i) && k < cycle.end; k++)
            gain += event_set_has(component->inputs, g_array_index(events, event_id, k)) -
                    event_set_has(component->outputs, g_array_index(events, event_id, k));
        /* A buffer with no bound, such as the scheduler, holds no messages. */
        g_autofree struct event_set *bounds =
            event_set_intersection(component->labels, verifier->system->faults);
        if (gain < 0 && bounds->count > 0)
            return false;
        fills |= gain > 0;
    }
    return fills;
}

static bool has_overflowed(const struct verifier *verifier, const struct walk *walk)
{
    for (guint i = 0; i < verifier->topology->elements->len; i++) {
        struct edges edges = walk_edges(walk, i);
        if (is_buffer(verifier, i) && edges.count == 1 &&
            event_set_has(verifier->system->faults, edges.items[0].event))
            return true;
    }
    return false;
}

static bool repeat_until_overflow(const struct verifier *verifier, struct walk *walk, const GArray *events,
                                  struct cycle cycle)
{
    size_t size = verifier->topology->elements->len * sizeof *walk->states;
    g_autofree uint32_t *before = g_malloc(size);
    while (walk->moves->len < MOST_PUMPED_STEPS) {
        memcpy(before, walk->states, size);
        for (size_t k = cycle.first; k < cycle.end; k++)
            if (!walk_follow(walk, g_array_index(events, event_id, k)))
                return has_overflowed(verifier, walk);
        if (memcmp(before, walk->states, size) == 0)
            break;
    }
    return false;
}

bool pump_overflows(const struct verifier *verifier, const GPtrArray *trace)
{
    g_autoptr(GArray) events = events_named(verifier, trace);
    struct walk *walk = walk_new(verifier->topology);
    g_autoptr(GArray) cycles = find_cycles(verifier, walk, events);
    bool overflows = false;
    for (guint i = cycles->len, tried = 0; !overflows && tried < MOST_TRIED_CYCLES && i-- > 0;) {
        struct cycle cycle = g_array_index(cycles, struct cycle, i);
        if (!fills_buffers(verifier, events, cycle))
            continue;
        tried++;
        walk_truncate(walk, cycle.steps);
        overflows = repeat_until_overflow(verifier, walk, events, cycle);
    }
    walk_free(walk);
    return overflows;
}
