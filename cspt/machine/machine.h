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
    /* Optional. Turns a path (`length` events between `length` + 1 states) into the run of the original
     * process that it stands for, with every reduction undone and the causes of its taus, appended to `run`
     * (of struct run_step). If `index_in_run` is given, it receives for each state of the path how many
     * steps of the run lead up to it. Without this operation the run is the path itself. */
    bool (*explain)(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                    GArray *run, size_t *index_in_run);
    void (*free)(struct machine *machine);
};

struct machine {
    const struct machine_operations *operations;
    uint32_t words;
    /* Only the lowest `bits` bits of a state, counted from word 0, are ever set. */
    uint32_t bits;
    const uint64_t *initial;
};

static inline void machine_free(struct machine *machine)
{
    if (machine != NULL)
        machine->operations->free(machine);
}

/* operations->explain, or its default. */
bool machine_explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                     GArray *run, size_t *index_in_run);
#endif
