/* How states are packed and how steps are remembered must change nothing but the speed. */
#include "languages/umc/machine.h"

#include "cspt/machine/lts.h"
#include "languages/umc/text.h"
#include "tests/support/suite.h"

enum { MOST_STATES = 400, WIDE_ATTRIBUTES = 40 };

static const char *pick(GRand *random, const char *const *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (int)count)];
}
#define PICK(random, choices) pick(random, choices, G_N_ELEMENTS(choices))

/* The guard with `big` overflows unless it is run in order. With `wide`, a state takes several words. */
static char *random_text(GRand *random, bool wide)
{
    static const char *const guards[] = {"true",
                                         "x < 2",
                                         "x /= y and y < 2",
                                         "x = 0 or y = 1",
                                         "v.length < 2 and emptyqueue",
                                         "x > 5 and big * big > 0",
                                         "queuesize < 2 and v[0] = x"};
    static const char *const actions[] = {"x := (x + 1) mod 3",
                                          "y := (x + y) mod 3",
                                          "OUT.seen(x)",
                                          "v[x mod 2] := y",
                                          "v[x - 1] := 0",
                                          "Priority := x mod 2",
                                          "if fuel > 0 { fuel--; other.put(x) }",
                                          "if fuel > 0 { fuel--; self.put(y) }",
                                          "if fuel > 0 { fuel--; x := other.get }"};
    static const char *const states[] = {"s", "s", "s", "t", "P"}, *const triggers[] = {"-", "-", "-",
                                                                                        "put(n)"};
    GString *text = g_string_new("Class C is Signals: put(n) Operations: get: int\n"
                                 "Vars: Priority, x, y, v, other, fuel := 2, big := 1000000000000");
    for (int i = 0; wide && i < WIDE_ATTRIBUTES; i++)
        g_string_append_printf(text, ", w%d", i);
    g_string_append(text, "\nState Top = s, t, P(A[a], B[b]) Defers get\n"
                          "s -> s { get / return y }  a -> a { - [x < 2] / x++ }  b -> t { - [y = 1] }\n");
    for (int i = 0; i < 6; i++) {
        const char *source = PICK(random, states), *target = PICK(random, states),
                   *trigger = PICK(random, triggers);
        const char *guard = PICK(random, guards), *first = PICK(random, actions),
                   *second = PICK(random, actions);
        g_string_append_printf(text, "%s -> %s { %s [%s] / %s; %s", source, target, trigger, guard, first,
                               second);
        for (int k = 0; wide && i == 0 && k < WIDE_ATTRIBUTES; k++)
            g_string_append_printf(text, "; w%d := x + 1", k);
        g_string_append(text, " }\n");
    }
    g_string_append(text, g_rand_boolean(random) ? "end  p: C(other => p)"
                                                 : "end  p: C(other => q)  q: C(other => p, fuel => 0)");
    return g_string_free(text, FALSE);
}

static int compare_lines(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* A line for each step, sorted. NULL if there are too many states, or the budget ends. */
static char *describe(struct umc_machine *machine, struct budget *budget)
{
    uint64_t *states = NULL;
    struct lts *lts = machine == NULL ? NULL : lts_from_machine(&machine->base, MOST_STATES, budget, &states);
    if (lts == NULL)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free),
                         lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t state = 0; state < lts->state_count; state++)
        g_ptr_array_add(names, umc_state_text(machine->store, states + state * machine->base.words));
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            g_ptr_array_add(lines, g_strdup_printf("%s %u %s", (char *)names->pdata[state], edge->event,
                                                   (char *)names->pdata[edge->target]));
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, NULL);
    lts_free(lts);
    budget_release(states);
    return g_strjoinv("\n", (char **)lines->pdata);
}

static char *run(const struct umc_system *system, size_t trial_states, bool taken_apart, size_t bytes,
                 uint32_t *words)
{
    struct budget *budget = budget_new(bytes, 0);
    struct diagnostics *diagnostics = diagnostics_new();
    struct umc_machine *machine = umc_machine_new(system, trial_states, budget, diagnostics);
    if (machine != NULL) {
        memset(machine->taken_apart, taken_apart, system->objects->len);
        *words = MAX(*words, machine->base.words);
    }
    char *description = describe(machine, budget);
    EXPECT(diagnostics_count(diagnostics) == 0, "a diagnostic");
    machine_free(machine == NULL ? NULL : &machine->base);
    EXPECT(budget_used(budget) == 0, "memory is still charged");
    diagnostics_free(diagnostics);
    budget_free(budget);
    return description;
}

static void test_layouts_and_caches_agree(void)
{
    unsigned compared = 0, starved = 0;
    uint32_t words = 0;
    for (unsigned seed = 0; seed < suite_rounds(60); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *text = random_text(random, seed % 3 == 0);
        struct source *source = source_from_text("random.umc", text);
        struct budget *budget = budget_new(0, 0);
        struct labels *labels = label_table_new(budget);
        struct diagnostics *diagnostics = diagnostics_new();
        struct umc_system *system = umc_system_read(source, labels, diagnostics);
        g_autofree char *expected = EXPECT(system != NULL, "seed %u is refused", seed)
                                        ? run(system, MOST_STATES, false, 0, &words)
                                        : NULL;
        for (unsigned i = 0; expected != NULL && i < 8; i++, compared++) {
            /* With little memory the cache is emptied again and again, and in the end the search may stop. */
            size_t bytes = i < 5 ? 0 : g_rand_int_range(random, 1000, 200000);
            g_autofree char *got = run(system, i % 4 == 3 ? MOST_STATES : i * i, i != 1, bytes, &words);
            starved += got == NULL;
            EXPECT(got == NULL ? bytes != 0 : g_str_equal(got, expected), "seed %u, way %u\n%s", seed, i,
                   text);
        }
        umc_system_free(system);
        diagnostics_free(diagnostics);
        label_table_free(labels);
        budget_free(budget);
        source_free(source);
    }
    EXPECT(compared > 200 && starved > 10 && words > 1, "%u compared, %u starved, %u words", compared,
           starved, words);
}

SUITE(TEST(test_layouts_and_caches_agree))
