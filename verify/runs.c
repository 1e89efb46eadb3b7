/* A sequence of steps is a run of the system exactly if each component's share of it is a run of that
 * component. A long run of many components is replayed that way, since every step of the system's term would
 * cost as much as all its components. */
#include "verify/runs.h"

#include "cctl2cspt/decide.h"
#include "cctl2cspt/formula/text.h"
#include "cspt/reference/reference.h"
#include "verify/terms.h"

/* Showing that nothing more can happen means exploring the system's term, which only few components allow. */
enum { MOST_EXPLORED_COMPONENTS = 8, MOST_REPLAY_WORK = 2000000, MOST_EXPLAINED_ELEMENTS = 4 };
/* The direct checker reads a run tock by tock. */
enum { MOST_EXPLAINED_TOCKS = 200000 };

static GPtrArray *when_broken(const struct formula *formula, const struct counterexample *run)
{
    uint64_t tocks = 0;
    for (guint i = 0; i < run->run->len; i++)
        if (g_array_index(run->run, struct run_step, i).event == EVENT_TOCK)
            tocks += counterexample_wait(run, i);
    g_autofree char *text = formula_excerpt(formula), *time = formula_time_text(formula, tocks);
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(sentences, g_strdup_printf("%s is broken at %s", text, time));
    return sentences;
}

void runs_explain_trace(const struct verifier *verifier, struct run *run, const struct formula *formula)
{
    g_autoptr(GArray) ticks = counterexample_ticks(run->steps, MOST_EXPLAINED_TOCKS);
    g_autoptr(GPtrArray) sentences = ticks == NULL
                                         ? when_broken(formula, run->steps)
                                         : explain_broken_trace(formula, ticks, verifier->search.budget);
    run_explain(run, sentences);
}

void runs_note_monitor(const struct verifier *verifier, struct run *run, const struct entry *assumption)
{
    script_lock(verifier->script);
    if (assumption->result->specification.translation != NULL)
        g_ptr_array_add(run->monitors, assumption->result->specification.translation->monitor);
    script_unlock(verifier->script);
}

bool runs_refute(const struct verifier *verifier, const struct run *run, const struct formula *formula)
{
    g_autoptr(GArray) ticks = counterexample_ticks(run->steps, MOST_EXPLAINED_TOCKS);
    return ticks != NULL && trace_refutes(formula, ticks, verifier->search.budget);
}

uint32_t runs_monitor_after(struct monitor *monitor, const struct counterexample *run)
{
    uint32_t state = monitor_start(monitor);
    for (guint i = 0; i < run->run->len && state < MONITOR_BROKEN; i++) {
        event_id event = g_array_index(run->run, struct run_step, i).event;
        state = event == EVENT_TOCK ? monitor_wait(monitor, state, counterexample_wait(run, i))
                                    : monitor_step(monitor, state, event);
    }
    return state;
}

GPtrArray *runs_replay(const struct verifier *verifier, const struct process *process,
                       const struct counterexample *run, enum counterexample_kind kind, char **problem)
{
    struct counterexample claimed = *run;
    claimed.kind =
        kind == COUNTEREXAMPLE_DEADLOCK || kind == COUNTEREXAMPLE_TIMELOCK ? kind : COUNTEREXAMPLE_RUN;
    struct assertion assertion = {.property = kind == COUNTEREXAMPLE_DEADLOCK   ? PROPERTY_TIMED_DEADLOCK_FREE
                                              : kind == COUNTEREXAMPLE_TIMELOCK ? PROPERTY_TIMELOCK_FREE
                                                                                : PROPERTY_FORMULA,
                                  .implementation = process};
    g_autofree char *ignored = NULL;
    return process == NULL ? NULL
                           : reference_replay(verifier->script, &assertion, &claimed,
                                              problem != NULL ? problem : &ignored, verifier->diagnostics);
}

static bool replay_shares(const struct verifier *verifier, const struct counterexample *run,
                          const GArray *movers)
{
    const struct topology *topology = verifier->topology;
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func((GDestroyNotify)counterexample_free);
    for (guint i = 0; i < topology->elements->len; i++)
        g_ptr_array_add(shares, counterexample_new(COUNTEREXAMPLE_RUN));
    for (guint step = 0; step < run->run->len; step++) {
        const struct run_step *taken = &g_array_index(run->run, struct run_step, step);
        for (guint i = 0; (taken->event == EVENT_TOCK || step == run->loop_start) && i < shares->len; i++) {
            struct counterexample *share = shares->pdata[i];
            share->loop_start = step == run->loop_start ? share->run->len : share->loop_start;
            g_array_append_vals(share->run, taken, taken->event == EVENT_TOCK);
        }
        struct holders holders = taken->event == EVENT_TAU
                                     ? (struct holders){&g_array_index(movers, uint32_t, step), 1}
                                     : sharing_holders(&topology->sharing, taken->event);
        for (uint32_t i = 0; i < holders.count; i++)
            g_array_append_vals(((struct counterexample *)shares->pdata[holders.items[i]])->run, taken, 1);
    }
    for (guint i = 0; i < shares->len; i++) {
        g_autoptr(GPtrArray) replayed =
            runs_replay(verifier, terms_of_element(verifier, i), shares->pdata[i], COUNTEREXAMPLE_RUN, NULL);
        if (replayed == NULL)
            return false;
    }
    return true;
}

/* Without the movers, only the whole term can be replayed. `*terms` may stay NULL. */
static bool is_confirmed(struct verifier *verifier, const struct counterexample *steps, const GArray *movers,
                         GPtrArray **terms)
{
    size_t count = verifier->architecture->component_count;
    bool few = movers == NULL || count <= MOST_EXPLORED_COMPONENTS;
    if (!few && count * count * (steps->run->len + 1) > MOST_REPLAY_WORK)
        return replay_shares(verifier, steps, movers);
    *terms =
        runs_replay(verifier, terms_of_system(verifier), steps, few ? steps->kind : COUNTEREXAMPLE_RUN, NULL);
    return *terms != NULL;
}

struct run *runs_confirm(struct verifier *verifier, struct counterexample *steps, GArray *movers,
                         struct run_purpose purpose)
{
    struct run *run = verification_add_run(verifier->verification, steps, NULL);
    run->movers = movers;
    if (!is_confirmed(verifier, steps, movers, &run->terms) ||
        (purpose.broken != NULL && runs_monitor_after(purpose.broken->monitor, steps) != MONITOR_BROKEN))
        return NULL;
    for (size_t i = 0; i < verifier->entry_count; i++)
        if (entry_is_environment(&verifier->entries[i]))
            runs_note_monitor(verifier, run, &verifier->entries[i]);
    if (purpose.broken != NULL)
        runs_explain_trace(verifier, run, purpose.broken->claim->formula);
    if (purpose.decision != NULL)
        decision_choose_ending(purpose.decision, verifier->script, steps->run, run->terms,
                               &(struct decide_options){.search = verifier->search, .timelock_free = true});
    return run;
}

struct run *runs_confirm_walk(struct verifier *verifier, const struct walk *walk,
                              enum counterexample_kind kind, struct run_purpose purpose)
{
    GArray *movers = NULL;
    struct counterexample *steps = walk == NULL ? NULL : walk_explain(walk, kind, &movers);
    return steps == NULL ? NULL : runs_confirm(verifier, steps, movers, purpose);
}

struct run *runs_confirm_violation(struct verifier *verifier, const struct walk *walk,
                                   const struct goal *goal)
{
    return runs_confirm_walk(
        verifier, walk, walk != NULL && walk->steps->len == 0 ? COUNTEREXAMPLE_RUN : COUNTEREXAMPLE_TRACE,
        (struct run_purpose){.broken = goal->kind == GOAL_TRACES ? goal->entry : NULL});
}

/* How many steps of the walk it takes to go wrong; 0 if it never does. */
static size_t steps_to_failure(const struct goal *goal, const struct walk *walk)
{
    struct monitor *monitor = goal->kind == GOAL_TRACES ? goal->entry->monitor : NULL;
    uint32_t state = monitor != NULL ? monitor_start(monitor) : 0;
    for (guint i = 0; i < walk->steps->len && state < MONITOR_BROKEN; i++) {
        event_id event = g_array_index(walk->steps, struct walk_step, i).event;
        state = monitor != NULL                      ? monitor_step(monitor, state, event)
                : event_set_has(goal->events, event) ? MONITOR_BROKEN
                                                     : 0;
        if (state == MONITOR_BROKEN)
            return i + 1;
    }
    return 0;
}

struct run *runs_confirm_if_violated(struct verifier *verifier, struct walk *walk, const struct goal *goal)
{
    size_t length = steps_to_failure(goal, walk);
    if (length == 0)
        return NULL;
    walk_truncate(walk, length);
    return runs_confirm_violation(verifier, walk, goal);
}

/* NULL unless the element refuses tock, and others refuse all that it offers. */
static char *why_stuck(const struct verifier *verifier, const struct walk *walk, uint32_t index)
{
    struct edges edges = walk_edges(walk, index);
    for (uint32_t i = 0; i < edges.count; i++) {
        if (walk_refuser(walk, edges.items[i].event) == UINT32_MAX)
            return NULL;
    }
    const char *name = verifier_element_name(verifier, index);
    if (edges.count == 0)
        return g_strdup_printf("%s can do nothing more, and does not let time pass.", name);
    const char *other = verifier_element_name(verifier, walk_refuser(walk, edges.items[0].event));
    g_autofree char *event = verifier_event_name(verifier, edges.items[0].event);
    return g_strdup_printf("%s lets no time pass until %s happens, which %s refuses.", name, event, other);
}

struct run *runs_confirm_standstill(struct verifier *verifier, const struct walk *walk,
                                    enum counterexample_kind kind)
{
    struct run *run = runs_confirm_walk(verifier, walk, kind, (struct run_purpose){0});
    for (guint i = 0;
         run != NULL && i < walk->topology->elements->len && run->explanation->len < MOST_EXPLAINED_ELEMENTS;
         i++) {
        char *sentence = why_stuck(verifier, walk, i);
        if (sentence != NULL)
            g_ptr_array_add(run->explanation, sentence);
    }
    return run;
}

/* Leaves the walk as it was. */
static struct run *confirm_endless_instant(struct verifier *verifier, struct walk *walk)
{
    size_t length = walk->steps->len;
    if (!walk_close_loop(walk))
        return NULL;
    struct run *run = runs_confirm_walk(verifier, walk, COUNTEREXAMPLE_TIMELOCK, (struct run_purpose){0});
    walk->loop_start = COUNTEREXAMPLE_NO_LOOP;
    walk_truncate(walk, length);
    return run;
}

struct run *runs_confirm_timelock(struct verifier *verifier, struct walk *walk)
{
    walk_free(verifier->locked);
    verifier->locked = walk;
    /* Going on until nothing urgent can happen shows who waits for whom. Or else it shows what goes round. */
    struct run *run =
        walk == NULL || walk_settle(walk, true) ? NULL : confirm_endless_instant(verifier, walk);
    return run != NULL ? run : runs_confirm_standstill(verifier, walk, COUNTEREXAMPLE_TIMELOCK);
}
