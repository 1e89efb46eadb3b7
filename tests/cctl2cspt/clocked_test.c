/* The monitor with clocks, and long waits of the one without, against that one tock by tock. */
#include "cctl2cspt/monitor.h"
#include "cctl2cspt/monitor/clocked.h"
#include "cspt/compile/timed/cases.h"
#include "cspt/compile/timed/process.h"
#include "tests/cctl2cspt/sample.h"
#include "tests/support/loaded.h"
#include "tests/support/suite.h"

enum { WALKS = 12, WALK_LENGTH = 14, LONGEST_WAIT = 10 };

struct walker {
    struct timed_automaton *automaton;
    const struct process *anything;
    struct sample *sample;
    struct monitor *monitor;
    struct clocked_monitor *clocked;
    enum watch watch;
    struct location *location;
    int64_t values[MOST_CLOCKS + 1];
    bool agrees;
};

static void pin(const struct walker *walker, struct cases *cases)
{
    cases_start(cases, walker->automaton, walker->location->clock_count);
    for (size_t i = 1; i <= walker->location->clock_count; i++)
        cases->low[i] = cases->high[i] = walker->values[i];
}

/* False if no edge on the event is enabled. */
static bool take(struct walker *walker, event_id event)
{
    struct timed_edges edges = timed_edges_on(walker->automaton, walker->location, event);
    struct timed_edge *enabled = NULL;
    struct cases cases;
    pin(walker, &cases);
    for (size_t i = 0; i < edges.count; i++) {
        if (cases_hold(&cases, edges.at[i].guard, walker->automaton->identity)) {
            walker->agrees &= enabled == NULL;
            enabled = &edges.at[i];
        }
    }
    if (enabled == NULL)
        return false;
    walker->location = timed_follow(walker->automaton, walker->location, enabled);
    for (size_t i = 1; i <= walker->location->clock_count; i++)
        walker->values[i] = cases.low[enabled->sources[i] & SOURCE_CLOCK];
    return true;
}

static bool allows(struct walker *walker, event_id event)
{
    struct timed_automaton *automaton = walker->automaton;
    bool happens = false;
    if (event == EVENT_TOCK) {
        struct cases cases;
        pin(walker, &cases);
        happens =
            !walker->location->kind->stops_time(automaton, walker->location, &cases, automaton->identity);
        for (size_t i = 1; i <= walker->location->clock_count; i++)
            walker->values[i]++;
        if (happens)
            take(walker, EVENT_TAU);
    } else {
        happens = take(walker, event);
    }
    bool breaks = walker->location == automaton->broken;
    walker->agrees &= walker->watch == WATCH_RESTRICTS ? !breaks : happens;
    return happens && !breaks;
}

static void walk_once(struct walker *walker)
{
    GRand *random = walker->sample->random;
    uint32_t state = monitor_start(walker->monitor);
    walker->location = clocked_monitor_watch(walker->automaton, walker->clocked,
                                             timed_process(walker->automaton, walker->anything));
    memset(walker->values, 0, sizeof walker->values);
    walker->agrees &= (state == MONITOR_BROKEN) == (walker->location == walker->automaton->broken);
    for (int turn = 0; turn < WALK_LENGTH && state != MONITOR_BROKEN && walker->agrees; turn++) {
        bool waits = g_rand_int_range(random, 0, 5) < 2;
        event_id event = waits ? EVENT_TOCK : SAMPLE_A + (event_id)g_rand_int_range(random, 0, SAMPLE_EVENTS);
        int count = waits && g_rand_boolean(random) ? g_rand_int_range(random, 1, LONGEST_WAIT) : 1;
        uint32_t after_wait = monitor_wait(walker->monitor, state, count);
        for (int i = 0; i < count && state != MONITOR_BROKEN && walker->agrees; i++) {
            state = monitor_step(walker->monitor, state, event);
            walker->agrees &= allows(walker, event) == (state != MONITOR_BROKEN);
        }
        walker->agrees &= !waits || after_wait == state;
    }
}

static void walk(void *walker)
{
    for (int i = 0; i < WALKS; i++)
        walk_once(walker);
}

static void it_breaks_where_the_explicit_monitor_does(void)
{
    struct loaded loaded = loaded_new(SAMPLE_SCRIPT, true, 0);
    const struct process *anything = loaded_process(&loaded, "RUN({a, b, c, d})");
    unsigned compared = 0, rounds = suite_rounds(4000);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        struct sample sample = sample_new(seed, (struct sample_shape){1, true});
        const struct formula *formula = sample_safety_formula(&sample, 3);
        struct walker walker = {timed_automaton_new(loaded.script, sample.budget),
                                anything,
                                &sample,
                                monitor_new(formula, sample.budget),
                                .watch = seed % 2 == 0 ? WATCH_TRACES : WATCH_RESTRICTS,
                                .agrees = true};
        if (walker.monitor != NULL) {
            walker.clocked = clocked_monitor_new(formula, walker.watch);
            compared += timed_try(walker.automaton, walk, &walker);
            g_autofree char *text = formula_text(formula);
            EXPECT(walker.agrees, "seed %u: %s", seed, text);
        }
        timed_automaton_free(walker.automaton);
        clocked_monitor_free(walker.clocked);
        monitor_free(walker.monitor);
        sample_clear(&sample);
    }
    EXPECT(compared > rounds / 2, "only %u were compared", compared);
    loaded_clear(&loaded);
}

SUITE(TEST(it_breaks_where_the_explicit_monitor_does))
