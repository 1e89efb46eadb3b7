/* What decides whether a verdict on an imported model's ticks is its verdict in nanoseconds.
 * doc/proofs/ticks.md has the reasons. */
#ifndef UMLRT_IMPORT_TIMING_H
#define UMLRT_IMPORT_TIMING_H
#include <stdbool.h>
#include <stdint.h>

struct import_timing {
    int64_t tick;       /* in billionths: of a second, or of the model's own unit */
    bool is_tick_given; /* the user assumes that nothing happens in between */
    int64_t period; /* in ticks: the greatest common divisor of the model's durations, or 0 if it has none */
    int64_t longest,
        longest_of_all; /* in billionths: of the model's durations, and of the requirements' too */
    bool lacks_latency; /* messages take time, and nothing says how much */
    bool is_punctual;   /* each event is due at one instant, which is a multiple of the period */
    bool has_windows;   /* some event is on offer only until a certain time */
    bool has_waits;     /* some event is not on offer before a certain time */
    unsigned clocks;    /* how many durations can be under way at once, at most */
};
#endif
