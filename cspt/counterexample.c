#include "cspt/counterexample.h"

enum { MOST_SPELLED_TOCKS = 1000 };

struct counterexample *counterexample_new(enum counterexample_kind kind)
{
    struct counterexample *counterexample = g_new0(struct counterexample, 1);
    counterexample->kind = kind;
    counterexample->run = g_array_new(FALSE, FALSE, sizeof(struct run_step));
    counterexample->loop_start = COUNTEREXAMPLE_NO_LOOP;
    counterexample->needed = g_ptr_array_new_with_free_func(g_free);
    return counterexample;
}

void counterexample_free(struct counterexample *counterexample)
{
    if (counterexample == NULL)
        return;
    g_array_unref(counterexample->run);
    g_clear_pointer(&counterexample->waits, g_array_unref);
    g_free(counterexample->offered);
    g_ptr_array_unref(counterexample->needed);
    g_clear_pointer(&counterexample->hints, g_array_unref);
    g_free(counterexample);
}

void counterexample_add(struct counterexample *counterexample, struct run_step step, int64_t count)
{
    GArray *run = counterexample->run;
    if (counterexample->waits == NULL)
        counterexample->waits = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_assert(counterexample->waits->len == run->len && count >= 0);
    if (step.event == EVENT_TOCK && run->len > 0 && run->len != counterexample->loop_start &&
        g_array_index(run, struct run_step, run->len - 1).event == EVENT_TOCK) {
        g_array_index(counterexample->waits, int64_t, run->len - 1) += count;
    } else if (count > 0) {
        g_array_append_val(run, step);
        g_array_append_val(counterexample->waits, count);
    }
}

GArray *counterexample_ticks(const struct counterexample *counterexample, int64_t most)
{
    const struct run_step *run = (const struct run_step *)counterexample->run->data;
    for (size_t i = 0; counterexample->waits != NULL && i < counterexample->run->len; i++)
        if (run[i].event == EVENT_TOCK && (most -= counterexample_wait(counterexample, i)) < 0)
            return NULL;
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof *run);
    for (size_t i = 0; i < counterexample->run->len; i++)
        for (int64_t left = counterexample_wait(counterexample, i); left > 0; left--)
            g_array_append_val(ticks, run[i]);
    return ticks;
}

void counterexample_spell_out(struct counterexample *counterexample)
{
    GArray *ticks = counterexample_ticks(counterexample, MOST_SPELLED_TOCKS);
    if (ticks == NULL)
        return;
    size_t loop_start = 0;
    for (size_t i = 0; counterexample->loop_start != COUNTEREXAMPLE_NO_LOOP && i < counterexample->loop_start;
         i++)
        loop_start += counterexample_wait(counterexample, i);
    if (counterexample->loop_start != COUNTEREXAMPLE_NO_LOOP)
        counterexample->loop_start = loop_start;
    g_array_unref(counterexample->run);
    counterexample->run = ticks;
    g_clear_pointer(&counterexample->waits, g_array_unref);
}

event_id counterexample_end_at_event(struct counterexample *counterexample)
{
    for (GArray *run = counterexample->run; run->len > 0; g_array_set_size(run, run->len - 1))
        if (g_array_index(run, struct run_step, run->len - 1).event != EVENT_TAU)
            return g_array_index(run, struct run_step, run->len - 1).event;
    return EVENT_TAU;
}

const char *counterexample_kind_name(enum counterexample_kind kind)
{
    static const char *const names[] = {
        [COUNTEREXAMPLE_TRACE] = "trace",
        [COUNTEREXAMPLE_REFUSAL] = "refusal",
        [COUNTEREXAMPLE_DIVERGENCE] = "divergence",
        [COUNTEREXAMPLE_DEADLOCK] = "deadlock",
        [COUNTEREXAMPLE_TERMINATION] = "termination",
        [COUNTEREXAMPLE_TIMELOCK] = "timelock",
        [COUNTEREXAMPLE_NONDETERMINISM] = "nondeterminism",
        [COUNTEREXAMPLE_MISSING_TRACE] = "missing-trace",
        [COUNTEREXAMPLE_RUN] = "run",
        [COUNTEREXAMPLE_REVIVAL] = "revival",
    };
    return names[kind];
}
