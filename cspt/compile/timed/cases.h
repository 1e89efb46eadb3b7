/* Boxes, and splitting the valuations into the boxes in which some code behaves alike.
 *
 *     struct cases cases;
 *     cases_start(&cases, automaton, clock_count);
 *     do {
 *         if (cases_hold(&cases, first, clocks) && !cases_hold(&cases, second, clocks))
 *             use(cases_box(&cases));
 *     } while (cases_next(&cases));
 *
 * A question that the present case leaves open splits it. So the body runs once for each of some disjoint
 * boxes that cover all valuations. It must ask the same questions after the same answers. */
#ifndef CSPT_COMPILE_TIMED_CASES_H
#define CSPT_COMPILE_TIMED_CASES_H
#include "cspt/compile/timed/automaton.h"

/* `high` may be NO_BOUND. */
const struct box *box_of(struct timed_automaton *automaton, size_t clock, int64_t low, int64_t high);
/* Where both hold, with `offset` added to the clocks of the second. */
const struct box *box_with(struct timed_automaton *automaton, const struct box *first,
                           const struct box *second, size_t offset);

enum { MOST_SPLITS = 4 * MOST_CLOCKS };
struct cases {
    struct timed_automaton *automaton;
    size_t clock_count, count;
    int64_t low[MOST_CLOCKS + 1], high[MOST_CLOCKS + 1];
    /* The answers to the open questions: `asked` so far, of which `planned` were fixed in advance. */
    size_t asked, planned;
    bool answers[MOST_SPLITS];
};

void cases_start(struct cases *cases, struct timed_automaton *automaton, size_t clock_count);
bool cases_next(struct cases *cases);
bool cases_reach(struct cases *cases, clock_source clock, int64_t value);
/* The box's clock i is the case's clocks[i]. */
bool cases_hold(struct cases *cases, const struct box *box, const clock_source *clocks);
/* Whether one of the edges is enabled. */
bool cases_enable(struct cases *cases, struct timed_edges edges, const clock_source *clocks);
/* The present case, as far as it has been split. */
const struct box *cases_box(const struct cases *cases);
#endif
