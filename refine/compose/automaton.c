#include "refine/compose/automaton.h"

#include <string.h>

enum { WHOLE_FORESIGHT = 4096 };

/* What may be offered before the next tock. */
struct instant {
    bool tried;
    struct event_set *events; /* NULL if too much lies ahead */
};

struct automaton {
    /* On demand, this is what is expanded: the machine, with its ticks turned into loops and without the
     * steps outside the alphabet. */
    struct origin trimmed;
    struct machine_cursor *cursor;
    struct step_buffer buffer;

    struct machine *machine;
    const struct event_set *alphabet;
    event_id stray;
    uint32_t foresight;
    GArray *instants; /* of struct instant, by state */
    GArray *visits; /* of uint32_t, by state: the last state, plus 1, that was looked ahead from through it */

    struct leaf leaf; /* neither `lts` nor `expansion` if the budget ended before it had a state */
    uint64_t *states; /* of the machine, for each state of `lts` */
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
                                    .instants = g_array_new(FALSE, TRUE, sizeof(struct instant)),
                                    .visits = g_array_new(FALSE, TRUE, sizeof(uint32_t))};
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
        automaton->leaf.lts = lts_builder_finish(&builder, found->state_count);
        lts_free(found);
    }
    if (automaton->leaf.lts == NULL)
        g_clear_pointer(&automaton, automaton_free);
    return automaton;
}

static struct machine_cursor *open_trimmed(struct machine *machine)
{
    return (struct machine_cursor *)machine;
}

static void close_trimmed(struct machine_cursor *cursor G_GNUC_UNUSED)
{
}

static bool expand_trimmed(struct machine_cursor *cursor, const uint64_t *state, size_t count,
                           struct steps *steps)
{
    struct automaton *automaton = (struct automaton *)cursor;
    struct machine *machine = automaton->machine;
    struct steps all;
    g_assert(count == 1);
    bool ok = step_buffer_start(&automaton->buffer, 1) &&
              machine->operations->expand(automaton->cursor, state, 1, &all);
    for (size_t k = 0; ok && k < all.first[1]; k++) {
        if (all.events[k] == EVENT_TICK)
            ok = step_buffer_add(&automaton->buffer, EVENT_ENDED, state);
        else if (admits(automaton, all.events[k]))
            ok = step_buffer_add(&automaton->buffer, all.events[k], all.targets + k * machine->words);
    }
    if (ok)
        automaton->buffer.first[1] = automaton->buffer.count;
    *steps = step_buffer_steps(&automaton->buffer);
    return ok;
}

static bool settle_trimmed(struct origin *origin, uint64_t *target)
{
    return compile_settle(((struct automaton *)origin)->machine, target);
}

struct automaton *automaton_on_demand(struct machine *machine, const struct event_set *alphabet,
                                      uint32_t foresight, struct budget *budget)
{
    static const struct machine_operations operations = {open_trimmed, expand_trimmed, close_trimmed, NULL,
                                                         NULL};
    struct automaton *automaton = automaton_new(machine, alphabet, foresight);
    automaton->trimmed =
        (struct origin){.machine = *machine, .settle = compile_is_deferred(machine) ? settle_trimmed : NULL};
    automaton->trimmed.machine.operations = &operations;
    automaton->cursor = machine->operations->open(machine);
    automaton->buffer = (struct step_buffer){.budget = budget, .words = machine->words};
    automaton->leaf.expansion = expansion_new(&automaton->trimmed, budget);
    return automaton;
}

struct automaton *automaton_of_lts(struct lts *lts, const struct event_set *alphabet)
{
    if (lts == NULL)
        return NULL;
    struct automaton *automaton = automaton_new(NULL, alphabet, WHOLE_FORESIGHT);
    automaton->leaf.lts = lts;
    return automaton;
}

void automaton_free(struct automaton *automaton)
{
    if (automaton == NULL)
        return;
    for (guint i = 0; i < automaton->instants->len; i++)
        g_free(g_array_index(automaton->instants, struct instant, i).events);
    g_array_unref(automaton->instants);
    g_array_unref(automaton->visits);
    lts_free(automaton->leaf.lts);
    budget_release(automaton->states);
    expansion_free(automaton->leaf.expansion);
    step_buffer_clear(&automaton->buffer);
    if (automaton->cursor != NULL)
        automaton->machine->operations->close(automaton->cursor);
    g_free(automaton);
}

const struct lts *automaton_lts(const struct automaton *automaton)
{
    return automaton->leaf.lts;
}

event_id automaton_stray_event(const struct automaton *automaton)
{
    return automaton->stray;
}

struct leaf *automaton_leaf(struct automaton *automaton)
{
    return automaton->leaf.lts != NULL || automaton->leaf.expansion != NULL ? &automaton->leaf : NULL;
}

bool automaton_edges(struct automaton *automaton, uint32_t state, struct edges *edges)
{
    struct edge_span span = automaton_leaf(automaton) == NULL || state == EXPANSION_FAILED
                                ? (struct edge_span){0}
                                : leaf_edges(&automaton->leaf, state);
    *edges = (struct edges){span.begin, span.begin == NULL ? 0 : span.end - span.begin};
    return span.begin != NULL;
}

uint32_t automaton_target(struct automaton *automaton, const struct lts_edge *edge)
{
    return expansion_target(automaton->leaf.expansion, edge);
}

/* Whether the search from `start` meets `state` for the first time. */
static bool visit(struct automaton *automaton, uint32_t start, uint32_t state)
{
    if (state >= automaton->visits->len)
        g_array_set_size(automaton->visits, state + 1);
    uint32_t *last = &g_array_index(automaton->visits, uint32_t, state);
    bool first = *last != start + 1;
    *last = start + 1;
    return first;
}

static struct event_set *look_ahead(struct automaton *automaton, uint32_t start)
{
    g_autofree uint32_t *queue = g_new(uint32_t, automaton->foresight);
    g_autofree bool *offered = g_new0(bool, automaton->alphabet->count + 1);
    const struct event_set *alphabet = automaton->alphabet;
    uint32_t count = visit(automaton, start, queue[0] = start);
    for (uint32_t next = 0; next < count; next++) {
        struct edges edges;
        if (!automaton_edges(automaton, queue[next], &edges))
            return NULL;
        size_t rank = 0;
        for (const struct lts_edge *edge = edges.items; edge < edges.items + edges.count; edge++) {
            while (rank < alphabet->count && alphabet->items[rank] < edge->event)
                rank++;
            offered[rank] |= rank < alphabet->count && alphabet->items[rank] == edge->event;
            uint32_t target = edge->event == EVENT_TOCK ? start : automaton_target(automaton, edge);
            if (target != EXPANSION_FAILED && !visit(automaton, start, target))
                continue;
            if (target == EXPANSION_FAILED || count == automaton->foresight)
                return NULL;
            queue[count++] = target;
        }
    }
    /* Termination is in no alphabet of a machine, and is always taken to be possible. */
    g_autofree event_id *events = g_new(event_id, alphabet->count + 1);
    events[0] = EVENT_ENDED;
    size_t found = 1;
    for (size_t rank = 0; rank < alphabet->count; rank++)
        if (offered[rank])
            events[found++] = alphabet->items[rank];
    return event_set_new(events, found);
}

const struct event_set *automaton_look_ahead(struct automaton *automaton, uint32_t state)
{
    if (automaton->foresight == 0)
        return NULL;
    if (state >= automaton->instants->len)
        g_array_set_size(automaton->instants, state + 1);
    struct instant *instant = &g_array_index(automaton->instants, struct instant, state);
    if (!instant->tried)
        *instant = (struct instant){.tried = true, .events = look_ahead(automaton, state)};
    return instant->events;
}

static void read_machine_state(const struct automaton *automaton, uint32_t state, uint64_t *words)
{
    size_t count = automaton->machine->words;
    if (automaton->leaf.lts != NULL)
        memcpy(words, automaton->states + state * count, count * sizeof *words);
    else
        expansion_read_state(automaton->leaf.expansion, state, words);
}

bool automaton_explain(const struct automaton *automaton, const struct lts_edge *path, size_t length,
                       GArray *run, size_t *index_in_run)
{
    size_t words = automaton->machine->words;
    g_autofree uint64_t *states = g_new(uint64_t, (length + 1) * words);
    g_autofree event_id *events = g_new(event_id, length + 1);
    memcpy(states, automaton->machine->initial, words * sizeof *states);
    for (size_t i = 0; i < length; i++) {
        if (path[i].target == EXPANSION_FAILED)
            return false;
        events[i] = path[i].event;
        read_machine_state(automaton, path[i].target, states + (i + 1) * words);
    }
    return machine_explain(automaton->machine, states, events, length, run, index_in_run);
}

size_t automaton_state_count(const struct automaton *automaton)
{
    const struct leaf *leaf = &automaton->leaf;
    return leaf->lts != NULL         ? leaf->lts->state_count
           : leaf->expansion != NULL ? expansion_size(leaf->expansion)
                                     : 0;
}
