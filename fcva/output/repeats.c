#include "fcva/output/repeats.h"

enum { LONGEST_PERIOD = 2000, FEWEST_TIMES = 3, FEWEST_STEPS = 24 };

static bool are_alike(const struct counterexample *run, size_t first, size_t second)
{
    const struct run_step *steps = (const struct run_step *)run->run->data;
    return steps[first].event == steps[second].event && steps[first].cause == steps[second].cause &&
           counterexample_wait(run, first) == counterexample_wait(run, second);
}

struct repeat repeat_at(const struct counterexample *run, size_t first, size_t most)
{
    size_t end = MIN(run->loop_start, run->run->len - 1);
    /* A period that starts with a wait ends with all that happens at its last instant. */
    if (first >= end || g_array_index(run->run, struct run_step, first).event != EVENT_TOCK)
        return (struct repeat){0};
    for (size_t length = 1; length <= MIN(most, LONGEST_PERIOD); length++) {
        size_t alike = 0;
        while (first + alike < end && are_alike(run, first + alike, first + alike - length))
            alike++;
        size_t times = alike / length;
        if (times >= FEWEST_TIMES && times * length >= FEWEST_STEPS)
            return (struct repeat){length, times};
    }
    return (struct repeat){0};
}
