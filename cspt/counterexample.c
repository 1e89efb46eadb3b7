#include "cspt/counterexample.h"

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
    g_free(counterexample->offered);
    g_ptr_array_unref(counterexample->needed);
    g_free(counterexample);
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
    };
    return names[kind];
}
