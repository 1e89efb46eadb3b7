#include <string.h>

#include "tests/refine/naive_check.h"

enum { MOST_WORDS = 8 };

struct disguised {
    struct machine machine;
    const struct lts *lts;
    unsigned width; /* of a state's number */
    uint32_t seed;
    uint64_t initial[MOST_WORDS];
};

struct disguised_cursor {
    const struct disguised *machine;
    GArray *first, *events, *targets;
};

static unsigned place_of(const struct disguised *machine, unsigned bit)
{
    return machine->machine.bits - 1 - bit * (machine->machine.bits / machine->width);
}

static void encode(const struct disguised *machine, uint32_t number, uint64_t *state)
{
    memset(state, 0, machine->machine.words * sizeof *state);
    for (unsigned bit = 0; bit < machine->width; bit++)
        state[place_of(machine, bit) / 64] |= (uint64_t)((number ^ machine->seed) >> bit & 1)
                                              << place_of(machine, bit) % 64;
}

static uint32_t decode(const struct disguised *machine, const uint64_t *state)
{
    uint32_t number = 0;
    for (unsigned bit = 0; bit < machine->width; bit++)
        number |=
            ((state[place_of(machine, bit) / 64] >> place_of(machine, bit) % 64 ^ machine->seed >> bit) & 1)
            << bit;
    uint64_t again[MOST_WORDS];
    encode(machine, number, again);
    g_assert(number < machine->lts->state_count &&
             memcmp(state, again, machine->machine.words * sizeof *state) == 0);
    return number;
}

static struct machine_cursor *open_cursor(struct machine *machine)
{
    struct disguised_cursor *cursor = g_new(struct disguised_cursor, 1);
    *cursor =
        (struct disguised_cursor){(struct disguised *)machine, g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                  g_array_sized_new(FALSE, FALSE, sizeof(event_id), 1),
                                  g_array_sized_new(FALSE, FALSE, machine->words * sizeof(uint64_t), 1)};
    return (struct machine_cursor *)cursor;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct disguised_cursor *cursor = (struct disguised_cursor *)opaque;
    const struct disguised *machine = cursor->machine;
    cursor->first->len = cursor->events->len = cursor->targets->len = 0;
    for (size_t i = 0; i < count; i++) {
        g_array_append_val(cursor->first, cursor->events->len);
        uint32_t number = decode(machine, states + i * machine->machine.words);
        LTS_FOR_EDGES (edge, machine->lts, number) {
            uint64_t target[MOST_WORDS];
            encode(machine, edge->target, target);
            g_array_append_vals(cursor->events, &edge->event, 1);
            g_array_append_vals(cursor->targets, target, 1);
        }
    }
    g_array_append_val(cursor->first, cursor->events->len);
    *steps = (struct steps){(void *)cursor->first->data, (void *)cursor->events->data,
                            (void *)cursor->targets->data};
    return true;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct disguised_cursor *cursor = (struct disguised_cursor *)opaque;
    g_array_unref(cursor->first);
    g_array_unref(cursor->events);
    g_array_unref(cursor->targets);
    g_free(cursor);
}

static void free_machine(struct machine *machine)
{
    g_free(machine);
}

struct machine *disguise(const struct lts *lts, unsigned bits, uint32_t seed)
{
    static const struct machine_operations operations = {
        .open = open_cursor, .expand = expand, .close = close_cursor, .free = free_machine};
    struct disguised *result = g_new(struct disguised, 1);
    unsigned width = g_bit_storage(lts->state_count);
    bits = CLAMP(bits, width, 64 * MOST_WORDS);
    *result = (struct disguised){.machine = {.operations = &operations,
                                             .words = (bits + 63) / 64,
                                             .bits = bits,
                                             .initial = result->initial},
                                 .lts = lts,
                                 .width = width,
                                 .seed = seed};
    encode(result, 0, result->initial);
    return &result->machine;
}
