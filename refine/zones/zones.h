/* Deciding a question on zones, with the verdict that ticks would give. doc/reference/time.md has the
 * method. */
#ifndef REFINE_ZONES_ZONES_H
#define REFINE_ZONES_ZONES_H
#include "cspt/compile/timed/automaton.h"
#include "refine/check.h"

/* Up to this constant, ticks are tried before zones. */
enum { LARGEST_SMALL_CONSTANT = 64 };

enum zone_property {
    ZONES_SAFE,          /* neither the broken location nor one of `events` can be reached */
    ZONES_TIMELOCK_FREE, /* tock or termination stays reachable */
    ZONES_DEADLOCK_FREE, /* one of `events`, or termination, stays reachable */
    ZONES_JUDGED,        /* whatever `judge` says */
};

struct zone_space;

struct zone_question {
    enum zone_property property;
    struct location *(*start)(struct timed_automaton *automaton, const void *context);
    const void *context;
    const struct event_set *events;   /* NULL for none if ZONES_SAFE, and else for all but tock */
    const struct event_set *withheld; /* events that are noted where enabled, but never taken; or NULL */
    /* Fills in the verdict, and any run, from a complete graph that has all reachable states and perhaps
     * more. It may give up, and then be called again for another graph. */
    void (*judge)(struct zone_space *space, const void *context, struct check_result *result);
    /* If not 0, search only the abstraction that keeps so many zones apart in a location. For tests. */
    size_t only_abstraction;
};

struct zone_answer {
    /* It counts zones as states. A counterexample takes each step as early as its path allows, but need not
     * be a shortest one; it is not yet replayed. */
    struct check_result result;
    bool too_large;     /* it is unknown because of the limit */
    size_t abstraction; /* how many zones a location kept apart for a pass; 0 if all */
    /* After a pass: the events that are ever enabled, and with an abstraction perhaps more. */
    struct event_set *enabled;
    struct event_set *seen; /* those that the exact search has found enabled; never NULL */
    /* For a judge's use. */
    uint64_t delay;
    GPtrArray *explanation; /* of sentences about the run, or NULL */
    /* If not tau, this operand of a timed_system can perform this event outside its alphabet. */
    event_id stray;
    size_t stray_operand;
};

/* `options->state_limit` limits the effort, in zones. Memory comes from the automaton's budget. An evaluation
 * error in a reachable state is added to `diagnostics`, which may be NULL. */
struct zone_answer zones_decide(struct timed_automaton *automaton, const struct zone_question *question,
                                const struct search_options *options, struct diagnostics *diagnostics);
void zone_answer_clear(struct zone_answer *answer);
#endif
