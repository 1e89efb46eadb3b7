/* Markers as capped ages, against a simulator that keeps the instants themselves. */
#include <string.h>

#include "cspt/process/process.h"
#include "cspt/reference/reference.h"
#include "tests/support/loaded.h"
#include "tests/support/suite.h"

enum { STATES = 4, EDGES = 3, MARKERS = 3, ORIGIN = MARKERS, ENTRY, PARAMETERS = 3, WALK = 150 };
enum timing { PLAIN, WINDOW, DEADLINE, TIMEOUT, INSTANT, TIMING_COUNT };

/* Its length is `length`, plus the state's parameter if `varies`. It passes on the parameter plus `shift`. */
struct edge {
    enum timing timing;
    int clock, offset, length, sets, target, shift;
    bool varies, instantiates;
};

struct automaton {
    struct edge edges[STATES][EDGES];
    int state, parameter, now, instants[ENTRY + 1];
};

static struct edge random_edge(GRand *random, int index)
{
    struct edge edge = {.timing = g_rand_int_range(random, 0, TIMING_COUNT),
                        .clock = g_rand_int_range(random, 0, MARKERS + 1),
                        .offset = g_rand_int_range(random, 0, 4),
                        .length = g_rand_int_range(random, 0, 6),
                        .sets = g_rand_int_range(random, -2, MARKERS),
                        .target = g_rand_int_range(random, 0, STATES),
                        .shift = g_rand_int_range(random, 0, PARAMETERS),
                        .varies = g_rand_boolean(random),
                        .instantiates = g_rand_int_range(random, 0, 4) == 0};
    /* Steps are told apart by their events, so only one edge may be a timeout. */
    if (edge.timing == TIMEOUT && index > 0)
        edge.timing = WINDOW;
    if (edge.timing == INSTANT || edge.clock == MARKERS) {
        edge.clock = edge.timing == INSTANT ? ORIGIN : ENTRY;
        edge.offset = 0;
    }
    return edge;
}

static void write_edge(GString *text, const struct edge *edge, int index)
{
    g_autofree char *length = g_strdup_printf(edge->varies ? "%d + 2 * n" : "%d", edge->length);
    if (edge->timing == INSTANT)
        g_string_append_printf(text, "(%s).", length);
    else if (edge->timing != PLAIN && edge->clock == ENTRY)
        g_string_append_printf(text, "%c(%s)", edge->timing == DEADLINE ? 'D' : 'I', length);
    else if (edge->timing != PLAIN)
        g_string_append_printf(text, "%c(%s, v%d + %d)", edge->timing == DEADLINE ? 'D' : 'I', length,
                               edge->clock, edge->offset);
    if (edge->timing != TIMEOUT)
        g_string_append_printf(text, "%se%d", edge->timing == WINDOW || edge->timing == DEADLINE ? "." : "",
                               index);
    if (edge->sets >= 0)
        g_string_append_printf(text, " >< v%d", edge->sets);
    g_string_append_printf(text, " -> %sS%d((n + %d) %% %d)", edge->instantiates ? "* -> " : "", edge->target,
                           edge->shift, PARAMETERS);
}

static char *random_automaton(GRand *random, struct automaton *automaton)
{
    GString *text = g_string_new("channel e0, e1, e2\nStart = * >< v0 -> * >< v1 -> * >< v2 -> S0(0)\n");
    for (int state = 0; state < STATES; state++) {
        g_string_append_printf(text, "S%d(n) =", state);
        for (int i = 0; i < EDGES; i++) {
            automaton->edges[state][i] = random_edge(random, i);
            g_string_append(text, i == 0 ? " " : "\n  [] ");
            write_edge(text, &automaton->edges[state][i], i);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

/* A bit for each edge that can be taken, and then one for tock. */
static unsigned possible_steps(const struct automaton *automaton)
{
    unsigned possible = 1U << EDGES;
    for (int i = 0; i < EDGES; i++) {
        const struct edge *edge = &automaton->edges[automaton->state][i];
        int closes = automaton->instants[edge->clock] + edge->offset + edge->length +
                     edge->varies * 2 * automaton->parameter;
        int opens = edge->timing == INSTANT ? closes : automaton->instants[edge->clock] + edge->offset,
            now = automaton->now;
        if (edge->timing == PLAIN ||
            (edge->timing == TIMEOUT ? now >= closes : opens <= now && now <= closes))
            possible |= 1U << i;
        if ((edge->timing == DEADLINE || edge->timing == TIMEOUT) && now >= closes)
            possible &= ~(1U << EDGES);
    }
    return possible;
}

static void take_step(struct automaton *automaton, unsigned index)
{
    if (index == EDGES) {
        automaton->now++;
        return;
    }
    const struct edge *edge = &automaton->edges[automaton->state][index];
    automaton->instants[ENTRY] = automaton->now;
    if (edge->sets >= 0)
        automaton->instants[edge->sets] = automaton->now;
    if (edge->instantiates)
        automaton->instants[ORIGIN] = automaton->now;
    automaton->parameter = (automaton->parameter + edge->shift) % PARAMETERS;
    automaton->state = edge->target;
}

static unsigned index_of(struct run_step step)
{
    return step.event == EVENT_TOCK ? EDGES : step.event == EVENT_TAU ? 0 : step.event - EVENT_FIRST_DECLARED;
}

static void test_walks_against_instants(void)
{
    size_t walked = 0;
    for (unsigned seed = 0; seed < suite_rounds(80); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct automaton automaton = {0};
        g_autofree char *text = random_automaton(random, &automaton);
        struct loaded loaded = loaded_new(text, true, 0);
        const struct process *state = loaded.script == NULL ? NULL : loaded_process(&loaded, "Start");
        for (int i = 0; i < WALK && state != NULL; i++, walked++) {
            g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
            bool stepped = reference_steps(loaded.script, state, steps, loaded.diagnostics);
            unsigned offered = 0;
            for (size_t k = 0; k < steps->len; k++)
                offered |= 1U << index_of(g_array_index(steps, struct reference_step, k).step);
            if (!EXPECT(stepped && offered == possible_steps(&automaton), "seed %u, step %d:\n%s", seed, i,
                        text) ||
                offered == 0)
                break;
            struct reference_step step =
                g_array_index(steps, struct reference_step, g_rand_int_range(random, 0, (int)steps->len));
            take_step(&automaton, index_of(step.step));
            state = step.target;
        }
        loaded_clear(&loaded);
    }
    EXPECT(walked > 20 * suite_rounds(80), "the walks are long enough to matter: %zu", walked);
}

/* SIZE_MAX after an error. */
static size_t count_states(const struct loaded *loaded, const char *expression)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
    const struct process *start =
        process_unfold(loaded->script, loaded_process(loaded, expression), loaded->diagnostics);
    g_array_append_val(steps, (struct reference_step){.target = start});
    for (size_t i = 0; i < steps->len && g_hash_table_size(seen) < 1000; i++) {
        const struct process *state = g_array_index(steps, struct reference_step, i).target;
        if (g_hash_table_add(seen, (void *)state) &&
            !reference_steps(loaded->script, state, steps, loaded->diagnostics))
            return SIZE_MAX;
    }
    return g_hash_table_size(seen);
}

static const char DEFINITIONS[] = "channel a, b\nchannel c : {0..3}\n"
                                  "Unread = a >< v -> b -> Unread\n"
                                  "Capped = a >< v -> b -> I(3, v).a -> STOP\n"
                                  "Dropped = a >< v -> D(1, v).b -> a -> b -> Dropped\n"
                                  "Depends(n) = a >< v -> b -> (if n > 0 then I(n, v).a -> STOP else STOP)\n"
                                  "Input = a >< v -> c?x -> I(x, v).b -> STOP\n"
                                  "Waits = a >< v -> ((b -> SKIP) ; I(1, v).a -> STOP)\n"
                                  "Period = 2.* -> a -> Period\n"
                                  "Polls = a -> STOP [] (WAIT(1) ; Polls)\n"
                                  "Left = (a >< v -> SKIP) ; Reads\n"
                                  "Either = a >< v -> Reads [] b -> Detour(1)\n"
                                  "Detour(n) = c.n -> Reads\n"
                                  "Thrown = a >< v -> (STOP [| {tock} |> Reads)\n"
                                  "Reads = I(2, v).b -> STOP\n";

static void test_state_counts(void)
{
    static const struct {
        const char *process;
        size_t states;
    } rows[] = {
        {"Unread", 2},
        {"Capped", 1 + 5 + 4 + 1}, /* before a; ages 0 to 4 before b; the window; STOP */
        {"Dropped", 1 + 2 + 2},
        {"Depends(0)", 3},
        {"Depends(7)", 1 + 9 + 8 + 1},
        {"Input", 1 + 5 + 4 + 1},
        {"Waits", 1 + 3 + 3 + 2 + 1},
        {"Period", 2 + 3},
        {"Polls", 2 + 1}, /* before and after the wait; STOP */
    };
    struct loaded loaded = loaded_new(DEFINITIONS, true, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        size_t states = count_states(&loaded, rows[i].process);
        EXPECT(states == rows[i].states, "%s has %zu states", rows[i].process, states);
    }
    loaded_clear(&loaded);
}

static void test_misused_markers(void)
{
    static const char *const rows[][2] = {
        {"Left", "the marker 'v' is read before it is set on the path Left, Reads"},
        {"Thrown", "tock cannot raise an exception"},
        {"Either", "on the path Either, Detour(1), Reads"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct loaded loaded = loaded_new(DEFINITIONS, true, 0);
        size_t states = count_states(&loaded, rows[i][0]);
        g_autofree char *errors = diagnostics_text(loaded.diagnostics);
        EXPECT(states == SIZE_MAX && strstr(errors, rows[i][1]) != NULL, "%s gives %s", rows[i][0], errors);
        loaded_clear(&loaded);
    }
}

/* Only its partner bounds the counter, so the cap has to come from the text. */
static void test_cap_of_an_endless_process(void)
{
    struct loaded loaded =
        loaded_new("channel a, b\nCount(n) = a -> Count(n + 1) [] n == 1 & I(2, v).b -> STOP\n", true, 0);
    size_t states = count_states(&loaded, "(* >< v -> Count(0)) [| {a} |] (a -> STOP)");
    EXPECT(states == 4 + 4 + 1, "it has %zu states", states);
    loaded_clear(&loaded);
}

SUITE(TEST(test_walks_against_instants), TEST(test_state_counts), TEST(test_misused_markers),
      TEST(test_cap_of_an_endless_process))
