/* A timed automaton in discrete time, built as far as it is explored. Its locations are process terms without
 * their ages; the ages are clocks, which guards compare with constants.
 *
 * Each location numbers its own clocks from 1, and has only those that are live. Clock 0 is always zero. An
 * edge says for each clock of its target which clock of its source it copies, so a reset copies clock 0.
 * A tock adds 1 to every clock and never changes the location.
 *
 * Everything lasts as long as the automaton, which one thread at a time may use. No function returns a
 * failure: it gives up by jumping back to timed_try, so callers keep their memory in the automaton's arena or
 * in something that outlives the try. */
#ifndef CSPT_COMPILE_TIMED_AUTOMATON_H
#define CSPT_COMPILE_TIMED_AUTOMATON_H
#include <setjmp.h>

#include "cspt/base/arena.h"
#include "cspt/script.h"

enum { MOST_CLOCKS = 96 };
/* Both leave room to add three bounds without overflow. */
#define LARGEST_CONSTANT (INT64_C(1) << 56)
#define NO_BOUND (INT64_C(1) << 61)

/* The valuations in which each listed clock lies from `low` to `high`, both included. */
struct box {
    size_t count;
    struct clock_range {
        size_t clock;
        int64_t low, high;
    } ranges[];
};
extern const struct box BOX_EVERYTHING;

/* The clock that is copied, and SOURCE_MOVED if the copy belongs to a sequential process that has moved. */
typedef uint8_t clock_source;
enum { SOURCE_CLOCK = 0x7f, SOURCE_MOVED = 0x80 };

/* What the future asks of a clock before it is reset. */
struct clock_use {
    int64_t lower; /* the greatest c in a guard x >= c, or 0 */
    int64_t upper; /* the greatest c in a guard x <= c, or -1; the guards of tock count too */
    /* If not 0, a timeout at this value has no edge of its own, and a run of the process has to add it. */
    int64_t folded_timeout;
    int64_t deadline; /* if not 0, the value at which it stops time here */
};

/* For a clock whose guards may also be negated. */
static inline void clock_use_both_ways(struct clock_use *use)
{
    use->lower = MAX(use->lower, use->upper + 1);
    use->upper = use->lower - 1;
}

/* Causes of taus that are no steps of the process. A silent edge is a change that a tock has brought about.
 */
enum { CAUSE_SILENT = EVENT_TOCK, CAUSE_REFUSAL = EVENT_OTHER };

struct timed_edge {
    event_id event, cause;
    const struct box *guard;
    struct location *target;     /* NULL until it is followed */
    const clock_source *sources; /* by the target's clock, from 0 */
    /* These tell the kind of the source how to follow it. */
    void *via;
    uint32_t index, form;
};

struct timed_edges {
    struct timed_edge *at;
    size_t count;
};

struct timed_automaton;
struct cases;

struct location_kind {
    /* Calls timed_add_edge for each edge. */
    void (*expand)(struct timed_automaton *automaton, struct location *location);
    /* Calls timed_arrive. Not needed where edges are made with their targets. */
    void (*follow)(struct timed_automaton *automaton, struct location *location, struct timed_edge *edge);
    /* Whether tock is impossible in the present case, in which the location's clock i is clocks[i]. */
    bool (*stops_time)(struct timed_automaton *automaton, struct location *location, struct cases *cases,
                       const clock_source *clocks);
    /* Fills in uses[1] up to uses[clock_count]. */
    void (*describe)(struct timed_automaton *automaton, struct location *location, struct clock_use *uses);
    /* Only of a watcher of failures: whether, in the present case, it forbids a stable `process` to offer as
     * little as it does. Its clocks come after those of `process`. */
    bool (*demands_more)(struct location *location, struct location *process, struct cases *cases);
};

/* Equal locations are equal pointers. */
struct location {
    const struct location_kind *kind;
    const void *details;
    uint32_t number; /* dense, from 0 */
    uint32_t size;   /* of `data`, in bytes */
    uint16_t clock_count, depth;
    uint32_t edge_count;
    struct timed_edge *edges; /* NULL until it is expanded */
    void *data[];
};

struct timed_automaton {
    struct script *script;
    struct budget *budget;
    struct arena arena;
    struct location *terminated;
    struct location *broken; /* where a watcher goes once it has seen a violation */
    clock_source identity[MOST_CLOCKS + 1];

    int64_t largest_constant; /* of the guards so far */
    uint64_t subset_work;     /* the effort that has gone into the subsets of specifications */

    /* Why it last gave up: a construct that it lacks, or NULL if the budget has ended. */
    const char *obstacle;
    const struct process *faulty; /* the term whose evaluation is an error, if that was why */

    /* The rest is private to this folder. */
    jmp_buf *escape;
    uint32_t location_count;
    struct location_slot *slots;
    size_t slot_count;
    struct timed_edge *new_edges;
    size_t new_edge_count;
    struct term_notes *notes;
    GHashTable *operators;
};

/* Borrows both. */
struct timed_automaton *timed_automaton_new(struct script *script, struct budget *budget);
void timed_automaton_free(struct timed_automaton *automaton);

/* Runs `work`, which alone may call the functions below. False if it gave up. */
bool timed_try(struct timed_automaton *automaton, void (*work)(void *argument), void *argument);
_Noreturn void timed_give_up(struct timed_automaton *automaton, const char *obstacle);
/* Zeroed. */
void *timed_allocate(struct timed_automaton *automaton, size_t bytes);
/* As budget_reserve. */
void timed_reserve(struct timed_automaton *automaton, void *address, size_t count, size_t size);
void timed_note_constant(struct timed_automaton *automaton, int64_t constant);

/* By ascending event. */
struct timed_edges timed_edges_of(struct timed_automaton *automaton, struct location *location);
struct timed_edges timed_edges_on(struct timed_automaton *automaton, struct location *location,
                                  event_id event);
/* Works out the target, which may evaluate the script; so follow an edge only if it can be taken. */
struct location *timed_follow(struct timed_automaton *automaton, struct location *location,
                              struct timed_edge *edge);

/* For those who make a kind of location. */

/* `data` is compared byte by byte, so clear its padding. `depth` counts the locations nested in it. */
struct location *timed_location(struct timed_automaton *automaton, const struct location_kind *kind,
                                const void *details, const void *data, size_t size, size_t clock_count,
                                size_t depth);
void timed_add_edge(struct timed_automaton *automaton, struct timed_edge edge);

/* The sources of the clocks of a location in the making. Start from zero. */
struct sources {
    size_t count;
    clock_source of[MOST_CLOCKS + 1];
};
/* Returns the number of the new clock. */
size_t sources_add(struct timed_automaton *automaton, struct sources *sources, unsigned source);
/* Adds `count` clocks, the i-th of which copies clocks[inner[i]], or is reset if inner[i] is. */
void sources_add_all(struct timed_automaton *automaton, struct sources *sources, const clock_source *inner,
                     size_t count, const clock_source *clocks);
const clock_source *sources_keep(struct timed_automaton *automaton, const struct sources *sources);
void timed_arrive(struct timed_automaton *automaton, struct timed_edge *edge, struct location *target,
                  const struct sources *sources);
#endif
