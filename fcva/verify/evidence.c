/* A sequence of steps is a run of the system exactly if each component's share of it is a run of that
 * component. A long run of many components is replayed that way, since every step of the system's term would
 * cost as much as all its components. */
#include "fcva/verify/evidence.h"

#include "cctl2cspt/decide.h"
#include "cspt/reference/reference.h"
#include "fcva/verify/assembly.h"
#include "fcva/verify/whole.h"

/* Showing that nothing more can happen means exploring the system's term, which only few components allow. */
enum { MOST_EXPLORED_COMPONENTS = 8, MOST_REPLAY_WORK = 2000000, MOST_EXPLAINED_ELEMENTS = 4 };

void evidence_explain(json_t *described, const GPtrArray *sentences)
{
    for (guint i = 0; described != NULL && sentences != NULL && i < sentences->len; i++)
        field_append(described, "explanation", text_value(sentences->pdata[i]));
}

void evidence_explain_trace(const struct verification *verification, json_t *described,
                            const struct formula *formula, const struct counterexample *run)
{
    g_autoptr(GPtrArray) sentences = explain_broken_trace(formula, run->run, verification->search.budget);
    evidence_explain(described, sentences);
}

/* An item is a name, or has one. */
static void remove_named(json_t *items, const char *name)
{
    for (size_t i = json_array_size(items); i-- > 0;) {
        const json_t *item = json_array_get(items, i);
        if (g_strcmp0(json_string_value(json_is_string(item) ? item : json_object_get(item, "name")), name) ==
            0)
            json_array_remove(items, i);
    }
}

void evidence_omit_monitor(json_t *described, const struct entry *assumption)
{
    if (assumption->translation == NULL)
        return;
    const char *name = assumption->translation->monitor;
    remove_named(json_object_get(described, "initial_parts"), name);
    remove_named(json_object_get(described, "parts"), name);
    FOR_ITEMS (step, described, "steps") {
        remove_named(json_object_get(step, "by"), name);
        remove_named(json_object_get(step, "moves"), name);
    }
}

static uint32_t monitor_after(struct monitor *monitor, const GArray *run)
{
    uint32_t state = monitor_start(monitor);
    for (guint i = 0; i < run->len && state < MONITOR_BROKEN; i++)
        state = monitor_step(monitor, state, g_array_index(run, struct run_step, i).event);
    return state;
}

/* Checks what `kind` claims of the run's end as well, if that is a deadlock or a timelock. */
static GPtrArray *replay(const struct verification *verification, const struct process *process,
                         const struct counterexample *run, enum counterexample_kind kind)
{
    struct counterexample claimed = *run;
    claimed.kind =
        kind == COUNTEREXAMPLE_DEADLOCK || kind == COUNTEREXAMPLE_TIMELOCK ? kind : COUNTEREXAMPLE_RUN;
    struct assertion assertion = {.property = kind == COUNTEREXAMPLE_DEADLOCK   ? PROPERTY_TIMED_DEADLOCK_FREE
                                              : kind == COUNTEREXAMPLE_TIMELOCK ? PROPERTY_TIMELOCK_FREE
                                                                                : PROPERTY_FORMULA,
                                  .implementation = process};
    g_autofree char *problem = NULL;
    return process == NULL ? NULL
                           : reference_replay(verification->script, &assertion, &claimed, &problem,
                                              verification->diagnostics);
}

static json_t *describe(const struct verification *verification, const struct counterexample *run,
                        GPtrArray *replayed, const struct entry *broken, const struct decision *told)
{
    if (told != NULL)
        decision_choose_ending(
            told, verification->script, run->run, replayed,
            &(struct decide_options){.search = verification->search, .timelock_free = true});
    if (broken != NULL && monitor_after(broken->monitor, run->run) != MONITOR_BROKEN)
        return NULL;
    json_t *described = describe_counterexample(verification->model, run, replayed);
    for (size_t i = 0; i < verification->entry_count; i++) {
        if (entry_is_environment(&verification->entries[i]))
            evidence_omit_monitor(described, &verification->entries[i]);
    }
    if (broken != NULL)
        evidence_explain_trace(verification, described, broken->claim->formula, run);
    return described;
}

json_t *evidence_of_run(struct verification *verification, const struct counterexample *run,
                        const struct entry *broken, const struct decision *told)
{
    g_autoptr(GPtrArray) replayed = replay(verification, whole_process(verification), run, run->kind);
    return replayed == NULL ? NULL : describe(verification, run, replayed, broken, told);
}

static bool replay_shares(const struct verification *verification, const struct counterexample *run,
                          const GArray *movers)
{
    const struct ensemble *ensemble = verification->ensemble;
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func((GDestroyNotify)counterexample_free);
    for (guint i = 0; i < ensemble->elements->len; i++)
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
                                     : sharing_holders(&ensemble->sharing, taken->event);
        for (uint32_t i = 0; i < holders.count; i++)
            g_array_append_vals(((struct counterexample *)shares->pdata[holders.items[i]])->run, taken, 1);
    }
    for (guint i = 0; i < shares->len; i++) {
        g_autoptr(GPtrArray) replayed =
            replay(verification, whole_operand(verification, i), shares->pdata[i], COUNTEREXAMPLE_RUN);
        if (replayed == NULL)
            return false;
    }
    return true;
}

static void name_movers(const struct verification *verification, json_t *described, const GArray *run,
                        const GArray *movers)
{
    size_t index = 0;
    FOR_ITEMS (step, described, "steps") {
        if (g_array_index(run, struct run_step, index).event == EVENT_TAU && !field_has(step, "by")) {
            const struct element *mover =
                ensemble_element(verification->ensemble, g_array_index(movers, uint32_t, index));
            field_append(step, "by", text_value_take(assembly_element_name(verification, mover)));
        }
        index += MAX(1, field_number(step, "repeat"));
    }
}

json_t *evidence_of_walk(struct verification *verification, const struct walk *walk,
                         enum counterexample_kind kind, const struct entry *broken,
                         const struct decision *told)
{
    g_autoptr(GArray) movers = NULL;
    struct counterexample *run = walk == NULL ? NULL : walk_explain(walk, kind, &movers);
    if (run == NULL)
        return NULL;
    size_t count = verification->architecture->component_count;
    g_autoptr(GPtrArray) replayed = NULL;
    bool confirmed = false;
    if (count <= MOST_EXPLORED_COMPONENTS || count * count * (run->run->len + 1) <= MOST_REPLAY_WORK) {
        replayed = replay(verification, whole_process(verification), run,
                          count <= MOST_EXPLORED_COMPONENTS ? kind : COUNTEREXAMPLE_RUN);
        confirmed = replayed != NULL;
    } else {
        confirmed = replay_shares(verification, run, movers);
    }
    json_t *described = confirmed ? describe(verification, run, replayed, broken, told) : NULL;
    name_movers(verification, described, run->run, movers);
    counterexample_free(run);
    return described;
}

/* NULL unless the element refuses tock, and others refuse all that it offers. */
static char *why_stuck(const struct verification *verification, const struct walk *walk, uint32_t index)
{
    struct edges edges = walk_edges(walk, index);
    for (uint32_t i = 0; i < edges.count; i++) {
        if (walk_refuser(walk, edges.items[i].event) == UINT32_MAX)
            return NULL;
    }
    g_autofree char *name = assembly_element_name(verification, ensemble_element(walk->ensemble, index));
    if (edges.count == 0)
        return g_strdup_printf("%s can do nothing more, and does not let time pass.", name);
    const struct element *refuser =
        ensemble_element(walk->ensemble, walk_refuser(walk, edges.items[0].event));
    g_autofree char *other = assembly_element_name(verification, refuser);
    g_autofree char *event = model_event_name(verification->model, edges.items[0].event);
    return g_strdup_printf("%s lets no time pass until %s happens, which %s refuses.", name, event, other);
}

void evidence_explain_standstill(const struct verification *verification, json_t *described,
                                 const struct walk *walk)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < walk->ensemble->elements->len && sentences->len < MOST_EXPLAINED_ELEMENTS; i++) {
        char *sentence = why_stuck(verification, walk, i);
        if (sentence != NULL)
            g_ptr_array_add(sentences, sentence);
    }
    evidence_explain(described, sentences);
}
