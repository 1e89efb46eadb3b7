/* Formulas and delays on zones against the direct checker on ticks. With FCVA_TEST_SEED set, only that case
 * is tried, and it is printed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cctl2cspt/decide.h"
#include "cctl2cspt/zones/decide.h"
#include "cspt/compile/compile.h"
#include "cspt/compile/timed/process.h"
#include "cspt/reference/reference.h"
#include "tests/cctl2cspt/sample.h"
#include "tests/support/loaded.h"
#include "tests/support/random_clocks.h"
#include "tests/support/suite.h"

enum { MOST_STATES = 30000, MOST_ZONES = 3000, QUERIES_OF_A_NETWORK = 12 };

struct network {
    struct loaded loaded;
    const struct process *process;
    struct machine *machine;
    struct timed_automaton *automaton;
    unsigned *counts; /* by what was compared */
};
enum { PASSES, FAILURES, LOOPS, FINITE_DELAYS, INFINITE_DELAYS, JOINED, KINDS };

static struct location *start_of(struct timed_automaton *automaton, const void *process)
{
    return timed_process(automaton, process);
}

static void check_run(const struct network *network, struct zone_query query,
                      const struct zone_answer *answer, const char *name)
{
    const struct counterexample *run = answer->result.counterexample;
    EXPECT(run != NULL || answer->result.verdict == VERDICT_PASS, "%s has no run", name);
    if (run == NULL)
        return;
    g_autofree char *problem = NULL;
    g_autoptr(GPtrArray) terms = reference_replay(
        network->loaded.script,
        &(struct assertion){.property = PROPERTY_FORMULA, .implementation = network->process}, run, &problem,
        network->loaded.diagnostics);
    EXPECT(terms != NULL, "%s: %s", name, problem);
    network->counts[LOOPS] += run->loop_start != COUNTEREXAMPLE_NO_LOOP;
    const struct formula *formula = query.formula;
    /* A run to a position that breaks an invariant shows that by itself. */
    if (formula != NULL && formula->universal && formula->kind == FORMULA_ALWAYS &&
        formula->right->propositional)
        EXPECT(trace_refutes(formula, run->run, network->loaded.budget), "%s: its run shows nothing", name);
}

static void compare(const struct network *network, struct zone_query query, size_t abstraction,
                    const char *name)
{
    struct search_options search = {network->loaded.budget, 1, .state_limit = MOST_ZONES};
    struct zone_question question = {
        .start = start_of, .context = network->process, .only_abstraction = abstraction};
    struct zone_answer answer = decide_on_zones(network->automaton, question, query, &search, NULL);
    search.state_limit = MOST_STATES;
    struct decide_options options = {search, .timed = true, .timelock_free = true};
    struct decision expected =
        query.formula != NULL
            ? decide_formula(network->machine, query.formula, &options)
            : decide_delay(network->machine, query.from, query.to, query.greatest, &options);
    if (answer.result.verdict != VERDICT_UNKNOWN && expected.result.verdict != VERDICT_UNKNOWN) {
        EXPECT(answer.result.verdict == expected.result.verdict && answer.delay == expected.delay,
               "%s: %s, %" PRIu64 " on zones; %s, %" PRIu64 " on ticks", name,
               verdict_name(answer.result.verdict), answer.delay, verdict_name(expected.result.verdict),
               expected.delay);
        EXPECT(query.formula != NULL || expected.vacuous == (answer.result.counterexample == NULL), "%s",
               name);
        check_run(network, query, &answer, name);
        network->counts[query.formula != NULL ? (answer.result.verdict == VERDICT_PASS ? PASSES : FAILURES)
                        : answer.delay == DELAY_INFINITE ? INFINITE_DELAYS
                                                         : FINITE_DELAYS]++;
        network->counts[JOINED] += answer.abstraction > 0;
    }
    decision_clear(&expected);
    zone_answer_clear(&answer);
}

static void compare_query(const struct network *network, uint32_t seed)
{
    struct sample sample = sample_new(seed, (struct sample_shape){1, true});
    struct zone_query query = {.greatest = seed % 8 < 4};
    if (seed % 4 == 0) {
        query.from = seed % 3 == 0 ? sample_formula(&sample, 1) : sample_condition(&sample);
        query.to = sample_condition(&sample);
    } else {
        query.formula = sample_formula(&sample, 1 + seed % 3);
    }
    g_autofree char *first = formula_text(query.formula != NULL ? query.formula : query.from),
                    *second = query.to == NULL ? g_strdup("") : formula_text(query.to),
                    *name = g_strdup_printf("seed %u, %s %s", seed / QUERIES_OF_A_NETWORK, first, second);
    compare(network, query, seed % 5 == 0, name);
    sample_clear(&sample);
}

static bool is_timelock_free(const struct network *network)
{
    struct zone_answer answer = zones_decide(
        network->automaton,
        &(struct zone_question){ZONES_TIMELOCK_FREE, start_of, .context = network->process},
        &(struct search_options){network->loaded.budget, 1, .state_limit = MOST_ZONES / 10}, NULL);
    bool free = answer.result.verdict == VERDICT_PASS;
    zone_answer_clear(&answer);
    return free;
}

static void zones_agree_with_the_direct_checker(void)
{
    const char *chosen = g_getenv("FCVA_TEST_SEED");
    unsigned counts[KINDS] = {0}, rounds = chosen != NULL ? 1 : suite_rounds(400);
    for (uint32_t round = 0; round < rounds; round++) {
        /* Even seeds seldom stop time. The four events of the samples are the first that are declared. */
        uint32_t seed = chosen != NULL ? strtoul(chosen, NULL, 10) : 2 * round;
        g_autofree char *text = random_clocks_text(seed, (struct clock_shape){1, false});
        if (chosen != NULL)
            printf("\n%s", text);
        struct network network = {loaded_new(text, true, 0), .counts = counts};
        struct script *script = network.loaded.script;
        event_id first = EVENT_TAU;
        EXPECT(script_find_event(script, "e.0", &first) && first == SAMPLE_A, "e.0 is %u", first);
        network.process = loaded_process(&network.loaded, "IMPL");
        network.automaton = timed_automaton_new(script, network.loaded.budget);
        if (is_timelock_free(&network))
            network.machine = compile_process(script, network.process,
                                              &(struct compile_options){.budget = network.loaded.budget},
                                              network.loaded.diagnostics);
        for (uint32_t i = 0; network.machine != NULL && i < QUERIES_OF_A_NETWORK; i++)
            compare_query(&network, seed * QUERIES_OF_A_NETWORK + i);
        machine_free(network.machine);
        timed_automaton_free(network.automaton);
        loaded_clear(&network.loaded);
    }
    for (size_t kind = 0; chosen == NULL && kind < KINDS; kind++)
        EXPECT(counts[kind] > rounds / 8, "only %u cases of kind %zu", counts[kind], kind);
}

SUITE(TEST(zones_agree_with_the_direct_checker))
