#include "tests/refine/samples.h"

static const event_id usual_events[] = {EVENT_A,   EVENT_TAU, EVENT_TOCK, EVENT_B,
                                        EVENT_TAU, EVENT_C,   EVENT_A,    EVENT_TICK};

struct lts *sample_small(GRand *random, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    int count = g_rand_int_range(random, 1, 14),
        kinds = g_rand_int_range(random, 1, G_N_ELEMENTS(usual_events) + 1);
    int fewest = g_rand_int_range(random, 0, 3), reach = g_rand_int_range(random, 2, 14);
    for (int state = 0; state < count; state++)
        for (int left = g_rand_int_range(random, fewest, 4); left > 0; left--)
            lts_builder_add(&builder, state, usual_events[g_rand_int_range(random, 0, kinds)],
                            (state + g_rand_int_range(random, 1, reach)) % count);
    return lts_builder_finish(&builder, count);
}

struct lts *sample_mutant(const struct lts *lts, GRand *random, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state) {
            int change = g_rand_int_range(random, 0, 24);
            if (change > 0)
                lts_builder_add(&builder, state, change == 1 ? EVENT_B : edge->event, edge->target);
        }
    }
    return lts_builder_finish(&builder, lts->state_count);
}

static void add_fault(struct lts_builder *builder, enum fault fault, uint32_t from, uint32_t spare)
{
    lts_builder_add(builder, from, fault == FAULT_EVENT ? EVENT_C : EVENT_A, spare);
    for (uint32_t i = 0; i < 3 && fault != FAULT_STOP; i++) {
        lts_builder_add(builder, spare + i, fault == FAULT_TAU_CYCLE ? EVENT_TAU : EVENT_A,
                        spare + (i + 1) % 3);
        if (fault != FAULT_NO_TOCK)
            lts_builder_add(builder, spare + i, EVENT_TOCK, 0);
    }
}

struct lts *sample_grid(uint32_t seed, uint32_t count, int width, enum fault fault, struct budget *budget)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < count; state++) {
        uint32_t next_row = (state / width + 1) * width;
        lts_builder_add(&builder, state, state % 9 == 0 ? EVENT_TOCK : EVENT_A, (state + width) % count);
        lts_builder_add(&builder, state, EVENT_A, (next_row + g_rand_int_range(random, 0, width)) % count);
        lts_builder_add(&builder, state, EVENT_B, g_rand_int_range(random, 0, (int)MIN(next_row, count)));
        uint32_t later = state + g_rand_int_range(random, 1, width + 1);
        if (g_rand_int_range(random, 0, 3) == 0 && later < count)
            lts_builder_add(&builder, state, EVENT_TAU, later);
    }
    for (unsigned i = 0; i < 5 && fault != FAULT_NONE; i++)
        add_fault(&builder, fault, count - g_rand_int_range(random, 1, width + 1), count);
    return lts_builder_finish(&builder, count + 3);
}

struct lts *sample_lenient(uint32_t memory, struct budget *budget)
{
    static const event_id events[] = {EVENT_A, EVENT_B, EVENT_TOCK};
    struct lts_builder builder = {.budget = budget};
    for (uint32_t i = 0; i < G_N_ELEMENTS(events); i++) {
        lts_builder_add(&builder, 0, EVENT_TAU, memory + 1 + i);
        lts_builder_add(&builder, memory + 1 + i, events[i], 0);
        for (uint32_t state = 1; state <= memory; state++)
            lts_builder_add(&builder, state, events[i], state == memory ? 0 : state + 1);
    }
    if (memory > 0)
        lts_builder_add(&builder, memory + 1, EVENT_A, 1);
    return lts_builder_finish(&builder, memory + 4);
}
