/* Finding the stretches of a long run that repeat what has just happened, as a periodic timer's do. */
#ifndef FCVA_OUTPUT_REPEATS_H
#define FCVA_OUTPUT_REPEATS_H
#include "cspt/counterexample.h"

struct repeat {
    size_t length, times; /* both 0 if there is none worth folding */
};

/* The steps from `first` on repeat the `length` steps before it, which are at most `most`, so many times. The
 * last step of the run, and its loop, are never part of that. */
struct repeat repeat_at(const struct counterexample *run, size_t first, size_t most);
#endif
