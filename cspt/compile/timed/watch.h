/* A process in step with a deterministic watcher of its visible events.
 *
 * For each event, the guards of a watcher's edges are disjoint, and the edges are made with their targets.
 * Those on EVENT_OTHER stand for every event that has none of its own. An edge on tock says where a tock
 * would break the watcher, and its taus are silent. With no edge on EVENT_OTHER, it holds the process still.
 */
#ifndef CSPT_COMPILE_TIMED_WATCH_H
#define CSPT_COMPILE_TIMED_WATCH_H
#include "cspt/compile/timed/automaton.h"

enum watch {
    WATCH_RESTRICTS, /* what would break the watcher cannot happen */
    WATCH_TRACES,    /* it leads to the broken location */
    /* So does a tau whose cause is CAUSE_REFUSAL, from a stable state that refuses more than the watcher
       allows. */
    WATCH_FAILURES,
};

struct location *timed_watch(struct timed_automaton *automaton, enum watch watch, struct location *process,
                             struct location *watcher);
/* The two halves of such a location. */
struct location *timed_watched(const struct location *location);
struct location *timed_watcher(const struct location *location);

/* The watcher that allows the traces and failures of a closed process. It follows all the states that the
 * process may be in, so it gives up if those have ever more clocks. */
struct location *timed_specification(struct timed_automaton *automaton, struct location *process);
#endif
