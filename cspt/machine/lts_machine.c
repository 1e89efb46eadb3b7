/* Between explicit transition systems and the next-state interface. */
#include <string.h>

#include "cspt/base/numbering.h"
#include "cspt/machine/lts.h"

enum { BATCH_STATES = 64 };

static bool explore(struct machine *machine, size_t state_limit, struct numbering *seen,
                    struct lts_builder *builder)
{
    size_t bytes = machine->words * sizeof(uint64_t);
    if (numbering_add(seen, machine->initial, bytes) == NUMBERING_NONE)
        return false;
    struct machine_cursor *cursor = machine->operations->open(machine);
    bool ok = true;
    for (uint32_t next = 0; ok && next < numbering_count(seen);) {
        uint32_t count = MIN(BATCH_STATES, numbering_count(seen) - next);
        /* Adding to `seen` moves its keys, and a machine's steps may point into the batch. */
        g_autofree uint64_t *batch = g_memdup2(numbering_key(seen, next, NULL), count * bytes);
        struct steps steps;
        ok = budget_is_open(builder->budget) && machine->operations->expand(cursor, batch, count, &steps);
        if (!ok)
            break;
        g_autofree uint32_t *targets = g_new(uint32_t, steps.first[count] + 1);
        ok = numbering_add_all(seen, steps.targets, steps.first[count], targets) &&
             (state_limit == 0 || numbering_count(seen) <= state_limit);
        for (uint32_t i = 0; ok && i < count; i++, next++)
            for (size_t k = steps.first[i]; k < steps.first[i + 1]; k++)
                lts_builder_add(builder, next, steps.events[k], targets[k]);
    }
    machine->operations->close(cursor);
    return ok;
}

struct lts *lts_from_machine(struct machine *machine, size_t state_limit, struct budget *budget,
                             uint64_t **states)
{
    size_t bytes = machine->words * sizeof(uint64_t);
    struct numbering *seen = numbering_new(bytes, budget);
    struct lts_builder builder = {.budget = budget};
    if (!explore(machine, state_limit, seen, &builder))
        builder.failed = true;
    struct lts *lts = lts_builder_finish(&builder, numbering_count(seen));
    if (states != NULL) {
        *states = lts == NULL ? NULL : budget_allocate(budget, lts->state_count, bytes);
        if (*states != NULL)
            memcpy(*states, numbering_key(seen, 0, NULL), lts->state_count * bytes);
        else
            g_clear_pointer(&lts, lts_free);
    }
    numbering_free(seen);
    return lts;
}

struct explicit_machine {
    struct machine machine;
    const struct lts *lts;
};

struct explicit_cursor {
    const struct lts *lts;
    GArray *first, *events, *targets;
};

static struct machine_cursor *open_cursor(struct machine *machine)
{
    struct explicit_cursor *cursor = g_new(struct explicit_cursor, 1);
    cursor->lts = ((struct explicit_machine *)machine)->lts;
    cursor->first = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), BATCH_STATES);
    cursor->events = g_array_sized_new(FALSE, FALSE, sizeof(event_id), BATCH_STATES);
    cursor->targets = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), BATCH_STATES);
    return (struct machine_cursor *)cursor;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct explicit_cursor *cursor = (struct explicit_cursor *)opaque;
    const struct lts *lts = cursor->lts;
    uint32_t *first = (uint32_t *)g_array_set_size(cursor->first, count + 1)->data;
    first[0] = 0;
    for (size_t i = 0; i < count; i++)
        first[i + 1] = first[i] + lts->first[states[i] + 1] - lts->first[states[i]];
    event_id *events = (event_id *)g_array_set_size(cursor->events, first[count])->data;
    uint64_t *targets = (uint64_t *)g_array_set_size(cursor->targets, first[count])->data;
    *steps = (struct steps){.first = first, .events = events, .targets = targets};
    for (size_t i = 0; i < count; i++) {
        LTS_FOR_EDGES (edge, lts, states[i]) {
            *events++ = edge->event;
            *targets++ = edge->target;
        }
    }
    return true;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct explicit_cursor *cursor = (struct explicit_cursor *)opaque;
    g_array_unref(cursor->first);
    g_array_unref(cursor->events);
    g_array_unref(cursor->targets);
    g_free(cursor);
}

static void free_machine(struct machine *machine)
{
    g_free(machine);
}

struct machine *lts_as_machine(const struct lts *lts)
{
    static const uint64_t initial = 0;
    static const struct machine_operations operations = {
        .open = open_cursor, .expand = expand, .close = close_cursor, .free = free_machine};
    struct explicit_machine *result = g_new(struct explicit_machine, 1);
    result->machine = (struct machine){.operations = &operations,
                                       .words = 1,
                                       .bits = g_bit_storage(lts->state_count - 1),
                                       .initial = &initial};
    result->lts = lts;
    return &result->machine;
}
