#include "refine/compose/automaton.h"

#include <string.h>

#include "cspt/base/numbering.h"

enum { WHOLE_FORESIGHT = 4096 };

/* What may be offered before the next tock. */
struct instant {
    bool tried;
    struct event_set *events; /* NULL if too much lies ahead */
};

struct automaton {
    struct machine *machine;
    const struct event_set *alphabet;
    event_id stray;
    uint32_t foresight;
    GArray *instants; /* of struct instant, by state */

    struct lts *lts;
    uint64_t *states;

    struct budget *budget;
    struct machine_cursor *cursor;
    struct numbering *seen;
    GArray *expanded; /* of struct edges, by state; `items` is NULL until then */
};

struct edges edges_with(struct edges edges, event_id event)
{
    uint32_t low = 0, high = edges.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (edges.items[middle].event < event)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < edges.count && edges.items[high].event == event)
        high++;
    return (struct edges){edges.items + low, high - low};
}

static struct automaton *automaton_new(struct machine *machine, const struct event_set *alphabet,
                                       uint32_t foresight)
{
    struct automaton *automaton = g_new(struct automaton, 1);
    *automaton = (struct automaton){.machine = machine,
                                    .alphabet = alphabet,
                                    .foresight = foresight,
                                    .instants = g_array_new(FALSE, TRUE, sizeof(struct instant))};
    return automaton;
}

static bool admits(struct automaton *automaton, event_id event)
{
    if (event < EVENT_FIRST_DECLARED || event_set_has(automaton->alphabet, event))
        return true;
    if (automaton->stray == EVENT_TAU)
        automaton->stray = event;
    return false;
}

struct automaton *automaton_whole(struct machine *machine, const struct event_set *alphabet,
                                  size_t state_limit, struct budget *budget)
{
    struct automaton *automaton = automaton_new(machine, alphabet, WHOLE_FORESIGHT);
    struct lts *found = lts_from_machine(machine, state_limit, budget, &automaton->states);
    if (found != NULL) {
        struct lts_builder builder = {.budget = budget};
        for (uint32_t state = 0; state < found->state_count; state++) {
            LTS_FOR_EDGES (edge, found, state) {
                if (edge->event == EVENT_TICK) {
                    lts_builder_add(&builder, state, EVENT_ENDED, state);
                    /* Nothing leads there any more, and it must not look like a timelock. */
                    lts_builder_add(&builder, edge->target, EVENT_TOCK, edge->target);
                } else if (admits(automaton, edge->event)) {
                    lts_builder_add(&builder, state, edge->event, edge->target);
                }
            }
        }
        automaton->lts = lts_builder_finish(&builder, found->state_count);
        lts_free(found);
    }
    if (automaton->lts == NULL)
        g_clear_pointer(&automaton, automaton_free);
    return automaton;
}

struct automaton *automaton_on_demand(struct machine *machine, const struct event_set *alphabet,
                                      uint32_t foresight, struct budget *budget)
{
    struct automaton *automaton = automaton_new(machine, alphabet, foresight);
    size_t bytes = machine->words * sizeof(uint64_t);
    automaton->budget = budget;
    automaton->cursor = machine->operations->open(machine);
    automaton->seen = numbering_new(bytes, budget);
    automaton->expanded = g_array_new(FALSE, TRUE, sizeof(struct edges));
    numbering_add(automaton->seen, machine->initial, bytes);
    return automaton;
}

struct automaton *automaton_of_lts(struct lts *lts)
{
    if (lts == NULL)
        return NULL;
    struct automaton *automaton = automaton_new(NULL, NULL, WHOLE_FORESIGHT);
    automaton->lts = lts;
    return automaton;
}

void automaton_free(struct automaton *automaton)
{
    if (automaton == NULL)
        return;
    for (guint i = 0; i < automaton->instants->len; i++)
        g_free(g_array_index(automaton->instants, struct instant, i).events);
    g_array_unref(automaton->instants);
    lts_free(automaton->lts);
    budget_release(automaton->states);
    if (automaton->expanded != NULL) {
        for (guint i = 0; i < automaton->expanded->len; i++)
            budget_release((void *)g_array_index(automaton->expanded, struct edges, i).items);
        g_array_unref(automaton->expanded);
        numbering_free(automaton->seen);
        automaton->machine->operations->close(automaton->cursor);
    }
    g_free(automaton);
}

const struct lts *automaton_lts(const struct automaton *automaton)
{
    return automaton->lts;
}

event_id automaton_stray_event(const struct automaton *automaton)
{
    return automaton->stray;
}

static const uint64_t *machine_state(const struct automaton *automaton, uint32_t state)
{
    return automaton->lts != NULL ? automaton->states + (size_t)state * automaton->machine->words
                                  : numbering_key(automaton->seen, state, NULL);
}

static int compare_events(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    event_id left = ((const struct lts_edge *)first)->event, right = ((const struct lts_edge *)second)->event;
    return (left > right) - (left < right);
}

static bool expand(struct automaton *automaton, uint32_t state, struct edges *edges)
{
    struct machine *machine = automaton->machine;
    size_t bytes = machine->words * sizeof(uint64_t);
    if (state >= numbering_count(automaton->seen))
        return false;
    g_autofree uint64_t *source = g_memdup2(machine_state(automaton, state), bytes);
    struct steps steps;
    if (!machine->operations->expand(automaton->cursor, source, 1, &steps))
        return false;
    struct lts_edge *items =
        budget_allocate(automaton->budget, steps.first[1] - steps.first[0] + 1, sizeof *items);
    uint32_t count = 0;
    for (size_t k = steps.first[0]; items != NULL && k < steps.first[1]; k++) {
        if (steps.events[k] == EVENT_TICK) {
            items[count++] = (struct lts_edge){EVENT_ENDED, state};
        } else if (admits(automaton, steps.events[k])) {
            uint32_t target = numbering_add(automaton->seen, steps.targets + k * machine->words, bytes);
            items[count++] = (struct lts_edge){steps.events[k], target};
            if (target >> AUTOMATON_ON_DEMAND_BITS != 0)
                g_clear_pointer(&items, budget_release);
        }
    }
    if (items == NULL)
        return false;
    /* A stable sort that ignores the targets, whose numbers depend on what was asked before. */
    g_qsort_with_data(items, (int)count, sizeof *items, compare_events, NULL);
    *edges = (struct edges){items, count};
    return true;
}

bool automaton_edges(struct automaton *automaton, uint32_t state, struct edges *edges)
{
    if (automaton->lts != NULL) {
        *edges = edges_of(automaton->lts, state);
        return true;
    }
    if (state >= automaton->expanded->len)
        g_array_set_size(automaton->expanded, state + 1);
    struct edges *known = &g_array_index(automaton->expanded, struct edges, state);
    if (known->items == NULL && !expand(automaton, state, known))
        return false;
    *edges = *known;
    return true;
}

static struct event_set *look_ahead(struct automaton *automaton, uint32_t start)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    g_hash_table_add(met, GUINT_TO_POINTER(start));
    g_array_append_val(queue, start);
    for (guint next = 0; next < queue->len; next++) {
        struct edges edges;
        if (queue->len > automaton->foresight ||
            !automaton_edges(automaton, g_array_index(queue, uint32_t, next), &edges))
            return NULL;
        for (const struct lts_edge *edge = edges.items; edge < edges.items + edges.count; edge++) {
            g_array_append_val(events, edge->event);
            if (edge->event != EVENT_TOCK && g_hash_table_add(met, GUINT_TO_POINTER(edge->target)))
                g_array_append_val(queue, edge->target);
        }
    }
    return event_set_new((const event_id *)events->data, events->len);
}

bool automaton_may_offer_now(struct automaton *automaton, uint32_t state, event_id event)
{
    if (state >= automaton->instants->len)
        g_array_set_size(automaton->instants, state + 1);
    struct instant *instant = &g_array_index(automaton->instants, struct instant, state);
    if (!instant->tried)
        *instant = (struct instant){.tried = true, .events = look_ahead(automaton, state)};
    return instant->events == NULL || event_set_has(instant->events, event);
}

bool automaton_explain(const struct automaton *automaton, const struct lts_edge *path, size_t length,
                       GArray *run, size_t *index_in_run)
{
    size_t words = automaton->machine->words;
    g_autofree uint64_t *states = g_new(uint64_t, (length + 1) * words);
    g_autofree event_id *events = g_new(event_id, length + 1);
    memcpy(states, machine_state(automaton, 0), words * sizeof *states);
    for (size_t i = 0; i < length; i++) {
        events[i] = path[i].event;
        memcpy(states + (i + 1) * words, machine_state(automaton, path[i].target), words * sizeof *states);
    }
    return machine_explain(automaton->machine, states, events, length, run, index_in_run);
}
