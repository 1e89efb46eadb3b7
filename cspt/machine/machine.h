/* The next-state interface: all that a search knows about a process. A front end embeds `struct machine` as
 * the first member of its own type. A state is `words` 64-bit words, and two states are the same exactly if
 * their words are. Any number of threads may expand states at once, each through a cursor of its own. */
#ifndef CSPT_MACHINE_MACHINE_H
#define CSPT_MACHINE_MACHINE_H
#include <glib.h>

#include "cspt/base/event.h"

/* The steps from a batch of states. Those of the i-th state are numbered from first[i] up to first[i + 1];
 * the target of step k is at targets + k * words. Valid until the cursor is used again. */
struct steps {
    const uint32_t *first;
    const event_id *events;
    const uint64_t *targets;
};

struct machine;
struct machine_cursor;

struct machine_operations {
    struct machine_cursor *(*open)(struct machine *machine);
    /* False if the machine cannot go on: either its budget has ended, or it has added an error to its
     * diagnostics. No verdict may be drawn then. */
    bool (*expand)(struct machine_cursor *cursor, const uint64_t *states, size_t count, struct steps *steps);
    void (*close)(struct machine_cursor *cursor);
    /* Optional. See machine_explain_lasso; `loop_start` is `length` for a path without a loop. Without this
     * operation the run is the path itself. */
    bool (*explain)(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                    size_t loop_start, GArray *run, size_t *index_in_run);
    void (*free)(struct machine *machine);
};

struct machine {
    const struct machine_operations *operations;
    uint32_t words;
    /* Only the lowest `bits` bits of a state, counted from word 0, are ever set. */
    uint32_t bits;
    const uint64_t *initial;
    /* Whether the words of a state depend on the order in which states were expanded. The order of a state's
     * steps never does. */
    bool on_demand;
};

static inline void machine_free(struct machine *machine)
{
    if (machine != NULL)
        machine->operations->free(machine);
}

/* Turns a path from the initial state (`length` events between `length` + 1 states) into the run of the
 * original process that it stands for, with every reduction undone and the causes of its taus, appended to
 * `run` (of struct run_step). If the path ends in a stable state, so does the run, which may take taus after
 * the path's last event. If `index_in_run` is given, it receives for each state of the path how many steps
 * of the run lead up to it. Fails like `expand`. */
bool machine_explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                     GArray *run, size_t *index_in_run);
/* The same for a path whose last state is its state number `loop_start`. The original may need several turns
 * of the loop to come back to a state; the run's own loop starts at index_in_run[loop_start]. */
bool machine_explain_lasso(struct machine *machine, const uint64_t *states, const event_id *events,
                           size_t length, size_t loop_start, GArray *run, size_t *index_in_run);
#endif
