#include "verify/zones/extend.h"

#include "verify/runs.h"

struct timed_step {
    int64_t time;
    struct run_step step;
};

/* Returns how long the run takes. */
static int64_t add_timed_steps(GArray *steps, const struct counterexample *run)
{
    int64_t time = 0;
    for (guint i = 0; i < run->run->len; i++) {
        struct timed_step timed = {time, g_array_index(run->run, struct run_step, i)};
        if (timed.step.event == EVENT_TOCK)
            time += counterexample_wait(run, i);
        else
            g_array_append_val(steps, timed);
    }
    return time;
}

static int by_time(const void *first, const void *second)
{
    int64_t left = ((const struct timed_step *)first)->time,
            right = ((const struct timed_step *)second)->time;
    return (left > right) - (left < right);
}

/* Adds a run of the group that refutes `goal`. */
static bool add_run_of_group(const struct zone_groups *groups, struct zone_searcher *searcher,
                             const GPtrArray *group, const struct goal *goal, size_t limit, GArray *steps)
{
    g_autofree struct event_set *shared = zone_groups_withheld(groups, group);
    struct zone_task task = {goal, group, shared, limit};
    struct zone_answer answer = zone_searcher_ask(searcher, task, NULL);
    bool found =
        answer.result.verdict == VERDICT_FAIL &&
        zone_task_confirm(groups->verifier, task, answer.result.counterexample, &answer.result.replayed);
    if (found)
        add_timed_steps(steps, answer.result.counterexample);
    zone_answer_clear(&answer);
    return found;
}

static bool listener_allows(const struct verifier *verifier, const struct element *listener,
                            const struct counterexample *run)
{
    const struct component *component = &verifier->architecture->components[listener->index];
    struct counterexample *share = counterexample_new(COUNTEREXAMPLE_RUN);
    for (guint i = 0; i < run->run->len; i++) {
        struct run_step step = g_array_index(run->run, struct run_step, i);
        if (step.event == EVENT_TOCK || event_set_has(component->alphabet, step.event))
            counterexample_add(share, step, counterexample_wait(run, i));
    }
    g_autoptr(GPtrArray) terms = runs_replay(verifier, component->process, share, COUNTEREXAMPLE_RUN, NULL);
    counterexample_free(share);
    return terms != NULL;
}

struct counterexample *zone_groups_extend(const struct zone_groups *groups, struct zone_searcher *searcher,
                                          const GPtrArray *scope, const struct counterexample *run,
                                          size_t limit)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct timed_step));
    int64_t end = add_timed_steps(steps, run), time = 0;
    struct formula_pool *pool = groups->verifier->claims->pool;
    /* AF[0,end-1] false breaks at the tock that reaches the end. */
    struct formula lasting = {FORMULA_EVENTUALLY, .all = true, .high = MAX(end, 1) - 1,
                              .right = formula_connect(pool, FORMULA_FALSE, NULL, NULL)};
    struct goal goal = {GOAL_TRACES, .formula = formula_new(pool, lasting)};
    for (guint i = 0; end > 0 && i < groups->scopes->len; i++) {
        const GPtrArray *group = groups->scopes->pdata[i];
        if (!g_ptr_array_find((GPtrArray *)scope, group->pdata[0], NULL) &&
            !add_run_of_group(groups, searcher, group, &goal, limit, steps))
            return NULL;
    }
    /* The sort is stable, and the other groups have no step at the very end. */
    g_array_sort(steps, by_time);
    struct counterexample *whole = counterexample_new(run->kind);
    for (guint i = 0; i <= steps->len; i++) {
        int64_t next = i < steps->len ? g_array_index(steps, struct timed_step, i).time : end;
        counterexample_add(whole, (struct run_step){EVENT_TOCK, EVENT_TOCK}, next - time);
        if (i < steps->len)
            counterexample_add(whole, g_array_index(steps, struct timed_step, i).step, 1);
        time = next;
    }
    for (guint i = 0; i < groups->listeners->len; i++) {
        if (!listener_allows(groups->verifier, groups->listeners->pdata[i], whole)) {
            counterexample_free(whole);
            return NULL;
        }
    }
    counterexample_spell_out(whole);
    return whole;
}
