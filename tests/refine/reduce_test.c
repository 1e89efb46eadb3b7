/* The reductions against their definitions, on machines small enough for a set of states to be one word. */
#include "refine/reduce/reduce.h"
#include "tests/support/suite.h"

enum { MOST_STATES = 9, LETTERS = 3 };
static const event_id letters[LETTERS] = {EVENT_FIRST_DECLARED, EVENT_FIRST_DECLARED + 1, EVENT_TOCK};

static struct lts *random_machine(GRand *random, struct budget *budget)
{
    int count = g_rand_int_range(random, 1, MOST_STATES + 1),
        kinds = g_rand_int_range(random, 1, LETTERS + 1);
    struct lts_builder builder = {.budget = budget};
    for (int edges = g_rand_int_range(random, 0, 2 * count + 3); edges > 0; edges--) {
        int source = g_rand_int_range(random, 0, count), target = g_rand_int_range(random, 0, count);
        bool silent = g_rand_boolean(random) && (source < target || g_rand_int_range(random, 0, 4) == 0);
        lts_builder_add(&builder, source, silent ? EVENT_TAU : letters[g_rand_int_range(random, 0, kinds)],
                        target);
    }
    return lts_builder_finish(&builder, count);
}

static bool has(uint64_t set, uint32_t state)
{
    return state < 64 && (set >> state & 1) != 0;
}

static uint64_t only(uint32_t state)
{
    return UINT64_C(1) << state;
}

static uint64_t after(const struct lts *lts, uint64_t set, event_id event)
{
    uint64_t result = 0;
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            if (has(set, state) && edge->event == event)
                result |= only(edge->target);
    return result;
}

static uint64_t closed(const struct lts *lts, uint64_t set, uint64_t within)
{
    for (uint32_t i = 0; i < lts->state_count; i++)
        set |= after(lts, set, EVENT_TAU) & within;
    return set;
}

static bool diverges(const struct lts *lts, uint64_t set, uint64_t within)
{
    for (uint32_t i = 0; i < lts->state_count; i++)
        set = after(lts, set, EVENT_TAU) & within;
    return set != 0;
}

/* The states that `state` reaches by `event`, in the sense of the equivalence; `home` is its class. */
static uint64_t answers(const struct lts *lts, uint32_t state, event_id event, enum compression equivalence,
                        uint64_t home)
{
    if (equivalence == COMPRESSION_STRONG)
        return after(lts, only(state), event);
    uint64_t before = closed(lts, only(state), equivalence == COMPRESSION_BRANCHING ? home : UINT64_MAX);
    uint64_t reached = after(lts, before, event) | (event == EVENT_TAU ? before : 0);
    return equivalence == COMPRESSION_WEAK ? closed(lts, reached, UINT64_MAX) : reached;
}

static bool look_alike(const struct lts *lts, uint32_t a, uint32_t b, enum compression equivalence,
                       const uint64_t *classes)
{
    uint64_t within = equivalence == COMPRESSION_BRANCHING ? classes[a] : UINT64_MAX;
    if (diverges(lts, only(a), within) != diverges(lts, only(b), within))
        return false;
    for (size_t i = 0; i <= LETTERS; i++) {
        event_id event = i < LETTERS ? letters[i] : EVENT_TAU;
        uint64_t left = answers(lts, a, event, equivalence, classes[a]),
                 right = answers(lts, b, event, equivalence, classes[a]);
        for (uint32_t state = 0; state < lts->state_count; state++)
            if (((left & classes[state]) == 0) != ((right & classes[state]) == 0))
                return false;
    }
    return true;
}

static void naive_classes(const struct lts *lts, enum compression equivalence, uint64_t *classes)
{
    for (uint32_t state = 0; state < lts->state_count; state++)
        classes[state] = only(lts->state_count) - 1;
    for (uint32_t round = 0; round < lts->state_count; round++) {
        uint64_t finer[MOST_STATES] = {0};
        for (uint32_t a = 0; a < lts->state_count; a++)
            for (uint32_t b = 0; b < lts->state_count; b++)
                if (has(classes[a], b) && look_alike(lts, a, b, equivalence, classes))
                    finer[a] |= only(b);
        memcpy(classes, finer, sizeof finer);
    }
}

static void quotients_are_the_coarsest_bisimulations(void)
{
    static const enum compression equivalences[] = {COMPRESSION_STRONG, COMPRESSION_BRANCHING,
                                                    COMPRESSION_DELAY, COMPRESSION_WEAK};
    struct budget *budget = budget_new(0, 0);
    for (unsigned seed = 0; seed < suite_rounds(600); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *lts = random_machine(random, budget);
        enum compression equivalence = equivalences[seed % G_N_ELEMENTS(equivalences)];
        uint64_t expected[MOST_STATES] = {0};
        naive_classes(lts, equivalence, expected);
        uint32_t *classes = NULL;
        lts_free(reduce_quotient(lts, equivalence, budget, &classes));
        bool same = classes[0] == 0;
        for (uint32_t a = 0; a < lts->state_count; a++)
            for (uint32_t b = 0; b < lts->state_count; b++)
                same &= (classes[a] == classes[b]) == has(expected[a], b);
        EXPECT(same, "seed %u", seed);
        budget_release(classes);
        lts_free(lts);
    }
    EXPECT(budget_used(budget) == 0, "all is refunded");
    budget_free(budget);
}

/* Bit r is set if a stable state of the set refuses the letters in r. */
static unsigned refusals(const struct lts *lts, uint64_t set)
{
    unsigned result = 0;
    for (uint32_t state = 0; state < lts->state_count; state++) {
        if (!has(set, state) || after(lts, only(state), EVENT_TAU) != 0)
            continue;
        unsigned offered = 0;
        for (unsigned i = 0; i < LETTERS; i++)
            offered |= (unsigned)(after(lts, only(state), letters[i]) != 0) << i;
        for (unsigned refused = 0; refused < 1 << LETTERS; refused++)
            result |= (unsigned)((refused & offered) == 0) << refused;
    }
    return result;
}

static bool behave_alike(const struct lts *a, uint64_t in_a, const struct lts *b, uint64_t in_b, int depth)
{
    if (in_a == 0 || in_b == 0)
        return in_a == in_b;
    in_a = closed(a, in_a, UINT64_MAX);
    in_b = closed(b, in_b, UINT64_MAX);
    bool same = diverges(a, in_a, UINT64_MAX) == diverges(b, in_b, UINT64_MAX) &&
                refusals(a, in_a) == refusals(b, in_b);
    for (size_t i = 0; same && depth > 0 && i < LETTERS; i++)
        same = behave_alike(a, after(a, in_a, letters[i]), b, after(b, in_b, letters[i]), depth - 1);
    return same;
}

static void compressions_keep_failures_and_divergences(void)
{
    struct budget *budget = budget_new(0, 0);
    for (unsigned seed = 0; seed < suite_rounds(300); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *lts = random_machine(random, budget);
        for (enum compression compression = 0; compression <= COMPRESSION_NORMAL; compression++) {
            struct lts *smaller = reduce_compress(lts, compression, budget);
            EXPECT(smaller->state_count > 64 || behave_alike(lts, 1, smaller, 1, 5),
                   "seed %u, compression %d", seed, compression);
            lts_free(smaller);
        }
        lts_free(lts);
    }
    budget_free(budget);
}

/* A long count of tocks, with a tau before each. */
static struct lts *countdown(uint32_t tocks, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < 2 * tocks; state++)
        lts_builder_add(&builder, state, state % 2 == 0 ? EVENT_TAU : EVENT_TOCK, state + 1);
    return lts_builder_finish(&builder, 2 * tocks + 1);
}

static void a_long_chain_loses_its_taus(void)
{
    struct budget *budget = budget_new(0, 0);
    struct lts *lts = countdown(20000, budget);
    static const enum compression compressions[] = {COMPRESSION_BRANCHING, COMPRESSION_WEAK,
                                                    COMPRESSION_DIAMOND, COMPRESSION_NORMAL};
    for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++) {
        struct lts *smaller = reduce_compress(lts, compressions[i], budget);
        EXPECT(smaller->state_count == 20001 && lts_edge_count(smaller) == 20000, "compression %d",
               compressions[i]);
        lts_free(smaller);
    }
    lts_free(lts);
    budget_free(budget);
}

static void any_lack_of_memory_gives_nothing_and_leaks_nothing(void)
{
    struct budget *budget = budget_new(0, 0);
    struct lts *lts = countdown(10, budget);
    for (enum compression compression = 0; compression <= COMPRESSION_NORMAL; compression++) {
        for (size_t bytes = 1; bytes < 6000; bytes += 37) {
            struct budget *scant = budget_new(bytes, 0);
            struct lts *smaller = reduce_compress(lts, compression, scant);
            EXPECT((smaller != NULL) == budget_is_open(scant), "compression %d in %zu bytes", compression,
                   bytes);
            lts_free(smaller);
            EXPECT(budget_used(scant) == 0, "compression %d in %zu bytes", compression, bytes);
            budget_free(scant);
        }
    }
    lts_free(lts);
    budget_free(budget);
}

SUITE(TEST(quotients_are_the_coarsest_bisimulations), TEST(compressions_keep_failures_and_divergences),
      TEST(a_long_chain_loses_its_taus), TEST(any_lack_of_memory_gives_nothing_and_leaks_nothing))
