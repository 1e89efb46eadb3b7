#include "fcva/explore/replay.h"

#include "cspt/reference/interpreter.h"
#include "fcva/check_script.h"
#include "fcva/output/describe.h"
#include "fcva/output/fields.h"
#include "fcva/report/stored.h"

bool replay_assertion(struct walk *walk, size_t index, const struct search_options *search)
{
    struct script *script = walk->model->script;
    struct decision decision = check_script_assertion(script, index, search, walk->diagnostics);
    bool has_run = decision.result.counterexample != NULL && decision.result.replayed != NULL;
    if (has_run)
        walk_adopt(walk, g_steal_pointer(&decision.result.replayed), decision.result.counterexample);
    else
        diagnostics_error(walk->diagnostics, script_assertion(script, index)->span,
                          "there is no run to replay: the verdict is %s",
                          verdict_name(decision.result.verdict));
    decision_clear(&decision);
    return has_run;
}

static bool leaves_state(const struct model *model, struct run_step step)
{
    g_autoptr(json_t) described = describe_step(model, step, 0);
    return field_is(json_object_get(described, "about"), "kind", "exit");
}

/* A place in the search for a run: a term after so many stored steps, and how it was reached. */
struct place {
    const struct process *term;
    size_t done, previous;
    struct run_step step;
    int64_t wait;
};

static void take_path(struct counterexample *stored, const GArray *places, size_t last)
{
    const struct place *all = (const struct place *)places->data;
    size_t length = 0;
    for (size_t at = last; at != 0; at = all[at].previous)
        length++;
    g_array_set_size(stored->run, length);
    if (stored->waits != NULL)
        g_array_set_size(stored->waits, length);
    for (size_t at = last; at != 0; at = all[at].previous) {
        g_array_index(stored->run, struct run_step, --length) = all[at].step;
        if (stored->waits != NULL)
            g_array_index(stored->waits, int64_t, length) = all[at].wait;
    }
}

/* The explorer sees every state being left, and a check only those that its requirements name. This puts the
 * missing steps in, each as late as it can be. It changes nothing if the run does not fit. */
static void add_exits(const struct walk *walk, struct interpreter *interpreter, const struct process *process,
                      struct counterexample *stored)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct place));
    g_autoptr(GArray) pending = g_array_new(FALSE, TRUE, sizeof(size_t));
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_array_append_val(places, ((struct place){.term = process}));
    for (g_array_set_size(pending, 1); pending->len > 0;) {
        size_t at = g_array_index(pending, size_t, pending->len - 1);
        struct place place = g_array_index(places, struct place, at);
        g_array_set_size(pending, pending->len - 1);
        if (place.done == stored->run->len) {
            take_path(stored, places, at);
            return;
        }
        g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
        if (!reference_steps(walk->model->script, place.term, steps, walk->diagnostics))
            return;
        struct run_step wanted = g_array_index(stored->run, struct run_step, place.done);
        /* What is pushed last is tried first. */
        for (size_t matching = 0; matching <= 1; matching++) {
            for (size_t i = 0; i < steps->len; i++) {
                struct reference_step step = g_array_index(steps, struct reference_step, i);
                if (!(matching ? step.step.event == wanted.event && step.step.cause == wanted.cause
                               : leaves_state(walk->model, step.step)))
                    continue;
                int64_t wait = matching ? counterexample_wait(stored, place.done) : 1;
                const struct process *target = state_after_waiting(interpreter, step.target, wait - 1);
                size_t key[] = {(size_t)target, place.done + matching}, next = places->len;
                if (target == NULL || !g_hash_table_add(seen, g_bytes_new(key, sizeof key)))
                    continue;
                g_array_append_val(places, ((struct place){target, key[1], at, step.step, wait}));
                g_array_append_val(pending, next);
            }
        }
    }
}

/* Several runs may have the same steps. The claim of a deadlock or a timelock picks one that ends in it. */
static bool replay_run(struct walk *walk, const struct process *process, struct counterexample *stored)
{
    struct script *script = walk->model->script;
    if (walk->model->import != NULL) {
        struct interpreter *interpreter = interpreter_new(script, walk->diagnostics);
        add_exits(walk, interpreter, process, stored);
        interpreter_free(interpreter);
        stored->loop_start = COUNTEREXAMPLE_NO_LOOP;
    }
    struct assertion assertion = {.property = stored->kind == COUNTEREXAMPLE_TIMELOCK ? PROPERTY_TIMELOCK_FREE
                                              : script_is_timed(script) ? PROPERTY_TIMED_DEADLOCK_FREE
                                                                        : PROPERTY_DEADLOCK_FREE,
                                  .model = MODEL_FAILURES,
                                  .implementation = process};
    g_autofree char *problem = NULL;
    GPtrArray *terms = NULL;
    if (stored->kind == COUNTEREXAMPLE_TIMELOCK || stored->kind == COUNTEREXAMPLE_DEADLOCK)
        terms = reference_replay(script, &assertion, stored, &problem, walk->diagnostics);
    if (terms == NULL) {
        g_clear_pointer(&problem, g_free);
        assertion.property = PROPERTY_FORMULA;
        stored->kind = COUNTEREXAMPLE_RUN;
        terms = reference_replay(script, &assertion, stored, &problem, walk->diagnostics);
    }
    if (problem != NULL)
        diagnostics_error(walk->diagnostics, NO_SPAN, "this is not a run of the process: %s", problem);
    if (terms != NULL)
        walk_adopt(walk, terms, stored);
    return terms != NULL;
}

/* The first run of the result with this name, or of any result if the name is empty. */
static const json_t *stored_run(const json_t *answer, const char *name)
{
    static const char *const keys[] = {"counterexample", "local_counterexample", "witness"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        FOR_ITEMS (result, answer, "results")
            if ((*name == '\0' || field_is(result, "name", name)) && field_has(result, keys[i]))
                return json_object_get(result, keys[i]);
    return NULL;
}

bool replay_stored(struct walk *walk, const struct process *process, const char *arguments)
{
    struct diagnostics *diagnostics = walk->diagnostics;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(arguments, NULL, &words, NULL)) {
        diagnostics_error(diagnostics, NO_SPAN, "a quote is not closed");
        return false;
    }
    g_autoptr(json_t) answer = stored_answer_read(words[0], diagnostics);
    if (answer == NULL)
        return false;
    g_autofree char *name = g_strjoinv(" ", words + 1);
    const json_t *stored = stored_run(answer, name),
                 *tick = json_object_get(json_object_get(answer, "model"), "tick");
    const struct import *import = walk->model->import;
    if (tick != NULL && import != NULL &&
        !json_equal(tick, json_object_get(import_description(import), "tick"))) {
        diagnostic_hint(
            diagnostics_error(diagnostics, NO_SPAN, "the runs of '%s' are on other ticks", words[0]),
            "explore with --tick '%s', and the requirements after --with", field_text(tick, "text"));
        return false;
    }
    struct counterexample *run =
        stored == NULL ? NULL : describe_read_counterexample(walk->model->script, stored);
    if (stored == NULL)
        diagnostics_error(diagnostics, NO_SPAN, "'%s' has no run%s%s", words[0], *name == '\0' ? "" : " for ",
                          name);
    else if (run == NULL)
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "that run is not about this model's events"),
                        "explore the same model, with the same options, and its requirements after --with");
    bool replayed = run != NULL && replay_run(walk, process, run);
    counterexample_free(run);
    return replayed;
}
