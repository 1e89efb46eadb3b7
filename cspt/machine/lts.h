/* An explicit labelled transition system. State 0 is the initial one. The edges of state s are those from
 * first[s] up to first[s + 1], sorted by event and then target, without repeats; so taus come first.
 * Every function that makes one charges `budget` and returns NULL once it has ended. */
#ifndef CSPT_MACHINE_LTS_H
#define CSPT_MACHINE_LTS_H
#include "cspt/base/budget.h"
#include "cspt/machine/machine.h"

struct lts_edge {
    event_id event;
    uint32_t target;
};

struct lts {
    uint32_t state_count;
    uint32_t *first;
    struct lts_edge *edges;
};
void lts_free(struct lts *lts);

static inline uint32_t lts_edge_count(const struct lts *lts)
{
    return lts->first[lts->state_count];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `edge` is a name being declared. */
#define LTS_FOR_EDGES(edge, lts, state)                                                                      \
    for (const struct lts_edge *edge = (lts)->edges + (lts)->first[state],                                   \
                               *edge##_end = (lts)->edges + (lts)->first[(state) + 1];                       \
         (edge) != edge##_end; (edge)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The order of a state's edges, for qsort and bsearch. */
int lts_compare_edges(const void *first, const void *second);
/* Puts edges in that order without repeats, and returns how many are left. */
size_t lts_sort_edges(struct lts_edge *edges, size_t count);

/* Collects edges in any order. Start from (struct lts_builder){.budget = budget}. */
struct lts_builder {
    struct budget *budget;
    struct lts_triple *triples;
    size_t count;
    bool failed;
};
/* A failure shows in `failed`, and when the builder is finished. */
void lts_builder_add(struct lts_builder *builder, uint32_t source, event_id event, uint32_t target);
/* Releases the builder's memory, whatever the result. `state_count` is at least 1. */
struct lts *lts_builder_finish(struct lts_builder *builder, uint32_t state_count);

/* The reachable part of `machine`, numbered breadth first. NULL also if the machine fails, or if it has more
 * than `state_limit` states (0 for no limit), which leaves the budget open. If `states` is given, it receives
 * the machine's state for each number; free that with budget_release. */
struct lts *lts_from_machine(struct machine *machine, size_t state_limit, struct budget *budget,
                             uint64_t **states);
/* A machine whose state is the number in one word. Borrows `lts`. */
struct machine *lts_as_machine(const struct lts *lts);

/* The same states, each event e relabelled as rename(e, context). */
struct lts *lts_relabel(const struct lts *lts, event_id (*rename)(event_id event, void *context),
                        void *context, struct budget *budget);
/* The same states with every edge turned round. */
struct lts *lts_reverse(const struct lts *lts, struct budget *budget);
#endif
