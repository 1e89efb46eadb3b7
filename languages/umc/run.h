/* Runs compiled code on the cells of one object. One thread at a time may use a runner. */
#ifndef LANGUAGES_UMC_RUN_H
#define LANGUAGES_UMC_RUN_H
#include "languages/umc/system.h"

/* The work is that of all steps of one object from one state, counted in instructions and vector items. */
enum { UMC_MOST_WORK = 100 * 1000 * 1000, UMC_HEAVIEST_VECTOR = 1000 * 1000, UMC_DEEPEST_VECTOR = 100 };

/* A limit that the model has passed. Unlike a run-time error of the language, it ends the check. */
enum umc_limit {
    UMC_WITHIN_LIMITS,
    UMC_LIMIT_INTEGER,
    UMC_LIMIT_VECTOR,
    UMC_LIMIT_LOOP,
    UMC_LIMIT_ORDERS,
    UMC_LIMIT_BUDGET,
};
struct umc_fault {
    enum umc_limit limit;
    struct span span;
};
void umc_fault_report(struct umc_fault fault, struct diagnostics *diagnostics);

struct umc_send {
    uint32_t target;
    umc_value message;
};

struct umc_runner {
    const struct umc_system *system;
    struct umc_heap *heap;
    umc_value *stack;
    const struct datum *accept, *lost, *assign; /* the names, if some rule mentions them */

    /* Set these before a run. */
    uint32_t object;
    umc_value *cells;
    size_t queue_size;
    uint64_t work_limit; /* for the heap's `work` */
    umc_value locals[UMC_MOST_LOCALS];

    /* A run adds to these. */
    struct umc_send *sends; /* from the budget */
    size_t send_count;
    GPtrArray *labels;
    /* Why it ended early. */
    const struct datum *error;
    struct umc_fault fault;
};

/* Borrows its arguments. False once the budget has ended; clear it either way. */
bool umc_runner_start(struct umc_runner *runner, const struct umc_system *system, struct umc_heap *heap);
void umc_runner_clear(struct umc_runner *runner);

enum umc_ending {
    UMC_FINISHED,
    UMC_SUSPENDED, /* at a call; `*place` is where to go on */
    UMC_CANCELLED, /* by a run-time error, whose label is `error` */
    UMC_FAULTED,
};
/* Starts at `*place` with `*value` on the stack, and leaves the last value there. */
enum umc_ending umc_run(struct umc_runner *runner, uint32_t *place, umc_value *value);

/* Adds the labels that the rules give to the step as a whole; to taking or losing `message`. */
void umc_observe_step(struct umc_runner *runner);
void umc_observe_trigger(struct umc_runner *runner, umc_value message, bool is_lost);

/* Sets `used[cell]` for each cell that the code from `place` may read or write. */
void umc_mark_cells(const struct umc_system *system, uint32_t place, bool *used);
#endif
