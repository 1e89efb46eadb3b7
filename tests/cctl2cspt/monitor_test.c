/* T(phi) by three routes: the explicit monitor against the naive evaluator, and the CSP+T text against the
 * monitor. On the way, each formula is written out and read again. */
#include <string.h>

#include "cctl2cspt/claims.h"
#include "cctl2cspt/decide.h"
#include "cctl2cspt/monitor.h"
#include "cctl2cspt/translate.h"
#include "cspt/base/numbering.h"
#include "cspt/compile/compile.h"
#include "cspt/reference/reference.h"
#include "tests/cctl2cspt/naive.h"
#include "tests/support/suite.h"

struct pair {
    uint32_t state, monitor;
};

/* A run of the machine that breaks the monitor, or NULL. */
static GArray *breaking_run(const struct sample *sample, struct monitor *monitor)
{
    struct numbering *pairs = numbering_new(sizeof(struct pair), sample->budget);
    g_autoptr(GArray) arrivals = g_array_set_size(g_array_new(false, true, sizeof(struct lts_edge)), 1);
    numbering_add(pairs, &(struct pair){0, monitor_start(monitor)}, sizeof(struct pair));
    GArray *run = NULL;
    for (uint32_t i = 0; i < numbering_count(pairs) && run == NULL; i++) {
        struct pair at = *(const struct pair *)numbering_key(pairs, i, NULL);
        if (at.monitor == MONITOR_BROKEN) {
            run = g_array_new(false, false, sizeof(struct run_step));
            for (uint32_t k = i; k != 0; k = g_array_index(arrivals, struct lts_edge, k).target)
                g_array_prepend_val(
                    run, ((struct run_step){.event = g_array_index(arrivals, struct lts_edge, k).event}));
            continue;
        }
        LTS_FOR_EDGES (edge, sample->lts, at.state)
            if (numbering_add(pairs,
                              &(struct pair){edge->target, monitor_step(monitor, at.monitor, edge->event)},
                              sizeof at) == arrivals->len)
                g_array_append_val(arrivals, ((struct lts_edge){edge->event, i}));
    }
    numbering_free(pairs);
    return run;
}

static event_id conceal_d(event_id event, void *context)
{
    (void)context;
    return event == SAMPLE_A + 3 ? EVENT_TAU : event;
}

static bool naively_holds(const struct sample *sample, const struct formula *formula)
{
    struct naive *naive = naive_new(sample, true);
    bool holds = naive_holds(naive, formula, naive_start(naive));
    naive_free(naive);
    return holds;
}

static void monitors_know_their_fragment(void)
{
    unsigned counts[FRAGMENT_EXACT + 1] = {0}, rounds = suite_rounds(3000);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        struct sample sample = sample_new(seed, (struct sample_shape){7, true});
        const struct formula *formula =
            seed % 8 == 0 ? sample_formula(&sample, 2) : sample_safety_formula(&sample, 3);
        g_autofree char *text = formula_text(formula), *reason = NULL;
        enum fragment fragment = formula_fragment(formula, &reason);
        counts[fragment]++;
        EXPECT((reason == NULL) == (fragment == FRAGMENT_EXACT) &&
                   (formula->universal || fragment == FRAGMENT_NONE),
               "seed %u: %s", seed, text);
        struct monitor *monitor = monitor_new(formula, sample.budget);
        g_autoptr(GArray) run = monitor == NULL ? NULL : breaking_run(&sample, monitor);
        if (fragment == FRAGMENT_EXACT || (fragment == FRAGMENT_SUFFICIENT && run == NULL))
            EXPECT(naively_holds(&sample, formula) == (run == NULL), "seed %u: %s", seed, text);
        g_autoptr(GPtrArray) words = run == NULL ? NULL : explain_broken_trace(formula, run, sample.budget);
        EXPECT(run == NULL || words->len > 0, "seed %u: no words for %s", seed, text);
        monitor_free(monitor);
        sample_clear(&sample);
    }
    EXPECT(counts[FRAGMENT_EXACT] > rounds / 3 && counts[FRAGMENT_SUFFICIENT] > 0, "%u exact",
           counts[FRAGMENT_EXACT]);
}

static void foreign_events_matter_only_where_it_is_said(void)
{
    for (uint32_t seed = 0; seed < suite_rounds(1000); seed++) {
        struct sample sample = sample_new(seed, (struct sample_shape){7, true}), concealed = sample;
        const struct formula *formula = sample_safety_formula(&sample, 2);
        concealed.lts = lts_relabel(sample.lts, conceal_d, NULL, sample.budget);
        if (!formula_sees_other_events(formula))
            EXPECT(naively_holds(&sample, formula) == naively_holds(&concealed, formula), "seed %u", seed);
        lts_free(concealed.lts);
        sample_clear(&sample);
    }
}

struct loaded {
    struct diagnostics *diagnostics;
    struct script *script;
    struct requirements *requirements;
    struct claims *claims;
};

static struct loaded load(const struct sample *sample, const char *formula)
{
    struct loaded loaded = {.diagnostics = diagnostics_new()};
    g_autofree char *props = sample_props_text(sample),
                    *text = g_strdup_printf("%ssystem { require It: initially %s }", props, formula);
    loaded.script =
        script_load(source_from_text("sample.cspt", SAMPLE_SCRIPT),
                    &(struct script_options){.timed = true, .budget = sample->budget}, loaded.diagnostics);
    for (event_id event = SAMPLE_A, found = 0; event < SAMPLE_A + SAMPLE_EVENTS; event++)
        EXPECT(script_find_event(loaded.script, sample_event_name(event), &found) && found == event,
               "event %u", event);
    loaded.requirements = requirements_parse(source_from_text("sample.cctl", text), loaded.diagnostics);
    if (loaded.requirements != NULL)
        loaded.claims = claims_bind(loaded.requirements, loaded.script, NULL, loaded.diagnostics);
    return loaded;
}

static void unload(struct loaded *loaded, uint32_t seed)
{
    g_autofree char *problems = diagnostics_text(loaded->diagnostics);
    EXPECT(diagnostics_count(loaded->diagnostics) == 0, "seed %u: %s", seed, problems);
    claims_free(loaded->claims);
    script_free(loaded->script);
    requirements_free(loaded->requirements);
    diagnostics_free(loaded->diagnostics);
}

static void formulas_mean_the_same_when_read_again(void)
{
    for (uint32_t seed = 0; seed < suite_rounds(300); seed++) {
        struct sample sample = sample_new(seed, (struct sample_shape){5, false});
        const struct formula *formula = sample_formula(&sample, 4);
        g_autofree char *text = formula_text(formula);
        struct loaded loaded = load(&sample, text);
        g_autofree char *again = loaded.claims == NULL ? NULL : formula_text(loaded.claims->items[0].formula);
        if (EXPECT(g_strcmp0(text, again) == 0, "seed %u: %s became %s", seed, text, again) &&
            loaded.claims != NULL)
            EXPECT(naively_holds(&sample, formula) == naively_holds(&sample, loaded.claims->items[0].formula),
                   "seed %u: %s", seed, text);
        unload(&loaded, seed);
        sample_clear(&sample);
    }
}

static const struct process *process_named(struct loaded *loaded, const char *name)
{
    const struct value *value = script_evaluate_text(loaded->script, name, loaded->diagnostics);
    return value == NULL ? NULL : script_process(loaded->script, value, NO_SPAN, loaded->diagnostics);
}

/* The visible steps of a term after any taus, by event, and whether it can refuse them all. */
struct offers {
    const struct process *after[SAMPLE_A + SAMPLE_EVENTS];
    bool can_stop, has_tau;
};

static void collect_offers(struct loaded *loaded, const struct process *process, struct offers *offers)
{
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct reference_step));
    reference_steps(loaded->script, process, steps, loaded->diagnostics);
    offers->can_stop |= steps->len == 0;
    for (guint i = 0; i < steps->len; i++) {
        struct reference_step step = g_array_index(steps, struct reference_step, i);
        offers->has_tau |= step.step.event == EVENT_TAU;
        if (step.step.event == EVENT_TAU)
            collect_offers(loaded, step.target, offers);
        else
            offers->after[step.step.event] = step.target;
    }
}

enum { SPECIFICATION, MONITOR, LENIENT, PROCESSES };

/* Compares the processes with the monitor's state, and returns an event that they allow, or EVENT_TAU. */
static event_id compare_offers(struct sample *sample, struct loaded *loaded, struct monitor *monitor,
                               uint32_t state, const struct offers offers[PROCESSES], const char *text)
{
    static const event_id events[] = {EVENT_TOCK,   EVENT_TOCK,   SAMPLE_A,
                                      SAMPLE_A + 1, SAMPLE_A + 2, SAMPLE_A + 3};
    event_id chosen = EVENT_TAU;
    for (size_t i = 0, first = g_rand_int(sample->random); i < G_N_ELEMENTS(events); i++) {
        event_id event = events[(first + i) % G_N_ELEMENTS(events)];
        bool allowed = state != MONITOR_BROKEN && monitor_step(monitor, state, event) != MONITOR_BROKEN;
        bool agree = (offers[SPECIFICATION].after[event] != NULL) == allowed &&
                     (offers[MONITOR].after[event] != NULL) == allowed &&
                     (offers[LENIENT].after[event] != NULL) == (state != MONITOR_BROKEN);
        if (!EXPECT(agree, "%s at %s", text, sample_event_name(event)))
            return EVENT_TAU;
        struct offers beyond = {0};
        if (!allowed && state != MONITOR_BROKEN) {
            collect_offers(loaded, offers[LENIENT].after[event], &beyond);
            EXPECT(beyond.can_stop, "%s goes on after it is broken", text);
        }
        chosen = allowed ? event : chosen;
    }
    EXPECT(offers[SPECIFICATION].can_stop == (chosen == EVENT_TAU || !monitor_owes(monitor, state)),
           "refusals of %s", text);
    EXPECT(!offers[MONITOR].has_tau && !offers[LENIENT].has_tau, "taus in %s", text);
    return chosen;
}

static void walk_together(struct sample *sample, struct loaded *loaded, const struct formula *formula,
                          const struct translation *translation)
{
    g_autofree char *text = formula_text(formula);
    struct monitor *monitor = monitor_new(formula, sample->budget);
    uint32_t state = monitor_start(monitor);
    EXPECT(translation->broken_at_start == (state == MONITOR_BROKEN), "%s", text);
    const struct process *terms[] = {process_named(loaded, translation->specification),
                                     process_named(loaded, translation->monitor),
                                     process_named(loaded, translation->lenient)};
    for (unsigned length = 0; length < 25 && diagnostics_count(loaded->diagnostics) == 0; length++) {
        struct offers offers[PROCESSES] = {0};
        for (size_t i = 0; i < PROCESSES; i++)
            collect_offers(loaded, terms[i], &offers[i]);
        event_id event = compare_offers(sample, loaded, monitor, state, offers, text);
        if (event == EVENT_TAU)
            break;
        state = monitor_step(monitor, state, event);
        for (size_t i = 0; i < PROCESSES; i++)
            terms[i] = offers[i].after[event];
    }
    monitor_free(monitor);
}

static void expect_same_failures(struct sample *sample, struct loaded *loaded, const struct formula *formula,
                                 const struct translation *translation, const struct event_set *alphabet)
{
    struct monitor *monitor = monitor_new(formula, sample->budget);
    struct machine *machines[] = {
        monitor_as_specification(monitor, alphabet),
        compile_process(loaded->script, process_named(loaded, translation->specification),
                        &(struct compile_options){.on_demand = true, .budget = sample->budget},
                        loaded->diagnostics)};
    for (size_t i = 0; i < 2 && machines[1] != NULL; i++) {
        struct check check = {.property = PROPERTY_REFINEMENT,
                              .model = MODEL_FAILURES,
                              .specification = machines[i],
                              .implementation = machines[1 - i]};
        struct check_result result = check_machines(
            &check, &(struct search_options){.budget = sample->budget, .threads = 1, .state_limit = 200});
        EXPECT(result.verdict != VERDICT_FAIL, "%s", translation->text);
        check_result_clear(&result);
    }
    machine_free(machines[0]);
    machine_free(machines[1]);
    monitor_free(monitor);
}

static void the_text_is_the_monitor(void)
{
    g_autofree struct event_set *alphabet =
        event_set_new((const event_id[]){SAMPLE_A, SAMPLE_A + 1, SAMPLE_A + 2, SAMPLE_A + 3}, SAMPLE_EVENTS);
    for (uint32_t seed = 0; seed < suite_rounds(250); seed++) {
        struct sample sample = sample_new(seed, (struct sample_shape){1, true});
        const struct formula *formula = sample_safety_formula(&sample, 3);
        struct loaded loaded = load(&sample, "true");
        struct translation *translation = translate_formula(loaded.script, formula, alphabet, "It\n{- (0)");
        if (translation != NULL &&
            script_extend(loaded.script, source_from_text("T", translation->text), loaded.diagnostics)) {
            walk_together(&sample, &loaded, formula, translation);
            if (seed % 4 == 0)
                expect_same_failures(&sample, &loaded, formula, translation, alphabet);
        }
        translation_free(translation);
        unload(&loaded, seed);
        sample_clear(&sample);
    }
}

/* The number of states of a formula's monitor, and the length of its text. */
static void measure(const char *text, uint32_t *states, size_t *length)
{
    struct sample sample = sample_new(0, (struct sample_shape){1, true});
    struct loaded loaded = load(&sample, text);
    const struct formula *formula = loaded.claims->items[0].formula;
    g_autofree struct event_set *alphabet = formula_events(formula);
    struct translation *translation = translate_formula(loaded.script, formula, alphabet, "It");
    struct monitor *monitor = monitor_new(formula, sample.budget);
    struct machine *machine = monitor_as_machine(monitor, alphabet);
    struct lts *lts = lts_from_machine(machine, 20000, sample.budget, NULL);
    *states = lts == NULL ? UINT32_MAX : lts->state_count;
    *length = strlen(translation->text);
    lts_free(lts);
    machine_free(machine);
    monitor_free(monitor);
    translation_free(translation);
    unload(&loaded, 0);
    sample_clear(&sample);
}

static void overlapping_obligations_are_merged(void)
{
    static const struct {
        const char *before, *after;
    } rows[] = {{"AG (a -> AF[0,", "] b)"},        {"AG (a -> AG[1,", "] !b)"},
                {"AG (a -> AG[", ",inf] !b)"},     {"AG (a -> A[!c U[0,", "] b])"},
                {"AG (a -> A[!c W[", ",inf] b])"}, {"AG (a -> !EF[0,", "] b)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *small = g_strconcat(rows[i].before, "10", rows[i].after, NULL),
                        *large = g_strconcat(rows[i].before, "1000", rows[i].after, NULL);
        uint32_t states = 0;
        size_t small_length = 0, large_length = 0;
        measure(small, &states, &small_length);
        measure(large, &states, &large_length);
        EXPECT(states <= 2 * 1002 && large_length <= small_length + 12, "%s: %u states, %zu bytes", large,
               states, large_length);
    }
}

SUITE(TEST(monitors_know_their_fragment), TEST(foreign_events_matter_only_where_it_is_said),
      TEST(formulas_mean_the_same_when_read_again), TEST(the_text_is_the_monitor),
      TEST(overlapping_obligations_are_merged))
