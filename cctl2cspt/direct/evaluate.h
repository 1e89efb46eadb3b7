/* Where in a graph a formula holds. While nodes are open there are two answers, as in Bruns and Godefroid,
 * "Model checking partial state spaces with 3-valued temporal logics", CAV 1999: the nodes where it holds
 * whatever lies beyond, and those where it may. The sets that these functions return belong to the caller. */
#ifndef CCTL2CSPT_DIRECT_EVALUATE_H
#define CCTL2CSPT_DIRECT_EVALUATE_H
#include "cctl2cspt/direct/paths.h"
#include "cctl2cspt/formula/stages.h"

enum certainty { SURELY, POSSIBLY };

/* A node from which an endless run would settle something, and what must hold along that run. */
struct lead {
    uint32_t node;
    const struct formula *condition; /* propositional, or NULL */
    bool value;
};

struct evaluator {
    struct graph *graph;
    struct paths paths;
    bool every_run_counts; /* each node is known to have a run that A and E range over */
    struct nodes *open;
    struct nodes *live[2]; /* by certainty, on demand */
    GHashTable *known[2];  /* by certainty: from a closed formula to where it holds */
    size_t known_bytes;
    GPtrArray *variables; /* where the variable of each enclosing fixpoint holds; not owned */
    GArray *leads;
};

void evaluator_init(struct evaluator *evaluator, struct graph *graph, bool timelock_free);
void evaluator_clear(struct evaluator *evaluator);
/* Forgets everything, for a graph that has changed. Call it before the first question too. */
bool evaluator_restart(struct evaluator *evaluator);
/* Whether the answers since the last restart can be trusted. */
bool evaluator_is_sound(const struct evaluator *evaluator);

/* The nodes where the formula has this value. */
struct nodes *evaluate_formula(struct evaluator *evaluator, const struct formula *formula, bool value,
                               enum certainty certainty);
/* The nodes with a run that A and E range over. The set belongs to the evaluator. */
const struct nodes *evaluate_live(struct evaluator *evaluator, enum certainty certainty);

/* The sets of one stage under E. `goal` and `then` hold only live nodes. */
struct stage_sets {
    struct nodes *hold, *goal, *then;
};
/* For the stages of `formula` if it is under E, and else for those of its negation. */
struct stage_sets evaluate_stage_sets(struct evaluator *evaluator, const struct formula *formula,
                                      size_t index, enum certainty certainty);
void stage_sets_clear(struct stage_sets *sets);
/* False if no run stays in the stage for ever and satisfies it; else the kind of cycle on which one would. */
bool stage_cycle_kind(const struct graph *graph, const struct stage *stage, enum cycle_kind *kind);

/* The sources of `events` that lead to a state in `after`. */
struct nodes *evaluate_event_sources(const struct graph *graph, const struct event_set *events,
                                     const struct nodes *after);

/* Where the fixpoint is true. If `ranks` is given, it receives for each node that the iteration changes a
 * number from 1 on, such that the nodes with smaller ones account for the change; other nodes keep their 0.
 */
struct nodes *evaluate_fixpoint(struct evaluator *evaluator, const struct formula *fixpoint,
                                enum certainty certainty, uint32_t *ranks);
void evaluator_set_variable(struct evaluator *evaluator, uint32_t variable, const struct nodes *holds);

/* What is surely false is not possibly true. */
static inline enum certainty certainty_for(bool value, enum certainty certainty)
{
    return value ? certainty : certainty == SURELY ? POSSIBLY : SURELY;
}
#endif
