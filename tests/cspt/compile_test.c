/* Compiled machines against the reference interpreter, step for step, and the limits of compilation. */
#include <string.h>

#include "cspt/base/numbering.h"
#include "cspt/compile/compile.h"
#include "cspt/process/process.h"
#include "cspt/reference/reference.h"
#include "refine/reduce/reduce.h"
#include "tests/support/random_process.h"
#include "tests/support/suite.h"

enum { REFERENCE_STATES = 1000, WALKS = 6, WALK_LENGTH = 24 };

struct subject {
    const char *text;
    struct budget *budget;
    struct diagnostics *diagnostics;
    struct script *script;
    const struct process *process;
};

static struct subject subject_new(const char *text, bool timed)
{
    struct subject subject = {.text = text, .budget = budget_new(0, 0), .diagnostics = diagnostics_new()};
    subject.script = random_script_load(text, timed, subject.budget);
    g_assert_nonnull(subject.script);
    const struct value *value = script_evaluate_text(subject.script, "IMPL", subject.diagnostics);
    const struct process *process = script_process(subject.script, value, NO_SPAN, subject.diagnostics);
    subject.process = process_unfold(subject.script, process, subject.diagnostics);
    return subject;
}

static void subject_clear(struct subject *subject)
{
    script_free(subject->script);
    diagnostics_free(subject->diagnostics);
    budget_free(subject->budget);
}

static struct machine *compile(const struct subject *subject, struct compile_options options)
{
    options.quotient = reduce_quotient;
    options.compress = reduce_compress;
    options.budget = subject->budget;
    return compile_process(subject->script, subject->process, &options, subject->diagnostics);
}

/* NULL if it is too large. */
static struct lts *reference_lts(const struct subject *subject)
{
    struct numbering *terms = numbering_new(sizeof subject->process, subject->budget);
    struct lts_builder builder = {.budget = subject->budget};
    numbering_add(terms, &subject->process, sizeof subject->process);
    for (uint32_t state = 0; state < numbering_count(terms) && !builder.failed; state++) {
        g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
        const struct process *term = *(const struct process *const *)numbering_key(terms, state, NULL);
        builder.failed = numbering_count(terms) > REFERENCE_STATES ||
                         !reference_steps(subject->script, term, steps, subject->diagnostics);
        for (size_t i = 0; i < steps->len; i++) {
            const struct reference_step *step = &g_array_index(steps, struct reference_step, i);
            lts_builder_add(&builder, state, step->step.event,
                            numbering_add(terms, &step->target, sizeof step->target));
        }
    }
    struct lts *lts = lts_builder_finish(&builder, numbering_count(terms));
    numbering_free(terms);
    return lts;
}

/* Both stand behind a new initial state, as the targets of two private events. */
static bool equivalent(const struct lts *first, const struct lts *second, enum compression equivalence,
                       struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    const struct lts *parts[] = {first, second};
    uint32_t starts[] = {1, 1 + first->state_count}, *classes = NULL;
    for (size_t i = 0; i < 2; i++) {
        lts_builder_add(&builder, 0, EVENT_OTHER, starts[i]);
        for (uint32_t state = 0; state < parts[i]->state_count; state++)
            LTS_FOR_EDGES (edge, parts[i], state)
                lts_builder_add(&builder, starts[i] + state, edge->event, starts[i] + edge->target);
    }
    struct lts *both = lts_builder_finish(&builder, starts[1] + second->state_count);
    lts_free(reduce_quotient(both, equivalence, budget, &classes));
    bool same = classes[starts[0]] == classes[starts[1]];
    budget_release(classes);
    lts_free(both);
    return same;
}

/* The terms in which the steps from `start` up to `end` can end, from any of `from`, which is freed. */
static GHashTable *follow(const struct subject *subject, GHashTable *from, const GArray *run, size_t start,
                          size_t end)
{
    for (size_t i = start; i < end; i++) {
        g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
        g_autoptr(GList) terms = g_hash_table_get_keys(from);
        for (const GList *term = terms; term != NULL; term = term->next)
            reference_steps(subject->script, term->data, steps, subject->diagnostics);
        g_hash_table_remove_all(from);
        for (size_t k = 0; k < steps->len; k++) {
            const struct reference_step *step = &g_array_index(steps, struct reference_step, k);
            if (memcmp(&step->step, &g_array_index(run, struct run_step, i), sizeof step->step) == 0)
                g_hash_table_add(from, (void *)step->target);
        }
    }
    return from;
}

static GHashTable *only(const void *term)
{
    GHashTable *set = g_hash_table_new(NULL, NULL);
    g_hash_table_add(set, (void *)term);
    return set;
}

static bool is_run(const struct subject *subject, const GArray *run, size_t loop_start)
{
    g_autoptr(GHashTable) stem = follow(subject, only(subject->process), run, 0, loop_start);
    g_autoptr(GList) terms = g_hash_table_get_keys(stem);
    for (const GList *term = terms; term != NULL; term = term->next) {
        g_autoptr(GHashTable) after = follow(subject, only(term->data), run, loop_start, run->len);
        if (g_hash_table_contains(after, term->data))
            return true;
    }
    return false;
}

/* Walks at random, and with `lasso` stops when a state comes again. */
static bool explains_a_walk(const struct subject *subject, struct machine *machine, GRand *random, bool lasso)
{
    size_t words = machine->words, length = 0, loop_start = SIZE_MAX, index[WALK_LENGTH + 1];
    g_autofree uint64_t *states = g_new(uint64_t, (WALK_LENGTH + 1) * words);
    event_id events[WALK_LENGTH];
    memcpy(states, machine->initial, words * sizeof *states);
    struct machine_cursor *cursor = machine->operations->open(machine);
    struct steps steps;
    while (length < WALK_LENGTH && loop_start == SIZE_MAX &&
           machine->operations->expand(cursor, states + length * words, 1, &steps) && steps.first[1] > 0) {
        size_t step = g_rand_int_range(random, 0, (gint32)steps.first[1]);
        events[length++] = steps.events[step];
        memcpy(states + length * words, steps.targets + step * words, words * sizeof *states);
        for (size_t i = 0; lasso && i < length; i++)
            if (memcmp(states + i * words, states + length * words, words * sizeof *states) == 0)
                loop_start = i;
    }
    machine->operations->close(cursor);
    loop_start = MIN(loop_start, length);
    g_autoptr(GArray) run = g_array_new(FALSE, FALSE, sizeof(struct run_step));
    return machine_explain_lasso(machine, states, events, length, loop_start, run, index) &&
           index[length] == run->len && (loop_start == length || index[loop_start] < run->len) &&
           is_run(subject, run, index[loop_start]);
}

static void compare_with_reference(const struct subject *subject, uint32_t seed, bool compressions)
{
    static const struct compile_options variants[] = {
        {.reduce = false},
        {.on_demand = true},
        {.leaf_work = 2},
        {.leaf_work = 20},
        {.reduce = true},
        {.cramped = true},
        {.cramped = true, .leaf_work = 30},
        {.cramped = true, .reduce = true, .keep_branching = true},
        {.reduce = true, .leaf_work = 12},
        {.reduce = true, .keep_branching = true, .leaf_work = 40}};
    struct lts *expected = reference_lts(subject);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 0; expected != NULL && i < G_N_ELEMENTS(variants); i++) {
        struct machine *machine = compile(subject, variants[i]);
        struct lts *got = lts_from_machine(machine, 0, subject->budget, NULL);
        enum compression equivalence = variants[i].reduce ? COMPRESSION_BRANCHING : COMPRESSION_STRONG;
        if (!compressions || variants[i].keep_branching)
            EXPECT(got != NULL && equivalent(expected, got, equivalence, subject->budget),
                   "seed %u, variant %zu is bisimilar:\n%s", seed, i, subject->text);
        for (int walk = 0; walk < WALKS; walk++)
            if (!EXPECT(explains_a_walk(subject, machine, random, walk % 2 == 1),
                        "seed %u, variant %zu explains walk %d:\n%s", seed, i, walk, subject->text))
                break;
        lts_free(got);
        machine_free(machine);
    }
    lts_free(expected);
}

static void test_random_machines_match_the_reference(void)
{
    for (uint32_t seed = 0; seed < suite_rounds(80); seed++) {
        struct random_shape shape = {.timed = seed % 2 == 1,
                                     .compressions = seed % 4 > 1,
                                     .depth = 1 + seed % 3,
                                     .networks = seed % 5 == 4};
        g_autofree char *text = random_script_text(seed, shape);
        struct subject subject = subject_new(text, shape.timed);
        compare_with_reference(&subject, seed, shape.compressions);
        subject_clear(&subject);
    }
}

#define BUFFERS(n)                                                                                           \
    "channel l : {0.." #n "}.{0, 1}\nC(i) = l.i?x -> l.(i + 1)!x -> C(i)\n"                                  \
    "CHAIN = (|| i : {0.." #n " - 1} @ [{| l.i, l.(i + 1) |}] C(i)) \\ {| l.i | i <- {1.." #n " - 1} |}\n"

/* Shapes that small random scripts do not reach. */
static const struct {
    const char *name, *text;
    uint32_t states, reduced_states;
} shapes[] = {
    {"a counter that only its partner bounds",
     "channel up, down\nC(n) = up -> C(n + 1) [] n > 0 & down -> C(n - 1)\n"
     "B = up -> up -> down -> down -> B\nIMPL = C(0) [| {up, down} |] B",
     4, 4},
    {"an error that is never reached",
     "channel up, down\nchannel out : {0..2}\nC(n) = up -> C(n + 1) [] down -> C(n - 1) [] out!n -> C(n)\n"
     "B = up -> down -> B\nIMPL = C(0) [| {up, down} |] B",
     2, 2},
    {"recursion through parallel and sequence",
     "channel a, b, c\nIMPL = (a -> SKIP ||| b -> SKIP) ; c -> IMPL", 5, 4},
    {"recursion through parallel that a partner bounds",
     "channel a\nP = a -> (P ||| STOP)\nIMPL = P [| {a} |] a -> a -> STOP", 3, 3},
    {"a product of choices",
     "channel a\nchannel b : {0..6}\nP(i) = a -> b.i -> STOP\nW = a -> STOP\n"
     "IMPL = [| {a} |] i : {0..6} @ (P(i) ||| W) [| {| b |} |] STOP",
     130, 130},
    {"two hundred leaves on one clock",
     "channel tock\nchannel pass : {0..199}\nP(i) = pass.i -> Q(i) [] tock -> P(i)\n"
     "Q(i) = tock -> pass.((i + 1) % 200) -> P(i)\n"
     "IMPL = || i : {0..199} @ [{tock, pass.i, pass.((i + 1) % 200)}] if i == 0 then Q(i) else P(i)",
     400, 400},
    {"more rules than a dense row holds",
     "channel c : {0..39}.{0..19}\nP(i) = c.i?x -> c.((i + 1) % 40)!x -> P(i)\nS = c.1.7 -> P(0)\n"
     "IMPL = || i : {0..39} @ [{| c.i, c.((i + 1) % 40) |}] if i == 0 then (|~| x : {0..19} @ c.1!x -> P(0)) "
     "else P(i)",
     801, 801},
    {"a leaf with too many rules for tables",
     "channel c : {0..2499}\nchannel d\nIMPL = (c?x -> d -> STOP) [| {| c |} |] (c?x -> (x < 2 & d -> STOP))",
     5, 5},
    {"a state that is packed into a word",
     "channel s, t : {0..11}\nP(i) = s.i -> s.i -> s.i -> s.i -> t.i -> P(i)\nL = s?i -> s.i -> s.i -> s.i "
     "-> t.i -> L\n"
     "IMPL = (||| i : {0..11} @ (P(i) [| {| s, t |} |] P(i))) [| {| s, t |} |] L",
     49, 49},
    {"hidden links", BUFFERS(6) "IMPL = CHAIN", 729, 127},
    {"a compression", BUFFERS(4) "transparent normal\nIMPL = normal(CHAIN)", 31, 31},
    {"a compression of an endless process",
     "channel a\ntransparent sbisim\nP(n) = a -> P(n + 1)\nIMPL = sbisim(P(0)) [| {a} |] a -> STOP", 2, 2},
};

static void test_shapes(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        struct subject subject = subject_new(shapes[i].text, false);
        struct lts *expected = reference_lts(&subject);
        g_autoptr(GRand) random = g_rand_new_with_seed(i);
        for (int reduce = 0; reduce < 2; reduce++) {
            struct machine *machine = compile(&subject, (struct compile_options){.reduce = reduce});
            struct lts *got = lts_from_machine(machine, 0, subject.budget, NULL);
            uint32_t states = reduce ? shapes[i].reduced_states : shapes[i].states;
            EXPECT(got != NULL && diagnostics_count(subject.diagnostics) == 0, "%s has no error",
                   shapes[i].name);
            if (got != NULL) {
                EXPECT(got->state_count == states, "%s has %u states, not %u", shapes[i].name, states,
                       got->state_count);
                EXPECT(equivalent(expected, got, COMPRESSION_BRANCHING, subject.budget), "%s is bisimilar",
                       shapes[i].name);
                EXPECT(explains_a_walk(&subject, machine, random, true), "%s explains a walk",
                       shapes[i].name);
            }
            lts_free(got);
            machine_free(machine);
        }
        lts_free(expected);
        subject_clear(&subject);
    }
}

static void test_a_reached_error_surfaces_once(void)
{
    static const char *const contexts[] = {"C(0)", "C(0) [| {up} |] RUN({up})",
                                           "normal(C(0) \\ {up}) [ {} || {} ] STOP",
                                           "(up -> SKIP ||| SKIP) ; C(0)", "chase((C(0) ||| STOP) |\\ {})"};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(contexts); i++) {
        g_autofree char *text =
            g_strdup_printf("channel up\ntransparent normal, chase\nC(n) = 6 / (3 - n) > 0 & up -> C(n + 1)\n"
                            "IMPL = %s",
                            contexts[i / 4]);
        struct subject subject = subject_new(text, false);
        struct machine *machine =
            compile(&subject, (struct compile_options){.reduce = i % 2, .leaf_work = i % 4 / 2});
        EXPECT(machine != NULL && diagnostics_count(subject.diagnostics) == 0, "%s compiles",
               contexts[i / 4]);
        EXPECT(lts_from_machine(machine, 0, subject.budget, NULL) == NULL &&
                   diagnostics_error_count(subject.diagnostics) == 1,
               "%s reports its error", contexts[i / 4]);
        machine_free(machine);
        subject_clear(&subject);
    }
}

/* Each of the buffer's states has 150 successors with 150 steps each, of which the producer wants one. */
static void test_steps_that_no_partner_takes_are_not_evaluated(void)
{
    struct subject subject =
        subject_new("channel in, out : {0..149}\n"
                    "B(s) = #s < 3 & in?x -> B(s ^ <x>) [] #s > 0 & out!head(s) -> B(tail(s))\n"
                    "P(n) = in!n -> P((n + 1) % 150)\nIMPL = P(0) [| {| in |} |] B(<>)",
                    false);
    struct machine *machine = compile(&subject, (struct compile_options){.reduce = false});
    struct lts *got = lts_from_machine(machine, 0, subject.budget, NULL);
    EXPECT(got != NULL && got->state_count == 600, "the states are all found");
    EXPECT(budget_used(subject.budget) < 40 << 20, "it takes %zu bytes", budget_used(subject.budget));
    lts_free(got);
    machine_free(machine);
    subject_clear(&subject);
}

static void test_chase_keeps_one_tau(void)
{
    static const char *const operands[] = {"P", "P ||| P"};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        g_autofree char *text = g_strdup_printf("channel a, b, c\ntransparent chase\nP = (a -> P |~| b -> P) "
                                                "[] c -> STOP\nIMPL = chase(%s) \\ {b}",
                                                operands[i]);
        struct subject subject = subject_new(text, false);
        struct machine *machine = compile(&subject, (struct compile_options){.reduce = false});
        struct lts *got = lts_from_machine(machine, 0, subject.budget, NULL);
        EXPECT(got->first[1] == 1 && got->edges[0].event == EVENT_TAU, "chase(%s) starts with one tau",
               operands[i]);
        g_autoptr(GRand) random = g_rand_new_with_seed(i);
        EXPECT(explains_a_walk(&subject, machine, random, false), "chase(%s) explains a walk", operands[i]);
        lts_free(got);
        machine_free(machine);
        subject_clear(&subject);
    }
}

SUITE(TEST(test_random_machines_match_the_reference), TEST(test_shapes),
      TEST(test_a_reached_error_surfaces_once), TEST(test_steps_that_no_partner_takes_are_not_evaluated),
      TEST(test_chase_keeps_one_tau))
