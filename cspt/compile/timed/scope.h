/* What the sequential processes (leaf.c) and the operators above them (operator.c) share. */
#ifndef CSPT_COMPILE_TIMED_SCOPE_H
#define CSPT_COMPILE_TIMED_SCOPE_H
#include "cspt/compile/timed/automaton.h"
#include "cspt/process/process.h"

enum { MOST_MARKERS = 32 };

/* A term, with what it sees around it. */
struct scoped_term {
    const struct process *term;
    bool timeouts_decide; /* some enclosing choice or interrupt */
    size_t depth, marker_count;
    struct marker_clock {
        const struct symbol *marker; /* by ascending id */
        size_t clock;                /* in the location that is being left; 0 if it has just been set */
    } markers[MOST_MARKERS];
};

/* Each of these adds the clocks of its result to `sources`. */
struct location *location_of_term(struct timed_automaton *automaton, struct scoped_term scoped,
                                  struct sources *sources);
struct location *location_of_operator(struct timed_automaton *automaton, const struct scoped_term *scoped,
                                      struct sources *sources);
/* An operand that is not active yet, and whose markers age meanwhile. */
struct location *location_waiting(struct timed_automaton *automaton, const struct scoped_term *scoped,
                                  struct sources *sources);
/* What such an operand, whose clock i is clocks[i], starts as. */
struct location *location_activated(struct timed_automaton *automaton, struct location *waiting,
                                    const clock_source *clocks, struct sources *sources);

/* The operator of `term` over other operands, whose clocks it has in their order. */
struct location *location_like(struct timed_automaton *automaton, const struct process *term,
                               struct location *const *operands, size_t count);
#endif
